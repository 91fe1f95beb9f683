use esteira_core::rights::Member;
use esteira_core::{Error, Result};
use esteira_engine::{UserTask, Variables};
use esteira_store::{Db, Stored};

use super::access::{Access, access, task_not_found};
use super::records::{TaskRow, TaskTerms};
use crate::attachments::Place;
use crate::instances::{Instance, InstanceRef, TokenRef};

/// A task that the caller has been let at, with the instance that a command would change.
pub struct OpenTask {
    pub id: TokenRef,
    pub instance: Stored<Instance>,
    /// As it was read.
    pub task: UserTask,
}

impl OpenTask {
    pub async fn read(db: &Db, member: &Member, id: TokenRef, needed: Access) -> Result<Self> {
        let instance = db.get::<Instance>(&id.0).await?.ok_or_else(task_not_found)?;
        let task = instance.state.task(id.1).ok_or_else(task_not_found)?.clone();
        match access(member, &instance, id.1, &task) {
            Access::None => Err(task_not_found()),
            held if held < needed => {
                Err(Error::forbidden("task_not_yours", "Você não é responsável nem candidato desta tarefa."))
            }
            _ => Ok(Self { id, instance, task }),
        }
    }

    pub fn place(&self) -> Place {
        Place { instance: InstanceRef(self.id.0, self.instance.state.instance_of(self.id.1)), task: Some(self.id) }
    }

    /// The key of the process that it is in, which may be a called one.
    pub fn process(&self) -> &str {
        self.instance.definition_key_of(self.place().instance.1)
    }

    pub fn terms(&self) -> TaskTerms {
        self.instance.terms_of(self.id.1)
    }

    /// As it is now, or as it was if a step has ended it.
    pub fn row(&self) -> TaskRow {
        TaskRow::new(&self.instance, self.id.1, self.instance.state.task(self.id.1).unwrap_or(&self.task))
    }

    /// The instance's, under those of the scopes and the iteration that it is in.
    pub fn variables(&self) -> Variables {
        let mut all = Variables::new();
        for (name, value) in self.instance.state.visible(self.id.1).flatten() {
            all.entry(name).or_insert_with(|| value.clone());
        }
        all
    }
}
