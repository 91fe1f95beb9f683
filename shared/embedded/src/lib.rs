//! The adapters for one machine: records in SQLite, blobs in a folder, and workers in this process.

mod data_dir;
mod durable;
mod folder;
mod queue;
mod scheduler;
mod sqlite;

pub use data_dir::DataDir;
pub use folder::{FolderBlobs, UrlSigner};
pub use queue::LocalQueue;
pub use scheduler::{LocalDispatcher, Scheduler};
pub use sqlite::SqliteStore;
