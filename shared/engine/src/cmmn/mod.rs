//! CMMN cases. An instance of a plan item is a token below that of its stage, and the plan model is the outermost
//! stage. While a task is active, its work is an ordinary path below its token, as in a process.

mod agenda;
mod completion;
mod crossing;
mod event_listener;
mod functions;
mod gathering;
mod item;
mod lifecycle;
mod orphans;
mod plan;
pub(crate) mod read;
mod repetition;
mod review;
mod sentry;
mod standing;

pub(crate) use agenda::{Agenda, advance, reconsider, settle};
pub(crate) use functions::answer;
pub(crate) use lifecycle::{before_removal, begin_work, end_work, start_by_hand, start_case};
pub(crate) use plan::Plan;
pub(crate) use standing::Standing;
pub use standing::{OpenPlanItem, PlanState};
