//! What a member is told in one tenant, in the app and by mail. Other crates cause it with `esteira_events::notify`.

mod delivery;
mod preferences;
mod records;
mod routes;
mod service;

pub use delivery::deliver;
pub use preferences::Preferences;
pub use records::Notification;
pub use routes::routes;
pub use service::Notifications;
