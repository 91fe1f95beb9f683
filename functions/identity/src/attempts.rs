//! Limits on attempts in each quarter of an hour, counted in the store so that they hold across servers.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use esteira_core::{Error, ErrorKind, KeyPart, Result, later};
use esteira_store::Db;

const WINDOW: Duration = Duration::from_secs(15 * 60);

/// Of one address from one network, so that a stranger's guesses do not keep its owner out.
pub const FAILED_LOGINS: Limit = Limit { name: "failed-logins", most: 10 };
/// Against guessing one password from many networks.
pub const FAILED_LOGINS_OF_ADDRESS: Limit = Limit { name: "failed-logins-of-address", most: 100 };
/// Against trying one password on many addresses. A whole office may share a network.
pub const FAILED_LOGINS_OF_NETWORK: Limit = Limit { name: "failed-logins-of-network", most: 100 };
pub const RESET_MAILS: Limit = Limit { name: "reset-mails", most: 3 };
pub const RESETS_OF_NETWORK: Limit = Limit { name: "resets-of-network", most: 10 };
pub const INVITATIONS: Limit = Limit { name: "invitations", most: 200 };

pub struct Limit {
    name: &'static str,
    most: i64,
}

impl Limit {
    /// Refuse when the attempts of `whom` are used up, without counting this one.
    pub async fn admit(&self, platform: &Db, whom: impl KeyPart) -> Result<()> {
        self.refuse_above(self.count(platform, whom, 0).await? + 1)
    }

    /// Count an attempt, and refuse it when it is one too many.
    pub async fn spend(&self, platform: &Db, whom: impl KeyPart) -> Result<()> {
        self.refuse_above(self.count(platform, whom, 1).await?)
    }

    async fn count(&self, platform: &Db, whom: impl KeyPart, by: i64) -> Result<i64> {
        let now = platform.now();
        let window = (now.as_second().unsigned_abs() / WINDOW.as_secs()) as u32;
        platform.tally(self.name, (whom, window), by, later(now, WINDOW)).await
    }

    fn refuse_above(&self, attempt: i64) -> Result<()> {
        if attempt > self.most {
            let message = "Muitas tentativas. Tente novamente em até 15 minutos.";
            return Err(Error::new(ErrorKind::TooMany, "too_many_attempts", message));
        }
        Ok(())
    }
}

/// What one subscriber holds, which in IPv6 is a /64.
pub fn network_of(ip: Option<IpAddr>) -> String {
    match ip {
        Some(IpAddr::V6(ip)) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).to_string(),
        Some(IpAddr::V4(ip)) => ip.to_string(),
        None => "unknown".into(),
    }
}

/// Any other address may be a proxy that nobody has declared, and to lock that out would lock out everyone.
pub fn is_public(ip: &IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => !ip.is_private() && !ip.is_loopback(),
        IpAddr::V6(ip) => !ip.is_unique_local() && !ip.is_loopback(),
    }
}
