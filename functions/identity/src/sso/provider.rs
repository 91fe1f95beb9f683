//! The authorization code flow, with PKCE.
//!
//! Its state, nonce and verifier all follow from one secret that the browser keeps. So the server stores nothing for a
//! stranger's request, and a code is of no use in any browser but the one that began its flow.

use std::time::Duration;

use esteira_core::{Error, Result, later, secret};
use esteira_outbound::http::OperatorClient;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata};
use openidconnect::url::Url;
use openidconnect::{
    AsyncHttpClient, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    RequestTokenError, Scope, TokenResponse,
};
use parking_lot::Mutex;

const DISCOVERY_LIFE: Duration = Duration::from_secs(5 * 60);

type Discovered =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: ClientSecret,
    redirect: RedirectUrl,
    http: Http,
    /// With the time until which it is used.
    discovered: Mutex<Option<(Discovered, Timestamp)>>,
}

#[derive(Default)]
struct Http(OperatorClient);

impl AsyncHttpClient<'_> for Http {
    type Error = Error;
    type Future = BoxFuture<'static, Result<HttpResponse>>;

    fn call(&self, request: HttpRequest) -> Self::Future {
        self.0.send(request)
    }
}

/// Whom the provider vouches for.
pub struct Vouched {
    pub issuer: String,
    pub subject: String,
    pub verified_email: Option<String>,
}

impl Provider {
    pub fn new(issuer: String, client_id: String, client_secret: String, redirect_url: String) -> Result<Self> {
        let is_safe =
            |url: &Url| url.scheme() == "https" || url.scheme() == "http" && esteira_outbound::is_loopback(url);
        let issuer = IssuerUrl::new(issuer).ok().filter(|issuer| is_safe(issuer.url()));
        Ok(Self {
            issuer: issuer.ok_or_else(|| Error::internal("ESTEIRA_OIDC_ISSUER must be an https:// URL"))?,
            client_id: ClientId::new(client_id),
            client_secret: ClientSecret::new(client_secret),
            redirect: RedirectUrl::new(redirect_url)
                .map_err(|_| Error::internal("ESTEIRA_OIDC_REDIRECT_URL must be a URL"))?,
            http: Http::default(),
            discovered: Mutex::default(),
        })
    }

    pub(super) async fn authorization_url(&self, flow: &str, now: Timestamp) -> Result<String> {
        let (state, nonce) = (CsrfToken::new(derive("state", flow)), Nonce::new(derive("nonce", flow)));
        let client = self.discover(now).await?;
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&verifier(flow));
        Ok(request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url().0.into())
    }

    pub(super) async fn redeem(&self, flow: &str, state: &str, code: &str, now: Timestamp) -> Result<Vouched> {
        if state != derive("state", flow) {
            return Err(refused(&"its state is another flow's"));
        }
        let client = self.discover(now).await?;
        let exchange = client.exchange_code(AuthorizationCode::new(code.to_owned())).map_err(Error::internal)?;
        let tokens = match exchange.set_pkce_verifier(verifier(flow)).request_async(&self.http).await {
            Err(RequestTokenError::ServerResponse(answer)) => return Err(refused(&answer)),
            other => other.map_err(unreachable)?,
        };
        let id_token = tokens.id_token().ok_or_else(|| refused(&"no ID token came"))?;
        let claims = id_token.claims(&client.id_token_verifier(), &Nonce::new(derive("nonce", flow)));
        // The provider may have changed its keys, which the next attempt then reads.
        let claims = claims.inspect_err(|_| *self.discovered.lock() = None).map_err(|error| refused(&error))?;
        let email = claims.email().filter(|_| claims.email_verified() == Some(true));
        Ok(Vouched {
            issuer: self.issuer.to_string(),
            subject: claims.subject().to_string(),
            verified_email: email.map(|email| email.to_string()),
        })
    }

    async fn discover(&self, now: Timestamp) -> Result<Discovered> {
        if let Some((client, _)) = self.discovered.lock().as_ref().filter(|(_, until)| now < *until) {
            return Ok(client.clone());
        }
        let metadata =
            CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await.map_err(unreachable)?;
        let client =
            CoreClient::from_provider_metadata(metadata, self.client_id.clone(), Some(self.client_secret.clone()))
                .set_redirect_uri(self.redirect.clone());
        *self.discovered.lock() = Some((client.clone(), later(now, DISCOVERY_LIFE)));
        Ok(client)
    }
}

/// 64 characters, which PKCE allows.
fn derive(purpose: &str, flow: &str) -> String {
    secret::digest(format!("{purpose} {flow}"))
}

fn verifier(flow: &str) -> PkceCodeVerifier {
    PkceCodeVerifier::new(derive("verifier", flow))
}

fn refused(why: &dyn std::fmt::Display) -> Error {
    tracing::warn!(%why, "a single sign-on was refused");
    Error::unauthenticated("sso_failed", "O provedor de identidade não confirmou este login. Tente novamente.")
}

fn unreachable(error: impl std::error::Error) -> Error {
    let cause = error.source().map(ToString::to_string).unwrap_or_default();
    Error::unavailable(format_args!("the OIDC provider: {error}: {cause}"))
}
