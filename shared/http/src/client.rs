use std::convert::Infallible;
use std::net::IpAddr;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;

const LONGEST_AGENT: usize = 200;

/// Put in a request's extensions by whatever accepted it, which alone knows which headers it may believe.
#[derive(Clone, Copy)]
pub struct ClientIp(pub IpAddr);

/// Where a request comes from.
#[derive(Default)]
pub struct Client {
    pub ip: Option<IpAddr>,
    pub user_agent: Option<String>,
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let agent = parts.headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok());
        Ok(Self {
            ip: parts.extensions.get().map(|ClientIp(ip)| *ip),
            user_agent: agent.map(|agent| agent.chars().take(LONGEST_AGENT).collect()),
        })
    }
}
