//! What processes need to know about accounts. The identity group answers, and `app` connects the two.

use async_trait::async_trait;
use esteira_core::{Result, Seat, TenantId, UserId};

pub struct KnownPerson {
    pub id: UserId,
    pub email: String,
    /// An active member of the tenant that was asked about.
    pub is_member: bool,
}

#[async_trait]
pub trait People: Send + Sync {
    /// The account with this user id or e-mail address.
    async fn find(&self, tenant: TenantId, name: &str) -> Result<Option<KnownPerson>>;

    /// Those of `callers` that are accounts, and so not API keys.
    async fn accounts(&self, callers: &[UserId]) -> Result<Vec<UserId>>;

    /// Where the user sits in each active tenant that they are a member of.
    async fn seats(&self, user: UserId) -> Result<Vec<Seat>>;
}
