//! Files that callers send. Every route that takes one accepts it in two ways: as the part `file` of a multipart
//! body, or as the id of an upload that went straight to storage, which is how a file gets past Lambda's request limit.

mod extract;
mod staged;

pub use extract::{Document, DocumentForm, DocumentRef, Upload, UploadForm, UploadRef};
pub use staged::{StagedUpload, routes};
