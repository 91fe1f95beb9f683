//! How long a call to a service may take, how it is retried, and how its failure is reported.

use std::iter::successors;
use std::time::Duration;

use aws_types::sdk_config::{RetryConfig, TimeoutConfig};
use esteira_core::Error;

const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(5);
/// For one call with all its retries, within the 30 s that the gateway gives a request.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(20);

pub fn timeouts() -> TimeoutConfig {
    TimeoutConfig::builder().operation_attempt_timeout(ATTEMPT_TIMEOUT).operation_timeout(CALL_TIMEOUT).build()
}

pub fn retries() -> RetryConfig {
    RetryConfig::standard().with_max_attempts(10).with_initial_backoff(Duration::from_millis(10))
}

pub fn failed(service: &str, error: impl std::error::Error) -> Error {
    Error::unavailable(format_args!("{service} failed: {}", causes(&error)))
}

/// Not the SDK's `DisplayErrorContext`, which prints the whole answer, and with it any record or secret in it.
pub fn causes(error: &dyn std::error::Error) -> String {
    successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
