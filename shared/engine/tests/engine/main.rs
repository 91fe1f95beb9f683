#![allow(clippy::unwrap_used)]

mod bots;
mod builder;
mod calls;
mod cases;
mod collecting;
mod compensation;
mod events;
mod flow;
mod gateways;
mod generated;
mod instance;
mod jobs;
mod limits;
mod members;
mod messages;
mod reading;
mod repetition;
mod scopes;
mod scripts;
mod timers;
mod user_tasks;
