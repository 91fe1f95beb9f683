//! Who sees which instances. One that is out of sight does not exist for the caller.

use esteira_core::rights::{Manage, Member, Proof, SignedIn, TenantAccess};
use esteira_core::{Caller, Error, Result, TenantId};
use esteira_store::{Db, Page, PageRequest, Stored};

use super::records::list_of;
use super::{Instance, InstanceDetail, InstanceFilter, InstanceId, InstanceRef, InstanceView, Part, Stage};
use crate::definitions::ModelKind;
use crate::tasks;

pub struct Viewer<'a> {
    tenant: TenantId,
    /// Absent for someone who sees the whole tenant.
    limited_to: Option<&'a Caller>,
}

impl<'a> Viewer<'a> {
    pub fn of(member: &'a Member) -> Self {
        Self { tenant: member.tenant_id(), limited_to: (!member.may::<Manage>()).then_some(&**member) }
    }

    /// History is also open to a super admin who has selected no tenant, and names one instead.
    pub fn of_history(caller: &'a SignedIn, named: Option<TenantId>) -> Result<Self> {
        if caller.super_admin && caller.seat.is_none() {
            let unnamed = || Error::invalid_field("tenantId", "é obrigatório quando nenhum tenant está selecionado");
            return Ok(Self { tenant: named.ok_or_else(unnamed)?, limited_to: None });
        }
        let member = Member::prove(caller.clone())?;
        if named.is_some_and(|named| named != member.tenant_id()) {
            let message = "Só um Super Admin sem tenant selecionado pode usar tenantId.";
            return Err(Error::forbidden("tenant_id_not_allowed", message));
        }
        Ok(Self { tenant: member.tenant_id(), limited_to: Viewer::of(&member).limited_to.map(|_| &**caller) })
    }

    pub async fn instance(&self, db: &Db, id: InstanceId) -> Result<Instance> {
        let instance = require_instance(db, id).await?.into_inner();
        match self.limited_to {
            Some(caller) if !takes_part(caller, &instance) => Err(instance_not_found()),
            _ => Ok(instance),
        }
    }

    /// Whoever sees one instance of a call tree sees them all.
    pub async fn part(&self, db: &Db, InstanceRef(root, called): InstanceRef) -> Result<(Instance, Part)> {
        let root = self.instance(db, root).await?;
        let part = root.part(db, called).await?.ok_or_else(instance_not_found)?;
        Ok((root, part))
    }

    pub async fn detail(&self, db: &Db, id: InstanceRef) -> Result<InstanceDetail> {
        self.part(db, id).await.map(|(root, part)| InstanceDetail::new(&root, part))
    }

    pub async fn page(
        &self,
        db: &Db,
        stage: Stage,
        filter: &InstanceFilter,
        request: &PageRequest,
    ) -> Result<Page<InstanceView>> {
        let kinds = ModelKind::ALL.into_iter().filter(|kind| filter.kind.is_none_or(|wanted| wanted == *kind));
        let lists: Vec<_> = kinds.map(|kind| list_of(stage, kind, self.limited_to.map(|caller| caller.user))).collect();
        Ok(db.page(&lists, "startTime", request).await?.map(Into::into))
    }
}

impl TenantAccess for Viewer<'_> {
    fn tenant_id(&self) -> TenantId {
        self.tenant
    }
}

pub async fn require_instance(db: &Db, id: InstanceId) -> Result<Stored<Instance>> {
    db.get(&id).await?.ok_or_else(instance_not_found)
}

fn takes_part(caller: &Caller, instance: &Instance) -> bool {
    instance.readers().any(|reader| reader == caller.user) || tasks::involves(instance, caller)
}

fn instance_not_found() -> Error {
    Error::not_found("instance_not_found", "Instância não encontrada.")
}
