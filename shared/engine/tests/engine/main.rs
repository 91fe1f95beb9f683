#![allow(clippy::unwrap_used)]

mod bots;
mod builder;
mod flow;
mod generated;
mod instance;
mod limits;
mod reading;
mod scopes;
mod timers;
mod user_tasks;
