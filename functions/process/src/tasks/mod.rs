//! User tasks. An open one lives in its instance, which every command checks; inboxes are rows derived from it.
//! Completed tasks and comments are records of their own, so that an instance does not grow with them.

mod access;
mod arrivals;
mod assignment;
mod audience;
mod comments;
mod completed;
mod inbox;
mod notices;
mod open;
mod records;
mod routes;
mod service;
mod views;

pub use access::{Access, involves};
pub use arrivals::{note_open, welcome_new};
pub use comments::Comment;
pub use completed::CompletedTask;
pub use open::OpenTask;
pub use records::{TaskTerms, check_inbox_rows, derive};
pub use routes::routes;
pub use service::Tasks;
