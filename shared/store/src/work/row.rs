//! How work is stored: in one of 16 partitions that all tenants share, sorted by the time it is due.

use bytes::Bytes;
use esteira_core::KeyPart;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Work;
use crate::envelope::{decode, encode};
use crate::keys::{self, Mark, Scope};
use crate::ports::{Action, Key, Lane, Wake, Write};

const PARTITIONS: u32 = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row<W> {
    pub kind: String,
    pub lane: Lane,
    pub scope: Scope,
    /// When it can next be taken: its due time at first, then the end of a lease or of a pause after a failure.
    pub ready: Timestamp,
    pub attempts: u32,
    /// A record derives it, and so only a change of that record ends it.
    pub declared: bool,
    pub work: W,
}

/// A row whose work has not been decoded.
pub(crate) type AnyRow = Row<Box<serde_json::value::RawValue>>;

pub(crate) fn new<W: Work>(scope: Scope, due: Timestamp, work: &W) -> (Key, Bytes) {
    make(scope, due, work, false)
}

pub(crate) fn declared<W: Work>(scope: Scope, due: Timestamp, work: &W) -> (Key, Bytes) {
    make(scope, due, work, true)
}

fn make<W: Work>(scope: Scope, due: Timestamp, work: &W, declared: bool) -> (Key, Bytes) {
    let sort = (due, scope, (W::KIND, work.name())).to_key();
    // Part of the stored format, since the row is found again by it.
    let hash = sort.bytes().fold(0, |hash, byte| (hash * 31 + u32::from(byte)) % 65_521);
    let row = Row { kind: W::KIND.to_owned(), lane: W::LANE, scope, ready: due, attempts: 0, declared, work };
    (Key { partition: partition(hash % PARTITIONS), sort }, encode(&row))
}

pub(crate) fn partitions() -> impl Iterator<Item = String> {
    (0..PARTITIONS).map(partition)
}

fn partition(number: u32) -> String {
    Scope::PLATFORM.partition(Mark::Work, "due", &number)
}

pub(crate) fn is_work(key: &Key) -> bool {
    key.partition.starts_with("/_/") && keys::parse(&key.partition, Mark::Work).is_some()
}

/// The wake-up that a write calls for, if it puts a work row.
pub(crate) fn wake_for(write: &Write) -> Option<Wake> {
    let Action::Put { value, .. } = &write.action else { return None };
    let row: AnyRow = is_work(&write.key).then(|| decode(value).ok())??;
    Some(Wake { key: write.key.clone(), lane: row.lane, due: row.ready })
}
