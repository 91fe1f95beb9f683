//! axum's path and query extractors, with our errors.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use esteira_core::Error;
use serde::de::DeserializeOwned;

use crate::ApiError;

/// An id that cannot be parsed names nothing, so it is a 404 like any other unknown id.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(value)) => Ok(Self(value)),
            Err(_) => Err(Error::not_found("not_found", "Não há nenhum recurso com este identificador.").into()),
        }
    }
}

/// A blank parameter counts as absent, but not a blank id: a script that failed to find one must not get every row.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let is_blank =
            |pair: &str| pair.split_once('=').is_some_and(|(name, value)| value.is_empty() && !name.ends_with("Id"));
        let pairs: Vec<_> = parts.uri.query().unwrap_or_default().split('&').filter(|pair| !is_blank(pair)).collect();
        let query = pairs.join("&");
        let read = serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(form_urlencoded::parse(
            query.as_bytes(),
        )));
        Ok(Self(
            read.map_err(|error| Error::invalid("invalid_query", format!("Parâmetro de consulta inválido: {error}")))?,
        ))
    }
}
