//! What a commit does for the tasks that its steps have created: it pins their forms and tells their people.

use std::collections::BTreeMap;

use esteira_core::Result;
use esteira_engine::TokenId;
use esteira_store::{Db, Tx};

use super::notices;
use crate::forms::published_versions;
use crate::instances::Instance;

/// Call it before each step, so that the commit can tell which tasks are new.
pub fn note_open(instance: &mut Instance) {
    let open = || instance.state.tasks().map(|(token, _)| token).collect();
    instance.unsaved.tasks_before.get_or_insert_with(open);
}

/// `before` is what `note_open` noted, and is absent when there was no step.
pub async fn welcome_new(tx: &mut Tx<'_>, instance: &mut Instance, before: Option<Vec<TokenId>>) -> Result<()> {
    let Some(before) = before else { return Ok(()) };
    instance.task_terms.retain(|token, _| instance.state.task(*token).is_some());
    let new: Vec<_> =
        instance.state.tasks().map(|(token, _)| token).filter(|token| before.binary_search(token).is_err()).collect();
    notices::announce(tx, instance, &new);
    pin_forms(tx.db(), instance, &new).await
}

async fn pin_forms(db: &Db, instance: &mut Instance, new: &[TokenId]) -> Result<()> {
    let mut tasks_by_form = BTreeMap::<_, Vec<_>>::new();
    for token in new {
        if let Some(key) = instance.state.task(*token).and_then(|task| task.form_key.clone()) {
            let process = instance.definition_key_of(instance.state.instance_of(*token)).to_owned();
            tasks_by_form.entry((process, key)).or_default().push(*token);
        }
    }
    if tasks_by_form.is_empty() {
        return Ok(());
    }
    let (forms, tasks): (Vec<_>, Vec<_>) = tasks_by_form.into_iter().unzip();
    for (version, tasks) in Box::pin(published_versions(db, &forms)).await?.into_iter().zip(tasks) {
        for token in tasks.into_iter().filter(|_| version.is_some()) {
            instance.task_terms.entry(token).or_default().form = version;
        }
    }
    Ok(())
}
