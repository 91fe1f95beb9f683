use std::sync::Arc;

use bytes::Bytes;
use esteira_core::rights::TenantAccess;
use esteira_core::{Clock, KeyPart, Result};
use jiff::Timestamp;

use crate::envelope::{self, Header, decode};
use crate::keys::{Mark, Scope};
use crate::ports::{Blobs, Dispatcher, Item, Queue, Store};
use crate::record::{Prior, key_of};
use crate::trail::Recorder;
use crate::{Record, Stored, Tx, patch, spill};

/// One installation's adapters. Features read and write only through the scoped handles that it gives out.
#[derive(Clone)]
pub struct Storage(pub(crate) Arc<Adapters>, pub(crate) Arc<spill::Recent>);

#[derive(Clone)]
pub struct Adapters {
    pub store: Arc<dyn Store>,
    pub blobs: Arc<dyn Blobs>,
    pub dispatcher: Arc<dyn Dispatcher>,
    pub queue: Arc<dyn Queue>,
    pub clock: Clock,
}

impl Storage {
    /// Fails when the store holds a format that this release does not read.
    pub async fn open(mut adapters: Adapters) -> Result<Self> {
        adapters.store = Arc::new(Recorder { store: adapters.store, clock: adapters.clock.clone() });
        let storage = Self(Arc::new(adapters), Arc::new(spill::recent()));
        crate::format::check(&storage.platform()).await?;
        Ok(storage)
    }

    pub fn tenant(&self, access: &impl TenantAccess) -> Db {
        self.scoped(Scope(Some(access.tenant_id())))
    }

    /// What belongs to no tenant: accounts, the tenants themselves, credentials.
    pub fn platform(&self) -> Db {
        self.scoped(Scope::PLATFORM)
    }

    pub fn clock(&self) -> &Clock {
        &self.0.clock
    }

    pub(crate) fn scoped(&self, scope: Scope) -> Db {
        Db { storage: self.clone(), scope }
    }
}

/// The records of one tenant, or of the platform. No key that it makes can reach any other.
#[derive(Clone)]
pub struct Db {
    pub(crate) storage: Storage,
    pub(crate) scope: Scope,
}

impl Db {
    pub async fn get<R: Record>(&self, id: &R::Id) -> Result<Option<Stored<R>>> {
        let item = self.store().get(&key_of::<R>(self.scope, id)).await?;
        self.read(item).await
    }

    /// One answer for each id, in order.
    pub async fn get_many<R: Record>(&self, ids: &[R::Id]) -> Result<Vec<Option<Stored<R>>>> {
        let keys: Vec<_> = ids.iter().map(|id| key_of::<R>(self.scope, id)).collect();
        let mut records = Vec::with_capacity(keys.len());
        for item in self.store().get_many(&keys).await? {
            records.push(self.read(item).await?);
        }
        Ok(records)
    }

    /// The records of these ids that exist, in order, for reading.
    pub async fn existing<R: Record>(&self, ids: &[R::Id]) -> Result<Vec<R>> {
        Ok(self.get_many(ids).await?.into_iter().flatten().map(Stored::into_inner).collect())
    }

    /// A record that is not stored yet. Saving it succeeds only while its id is free.
    pub fn draft<R: Record>(&self, record: R) -> Stored<R> {
        Stored::new(record, self.scope, None)
    }

    pub fn tx(&self) -> Tx<'_> {
        Tx::new(self)
    }

    /// Commit one record by itself.
    pub async fn save<R: Record>(&self, record: &Stored<R>) -> Result<()> {
        let mut tx = self.tx();
        tx.save(record);
        tx.commit().await
    }

    /// Remove one record by itself.
    pub async fn delete<R: Record>(&self, record: &Stored<R>) -> Result<()> {
        let mut tx = self.tx();
        tx.delete(record);
        tx.commit().await
    }

    /// Add to a short-lived count that is shared by every server, and return it. Put the time window in `of`.
    pub async fn tally(&self, name: &'static str, of: impl KeyPart, by: i64, expires: Timestamp) -> Result<i64> {
        let key = self.scope.lone_key(Mark::Tally, name, &of);
        match by {
            0 => Ok(self.store().get(&key).await?.map_or(0, |item| item.count)),
            _ => self.store().increment(&key, by, expires).await,
        }
    }

    pub fn clock(&self) -> &Clock {
        self.storage.clock()
    }

    pub fn now(&self) -> Timestamp {
        self.clock().now()
    }

    /// The tenant whose records these are, for keying a cache. None for the platform's.
    pub fn tenant_id(&self) -> Option<esteira_core::TenantId> {
        self.scope.0
    }

    pub(crate) fn store(&self) -> &dyn Store {
        &*self.storage.0.store
    }

    pub(crate) fn blobs(&self) -> &dyn Blobs {
        &*self.storage.0.blobs
    }

    pub(crate) async fn read<R: Record>(&self, item: Option<Item>) -> Result<Option<Stored<R>>> {
        let Some(item) = item.filter(|item| item.expires.is_none() || !item.is_expired(self.now())) else {
            return Ok(None);
        };
        let (header, base, json) = self.open(item.value).await?;
        let prior = Prior { version: item.version, header, base, derived: None };
        Ok(Some(Stored::new(decode(&json)?, self.scope, Some(prior))))
    }

    /// A stored value's header, its blob if it has one, and its JSON.
    pub(crate) async fn open(&self, value: Bytes) -> Result<(Header, Option<Bytes>, Bytes)> {
        let (header, inline) = envelope::unwrap(value)?;
        let Some(key) = &header.blob else { return Ok((header, None, inline)) };
        let base = spill::fetch(self, key).await?;
        let json = if inline.is_empty() { base.clone() } else { patch::apply(&base, &inline)? };
        Ok((header, Some(base), json))
    }
}
