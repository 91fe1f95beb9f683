//! Agents' text. What is too long is cut, since refusing it would lose the report.

use serde::{Deserialize, Deserializer, Serialize};

/// Text that keeps its first `MOST` characters when it is read.
#[derive(Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Clipped<const MOST: usize>(pub String);

pub type Label = Clipped<255>;
pub type Prose = Clipped<8_192>;

impl<const MOST: usize> Clipped<MOST> {
    pub fn new(mut text: String) -> Self {
        if text.len() > MOST {
            text.truncate(text.char_indices().nth(MOST).map_or(text.len(), |(end, _)| end));
        }
        Self(text)
    }
}

impl<'de, const MOST: usize> Deserialize<'de> for Clipped<MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}

/// Empty when the agent sent none.
pub fn or_empty<const MOST: usize>(text: &Option<Clipped<MOST>>) -> &str {
    text.as_ref().map_or("", |text| &text.0)
}

/// A list's `q` filter, which ignores letter case.
pub fn search(wanted: Option<&str>) -> impl Fn(&str) -> bool + use<> {
    let wanted = wanted.map(|wanted| wanted.trim().to_lowercase());
    move |text| wanted.as_ref().is_none_or(|wanted| text.to_lowercase().contains(wanted))
}
