//! The ids that a run has seen, packed in hash buckets so that a batch reads and writes few rows.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use esteira_core::{Error, Result};
use esteira_store::{Db, Record, Stored, Tx};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::runs::RunId;

/// With 100,000 ids each bucket is 48 KB, and all of them still fit one commit.
const BUCKETS: u8 = 64;
/// Two of 100,000 ids share this much of their digests in one run in 10^16.
const DIGEST: usize = 10;
const ENTRY: usize = DIGEST + 8 + 4 + 1;

#[derive(Serialize, Deserialize)]
pub struct Bucket {
    run: RunId,
    number: u32,
    /// Entries in order, in base64. Each is an id's digest and then its `Seen`, big-endian.
    entries: String,
}

impl Record for Bucket {
    const KIND: &'static str = "item-bucket";
    type Id = (RunId, u32);

    fn id(&self) -> Self::Id {
        (self.run, self.number)
    }
}

/// The version of an id that counts.
#[derive(Clone, Copy)]
pub struct Seen {
    pub seq: u64,
    /// Its place in the run's revisions, from 1. It is 0 while the first version counts.
    pub revision: u32,
    /// An `ItemStatus`.
    pub status: u8,
}

/// Where an id's entry is.
#[derive(Clone, Copy)]
pub struct Address {
    bucket: u32,
    digest: [u8; DIGEST],
}

impl Address {
    pub fn of(id: &str) -> Self {
        let whole = Sha256::digest(id);
        Self { bucket: (whole[DIGEST] % BUCKETS).into(), digest: std::array::from_fn(|at| whole[at]) }
    }
}

/// The buckets of some addresses, unpacked.
pub struct Buckets(BTreeMap<u32, Open>);

struct Open {
    record: Stored<Bucket>,
    entries: Vec<[u8; ENTRY]>,
    changed: bool,
}

impl Buckets {
    pub async fn load(db: &Db, run: RunId, addresses: &[Address]) -> Result<Self> {
        let mut ids: Vec<_> = addresses.iter().map(|address| (run, address.bucket)).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut open = BTreeMap::new();
        for (&(_, number), stored) in ids.iter().zip(db.get_many::<Bucket>(&ids).await?) {
            let record = stored.unwrap_or_else(|| db.draft(Bucket { run, number, entries: String::new() }));
            let entries = BASE64_STANDARD.decode(&record.entries).map_err(Error::internal)?.as_chunks().0.to_vec();
            open.insert(number, Open { record, entries, changed: false });
        }
        Ok(Self(open))
    }

    pub fn get(&self, address: Address) -> Option<Seen> {
        let bucket = self.0.get(&address.bucket)?;
        let (seq, rest) = bucket.entries[bucket.find(address).ok()?][DIGEST..].split_first_chunk()?;
        let (revision, status) = rest.split_first_chunk()?;
        Some(Seen { seq: u64::from_be_bytes(*seq), revision: u32::from_be_bytes(*revision), status: status[0] })
    }

    /// The address is one of those that were loaded.
    pub fn set(&mut self, address: Address, seen: Seen) {
        let Some(bucket) = self.0.get_mut(&address.bucket) else { return };
        let packed =
            [&address.digest[..], &seen.seq.to_be_bytes(), &seen.revision.to_be_bytes(), &[seen.status]].concat();
        let entry = std::array::from_fn(|at| packed[at]);
        match bucket.find(address) {
            Ok(at) => bucket.entries[at] = entry,
            Err(at) => bucket.entries.insert(at, entry),
        }
        bucket.changed = true;
    }

    pub fn save(self, tx: &mut Tx<'_>) {
        for Open { mut record, entries, .. } in self.0.into_values().filter(|bucket| bucket.changed) {
            record.entries = BASE64_STANDARD.encode(entries.as_flattened());
            tx.save(&record);
        }
    }
}

impl Open {
    fn find(&self, address: Address) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| entry[..DIGEST].cmp(&address.digest))
    }
}
