use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use esteira_core::rights::{Member, Person};
use esteira_core::{Result, UserId};
use esteira_store::{Db, Storage};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Setting;
use super::records::{Channel, Source};
use crate::instances::{InstanceRef, Part, TokenRef, Viewer};
use crate::tasks::{Access, OpenTask};
use crate::{People, history};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProvenanceFilter {
    /// Every time that this one was set, oldest first, instead of the last time for each variable.
    variable: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProvenanceView {
    variable: String,
    channel: Channel,
    /// Whoever sent the value.
    user_id: Option<UserId>,
    /// Or else the key that sent it.
    api_key_id: Option<UserId>,
    activity_id: Option<String>,
    task_id: Option<TokenRef>,
    time: Timestamp,
}

pub struct Provenance {
    storage: Storage,
    people: Arc<dyn People>,
}

impl Provenance {
    pub fn new(storage: Storage, people: Arc<dyn People>) -> Self {
        Self { storage, people }
    }

    pub async fn of_instance(
        &self,
        member: &Member,
        id: InstanceRef,
        filter: &ProvenanceFilter,
    ) -> Result<Vec<ProvenanceView>> {
        let db = self.storage.tenant(member);
        self.trace(&db, Viewer::of(member).part(&db, id).await?.1, filter).await
    }

    pub async fn of_task(
        &self,
        person: &Person,
        id: TokenRef,
        filter: &ProvenanceFilter,
    ) -> Result<Vec<ProvenanceView>> {
        let db = self.storage.tenant(person);
        let open = OpenTask::read(&db, person, id, Access::Read).await?;
        self.trace(&db, open.instance.running_part(open.place().instance.1), filter).await
    }

    async fn trace(&self, db: &Db, part: Part, filter: &ProvenanceFilter) -> Result<Vec<ProvenanceView>> {
        let (InstanceRef(tree, instance), entries) = (part.row.0, history::of_part(db, &part).await?);
        let settings = entries.iter().flat_map(|entry| entry.set.iter().map(|setting| (entry.at, setting)));
        let own = settings.filter(|(_, Setting(source, _))| source.called.unwrap_or_default() == instance);
        let all = own.flat_map(|(time, Setting(source, names))| names.iter().map(move |name| (name, (time, source))));
        let chosen: Vec<_> = match &filter.variable {
            Some(wanted) => all.filter(|(name, _)| *name == wanted).collect(),
            None => {
                let last: BTreeMap<_, _> = all.filter(|(name, _)| part.variables.contains_key(*name)).collect();
                last.into_iter().collect()
            }
        };
        let callers: BTreeSet<_> = chosen.iter().filter_map(|(_, (_, source))| source.by).collect();
        let accounts = self.people.accounts(&Vec::from_iter(callers)).await?;
        let view = |(name, (time, source)): (&String, (Timestamp, &Source))| ProvenanceView {
            variable: name.clone(),
            channel: source.channel,
            user_id: source.by.filter(|by| accounts.contains(by)),
            api_key_id: source.by.filter(|by| !accounts.contains(by)),
            activity_id: source.element.as_deref().map(str::to_owned),
            task_id: source.task.map(|task| TokenRef(tree, task)),
            time,
        };
        Ok(chosen.into_iter().map(view).collect())
    }
}
