use std::collections::BTreeMap;

use bytes::Bytes;
use esteira_core::{KeyPart, Result, Uuid, random};
use jiff::Timestamp;

use crate::envelope::{self, Header, encode};
use crate::keys::{self, Scope};
use crate::ports::{Action, Commit, Condition, Key, Write, limits};
use crate::work::{Work, row};
use crate::{Db, Derived, Record, Stored, outbox, spill};

/// Changes that are committed together or not at all.
///
/// It takes 90 records and chunks, one above 64 KB counting twice, and 32 MB of rows derived from them.
/// A record is saved once in it, after its last change.
#[must_use = "nothing is written until it is committed"]
pub struct Tx<'a> {
    pub(crate) db: &'a Db,
    pub(crate) values: Vec<Value>,
    /// Writes that have a condition, which cannot wait in an outbox.
    pub(crate) guarded: Vec<Write>,
    /// List rows and work rows.
    pub(crate) rows: Vec<Write>,
    /// By counter partition.
    counts: BTreeMap<String, i64>,
    /// Outboxes that earlier commits of these records left.
    earlier_outboxes: Vec<Uuid>,
}

/// A record or a chunk on its way to the store.
pub(crate) struct Value {
    pub scope: Scope,
    key: Key,
    condition: Condition,
    pub json: Bytes,
    expires: Option<i64>,
    pub header: Header,
    /// The blob of the value that it replaces, with its content.
    pub base: Option<(String, Bytes)>,
}

impl<'a> Tx<'a> {
    pub(crate) fn new(db: &'a Db) -> Self {
        let (values, guarded, rows, counts, earlier_outboxes) = Default::default();
        Self { db, values, guarded, rows, counts, earlier_outboxes }
    }

    pub fn db(&self) -> &'a Db {
        self.db
    }

    /// How many records and chunks it has so far.
    pub fn records(&self) -> usize {
        self.values.len()
    }

    /// Write the record, on the condition that the store still holds what was read.
    pub fn save<R: Record>(&mut self, record: &Stored<R>) {
        match &record.prior {
            None => self.replace_rows(&Derived::none(record.scope), record.derived()),
            Some(prior) => prior.derived.iter().for_each(|old| self.replace_rows(old, record.derived())),
        }
        let condition = self.supersede(record);
        self.values.push(Value {
            scope: record.scope,
            key: record.key(),
            condition,
            json: encode(&**record),
            expires: record.expires_at().map(Timestamp::as_second),
            header: Header::default(),
            base: record.prior.as_ref().and_then(|prior| prior.header.blob.clone().zip(prior.base.clone())),
        });
    }

    /// Write a new record, on the condition that its id is free.
    pub fn insert<R: Record>(&mut self, record: R) -> R {
        let draft = self.db.draft(record);
        self.save(&draft);
        draft.into_inner()
    }

    /// Remove the record and its rows, on the condition that the store still holds what was read.
    pub fn delete<R: Record>(&mut self, record: &Stored<R>) {
        if let Some(prior) = &record.prior {
            let old = prior.derived.clone().unwrap_or_else(|| record.derived());
            self.replace_rows(&old, Derived::none(record.scope));
            self.rows.extend(prior.header.blob.as_ref().map(|blob| spill::drop_later(self.db, blob)));
        }
        let condition = self.supersede(record);
        self.guarded.push(Write::delete(record.key(), condition));
    }

    /// Have `work` done once, at `due`. For work that a later change may call off, use `Derived::work`.
    pub fn schedule<W: Work>(&mut self, due: Timestamp, work: &W) {
        let (key, value) = row::new(self.db.scope, due, work);
        self.rows.push(Write::put(key, Condition::Any, value));
    }

    /// Fails as `Contended`, having changed nothing, when a record has changed since it was read.
    pub async fn commit(mut self) -> Result<()> {
        // Older rows must land first, or they would undo the ones written here.
        for id in std::mem::take(&mut self.earlier_outboxes) {
            outbox::drain(&self.db.storage, id).await?;
        }
        self.add_counters();
        spill::move_large_values(&mut self).await?;
        if self.fits_one_commit() {
            return self.write().await;
        }
        let id = outbox::take_rows(&mut self);
        spill::move_large_values(&mut self).await?;
        let storage = &self.db.storage;
        self.write().await?;
        if let Err(error) = outbox::drain(storage, id).await {
            tracing::warn!(%error, "an outbox is left for its worker");
        }
        Ok(())
    }

    /// Send everything as it stands, then wake the workers of the work rows in it.
    pub(crate) async fn write(self) -> Result<()> {
        let (db, mut writes) = (self.db, self.guarded);
        let wakes: Vec<_> = self.rows.iter().filter_map(row::wake_for).collect();
        writes.extend(self.values.into_iter().map(Value::into_write));
        let guarded = writes.len();
        for row in self.rows {
            // A worker's guarded removal of its own row meets the record's removal of the same row.
            match writes[..guarded].iter_mut().find(|write| write.key == row.key) {
                Some(write) => write.action = row.action,
                None => writes.push(row),
            }
        }
        if !writes.is_empty() {
            db.store().commit(Commit::new(writes, db.now())?).await?;
        }
        if !wakes.is_empty()
            && let Err(error) = db.storage.0.dispatcher.wake(wakes).await
        {
            tracing::warn!(%error, "a wake-up failed, so the sweep will send it");
        }
        Ok(())
    }

    pub(crate) fn put_chunk(&mut self, key: Key, json: Bytes) {
        let (scope, header) = (self.db.scope, Header::default());
        self.values.push(Value { scope, key, condition: Condition::Any, json, expires: None, header, base: None });
    }

    /// Note what replacing the stored value entails, and return the condition for it.
    fn supersede<R: Record>(&mut self, record: &Stored<R>) -> Condition {
        let Some(prior) = &record.prior else { return Condition::Absent };
        self.earlier_outboxes.extend(prior.header.outbox);
        Condition::Is(prior.version)
    }

    fn replace_rows(&mut self, old: &Derived, new: Derived) {
        for (key, row) in old.rows.iter().filter(|(key, _)| !new.rows.contains_key(key)) {
            self.count(key, row.counted, -1);
            self.rows.push(Write::delete(key.clone(), Condition::Any));
        }
        for (key, row) in new.rows {
            match old.rows.get(&key) {
                Some(before) if *before == row => continue,
                Some(_) => {}
                None => self.count(&key, row.counted, 1),
            }
            self.rows.push(Write::put(key, Condition::Any, row.value));
        }
    }

    fn count(&mut self, row: &Key, counted: bool, by: i64) {
        if counted {
            *self.counts.entry(keys::counter_of(&row.partition)).or_default() += by;
        }
    }

    /// Each attempt picks its stripe anew, so two commits that met on one are unlikely to meet again.
    fn add_counters(&mut self) {
        for (partition, by) in std::mem::take(&mut self.counts).into_iter().filter(|(_, by)| *by != 0) {
            let stripe = random::below(self.db.store().counter_stripes()) as u32;
            self.rows.push(Write::add(Key { partition, sort: stripe.to_key() }, by));
        }
    }

    fn fits_one_commit(&self) -> bool {
        let values = self.values.iter().map(|value| value.json.len() + limits::PARTITION_KEY_BYTES);
        let others = self.guarded.iter().chain(&self.rows).map(Write::size);
        self.values.len() + self.guarded.len() + self.rows.len() <= limits::COMMIT_WRITES
            && values.chain(others).sum::<usize>() <= limits::COMMIT_BYTES
    }
}

impl Value {
    pub fn is_record(&self) -> bool {
        self.condition != Condition::Any
    }

    fn into_write(self) -> Write {
        let action = Action::Put { value: envelope::wrap(&self.header, self.json), expires: self.expires };
        Write { key: self.key, condition: self.condition, action }
    }
}
