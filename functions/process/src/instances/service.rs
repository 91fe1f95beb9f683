use std::sync::Arc;
use std::time::Duration;

use esteira_core::rights::{Manager, Member};
use esteira_core::{Error, Result, Valid, later, secret, valid};
use esteira_engine::{Command, Variables};
use esteira_store::{Db, Page, PageRequest, Storage, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Instance, InstanceDetail, InstanceFilter, InstanceId, InstanceView, Stage, StartReceipt};
use super::{Viewer, require_instance};
use crate::definitions::require_definition;
use crate::driver::Driver;
use crate::variables;

const RECEIPT_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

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
    /// There are no attachments to name, so it must be empty.
    #[garde(inner(custom(|ids: &Vec<String>, _| valid::ensure(ids.is_empty(), "anexo não encontrado"))))]
    pub attachment_ids: Option<Vec<String>>,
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
        let db = self.storage.tenant(member);
        retry(|| async {
            let (mut tx, id) = (db.tx(), db.clock().new_id());
            if let Some(key) = idempotency_key {
                let receipt = receipt_for(&db, member, key, &start, id)?;
                if let Some(earlier) = db.get::<StartReceipt>(&(member.user, receipt.key.clone())).await? {
                    return Box::pin(replay(&db, &earlier, &receipt)).await;
                }
                tx.insert(receipt);
            }
            let mut instance = db.draft(unstarted(&db, member, &start, id).await?);
            let command = Command::Start { variables: start.variables.clone().unwrap_or_default() };
            self.driver.command(tx, &mut instance, command, member.user).await?;
            Ok(InstanceDetail::from(&*instance))
        })
        .await
    }

    pub async fn get(&self, member: &Member, id: InstanceId) -> Result<InstanceDetail> {
        Ok((&Viewer::of(member).instance(&self.storage.tenant(member), id).await?).into())
    }

    pub async fn list(
        &self,
        member: &Member,
        filter: &InstanceFilter,
        request: &PageRequest,
    ) -> Result<Page<InstanceView>> {
        Viewer::of(member).page(&self.storage.tenant(member), Stage::Running, filter, request).await
    }

    /// End the instance, with its tasks, timers and runs.
    pub async fn cancel(&self, manager: &Manager, id: InstanceId) -> Result<()> {
        let db = self.storage.tenant(manager);
        retry(|| async {
            let mut instance = require_instance(&db, id).await?;
            if instance.ended.is_some() {
                return Err(Error::conflict("instance_ended", "A instância já terminou."));
            }
            self.driver.command(db.tx(), &mut instance, Command::Cancel, manager.user).await
        })
        .await
    }
}

async fn unstarted(db: &Db, member: &Member, start: &Start, id: InstanceId) -> Result<Instance> {
    let definition = require_definition(db, &start.definition_key).await?.into_inner();
    Ok(Instance {
        id,
        kind: definition.kind,
        version: definition.current(),
        definition_key: definition.key,
        business_key: start.business_key.clone(),
        zone: member.zone_name().to_owned(),
        started: db.now(),
        started_by: member.user,
        ended: None,
        participants: Default::default(),
        history_length: 0,
        state: Default::default(),
        bot_steps: Default::default(),
        runs_to_cancel: Vec::new(),
        settling: None,
        failed_jobs: Default::default(),
    })
}

fn receipt_for(db: &Db, member: &Member, key: &str, start: &Start, instance: InstanceId) -> Result<StartReceipt> {
    if !(1..=255).contains(&key.len()) {
        return Err(Error::invalid_field("Idempotency-Key", "use de 1 a 255 caracteres ASCII"));
    }
    let request_digest = secret::digest(serde_json::to_vec(start).map_err(Error::internal)?);
    let expires = later(db.now(), RECEIPT_LIFE);
    Ok(StartReceipt { caller: member.user, key: key.to_owned(), request_digest, instance, expires })
}

async fn replay(db: &Db, earlier: &StartReceipt, now: &StartReceipt) -> Result<InstanceDetail> {
    if earlier.request_digest != now.request_digest {
        return Err(Error::conflict("idempotency_key_reused", "Esta Idempotency-Key já foi usada com outro corpo."));
    }
    Ok((&*require_instance(db, earlier.instance).await?).into())
}
