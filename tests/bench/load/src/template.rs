//! Text with `{{name}}` blanks.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Result;

/// What one operation has kept from its answers so far.
pub type Values<'a> = BTreeMap<&'a str, String>;

/// Split once, so that a large body is not searched for every request.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    start: String,
    /// Each blank's name, and the text after it.
    blanks: Vec<(String, String)>,
}

impl TryFrom<String> for Template {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let mut parts = text.split("{{");
        let start = parts.next().unwrap_or_default().into();
        let blanks = parts.map(|part| part.split_once("}}").map(|(name, after)| (name.into(), after.into())));
        Ok(Self { start, blanks: blanks.collect::<Option<_>>().ok_or("a blank is not closed")? })
    }
}

impl Template {
    pub fn fill(&self, values: &Values) -> Result<String> {
        let mut text = self.start.clone();
        for (name, after) in &self.blanks {
            text += values.get(name.as_str()).ok_or_else(|| format!("no earlier step kept {name}"))?;
            text += after;
        }
        Ok(text)
    }
}
