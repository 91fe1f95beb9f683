//! Walks a schema's visible fields over a set of values.

use esteira_core::{Error, FieldError, Result, Uuid};
use serde_json::Value;

use crate::field::{Field, Kind, is_filled, items, one_or_many};
use crate::field_type::FieldType;
use crate::{Schema, Values, formats};

/// Rows multiply the work that a schema asks for. This is a few tenths of a second of it.
const MOST_COMPARISONS: usize = 2_000_000;
const BYTES_A_COMPARISON: usize = 256;
const MOST_FAULTS: usize = 100;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rigour {
    /// Nothing is demanded.
    Draft,
    Required,
    /// Also each value's type, length, range and options.
    Strict,
}

/// A file that a visible field names.
pub struct FileValue<'v> {
    pub field: String,
    pub id: Uuid,
    pub value: &'v Value,
}

impl Schema {
    /// Of `layers`, the first that has a name gives its value. The answer is the files that they name.
    pub fn check<'v>(&self, layers: &[&'v Values], rigour: Rigour) -> Result<Vec<FileValue<'v>>> {
        let (missing, faults, files) = Default::default();
        let mut walk = Walk { layers, rigour, within: Vec::new(), left: MOST_COMPARISONS, missing, faults, files };
        walk.fields(&self.fields()?, "")?;
        let (code, message, fields) = match (walk.missing, walk.faults) {
            (missing, _) if !missing.is_empty() => {
                let names: Vec<_> = missing.iter().map(|each| each.field.as_str()).collect();
                ("required_fields", format!("Campos obrigatórios não preenchidos: {}", names.join(", ")), missing)
            }
            (_, faults) if !faults.is_empty() => {
                let named: Vec<_> = faults.iter().map(|each| format!("{}: {}", each.field, each.message)).collect();
                ("invalid_fields", format!("Campos inválidos. {}", named.join("; ")), faults)
            }
            _ => return Ok(walk.files),
        };
        Err(Error { fields, ..Error::invalid(code, message) })
    }
}

struct Walk<'w, 'v> {
    layers: &'w [&'v Values],
    rigour: Rigour,
    /// The rows and nested objects that it is in, innermost last.
    within: Vec<&'v Value>,
    left: usize,
    missing: Vec<FieldError>,
    faults: Vec<FieldError>,
    files: Vec<FileValue<'v>>,
}

impl<'v> Walk<'_, 'v> {
    fn fields(&mut self, fields: &[Field], prefix: &str) -> Result<()> {
        self.spend(1 + fields.len())?;
        for field in fields {
            let mut read = |name: &str, uses: usize| {
                let value = self.seen_by_rule(name);
                self.spend(uses.saturating_mul(cost(value)) + name.len() / BYTES_A_COMPARISON).map(|()| value)
            };
            if field.visible_when.holds(&mut read)? {
                self.field(field, prefix)?;
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field, prefix: &str) -> Result<()> {
        let kind = match &field.kind {
            Kind::Section(fields) => return self.fields(fields, prefix),
            Kind::Single(kind) => *kind,
            Kind::Rows(_) => Some(FieldType::Table),
            Kind::Nested(_) | Kind::Files | Kind::Ticks => None,
        };
        let (value, name) = (self.own(field.key), || format!("{prefix}{}", field.key));
        self.spend(cost(value).saturating_mul(1 + field.limits.options.len()) + field.key.len() / BYTES_A_COMPARISON)?;
        let has_answer = match field.kind {
            Kind::Ticks => value.as_object().is_some_and(|boxes| boxes.values().any(|ticked| *ticked == true)),
            Kind::Rows(_) if field.required => !items(value).is_empty(),
            _ => is_filled(value),
        };
        if !has_answer {
            if field.required && self.rigour >= Rigour::Required && self.missing.len() < MOST_FAULTS {
                self.missing.push(FieldError { field: name(), message: "é obrigatório".into() });
            }
        } else if self.rigour == Rigour::Strict && self.faults.len() < MOST_FAULTS {
            let fault = kind.and_then(|kind| formats::fault(kind, &field.limits, value));
            self.faults.extend(fault.map(|message| FieldError { field: name(), message }));
        }
        match &field.kind {
            Kind::Single(Some(FieldType::File)) | Kind::Files => {
                let file = |value| Some(FileValue { id: formats::file_id(value)?, field: name(), value });
                self.files.extend(one_or_many(value).iter().filter_map(file));
            }
            Kind::Nested(fields) => self.enter(value, fields, &format!("{}.", name()))?,
            Kind::Rows(columns) => {
                for (at, row) in items(value).iter().enumerate() {
                    self.enter(row, columns, &format!("{}[{at}].", name()))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn enter(&mut self, object: &'v Value, fields: &[Field], prefix: &str) -> Result<()> {
        self.spend(prefix.len() / BYTES_A_COMPARISON)?;
        self.within.push(object);
        self.fields(fields, prefix)?;
        self.within.pop();
        Ok(())
    }

    fn own(&self, key: &str) -> &'v Value {
        let found = self.within.last().map_or_else(|| self.outermost(key), |object| find(object.as_object()?, key));
        found.unwrap_or(&Value::Null)
    }

    /// A rule sees its own row first. Form.io names a field of that row with the grid's key before it.
    fn seen_by_rule(&self, name: &str) -> &'v Value {
        let near = |name| self.within.iter().rev().find_map(|object| find(object.as_object()?, name));
        let found = near(name).or_else(|| self.outermost(name)).or_else(|| near(name.rsplit_once('.')?.1));
        found.unwrap_or(&Value::Null)
    }

    fn outermost(&self, key: &str) -> Option<&'v Value> {
        let first = key.split('.').next()?;
        find(self.layers.iter().find(|layer| layer.contains_key(key) || layer.contains_key(first))?, key)
    }

    fn spend(&mut self, comparisons: usize) -> Result<()> {
        let message = "Há linhas ou opções demais para conferir este formulário. Envie menos linhas.";
        self.left = self.left.checked_sub(comparisons).ok_or_else(|| Error::invalid("form_too_large", message))?;
        Ok(())
    }
}

/// A key with dots is a path, unless a member has just that name.
fn find<'v>(values: &'v Values, key: &str) -> Option<&'v Value> {
    values.get(key).or_else(|| {
        let (first, rest) = key.split_once('.')?;
        rest.split('.').try_fold(values.get(first)?, |value, name| value.get(name))
    })
}

fn cost(value: &Value) -> usize {
    one_or_many(value).iter().map(|each| 1 + each.as_str().map_or(0, str::len) / BYTES_A_COMPARISON).sum()
}
