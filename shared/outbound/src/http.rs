//! HTTP to other services.

use std::sync::OnceLock;
use std::time::Duration;

use esteira_core::{Error, Result};
use futures_util::future::BoxFuture;
use http::{Request, Response};
use reqwest::Client;
use reqwest::redirect::Policy;

const PATIENCE: Duration = Duration::from_secs(8);

/// For destinations that the operator chose. It reaches any address, so a tenant's URL must never be given to it.
///
/// It reads the root certificates on its first request, which keeps that out of a cold start.
#[derive(Default)]
pub struct OperatorClient(OnceLock<Result<Client>>);

impl OperatorClient {
    pub fn send(&self, request: Request<Vec<u8>>) -> BoxFuture<'static, Result<Response<Vec<u8>>>> {
        Box::pin(exchange(self.0.get_or_init(connect).clone(), request))
    }
}

async fn exchange(client: Result<Client>, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
    let failed = |error: reqwest::Error| Error::unavailable(format_args!("{error:?}"));
    let mut answer = client?.execute(request.try_into().map_err(failed)?).await.map_err(failed)?;
    let mut response = Response::new(Vec::new());
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), std::mem::take(answer.headers_mut()));
    *response.body_mut() = answer.bytes().await.map_err(failed)?.into();
    Ok(response)
}

fn connect() -> Result<Client> {
    // It fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is the one TLS stack that we link")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().redirect(Policy::none()).no_proxy().timeout(PATIENCE).build().map_err(Error::internal)
}
