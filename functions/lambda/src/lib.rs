//! What the functions in `bin/` share. Each of those names only what it needs, so the linker drops the rest.

mod answers;
mod deadline;
pub mod first_admin;
mod gateway;
mod installation;
mod runtime;
pub mod sqs;
pub mod sweep;
mod withheld;

pub use deadline::time_left;
pub use gateway::{serve, serve_public};
pub use installation::Installation;
pub use runtime::{on_events, start};
