use std::sync::Arc;

use esteira_core::ErrorKind;
use esteira_store::ports::{Commit, Condition, Store, Write};
use esteira_store::{Adapters, Sequence, Storage, retry};

use super::{Crate, change, remove};
use crate::support::memory::{MemoryBlobs, MemoryStore};
use crate::support::{HOUR, World};

async fn a_large_value_is_kept_whole_and_leaves_no_blob_behind(world: &World) {
    let blobs = Arc::new(MemoryBlobs::default());
    let server = Adapters { blobs: blobs.clone(), ..world.adapters.clone() };
    let storage = Storage::open(server).await.unwrap();
    let (db, workers) = (storage.platform(), esteira_store::work::Workers::new(storage));
    let blobs_after_an_hour = async || {
        world.clock.advance(HOUR);
        for wake in workers.due(world.clock.now(), 100).await.unwrap() {
            workers.run(&wake.key).await.unwrap();
        }
        blobs.0.lock().len()
    };
    change(&db, 1, |it| it.filler = "a".repeat(1 << 20)).await;
    let mut stale = db.get::<Crate>(&1).await.unwrap().unwrap();
    change(&db, 1, |it| it.filler.push('b')).await;
    stale.filler.push('c');
    assert_eq!(db.save(&stale).await.unwrap_err().kind, ErrorKind::Contended);
    assert_eq!(blobs_after_an_hour().await, 1);
    assert!(db.get::<Crate>(&1).await.unwrap().unwrap().filler == "a".repeat(1 << 20) + "b");
    let noise = || (0..30_000).map(|_| esteira_core::random::bits().to_string()).collect::<String>();
    let mut expected = noise();
    change(&db, 1, |it| it.filler.clone_from(&expected)).await;
    assert_eq!(blobs.0.lock().len(), 2, "an unlike value takes a new blob");
    for at in [0, 500_000, 1_000_000] {
        expected.insert(at, 'x');
        change(&db, 1, |it| it.filler.clone_from(&expected)).await;
    }
    assert_eq!(blobs.0.lock().len(), 2, "a small change takes none");
    assert_eq!(blobs_after_an_hour().await, 1);
    let other_server = Storage::open(Adapters { blobs: blobs.clone(), ..world.adapters.clone() }).await.unwrap();
    assert!(other_server.platform().get::<Crate>(&1).await.unwrap().unwrap().filler == expected);
    change(&db, 1, |it| it.filler.clear()).await;
    assert_eq!(blobs_after_an_hour().await, 0);
    change(&db, 1, |it| it.filler = noise()).await;
    remove(&db, 1).await;
    assert_eq!(blobs_after_an_hour().await, 0);
}

async fn any_slice_of_a_sequence_is_read_across_its_chunks(world: &World) {
    const NUMBERS: Sequence<u32> = Sequence::new("test-numbers");
    let db = world.storage.platform();
    for chunk in [0..1, 1..8, 8..8, 8..20_000, 20_000..20_003] {
        let attempt = || async {
            let (mut tx, mut length) = (db.tx(), chunk.start);
            NUMBERS.append(&mut tx, "owner", &mut length, &chunk.clone().collect::<Vec<_>>());
            assert_eq!(length, chunk.end);
            tx.commit().await
        };
        retry(attempt).await.unwrap();
    }
    for (start, count) in [(0, 1), (0, 9), (1, 7), (5, 2), (7, 2), (19_999, 3), (20_002, 5), (30_000, 5)] {
        let expected: Vec<_> = (start..(start + count).min(20_003)).collect();
        assert_eq!(NUMBERS.slice(&db, "owner", start, count).await.unwrap(), expected);
    }
    assert!(NUMBERS.all(&db, "owner").await.unwrap().into_iter().eq(0..20_003));
}

on_both_stores!(
    a_large_value_is_kept_whole_and_leaves_no_blob_behind,
    any_slice_of_a_sequence_is_read_across_its_chunks
);

#[tokio::test]
async fn a_store_of_a_newer_format_is_refused() {
    let store = Arc::new(MemoryStore::default());
    let world = World::on(|_| store.clone()).await;
    let format = store.0.lock().keys().find(|key| key.partition.ends_with(":format")).unwrap().clone();
    let newer = vec![Write::put(format, Condition::Any, r#"{"version":2}"#)];
    store.commit(Commit::new(newer, world.clock.now()).unwrap()).await.unwrap();
    assert!(Storage::open(world.adapters).await.err().unwrap().to_string().contains("format version 2"));
}
