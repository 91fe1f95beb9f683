//! What a start brings besides variables: its form is checked, and its files are attached in the start's own commit.

use esteira_core::{Result, UserId};
use esteira_engine::{Model, Variables};
use esteira_forms::Rigour;
use esteira_store::{Db, Tx};

use super::{InstanceId, Start};
use crate::attachments::{Batch, NamedFile, Place};
use crate::definitions::Definition;
use crate::forms::{Submission, published_versions};

/// Reads nothing for a start with no form and no attachment.
pub async fn take_in(
    tx: &mut Tx<'_>,
    (definition, model): (&Definition, &Model),
    start: &Start,
    instance: InstanceId,
    by: UserId,
) -> Result<()> {
    let (db, policy) = (tx.db(), &definition.config.attachment_policy);
    let mut files = match model.start_form_key() {
        Some(form) => Box::pin(check_form(db, definition, form, start)).await?,
        None => Vec::new(),
    };
    files.extend(NamedFile::listed(&start.attachment_ids));
    let attached =
        Batch::read(db, files).await?.attach(tx, by, Place { instance: instance.into(), task: None }, policy)?;
    policy.check_start(&attached.iter().map(|file| &**file).collect::<Vec<_>>())
}

async fn check_form(db: &Db, definition: &Definition, key: &str, start: &Start) -> Result<Vec<NamedFile>> {
    let published = published_versions(db, &[(definition.key.clone(), key.to_owned())]).await?;
    let Some(form) = published.into_iter().flatten().next() else { return Ok(Vec::new()) };
    let rigour = if definition.config.strict_forms { Rigour::Strict } else { Rigour::Draft };
    Submission { form, rigour, sent: start.variables.as_ref().unwrap_or(&Variables::new()), saved: Vec::new() }
        .check(db)
        .await
}
