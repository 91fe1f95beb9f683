//! Argon2id, off the request threads and a few at a time: each hash takes 19 MB and tens of milliseconds.

use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use esteira_core::{Error, Result, valid};
use tokio::sync::Semaphore;

const MOST_AT_ONCE: usize = 4;

/// The rule for a new password.
pub fn acceptable(password: &str, _: &()) -> garde::Result {
    valid::ensure((8..=1024).contains(&password.chars().count()), "use de 8 a 1.024 caracteres")
}

#[derive(Clone)]
pub struct Passwords(Arc<Semaphore>);

impl Default for Passwords {
    fn default() -> Self {
        // Anyone can send logins, so they never get more than half of the cores.
        let half = std::thread::available_parallelism().map_or(1, |cores| cores.get() / 2);
        Self(Arc::new(Semaphore::new(half.clamp(1, MOST_AT_ONCE))))
    }
}

impl Passwords {
    pub async fn hash(&self, password: String) -> Result<String> {
        let hash = self.run(move || Argon2::default().hash_password(password.as_bytes())).await?;
        hash.map(|hash| hash.to_string()).map_err(Error::internal)
    }

    /// With no hash it is false but takes as long, so the time does not tell who is registered.
    pub async fn matches(&self, password: String, hash: Option<&str>) -> Result<bool> {
        let Some(hash) = hash else { return self.hash(password).await.map(|_| false) };
        let hash = PasswordHash::new(hash).map_err(Error::internal)?;
        self.run(move || Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()).await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let turn = self.0.clone().acquire_owned().await.map_err(Error::internal)?;
        let holding_turn = move || {
            let _turn = turn;
            work()
        };
        tokio::task::spawn_blocking(holding_turn).await.map_err(Error::internal)
    }
}
