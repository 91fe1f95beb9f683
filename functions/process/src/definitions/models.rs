use std::sync::Arc;

use bytes::Bytes;
use esteira_core::{Error, Result, SizedCache, TenantId};
use esteira_engine::{Definitions, Model, ModelName};
use esteira_http::KB;
use esteira_store::Db;

use super::{Definition, Source};
use crate::instances::Instance;

/// Of the files behind the cached models, each of which is smaller than its file.
const MOST_BYTES: u64 = 64 << 20;

type VersionKey = (Option<TenantId>, String, u32);

/// Compiled models. A version never changes, so an entry is never stale.
pub struct Models(SizedCache<VersionKey, Arc<Model>>);

impl Default for Models {
    fn default() -> Self {
        Self(SizedCache::new(MOST_BYTES))
    }
}

impl Models {
    pub async fn of(&self, db: &Db, instance: &Instance) -> Result<Arc<Model>> {
        self.get(db, &instance.definition_key, instance.version).await
    }

    /// The model and its version, if the tenant has it.
    pub async fn find(&self, db: &Db, name: &ModelName) -> Result<Option<(u32, Arc<Model>)>> {
        let cached = name.version.and_then(|it| Some((it, self.0.get(&(db.tenant_id(), name.key.to_string(), it))?)));
        if cached.is_some() {
            return Ok(cached);
        }
        let Some(definition) = db.get::<Definition>(&name.key.to_string()).await? else { return Ok(None) };
        if name.version.is_none() {
            definition.require_active()?;
        }
        let version = name.version.unwrap_or(definition.current());
        if !(1..=definition.latest).contains(&version) {
            return Ok(None);
        }
        Ok(Some((version, self.get(db, &name.key, version).await?)))
    }

    pub async fn get(&self, db: &Db, key: &str, version: u32) -> Result<Arc<Model>> {
        let name = (db.tenant_id(), key.to_owned(), version);
        let compile = || async {
            let file = Source::file_of(db, key, version).await?;
            let size = file.len();
            let model = read(file.into()).await?.processes.into_iter().find(|model| model.key() == key);
            Ok((Arc::new(model.ok_or_else(|| Error::internal("a deployed model no longer compiles"))?), size))
        };
        self.0.get_or_load(&name, compile).await
    }
}

/// A large file takes tens of milliseconds, so it is read off the request threads.
pub async fn read(file: Bytes) -> Result<Definitions> {
    let read = match file.len() > 64 * KB {
        true => tokio::task::spawn_blocking(move || esteira_engine::read(&file)).await.map_err(Error::internal)?,
        false => esteira_engine::read(&file),
    };
    read.map_err(|finding| Error::invalid(finding.code, finding.message))
}
