//! The limit on failed logins, counted in the store so that it holds across servers.

use std::time::Duration;

use esteira_core::{Error, ErrorKind, Result, later};
use esteira_store::Db;

const MOST_FAILURES: i64 = 10;
const WINDOW: Duration = Duration::from_secs(15 * 60);

/// Refuse an address that has used up its failures, whether or not it is registered.
pub async fn admit(platform: &Db, email: &str) -> Result<()> {
    refuse_above(count(platform, email, 0).await? + 1)
}

/// Count a failure. Past the limit even that it failed is withheld, since guesses sent all at once pass `admit` together.
pub async fn fail(platform: &Db, email: &str) -> Result<()> {
    refuse_above(count(platform, email, 1).await?)
}

async fn count(platform: &Db, email: &str, by: i64) -> Result<i64> {
    let now = platform.now();
    let window = (now.as_second().unsigned_abs() / WINDOW.as_secs()) as u32;
    platform.tally("failed-logins", (email, window), by, later(now, WINDOW)).await
}

fn refuse_above(attempt: i64) -> Result<()> {
    if attempt > MOST_FAILURES {
        let message = "Muitas tentativas de login. Tente novamente em até 15 minutos.";
        return Err(Error::new(ErrorKind::TooMany, "too_many_attempts", message));
    }
    Ok(())
}
