//! Stands in for a service that a function has no permission for, so that its SDK is not linked either.

use async_trait::async_trait;
use esteira_core::{Error, Result};
use esteira_store::ports::{Dispatcher, Lane, Queue, Wake};

pub struct Withheld;

#[async_trait]
impl Queue for Withheld {
    async fn send(&self, _: String) -> Result<()> {
        Err(Error::internal("this function was not given the queue"))
    }
}

#[async_trait]
impl Dispatcher for Withheld {
    async fn wake(&self, rows: Vec<Wake>) -> Result<()> {
        match rows.iter().any(|row| row.lane == Lane::Engine) {
            true => Err(Error::internal("this function was not given the state machine")),
            false => Ok(()),
        }
    }
}
