use std::cmp::Reverse;
use std::sync::Arc;

use esteira_core::rights::{Manage, Member, Person};
use esteira_core::{Error, Result, Valid};
use esteira_engine::{Command, UserTask};
use esteira_store::{Db, Order, Storage, Stored, Window, retry};

use super::access::{Access, access, is_assigned_to, names_of};
use super::records::{ASSIGNED, OFFERED, OPEN_TASKS, TaskRow};
use super::views::{TaskDetail, TaskFilter, TaskView};
use crate::driver::Driver;
use crate::instances::{Instance, InstanceRef, InstanceView, TokenRef};
use crate::variables::SentVariables;

pub struct Tasks {
    storage: Storage,
    driver: Arc<Driver>,
}

impl Tasks {
    pub fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver }
    }

    /// Newest first.
    pub async fn list(&self, member: &Member, filter: &TaskFilter, window: &Window) -> Result<Vec<TaskView>> {
        let db = self.storage.tenant(member);
        let rows = match filter.process_instance_id {
            Some(instance) => of_instance(&db, member, instance, filter.mine, window).await?,
            None => inbox(&db, member, filter.mine, window).await?,
        };
        Ok(rows.into_iter().map(Into::into).collect())
    }

    pub async fn get(&self, member: &Person, id: TokenRef) -> Result<TaskDetail> {
        let (instance, task) = open_task(&self.storage.tenant(member), member, id, Access::Read).await?;
        Ok(TaskDetail {
            task: TaskRow::new(&instance, id.1, &task).into(),
            description: task.description,
            candidate_users: task.candidate_users,
            candidate_groups: task.candidate_groups,
            variables: instance.state.variables_of(instance.state.instance_of(id.1)).clone(),
        })
    }

    pub async fn claim(&self, member: &Person, id: TokenRef) -> Result<TaskView> {
        let db = self.storage.tenant(member);
        retry(|| async {
            let (mut instance, mut task) = open_task(&db, member, id, Access::Act).await?;
            if task.assignee.is_none() {
                task.assignee = Some(member.user.to_string());
                instance.involve(member.user);
                let command = Command::AssignTask { task: id.1, assignee: task.assignee.clone() };
                self.driver.command(db.tx(), &mut instance, command, member.user).await?;
            } else if !is_assigned_to(&task, member) {
                return Err(Error::conflict("task_taken", "A tarefa já foi assumida por outra pessoa."));
            }
            Ok(TaskRow::new(&instance, id.1, &task).into())
        })
        .await
    }

    /// Complete the task and run its instance up to the next wait.
    pub async fn complete(&self, member: &Person, id: TokenRef, sent: Valid<SentVariables>) -> Result<InstanceView> {
        let db = self.storage.tenant(member);
        retry(|| async {
            let (mut instance, _) = open_task(&db, member, id, Access::Act).await?;
            instance.involve(member.user);
            let command = Command::CompleteTask { task: id.1, variables: sent.to_variables() };
            self.driver.command(db.tx(), &mut instance, command, member.user).await?;
            Ok(instance.row().into())
        })
        .await
    }
}

async fn open_task(db: &Db, member: &Member, id: TokenRef, needed: Access) -> Result<(Stored<Instance>, UserTask)> {
    let not_found = || Error::not_found("task_not_found", "Tarefa não encontrada.");
    let instance = db.get::<Instance>(&id.0).await?.ok_or_else(not_found)?;
    let task = instance.state.task(id.1).ok_or_else(not_found)?.clone();
    match access(member, &instance, &task) {
        Access::None => Err(not_found()),
        held if held < needed => {
            Err(Error::forbidden("task_not_yours", "Você não é responsável nem candidato desta tarefa."))
        }
        _ => Ok((instance, task)),
    }
}

async fn inbox(db: &Db, member: &Member, mine: bool, window: &Window) -> Result<Vec<TaskRow>> {
    let names = names_of(member);
    let assigned = names.iter().map(|name| ASSIGNED.of(name));
    let lists: Vec<_> = match (mine, member.may::<Manage>()) {
        (true, _) => assigned.collect(),
        (false, true) => vec![OPEN_TASKS.of(())],
        (false, false) => assigned.chain(names.iter().map(|name| OFFERED.of(name))).collect(),
    };
    db.rows(&lists, Order::Descending, window.offset(), window.size()).await
}

/// The part of the caller's inbox that belongs to one instance or to those that it has called, read from the instance itself.
async fn of_instance(db: &Db, member: &Member, id: InstanceRef, mine: bool, window: &Window) -> Result<Vec<TaskRow>> {
    let Some(instance) = db.get::<Instance>(&id.0).await? else { return Ok(Vec::new()) };
    let listed = |task: &UserTask| match (mine, &task.assignee) {
        (false, None) => access(member, &instance, task) == Access::Act,
        _ => !mine && member.may::<Manage>() || is_assigned_to(task, member),
    };
    let is_within = |token| instance.state.is_within(token, id.1);
    let mut tasks: Vec<_> = instance.state.tasks().filter(|(token, task)| is_within(*token) && listed(task)).collect();
    tasks.sort_by_key(|(token, task)| Reverse((task.created, *token)));
    let page = tasks.into_iter().skip(window.offset()).take(window.size());
    Ok(page.map(|(token, task)| TaskRow::new(&instance, token, task)).collect())
}
