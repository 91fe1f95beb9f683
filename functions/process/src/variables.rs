//! The rule for variables that callers send.

use esteira_engine::Variables;
use esteira_http::MB;
use garde::Validate;
use serde::Deserialize;
use utoipa::ToSchema;

/// The body limit of every route that takes variables.
pub const BODY_LIMIT: usize = 4 * MB;

/// The platform sets these, and a model may trust them.
const RESERVED_NAMES: [&str; 4] = ["aiDecision", "escalateToHuman", "tenantId", "authenticatedUserId"];
const RESERVED_PREFIXES: [&str; 2] = ["ai_", "_"];

#[derive(Deserialize, Validate, ToSchema)]
pub struct SentVariables {
    #[garde(inner(custom(sendable)))]
    #[schema(value_type = Option<Object>)]
    variables: Option<Variables>,
}

impl SentVariables {
    pub fn to_variables(&self) -> Variables {
        self.variables.clone().unwrap_or_default()
    }
}

pub fn sendable(variables: &Variables, _: &()) -> garde::Result {
    variables.keys().try_for_each(|name| sendable_name(name))
}

pub fn sendable_name(name: &str) -> garde::Result {
    if !(1..=255).contains(&name.chars().count()) {
        return Err(garde::Error::new("o nome de uma variável tem de 1 a 255 caracteres"));
    }
    if RESERVED_NAMES.contains(&name) || RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        return Err(garde::Error::new(format!("'{name}' é uma variável reservada")));
    }
    Ok(())
}
