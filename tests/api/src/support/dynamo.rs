//! The real DynamoDB adapter and SDK, talking to dynoxide in this process through a wire that misbehaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use aws_sdk_dynamodb::config::retry::RetryPartition;
use aws_sdk_dynamodb::config::{Builder, Credentials, Region};
use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use dynoxide::Database;
use esteira_aws::DynamoStore;
use esteira_core::random;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const TABLE: &str = "esteira";

/// What real DynamoDB does and dynoxide never does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Throttled,
    ServerError,
    /// The request is carried out, and the connection drops before its answer.
    LostAnswer,
    /// Only on a transaction.
    Conflict,
    /// Only on a transaction: an earlier attempt is still under way.
    InProgress,
    /// Only on a batch read: half of the keys come back unread.
    Unprocessed,
}

const FAULTS: [Fault; 6] =
    [Fault::Throttled, Fault::ServerError, Fault::LostAnswer, Fault::Conflict, Fault::InProgress, Fault::Unprocessed];

#[derive(Clone)]
pub struct Wire(Arc<Shared>);

struct Shared {
    database: Database,
    /// Every this-many calls meets the next kind of fault. 0 for none.
    period: u64,
    calls: AtomicU64,
    script: Mutex<Vec<Fault>>,
}

impl Wire {
    pub fn new(period: u64) -> Self {
        let database = Database::memory().unwrap();
        let table = json!({
            "TableName": TABLE,
            "BillingMode": "PAY_PER_REQUEST",
            "KeySchema": [{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
            "AttributeDefinitions": [{"AttributeName": "pk", "AttributeType": "S"}, {"AttributeName": "sk", "AttributeType": "S"}],
        });
        database.create_table(serde_json::from_value(table).unwrap()).unwrap();
        Self(Arc::new(Shared { database, period, calls: 0.into(), script: Mutex::default() }))
    }

    /// The next calls meet these faults, in order.
    pub fn script(&self, faults: &[Fault]) {
        *self.0.script.lock() = faults.iter().rev().copied().collect();
    }

    pub fn calls(&self) -> u64 {
        self.0.calls.load(Relaxed)
    }

    pub fn store(&self) -> DynamoStore {
        let connector = SharedHttpConnector::new(self.clone());
        let config = Builder::new()
            .endpoint_url("http://127.0.0.1:1")
            .region(Region::new("us-east-1"))
            .credentials_provider(Credentials::new("test", "test", None, None, "test"))
            // The SDK's retry budget is otherwise shared by every client in the process.
            .retry_partition(RetryPartition::new(random::bits().to_string()))
            .http_client(http_client_fn(move |_, _| connector.clone()));
        DynamoStore::new(config, TABLE.to_owned())
    }

    fn next_fault(&self) -> Option<Fault> {
        let (call, period) = (self.0.calls.fetch_add(1, Relaxed) + 1, self.0.period);
        let regular = (period > 0 && call % period == 0).then(|| FAULTS[(call / period) as usize % FAULTS.len()]);
        self.0.script.lock().pop().or(regular)
    }

    fn answer(&self, operation: &str, body: &[u8]) -> Result<(u16, String), ConnectorError> {
        let error = |status, kind: &str| Ok((status, json!({"__type": format!("dynamodb#{kind}")}).to_string()));
        match (self.next_fault(), operation) {
            (Some(Fault::Throttled), _) => error(400, "ProvisionedThroughputExceededException"),
            (Some(Fault::ServerError), _) => error(500, "InternalServerError"),
            (Some(Fault::InProgress), "TransactWriteItems") => error(400, "TransactionInProgressException"),
            (Some(Fault::Conflict), "TransactWriteItems") => {
                let reasons = json!([{"Code": "None"}, {"Code": "TransactionConflict"}]);
                Ok((
                    400,
                    json!({"__type": "dynamodb#TransactionCanceledException", "CancellationReasons": reasons})
                        .to_string(),
                ))
            }
            (Some(Fault::Unprocessed), "BatchGetItem") => Ok(self.half_a_batch(body)),
            // A lone increment is allowed to count twice, which would make tests of limits inexact.
            (Some(Fault::LostAnswer), _) if operation != "UpdateItem" => {
                self.execute(operation, body);
                Err(ConnectorError::io("connection reset".into()))
            }
            _ => Ok(self.execute(operation, body)),
        }
    }

    fn half_a_batch(&self, body: &[u8]) -> (u16, String) {
        let mut request: Value = serde_json::from_slice(body).unwrap();
        let keys = request["RequestItems"][TABLE]["Keys"].as_array_mut().unwrap();
        let unread = keys.split_off(keys.len().div_ceil(2));
        let (status, answer) = self.execute("BatchGetItem", request.to_string().as_bytes());
        let mut answer: Value = serde_json::from_str(&answer).unwrap();
        if !unread.is_empty() {
            answer["UnprocessedKeys"] = json!({TABLE: {"Keys": unread, "ConsistentRead": true}});
        }
        (status, answer.to_string())
    }

    fn execute(&self, operation: &str, body: &[u8]) -> (u16, String) {
        fn call<In: DeserializeOwned, Out: Serialize>(
            body: &[u8],
            run: impl Fn(In) -> dynoxide::Result<Out>,
        ) -> (u16, String) {
            match run(serde_json::from_slice(body).unwrap()) {
                Ok(answer) => (200, serde_json::to_string(&answer).unwrap()),
                Err(error) => (error.status_code(), error.to_json()),
            }
        }
        let database = &self.0.database;
        match operation {
            "GetItem" => call(body, |request| database.get_item(request)),
            "BatchGetItem" => call(body, |request| database.batch_get_item(request)),
            "Query" => call(body, |request| database.query(request)),
            "Scan" => call(body, |request| database.scan(request)),
            "UpdateItem" => call(body, |request| database.update_item(request)),
            "TransactWriteItems" => call(body, |request| database.transact_write_items(request)),
            other => panic!("the adapter called {other}"),
        }
    }
}

impl HttpConnector for Wire {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let wire = self.clone();
        HttpConnectorFuture::new(async move {
            // As on a network, other requests get their turn in between.
            tokio::task::yield_now().await;
            let operation = request.headers().get("x-amz-target").unwrap().rsplit('.').next().unwrap();
            let (status, body) = wire.answer(operation, request.body().bytes().unwrap())?;
            Ok(HttpResponse::new(status.try_into().unwrap(), SdkBody::from(body)))
        })
    }
}

impl std::fmt::Debug for Wire {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("dynoxide")
    }
}
