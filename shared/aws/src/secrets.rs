use aws_sdk_secretsmanager::Client;
use esteira_core::{Error, Result};

use crate::{Account, calls};

impl Account {
    /// The text of a secret in Secrets Manager.
    pub async fn secret(&self, id: &str) -> Result<String> {
        let answer = Client::new(&self.0).get_secret_value().secret_id(id).send().await;
        let text = answer.map_err(|error| calls::failed("Secrets Manager", error))?.secret_string;
        text.ok_or_else(|| Error::internal(format_args!("the secret {id} holds no text")))
    }
}
