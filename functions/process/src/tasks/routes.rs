use std::sync::Arc;

use esteira_core::rights::{Member, Person};
use esteira_http::{ApiResult, Auth, Body, Json, OpenApiRouter, Path, Query, routes};
use esteira_store::Window;

use super::views::{TaskDetail, TaskFilter, TaskView};
use crate::instances::{InstanceView, TokenRef};
use crate::variables::{BODY_LIMIT, SentVariables};
use crate::{Group, Process};

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(list_tasks))
        .routes(routes!(get_task))
        .routes(routes!(claim_task))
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

/// Show an open task.
#[utoipa::path(get, path = "/api/a/tasks/{id}", responses((status = 200, body = TaskDetail)))]
async fn get_task(process: Group, Auth(member): Auth<Person>, Path(id): Path<TokenRef>) -> ApiResult<TaskDetail> {
    Ok(Json(process.tasks.get(&member, id).await?))
}

/// Take a task that is offered to the caller.
#[utoipa::path(post, path = "/api/a/tasks/{id}/claim", responses((status = 200, body = TaskView)))]
async fn claim_task(process: Group, Auth(member): Auth<Person>, Path(id): Path<TokenRef>) -> ApiResult<TaskView> {
    Ok(Json(process.tasks.claim(&member, id).await?))
}

/// Complete a task. The answer is its instance at the next wait.
#[utoipa::path(
    post, path = "/api/a/tasks/{id}/complete", request_body = SentVariables,
    responses((status = 200, body = InstanceView)),
)]
async fn complete_task(
    process: Group,
    Auth(member): Auth<Person>,
    Path(id): Path<TokenRef>,
    Body(sent): Body<SentVariables, BODY_LIMIT>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.tasks.complete(&member, id, sent).await?))
}
