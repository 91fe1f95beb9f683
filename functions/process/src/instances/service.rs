use std::sync::Arc;

use esteira_core::rights::{Manager, Member};
use esteira_core::{Error, Result, Valid, valid};
use esteira_engine::{Command, TokenId, Variables};
use esteira_store::{Page, PageRequest, Storage, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::intake::take_in;
use super::{Instance, InstanceDetail, InstanceFilter, InstanceRef, InstanceView, Once, Origin, Stage};
use super::{Viewer, require_instance};
use crate::attachments::{AttachmentId, MOST_AT_ONCE};
use crate::definitions::require_definition;
use crate::driver::Driver;
use crate::variables;

#[derive(Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    #[garde(custom(valid::name))]
    pub definition_key: String,
    #[garde(length(chars, max = 255))]
    pub business_key: Option<String>,
    #[garde(inner(custom(variables::sendable)))]
    #[schema(value_type = Option<Object>)]
    pub variables: Option<Variables>,
    /// Files that the caller has sent to `POST /api/a/attachments`. Each can start only one instance.
    #[garde(length(max = MOST_AT_ONCE))]
    pub attachment_ids: Option<Vec<AttachmentId>>,
}

pub struct Instances {
    storage: Storage,
    driver: Arc<Driver>,
}

impl Instances {
    pub(crate) fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver }
    }

    /// Run a new instance up to its first wait. The same request with the same key answers the same instance.
    pub async fn start(
        &self,
        member: &Member,
        start: Valid<Start>,
        idempotency_key: Option<&str>,
    ) -> Result<InstanceDetail> {
        let (db, once) = (self.storage.tenant(member), Once::new(member.user, idempotency_key, &*start)?);
        let origin = Origin::of_caller(member.user, start.business_key.as_deref());
        retry(|| async {
            if let Some(earlier) = once.earlier(&db).await? {
                return Box::pin(self.get(member, earlier)).await;
            }
            let (definition, mut tx) = (require_definition(&db, &start.definition_key).await?, db.tx());
            definition.require_active()?;
            let mut instance = db.draft(Instance::new(&db, &definition, member.zone_name(), &origin));
            let model = self.driver.models.of(&db, &instance).await?;
            if let Err(refusal) = take_in(&mut tx, (&definition, &model), &start, instance.id, member.user).await {
                // A twin of this request may have taken its files a moment ago.
                return Err(once.earlier(&db).await?.map_or(refusal, |_| Error::contended()));
            }
            once.note(&mut tx, instance.id.into());
            let command = Command::start(start.variables.clone().unwrap_or_default());
            self.driver.command(tx, &mut instance, command, member.user).await?;
            Ok(InstanceDetail::new(&instance, instance.running_part(TokenId::ROOT)))
        })
        .await
    }

    pub async fn get(&self, member: &Member, id: InstanceRef) -> Result<InstanceDetail> {
        Viewer::of(member).detail(&self.storage.tenant(member), id).await
    }

    pub async fn list(
        &self,
        member: &Member,
        filter: &InstanceFilter,
        request: &PageRequest,
    ) -> Result<Page<InstanceView>> {
        Viewer::of(member).page(&self.storage.tenant(member), Stage::Running, filter, request).await
    }

    /// End the instance, with its tasks, timers, runs and the instances that it has called.
    pub async fn cancel(&self, manager: &Manager, InstanceRef(id, called): InstanceRef) -> Result<()> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut instance = require_instance(&db, id).await?;
            instance.require_running_root(called)?;
            self.driver.command(db.tx(), &mut instance, Command::Cancel, manager.user).await
        })
        .await
    }
}
