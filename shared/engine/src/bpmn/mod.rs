//! BPMN processes: [`read`] compiles a file into [`Model`]s, and [`step`] applies a command to a [`State`].

mod elements;
mod evaluate;
mod flow;
mod model;
mod read;
mod run;
mod state;
mod step;
mod tokens;

pub use model::Model;
pub use read::{Definitions, read};
pub use state::State;
pub use step::{Step, step};
