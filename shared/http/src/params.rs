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

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let query = axum::extract::Query::try_from_uri(&parts.uri).map_err(|rejection| {
            let cause = std::error::Error::source(&rejection).map(ToString::to_string).unwrap_or_default();
            Error::invalid("invalid_query", format!("Parâmetro de consulta inválido: {cause}"))
        })?;
        Ok(Self(query.0))
    }
}
