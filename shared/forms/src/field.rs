//! What both schema dialects are read into.

use serde_json::Value;

use crate::field_type::FieldType;
use crate::rule::Rule;

pub struct Field<'s> {
    pub key: &'s str,
    pub kind: Kind<'s>,
    pub required: bool,
    /// A hidden field is not checked at all.
    pub visible_when: Rule<'s>,
    pub limits: Limits<'s>,
}

pub enum Kind<'s> {
    /// Without a type, any value will do.
    Single(Option<FieldType>),
    /// Form.io's files, which may be attachments or anything else.
    Files,
    /// An object of check boxes, which is filled when one is ticked.
    Ticks,
    /// A list of objects with these fields.
    Rows(Vec<Field<'s>>),
    /// One object with these fields.
    Nested(Vec<Field<'s>>),
    /// Has no value, and only shows or hides these fields together.
    Section(Vec<Field<'s>>),
}

#[derive(Default)]
pub struct Limits<'s> {
    pub min: Option<&'s Value>,
    pub max: Option<&'s Value>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    /// Empty when the schema lists none.
    pub options: Vec<&'s Value>,
}

impl<'s> Limits<'s> {
    /// Both dialects use these names. A blank is how their editors say "no limit".
    pub fn of(settings: &'s Value) -> Self {
        let bound = |name| settings.get(name).filter(|bound| is_filled(bound));
        let length = |name| settings.get(name).and_then(Value::as_u64);
        let options = items(&settings["options"]).iter().map(|option| option.get("value").unwrap_or(option));
        Self {
            min: bound("min"),
            max: bound("max"),
            min_length: length("minLength"),
            max_length: length("maxLength"),
            options: options.collect(),
        }
    }
}

/// `false` and `0` are answers.
pub fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.trim_start().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Bool(_) | Value::Number(_) => true,
    }
}

/// None for what is not a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A list's items, or else the value itself.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
