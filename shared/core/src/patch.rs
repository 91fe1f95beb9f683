//! A field of a patch has three states: absent keeps the value, null clears it, and a value sets it.

use serde::{Deserialize, Deserializer};

/// For an `Option<Option<T>>` with `#[serde(default, deserialize_with = "…")]`: the outer one says that it was sent.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Apply one field of a patch, if it was sent.
pub fn set<T: Clone>(field: &mut T, sent: &Option<T>) {
    if let Some(value) = sent {
        field.clone_from(value);
    }
}
