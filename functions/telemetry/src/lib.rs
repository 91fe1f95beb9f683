//! What bots tell about themselves: `/v1/ingest` queues it, and a consumer folds it into issues, transactions,
//! monitors and the presence of instances.

mod counting;
mod heartbeats;
mod hours;
mod ingest;
mod issues;
mod monitors;
mod named;
mod pace;
mod samples;
mod signal;
mod text;
mod transactions;

use std::sync::Arc;

use async_trait::async_trait;
use esteira_bots::Secrets;
use esteira_core::{Result, TenantId, UserId};
use esteira_http::openapi::tagged;
use esteira_http::{OpenApiRouter, State};
use esteira_store::work::Workers;
use esteira_store::{Audit, Consumers, Storage};
use jiff::Timestamp;

use crate::ingest::Ingest;
use crate::issues::Issues;
use crate::monitors::Monitors;
use crate::transactions::Transactions;

/// What telemetry needs to know about a tenant.
#[async_trait]
pub trait Tenancy: Send + Sync {
    async fn is_member(&self, tenant: TenantId, user: UserId) -> Result<bool>;

    /// An IANA name.
    async fn timezone(&self, tenant: TenantId) -> Result<String>;
}

pub struct Telemetry {
    ingest: Ingest,
    issues: Issues,
    transactions: Transactions,
    monitors: Monitors,
    secrets: Arc<Secrets>,
}

type Group = State<Arc<Telemetry>>;

impl AsRef<Secrets> for Telemetry {
    fn as_ref(&self) -> &Secrets {
        &self.secrets
    }
}

impl Telemetry {
    pub fn new(storage: &Storage, secrets: Arc<Secrets>, tenancy: Arc<dyn Tenancy>) -> Self {
        Self {
            ingest: Ingest::new(storage.clone(), tenancy.clone()),
            issues: Issues::new(storage.clone(), tenancy),
            transactions: Transactions::new(storage.clone()),
            monitors: Monitors::new(storage.clone()),
            secrets,
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        tagged("agents", ingest::routes())
            .merge(tagged("issues", issues::routes()))
            .merge(tagged("transactions", transactions::routes()))
            .merge(tagged("monitors", monitors::routes()))
    }

    pub fn consume(consumers: Consumers) -> Consumers {
        consumers.on(ingest::digest)
    }

    /// `reachable_since` is when agents could last begin to reach this installation. Silence before it is not theirs.
    pub fn work(workers: Workers, reachable_since: Timestamp) -> Workers {
        workers.on(move |job| monitors::check_monitor(job, reachable_since))
    }

    pub fn records(audit: Audit) -> Audit {
        audit
            .knowing::<counting::SeenId>()
            .knowing::<counting::SeenPage>()
            .knowing::<samples::Sample>()
            .knowing::<issues::Issue>()
            .knowing::<transactions::Transaction>()
            .knowing::<transactions::TransactionHour>()
            .knowing::<monitors::Monitor>()
    }
}
