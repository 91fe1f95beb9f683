//! A process's forms. Saving adds a version, publishing picks the one that new tasks pin, and no version ever changes.

mod records;
mod routes;
mod service;
mod submission;
mod views;

pub use records::{Form, FormVersion, FormVersionId, published_versions, require_version};
pub use routes::routes;
pub use service::Forms;
pub use submission::Submission;
pub use views::FormVersionDetail;
