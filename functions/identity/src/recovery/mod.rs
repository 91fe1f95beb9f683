//! Setting a password through a mailed link: for someone who forgot theirs, or who was invited and has none.

mod links;
mod routes;
mod service;

pub use links::{Occasion, PasswordLink, ask_for_link, mail_link};
pub use routes::routes;
pub use service::Recovery;
