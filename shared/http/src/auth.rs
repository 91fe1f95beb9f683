use std::sync::Arc;

use async_trait::async_trait;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use esteira_core::rights::Proof;
use esteira_core::{Caller, Error, Result};
use esteira_store::trail;

use crate::ApiError;
use crate::edge::Edge;

pub(crate) const API_KEY: &str = "X-API-Key";

/// Turns a credential into the caller behind it.
#[async_trait]
pub trait Authenticate: Send + Sync {
    async fn authenticate(&self, token: &str) -> Result<Arc<Caller>>;

    /// It also checks the key's scopes against the request's method, and counts the request toward the key's limit.
    async fn admit_key(&self, secret: &str, method: &str) -> Result<Arc<Caller>>;
}

/// The caller, as the proof that a use case demands. It is checked before the body is read.
pub struct Auth<P>(pub P);

impl<P: Proof, S: Sync> FromRequestParts<S> for Auth<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let caller = caller_of(parts).await?;
        check_tenant_header(&parts.headers, &caller)?;
        trail::acting(&*caller);
        if let Some(seat) = caller.seat.as_ref().filter(|_| parts.uri.path().starts_with("/api/a/")) {
            trail::only_in_tenant(seat.tenant.id);
        }
        Ok(Self(P::prove(caller)?))
    }
}

async fn caller_of(parts: &mut Parts) -> Result<Arc<Caller>> {
    let authenticator = &Edge::of(parts)?.authenticator;
    let Some(key) = parts.headers.get(API_KEY) else {
        return authenticator.authenticate(bearer(&parts.headers)?).await;
    };
    // Two extractors of one request may ask, and it counts once.
    if let Some(admitted) = parts.extensions.get::<Arc<Caller>>() {
        return Ok(admitted.clone());
    }
    let caller = authenticator.admit_key(key.to_str().unwrap_or_default(), parts.method.as_str()).await?;
    parts.extensions.insert(caller.clone());
    Ok(caller)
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
