//! Domain events and notices. Each is committed with the change that it tells of, so none is lost, doubled or false.

mod alerts;
mod event;
mod notice;

use esteira_core::rights::Manager;
use esteira_core::{Role, Uuid};
use esteira_http::openapi::tagged;
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Query, State, routes};
use esteira_store::{Derived, Index, Page, PageRequest, Record, Storage, Tx};
pub use event::{Event, MissReason};
use jiff::Timestamp;
pub use notice::{Delivery, Notice, NoticeKind, Recipient, notify};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const EVENTS: Index<Uuid> = Index::counted("events");

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DomainEvent {
    id: Uuid,
    timestamp: Timestamp,
    #[serde(flatten)]
    event: Event,
}

impl Record for DomainEvent {
    const KIND: &'static str = "event";
    type Id = Uuid;

    fn id(&self) -> Uuid {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([EVENTS.of(())], self.id, &self.id);
    }
}

/// The tenant's admins and managers are notified. It takes one of the records that `tx` has room for.
pub fn emit(tx: &mut Tx<'_>, event: Event) {
    notify(tx, [Role::Admin, Role::Manager].map(Recipient::Role), alerts::alert_for(&event));
    tx.insert(DomainEvent { id: tx.db().clock().new_id(), timestamp: tx.db().now(), event });
}

pub fn routes() -> OpenApiRouter<Storage> {
    tagged("events", OpenApiRouter::new().routes(routes!(list_events)))
}

/// List what has gone wrong with the tenant's bots, newest first.
#[utoipa::path(get, path = "/api/a/events", params(PageRequest), responses((status = 200, body = Page<DomainEvent>)))]
async fn list_events(
    storage: State<Storage>,
    Auth(manager): Auth<Manager>,
    Query(page): Query<PageRequest>,
) -> ApiResult<Page<DomainEvent>> {
    Ok(Json(storage.tenant(&manager).page_of(&[EVENTS.of(())], "timestamp", &page).await?))
}
