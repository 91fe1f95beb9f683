use std::sync::Arc;

use esteira_core::patch::set;
use esteira_core::rights::SuperAdmin;
use esteira_core::{Error, Result, TenantId, Valid, normal_name};
use esteira_store::{Db, Page, PageRequest, retry, trail};

use super::records::{SlugClaim, TENANTS, Tenant, TenantStatus, require_tenant};
use super::views::{NewTenant, TenantChange, TenantView};
use crate::Authenticator;
use crate::listing::{CREATED_AT, Search, SortField, is_by_creation, sorted_page};

const DEFAULT_TIMEZONE: &str = "America/Sao_Paulo";
const SORT_FIELDS: &[SortField<Tenant>] =
    &[("name", |tenant| normal_name(&tenant.name)), ("slug", |tenant| tenant.slug.clone())];

pub struct Tenants {
    platform: Db,
    authenticator: Arc<Authenticator>,
}

impl Tenants {
    pub(crate) fn new(platform: Db, authenticator: Arc<Authenticator>) -> Self {
        Self { platform, authenticator }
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

    pub async fn list(&self, _: &SuperAdmin, search: &Search, request: &PageRequest) -> Result<Page<TenantView>> {
        let wanted = search.wanted().unwrap_or_default();
        if wanted.is_empty() && is_by_creation(request) {
            return Ok(self.platform.page_of::<Tenant>(&[TENANTS.of(())], CREATED_AT, request).await?.map(Into::into));
        }
        let mut tenants: Vec<Tenant> = self.platform.existing(&self.platform.all_rows(TENANTS.of(())).await?).await?;
        tenants.retain(|tenant| tenant.slug.contains(&wanted) || normal_name(&tenant.name).contains(&wanted));
        Ok(sorted_page(tenants, SORT_FIELDS, request)?.map(Into::into))
    }

    pub async fn get(&self, _: &SuperAdmin, id: TenantId) -> Result<TenantView> {
        Ok(require_tenant(&self.platform, id).await?.into_inner().into())
    }

    pub async fn change(&self, _: &SuperAdmin, id: TenantId, change: Valid<TenantChange>) -> Result<TenantView> {
        trail::note(&*change);
        self.update(id, |tenant| {
            if change.slug.as_ref().is_some_and(|slug| *slug != tenant.slug) {
                return Err(Error::invalid_field("slug", "não pode ser alterado"));
            }
            if change.status.is_some_and(|status| status != tenant.status) {
                return Err(Error::invalid_field("status", "use PATCH /api/admin/tenants/{id}/suspend ou /reactivate"));
            }
            set(&mut tenant.name, &change.name);
            set(&mut tenant.timezone, &change.timezone);
            Ok(())
        })
        .await
    }

    pub async fn set_status(&self, _: &SuperAdmin, id: TenantId, status: TenantStatus) -> Result<TenantView> {
        self.update(id, |tenant| {
            tenant.status = status;
            Ok(())
        })
        .await
    }

    async fn update(&self, id: TenantId, change: impl Fn(&mut Tenant) -> Result<()>) -> Result<TenantView> {
        trail::also_in_tenant(id);
        retry(|| async {
            let mut tenant = require_tenant(&self.platform, id).await?;
            change(&mut tenant)?;
            self.platform.save(&tenant).await?;
            self.authenticator.forget();
            Ok(tenant.into_inner().into())
        })
        .await
    }
}
