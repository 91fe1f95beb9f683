//! User tasks. A task lives in its instance, which every command checks; inboxes are rows derived from it.

mod access;
mod records;
mod routes;
mod service;
mod views;

pub use access::is_meant_for;
pub use records::{check_inbox_rows, derive};
pub use routes::routes;
pub use service::Tasks;
