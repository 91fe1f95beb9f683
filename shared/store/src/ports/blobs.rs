use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use esteira_core::Result;

/// Large objects. A key is made by the server, of letters, digits, `_`, `-` and `/`.
#[async_trait]
pub trait Blobs: Send + Sync {
    /// Returns once the object is durable.
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()>;

    async fn get(&self, key: &str) -> Result<Option<Bytes>>;

    /// Deleting what is not there succeeds.
    async fn delete(&self, key: &str) -> Result<()>;

    /// An absolute URL that, for `life`, takes a PUT with exactly this `Content-Type` and `Content-Length`.
    async fn signed_put(&self, key: &str, content_type: &str, length: u64, life: Duration) -> Result<String>;

    /// An absolute URL that, for `life`, answers a GET with the object as an attachment of this type.
    async fn signed_get(&self, key: &str, content_type: &str, life: Duration) -> Result<String>;
}
