//! Attaching files that were sent earlier, in the commit of the start or the task that names them.

use std::collections::BTreeMap;

use esteira_core::{Error, Result, UserId};
use esteira_store::{Db, Stored, Tx};

use super::{Attachment, AttachmentId, AttachmentPolicy, Place};

/// Each is a record of that commit.
pub const MOST_AT_ONCE: usize = 30;
/// With those of a form that are attached already.
const MOST_NAMED: usize = 1_000;

pub struct NamedFile {
    pub id: AttachmentId,
    /// The member of the request that names it.
    pub field: String,
    pub must_exist: bool,
    /// The instance's variables did not name it before this request.
    pub is_new: bool,
}

impl NamedFile {
    pub fn listed(ids: &Option<Vec<AttachmentId>>) -> impl Iterator<Item = Self> {
        ids.iter().flatten().map(|id| Self {
            id: *id,
            field: "attachmentIds".to_owned(),
            must_exist: true,
            is_new: true,
        })
    }
}

/// The files that one request names, as they were read.
#[derive(Default)]
pub struct Batch(Vec<(NamedFile, Option<Stored<Attachment>>)>);

impl Batch {
    /// Of two mentions of one file, the last counts.
    pub async fn read(db: &Db, named: impl IntoIterator<Item = NamedFile>) -> Result<Self> {
        let named: BTreeMap<_, _> = named.into_iter().map(|file| (file.id, file)).collect();
        match named.len() {
            0 => Ok(Self::default()),
            1..=MOST_NAMED => {
                let found = db.get_many(&named.keys().copied().collect::<Vec<_>>()).await?;
                Ok(Self(named.into_values().zip(found).collect()))
            }
            _ => Err(too_many(format!("Um formulário pode citar até {MOST_NAMED} arquivos."))),
        }
    }

    /// A file goes to one call tree only, so that sending an invoice's start twice cannot make two instances of it.
    pub fn attach(
        self,
        tx: &mut Tx<'_>,
        by: UserId,
        place: Place,
        policy: &AttachmentPolicy,
    ) -> Result<Vec<Stored<Attachment>>> {
        let mut attached = Vec::new();
        for (named, found) in self.0 {
            match found.filter(|file| file.unfinished.is_none()) {
                Some(file) if file.is_in(place.instance.0) => {}
                Some(mut file) if file.sent_by == by && file.place.is_none() => {
                    policy.admit(&file)?;
                    file.place = Some(place);
                    tx.save(&file);
                    attached.push(file);
                }
                // On a task, a form may show a file that came from elsewhere.
                _ if !named.must_exist && !named.is_new => {}
                None if !named.must_exist => {}
                Some(file) if file.place.is_some() && (file.sent_by == by || !named.must_exist) => {
                    let message = format!("O anexo {} já pertence a outra instância.", named.id);
                    return Err(Error::conflict("attachment_in_use", message));
                }
                _ => return Err(Error::invalid_field(named.field, format!("anexo {} não encontrado", named.id))),
            }
        }
        if attached.len() > MOST_AT_ONCE {
            return Err(too_many(format!("Uma requisição anexa até {MOST_AT_ONCE} arquivos.")));
        }
        Ok(attached)
    }
}

fn too_many(message: String) -> Error {
    Error::invalid("too_many_attachments", message)
}
