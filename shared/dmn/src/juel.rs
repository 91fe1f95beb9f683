//! Cells as Flowable reads them.

use esteira_expr::{Environment, Error, Expression, Fact, Reach, to_text};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use crate::Variables;
use crate::feel::types::{Simple, Type};
use crate::feel::value::Value;
use crate::run::Run;

pub(crate) fn is_delimited(cell: &str) -> bool {
    cell.starts_with("${") || cell.starts_with("#{")
}

/// Whether a cell is written in a way that FEEL has not.
pub(crate) fn is_only_juel(cell: &str) -> bool {
    let is_method = cell.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    is_delimited(cell) || is_method || cell.starts_with("==") || cell.starts_with('\'')
}

pub(crate) fn expression(cell: &str) -> Result<Expression, Error> {
    let older_names = [("date", "toDate"), ("addDate", "addDate"), ("subtractDate", "subtractDate"), ("now", "now")];
    let rename = |cell: String, (old, new)| cell.replace(&format!("fn_{old}("), &format!("date:{new}("));
    let cell = older_names.into_iter().fold(cell.to_owned(), rename);
    Expression::parse(&if is_delimited(&cell) { cell } else { format!("${{{cell}}}") })
}

/// An input cell continues its column's expression, and one with no operator tests for equality.
pub(crate) fn condition(input: &str, cell: &str) -> Result<Expression, Error> {
    if is_delimited(cell) {
        return expression(cell);
    }
    let input = input.strip_suffix('}').filter(|_| is_delimited(input)).map_or(input, |it| &it[2..]);
    expression(&format!("({input}) {}{cell}", if has_operator(cell) { "" } else { "== " }))
}

pub(crate) fn has_operator(cell: &str) -> bool {
    ["==", "!=", "<", ">"].iter().any(|it| cell.starts_with(it)) || cell.starts_with('.') && is_only_juel(cell)
}

/// The caller's variables, under those that the decisions have set so far.
pub(crate) struct Overlay<'a> {
    pub(crate) inputs: &'a dyn Environment,
    pub(crate) own: Variables,
}

impl<'a> Overlay<'a> {
    pub(crate) fn new(inputs: &'a dyn Environment) -> Self {
        Self { inputs, own: Variables::new() }
    }
}

impl Environment for Overlay<'_> {
    fn variable(&self, name: &str, _: Reach) -> Option<&Json> {
        self.own.get(name).or_else(|| self.inputs.variable(name, Reach::Nearest))
    }

    /// A decision changes only its own copy.
    fn variable_mut(&mut self, name: &str) -> Option<&mut Json> {
        if !self.own.contains_key(name) {
            self.own.insert(name.to_owned(), self.inputs.variable(name, Reach::Nearest)?.clone());
        }
        self.own.get_mut(name)
    }

    fn set_variable(&mut self, name: &str, value: Json, _: Reach) {
        self.own.insert(name.to_owned(), value);
    }

    fn remove_variable(&mut self, name: &str, _: Reach) {
        self.own.remove(name);
    }

    fn fact(&self, fact: Fact) -> Json {
        self.inputs.fact(fact)
    }

    fn now(&self) -> Timestamp {
        self.inputs.now()
    }

    fn zone(&self) -> &TimeZone {
        self.inputs.zone()
    }
}

/// An output converted to its column's type. `None` if it cannot be.
pub(crate) fn convert(value: &Value, wanted: &Type) -> Option<Value> {
    match (wanted, value) {
        (_, Value::Null) => Some(Value::Null),
        (Type::Simple(Simple::Text), _) => Some(to_text(&value.to_json()).as_ref().into()),
        (Type::Simple(Simple::Number), Value::Text(text)) => Value::numeral(text.trim()),
        (Type::Simple(Simple::Bool), Value::Text(text)) => text.to_lowercase().parse().ok().map(Value::Bool),
        (Type::Simple(simple @ (Simple::Number | Simple::Bool)), _) if Simple::of(value) != Some(*simple) => None,
        _ => Some(value.clone()),
    }
}

impl Run<'_> {
    /// While `work` runs, these variables have these values in place of being missing or null, as in Flowable.
    pub(crate) fn defaulting<T>(&mut self, defaults: Vec<(&str, Json)>, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut replaced = Vec::new();
        for (name, value) in defaults {
            if self.variables.variable(name, Reach::Nearest).is_none_or(Json::is_null) {
                replaced.push((name, self.variables.own.insert(name.to_owned(), value)));
            }
        }
        let result = work(self);
        for (name, before) in replaced {
            self.variables.own.remove(name);
            self.variables.own.extend(before.map(|before| (name.to_owned(), before)));
        }
        result
    }

    fn juel(&mut self, expression: &Expression) -> Option<Json> {
        let result = expression.evaluate(&mut self.variables, self.budget);
        self.check(result)
    }

    pub(crate) fn juel_value(&mut self, expression: &Expression) -> Option<Value> {
        self.juel(expression).map(|json| Value::from_json(&json))
    }

    pub(crate) fn juel_holds(&mut self, condition: &Expression) -> Option<bool> {
        match self.juel(condition)? {
            Json::Bool(truth) => Some(truth),
            other => self.refuse(&Value::from_json(&other), "não é true nem false"),
        }
    }
}
