use async_trait::async_trait;
use esteira_core::Result;

/// Carries messages that no commit accompanies, such as telemetry, to `Consumers::handle`.
///
/// A message is delivered at least once and in no set order. One that fails is delivered again later.
#[async_trait]
pub trait Queue: Send + Sync {
    /// Returns once the message is durable. It is JSON of at most 200 KB, which may arrive with other escapes.
    async fn send(&self, message: String) -> Result<()>;
}
