//! The instances of a bot: which are online, what they can do, and how their machines fare.
//!
//! Polls, reports and heartbeats are all sightings. An instance's record is written for one every 30 s at most.

mod machine;
mod presence;
mod records;
mod routes;
mod service;

pub use machine::MachineHour;
pub use presence::{Presence, Sighting, check_presence, record_sighting};
pub use records::FleetInstance;
pub use routes::routes;
pub use service::Fleet;
