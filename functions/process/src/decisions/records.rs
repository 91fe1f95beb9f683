use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use esteira_core::{Error, Result, UserId, Uuid};
use esteira_store::{Audit, Db, Derived, Index, Record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Part of the stored format, as is [`Shelf::of`].
pub const SHELVES: u32 = 32;
/// Of one key.
pub const VERSIONS: Index<Version> = Index::uncounted("decision-versions");
pub const TEMPLATES: Index<TemplateSummary> = Index::uncounted("decision-templates");

pub fn audit(audit: Audit) -> Audit {
    audit.knowing::<Shelf>().knowing::<File>().knowing::<Template>()
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum DecisionKind {
    Table,
    Expression,
    Service,
}

/// Never changes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Version {
    pub key: String,
    pub number: u32,
    pub name: Option<String>,
    pub kind: DecisionKind,
    pub file: Uuid,
    pub deployed: Timestamp,
    pub deployed_by: UserId,
}

/// The latest versions of some of a tenant's keys. Keys share a few records so that a file with any number of
/// decisions is deployed in one commit, and none is ever seen beside an older version of the others.
#[derive(Serialize, Deserialize)]
pub struct Shelf {
    pub number: u32,
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub latest: Version,
    /// The entry stays, so that a version's number, which histories name, is never used again.
    pub is_deleted: bool,
}

impl Shelf {
    pub fn of(key: &str) -> u32 {
        key.bytes().fold(0, |hash, byte| (hash * 31 + u32::from(byte)) % 65_521) % SHELVES
    }

    pub fn current(&self, key: &str) -> Option<&Version> {
        self.entries.get(key).filter(|entry| !entry.is_deleted).map(|entry| &entry.latest)
    }
}

impl Record for Shelf {
    const KIND: &'static str = "decision-shelf";
    type Id = u32;

    fn id(&self) -> u32 {
        self.number
    }
}

/// A deployed file, byte for byte, with the versions that it made.
#[derive(Serialize, Deserialize)]
pub struct File {
    id: Uuid,
    base64: String,
    pub versions: Vec<Version>,
}

impl File {
    pub fn new(id: Uuid, bytes: &[u8], versions: Vec<Version>) -> Self {
        Self { id, base64: BASE64_STANDARD.encode(bytes), versions }
    }

    pub async fn bytes(db: &Db, id: Uuid) -> Result<Bytes> {
        let file = db.get::<Self>(&id).await?.ok_or_else(|| Error::internal("a decision's file is missing"))?;
        BASE64_STANDARD.decode(&file.base64).map(Bytes::from).map_err(Error::internal)
    }
}

impl Record for File {
    const KIND: &'static str = "decision-file";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        for version in &self.versions {
            rows.list([VERSIONS.of(&version.key)], version.number, version);
        }
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = DecisionTemplateSummary)]
pub struct TemplateSummary {
    pub key: String,
    pub name: String,
    pub description: Option<String>,
    pub updated_at: Timestamp,
}

/// Belongs to no tenant.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = DecisionTemplate)]
pub struct Template {
    #[serde(flatten)]
    pub summary: TemplateSummary,
    pub xml: String,
}

impl Record for Template {
    const KIND: &'static str = "decision-template";
    type Id = String;

    fn id(&self) -> String {
        self.summary.key.clone()
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([TEMPLATES.of(())], &self.summary.key, &self.summary);
    }
}
