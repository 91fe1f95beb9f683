//! The adapters for AWS. No other crate knows its SDK.

mod account;
mod calls;
mod dynamo;
mod s3;
mod secrets;
mod sqs;
mod step_functions;

pub use account::{Account, setting};
pub use dynamo::DynamoStore;
pub use s3::S3Blobs;
pub use sqs::SqsQueue;
pub use step_functions::{StepFunctions, Turn};
