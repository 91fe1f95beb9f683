//! Who has a task: claiming, giving back, delegating, and a manager's reassignment.

use std::time::{Duration, Instant};

use esteira_core::rights::{Manager, Member, Person, TenantAccess};
use esteira_core::{Error, ErrorKind, Result, UserId, Valid, normal_name, patch, valid};
use esteira_engine::Command;
use esteira_events::NoticeKind;
use esteira_store::{Db, Order, Tx, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::is_assigned_to;
use super::audience::Audience;
use super::records::open_tasks;
use super::views::TaskView;
use super::{Access, OpenTask, Tasks, notices};
use crate::driver::Cause;
use crate::instances::TokenRef;

/// Each is a commit, and together they must fit the time of a request.
const MOST_HANDED_OVER: usize = 100;
const TIME_TO_HAND_OVER: Duration = Duration::from_secs(20);

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delegation {
    /// A member's user id or e-mail address.
    #[garde(custom(valid::name))]
    user_id: String,
}

/// A member that is left out stays as it is.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct TaskChange {
    /// A member's user id or e-mail address. Null gives the task back to its candidates.
    #[serde(default, deserialize_with = "patch::present")]
    #[garde(inner(inner(custom(valid::name))))]
    #[schema(value_type = Option<String>)]
    assignee: Option<Option<String>>,
    /// With its offset. Null clears it.
    #[serde(default, deserialize_with = "patch::present")]
    #[schema(value_type = Option<Timestamp>)]
    due_date: Option<Option<Timestamp>>,
    priority: Option<i32>,
}

/// Each is a user id or an e-mail address.
#[derive(Deserialize, Validate, ToSchema)]
pub struct Handover {
    /// They need not be a member any more.
    #[garde(custom(valid::name))]
    from: String,
    #[garde(custom(valid::name))]
    to: String,
}

#[derive(Serialize, ToSchema)]
pub struct HandedOver {
    reassigned: usize,
    /// One call moves 100 tasks at most. Call again for the rest.
    more: bool,
}

impl Tasks {
    pub async fn claim(&self, person: &Person, id: TokenRef) -> Result<TaskView> {
        let db = self.storage.tenant(person);
        retry(|| async {
            let mut open = OpenTask::read(&db, person, id, Access::Act).await?;
            if open.task.assignee.is_none() {
                open.instance.involve(person.user);
                self.assign(&db, person, &mut open, Some(person.user), None).await?;
                return self.commit(db.tx(), open).await;
            }
            let taken = || Error::conflict("task_taken", "A tarefa já foi assumida por outra pessoa.");
            is_assigned_to(&open.task, person).then(|| open.row().into()).ok_or_else(taken)
        })
        .await
    }

    /// Give the task back to its candidates.
    pub async fn unclaim(&self, person: &Person, id: TokenRef) -> Result<TaskView> {
        let db = self.storage.tenant(person);
        retry(|| async {
            let (mut open, mut tx) = (OpenTask::read(&db, person, id, Access::Act).await?, db.tx());
            if open.task.assignee.is_none() {
                return Ok(open.row().into());
            }
            self.reassign(&mut tx, person, &mut open, None).await?;
            self.commit(tx, open).await
        })
        .await
    }

    /// Hand the task to another member. Whoever does so first stays its owner, and may take it back.
    pub async fn delegate(&self, person: &Person, id: TokenRef, to: Valid<Delegation>) -> Result<TaskView> {
        let db = self.storage.tenant(person);
        retry(|| async {
            let (mut open, mut tx) = (OpenTask::read(&db, person, id, Access::Delegate).await?, db.tx());
            let to = self.member_named(person, "userId", &to.user_id).await?;
            let owner = open.terms().owner.unwrap_or(person.user);
            open.instance.involve(person.user);
            if self.assign(&db, person, &mut open, Some(to), Some(owner).filter(|owner| *owner != to)).await? {
                let notice = open.notice(NoticeKind::TaskDelegated, &format!("{} delegou a você", person.email));
                notices::tell(&mut tx, person, [Audience::Assignee(to.to_string())], notice);
                let notice =
                    open.notice(NoticeKind::TaskDelegated, &format!("{} passou adiante a sua tarefa", person.email));
                notices::tell(&mut tx, person, Audience::assignee_of(&open.task), notice);
            }
            self.commit(tx, open).await
        })
        .await
    }

    pub async fn change(&self, manager: &Manager, id: TokenRef, change: Valid<TaskChange>) -> Result<TaskView> {
        let (db, person) = (self.storage.tenant(manager), &manager.as_person()?);
        retry(|| async {
            let (mut open, mut tx) = (OpenTask::read(&db, person, id, Access::Act).await?, db.tx());
            let (due, priority) = (change.due_date.unwrap_or(open.task.due), change.priority);
            open.instance.state.replan_task(id.1, due, priority.unwrap_or(open.task.priority));
            match &change.assignee {
                Some(Some(name)) => {
                    let to = self.member_named(person, "assignee", name).await?;
                    self.reassign(&mut tx, person, &mut open, Some(to)).await?;
                }
                Some(None) => self.reassign(&mut tx, person, &mut open, None).await?,
                None => {}
            }
            self.commit(tx, open).await
        })
        .await
    }

    /// Move one person's tasks to another, each in its own commit.
    pub async fn hand_over(&self, manager: &Manager, handover: Valid<Handover>) -> Result<HandedOver> {
        let (db, person) = (self.storage.tenant(manager), &manager.as_person()?);
        let (from, to) = (self.assignee_named(person, &handover.from).await?, &handover.to);
        let to = self.member_named(person, "to", to).await?;
        if from.contains(&Audience::Assignee(to.to_string())) {
            return Err(Error::invalid_field("to", "é a mesma pessoa que from"));
        }
        let lists: Vec<_> = from.iter().map(open_tasks).collect();
        let (rows, mut reassigned) = (db.rows(&lists, Order::Ascending, 0, MOST_HANDED_OVER + 1).await?, 0);
        let began = Instant::now();
        for (at, row) in rows.iter().enumerate() {
            if at == MOST_HANDED_OVER || began.elapsed() > TIME_TO_HAND_OVER {
                return Ok(HandedOver { reassigned, more: true });
            }
            let moved = retry(|| async {
                let (mut open, mut tx) = (OpenTask::read(&db, person, row.id, Access::Act).await?, db.tx());
                if !Audience::assignee_of(&open.task).is_some_and(|assignee| from.contains(&assignee)) {
                    return Ok(0);
                }
                self.assign(&db, person, &mut open, Some(to), None).await?;
                if reassigned == 0 {
                    notices::tell(&mut tx, person, [Audience::Assignee(to.to_string())], notices::handover(person));
                }
                self.commit(tx, open).await.map(|_| 1)
            });
            match moved.await {
                Err(error) if error.kind == ErrorKind::NotFound => {}
                Err(error) if error.kind == ErrorKind::Invalid => {
                    let task = row.id.1.wait_id(row.id.0);
                    let message = format!("Depois de {reassigned} tarefas, a {task} foi recusada. {}", error.message);
                    return Err(Error::invalid(error.code, message));
                }
                moved => reassigned += moved?,
            }
        }
        Ok(HandedOver { reassigned, more: false })
    }

    /// Both names of a person, or only this one if no account has it: a model may have misspelt an address.
    pub(super) async fn assignee_named(&self, member: &Member, name: &str) -> Result<Vec<Audience>> {
        Ok(match self.people.find(member.tenant_id(), name).await? {
            Some(known) => Audience::assignee(known.id, &known.email),
            None => vec![Audience::Assignee(normal_name(name))],
        })
    }

    async fn member_named(&self, member: &Member, field: &str, name: &str) -> Result<UserId> {
        let found = self.people.find(member.tenant_id(), name).await?.filter(|known| known.is_member);
        found.map(|known| known.id).ok_or_else(|| Error::invalid_field(field, "não é um membro ativo deste tenant"))
    }

    /// End any delegation, and tell those whose task it now is. One that is left to nobody is the managers'.
    async fn reassign(&self, tx: &mut Tx<'_>, by: &Member, open: &mut OpenTask, to: Option<UserId>) -> Result<()> {
        if !self.assign(tx.db(), by, open, to, None).await? {
            return Ok(());
        }
        let candidates: Vec<_> = Audience::candidates_of(&open.task).collect();
        let (told, kind, headline) = match to {
            Some(to) => (vec![Audience::Assignee(to.to_string())], NoticeKind::TaskAssigned, "Tarefa atribuída a você"),
            None if candidates.is_empty() => {
                (vec![Audience::Managers], NoticeKind::TaskOffered, "Tarefa sem responsável")
            }
            None => (candidates, NoticeKind::TaskOffered, "Tarefa devolvida ao grupo"),
        };
        notices::tell(tx, by, told, open.notice(kind, headline));
        Ok(())
    }

    /// True if that changes its assignee.
    async fn assign(
        &self,
        db: &Db,
        by: &Member,
        open: &mut OpenTask,
        to: Option<UserId>,
        owner: Option<UserId>,
    ) -> Result<bool> {
        let (task, assignee) = (open.id.1, to.map(|user| user.to_string()));
        if open.terms().owner != owner {
            open.instance.task_terms.entry(task).or_default().owner = owner;
        }
        let changes = assignee != open.task.assignee;
        self.driver
            .step(db, &mut open.instance, Command::AssignTask { task, assignee }, Cause::Caller(by.user))
            .await?;
        Ok(changes)
    }

    async fn commit(&self, mut tx: Tx<'_>, mut open: OpenTask) -> Result<TaskView> {
        self.driver.save(&mut tx, &mut open.instance).await?;
        tx.commit().await.map(|()| open.row().into())
    }
}
