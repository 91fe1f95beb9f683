//! What reaches instances from outside, or starts them: messages, signals and start timers.

mod messages;
mod routes;
mod signals;
mod starters;
mod subscriptions;

use std::sync::Arc;

use esteira_store::Storage;
pub use messages::deliver;
pub use routes::routes;
pub use signals::{Broadcast, broadcast, on_their_way};
pub use starters::{Starters, check_starters, set_starters};
pub use subscriptions::derive;
use tokio::sync::Mutex;

use crate::driver::Driver;

pub struct Events {
    storage: Storage,
    driver: Arc<Driver>,
    /// By a hash of the tenant. Its signals go out one at a time, so this server's workers need not race for them.
    turns: [Mutex<()>; 64],
}

impl Events {
    pub(crate) fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver, turns: std::array::from_fn(|_| Mutex::new(())) }
    }
}
