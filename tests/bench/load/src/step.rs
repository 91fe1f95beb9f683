//! One request, and what its answer must be.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;

use crate::Result;
use crate::connection::Connection;
use crate::template::{Template, Values};

const PAUSE: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    method: String,
    path: Template,
    /// Whole lines, each with its line end.
    headers: String,
    body: Template,
    status: u16,
    /// JSON pointers, each with the JSON text of what it must hold. What is absent is `null`.
    expect: BTreeMap<String, Template>,
    /// Names for later steps' blanks, each with a JSON pointer to a string.
    keep: BTreeMap<String, String>,
    /// Ask again until the answer is as expected. A wrong status is still a failure.
    wait: bool,
}

impl Step {
    pub async fn run<'a>(&'a self, connection: &mut Connection, values: &mut Values<'a>) -> Result<()> {
        let line = format!("{} {}", self.method, self.path.fill(values)?);
        let (body, began) = (self.body.fill(values)?, Instant::now());
        loop {
            let (status, answer) =
                connection.send(&line, &self.headers, &body).await.map_err(|error| format!("{line}: {error}"))?;
            let Err(fault) = self.check(status, answer, values) else { return Ok(()) };
            if !self.wait || status != self.status || began.elapsed() > PATIENCE {
                return Err(
                    format!("{line}: {fault}, but got {status} {:.500}", String::from_utf8_lossy(answer)).into()
                );
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    fn check<'a>(&'a self, status: u16, answer: &[u8], values: &mut Values<'a>) -> Result<()> {
        if status != self.status {
            return Err(format!("expected status {}", self.status).into());
        }
        let answer: Value = serde_json::from_slice(answer).map_err(|_| "expected JSON")?;
        for (pointer, expected) in &self.expect {
            let expected: Value = serde_json::from_str(&expected.fill(values)?)?;
            if *answer.pointer(pointer).unwrap_or(&Value::Null) != expected {
                return Err(format!("expected {expected} at {pointer}").into());
            }
        }
        for (name, pointer) in &self.keep {
            let kept = answer.pointer(pointer).and_then(Value::as_str);
            values.insert(name, kept.ok_or_else(|| format!("expected a string at {pointer}"))?.into());
        }
        Ok(())
    }
}
