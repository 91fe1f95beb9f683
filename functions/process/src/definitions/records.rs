use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use esteira_core::{Error, Result, UserId, Uuid};
use esteira_store::{Db, Derived, Index, Record, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::config::ProcessConfig;
use crate::events::Starters;

pub const DEFINITIONS: Index<String> = Index::uncounted("definitions");

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum ModelKind {
    Bpmn,
    Cmmn,
}

impl From<esteira_engine::ModelKind> for ModelKind {
    fn from(kind: esteira_engine::ModelKind) -> Self {
        match kind {
            esteira_engine::ModelKind::Bpmn => Self::Bpmn,
            esteira_engine::ModelKind::Cmmn => Self::Cmmn,
        }
    }
}

impl ModelKind {
    pub const ALL: [Self; 2] = [Self::Bpmn, Self::Cmmn];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bpmn => "bpmn",
            Self::Cmmn => "cmmn",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub key: String,
    pub kind: ModelKind,
    /// Versions are numbered from 1, with no gaps.
    pub latest: u32,
    pub published: Option<u32>,
    #[serde(default, skip_serializing_if = "Starters::is_empty")]
    pub starters: Starters,
    #[serde(default, skip_serializing_if = "ProcessConfig::is_default")]
    pub config: ProcessConfig,
    #[serde(default)]
    pub suspended: bool,
}

impl Definition {
    pub fn require_active(&self) -> Result<()> {
        if self.suspended {
            return Err(Error::conflict("definition_suspended", format!("O processo '{}' está suspenso.", self.key)));
        }
        Ok(())
    }

    /// The version that new instances run.
    pub fn current(&self) -> u32 {
        self.published.unwrap_or(self.latest)
    }
}

impl Record for Definition {
    const KIND: &'static str = "definition";
    type Id = String;

    fn id(&self) -> String {
        self.key.clone()
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([DEFINITIONS.of(())], &self.key, &self.key);
        self.starters.derive(&self.key, self.suspended, rows);
    }
}

/// Never changes.
#[derive(Serialize, Deserialize)]
pub struct Version {
    pub key: String,
    pub number: u32,
    pub name: Option<String>,
    pub start_form_key: Option<String>,
    pub source: Uuid,
    pub deployed: Timestamp,
    pub deployed_by: UserId,
}

impl Record for Version {
    const KIND: &'static str = "definition-version";
    type Id = (String, u32);

    fn id(&self) -> Self::Id {
        (self.key.clone(), self.number)
    }
}

/// A deployed file, byte for byte. The versions of all its processes share it.
#[derive(Serialize, Deserialize)]
pub struct Source {
    pub id: Uuid,
    base64: String,
}

impl Source {
    pub fn new(id: Uuid, file: &[u8]) -> Self {
        Self { id, base64: BASE64_STANDARD.encode(file) }
    }

    pub async fn file_of(db: &Db, key: &str, number: u32) -> Result<Vec<u8>> {
        let version = db.get::<Version>(&(key.to_owned(), number)).await?.ok_or_else(version_not_found)?;
        let source = db.get::<Self>(&version.source).await?.ok_or_else(|| Error::internal("a source is missing"))?;
        BASE64_STANDARD.decode(&source.base64).map_err(Error::internal)
    }
}

impl Record for Source {
    const KIND: &'static str = "definition-source";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }
}

pub async fn require_definition(db: &Db, key: &String) -> Result<Stored<Definition>> {
    let missing = || Error::not_found("definition_not_found", format!("O processo '{key}' não existe neste tenant."));
    db.get(key).await?.ok_or_else(missing)
}

pub fn version_not_found() -> Error {
    Error::not_found("version_not_found", "Versão não encontrada.")
}
