use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use esteira_core::{Error, Result, SizedCache, TenantId, Uuid};
use esteira_dmn::{Decision, Problem};
use esteira_store::Db;

use super::records::{File, Version};

/// Of the files behind the cached decisions.
const MOST_BYTES: u64 = 64 << 20;

/// One version of a decision, compiled. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Deployed {
    pub decision: Decision,
    pub version: u32,
}

type FileKey = (Option<TenantId>, Uuid);

/// Compiled files, each as its decisions by key. A file never changes, so an entry is never stale.
pub struct Compiled(SizedCache<FileKey, Arc<HashMap<String, Decision>>>);

impl Compiled {
    pub fn new() -> Self {
        Self(SizedCache::new(MOST_BYTES))
    }

    pub async fn get(&self, db: &Db, version: &Version) -> Result<Deployed> {
        let compile = || async {
            let file = File::bytes(db, version.file).await?;
            let size = file.len();
            let decisions = on_file(file, esteira_dmn::compile).await?;
            let by_key = decisions.into_iter().map(|decision| (decision.key().to_owned(), decision)).collect();
            Ok((Arc::new(by_key), size))
        };
        let file = self.0.get_or_load(&(db.tenant_id(), version.file), compile).await?;
        let decision = file.get(&version.key).ok_or_else(|| Error::internal("a decision left its file"))?;
        Ok(Deployed { decision: decision.clone(), version: version.number })
    }
}

/// Reading a file, and above all comparing its rules, takes too long for a request's thread.
pub async fn on_file<T: Send + 'static>(
    file: Bytes,
    work: impl FnOnce(&[u8]) -> Result<T, Problem> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(move || work(&file)).await.map_err(Error::internal)?.map_err(invalid)
}

pub fn invalid(problem: Problem) -> Error {
    Error::invalid(problem.code, problem.message)
}
