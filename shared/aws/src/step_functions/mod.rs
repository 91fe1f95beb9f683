//! The `Dispatcher` port on the state machine of `infra/engine.asl.json`: one execution carries one engine row.

mod naming;
mod turn;

use std::time::Duration;

use async_trait::async_trait;
use aws_sdk_sfn::Client;
use aws_sdk_sfn::operation::start_execution::StartExecutionError;
use esteira_core::{Clock, Error, Result, later};
use esteira_store::ports::{Dispatcher, Lane, Wake};
use futures_util::{TryStreamExt, stream};
pub use turn::Turn;

use crate::{Account, calls};

/// A timer that is further off is often cancelled first, so it waits for the sweep and costs nothing until then.
const HORIZON: Duration = Duration::from_secs(24 * 60 * 60);
const STARTS_AT_ONCE: usize = 16;
/// The change is committed and its caller is waiting. What has not started by then is left to the sweep.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct StepFunctions {
    client: Client,
    state_machine: String,
    clock: Clock,
}

impl StepFunctions {
    pub fn new(account: &Account, state_machine: String, clock: Clock) -> Self {
        Self { client: Client::new(&account.0), state_machine, clock }
    }

    async fn start(&self, row: Wake) -> Result<()> {
        let now = self.clock.now();
        let name = naming::execution(&row, now);
        let input = serde_json::to_string(&Turn::first(row, now)).map_err(Error::internal)?;
        let request = self.client.start_execution().state_machine_arn(&self.state_machine).name(name).input(input);
        match request.send().await {
            Ok(_) => Ok(()),
            // It is running or has run. If that leaves the row overdue, the row gets another name.
            Err(error) if error.as_service_error().is_some_and(StartExecutionError::is_execution_already_exists) => {
                Ok(())
            }
            Err(error) => Err(calls::failed("Step Functions", error)),
        }
    }
}

#[async_trait]
impl Dispatcher for StepFunctions {
    async fn wake(&self, mut rows: Vec<Wake>) -> Result<()> {
        let horizon = later(self.clock.now(), HORIZON);
        rows.retain(|row| row.lane == Lane::Engine && row.due <= horizon);
        rows.sort_by_key(|row| row.due);
        let starts =
            stream::iter(rows.into_iter().map(Ok)).try_for_each_concurrent(STARTS_AT_ONCE, |row| self.start(row));
        let started = tokio::time::timeout(PATIENCE, starts).await;
        started.map_err(|_| Error::unavailable("Step Functions did not start every execution in time"))?
    }
}
