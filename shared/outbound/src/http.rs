//! HTTP to other services.

use std::time::Duration;

use esteira_core::{Error, Result};
use reqwest::Client;
use reqwest::redirect::Policy;

const PATIENCE: Duration = Duration::from_secs(8);

/// For destinations that the operator chose. It reaches any address, so a tenant's URL must never be given to it.
pub fn operator_client() -> Result<Client> {
    // It fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is the one TLS stack that we link")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().redirect(Policy::none()).no_proxy().timeout(PATIENCE).build().map_err(Error::internal)
}
