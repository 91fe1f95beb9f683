//! The one rule about scopes. It goes by the HTTP method alone, so no route names a scope and a new one is covered.

use std::collections::BTreeSet;

use esteira_core::{Error, Result, valid};
use serde::{Deserialize, Serialize};

const READ: &str = "read";
const WRITE: &str = "write";

/// Neither scope implies the other, and a name that is not a scope grants nothing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scopes(BTreeSet<String>);

impl Scopes {
    pub fn admit(&self, method: &str) -> Result<()> {
        let required = if matches!(method, "GET" | "HEAD" | "OPTIONS") { READ } else { WRITE };
        if self.0.contains(required) {
            return Ok(());
        }
        let held = self.0.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let message = format!(
            "Esta chave de API tem os escopos [{held}] e o método {method} exige o escopo '{required}'. \
             Marque esse escopo na chave em Integrações e automação → API Keys, ou use uma chave que já o tenha."
        );
        Err(Error::forbidden("scope_required", message).terse())
    }

    pub fn are_known(&self, _: &()) -> garde::Result {
        let known = !self.0.is_empty() && self.0.iter().all(|scope| scope == READ || scope == WRITE);
        valid::ensure(known, "informe ao menos um escopo, e apenas os que existem: read, write")
    }
}
