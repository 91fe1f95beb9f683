//! Validation rules for what agents send.

use esteira_core::valid::ensure;
use jiff::Timestamp;
use serde_json::{Map, Value};

pub fn time(text: &str, _: &()) -> garde::Result {
    ensure(text.len() <= 64 && text.parse::<Timestamp>().is_ok(), "use uma data ISO 8601 com offset")
}

pub fn attachment_id(id: &str, _: &()) -> garde::Result {
    ensure(id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit()), "use 32 caracteres hexadecimais")
}

pub fn attachment_ids(ids: &[String], _: &()) -> garde::Result {
    ensure(ids.len() <= 4, "use até 4 anexos")?;
    ids.iter().try_for_each(|id| attachment_id(id, &()))
}

/// The compact text by which an object's size is measured.
pub fn json_of(object: &Map<String, Value>) -> String {
    serde_json::to_string(object).unwrap_or_default()
}
