//! The parts of an event, which agents send in snake case and the app shows in camel case.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::text::{Clipped, Label, Prose};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventLevel {
    Fatal,
    Error,
    Warning,
    Success,
    Info,
    Debug,
}

impl EventLevel {
    /// None for a level that opens no issue.
    pub fn issue_name(self) -> Option<&'static str> {
        match self {
            Self::Fatal => Some("fatal"),
            Self::Error => Some("error"),
            Self::Warning => Some("warning"),
            Self::Success | Self::Info | Self::Debug => None,
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct EventException {
    #[serde(rename = "type")]
    #[schema(value_type = Option<String>)]
    pub kind: Option<Label>,
    #[schema(value_type = Option<String>)]
    pub value: Option<Prose>,
    pub stacktrace: Option<Stacktrace>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Stacktrace {
    /// Innermost first.
    #[serde(default)]
    pub frames: Vec<StackFrame>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct StackFrame {
    /// The bot's own code. Agents send it as `in_app`.
    #[serde(default, rename = "inApp", alias = "in_app")]
    pub in_app: bool,
    #[schema(value_type = Option<String>)]
    pub function: Option<Label>,
    #[schema(value_type = Option<String>)]
    pub filename: Option<Clipped<1_024>>,
    lineno: Option<i64>,
    colno: Option<i64>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Breadcrumb {
    timestamp: Option<Timestamp>,
    #[serde(rename = "type")]
    #[schema(value_type = Option<String>)]
    kind: Option<Label>,
    #[schema(value_type = Option<String>)]
    category: Option<Label>,
    #[schema(value_type = Option<String>)]
    message: Option<Clipped<4_096>>,
    #[schema(value_type = Option<String>)]
    level: Option<Label>,
    pub data: Option<Map<String, Value>>,
}

impl EventException {
    pub fn own_frames(&self) -> impl Iterator<Item = &StackFrame> {
        self.stacktrace.iter().flat_map(|stack| &stack.frames).filter(|frame| frame.in_app)
    }
}
