//! Typed messages over the `Queue` port, for input that is accepted at once and digested in batches.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use esteira_core::{Error, Result, TenantId, Uuid};
use futures_util::future::{BoxFuture, join_all};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::envelope::decode;
use crate::keys::Scope;
use crate::{Db, Storage};

const LARGEST_INLINE: usize = 199 << 10;
const FOLDER: &str = "messages";
/// Longer than any queue keeps a message.
const BLOB_LIFE: Duration = Duration::from_secs(15 * 24 * 60 * 60);

pub trait Message: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Part of the stored format: never rename it.
    const KIND: &'static str;
}

#[derive(Serialize, Deserialize)]
struct Letter {
    kind: String,
    tenant: Option<TenantId>,
    content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Content {
    Inline(Box<RawValue>),
    File(Uuid),
}

impl Db {
    /// Returns once the message is durable. Its consumer may get it more than once.
    pub async fn send<M: Message>(&self, message: &M) -> Result<()> {
        let json = serde_json::value::to_raw_value(message).map_err(Error::internal)?;
        let content = match json.get().len() > LARGEST_INLINE {
            true => Content::File(Box::pin(self.park(json.get())).await?),
            false => Content::Inline(json),
        };
        let letter = Letter { kind: M::KIND.to_owned(), tenant: self.scope.0, content };
        self.storage.0.queue.send(serde_json::to_string(&letter).map_err(Error::internal)?).await
    }

    async fn park(&self, json: &str) -> Result<Uuid> {
        let id = self.clock().new_id();
        self.file(FOLDER, id).write_for(json.to_owned().into(), BLOB_LIFE).await.map(|()| id)
    }
}

type Handler = Box<dyn Fn(Db, Vec<&[u8]>) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// The handler of each kind of message.
pub struct Consumers {
    storage: Storage,
    handlers: HashMap<&'static str, Handler>,
}

impl Consumers {
    pub fn new(storage: Storage) -> Self {
        Self { storage, handlers: HashMap::new() }
    }

    /// The handler gets a batch of one tenant's messages. It must give the same result when it gets some again.
    pub fn on<M: Message, Done>(mut self, handler: impl Fn(Db, Vec<M>) -> Done + Send + Sync + 'static) -> Self
    where
        Done: Future<Output = Result<()>> + Send + 'static,
    {
        let erased = move |db, batch: Vec<&[u8]>| -> BoxFuture<'static, Result<()>> {
            let done = batch.into_iter().map(decode).collect::<Result<_>>().map(|batch| handler(db, batch));
            Box::pin(async move { done?.await })
        };
        self.handlers.insert(M::KIND, Box::new(erased));
        self
    }

    /// Handle what a queue delivered, and return the positions of the messages that it must deliver again.
    pub async fn handle(&self, messages: &[impl AsRef<[u8]> + Sync]) -> Vec<usize> {
        let (mut batches, mut failed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (at, message) in messages.iter().enumerate() {
            match decode::<Letter>(message.as_ref()) {
                Ok(Letter { kind, tenant, content }) => batches.entry((kind, tenant)).or_default().push((at, content)),
                Err(error) => failed.push(report(at, &error)),
            }
        }
        let handled = batches.iter().map(|((kind, tenant), batch)| self.handle_batch(kind, *tenant, batch));
        failed.extend(join_all(handled).await.into_iter().flatten());
        failed
    }

    async fn handle_batch(&self, kind: &str, tenant: Option<TenantId>, batch: &[(usize, Content)]) -> Vec<usize> {
        let (db, mut failed) = (self.storage.scoped(Scope(tenant)), Vec::new());
        if batch.len() > 1 && self.deliver(&db, kind, batch).await.is_ok() {
            return failed;
        }
        // One by one, so that a bad message does not take its neighbours with it.
        for one in batch.chunks(1) {
            if let Err(error) = self.deliver(&db, kind, one).await {
                failed.push(report(one[0].0, &error));
            }
        }
        failed
    }

    async fn deliver(&self, db: &Db, kind: &str, batch: &[(usize, Content)]) -> Result<()> {
        let handler = self.handlers.get(kind).ok_or_else(|| Error::internal("no consumer for this message"))?;
        let inline = batch.iter().filter_map(|(_, content)| match content {
            Content::Inline(json) => Some(json.get().as_bytes()),
            Content::File(_) => None,
        });
        handler(db.clone(), inline.collect()).await?;
        for (_, content) in batch {
            let Content::File(id) = content else { continue };
            // Large messages are read one at a time. One whose file is gone was handled on an earlier delivery.
            let file = db.file(FOLDER, *id);
            if let Some(json) = file.read().await? {
                handler(db.clone(), vec![&json]).await?;
                db.blobs().delete(&file.key).await?;
            }
        }
        Ok(())
    }
}

fn report(at: usize, error: &Error) -> usize {
    tracing::error!(%error, "a message failed and will be delivered again");
    at
}
