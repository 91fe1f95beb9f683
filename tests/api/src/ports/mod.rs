//! What every adapter of a port must do.

mod aws;
mod blobs;
mod dynamo;
mod embedded;
mod queue;
mod store;
