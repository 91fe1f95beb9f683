//! Checks a password within the limits on attempts, in a way that does not tell who is registered.

use std::net::IpAddr;

use esteira_core::{Result, UserId, Uuid, normal_name};
use esteira_store::Db;

use crate::attempts::{FAILED_LOGINS, FAILED_LOGINS_OF_ADDRESS, FAILED_LOGINS_OF_NETWORK, is_public, network_of};
use crate::passwords::Passwords;
use crate::users::{User, find_by_email};

pub struct PasswordCheck {
    pub platform: Db,
    pub passwords: Passwords,
}

impl PasswordCheck {
    /// The active user who has this address and password.
    pub async fn user(&self, email: &str, password: &str, ip: Option<IpAddr>) -> Result<Option<User>> {
        let user = find_by_email(&self.platform, email).await?;
        if user.is_none() {
            // As many reads either way, since a refusal has no hashing to hide the difference.
            self.platform.get::<User>(&UserId(Uuid::nil())).await?;
        }
        let attempt = Attempt {
            address: (normal_name(email), user.as_ref().map_or(0, |user| user.generation)),
            network: network_of(ip),
            is_public: ip.as_ref().is_some_and(is_public),
        };
        attempt.admit(&self.platform).await?;
        let user = user.filter(|user| !user.deactivated);
        let hash = user.as_ref().and_then(|user| user.password_hash.as_deref());
        // Guesses sent all at once pass `admit` together, so past the limit neither outcome is told.
        if self.passwords.matches(password.to_owned(), hash).await? {
            attempt.admit(&self.platform).await?;
            return Ok(user.map(|user| user.into_inner()));
        }
        attempt.count_as_failed(&self.platform).await.map(|()| None)
    }
}

struct Attempt {
    /// With the account's generation, so that setting a password starts the counts again.
    address: (String, u32),
    network: String,
    is_public: bool,
}

impl Attempt {
    async fn admit(&self, platform: &Db) -> Result<()> {
        if self.is_public {
            FAILED_LOGINS_OF_NETWORK.admit(platform, &self.network).await?;
        }
        FAILED_LOGINS.admit(platform, (&self.address, &self.network)).await?;
        FAILED_LOGINS_OF_ADDRESS.admit(platform, &self.address).await
    }

    /// The address's own count comes last, so that one network cannot use it up.
    async fn count_as_failed(&self, platform: &Db) -> Result<()> {
        if self.is_public {
            FAILED_LOGINS_OF_NETWORK.spend(platform, &self.network).await?;
        }
        FAILED_LOGINS.spend(platform, (&self.address, &self.network)).await?;
        FAILED_LOGINS_OF_ADDRESS.spend(platform, &self.address).await
    }
}
