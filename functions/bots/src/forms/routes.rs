use std::sync::Arc;

use esteira_core::rights::{Admin, Manager};
use esteira_http::{ApiResult, Auth, Body, Json, NoContent, OpenApiRouter, Path, Query, routes};

use super::service::{NewParamForm, ParamFormView, WhichForm};
use crate::{Bots, Group};

pub fn routes() -> OpenApiRouter<Arc<Bots>> {
    OpenApiRouter::new().routes(routes!(list_param_forms, set_param_form, delete_param_form))
}

/// List the parameter forms of a bot's tasks.
#[utoipa::path(get, path = "/api/a/bots/{key}/forms", responses((status = 200, body = Vec<ParamFormView>)))]
async fn list_param_forms(
    bots: Group,
    Auth(manager): Auth<Manager>,
    Path(key): Path<String>,
) -> ApiResult<Vec<ParamFormView>> {
    Ok(Json(bots.forms.list(&manager, &key).await?))
}

/// Set the parameter form of one of a bot's tasks.
#[utoipa::path(
    put, path = "/api/a/bots/{key}/forms", request_body = NewParamForm,
    responses((status = 200, body = ParamFormView)),
)]
async fn set_param_form(
    bots: Group,
    Auth(admin): Auth<Admin>,
    Path(key): Path<String>,
    Body(new): Body<NewParamForm>,
) -> ApiResult<ParamFormView> {
    Ok(Json(bots.forms.set(&admin, &key, new).await?))
}

/// Remove the parameter form of one of a bot's tasks.
#[utoipa::path(delete, path = "/api/a/bots/{key}/forms", params(WhichForm), responses((status = 204)))]
async fn delete_param_form(
    bots: Group,
    Auth(admin): Auth<Admin>,
    Path(key): Path<String>,
    Query(which): Query<WhichForm>,
) -> NoContent {
    bots.forms.delete(&admin, &key, which).await?;
    Ok(axum::response::NoContent)
}
