//! Working on a task: reading it, saving a draft and completing it.

use std::sync::Arc;

use esteira_core::rights::Person;
use esteira_core::{Result, Valid};
use esteira_engine::{Command, Variables};
use esteira_forms::Rigour;
use esteira_store::{Storage, Tx, retry};
use garde::Validate;
use serde::Deserialize;
use utoipa::ToSchema;

use super::views::TaskDetail;
use super::{Access, CompletedTask, OpenTask};
use crate::attachments::{AttachmentId, Batch, MOST_AT_ONCE, NamedFile};
use crate::definitions::require_definition;
use crate::driver::Driver;
use crate::forms::{Submission, require_version};
use crate::instances::{InstanceView, TokenRef};
use crate::{People, variables};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Completion {
    #[garde(inner(custom(variables::sendable)))]
    #[schema(value_type = Option<Object>)]
    variables: Option<Variables>,
    /// Files that the caller has sent to `POST /api/a/attachments`.
    #[garde(length(max = MOST_AT_ONCE))]
    attachment_ids: Option<Vec<AttachmentId>>,
}

/// An unknown member is refused, since it is most likely a variable that would be lost.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    #[garde(custom(variables::sendable))]
    #[schema(value_type = Object)]
    variables: Variables,
}

pub struct Tasks {
    pub(super) storage: Storage,
    pub(super) driver: Arc<Driver>,
    pub(super) people: Arc<dyn People>,
}

impl Tasks {
    pub fn new(storage: Storage, driver: Arc<Driver>, people: Arc<dyn People>) -> Self {
        Self { storage, driver, people }
    }

    pub async fn get(&self, person: &Person, id: TokenRef) -> Result<TaskDetail> {
        let db = self.storage.tenant(person);
        let open = OpenTask::read(&db, person, id, Access::Read).await?;
        let form = match open.terms().form {
            Some(version) => Some(require_version(&db, version).await?.into()),
            None => None,
        };
        Ok(TaskDetail {
            task: open.row().into(),
            variables: open.variables(),
            form,
            description: open.task.description,
            candidate_users: open.task.candidate_users,
            candidate_groups: open.task.candidate_groups,
        })
    }

    pub async fn variables(&self, person: &Person, id: TokenRef) -> Result<Variables> {
        Ok(OpenTask::read(&self.storage.tenant(person), person, id, Access::Read).await?.variables())
    }

    /// Set variables and leave the task open. The answer is all that it then sees.
    pub async fn save_draft(&self, person: &Person, id: TokenRef, draft: Valid<Draft>) -> Result<Variables> {
        let db = self.storage.tenant(person);
        retry(|| async {
            let (mut open, mut tx) = (OpenTask::read(&db, person, id, Access::Act).await?, db.tx());
            submit(&mut tx, person, &open, &draft.variables, &None, Rigour::Draft).await?;
            open.instance.involve(person.user);
            let command = Command::SaveTask { task: id.1, variables: draft.variables.clone() };
            self.driver.command(tx, &mut open.instance, command, person.user).await.map(|()| open.variables())
        })
        .await
    }

    /// Complete the task and run its instance up to the next wait.
    pub async fn complete(&self, person: &Person, id: TokenRef, sent: Valid<Completion>) -> Result<InstanceView> {
        let db = self.storage.tenant(person);
        retry(|| async {
            let (mut open, mut tx) = (OpenTask::read(&db, person, id, Access::Act).await?, db.tx());
            let variables = sent.variables.clone().unwrap_or_default();
            if open.terms().form.is_some() || sent.attachment_ids.as_ref().is_some_and(|ids| !ids.is_empty()) {
                Box::pin(submit(&mut tx, person, &open, &variables, &sent.attachment_ids, Rigour::Required)).await?;
            }
            // The instance's version decides between two completions, and the loser finds the task gone.
            tx.insert(CompletedTask::new(&open, person.user, db.now()));
            open.instance.involve(person.user);
            let command = Command::CompleteTask { task: id.1, variables };
            self.driver.command(tx, &mut open.instance, command, person.user).await?;
            Ok(open.instance.row().into())
        })
        .await
    }
}

/// Hold what was sent against the task's form, and attach the files that it names.
async fn submit(
    tx: &mut Tx<'_>,
    person: &Person,
    open: &OpenTask,
    sent: &Variables,
    attachment_ids: &Option<Vec<AttachmentId>>,
    least: Rigour,
) -> Result<()> {
    let db = tx.db();
    let definition = require_definition(db, &open.process().to_owned()).await?;
    let rigour = if definition.config.strict_forms && least == Rigour::Required { Rigour::Strict } else { least };
    let mut files = Vec::new();
    if let Some(form) = open.terms().form {
        let saved = open.instance.state.visible(open.id.1).collect();
        files = Submission { form, rigour, sent, saved }.check(db).await?;
    }
    files.extend(NamedFile::listed(attachment_ids));
    Batch::read(db, files).await?.attach(tx, person.user, open.place(), &definition.config.attachment_policy).map(drop)
}
