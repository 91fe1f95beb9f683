//! Accounts. A person has one for the whole installation, named by an e-mail address in any letter case.

mod records;
mod routes;
mod service;
mod views;

pub use records::{EmailClaim, FirstAdmin, SsoLink, User, find_by_email, require_user};
pub use routes::routes;
pub use service::Users;
pub use views::{NewUser, UserView};
