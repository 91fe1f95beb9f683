//! Access and refresh tokens: JWTs signed with the installation's key.

use esteira_core::{Error, Result, SessionId, UserId};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

const SHORTEST_KEY: usize = 32;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Access,
    Refresh,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Claims {
    pub typ: Purpose,
    pub sub: UserId,
    pub sid: SessionId,
    /// The selected tenant's slug. The role there is looked up, so that a change of it does not wait for a new token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// How often the session had been refreshed.
    pub rotation: u32,
    /// The user's, when the session began.
    #[serde(default)]
    pub generation: u32,
    pub exp: i64,
}

#[derive(Clone)]
pub struct Tokens {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
}

impl Tokens {
    pub fn new(signing_key: &str) -> Result<Self> {
        if signing_key.len() < SHORTEST_KEY {
            return Err(Error::internal(format_args!("the signing key is shorter than {SHORTEST_KEY} bytes")));
        }
        let mut validation = Validation::new(Algorithm::HS256);
        // Checked against our own clock instead.
        validation.validate_exp = false;
        Ok(Self {
            encoding: EncodingKey::from_secret(signing_key.as_bytes()).map_err(Error::internal)?,
            decoding: DecodingKey::from_secret(signing_key.as_bytes()).map_err(Error::internal)?,
            validation,
        })
    }

    pub(crate) fn sign(&self, claims: &Claims) -> Result<String> {
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.encoding).map_err(Error::internal)
    }

    pub(crate) fn verify(&self, token: &str, purpose: Purpose, now: Timestamp) -> Result<Claims> {
        match jsonwebtoken::decode::<Claims>(token, &self.decoding, &self.validation).map(|token| token.claims) {
            Ok(claims) if claims.typ == purpose && now.as_second() < claims.exp => Ok(claims),
            Ok(claims) if claims.typ == purpose => Err(Error::unauthenticated("token_expired", "O token expirou.")),
            _ => Err(Error::unauthenticated("token_invalid", "Token inválido.")),
        }
    }
}
