//! Reads the platform's own dialect, `{fields: [...]}`. What could not be checked later is refused here.

use esteira_core::{Error, Result};
use serde_json::Value;

use crate::field::{Field, Kind, Limits};
use crate::field_type::FieldType;
use crate::rule::{Operator, Rule};
use crate::schema::{excerpt, invalid};

pub fn fields(list: &Value) -> Result<Vec<Field<'_>>> {
    let list = list.as_array().ok_or_else(|| invalid("fields e columns devem ser listas de campos."))?;
    list.iter().filter_map(|settings| field(settings).transpose()).collect()
}

/// None for one that holds no value.
fn field(settings: &Value) -> Result<Option<Field<'_>>> {
    let kind = field_type(&settings["type"])?;
    let key = settings["key"].as_str().unwrap_or_default();
    let faulty = |fault: &str| invalid(format!("O campo '{}' {fault}.", excerpt(key)));
    let visible_when = match &settings["visibleWhen"] {
        Value::Null => Rule::ALWAYS,
        given => rule(given).ok_or_else(|| {
            faulty(
                "tem um visibleWhen inválido. Use {field, op, value}, {all: []} ou {any: []}; op é eq, ne, gt, lt, \
                 in (com uma lista), empty ou notEmpty",
            )
        })?,
    };
    if kind == FieldType::Heading {
        return Ok(None);
    }
    if key.trim().is_empty() || key.chars().count() > 255 {
        return Err(faulty("precisa de uma key de 1 a 255 caracteres"));
    }
    let required = match settings["required"] {
        Value::Null => false,
        Value::Bool(required) => required,
        _ => return Err(faulty("tem um required que não é true nem false")),
    };
    let kind = match kind {
        FieldType::Table => Kind::Rows(settings.get("columns").map(fields).transpose()?.unwrap_or_default()),
        single => Kind::Single(Some(single)),
    };
    Ok(Some(Field { key, kind, required, visible_when, limits: Limits::of(settings) }))
}

fn field_type(name: &Value) -> Result<FieldType> {
    name.as_str().and_then(FieldType::named).ok_or_else(|| {
        let (name, known) =
            (excerpt(&name.as_str().map_or_else(|| name.to_string(), str::to_owned)), FieldType::names());
        Error::invalid("unknown_field_type", format!("Tipo de campo desconhecido: '{name}'. Tipos aceitos: {known}"))
    })
}

fn rule(given: &Value) -> Option<Rule<'_>> {
    let each = |list: &'_ str| given[list].as_array()?.iter().map(rule).collect::<Option<Vec<_>>>();
    match (given.get("all"), given.get("any"), given.get("field")) {
        (Some(_), None, None) => each("all").map(Rule::All),
        (None, Some(_), None) => each("any").map(Rule::Any),
        (None, None, Some(field)) => {
            let test = |operator| Some(Rule::Test { field: field.as_str()?, operator, value: &given["value"] });
            match given["op"].as_str()? {
                "eq" => test(Operator::Equal),
                "ne" => test(Operator::Equal).map(Rule::negated),
                "gt" => test(Operator::Greater),
                "lt" => test(Operator::Less),
                "in" if given["value"].is_array() => test(Operator::Among),
                "empty" => test(Operator::Filled).map(Rule::negated),
                "notEmpty" => test(Operator::Filled),
                _ => None,
            }
        }
        _ => None,
    }
}
