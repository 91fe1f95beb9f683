//! What every adapter of a port must do.

mod blobs;
mod dynamo;
mod embedded;
mod queue;
mod store;
