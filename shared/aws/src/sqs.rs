//! The `Queue` port on a standard SQS queue.

use async_trait::async_trait;
use aws_sdk_sqs::Client;
use esteira_core::Result;
use esteira_store::ports::Queue;

use crate::{Account, calls};

pub struct SqsQueue {
    client: Client,
    url: String,
}

impl SqsQueue {
    pub fn new(account: &Account, url: String) -> Self {
        Self { client: Client::new(&account.0), url }
    }
}

#[async_trait]
impl Queue for SqsQueue {
    async fn send(&self, message: String) -> Result<()> {
        let request = self.client.send_message().queue_url(&self.url).message_body(acceptable(&message));
        request.send().await.map(drop).map_err(|error| calls::failed("SQS", error))
    }
}

/// SQS refuses control characters, which JSON has escaped already, and these two, which it need not have.
fn acceptable(json: &str) -> String {
    json.replace('\u{fffe}', r"\ufffe").replace('\u{ffff}', r"\uffff")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_characters_that_sqs_takes_and_keeps_its_meaning() -> serde_json::Result<()> {
        let text: String = ('\0'..=char::MAX).chain(['\\', '\u{ffff}']).collect();
        let sent = acceptable(&serde_json::to_string(&text)?);
        assert!(sent.chars().all(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)));
        assert_eq!(serde_json::from_str::<String>(&sent)?, text);
        Ok(())
    }
}
