use std::sync::Arc;

use esteira_core::rights::Person;
use esteira_http::{ApiResult, Auth, Body, Json, NoContent, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};
use serde::Deserialize;
use utoipa::IntoParams;

use super::preferences::{ChannelsByType, PreferencesChange};
use super::records::{Notification, NotificationId};
use crate::{Group, Identity};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only those not read yet. `totalElements` is then their count.
    #[serde(default)]
    unread: bool,
}

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_notifications))
        .routes(routes!(read_notification))
        .routes(routes!(read_all_notifications))
        .routes(routes!(delete_notification))
        .routes(routes!(get_notification_preferences, change_notification_preferences))
}

/// List the caller's notifications in this tenant, newest first.
#[utoipa::path(
    get, path = "/api/a/notifications", params(Filter, PageRequest),
    responses((status = 200, body = Page<Notification>)),
)]
async fn list_notifications(
    identity: Group,
    Auth(person): Auth<Person>,
    Query(filter): Query<Filter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<Notification>> {
    Ok(Json(identity.notifications.list(&person, filter.unread, &page).await?))
}

/// Mark a notification as read.
#[utoipa::path(post, path = "/api/a/notifications/{id}/read", responses((status = 204)))]
async fn read_notification(identity: Group, Auth(person): Auth<Person>, Path(id): Path<NotificationId>) -> NoContent {
    identity.notifications.mark_read(&person, id).await?;
    Ok(axum::response::NoContent)
}

/// Mark them all as read.
#[utoipa::path(post, path = "/api/a/notifications/read-all", responses((status = 204)))]
async fn read_all_notifications(identity: Group, Auth(person): Auth<Person>) -> NoContent {
    identity.notifications.mark_all_read(&person).await?;
    Ok(axum::response::NoContent)
}

/// Delete a notification.
#[utoipa::path(delete, path = "/api/a/notifications/{id}", responses((status = 204)))]
async fn delete_notification(identity: Group, Auth(person): Auth<Person>, Path(id): Path<NotificationId>) -> NoContent {
    identity.notifications.delete(&person, id).await?;
    Ok(axum::response::NoContent)
}

/// Show how the caller is told of each type of notification in this tenant.
#[utoipa::path(get, path = "/api/a/notifications/preferences", responses((status = 200, body = ChannelsByType)))]
async fn get_notification_preferences(identity: Group, Auth(person): Auth<Person>) -> ApiResult<ChannelsByType> {
    Ok(Json(identity.notifications.preferences(&person).await?))
}

/// Change that, for the types and channels that are sent.
#[utoipa::path(
    patch, path = "/api/a/notifications/preferences", request_body = PreferencesChange,
    responses((status = 200, body = ChannelsByType)),
)]
async fn change_notification_preferences(
    identity: Group,
    Auth(person): Auth<Person>,
    Body(choice): Body<PreferencesChange>,
) -> ApiResult<ChannelsByType> {
    Ok(Json(identity.notifications.choose(&person, choice).await?))
}
