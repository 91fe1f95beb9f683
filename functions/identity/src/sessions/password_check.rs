//! Checks a password within the limits on attempts, in a way that does not tell who is registered.

use std::net::IpAddr;

use esteira_core::{Result, normal_name};
use esteira_store::Db;

use crate::attempts::{FAILED_LOGINS, FAILED_LOGINS_OF_NETWORK, is_public, network_of};
use crate::passwords::Passwords;
use crate::users::{User, find_by_email};

pub struct PasswordCheck {
    pub platform: Db,
    pub passwords: Passwords,
}

impl PasswordCheck {
    /// The active user who has this address and password.
    pub async fn user(&self, email: &str, password: &str, ip: Option<IpAddr>) -> Result<Option<User>> {
        let (email, network) = (normal_name(email), ip.filter(is_public).map(|ip| network_of(Some(ip))));
        self.admit(&email, network.as_ref()).await?;
        let user = find_by_email(&self.platform, &email).await?.filter(|user| !user.deactivated);
        let hash = user.as_ref().and_then(|user| user.password_hash.as_deref());
        // Guesses sent all at once pass `admit` together, so past the limit neither outcome is told.
        if self.passwords.matches(password.to_owned(), hash).await? {
            self.admit(&email, network.as_ref()).await?;
            return Ok(user.map(|user| user.into_inner()));
        }
        if let Some(network) = network {
            FAILED_LOGINS_OF_NETWORK.spend(&self.platform, network).await?;
        }
        FAILED_LOGINS.spend(&self.platform, email).await.map(|()| None)
    }

    async fn admit(&self, email: &str, network: Option<&String>) -> Result<()> {
        if let Some(network) = network {
            FAILED_LOGINS_OF_NETWORK.admit(&self.platform, network).await?;
        }
        FAILED_LOGINS.admit(&self.platform, email).await
    }
}
