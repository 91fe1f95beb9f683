use std::sync::Arc;

use esteira_core::Error;
use esteira_store::{Consumers, Message, Storage};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::support::{Backend, MINUTE, World};

#[derive(Serialize, Deserialize)]
struct Note(String);

impl Message for Note {
    const KIND: &'static str = "note";
}

/// `deliver` hands all that is ready to the consumers, and makes what they failed ready again.
pub async fn messages_arrive_whole_and_only_failed_ones_return(storage: &Storage, deliver: impl AsyncFn(&Consumers)) {
    let (arrived, poisoned) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(true)));
    let (log, poison) = (arrived.clone(), poisoned.clone());
    let consumers = Consumers::new(storage.clone()).on(move |_, notes: Vec<Note>| {
        let fails = *poison.lock() && notes.iter().any(|note| note.0 == "poison");
        log.lock().extend(notes.into_iter().map(|note| note.0).filter(|_| !fails));
        async move { if fails { Err(Error::internal("poisoned")) } else { Ok(()) } }
    });
    // Characters that SQS refuses, a text that triples when escaped, and one too large for any queue.
    let mut sent = ["\u{0}\u{fffe}\u{ffff}😀".to_owned(), "ç".repeat(99_000), "x".repeat(2 << 20)];
    for text in sent.iter().map(String::as_str).chain(["poison"]) {
        storage.platform().send(&Note(text.to_owned())).await.unwrap();
    }
    deliver(&consumers).await;
    let mut first = std::mem::take(&mut *arrived.lock());
    first.sort();
    sent.sort();
    assert!(first == sent, "{} of 3 messages arrived, or not as they were sent", first.len());
    *poisoned.lock() = false;
    deliver(&consumers).await;
    deliver(&consumers).await;
    assert_eq!(*arrived.lock(), ["poison"]);
}

#[tokio::test]
async fn the_local_queue_delivers() {
    let world = World::new(Backend::Sqlite).await;
    let deliver = async |consumers: &Consumers| {
        world.queue.deliver_batch(consumers).await.unwrap();
        world.clock.advance(MINUTE);
    };
    messages_arrive_whole_and_only_failed_ones_return(&world.storage, deliver).await;
}
