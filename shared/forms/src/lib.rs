//! Forms, for people's tasks and for bots' parameters: reading a schema, and checking values against it. It has no I/O.

mod check;
mod field;
mod field_type;
mod formats;
mod formio;
mod native;
mod rule;
mod schema;
mod tax_id;

pub use check::{FileValue, Rigour};
pub use field_type::{FieldTypeView, field_types};
pub use schema::Schema;

pub type Values = serde_json::Map<String, serde_json::Value>;
