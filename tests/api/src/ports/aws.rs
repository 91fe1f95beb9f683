//! The contracts on the AWS adapters, in the stack that `tests/aws/run` deploys and names in the environment.

use std::sync::Arc;

use aws_smithy_http_client::Connector;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use axum::http::Request;
use bytes::Bytes;
use esteira_aws::{Account, setting};
use esteira_core::{Clock, KeyPart, later};
use esteira_embedded::Scheduler;
use esteira_lambda::{Installation, sqs};
use esteira_store::ports::{Commit, Condition, Key, Lane, Wake, Write};
use esteira_store::work::{Work, Workers};
use esteira_store::{Adapters, Consumers, Storage};
use http_body_util::BodyExt;
use serde::{Deserialize, Serialize};

use super::{blobs, queue};
use crate::support::{Backend, MINUTE, SECOND, Wakes, World, column, json};

#[derive(Serialize, Deserialize)]
struct Unhandled;

impl Work for Unhandled {
    const KIND: &'static str = "unhandled";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {}
}

/// No worker has a handler for this row, so one that runs it leaves it with a new version.
async fn a_woken_row_is_run_when_it_is_due(adapters: &Adapters) {
    let (wakes, Adapters { store, clock, dispatcher, .. }) = (Arc::new(Wakes::default()), adapters);
    let db = Storage::open(Adapters { dispatcher: wakes.clone(), ..adapters.clone() }).await.unwrap().platform();
    let mut tx = db.tx();
    tx.schedule(later(clock.now(), 2 * SECOND), &Unhandled);
    tx.commit().await.unwrap();
    let row = wakes.0.lock().pop().unwrap();
    let untouched = store.get(&row.key).await.unwrap();
    let gone = Wake { key: Key { sort: "gone".into(), ..row.key.clone() }, ..row.clone() };
    dispatcher.wake(vec![gone, row.clone(), row.clone()]).await.unwrap();
    while store.get(&row.key).await.unwrap() == untouched {
        assert!(clock.now() < later(row.due, MINUTE), "the row was never run");
        tokio::time::sleep(SECOND / 20).await;
    }
    assert!(clock.now() >= row.due);
    store.commit(Commit::new(vec![Write::delete(row.key, Condition::Any)], clock.now()).unwrap()).await.unwrap();
}

struct Http;

impl Http {
    async fn send(request: Request<&'static [u8]>) -> (u16, String, Bytes) {
        let request = HttpRequest::try_from(request.map(Into::into)).unwrap();
        let answer = Connector::builder().build_http().call(request).await.unwrap();
        let (status, content_type) = (answer.status().as_u16(), answer.headers().get("content-type").map(String::from));
        (status, content_type.unwrap_or_default(), answer.into_body().collect().await.unwrap().to_bytes())
    }
}

impl blobs::Web for Http {
    async fn put(&self, url: &str, content_type: &str, body: &'static [u8]) -> u16 {
        Self::send(Request::put(url).header("content-type", content_type).body(body).unwrap()).await.0
    }

    async fn get(&self, url: &str) -> (u16, String, Bytes) {
        Self::send(Request::get(url).body(&[][..]).unwrap()).await
    }
}

/// What Lambda does between the queue and the consumer function.
async fn deliver(consumers: &Consumers) {
    let (client, url) = (aws_sdk_sqs::Client::new(&Account::from_env().unwrap().0), setting("ESTEIRA_QUEUE").unwrap());
    let receive = client.receive_message().queue_url(&url).max_number_of_messages(10).visibility_timeout(0);
    let messages = receive.send().await.unwrap().messages.unwrap_or_default();
    let records: Vec<_> =
        messages.iter().map(|each| json!({"messageId": each.message_id, "body": each.body})).collect();
    let report = json!(sqs::consume(consumers, serde_json::from_value(json!({"Records": records})).unwrap()).await);
    let failed = column(&report["batchItemFailures"], "itemIdentifier");
    for done in messages.into_iter().filter(|each| !failed.as_array().unwrap().contains(&json!(each.message_id))) {
        client.delete_message().queue_url(&url).set_receipt_handle(done.receipt_handle).send().await.unwrap();
    }
}

fn emulated() -> Installation {
    assert!(setting("AWS_ENDPOINT_URL").unwrap().starts_with("http://127.0.0.1:"), "this is not an emulator");
    Installation::from_env().unwrap().with_queue().unwrap().with_state_machine().unwrap()
}

#[tokio::test]
#[ignore = "needs the emulator; tests/aws/run runs it"]
async fn s3_keeps_objects_and_serves_signed_urls() {
    let blobs = emulated().adapters.blobs;
    blobs::objects_are_kept_replaced_and_deleted(&*blobs).await;
    blobs::a_signed_url_allows_only_what_was_signed(&*blobs, &Http).await;
}

#[tokio::test]
#[ignore = "needs the emulator; tests/aws/run runs it"]
async fn sqs_delivers() {
    queue::messages_arrive_whole_and_only_failed_ones_return(&emulated().storage().await.unwrap(), deliver).await;
}

#[tokio::test]
#[ignore = "needs the emulator; tests/aws/run runs it"]
async fn step_functions_dispatches() {
    a_woken_row_is_run_when_it_is_due(&emulated().adapters).await;
}

#[tokio::test]
async fn the_scheduler_dispatches_alike() {
    let (world, clock) = (World::new(Backend::Sqlite).await, Clock::system());
    let (scheduler, dispatcher) = Scheduler::new(&clock);
    let adapters = Adapters { dispatcher: Arc::new(dispatcher), clock, ..world.adapters.clone() };
    let workers = Workers::new(Storage::open(adapters.clone()).await.unwrap());
    scheduler.run(Arc::new(workers), a_woken_row_is_run_when_it_is_due(&adapters)).await;
}
