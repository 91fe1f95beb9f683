use std::collections::BTreeMap;
use std::time::Duration;

use axum::extract::State;
use bytes::Bytes;
use esteira_core::rights::Member;
use esteira_core::{Error, Result, UserId, later};
use esteira_store::{Record, SignedPut, Storage, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;

use crate::{Auth, Body, Created, MB, body, created};

const FOLDER: &str = "uploads";
const CONTENT_TYPE: &str = "application/octet-stream";
const LARGEST: usize = 200 * MB;
/// For sending the file and then naming it.
const LIFE: Duration = Duration::from_secs(2 * 60 * 60);

esteira_core::id!(UploadId);

#[derive(Serialize, Deserialize)]
pub struct StagedUpload {
    id: UploadId,
    owner: UserId,
    size: usize,
    expires: Timestamp,
}

impl Record for StagedUpload {
    const KIND: &'static str = "upload";
    type Id = UploadId;

    fn id(&self) -> UploadId {
        self.id
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

#[derive(Deserialize, Validate, ToSchema)]
struct NewUpload {
    /// The file's exact size in bytes, up to 200 MB. The route that takes the file may allow less.
    #[garde(range(min = 1, max = LARGEST))]
    size: usize,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UploadTicket {
    upload_id: UploadId,
    /// PUT the file here, with `headers` and no credential.
    url: String,
    #[schema(value_type = BTreeMap<String, String>)]
    headers: BTreeMap<&'static str, String>,
    /// Seconds for which `url` works.
    expires_in: u64,
}

pub fn routes() -> OpenApiRouter<Storage> {
    crate::openapi::tagged("uploads", OpenApiRouter::new().routes(utoipa_axum::routes!(stage_upload)))
}

/// Get a URL to send a file to. Within two hours, pass `{"uploadId": …}` to any route that takes a multipart `file`.
#[utoipa::path(post, path = "/api/a/uploads", request_body = NewUpload, responses((status = 201, body = UploadTicket)))]
async fn stage_upload(
    storage: State<Storage>,
    Auth(member): Auth<Member>,
    Body(new): Body<NewUpload>,
) -> Created<UploadTicket> {
    created(stage(&storage, &member, new.size).await?)
}

async fn stage(storage: &Storage, member: &Member, size: usize) -> Result<UploadTicket> {
    let db = storage.tenant(member);
    let (id, expires): (UploadId, _) = (db.clock().new_id(), later(db.now(), LIFE));
    let file = db.file(FOLDER, id.0);
    retry(|| async {
        let mut tx = db.tx();
        tx.insert(StagedUpload { id, owner: member.user, size, expires });
        file.delete_at(&mut tx, expires);
        tx.commit().await
    })
    .await?;
    let SignedPut { url, headers, expires_in } = file.signed_put(CONTENT_TYPE, size as u64).await?;
    Ok(UploadTicket { upload_id: id, url, headers, expires_in })
}

/// The file of an upload that this member staged, if it has at most `limit` bytes.
pub(super) async fn read(storage: &Storage, member: &Member, id: UploadId, limit: usize) -> Result<Bytes> {
    let db = storage.tenant(member);
    let staged = db.get::<StagedUpload>(&id).await?.filter(|staged| staged.owner == member.user);
    if staged.ok_or_else(|| Error::not_found("upload_not_found", "Upload não encontrado ou expirado."))?.size > limit {
        return Err(body::too_large(limit));
    }
    let file = db.file(FOLDER, id.0).read().await?;
    file.ok_or_else(|| Error::conflict("upload_incomplete", "O arquivo ainda não foi enviado para a URL do upload."))
}
