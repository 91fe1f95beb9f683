use std::hash::Hash;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::Result;

/// Large things that never change, such as compiled files, up to a number of bytes.
pub struct SizedCache<K, V>(Cache<K, (V, usize), BySize>);

#[derive(Clone)]
struct BySize;

impl<K, V> Weighter<K, (V, usize)> for BySize {
    fn weight(&self, _: &K, (_, size): &(V, usize)) -> u64 {
        *size as u64
    }
}

impl<K: Clone + Eq + Hash, V: Clone> SizedCache<K, V> {
    pub fn new(most_bytes: u64) -> Self {
        // Expecting few entries keeps the cache in few shards, so that the largest thing fits one.
        Self(Cache::with_weighter(32, most_bytes, BySize))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).map(|(value, _)| value)
    }

    pub fn insert(&self, key: K, value: V, size: usize) {
        self.0.insert(key, (value, size));
    }

    /// `load` gives the value and its size. Of those who ask at once, one runs it.
    pub async fn get_or_load<Load>(&self, key: &K, load: impl FnOnce() -> Load) -> Result<V>
    where
        Load: Future<Output = Result<(V, usize)>>,
    {
        match self.get(key) {
            Some(value) => Ok(value),
            None => Ok(Box::pin(self.0.get_or_insert_async(key, load())).await?.0),
        }
    }
}
