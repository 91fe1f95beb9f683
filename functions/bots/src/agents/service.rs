use esteira_core::{Error, ErrorKind, Result, Valid};
use esteira_store::{Backoff, Db, Storage, retry};
use jiff::Timestamp;

use super::claims::{Claims, Wish};
use super::protocol::{AgentInstance, Assignment, OwnRun, Poll, Report, ReportedStatus};
use super::{Agent, Family};
use crate::fleet::{Presence, Sighting};
use crate::runs::{Claim, NewRun, Origin, Run, RunId, RunParams, RunStatus};
use crate::runs::{append_logs, end, fail_and_retry, let_agent_go, log_problem};

/// For SDK agents, which report every 5 s while they work.
const SILENCE_WITH_KEEP_ALIVES: u32 = 120;
const SILENCE_OTHERWISE: u32 = 3_600;
/// Past this many runs that were taken or had expired, a poll leaves the rest to the next one.
const MOST_MISSES: usize = 64;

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
        let who = poll.instance.as_ref().or(poll.agent.as_ref());
        self.note(&db, agent, who.and_then(|who| who.sighting(db.now()))).await;
        let (tasks, instance_id) = (poll.tasks.as_deref(), who.and_then(AgentInstance::id));
        let mut wish = Wish { tasks, instance_id, most: poll.max.unwrap_or(1), missed: Vec::new(), losses: 0 };
        let mut backoff = Backoff::default();
        loop {
            let reservation = self.claims.reserve(&db, agent, &wish).await?;
            if reservation.runs.is_empty() || wish.missed.len() > MOST_MISSES {
                return Ok(Vec::new());
            }
            let claim = new_claim(agent, family, poll.instance.as_ref(), poll.agent.as_ref(), db.now());
            match claim_pending(&db, &reservation.runs, &claim).await {
                Ok(claimed) if claimed.is_empty() => wish.missed.extend(&reservation.runs),
                Err(error) if error.kind == ErrorKind::Contended => {
                    wish.losses += 1;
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
        self.note(&db, agent, own.instance.as_ref().and_then(|who| who.sighting(now))).await;
        let run = db.draft(Run {
            request: NewRun { task: own.task.clone(), ..NewRun::default() },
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
        let db = self.storage.tenant(agent);
        let (found, run) = retry(|| take_report(&db, agent, id, &report)).await?;
        // A busy agent does not poll.
        let instance_id = run.claim.as_ref().and_then(|claim| claim.instance_id.as_deref());
        self.note(
            &db,
            agent,
            instance_id.map(|instance_id| Sighting { instance_id, at: db.now(), ..Default::default() }),
        )
        .await;
        accepted_in(found)
    }

    async fn note(&self, db: &Db, agent: &Agent, sighting: Option<Sighting<'_>>) {
        if let Some(sighting) = sighting {
            self.presence.note(db, &agent.bot.key, sighting).await;
        }
    }
}

/// Returns the status that the report found, and the run after it.
async fn take_report(db: &Db, agent: &Agent, id: RunId, report: &Report) -> Result<(RunStatus, Run)> {
    let (mut run, mut tx) = (agent.run(db, id).await?, db.tx());
    let (found, logs) = (run.status, report.logs.as_deref().unwrap_or_default());
    let unrecorded = run.claim.as_ref().is_some_and(|claim| !claim.succeeded_late);
    let is_late_success = report.status == ReportedStatus::Succeeded
        && unrecorded
        && matches!(found, RunStatus::Failed | RunStatus::Canceled);
    if found.is_with_an_agent() {
        run.heard_at(db.now());
        run.progress = report.progress.or(run.progress);
        match report.status {
            ReportedStatus::Running => run.status = RunStatus::Running,
            ReportedStatus::Succeeded => end(&mut tx, &mut run, RunStatus::Succeeded, None).await?,
            ReportedStatus::Failed => Box::pin(fail_and_retry(&mut tx, &mut run, report.error.clone())).await?,
        }
    } else if found.has_ended() && (run.has_agent_at_work() || !logs.is_empty() || is_late_success) {
        let_agent_go(&mut tx, &mut run).await?;
    } else {
        return Ok((found, run.into_inner()));
    }
    append_logs(&mut tx, &mut run, logs);
    if is_late_success {
        run.claim.iter_mut().for_each(|claim| claim.succeeded_late = true);
        log_problem(
            &mut tx,
            &mut run,
            "O agente informou sucesso depois do fim da execução: o trabalho foi feito.".into(),
        );
    }
    tx.save(&run);
    tx.commit().await.map(|()| (found, run.into_inner()))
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
    let mut runs: Vec<_> = db.get_many::<Run>(ids).await?.into_iter().flatten().collect();
    runs.retain(|run| run.is_claimable(claim.last_heard));
    // Read before the commit, so that nothing can fail between claiming a run and handing it over.
    let with_params: Vec<_> = runs.iter().filter(|run| run.has_params).map(|run| run.id).collect();
    let mut all_params = db.get_many::<RunParams>(&with_params).await?.into_iter();
    let (mut tx, mut claimed) = (db.tx(), Vec::new());
    for mut run in runs {
        // A reader may see one row of a commit a moment before another.
        let params = match run.has_params {
            true => all_params.next().flatten().ok_or_else(Error::contended)?.into_inner().params,
            false => Default::default(),
        };
        (run.status, run.started, run.claim) = (RunStatus::Claimed, Some(claim.last_heard), Some(claim.clone()));
        tx.save(&run);
        claimed.push(Assignment::new(run.into_inner(), params));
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
    let keeps_alive = family == Family::Runs || release.is_some() || other.is_some_and(AgentInstance::is_sdk_1);
    let silence = if keeps_alive { SILENCE_WITH_KEEP_ALIVES } else { SILENCE_OTHERWISE };
    let mut claim = Claim {
        instance_id: sdk.or(other).and_then(AgentInstance::id).map(str::to_owned),
        revises_items: family == Family::Runs || release >= Some((3, 3)),
        silence_timeout_seconds: agent.bot.silence_timeout_seconds.unwrap_or(silence),
        unaware_of_cancel: false,
        succeeded_late: false,
        last_heard: now,
        silence_check: now,
    };
    claim.silence_check = claim.silent_at(now);
    claim
}
