//! Suspending and activating processes and their instances. Cases have neither, as in the contract.

use std::sync::Arc;

use esteira_core::rights::{Manager, Modeler};
use esteira_core::{Error, Result};
use esteira_engine::TokenId;
use esteira_http::{ApiResult, Auth, Json, OpenApiRouter, Path, routes};
use esteira_store::{Storage, retry};

use crate::definitions::{DefinitionView, ModelKind, require_definition};
use crate::instances::{InstanceRef, InstanceView, require_instance};
use crate::{Group, Process};

/// The code of whatever a suspended instance refuses.
pub const SUSPENDED: &str = "instance_suspended";

pub struct Suspension(pub Storage);

impl Suspension {
    async fn of_definition(&self, modeler: &Modeler, key: &String, suspended: bool) -> Result<()> {
        let db = self.0.tenant(modeler);
        retry(|| async {
            let mut definition = require_definition(&db, key).await?;
            only_processes(definition.kind)?;
            definition.suspended = suspended;
            db.save(&definition).await
        })
        .await
    }

    async fn of_instance(
        &self,
        manager: &Manager,
        InstanceRef(id, called): InstanceRef,
        suspended: bool,
    ) -> Result<InstanceView> {
        let db = self.0.tenant(manager);
        retry(|| async {
            let mut instance = require_instance(&db, id).await?;
            only_processes(instance.row_of(called).1)?;
            instance.require_running_root(called)?;
            instance.suspended = suspended;
            db.save(&instance).await.map(|()| instance.row_of(TokenId::ROOT).into())
        })
        .await
    }
}

fn only_processes(kind: ModelKind) -> Result<()> {
    if kind == ModelKind::Cmmn {
        return Err(Error::invalid(
            "case_not_suspendable",
            "Só processos BPMN são suspensos e reativados; este é um caso.",
        ));
    }
    Ok(())
}

pub fn routes() -> OpenApiRouter<Arc<Process>> {
    OpenApiRouter::new()
        .routes(routes!(suspend_definition))
        .routes(routes!(activate_definition))
        .routes(routes!(suspend_instance))
        .routes(routes!(activate_instance))
}

/// Let no new instance of a process start. Those that run go on.
#[utoipa::path(put, path = "/api/a/definitions/{key}/suspend", responses((status = 200, body = DefinitionView)))]
async fn suspend_definition(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> ApiResult<DefinitionView> {
    process.suspension.of_definition(&modeler, &key, true).await?;
    Ok(Json(process.definitions.get(&modeler, &key).await?))
}

/// Let a suspended process start again.
#[utoipa::path(put, path = "/api/a/definitions/{key}/activate", responses((status = 200, body = DefinitionView)))]
async fn activate_definition(
    process: Group,
    Auth(modeler): Auth<Modeler>,
    Path(key): Path<String>,
) -> ApiResult<DefinitionView> {
    process.suspension.of_definition(&modeler, &key, false).await?;
    Ok(Json(process.definitions.get(&modeler, &key).await?))
}

/// Hold an instance, and those that it has called, where they are.
#[utoipa::path(patch, path = "/api/a/instances/{id}/suspend", responses((status = 200, body = InstanceView)))]
async fn suspend_instance(
    process: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<InstanceRef>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.suspension.of_instance(&manager, id, true).await?))
}

/// Let a suspended instance go on. What fell due meanwhile happens now, once.
#[utoipa::path(patch, path = "/api/a/instances/{id}/activate", responses((status = 200, body = InstanceView)))]
async fn activate_instance(
    process: Group,
    Auth(manager): Auth<Manager>,
    Path(id): Path<InstanceRef>,
) -> ApiResult<InstanceView> {
    Ok(Json(process.suspension.of_instance(&manager, id, false).await?))
}
