use std::sync::Arc;

use esteira_core::rights::Manager;
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Path, Query, routes};
use esteira_store::{Page, PageRequest};

use super::records::TransactionId;
use super::views::{TransactionSampleView, TransactionSeriesView, TransactionView};
use crate::hours::LastHours;
use crate::named::NameFilter;
use crate::samples::Shown;
use crate::{Group, Telemetry};

pub fn routes() -> OpenApiRouter<Arc<Telemetry>> {
    OpenApiRouter::new()
        .routes(routes!(list_transactions))
        .routes(routes!(get_transaction))
        .routes(routes!(list_transaction_samples))
        .routes(routes!(get_transaction_series))
}

/// List each bot's transaction names with their performance, the most recently seen first.
#[utoipa::path(
    get, path = "/api/a/transactions", params(NameFilter, PageRequest),
    responses((status = 200, body = Page<TransactionView>)),
)]
async fn list_transactions(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Query(filter): Query<NameFilter>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<TransactionView>> {
    Ok(Json(telemetry.transactions.list(&manager, filter, &page).await?))
}

/// A transaction's performance since it was first seen.
#[utoipa::path(get, path = "/api/a/transactions/{id}", responses((status = 200, body = TransactionView)))]
async fn get_transaction(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<TransactionId>,
) -> ApiResult<TransactionView> {
    Ok(Json(telemetry.transactions.get(&manager, id).await?))
}

/// Up to 20 recent measurements of a transaction, with their step trees, newest first.
#[utoipa::path(
    get, path = "/api/a/transactions/{id}/samples", responses((status = 200, body = Vec<TransactionSampleView>)),
)]
async fn list_transaction_samples(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<TransactionId>,
) -> ApiResult<Vec<Shown>> {
    Ok(Json(telemetry.transactions.samples(&manager, id).await?))
}

/// A transaction's performance over the last hours, and in each of them.
#[utoipa::path(
    get, path = "/api/a/transactions/{id}/series", params(LastHours),
    responses((status = 200, body = TransactionSeriesView)),
)]
async fn get_transaction_series(
    telemetry: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<TransactionId>,
    Query(last): Query<LastHours>,
) -> ApiResult<TransactionSeriesView> {
    Ok(Json(telemetry.transactions.series(&manager, id, last).await?))
}
