use esteira_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::field::Field;
use crate::{formio, native};

/// Of text that is parsed here, as of any body: a deeper one might be stored and never read back.
const DEEPEST: usize = 64;

/// An object with `fields`, or Form.io's with `components`. A request may also send its JSON text.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = FormSchema, value_type = Object)]
pub struct Schema(Value);

impl Schema {
    /// What a caller sent, in the shape that is stored. Members that the server does not know are kept.
    pub fn accepted(&self) -> Result<Self> {
        let schema = match &self.0 {
            Value::String(text) => serde_json::from_str(text)
                .map_err(|error| invalid(format!("O schema não é um JSON válido: {error}.")))?,
            other => other.clone(),
        };
        if !schema.is_object() {
            return Err(invalid("O schema deve ser um objeto JSON."));
        }
        if depth(&schema) > DEEPEST {
            return Err(invalid(format!("O schema tem mais de {DEEPEST} níveis.")));
        }
        let schema = Self(schema);
        schema.fields()?;
        Ok(schema)
    }

    pub(crate) fn fields(&self) -> Result<Vec<Field<'_>>> {
        let is_unused =
            |fields: &Value| fields.as_array().is_some_and(Vec::is_empty) && self.0.get("components").is_some();
        match self.0.get("fields").filter(|fields| !is_unused(fields)) {
            Some(fields) => native::fields(fields),
            None => Ok(formio::fields(&self.0)),
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::invalid("invalid_form_schema", message.into())
}

/// As much of a user's text as a message repeats.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(255).collect()
}
