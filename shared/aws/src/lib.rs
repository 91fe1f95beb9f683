//! The adapters for AWS. No other crate knows its SDK.

mod dynamo;

pub use dynamo::DynamoStore;
