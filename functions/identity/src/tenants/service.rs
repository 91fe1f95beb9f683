use esteira_core::rights::{Manager, SuperAdmin, TenantAccess};
use esteira_core::{Error, Result, Role, TenantId, UserId, Valid, valid};
use esteira_store::{Db, Page, PageRequest, retry};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{MEMBERS, Membership, MembershipId, SlugClaim, TENANTS, Tenant, TenantStatus};
use crate::users::User;

const DEFAULT_TIMEZONE: &str = "America/Sao_Paulo";

#[derive(Deserialize, Validate, ToSchema)]
pub struct NewTenant {
    #[garde(custom(valid::slug))]
    pub slug: String,
    #[garde(custom(valid::name))]
    pub name: String,
    /// An IANA name. `America/Sao_Paulo` by default.
    #[garde(inner(custom(valid::time_zone)))]
    pub timezone: Option<String>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
#[garde(allow_unvalidated)]
pub struct NewMember {
    pub user_id: UserId,
    pub role: Role,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantView {
    pub id: TenantId,
    slug: String,
    name: String,
    timezone: String,
    status: TenantStatus,
    created_at: Timestamp,
}

impl From<Tenant> for TenantView {
    fn from(Tenant { id, slug, name, timezone, status, created }: Tenant) -> Self {
        Self { id, slug, name, timezone, status, created_at: created }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemberView {
    id: MembershipId,
    user_id: UserId,
    role: Role,
    email: String,
    first_name: String,
    last_name: Option<String>,
}

impl MemberView {
    fn new(
        Membership { id, role, .. }: Membership,
        User { id: user_id, email, first_name, last_name, .. }: User,
    ) -> Self {
        Self { id, user_id, role, email, first_name, last_name }
    }
}

pub struct Tenants {
    platform: Db,
}

impl Tenants {
    pub(crate) fn new(platform: Db) -> Self {
        Self { platform }
    }

    pub async fn create(&self, _: &SuperAdmin, new: Valid<NewTenant>) -> Result<TenantView> {
        retry(|| async {
            if self.platform.get::<SlugClaim>(&new.slug).await?.is_some() {
                return Err(Error::conflict("slug_taken", format!("Já existe um tenant com o slug '{}'.", new.slug)));
            }
            let (mut tx, id) = (self.platform.tx(), self.platform.clock().new_id());
            tx.insert(SlugClaim { slug: new.slug.clone(), tenant: id });
            let tenant = tx.insert(Tenant {
                id,
                slug: new.slug.clone(),
                name: new.name.clone(),
                timezone: new.timezone.as_deref().unwrap_or(DEFAULT_TIMEZONE).to_owned(),
                status: TenantStatus::Active,
                created: self.platform.now(),
            });
            tx.commit().await.map(|()| tenant.into())
        })
        .await
    }

    pub async fn list(&self, _: &SuperAdmin, request: &PageRequest) -> Result<Page<TenantView>> {
        Ok(self.platform.page_of::<Tenant>(&[TENANTS.of(())], "createdAt", request).await?.map(Into::into))
    }

    pub async fn add_member(&self, _: &SuperAdmin, tenant: TenantId, new: Valid<NewMember>) -> Result<MemberView> {
        self.require(tenant).await?;
        let user = self.platform.get::<User>(&new.user_id).await?;
        let user = user.ok_or_else(|| Error::not_found("user_not_found", "Usuário não encontrado."))?.into_inner();
        let membership = retry(|| async {
            if self.platform.get::<Membership>(&(tenant, user.id)).await?.is_some() {
                return Err(Error::conflict("already_member", "O usuário já é membro deste tenant."));
            }
            let mut tx = self.platform.tx();
            let id = self.platform.clock().new_id();
            let membership = tx.insert(Membership { id, tenant, user: user.id, role: new.role });
            tx.commit().await.map(|()| membership)
        })
        .await?;
        Ok(MemberView::new(membership, user))
    }

    pub async fn members_of(&self, _: &SuperAdmin, tenant: TenantId) -> Result<Vec<MemberView>> {
        self.require(tenant).await?;
        self.members(tenant).await
    }

    pub async fn own_members(&self, manager: &Manager) -> Result<Vec<MemberView>> {
        self.members(manager.tenant_id()).await
    }

    async fn members(&self, tenant: TenantId) -> Result<Vec<MemberView>> {
        let memberships: Vec<Membership> =
            self.platform.existing(&self.platform.all_rows(MEMBERS.of(tenant)).await?).await?;
        let ids: Vec<_> = memberships.iter().map(|membership| membership.user).collect();
        let pairs = memberships.into_iter().zip(self.platform.get_many::<User>(&ids).await?);
        Ok(pairs.filter_map(|(membership, user)| Some(MemberView::new(membership, user?.into_inner()))).collect())
    }

    async fn require(&self, tenant: TenantId) -> Result<()> {
        let found = self.platform.get::<Tenant>(&tenant).await?;
        found.map(drop).ok_or_else(|| Error::not_found("tenant_not_found", "Tenant não encontrado."))
    }
}
