use std::sync::Arc;

use esteira_core::rights::{Admin, Manager, Member, SuperAdmin};
use esteira_core::{TenantId, Valid};
use esteira_http::{ApiResult, Auth, Body, Created, Json, NoContent, OpenApiRouter, Path, created, routes};

use super::records::MembershipId;
use super::roster::Roster;
use super::views::{Invitation, MemberChange, MemberView, NewMember, ProcessRoleView, RoleChange};
use crate::{Group, Identity};

pub fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_tenant_members, add_tenant_member))
        .routes(routes!(change_tenant_member_role))
        .routes(routes!(remove_tenant_member))
        .routes(routes!(list_members, invite_member))
        .routes(routes!(change_member, remove_member))
        .routes(routes!(list_process_roles))
}

/// List a tenant's members.
#[utoipa::path(get, path = "/api/admin/tenants/{id}/members", responses((status = 200, body = Vec<MemberView>)))]
async fn list_tenant_members(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
) -> ApiResult<Vec<MemberView>> {
    Ok(Json(identity.members.of_tenant(&admin, id).await?))
}

/// Give a user a role in a tenant.
#[utoipa::path(
    post, path = "/api/admin/tenants/{id}/members", request_body = NewMember,
    responses((status = 201, body = MemberView)),
)]
async fn add_tenant_member(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path(id): Path<TenantId>,
    Body(new): Body<NewMember>,
) -> Created<MemberView> {
    created(identity.members.add(&admin, id, new).await?)
}

/// Change the role of a tenant's member.
#[utoipa::path(
    patch, path = "/api/admin/tenants/{id}/members/{membershipId}/role", request_body = RoleChange,
    responses((status = 200, body = MemberView)),
)]
async fn change_tenant_member_role(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path((tenant, id)): Path<(TenantId, MembershipId)>,
    Body(change): Body<RoleChange>,
) -> ApiResult<MemberView> {
    let change = Valid::new(MemberChange::of_role(change.role))?;
    Ok(Json(identity.members.change(Roster::any(&admin, tenant), id, change).await?))
}

/// Remove a member from a tenant.
#[utoipa::path(delete, path = "/api/admin/tenants/{id}/members/{membershipId}", responses((status = 204)))]
async fn remove_tenant_member(
    identity: Group,
    Auth(admin): Auth<SuperAdmin>,
    Path((tenant, id)): Path<(TenantId, MembershipId)>,
) -> NoContent {
    identity.members.remove(Roster::any(&admin, tenant), id).await?;
    Ok(axum::response::NoContent)
}

/// List the members of the selected tenant.
#[utoipa::path(get, path = "/api/a/members", responses((status = 200, body = Vec<MemberView>)))]
async fn list_members(identity: Group, Auth(manager): Auth<Manager>) -> ApiResult<Vec<MemberView>> {
    Ok(Json(identity.members.own(&manager).await?))
}

/// Add someone to the selected tenant by e-mail address. Whoever has no account is mailed a link to choose a password.
///
/// The member is pending until they first select the tenant, and until then may be invited again.
#[utoipa::path(post, path = "/api/a/members", request_body = Invitation, responses((status = 201, body = MemberView)))]
async fn invite_member(identity: Group, Auth(admin): Auth<Admin>, Body(new): Body<Invitation>) -> Created<MemberView> {
    created(identity.members.invite(&admin, new).await?)
}

/// Change a member's role, clearance or process roles.
#[utoipa::path(
    patch, path = "/api/a/members/{id}", request_body = MemberChange,
    responses((status = 200, body = MemberView)),
)]
async fn change_member(
    identity: Group,
    Auth(admin): Auth<Admin>,
    Path(id): Path<MembershipId>,
    Body(change): Body<MemberChange>,
) -> ApiResult<MemberView> {
    Ok(Json(identity.members.change(Roster::own(&admin), id, change).await?))
}

/// Remove a member from the selected tenant. Their account stays.
#[utoipa::path(delete, path = "/api/a/members/{id}", responses((status = 204)))]
async fn remove_member(identity: Group, Auth(admin): Auth<Admin>, Path(id): Path<MembershipId>) -> NoContent {
    identity.members.remove(Roster::own(&admin), id).await?;
    Ok(axum::response::NoContent)
}

/// List the process roles that members hold. A model names them as candidate groups.
#[utoipa::path(get, path = "/api/a/process-roles", responses((status = 200, body = Vec<ProcessRoleView>)))]
async fn list_process_roles(identity: Group, Auth(member): Auth<Member>) -> ApiResult<Vec<ProcessRoleView>> {
    Ok(Json(identity.members.process_roles(&member).await?))
}
