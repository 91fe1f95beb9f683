//! What is known of the request that this task serves. Outside `during`, all of it does nothing.

use std::cell::RefCell;
use std::net::IpAddr;

use esteira_core::TenantId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Actor, Change};

tokio::task_local! {
    static CAUSE: RefCell<Cause>;
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = AuditRequest)]
pub struct Request {
    /// Its `X-Request-Id`. A request that commits several times has an entry for each.
    pub id: String,
    pub method: String,
    pub path: String,
    #[schema(value_type = Option<String>)]
    pub ip: Option<IpAddr>,
}

pub(super) struct Cause {
    pub request: Request,
    pub actor: Option<Actor>,
    pub details: Option<serde_json::Value>,
    pub in_platform: bool,
    pub in_tenant: Option<TenantId>,
    /// What the tenant's log shows in place of the changes.
    pub veil: Option<Change>,
}

/// Log what `serving` commits, in the platform's log unless it is told otherwise. A task that it spawns is not covered.
pub fn during<F: Future>(request: Request, serving: F) -> impl Future<Output = F::Output> {
    CAUSE.scope(
        RefCell::new(Cause { request, actor: None, details: None, in_platform: true, in_tenant: None, veil: None }),
        serving,
    )
}

pub fn acting(actor: impl Into<Actor>) {
    with(|cause| cause.actor = Some(actor.into()));
}

pub fn only_in_tenant(tenant: TenantId) {
    with(|cause| (cause.in_platform, cause.in_tenant) = (false, Some(tenant)));
}

/// For a change from outside a tenant that its admins should see.
pub fn also_in_tenant(tenant: TenantId) {
    with(|cause| cause.in_tenant = Some(tenant));
}

/// For a commit whose records the tenant may not know of: its log gets only `shown`, and the platform's the changes.
pub fn veil(shown: Change) {
    with(|cause| (cause.in_platform, cause.veil) = (true, Some(shown)));
}

/// Keep the new values, which must be few and hold no secret. Fields that were not sent are left out.
pub fn note(details: &impl Serialize) {
    let Ok(serde_json::Value::Object(mut fields)) = serde_json::to_value(details) else { return };
    fields.retain(|_, value| !value.is_null());
    with(|cause| cause.details = Some(fields.into()));
}

/// For housekeeping that nobody answers for, such as marking a notification as read.
pub fn omit() {
    with(|cause| (cause.in_platform, cause.in_tenant) = (false, None));
}

pub(super) fn with<T>(use_it: impl FnOnce(&mut Cause) -> T) -> Option<T> {
    CAUSE.try_with(|cause| use_it(&mut cause.borrow_mut())).ok()
}
