//! Files as run parameters. A person sends one and puts its reference in `params`; the agent fetches it once,
//! and then it is deleted.

mod routes;
mod service;

pub use routes::{agent_routes, app_routes};
pub use service::{Download, Files, ParamFile, StepFiles};
