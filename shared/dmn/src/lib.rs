//! DMN 1.1 to 1.5, with cells in FEEL or in Flowable's JUEL. It is pure: no I/O, no clock and no randomness.
//!
//! [`read`] compiles a file once. Each of its [`Decision`]s is then evaluated against an environment, within a budget.

mod feel;
mod inputs;
mod juel;
mod model;
mod outcome;
mod overlap;
mod read;
mod run;
mod sheet;
mod table;

pub use inputs::Inputs;
pub use model::{Decision, Kind, Language};
pub use outcome::{MatchedRule, Outcome};
pub use read::{Definitions, compile, read};
pub use sheet::{Column, Row, Sheet, utf8_file, with_rules};

pub type Variables = serde_json::Map<String, serde_json::Value>;

/// An error or a warning. `code` is stable; `message` is for the modeller, and names the decision, rule and column.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: &'static str,
    pub message: String,
}

impl Problem {
    fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// Says where it happened. Places are added from the inside out.
    fn at(self, place: &str) -> Self {
        let is_placed = ["decisão '", "regra ", "coluna '", "entrada '"].iter().any(|it| self.message.starts_with(it));
        Self::new(self.code, format!("{place}{} {}", if is_placed { "," } else { ":" }, self.message))
    }

    /// The whole sentence, once it has its places.
    fn worded(self) -> Self {
        Self::new(self.code, format!("Na {}.", self.message))
    }
}

impl From<esteira_xml::Refusal> for Problem {
    fn from(refusal: esteira_xml::Refusal) -> Self {
        Self::new(refusal.code, refusal.message)
    }
}

impl From<esteira_expr::Error> for Problem {
    fn from(error: esteira_expr::Error) -> Self {
        Self::new(error.code, error.message)
    }
}

fn decision_place(name: &str) -> String {
    format!("decisão '{}'", esteira_expr::excerpt(name))
}

fn column_place(label: &str) -> String {
    format!("coluna '{}'", esteira_expr::excerpt(label))
}

/// Rules count from 1, as modelling tools show them.
fn rule_place(index: usize) -> String {
    format!("regra {}", index + 1)
}
