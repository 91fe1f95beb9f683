//! A message goes to exactly one instance: the one that waits for it, or else a new one.

use esteira_core::rights::Manager;
use esteira_core::{Error, Result, Valid, valid};
use esteira_engine::{Channel, Command, Event, Starter, Variables, Wait, WaitKind};
use esteira_store::{Order, Tx, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Events;
use super::starters::{BY_MESSAGE, Launch};
use super::subscriptions::awaiting;
use crate::driver::{Cause, Driver, RESULT_PENDING};
use crate::instances::{Instance, InstanceRef, Once, Origin, require_instance};
use crate::variables;

#[derive(Serialize, Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewMessage {
    #[garde(custom(valid::name))]
    name: String,
    /// Only an instance with this key gets it, and one that it starts is given this key.
    #[garde(length(chars, max = 255))]
    business_key: Option<String>,
    #[garde(inner(custom(variables::sendable)))]
    #[schema(value_type = Option<Object>)]
    variables: Option<Variables>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivered {
    instance_id: InstanceRef,
}

impl Events {
    pub async fn send_message(
        &self,
        manager: &Manager,
        new: Valid<NewMessage>,
        key: Option<&str>,
    ) -> Result<Delivered> {
        let (db, once) = (self.storage.tenant(manager), Once::new(manager.user, key, &*new)?);
        let origin = Origin::of_caller(manager.user, new.business_key.as_deref());
        retry(|| async {
            if let Some(instance_id) = once.earlier(&db).await? {
                return Ok(Delivered { instance_id });
            }
            let message =
                Event { name: new.name.as_str().into(), variables: new.variables.clone().unwrap_or_default() };
            let mut tx = db.tx();
            let instance_id = deliver(&self.driver, &mut tx, message, origin, None).await?;
            once.note(&mut tx, instance_id);
            tx.commit().await.map(|()| Delivered { instance_id })
        })
        .await
    }
}

/// Add the receiver to `tx`, unless it is in the call tree of `sender`, which the caller saves.
pub async fn deliver(
    driver: &Driver,
    tx: &mut Tx<'_>,
    Event { name, variables }: Event,
    origin: Origin<'_>,
    sender: Option<&mut Instance>,
) -> Result<InstanceRef> {
    let db = tx.db();
    let ambiguous = |what| Error::conflict("message_ambiguous", format!("A mensagem '{name}' serve a mais de {what}."));
    // A caller with no key may mean any instance, but a sender with none means no document's in particular.
    let (is_thrown, key) = (sender.is_some(), origin.business_key.or(sender.is_some().then_some("")));
    let receiver = match db.rows(&[awaiting(&name, key)], Order::Ascending, 0, 2).await?[..] {
        [receiver] => receiver,
        [] => {
            let key = match &db.rows(&[BY_MESSAGE.of(&*name)], Order::Ascending, 0, 2).await?[..] {
                [key] => key.clone(),
                [] => return Err(unexpected(&name, origin.business_key)),
                _ => return Err(ambiguous("um processo")),
            };
            let (starter, launch) = (Starter::Message(name.to_string()), Launch { origin, variables, deferred: false });
            let mut instance = driver.start_on(db, &key, &starter, launch).await?.ok_or_else(Error::contended)?;
            return driver.save(tx, &mut instance).await.map(|()| instance.id.into());
        }
        _ => return Err(ambiguous("uma instância; distinga-as por businessKey")),
    };
    let receive = async |instance: &mut Instance, cause: Cause| {
        let wait = instance.state.waits().find(|wait| wait.instance == receiver.1 && awaits(wait, &name));
        let wait = wait.ok_or_else(Error::contended)?.id;
        driver.step(db, instance, Command::Trigger { wait, variables }, cause).await
    };
    if let Some(own) = sender.filter(|sender| sender.id == receiver.0) {
        return receive(own, origin.cause).await.map(|()| receiver);
    }
    let mut instance = require_instance(db, receiver.0).await?;
    receive(&mut instance, origin.cause).await?;
    match driver.save(tx, &mut instance).await {
        // Under that code the sender would wait for a result of its own.
        Err(error) if is_thrown && error.code == RESULT_PENDING => Err(Error { code: "receiver_busy", ..error }),
        outcome => outcome.map(|()| receiver),
    }
}

fn awaits(wait: &Wait, message: &str) -> bool {
    matches!(wait.kind, WaitKind::Subscription(it)
        if matches!(it.channel, Channel::Message | Channel::Receive) && it.name.as_deref() == Some(message))
}

fn unexpected(name: &str, business_key: Option<&str>) -> Error {
    let with = business_key.map(|key| format!(" com a businessKey '{key}'")).unwrap_or_default();
    let message = format!("Nenhuma instância{with} espera a mensagem '{name}', e nenhum processo inicia por ela.");
    Error::not_found("message_not_awaited", message)
}
