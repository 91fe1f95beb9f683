use esteira_core::{Error, ErrorKind, Result, Valid};
use esteira_store::{Backoff, Db, Storage, Stored, retry};
use jiff::Timestamp;

use super::claims::{Claims, Wish};
use super::protocol::{AgentInstance, Assignment, OwnRun, Poll, Report};
use super::{Agent, Family};
use crate::fleet::Presence;
use crate::runs::{Claim, Origin, Run, RunId, RunParams, RunStatus, append_logs, end};

/// For SDK agents, which report every 5 s while they work.
const SILENCE_WITH_KEEP_ALIVES: u32 = 120;
const SILENCE_OTHERWISE: u32 = 3_600;

pub struct Agents {
    storage: Storage,
    presence: Presence,
    claims: Claims,
}

impl Agents {
    pub fn new(storage: Storage) -> Self {
        Self { presence: Presence::default(), storage, claims: Claims::default() }
    }

    /// Claim queued runs. Each goes to exactly one poll, however many ask at once.
    pub async fn poll(&self, agent: &Agent, family: Family, poll: Valid<Poll>) -> Result<Vec<Assignment>> {
        let db = self.storage.tenant(agent);
        let mut wish =
            Wish { tasks: poll.tasks.as_deref(), most: poll.max.unwrap_or(1), missed: Vec::new(), outraced: false };
        let mut backoff = Backoff::default();
        loop {
            let reservation = self.claims.reserve(&db, agent, &wish).await?;
            if reservation.runs.is_empty() {
                return Ok(Vec::new());
            }
            let claim = new_claim(agent, family, poll.instance.as_ref(), poll.agent.as_ref(), db.now());
            match claim_pending(&db, &reservation.runs, &claim).await {
                Ok(claimed) if claimed.is_empty() => wish.missed.extend(&reservation.runs),
                Err(error) if error.kind == ErrorKind::Contended => {
                    wish.outraced = true;
                    drop(reservation);
                    backoff.pause("every claim lost a race").await?;
                }
                settled => return settled,
            }
        }
    }

    /// Open a run that nobody queued, for an agent that works on its own schedule.
    pub async fn open(&self, agent: &Agent, family: Family, own: Valid<OwnRun>) -> Result<Assignment> {
        let db = self.storage.tenant(agent);
        let now = db.now();
        let run = db.draft(Run {
            task: own.task.clone(),
            status: RunStatus::Running,
            started: Some(now),
            claim: Some(new_claim(agent, family, own.instance.as_ref(), None, now)),
            ..Run::new(db.clock().new_id(), &agent.bot.key, Origin::Agent, now)
        });
        retry(|| db.save(&run)).await?;
        Ok(Assignment::new(run.into_inner(), Default::default()))
    }

    /// A report on a run that has ended is refused, which is how an agent learns of a cancel. Its logs are still kept.
    pub async fn report(&self, agent: &Agent, id: RunId, report: Valid<Report>) -> Result<()> {
        let (db, logs) = (self.storage.tenant(agent), report.logs.as_deref().unwrap_or_default());
        retry(|| async {
            let (mut run, mut tx) = (agent.run(&db, id).await?, db.tx());
            let found = run.status;
            if found.is_with_an_agent() {
                run.heard_at(db.now());
                run.progress = report.progress.or(run.progress);
                match report.status.into() {
                    RunStatus::Running => run.status = RunStatus::Running,
                    last => end(&mut tx, &mut run, last, report.error.clone()),
                }
            } else if found == RunStatus::Pending || logs.is_empty() {
                return accepted_in(found);
            }
            append_logs(&mut tx, &mut run, logs);
            tx.save(&run);
            tx.commit().await.and_then(|()| accepted_in(found))
        })
        .await
    }
}

fn accepted_in(status: RunStatus) -> Result<()> {
    let reason = match status {
        RunStatus::Claimed | RunStatus::Running => return Ok(()),
        RunStatus::Pending => "ainda não foi reivindicada",
        RunStatus::Canceled => "foi cancelada",
        RunStatus::Succeeded | RunStatus::Failed => "já terminou",
    };
    Err(Error::conflict("invalid_transition", format!("Transição inválida: a execução {reason}.")))
}

async fn claim_pending(db: &Db, ids: &[RunId], claim: &Claim) -> Result<Vec<Assignment>> {
    // Read before the commit, so that nothing can fail between claiming a run and handing it over.
    let params = db.get_many::<RunParams>(ids).await?;
    let (mut tx, mut claimed) = (db.tx(), Vec::new());
    for (run, params) in db.get_many::<Run>(ids).await?.into_iter().zip(params) {
        let Some(mut run) = run.filter(|run| run.status == RunStatus::Pending) else { continue };
        (run.status, run.started, run.claim) = (RunStatus::Claimed, Some(claim.last_heard), Some(claim.clone()));
        tx.save(&run);
        let params = params.map(Stored::into_inner).map(|stored| stored.params);
        claimed.push(Assignment::new(run.into_inner(), params.unwrap_or_default()));
    }
    tx.commit().await.map(|()| claimed)
}

/// Only SDKs send `instance`, and its version is theirs. The version in the contract's `agent` may be anyone's.
fn new_claim(
    agent: &Agent,
    family: Family,
    sdk: Option<&AgentInstance>,
    other: Option<&AgentInstance>,
    now: Timestamp,
) -> Claim {
    let release = sdk.and_then(AgentInstance::release);
    let silence =
        if family == Family::Runs || release.is_some() { SILENCE_WITH_KEEP_ALIVES } else { SILENCE_OTHERWISE };
    let mut claim = Claim {
        instance_id: sdk.or(other).and_then(|instance| instance.instance_id.clone()),
        revises_items: family == Family::Runs || release >= Some((3, 3)),
        silence_timeout_seconds: agent.bot.silence_timeout_seconds.unwrap_or(silence),
        last_heard: now,
        silence_check: now,
    };
    claim.silence_check = claim.silent_at(now);
    claim
}
