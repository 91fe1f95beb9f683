use async_trait::async_trait;
use bytes::Bytes;
use esteira_core::Result;

/// Large immutable objects. A key is made by the server, of letters, digits, `_`, `-` and `/`.
#[async_trait]
pub trait Blobs: Send + Sync {
    /// Returns once the object is durable.
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()>;

    async fn get(&self, key: &str) -> Result<Option<Bytes>>;

    /// Deleting what is not there succeeds.
    async fn delete(&self, key: &str) -> Result<()>;
}
