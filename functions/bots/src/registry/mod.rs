//! A bot belongs to a tenant and owns one `hb_` secret, which all of its agents present.

mod records;
mod routes;
mod service;

pub use records::{Bot, BotSecret, require_bot};
pub use routes::routes;
pub use service::{NewBot, Registry};
