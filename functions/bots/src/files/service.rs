use std::collections::BTreeMap;
use std::time::Duration;

use esteira_core::rights::Manager;
use esteira_core::{Error, ErrorKind, Result, Valid, later, valid};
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
use crate::runs::{RunId, RunParams};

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
    #[garde(custom(media_type))]
    content_type: String,
}

/// Exists until the file is consumed or has expired.
#[derive(Serialize, Deserialize)]
pub struct ParamFile {
    id: FileId,
    bot: String,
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

pub struct Files {
    storage: Storage,
}

impl Files {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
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
        let NewFile { name, size, content_type } =
            file_of(&db, agent, run, id).await?.ok_or_else(gone)?.into_inner().about;
        let url = db.file(FOLDER, id.0).signed_get(&content_type).await?;
        Ok(Download { url, expires_in: URL_LIFE.as_secs(), name, size, content_type })
    }

    pub async fn consume(&self, agent: &Agent, run: RunId, id: FileId) -> Result<()> {
        let db = self.storage.tenant(agent);
        retry(|| async {
            let Some(file) = file_of(&db, agent, run, id).await? else { return Ok(()) };
            let mut tx = db.tx();
            tx.delete(&file);
            db.file(FOLDER, id.0).delete_at(&mut tx, db.now());
            tx.commit().await
        })
        .await
    }
}

/// A file that one of the run's parameters names. None once it is gone.
async fn file_of(db: &Db, agent: &Agent, run: RunId, id: FileId) -> Result<Option<Stored<ParamFile>>> {
    agent.run(db, run).await?;
    let (params, wanted) = (RunParams::of(db, run).await?, Value::from(id.to_string()));
    let mut values =
        params.values().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let named = values.any(|value| value.get("id") == Some(&wanted));
    match db.get::<ParamFile>(&id).await? {
        file if named && file.as_ref().is_none_or(|file| file.bot == agent.bot_key()) => Ok(file),
        _ => Err(Error::not_found("file_not_found", "Arquivo não encontrado nesta execução.")),
    }
}

/// It is signed and sent as a header, so it takes no parameters or spaces.
fn media_type(text: &str, _: &()) -> garde::Result {
    let token = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte))
    };
    let whole = text.len() <= 255 && text.split_once('/').is_some_and(|(kind, subtype)| token(kind) && token(subtype));
    valid::ensure(whole, "use um tipo como application/pdf")
}
