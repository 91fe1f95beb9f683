use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use esteira_core::rights::Manager;
use esteira_core::{Error, ErrorKind, Result, Uuid, Valid, later, valid};
use esteira_http::MB;
use esteira_store::{Db, Record, SignedPut, Storage, Stored, URL_LIFE, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::FOLDER;
use crate::agents::Agent;
use crate::registry::require_bot;
use crate::runs::{Origin, RunId, RunParams};

const LARGEST: u64 = 200 * MB as u64;
const LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

esteira_core::id!(FileId);

#[derive(Clone, Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewFile {
    #[garde(custom(valid::name))]
    name: String,
    /// Exact, and up to 200 MB.
    #[garde(range(min = 1, max = LARGEST))]
    size: u64,
    #[garde(custom(valid::media_type))]
    content_type: String,
}

/// Exists until the file is consumed or has expired.
#[derive(Serialize, Deserialize)]
pub struct ParamFile {
    pub id: FileId,
    pub bot: String,
    about: NewFile,
    expires: Timestamp,
}

impl Record for ParamFile {
    const KIND: &'static str = "param-file";
    type Id = FileId;

    fn id(&self) -> FileId {
        self.id
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// The value of a file parameter. A parameter may also be a list of these.
#[derive(Serialize, ToSchema)]
struct FileRef {
    id: FileId,
    #[serde(flatten)]
    about: NewFile,
    /// Always `s3`, which is the SDK's word for the server's storage.
    storage: &'static str,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileTicket {
    file: FileRef,
    /// PUT the file here, with `headers` and no credential.
    url: String,
    #[schema(value_type = BTreeMap<String, String>)]
    headers: BTreeMap<&'static str, String>,
    expires_in: u64,
}

#[derive(Serialize, ToSchema)]
pub struct Download {
    url: String,
    expires_in: u64,
    name: String,
    size: u64,
    content_type: String,
}

impl Download {
    pub fn new(url: String, name: String, size: u64, content_type: String) -> Self {
        Self { url, expires_in: URL_LIFE.as_secs(), name, size, content_type }
    }
}

/// The attachments that a process step may pass to its run. They stay the instance's, so no agent consumes one.
#[async_trait]
pub trait StepFiles: Send + Sync {
    async fn download(&self, db: &Db, instance: Uuid, file: Uuid) -> Result<Option<Download>>;
}

pub struct Files {
    storage: Storage,
    of_steps: Arc<dyn StepFiles>,
}

impl Files {
    pub fn new(storage: Storage, of_steps: Arc<dyn StepFiles>) -> Self {
        Self { storage, of_steps }
    }

    pub async fn register(&self, manager: &Manager, bot: &str, new: Valid<NewFile>) -> Result<FileTicket> {
        let db = self.storage.tenant(manager);
        require_bot(&db, bot).await?;
        let (id, expires): (FileId, _) = (db.clock().new_id(), later(db.now(), LIFE));
        let file = db.file(FOLDER, id.0);
        retry(|| async {
            let mut tx = db.tx();
            tx.insert(ParamFile { id, bot: bot.to_owned(), about: new.clone(), expires });
            file.delete_at(&mut tx, expires);
            tx.commit().await
        })
        .await?;
        let SignedPut { url, headers, expires_in } = file.signed_put(&new.content_type, new.size).await?;
        Ok(FileTicket { file: FileRef { id, about: new.into_inner(), storage: "s3" }, url, headers, expires_in })
    }

    pub async fn download(&self, agent: &Agent, run: RunId, id: FileId) -> Result<Download> {
        let db = self.storage.tenant(agent);
        let gone = || Error::new(ErrorKind::Gone, "file_consumed", "O arquivo já foi baixado, ou expirou.");
        match file_of(&db, agent, run, id).await? {
            (Some(file), _) => {
                let NewFile { name, size, content_type } = file.into_inner().about;
                Ok(Download::new(db.file(FOLDER, id.0).signed_get(&content_type).await?, name, size, content_type))
            }
            (None, Origin::Step(instance)) => self.of_steps.download(&db, instance, id.0).await?.ok_or_else(gone),
            (None, _) => Err(gone()),
        }
    }

    pub async fn consume(&self, agent: &Agent, run: RunId, id: FileId) -> Result<()> {
        let db = self.storage.tenant(agent);
        retry(|| async {
            let (Some(file), _) = file_of(&db, agent, run, id).await? else { return Ok(()) };
            let mut tx = db.tx();
            tx.delete(&file);
            db.file(FOLDER, id.0).delete_at(&mut tx, db.now());
            tx.commit().await
        })
        .await
    }
}

/// A file that one of the run's parameters names, or none once it is gone, and where the run came from.
async fn file_of(db: &Db, agent: &Agent, run: RunId, id: FileId) -> Result<(Option<Stored<ParamFile>>, Origin)> {
    let origin = agent.run(db, run).await?.origin;
    let (params, wanted) = (RunParams::of(db, run).await?, Value::from(id.to_string()));
    let mut values =
        params.values().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let named = values.any(|value| value.get("id") == Some(&wanted));
    match db.get::<ParamFile>(&id).await? {
        file if named && file.as_ref().is_none_or(|file| file.bot == agent.bot_key()) => Ok((file, origin)),
        _ => Err(Error::not_found("file_not_found", "Arquivo não encontrado nesta execução.")),
    }
}
