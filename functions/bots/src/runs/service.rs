use esteira_core::rights::Manager;
use esteira_core::{Error, Result, Valid};
use esteira_store::{Db, Page, PageRequest, Storage, Stored, retry};

use super::lifecycle::{end, enqueue, enqueue_again};
use super::logs::LOGS;
use super::records::RUNS;
use super::views::{RunFilter, RunView};
use super::{LogLine, NewRun, Origin, Run, RunId, RunParams, RunStatus};
use crate::registry::require_bot;

pub struct Runs {
    storage: Storage,
}

impl Runs {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    /// Also says whether the run is new, and not an earlier one with the same deduplication key.
    pub async fn queue(&self, manager: &Manager, bot: &str, new: Valid<NewRun>) -> Result<(RunView, bool)> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut tx = db.tx();
            let queued = enqueue(&mut tx, bot, new.clone(), Origin::Person(manager.user)).await?;
            tx.commit().await.map(|()| (queued.run.into(), !queued.is_earlier))
        })
        .await
    }

    /// Queue the work of an ended run once more. A run is repeated at most once, so a double click does no harm.
    pub async fn run_again(&self, manager: &Manager, id: RunId) -> Result<RunView> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let (mut old, mut tx) = (require_run(&db, id).await?, db.tx());
            check_repeatable(&old)?;
            let next = enqueue_again(&mut tx, &mut old, Origin::Person(manager.user)).await?;
            tx.save(&old);
            tx.commit().await.map(|()| next.into())
        })
        .await
    }

    pub async fn list(
        &self,
        manager: &Manager,
        bot: &str,
        filter: &RunFilter,
        request: &PageRequest,
    ) -> Result<Page<RunView>> {
        let db = self.storage.tenant(manager);
        require_bot(&db, bot).await?;
        let statuses = RunStatus::ALL.into_iter().filter(|status| filter.status.is_none_or(|wanted| wanted == *status));
        let lists: Vec<_> = statuses.map(|status| RUNS.of((bot, status))).collect();
        let rows = match filter.task {
            Some(_) => db.page_where(&lists, "createdAt", request, |row| row.task == filter.task).await?,
            None => db.page(&lists, "createdAt", request).await?,
        };
        Ok(db.records_of::<Run>(rows.map(|row| row.id)).await?.map(Into::into))
    }

    pub async fn get(&self, manager: &Manager, id: RunId) -> Result<RunView> {
        let db = self.storage.tenant(manager);
        let mut view = RunView::from(require_run(&db, id).await?.into_inner());
        view.params = Some(RunParams::of(&db, id).await?);
        Ok(view)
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
                end(&mut tx, &mut run, RunStatus::Canceled, None).await?;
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

fn check_repeatable(run: &Run) -> Result<()> {
    let (code, message) = match (run.origin, run.retried_as) {
        _ if !run.status.has_ended() => ("run_not_ended", "A execução ainda não terminou.".to_owned()),
        (Origin::Step(_), _) => {
            ("run_of_a_step", "A execução é de uma etapa de processo. Repita o job com falha dela.".to_owned())
        }
        (Origin::Agent, _) => {
            ("run_of_an_agent", "A execução foi aberta pelo próprio agente, que não lê a fila.".to_owned())
        }
        (_, Some(next)) => ("run_repeated", format!("A execução já foi repetida como {next}.")),
        _ => return Ok(()),
    };
    Err(Error::conflict(code, message))
}

pub async fn require_run(db: &Db, id: RunId) -> Result<Stored<Run>> {
    db.get(&id).await?.ok_or_else(run_not_found)
}

pub fn run_not_found() -> Error {
    Error::not_found("run_not_found", "Execução não encontrada.")
}
