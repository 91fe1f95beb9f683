use esteira_store::{Sequence, Tx};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Run;
use crate::agents::rules;

pub const LOGS: Sequence<LogLine> = Sequence::new("run-logs");

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    Debug,
    Info,
    Warning,
    Error,
    Success,
}

#[derive(Serialize, Deserialize, Validate, ToSchema)]
pub struct LogLine {
    /// By the agent's clock, and as it wrote it.
    #[garde(custom(rules::time))]
    #[schema(format = DateTime)]
    pub ts: String,
    #[garde(skip)]
    pub level: LogLevel,
    #[garde(length(chars, max = 10_100))]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(inner(custom(rules::attachment_ids)))]
    pub attachments: Option<Vec<String>>,
}

pub fn append_logs(tx: &mut Tx<'_>, run: &mut Run, lines: &[LogLine]) {
    LOGS.append(tx, run.id, &mut run.log_lines, lines);
}

/// A line of the server's own, about something that people should see.
pub fn log_problem(tx: &mut Tx<'_>, run: &mut Run, message: String) {
    let line = LogLine { ts: tx.db().now().to_string(), level: LogLevel::Error, message, attachments: None };
    append_logs(tx, run, &[line]);
}
