use esteira_core::rights::{Administer, Manage, Member, Person};
use esteira_core::{Error, ErrorKind, Result};
use esteira_engine::Variables;
use esteira_store::{Db, List, Order, Storage, Stored, Window, retry};

use super::content::{Content, SentFile};
use super::records::{ATTACHED, LOOSE, remove};
use super::views::AttachmentView;
use super::{Attachment, AttachmentId, Place};
use crate::definitions::require_definition;
use crate::instances::{Instance, InstanceRef, TokenRef, Viewer};
use crate::tasks::{Access, OpenTask};

pub struct Attachments {
    storage: Storage,
}

impl Attachments {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    /// Keep a file for a start or a task to name.
    pub async fn send(&self, member: &Member, file: SentFile) -> Result<AttachmentView> {
        store(&self.storage.tenant(member), member, file, None).await
    }

    pub async fn send_to_instance(&self, member: &Member, id: InstanceRef, file: SentFile) -> Result<AttachmentView> {
        let db = self.storage.tenant(member);
        let (_, part) = Viewer::of(member).part(&db, id).await?;
        if part.row.has_ended() {
            return Err(Error::conflict("instance_ended", "A instância já terminou."));
        }
        store(&db, member, file, Some((part.row.definition_key(), Place { instance: id, task: None }))).await
    }

    pub async fn send_to_task(&self, person: &Person, id: TokenRef, file: SentFile) -> Result<AttachmentView> {
        let db = self.storage.tenant(person);
        let open = OpenTask::read(&db, person, id, Access::Act).await?;
        store(&db, person, file, Some((open.process(), open.place()))).await
    }

    /// The caller's own that are attached to nothing.
    pub async fn loose(&self, member: &Member, window: &Window) -> Result<Vec<AttachmentView>> {
        listed(&self.storage.tenant(member), LOOSE.of(member.user), window).await
    }

    /// Those of its whole call tree.
    pub async fn of_instance(&self, member: &Member, id: InstanceRef, window: &Window) -> Result<Vec<AttachmentView>> {
        let db = self.storage.tenant(member);
        Viewer::of(member).part(&db, id).await?;
        listed(&db, ATTACHED.of(id.0), window).await
    }

    /// The same, since whoever approves an invoice needs the file that it came with.
    pub async fn of_task(&self, person: &Person, id: TokenRef, window: &Window) -> Result<Vec<AttachmentView>> {
        let db = self.storage.tenant(person);
        OpenTask::read(&db, person, id, Access::Read).await?;
        listed(&db, ATTACHED.of(id.0), window).await
    }

    pub async fn get(&self, member: &Member, id: AttachmentId) -> Result<AttachmentView> {
        Ok(visible(&self.storage.tenant(member), member, id).await?.0.into_inner().into())
    }

    pub async fn content(&self, member: &Member, id: AttachmentId) -> Result<Content> {
        let db = self.storage.tenant(member);
        visible(&db, member, id).await?.0.content(&db).await
    }

    /// Once a process has moved on with a file, it is evidence, which only an admin removes.
    pub async fn delete(&self, member: &Member, id: AttachmentId) -> Result<()> {
        let db = self.storage.tenant(member);
        retry(|| async {
            let ((attachment, instance), mut tx) = (visible(&db, member, id).await?, db.tx());
            let task = attachment.place.and_then(|place| place.task);
            let name = id.to_string();
            let is_named = |variables: &Variables| variables.values().any(|value| value.to_string().contains(&name));
            let is_unused = instance.is_none_or(|it| {
                task.is_some_and(|task| it.state.task(task.1).is_some() && !it.state.visible(task.1).any(is_named))
            });
            let may_withdraw = is_unused && (attachment.sent_by == member.user || member.may::<Manage>());
            if !may_withdraw && !member.may::<Administer>() {
                let message = "Só um Admin remove um anexo de outra pessoa, um que uma variável cita, ou um com que o processo já avançou.";
                return Err(Error::forbidden("attachment_kept", message));
            }
            remove(&mut tx, &attachment);
            tx.commit().await
        })
        .await
    }
}

/// `target` is a process's key, and the place in one of its instances.
async fn store(db: &Db, member: &Member, file: SentFile, target: Option<(&str, Place)>) -> Result<AttachmentView> {
    let draft = db.draft(Attachment::describing(db, &file, member.user).await?);
    if let Some((process, _)) = target {
        require_definition(db, &process.to_owned()).await?.config.attachment_policy.admit(&draft)?;
    }
    retry(|| db.save(&draft)).await?;
    draft.file(db).write(file.bytes).await?;
    retry(|| async {
        let given_up = || Error::unavailable("an attachment took too long to store");
        let mut attachment = db.get::<Attachment>(&draft.id).await?.ok_or_else(given_up)?;
        (attachment.unfinished, attachment.place) = (None, target.map(|(_, place)| place));
        db.save(&attachment).await.map(|()| attachment.into_inner().into())
    })
    .await
}

/// Oldest first.
async fn listed(db: &Db, list: List<AttachmentId>, window: &Window) -> Result<Vec<AttachmentView>> {
    let ids = db.rows(&[list], Order::Ascending, window.offset(), window.size()).await?;
    Ok(db.existing::<Attachment>(&ids).await?.into_iter().map(Into::into).collect())
}

/// With the call tree that it is attached to.
async fn visible(db: &Db, member: &Member, id: AttachmentId) -> Result<(Stored<Attachment>, Option<Instance>)> {
    let not_found = || Error::not_found("attachment_not_found", "Anexo não encontrado.");
    let attachment = db.get::<Attachment>(&id).await?.filter(|it| it.unfinished.is_none()).ok_or_else(not_found)?;
    match attachment.place {
        Some(place) => match Viewer::of(member).instance(db, place.instance.0).await {
            Err(error) if error.kind == ErrorKind::NotFound => Err(not_found()),
            instance => Ok((attachment, Some(instance?))),
        },
        None if attachment.sent_by == member.user || member.may::<Manage>() => Ok((attachment, None)),
        None => Err(not_found()),
    }
}
