//! A batch from SQS, and the answer that has only its failed messages delivered again.

use esteira_store::Consumers;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Batch {
    #[serde(rename = "Records")]
    records: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    message_id: String,
    body: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    batch_item_failures: Vec<Failure>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    item_identifier: String,
}

pub async fn consume(consumers: &Consumers, Batch { records }: Batch) -> Report {
    let bodies: Vec<_> = records.iter().map(|record| &record.body).collect();
    let failed = consumers.handle(&bodies).await.into_iter().filter_map(|at| records.get(at));
    Report {
        batch_item_failures: failed.map(|record| Failure { item_identifier: record.message_id.clone() }).collect(),
    }
}
