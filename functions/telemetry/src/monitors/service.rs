use esteira_core::rights::Manager;
use esteira_core::{Error, Result};
use esteira_store::{Db, Page, PageRequest, Storage, Stored, retry};

use super::records::{MONITORS, Monitor, MonitorEntry, MonitorId};
use super::views::MonitorView;
use crate::named::NameFilter;

pub struct Monitors {
    storage: Storage,
}

impl Monitors {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn list(
        &self,
        manager: &Manager,
        filter: NameFilter,
        request: &PageRequest,
    ) -> Result<Page<MonitorView>> {
        let db = self.storage.tenant(manager);
        Ok(filter.page::<Monitor>(&db, MONITORS, "createdAt", request).await?.map(Into::into))
    }

    pub async fn get(&self, manager: &Manager, id: MonitorId) -> Result<MonitorView> {
        Ok(require(&self.storage.tenant(manager), id).await?.into_inner().into())
    }

    pub async fn check_ins(&self, manager: &Manager, id: MonitorId) -> Result<Vec<MonitorEntry>> {
        Ok(require(&self.storage.tenant(manager), id).await?.into_inner().history.into_iter().rev().collect())
    }

    pub async fn delete(&self, manager: &Manager, id: MonitorId) -> Result<()> {
        let db = self.storage.tenant(manager);
        retry(|| async { db.delete(&require(&db, id).await?).await }).await
    }
}

async fn require(db: &Db, id: MonitorId) -> Result<Stored<Monitor>> {
    db.get(&id).await?.ok_or_else(|| Error::not_found("monitor_not_found", "Monitor não encontrado."))
}
