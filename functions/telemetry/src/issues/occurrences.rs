//! What an event does to its issue.

use esteira_core::{Result, hour_of};
use esteira_events::{Event, emit};
use esteira_store::Tx;
use serde::{Deserialize, Serialize};

use super::event::EventLevel;
use super::records::{Issue, IssueRow, IssueStatus};
use crate::counting::Subject;
use crate::hours;
use crate::pace::Pace;
use crate::samples::{Ring, Shown};
use crate::signal::Signal;

const MOST_ENVIRONMENTS: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    pub level: EventLevel,
    pub title: String,
    pub culprit: Option<String>,
    pub release: Option<String>,
    pub environment: Option<String>,
    pub shown: Shown,
}

impl AsRef<Shown> for Occurrence {
    fn as_ref(&self) -> &Shown {
        &self.shown
    }
}

impl Subject for Issue {
    type Data = Occurrence;

    fn new(first: &Signal<Occurrence>) -> Self {
        Self {
            row: IssueRow {
                id: first.subject.into(),
                bot: first.bot.clone(),
                title: first.data.title.clone(),
                culprit: first.data.culprit.clone(),
                level: first.data.level,
                environments: Default::default(),
                assignee: None,
            },
            status: IssueStatus::Open,
            resolved: None,
            regressed: false,
            occurrences: 0,
            first_seen: first.at(),
            last_seen: first.at(),
            first_release: first.data.release.clone(),
            last_release: None,
            hours: Default::default(),
            samples: Ring::default(),
            pace: Pace::default(),
        }
    }

    fn pace(&mut self) -> &mut Pace<60> {
        &mut self.pace
    }

    async fn count(&mut self, tx: &mut Tx<'_>, fresh: &[&Signal<Occurrence>]) -> Result<()> {
        let (bot, issue_id, title) = (self.row.bot.clone(), self.row.id.0, self.row.title.clone());
        if self.occurrences == 0 {
            emit(tx, Event::IssueOpened { bot, issue_id, title });
        } else if fresh.iter().any(|event| self.is_reopened_by(event)) {
            (self.status, self.resolved, self.regressed) = (IssueStatus::Open, None, true);
            emit(tx, Event::IssueRegressed { bot, issue_id, title });
        }
        fresh.iter().for_each(|event| self.add(event));
        self.hours = self.hours.split_off(hours::kept(tx.db().now()).start());
        self.samples.keep(tx, fresh).await
    }
}

impl Issue {
    /// An event that was already queued at the resolution is older than it, whatever the agent's clock says.
    fn is_reopened_by(&self, event: &Signal<Occurrence>) -> bool {
        self.resolved.is_some_and(|resolved| event.stamped > resolved && event.received >= resolved)
    }

    fn add(&mut self, event: &Signal<Occurrence>) {
        let (at, Occurrence { level, release, environment, .. }) = (event.at(), &event.data);
        self.occurrences += 1;
        *self.hours.entry(hour_of(at)).or_default() += 1;
        if at < self.first_seen {
            (self.first_seen, self.first_release) = (at, release.clone());
        }
        if at >= self.last_seen {
            (self.last_seen, self.row.level) = (at, *level);
            self.last_release.clone_from(release);
        }
        let known = &mut self.row.environments;
        if let Some(name) =
            environment.as_ref().filter(|name| known.len() < MOST_ENVIRONMENTS && !known.contains(*name))
        {
            known.insert(name.clone());
        }
    }
}
