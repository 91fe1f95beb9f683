//! Documents that people and programs send. One belongs to its sender until it is attached, and then to one call tree.

mod content;
mod linking;
mod policy;
mod records;
mod routes;
mod service;
mod views;

pub use linking::{Batch, MOST_AT_ONCE, NamedFile};
pub use policy::AttachmentPolicy;
pub use records::{AttachedFile, Attachment, AttachmentId, Place, attached_file, drop_unfinished};
pub use routes::routes;
pub use service::Attachments;
