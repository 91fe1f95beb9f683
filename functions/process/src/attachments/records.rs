use esteira_core::{KeyPart, Result, UserId, Uuid};
use esteira_store::ports::Lane;
use esteira_store::work::{Job, Work};
use esteira_store::{Db, Derived, File, Index, Record, Stored, Tx, retry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::instances::{InstanceId, InstanceRef, TokenRef};

/// Of a call tree.
pub const ATTACHED: Index<AttachmentId> = Index::uncounted("attachments");
/// Of whoever sent them.
pub const LOOSE: Index<AttachmentId> = Index::uncounted("loose-attachments");

const FOLDER: &str = "attachments";

esteira_core::id!(AttachmentId);

#[derive(Serialize, Deserialize)]
pub struct Attachment {
    pub id: AttachmentId,
    pub file_name: String,
    pub content_type: String,
    pub size: usize,
    pub sha256: String,
    pub document_type: Option<String>,
    pub sent_by: UserId,
    pub sent: Timestamp,
    pub place: Option<Place>,
    /// While its bytes are on their way to storage: when it is given up, so that a crash leaves no file behind.
    pub unfinished: Option<Timestamp>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    pub instance: InstanceRef,
    pub task: Option<TokenRef>,
}

impl Record for Attachment {
    const KIND: &'static str = "attachment";
    type Id = AttachmentId;

    fn id(&self) -> AttachmentId {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        match (self.unfinished, self.place) {
            (Some(deadline), _) => rows.work(deadline, &DropUnfinished { id: self.id }),
            (None, Some(place)) => rows.list([ATTACHED.of(place.instance.0)], self.id, &self.id),
            (None, None) => rows.list([LOOSE.of(self.sent_by)], self.id, &self.id),
        }
    }
}

impl Attachment {
    pub fn file<'a>(&self, db: &'a Db) -> File<'a> {
        db.file(FOLDER, self.id.0)
    }

    pub fn is_in(&self, tree: InstanceId) -> bool {
        self.place.is_some_and(|place| place.instance.0 == tree)
    }
}

pub fn remove(tx: &mut Tx<'_>, attachment: &Stored<Attachment>) {
    let db = tx.db();
    tx.delete(attachment);
    attachment.file(db).delete_at(tx, db.now());
}

/// What an agent needs to fetch an attachment.
pub struct AttachedFile {
    pub name: String,
    pub size: usize,
    pub content_type: String,
    pub url: String,
}

/// For the run of one of that call tree's steps.
pub async fn attached_file(db: &Db, tree: InstanceId, id: Uuid) -> Result<Option<AttachedFile>> {
    let Some(found) = db.get::<Attachment>(&id.into()).await?.filter(|it| it.is_in(tree)) else { return Ok(None) };
    let url = found.file(db).signed_get(found.served_type()).await?;
    let Attachment { file_name, size, content_type, .. } = found.into_inner();
    Ok(Some(AttachedFile { name: file_name, size, content_type, url }))
}

#[derive(Serialize, Deserialize)]
pub struct DropUnfinished {
    id: AttachmentId,
}

impl Work for DropUnfinished {
    const KIND: &'static str = "drop-unfinished-attachment";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.id
    }
}

pub async fn drop_unfinished(job: Job<DropUnfinished>) -> Result<()> {
    retry(|| async {
        let found = job.db.get::<Attachment>(&job.work.id).await?;
        let Some(attachment) = found.filter(|it| it.unfinished.is_some()) else { return Ok(()) };
        let mut tx = job.db.tx();
        remove(&mut tx, &attachment);
        job.finish(tx).await
    })
    .await
}
