//! The ports' contracts, the record layer, the API and the fault simulation.
//!
//! Requests are served in this process, and time moves only when a test moves it.

#![allow(clippy::unwrap_used, clippy::expect_used)]

#[macro_use]
mod support;

mod authorization;
mod bots;
mod http;
mod identity;
mod ports;
mod process;
mod records;
mod simulation;
mod telemetry;
mod tick;
