//! How the DynamoDB adapter meets each fault.

use esteira_core::ErrorKind;
use esteira_store::ports::{Condition, Store, Write};

use super::store::{key, put, try_commit};
use crate::support::dynamo::{Fault, Wire};

/// The outcome of one commit that meets these faults, and how often it was applied.
async fn commit_through(faults: &[Fault]) -> (Option<ErrorKind>, i64) {
    let wire = Wire::new(0);
    let store = wire.store();
    wire.script(faults);
    let writes = [put(&key("p", "row"), Condition::Absent, "x"), Write::add(key("p", "count"), 1)];
    let outcome = try_commit(&store, &writes).await.err().map(|error| error.kind);
    wire.script(&[]);
    (outcome, store.get(&key("p", "count")).await.unwrap().map_or(0, |item| item.count))
}

#[tokio::test(start_paused = true)]
async fn a_commit_whose_answer_is_lost_succeeds_and_is_applied_once() {
    assert_eq!(commit_through(&[Fault::LostAnswer]).await, (None, 1));
    assert_eq!(
        commit_through(&[Fault::LostAnswer, Fault::InProgress, Fault::Throttled, Fault::LostAnswer]).await,
        (None, 1)
    );
}

#[tokio::test(start_paused = true)]
async fn a_conflict_is_the_callers_to_retry_only_when_no_attempt_is_in_doubt() {
    assert_eq!(commit_through(&[Fault::Throttled, Fault::Conflict]).await, (Some(ErrorKind::Contended), 0));
    assert_eq!(commit_through(&[Fault::LostAnswer, Fault::Conflict]).await, (None, 1));
    assert_eq!(commit_through(&[Fault::ServerError, Fault::Conflict]).await, (None, 1));
}

#[tokio::test(start_paused = true)]
async fn a_commit_that_never_gets_an_answer_is_unavailable_and_not_a_conflict() {
    assert_eq!(commit_through(&[Fault::LostAnswer; 500]).await, (Some(ErrorKind::Unavailable), 1));
}

#[tokio::test(start_paused = true)]
async fn unprocessed_keys_are_read_again() {
    let wire = Wire::new(0);
    let (store, keys) = (wire.store(), ["a", "b", "c", "d"].map(|sort| key("p", sort)));
    try_commit(&store, &keys.each_ref().map(|key| put(key, Condition::Any, "x"))).await.unwrap();
    wire.script(&[Fault::Unprocessed, Fault::Throttled, Fault::Unprocessed]);
    assert!(store.get_many(&keys).await.unwrap().iter().all(Option::is_some));
    assert_eq!(wire.calls(), 5);
}
