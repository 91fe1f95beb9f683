//! Declared types: whether a value is of one, and the few conversions that FEEL makes to fit it.

use std::sync::Arc;

use esteira_expr::excerpt;

use super::ast::Tests;
use super::json::Quoted;
use super::temporal;
use super::value::{Name, OVERHEAD, Value};
use crate::run::Run;

#[derive(Debug, Clone)]
pub(crate) enum Type {
    Any,
    Simple(Simple),
    List(Box<Type>),
    Range(Box<Type>),
    Context(Vec<(Name, Type)>),
    /// With its allowed values.
    Restricted(Box<Type>, Arc<Tests>),
    /// An item definition. One that the file lacks admits anything.
    Named(Name),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Simple {
    Bool,
    Number,
    Text,
    Date,
    Time,
    DateTime,
    Days,
    Months,
    Function,
}

/// What it means that a context lacks a member of its type.
#[derive(Clone, Copy)]
enum Absent {
    Null,
    Wrong,
}

impl Type {
    /// Knows FEEL's names, and those that DMN 1.1 and the modelling tools write.
    pub(crate) fn named(name: &str) -> Self {
        let name = name.rsplit([':', '}']).next().unwrap_or(name);
        Self::Simple(match name {
            "boolean" => Simple::Bool,
            "number" | "integer" | "long" | "double" => Simple::Number,
            "string" => Simple::Text,
            "date" => Simple::Date,
            "time" => Simple::Time,
            "date and time" | "dateTime" => Simple::DateTime,
            "days and time duration" | "dayTimeDuration" => Simple::Days,
            "years and months duration" | "yearMonthDuration" => Simple::Months,
            "function" => Simple::Function,
            "Any" => return Self::Any,
            "list" => return Self::List(Self::Any.into()),
            "range" => return Self::Range(Self::Any.into()),
            "context" => return Self::Context(Vec::new()),
            _ => return Self::Named(name.into()),
        })
    }
}

impl Simple {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Bool(_) => Self::Bool,
            Value::Number(_) | Value::Long(_) => Self::Number,
            Value::Text(_) => Self::Text,
            Value::Date(_) => Self::Date,
            Value::Time(..) => Self::Time,
            Value::DateTime(..) => Self::DateTime,
            Value::Days(_) => Self::Days,
            Value::Months(_) => Self::Months,
            Value::Function(_) | Value::Builtin(_) => Self::Function,
            Value::Null | Value::List(_) | Value::Context(_) | Value::Range(_) => return None,
        })
    }
}

impl Run<'_> {
    /// Null is of every type.
    pub(crate) fn conforms(&mut self, value: &Value, wanted: &Type) -> bool {
        let conforms = self.descend(|run| {
            Some(match (wanted, value) {
                (Type::Any, _) | (_, Value::Null) => true,
                (Type::Simple(simple), _) => Simple::of(value) == Some(*simple),
                (Type::List(item), Value::List(items)) => items.iter().all(|it| run.conforms(it, item)),
                (Type::Range(end), Value::Range(range)) => range.ends().iter().all(|it| run.conforms(it.0, end)),
                (Type::Context(fields), Value::Context(members)) => {
                    fields.iter().all(|(name, field)| members.get(name).is_some_and(|it| run.conforms(it, field)))
                }
                (Type::Restricted(base, allowed), _) => {
                    run.conforms(value, base) && run.passes(value, allowed) == Some(true)
                }
                (Type::Named(name), _) => run.model.types.get(name).is_none_or(|it| run.conforms(value, it)),
                _ => false,
            })
        });
        conforms == Some(true)
    }

    /// The value as that type, if it is one, or is a list of one, or would be in a list.
    fn coerce(&mut self, value: Value, wanted: &Type) -> Option<Value> {
        if self.conforms(&value, wanted) {
            return Some(value);
        }
        let listed = self.keep(vec![value.clone()].into())?;
        [value.single().clone(), listed].into_iter().find(|it| self.conforms(it, wanted))
    }

    /// The same for a result or an argument, whose dates may have come as JSON texts.
    pub(crate) fn fit(&mut self, value: Value, wanted: &Type) -> Option<Value> {
        self.convert(value, wanted, Absent::Wrong)
    }

    fn convert(&mut self, value: Value, wanted: &Type, absent: Absent) -> Option<Value> {
        if self.conforms(&value, wanted) {
            return Some(value);
        }
        match (wanted, self.complete(&value, wanted, absent).unwrap_or(value)) {
            (Type::Simple(Simple::Date), at @ Value::DateTime(..)) if self.model.dates_may_have_times => Some(at),
            (_, value) => self.coerce(value, wanted),
        }
    }

    /// An input, or a table's output. One of another type is a failure: as a null it would quietly match the wrong rule.
    pub(crate) fn admit(&mut self, value: Value, wanted: &Type) -> Option<Value> {
        let admitted = self.convert(value.clone(), wanted, Absent::Null);
        admitted.or_else(|| self.refuse(&value, "não é do tipo declarado ou não está entre os valores permitidos"))
    }

    pub(crate) fn refuse<T>(&mut self, value: &Value, why: &str) -> Option<T> {
        self.fail("invalid_value", format!("o valor {} {why}", excerpt(&Quoted(value).to_string())))
    }

    /// Supplies what JSON cannot say: that a text is a date, and that an absent member is null.
    fn complete(&mut self, value: &Value, wanted: &Type, absent: Absent) -> Option<Value> {
        self.descend(|run| match (wanted, value) {
            (Type::Simple(simple), Value::Text(text)) if *simple != Simple::Text => match temporal::parse(text)? {
                Value::Date(date) if *simple == Simple::DateTime => Some(Value::DateTime(date.into(), None)),
                parsed => Some(parsed),
            },
            (Type::List(item), Value::List(items)) => items.iter().map(|it| run.complete(it, item, absent)).collect(),
            (Type::Context(fields), Value::Context(members)) => {
                run.spend(members.len() * OVERHEAD)?;
                let mut members = (***members).clone();
                for (name, field) in fields {
                    let member = match absent {
                        Absent::Null => members.entry(name.clone()).or_default(),
                        Absent::Wrong => members.get_mut(name)?,
                    };
                    *member = run.complete(member, field, absent)?;
                }
                Some(members.into())
            }
            (Type::Restricted(base, _), _) => run.complete(value, base, absent),
            (Type::Named(name), _) => run.complete(value, run.model.types.get(name).unwrap_or(&Type::Any), absent),
            _ => Some(value.clone()),
        })
    }
}
