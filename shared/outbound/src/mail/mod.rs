//! Mail. Queue one in the commit that causes it, and a worker sends it at least once.

mod mailer;
mod message;
mod queue;

pub use mailer::{Mailer, Sent};
pub use message::Mail;
pub use queue::{queue, send_queued, tried_for_too_long};
