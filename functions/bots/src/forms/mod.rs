//! Parameter forms: what a bot's task takes. A run that does not fit is refused before any agent can act on it.

mod records;
mod routes;
mod service;

pub use records::{ParamForm, check_params};
pub use routes::routes;
pub use service::Forms;
