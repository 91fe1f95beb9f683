//! An accepted item on its way to the record that it is counted in.

use esteira_core::{TenantId, Uuid};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Serialize, Deserialize)]
pub struct Signal<T> {
    pub bot: String,
    /// The id of its issue, transaction or monitor.
    pub subject: Uuid,
    /// The agent's own, which a retry repeats.
    pub id: String,
    /// By the agent's clock.
    pub stamped: Timestamp,
    /// By the server's.
    pub received: Timestamp,
    pub data: T,
}

impl<T> Signal<T> {
    /// When it happened, which a fast clock cannot put after its arrival.
    pub fn at(&self) -> Timestamp {
        self.stamped.min(self.received)
    }
}

/// Who sent an envelope, and when it arrived.
pub struct Arrival<'a> {
    pub tenant: TenantId,
    pub bot: &'a str,
    pub received: Timestamp,
}

impl Arrival<'_> {
    /// A subject's id is the digest of its `name`, so consumers that race to create it meet on one record.
    pub fn signal<T>(&self, name: &[impl AsRef<str>], id: String, stamped: Timestamp, data: T) -> Signal<T> {
        let owner = Sha256::new_with_prefix(self.tenant.0);
        let parts = [self.bot].into_iter().chain(name.iter().map(AsRef::as_ref));
        // No text holds this byte, so two lists of parts never run together.
        let digest = parts.fold(owner, |digest, part| digest.chain_update(part).chain_update([0xff])).finalize();
        let mut bytes: [u8; 16] = std::array::from_fn(|at| digest[at]);
        // The marks of a version 8 UUID.
        (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x80, bytes[8] & 0x3f | 0x80);
        let (bot, subject) = (self.bot.to_owned(), Uuid::from_bytes(bytes));
        Signal { bot, subject, id, stamped, received: self.received, data }
    }
}
