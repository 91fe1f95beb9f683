//! Lists of open tasks. Each reads only the lists of the caller's own audiences, however many tasks the tenant has.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use esteira_core::rights::{Account, Manage, Member};
use esteira_core::{Error, Result, TenantId, normal_name};
use esteira_store::{Db, Order, Window};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Tasks;
use super::audience::Audience;
use super::records::{TaskRow, audiences, due_tasks, open_tasks};
use super::views::TaskView;
use crate::instances::{Instance, InstanceRef};

const TENANTS_AT_ONCE: usize = 8;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct TaskFilter {
    /// With the tasks of the instances that it has called.
    process_instance_id: Option<InstanceRef>,
    /// Only tasks that are assigned to the caller.
    mine: bool,
    /// Only tasks that the caller has delegated.
    delegated: bool,
    /// For managers: only tasks that are assigned to this user id or e-mail address.
    assignee: Option<String>,
    /// Only unclaimed tasks that are offered to this process role.
    candidate_group: Option<String>,
    /// Only tasks that nobody has.
    unassigned: bool,
    process_definition_key: Option<String>,
    task_definition_key: Option<String>,
    business_key: Option<String>,
    /// With an offset. With any filter on the due date, the first to be due comes first.
    due_before: Option<Timestamp>,
    /// At this time or later.
    due_after: Option<Timestamp>,
    /// Only tasks whose due date has passed.
    overdue: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantTaskView {
    #[serde(flatten)]
    task: TaskView,
    tenant_id: TenantId,
    /// Select this tenant to work on it.
    tenant_slug: String,
}

impl Tasks {
    pub async fn list(&self, member: &Member, filter: &TaskFilter, window: &Window) -> Result<Vec<TaskView>> {
        let rows = self.find(member, filter, Audience::visible_to(member), window.offset(), window.size()).await?;
        Ok(rows.into_iter().map(Into::into).collect())
    }

    /// What is assigned or offered to a person in all of their tenants. Being a manager of one adds nothing.
    pub async fn list_everywhere(
        &self,
        account: &Account,
        filter: &TaskFilter,
        window: &Window,
    ) -> Result<Vec<TenantTaskView>> {
        if filter.assignee.is_some() || filter.candidate_group.is_some() {
            return Err(Error::invalid("invalid_query", "assignee e candidateGroup valem apenas dentro de um tenant."));
        }
        let (most, mut found) = (window.offset().saturating_add(window.size()), Vec::new());
        for seats in self.people.seats(account.user).await?.chunks(TENANTS_AT_ONCE) {
            let inboxes = seats.iter().map(|seat| async move {
                let member = account.seated(seat.clone())?;
                self.find(&member, filter, Audience::personal(&member), 0, most).await
            });
            for (seat, rows) in seats.iter().zip(try_join_all(inboxes).await?) {
                found.extend(rows.into_iter().map(|row| (row, seat.tenant.id, seat.tenant.slug.clone())));
            }
            filter.sort(&mut found, |(row, ..)| row);
            found.truncate(most);
        }
        let view = |(row, tenant_id, tenant_slug)| TenantTaskView { task: TaskRow::into(row), tenant_id, tenant_slug };
        Ok(found.into_iter().skip(window.offset()).map(view).collect())
    }

    /// `usual` is whose lists are read unless the filter chooses others.
    async fn find(
        &self,
        member: &Member,
        filter: &TaskFilter,
        usual: Vec<Audience>,
        skip: usize,
        take: usize,
    ) -> Result<Vec<TaskRow>> {
        let (db, whose) = (self.storage.tenant(member), self.chosen_by(member, filter).await?.unwrap_or(usual));
        let due_before = filter.due_before.into_iter().chain(filter.overdue.then(|| db.now())).min();
        let judge = |row: &TaskRow| match (row.due, due_before) {
            (Some(due), Some(bound)) if due >= bound => ControlFlow::Break(()),
            _ => ControlFlow::Continue(filter.admits(row)),
        };
        if let Some(instance) = filter.process_instance_id {
            let mut rows = of_instance(&db, instance, &whose).await?;
            rows.retain(|row| judge(row) == ControlFlow::Continue(true));
            filter.sort(&mut rows, |row| row);
            return Ok(rows.into_iter().skip(skip).take(take).collect());
        }
        let (lists, order): (Vec<_>, _) = match filter.is_by_due_date() {
            true => (whose.iter().map(due_tasks).collect(), Order::Ascending),
            false => (whose.iter().map(open_tasks).collect(), Order::Descending),
        };
        if filter.may_pass_over_rows() {
            return Box::pin(db.rows_where(&lists, order, skip, take, judge)).await;
        }
        let rows = db.rows(&lists, order, skip, take).await?;
        Ok(rows.into_iter().take_while(|row| judge(row).is_continue()).collect())
    }

    async fn chosen_by(&self, member: &Member, filter: &TaskFilter) -> Result<Option<Vec<Audience>>> {
        let for_managers = || Error::forbidden("role_required", "Este filtro exige o papel Admin ou Gerente.");
        let group = filter.candidate_group.as_deref().map(normal_name);
        Ok(Some(match (filter.mine, filter.delegated, &filter.assignee, group) {
            (false, false, None, None) => return Ok(None),
            (true, false, None, None) => Audience::assignee(member.user, &member.email),
            (false, true, None, None) => vec![Audience::Owner(member.user)],
            (false, false, Some(name), None) if member.may::<Manage>() => self.assignee_named(member, name).await?,
            (false, false, None, Some(group)) if member.may::<Manage>() || member.process_roles().contains(&group) => {
                vec![Audience::Group(group)]
            }
            (false, false, Some(_), None) | (false, false, None, Some(_)) => return Err(for_managers()),
            _ => {
                return Err(Error::invalid(
                    "invalid_query",
                    "Use só um de mine, delegated, assignee e candidateGroup.",
                ));
            }
        }))
    }
}

impl TaskFilter {
    fn is_by_due_date(&self) -> bool {
        self.overdue || self.due_before.is_some() || self.due_after.is_some()
    }

    fn may_pass_over_rows(&self) -> bool {
        let keys = [&self.process_definition_key, &self.task_definition_key, &self.business_key];
        self.unassigned || self.due_after.is_some() || keys.iter().any(|key| key.is_some())
    }

    fn admits(&self, row: &TaskRow) -> bool {
        let is = |wanted: &Option<String>, found: Option<&str>| wanted.is_none() || wanted.as_deref() == found;
        (!self.unassigned || row.assignee.is_none())
            && is(&self.process_definition_key, Some(&row.process))
            && is(&self.task_definition_key, Some(&row.activity))
            && is(&self.business_key, row.business_key.as_deref())
            && (!self.is_by_due_date() || row.due.is_some() && row.due >= self.due_after)
    }

    /// In the order of the stored lists.
    fn sort<T>(&self, items: &mut [T], row_of: impl Fn(&T) -> &TaskRow) {
        let id = |item: &T| (row_of(item).id.0, row_of(item).id.1);
        match self.is_by_due_date() {
            true => items.sort_by_key(|item| (row_of(item).due, id(item))),
            false => items.sort_by_key(|item| Reverse((row_of(item).created, id(item)))),
        }
    }
}

/// Read from the instance itself, so that its tasks are found the moment that it has committed.
async fn of_instance(db: &Db, id: InstanceRef, whose: &[Audience]) -> Result<Vec<TaskRow>> {
    let Some(instance) = db.get::<Instance>(&id.0).await? else { return Ok(Vec::new()) };
    let within = instance.state.tasks().filter(|(token, _)| instance.state.is_within(*token, id.1));
    let listed = within.filter(|(token, task)| audiences(&instance, *token, task).iter().any(|it| whose.contains(it)));
    Ok(listed.map(|(token, task)| TaskRow::new(&instance, token, task)).collect())
}
