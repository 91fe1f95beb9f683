use std::collections::BTreeMap;

use esteira_core::rights::Manager;
use esteira_core::{Error, Result};
use esteira_store::{Page, PageRequest, Storage};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::machine::{self, HOURS_KEPT, MachineSample};
use super::records::{FleetInstance, INSTANCES};
use crate::registry::require_bot;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BotInstanceView {
    instance_id: String,
    online: bool,
    name: Option<String>,
    version: Option<String>,
    host: Option<String>,
    tasks: Vec<String>,
    first_seen: Timestamp,
    /// It may be up to 30 s behind.
    last_seen: Timestamp,
    /// The latest snapshot, as the agent sent it.
    #[schema(value_type = Option<Object>)]
    machine: Option<Value>,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BotTaskView {
    task: String,
    /// How many instances have declared it.
    instances: u32,
    instances_online: u32,
}

pub struct Fleet {
    storage: Storage,
}

impl Fleet {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn instances(
        &self,
        manager: &Manager,
        bot: &str,
        request: &PageRequest,
    ) -> Result<Page<BotInstanceView>> {
        let db = self.storage.tenant(manager);
        require_bot(&db, bot).await?;
        let view = |instance: FleetInstance| {
            let online = instance.is_online(db.now());
            let FleetInstance { instance_id, name, version, host, tasks, first_seen, last_seen, machine, .. } =
                instance;
            BotInstanceView { instance_id, online, name, version, host, tasks, first_seen, last_seen, machine }
        };
        Ok(db.page_of(&[INSTANCES.of(bot)], "firstSeen", request).await?.map(view))
    }

    pub async fn tasks(&self, manager: &Manager, bot: &str) -> Result<Vec<BotTaskView>> {
        let (db, mut tasks) = (self.storage.tenant(manager), BTreeMap::<String, BotTaskView>::new());
        require_bot(&db, bot).await?;
        for instance in db.existing::<FleetInstance>(&db.all_rows(INSTANCES.of(bot)).await?).await? {
            for task in &instance.tasks {
                let view = tasks
                    .entry(task.clone())
                    .or_insert_with(|| BotTaskView { task: task.clone(), ..Default::default() });
                view.instances += 1;
                view.instances_online += u32::from(instance.is_online(db.now()));
            }
        }
        Ok(tasks.into_values().collect())
    }

    pub async fn machine(
        &self,
        manager: &Manager,
        id: (String, String),
        hours: Option<u32>,
    ) -> Result<Vec<MachineSample>> {
        let db = self.storage.tenant(manager);
        let instance = db.get::<FleetInstance>(&id).await?;
        let instance =
            instance.ok_or_else(|| Error::not_found("bot_instance_not_found", "Instância do bot não encontrada."))?;
        machine::series(&db, &instance, hours.unwrap_or(24).min(HOURS_KEPT)).await
    }
}
