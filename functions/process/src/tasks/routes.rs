use std::sync::Arc;

use esteira_core::rights::{Account, Manager, Member, Person};
use esteira_engine::Variables;
use esteira_http::{ApiResult, Auth, Body, Created, Json, OpenApiRouter, Path, Query, created, routes};
use esteira_store::Window;

use super::assignment::{Delegation, HandedOver, Handover, TaskChange};
use super::comments::{Comment, NewComment};
use super::completed::CompletedTaskView;
use super::inbox::{TaskFilter, TenantTaskView};
use super::service::{Completion, Draft};
use super::views::{TaskDetail, TaskView};
use crate::instances::{InstanceView, TokenRef};
use crate::variables::BODY_LIMIT;
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_tasks))
        .routes(routes!(list_my_tasks))
        .routes(routes!(list_completed_tasks))
        .routes(routes!(hand_over_tasks))
        .routes(routes!(get_task, change_task))
        .routes(routes!(claim_task))
        .routes(routes!(unclaim_task))
        .routes(routes!(delegate_task))
        .routes(routes!(get_task_variables, save_task_variables))
        .routes(routes!(list_comments, add_comment))
        .routes(routes!(complete_task))
}

/// List open tasks, newest first. Below a manager, those assigned or offered to the caller.
#[utoipa::path(get, path = "/api/a/tasks", params(TaskFilter, Window), responses((status = 200, body = Vec<TaskView>)))]
async fn list_tasks(
    process: Group,
    Auth(member): Auth<Member>,
    Query(filter): Query<TaskFilter>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<TaskView>> {
    Ok(Json(process.tasks.list(&member, &filter, &window).await?))
}

/// List the open tasks that are assigned or offered to the caller in all of their tenants, newest first.
#[utoipa::path(
    get, path = "/api/me/tasks", params(TaskFilter, Window),
    responses((status = 200, body = Vec<TenantTaskView>)),
)]
async fn list_my_tasks(
    process: Group,
    Auth(account): Auth<Account>,
    Query(filter): Query<TaskFilter>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<TenantTaskView>> {
    Ok(Json(process.tasks.list_everywhere(&account, &filter, &window).await?))
}

/// List completed tasks, the latest first. Below a manager, those that were the caller's or were offered to them.
#[utoipa::path(
    get, path = "/api/a/tasks/completed", params(Window),
    responses((status = 200, body = Vec<CompletedTaskView>)),
)]
async fn list_completed_tasks(
    process: Group,
    Auth(member): Auth<Member>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<CompletedTaskView>> {
    Ok(Json(process.tasks.completed(&member, &window).await?))
}

/// Move one person's open tasks to another.
#[utoipa::path(post, path = "/api/a/tasks/reassign", request_body = Handover, responses((status = 200, body = HandedOver)))]
async fn hand_over_tasks(
    process: Group,
    Auth(manager): Auth<Manager>,
    Body(handover): Body<Handover>,
) -> ApiResult<HandedOver> {
    Ok(Json(process.tasks.hand_over(&manager, handover).await?))
}

/// Show an open task, with its form and variables.
#[utoipa::path(get, path = "/api/a/tasks/{id}", responses((status = 200, body = TaskDetail)))]
async fn get_task(process: Group, Auth(person): Auth<Person>, Path(id): Path<TokenRef>) -> ApiResult<TaskDetail> {
    Ok(Json(process.tasks.get(&person, id).await?))
}

/// Change a task's assignee, due date or priority.
#[utoipa::path(patch, path = "/api/a/tasks/{id}", request_body = TaskChange, responses((status = 200, body = TaskView)))]
async fn change_task(
    process: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<TokenRef>,
    Body(change): Body<TaskChange>,
) -> ApiResult<TaskView> {
    Ok(Json(process.tasks.change(&manager, id, change).await?))
}

/// Take a task that is offered to the caller.
#[utoipa::path(post, path = "/api/a/tasks/{id}/claim", responses((status = 200, body = TaskView)))]
async fn claim_task(process: Group, Auth(person): Auth<Person>, Path(id): Path<TokenRef>) -> ApiResult<TaskView> {
    Ok(Json(process.tasks.claim(&person, id).await?))
}

/// Give a task back to its candidates.
#[utoipa::path(post, path = "/api/a/tasks/{id}/unclaim", responses((status = 200, body = TaskView)))]
async fn unclaim_task(process: Group, Auth(person): Auth<Person>, Path(id): Path<TokenRef>) -> ApiResult<TaskView> {
    Ok(Json(process.tasks.unclaim(&person, id).await?))
}

/// Hand a task to another member, and stay its owner.
#[utoipa::path(
    post, path = "/api/a/tasks/{id}/delegate", request_body = Delegation,
    responses((status = 200, body = TaskView)),
)]
async fn delegate_task(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Body(to): Body<Delegation>,
) -> ApiResult<TaskView> {
    Ok(Json(process.tasks.delegate(&person, id, to).await?))
}

/// Show the variables that a task sees, by name.
#[utoipa::path(get, path = "/api/a/tasks/{id}/variables", responses((status = 200, body = Object)))]
async fn get_task_variables(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
) -> ApiResult<Variables> {
    Ok(Json(process.tasks.variables(&person, id).await?))
}

/// Set variables without completing the task. The answer is all that it then sees.
#[utoipa::path(post, path = "/api/a/tasks/{id}/variables", request_body = Draft, responses((status = 200, body = Object)))]
async fn save_task_variables(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Body(draft): Body<Draft, BODY_LIMIT>,
) -> ApiResult<Variables> {
    Ok(Json(process.tasks.save_draft(&person, id, draft).await?))
}

/// List the comments on a task, open or ended, oldest first.
#[utoipa::path(get, path = "/api/a/tasks/{id}/comments", params(Window), responses((status = 200, body = Vec<Comment>)))]
async fn list_comments(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Query(window): Query<Window>,
) -> ApiResult<Vec<Comment>> {
    Ok(Json(process.tasks.comments(&person, id, &window).await?))
}

/// Comment on an open task.
#[utoipa::path(
    post, path = "/api/a/tasks/{id}/comments", request_body = NewComment,
    responses((status = 201, body = Comment)),
)]
async fn add_comment(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Body(new): Body<NewComment>,
) -> Created<Comment> {
    created(process.tasks.comment(&person, id, new).await?)
}

/// Complete a task, if its form is filled. The answer is its instance at the next wait.
#[utoipa::path(
    post, path = "/api/a/tasks/{id}/complete", request_body = Completion,
    responses((status = 200, body = InstanceView)),
)]
async fn complete_task(
    process: Group,
    Auth(person): Auth<Person>,
    Path(id): Path<TokenRef>,
    Body(sent): Body<Completion, BODY_LIMIT>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.tasks.complete(&person, id, sent).await?))
}
