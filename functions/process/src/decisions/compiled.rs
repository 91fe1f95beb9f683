use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use esteira_core::{Error, Result, TenantId, Uuid};
use esteira_dmn::{Decision, Problem};
use esteira_store::Db;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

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

struct CompiledFile {
    by_key: HashMap<String, Decision>,
    size: usize,
}

/// Compiled files. A file never changes, so an entry is never stale.
pub struct Compiled(Cache<FileKey, Arc<CompiledFile>, BySize>);

#[derive(Clone)]
struct BySize;

impl Weighter<FileKey, Arc<CompiledFile>> for BySize {
    fn weight(&self, _: &FileKey, file: &Arc<CompiledFile>) -> u64 {
        file.size as u64
    }
}

impl Compiled {
    pub fn new() -> Self {
        // Expecting few entries keeps the cache in few shards, so that the largest file fits one.
        Self(Cache::with_weighter(128, MOST_BYTES, BySize))
    }

    pub async fn get(&self, db: &Db, version: &Version) -> Result<Deployed> {
        let compile = async {
            let file = File::bytes(db, version.file).await?;
            let size = file.len();
            let decisions = on_file(file, esteira_dmn::compile).await?;
            let by_key = decisions.into_iter().map(|decision| (decision.key().to_owned(), decision)).collect();
            Ok::<_, Error>(Arc::new(CompiledFile { by_key, size }))
        };
        let file = Box::pin(self.0.get_or_insert_async(&(db.tenant_id(), version.file), compile)).await?;
        let decision = file.by_key.get(&version.key).ok_or_else(|| Error::internal("a decision left its file"))?;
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
