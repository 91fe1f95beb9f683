//! Whether one filled value suits its field.

use std::cmp::Ordering;

use esteira_core::{Uuid, valid};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde_json::Value;

use crate::field::{Limits, items, one_or_many};
use crate::field_type::FieldType;
use crate::rule::{compare, decimal, equal};
use crate::schema::excerpt;
use crate::tax_id::{is_cnpj, is_cpf};

const DATE_LENGTH: usize = "2027-01-31".len();

/// What is wrong with it, if anything.
pub fn fault(kind: FieldType, limits: &Limits, value: &Value) -> Option<String> {
    if !has_type(kind, limits, value) {
        return Some(format!("deve ser {}", kind.expects()));
    }
    let is_ordered = matches!(kind, FieldType::Number | FieldType::Money | FieldType::Date | FieldType::DateTime);
    for (bound, beyond, word) in [(limits.min, Ordering::Less, "mínimo"), (limits.max, Ordering::Greater, "máximo")] {
        // A number too long to compare is not known to be within its bounds.
        if let Some(bound) = bound.filter(|bound| is_ordered && compare(value, bound).is_none_or(|it| it == beyond)) {
            return Some(format!("o valor {word} é {}", excerpt(&bound.to_string())));
        }
    }
    let length = value.as_str().map(|text| text.chars().count()).or(value.as_array().map(Vec::len))? as u64;
    match (limits.min_length, limits.max_length) {
        (Some(least), _) if length < least => Some(format!("o tamanho mínimo é {least}")),
        (_, Some(most)) if length > most => Some(format!("o tamanho máximo é {most}")),
        _ => None,
    }
}

fn has_type(kind: FieldType, limits: &Limits, value: &Value) -> bool {
    let text = |holds: fn(&str) -> bool| value.as_str().is_some_and(holds);
    let is_option = |value: &Value| match limits.options.as_slice() {
        [] => !value.is_array() && !value.is_object(),
        options => options.iter().any(|option| equal(option, value)),
    };
    match kind {
        FieldType::Text => value.is_string(),
        FieldType::Number => value.is_number(),
        FieldType::Money => value.is_number() && decimal(value).is_some_and(|amount| amount.normalize().scale() <= 2),
        FieldType::Date => text(|text| text.len() == DATE_LENGTH && text.parse::<Date>().is_ok()),
        FieldType::DateTime => text(|text| {
            text.len() > DATE_LENGTH && (text.parse::<Timestamp>().is_ok() || text.parse::<DateTime>().is_ok())
        }),
        FieldType::Boolean => value.is_boolean(),
        FieldType::Choice => is_option(value),
        FieldType::Choices => value.is_array() && items(value).iter().all(is_option),
        FieldType::Email => text(|text| valid::email(text, &()).is_ok()),
        FieldType::Cpf => text(is_cpf),
        FieldType::Cnpj => text(is_cnpj),
        FieldType::File => one_or_many(value).iter().all(|file| file_id(file).is_some()),
        FieldType::Table => value.is_array() && items(value).iter().all(Value::is_object),
        FieldType::Heading => true,
    }
}

/// A file is named by its id, or by an object that has it.
pub fn file_id(value: &Value) -> Option<Uuid> {
    value.get("id").unwrap_or(value).as_str()?.parse().ok()
}
