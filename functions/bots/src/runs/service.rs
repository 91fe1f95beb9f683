use esteira_core::rights::Manager;
use esteira_core::{Error, Result, Valid};
use esteira_store::{Db, Page, PageRequest, Storage, Stored, retry};

use super::lifecycle::{end, enqueue};
use super::logs::LOGS;
use super::records::RUNS;
use super::views::{RunDetail, RunView};
use super::{LogLine, NewRun, Origin, Run, RunId, RunParams, RunStatus};
use crate::registry::require_bot;

pub struct Runs {
    storage: Storage,
}

impl Runs {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn queue(&self, manager: &Manager, bot: &str, new: Valid<NewRun>) -> Result<RunView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut tx = db.tx();
            let run = enqueue(&mut tx, bot, &new, Origin::Person(manager.user)).await?;
            tx.commit().await.map(|()| run.into())
        })
        .await
    }

    pub async fn list(&self, manager: &Manager, bot: &str, request: &PageRequest) -> Result<Page<RunView>> {
        let db = self.storage.tenant(manager);
        require_bot(&db, bot).await?;
        Ok(db.page_of::<Run>(&[RUNS.of(bot)], "createdAt", request).await?.map(Into::into))
    }

    pub async fn get(&self, manager: &Manager, id: RunId) -> Result<RunDetail> {
        let db = self.storage.tenant(manager);
        let run = require_run(&db, id).await?.into_inner().into();
        let params = db.get::<RunParams>(&id).await?.map(|stored| stored.into_inner().params).unwrap_or_default();
        Ok(RunDetail { run, params })
    }

    pub async fn logs(&self, manager: &Manager, id: RunId, request: &PageRequest) -> Result<Page<LogLine>> {
        let db = self.storage.tenant(manager);
        LOGS.page(&db, id, require_run(&db, id).await?.log_lines, request).await
    }

    /// Its agent learns of it from the answer to its next report.
    pub async fn cancel(&self, manager: &Manager, id: RunId) -> Result<RunView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut run = require_run(&db, id).await?;
            if !run.status.has_ended() {
                let mut tx = db.tx();
                end(&mut tx, &mut run, RunStatus::Canceled, None);
                tx.save(&run);
                tx.commit().await?;
            } else if run.status != RunStatus::Canceled {
                return Err(Error::conflict("run_ended", "A execução já terminou."));
            }
            Ok(run.into_inner().into())
        })
        .await
    }
}

pub async fn require_run(db: &Db, id: RunId) -> Result<Stored<Run>> {
    db.get(&id).await?.ok_or_else(run_not_found)
}

pub fn run_not_found() -> Error {
    Error::not_found("run_not_found", "Execução não encontrada.")
}
