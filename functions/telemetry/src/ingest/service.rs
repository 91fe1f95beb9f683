use std::sync::Arc;

use esteira_bots::Agent;
use esteira_core::rights::TenantAccess;
use esteira_core::{Error, ErrorKind, Result, Valid};
use esteira_http::parse_json;
use esteira_store::Storage;
use garde::Validate;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::message::Signals;
use super::protocol::{Envelope, EnvelopeItem, IngestReceipt, ItemType, RejectedItem};
use crate::Tenancy;
use crate::heartbeats::HeartbeatPayload;
use crate::issues::EventPayload;
use crate::monitors::CheckInPayload;
use crate::signal::Arrival;
use crate::transactions::TransactionPayload;

pub struct Ingest {
    storage: Storage,
    tenancy: Arc<dyn Tenancy>,
}

impl Ingest {
    pub fn new(storage: Storage, tenancy: Arc<dyn Tenancy>) -> Self {
        Self { storage, tenancy }
    }

    /// Returns once what it accepts is durable.
    pub async fn accept(&self, agent: &Agent, envelope: Valid<Envelope>) -> Result<IngestReceipt> {
        let db = self.storage.tenant(agent);
        let arrival = Arrival { tenant: agent.tenant_id(), bot: agent.bot_key(), received: db.now() };
        let (mut signals, mut rejected) = (Signals::default(), Vec::new());
        for (index, item) in envelope.items.iter().enumerate() {
            match self.take(item, &arrival, &mut signals).await {
                Err(error) if matches!(error.kind, ErrorKind::Invalid | ErrorKind::Malformed) => {
                    rejected.push(RejectedItem::new(index, error));
                }
                outcome => outcome?,
            }
        }
        if !signals.is_empty() {
            db.send(&signals).await?;
        }
        Ok(IngestReceipt { accepted: envelope.items.len() - rejected.len(), rejected })
    }

    async fn take(&self, item: &RawValue, arrival: &Arrival<'_>, signals: &mut Signals) -> Result<()> {
        let EnvelopeItem { kind, payload } = serde_json::from_str(item.get()).map_err(|_| {
            let message = "Um item tem um type (event, transaction, heartbeat ou check_in) e um payload.";
            Error::invalid("unknown_item", message)
        })?;
        match kind {
            ItemType::Event => signals.events.extend(read::<EventPayload>(payload)?.into_signal(arrival)?),
            ItemType::Transaction => {
                signals.transactions.push(read::<TransactionPayload>(payload)?.into_signal(arrival)?);
            }
            ItemType::Heartbeat => signals.heartbeats.push(read::<HeartbeatPayload>(payload)?.into_signal(arrival)),
            ItemType::CheckIn => {
                signals.check_ins.push(read::<CheckInPayload>(payload)?.into_signal(arrival, &*self.tenancy).await?);
            }
        }
        Ok(())
    }
}

fn read<Payload: DeserializeOwned + Validate<Context = ()>>(payload: &RawValue) -> Result<Payload> {
    Valid::new(parse_json(payload.get().as_bytes())?).map(Valid::into_inner)
}
