//! DMN decisions. Deploying a file gives each of its decisions a new version, which is at once the one that is used.
//! Templates are files that a super admin offers to every tenant.

mod compiled;
mod records;
mod routes;
mod service;
mod templates;
mod views;

pub use compiled::Deployed;
pub use records::audit;
pub use routes::routes;
pub use service::Decisions;
pub use views::MatchedRuleView;
