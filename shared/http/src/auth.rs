use std::sync::Arc;

use async_trait::async_trait;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use esteira_core::rights::Proof;
use esteira_core::{Caller, Error, Result};

use crate::ApiError;
use crate::edge::Edge;

/// Turns an access token into the person behind it.
#[async_trait]
pub trait Authenticate: Send + Sync {
    async fn authenticate(&self, token: &str) -> Result<Arc<Caller>>;
}

/// The caller, as the proof that a use case demands. It is checked before the body is read.
pub struct Auth<P>(pub P);

impl<P: Proof, S: Sync> FromRequestParts<S> for Auth<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let caller = Edge::of(parts)?.authenticator.authenticate(bearer(&parts.headers)?).await?;
        check_tenant_header(&parts.headers, &caller)?;
        Ok(Self(P::prove(caller)?))
    }
}

/// The credential in `Authorization: Bearer …`.
pub fn bearer(headers: &HeaderMap) -> Result<&str> {
    let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    match value.and_then(|value| value.split_once(' ')) {
        Some((scheme, credential)) if scheme.eq_ignore_ascii_case("bearer") => Ok(credential.trim()),
        _ => Err(Error::unauthenticated("credential_missing", "Envie a credencial em Authorization: Bearer.")),
    }
}

/// The tenant comes from the token alone. The header may only repeat it.
fn check_tenant_header(headers: &HeaderMap, caller: &Caller) -> Result<()> {
    let selected = caller.seat.as_ref().map(|seat| seat.tenant.slug.as_bytes());
    if headers.get_all("x-tenant-id").iter().all(|named| Some(named.as_bytes()) == selected) {
        return Ok(());
    }
    Err(Error::invalid(
        "tenant_header_mismatch",
        "O header X-Tenant-ID não seleciona o tenant. Troque de contexto em /api/auth/select-tenant.",
    ))
}
