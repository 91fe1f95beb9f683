//! Where the services are, and who calls them.

use std::time::Duration;

use aws_sdk_dynamodb::config::{Credentials, Region, SharedCredentialsProvider};
use aws_smithy_http_client::Connector;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_runtime_api::client::http::{HttpConnectorSettings, SharedHttpConnector, http_client_fn};
use aws_types::SdkConfig;
use esteira_core::{Error, Result};

use crate::calls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// What every adapter is built from. They share its one pool of connections.
pub struct Account(pub SdkConfig);

impl Account {
    /// From the variables that Lambda sets, and `AWS_ENDPOINT_URL` for an emulator.
    ///
    /// The SDK's own chain would also link STS and SSO, and look for profiles and instance metadata at each cold start.
    pub fn from_env() -> Result<Self> {
        let (id, secret) = (setting("AWS_ACCESS_KEY_ID")?, setting("AWS_SECRET_ACCESS_KEY")?);
        let credentials = Credentials::new(id, secret, setting("AWS_SESSION_TOKEN").ok(), None, "environment");
        let connector = connector();
        let mut config = SdkConfig::builder()
            .region(Region::new(setting("AWS_REGION")?))
            .credentials_provider(SharedCredentialsProvider::new(credentials))
            .http_client(http_client_fn(move |_, _| connector.clone()))
            .retry_config(calls::retries())
            .timeout_config(calls::timeouts());
        config.set_endpoint_url(setting("AWS_ENDPOINT_URL").ok());
        Ok(Self(config.build()))
    }
}

/// An environment variable that must not be empty.
pub fn setting(name: &str) -> Result<String> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.ok_or_else(|| Error::internal(format_args!("the environment variable {name} is not set")))
}

/// Built once, since each one parses every root certificate.
fn connector() -> SharedHttpConnector {
    let settings = HttpConnectorSettings::builder().connect_timeout(CONNECT_TIMEOUT).build();
    let builder = Connector::builder().connector_settings(settings);
    SharedHttpConnector::new(builder.tls_provider(Provider::Rustls(CryptoMode::Ring)).build())
}
