use std::time::Duration;

use esteira_core::{Error, ErrorKind, Result, random};

/// Pauses that grow and are jittered, adding up to about ten seconds.
#[derive(Default)]
pub struct Backoff {
    attempts: u32,
}

impl Backoff {
    const MOST_ATTEMPTS: u32 = 100;
    const LONGEST_PAUSE_MICROS: usize = 200_000;

    /// Wait before the next attempt, or fail as unavailable because of `cause` when there have been too many.
    pub async fn pause(&mut self, cause: &(impl std::fmt::Display + Sync + ?Sized)) -> Result<()> {
        self.attempts += 1;
        if self.attempts >= Self::MOST_ATTEMPTS {
            return Err(Error::unavailable(format_args!("gave up after {} attempts: {cause}", self.attempts)));
        }
        // Most conflicts are between two writers, and the winner has already finished.
        if self.attempts > 1 {
            let ceiling = (500 << self.attempts.min(16)).min(Self::LONGEST_PAUSE_MICROS);
            tokio::time::sleep(Duration::from_micros(random::below(ceiling) as u64)).await;
        }
        Ok(())
    }
}

/// Run `attempt`, which reads, decides and commits, again for as long as its commit loses a race.
pub async fn retry<T, Attempt: Future<Output = Result<T>>>(mut attempt: impl FnMut() -> Attempt) -> Result<T> {
    let mut backoff = Backoff::default();
    loop {
        match attempt().await {
            Err(error) if error.kind == ErrorKind::Contended => backoff.pause("every commit lost a race").await?,
            settled => return settled,
        }
    }
}
