use std::sync::Arc;

use esteira_store::ports::{Commit, Condition, Store, Write};
use esteira_store::{Order, PageRequest};
use futures_util::future::join_all;

use super::{BY_LABEL, Crate, change, problems, remove};
use crate::support::World;
use crate::support::dynamo::{Fault, Wire};
use crate::support::memory::MemoryStore;

async fn rows_and_counts_follow_their_record(world: &World) {
    let db = world.storage.platform();
    change(&db, 1, |it| (it.label, it.rows) = ("a".into(), vec![1, 2, 3])).await;
    change(&db, 1, |it| it.rows = vec![3, 4]).await;
    assert_eq!(db.all_rows(BY_LABEL.of("a")).await.unwrap(), [(3, 1), (4, 1)]);
    change(&db, 1, |it| it.label = "a/b".into()).await;
    assert_eq!((db.count(&BY_LABEL.of("a")).await.unwrap(), db.count(&BY_LABEL.of("a/b")).await.unwrap()), (0, 2));
    remove(&db, 1).await;
    assert_eq!(db.all_rows(BY_LABEL.of("a/b")).await.unwrap(), []);
}

async fn racing_changes_are_all_kept(world: &World) {
    let db = world.storage.platform();
    join_all((0..25).map(|row| change(&db, 1, move |it| it.rows.push(row)))).await;
    assert_eq!(db.count(&BY_LABEL.of("")).await.unwrap(), 25);
    assert_eq!(problems(world).await, [""; 0]);
    remove(&db, 1).await;
}

async fn merged_lists_page_by_number_and_by_cursor(world: &World) {
    let db = world.storage.platform();
    change(&db, 1, |it| (it.label, it.rows) = ("even".into(), (0..25).step_by(2).collect())).await;
    change(&db, 2, |it| (it.label, it.rows) = ("odd".into(), (1..25).step_by(2).collect())).await;
    let lists = [BY_LABEL.of("even"), BY_LABEL.of("odd")];
    let page = async |page, sort: &str, after| {
        let request = PageRequest { page: Some(page), size: Some(10), sort: Some(sort.into()), after };
        db.page(&lists, "n", &request).await.unwrap().map(|(row, _)| row)
    };
    let second = page(1, "n,asc", None).await;
    assert_eq!((second.content, second.total_elements, second.total_pages), ((10..20).collect(), 25, 3));
    let last = page(0, "n,asc", second.next).await;
    assert_eq!((last.content, last.next), ((20..25).collect(), None));
    assert_eq!(page(2, "n,desc", None).await.content, [4, 3, 2, 1, 0]);
    assert!(page(u32::MAX, "n", None).await.content.is_empty());
    let twice = [BY_LABEL.of("odd"), BY_LABEL.of("odd")];
    assert_eq!(db.rows(&twice, Order::Descending, 1, 2).await.unwrap(), [(21, 2), (19, 2)]);
    join_all([remove(&db, 1), remove(&db, 2)]).await;
}

async fn rows_beyond_one_commit_are_there_when_it_answers(world: &World) {
    let db = world.storage.platform();
    change(&db, 1, |it| it.rows = (0..1_200).collect()).await;
    assert_eq!(db.all_rows(BY_LABEL.of("")).await.unwrap().len(), 1_200);
    assert_eq!(problems(world).await, [""; 0]);
    remove(&db, 1).await;
    assert_eq!(db.count(&BY_LABEL.of("")).await.unwrap(), 0);
}

on_both_stores!(
    rows_and_counts_follow_their_record,
    racing_changes_are_all_kept,
    merged_lists_page_by_number_and_by_cursor,
    rows_beyond_one_commit_are_there_when_it_answers,
);

/// A world in which a crate of 150 rows was committed, and the store failed before any row was written.
async fn with_an_unapplied_outbox() -> World {
    let wire = Wire::new(0);
    let world = World::on(|_| Arc::new(wire.store())).await;
    let db = world.storage.platform();
    // The first fault only applies to batch reads, so the commit itself goes through.
    wire.script(&[&[Fault::Unprocessed][..], &[Fault::ServerError; 10]].concat());
    db.save(&db.draft(Crate { id: 1, rows: (0..150).collect(), ..Crate::default() })).await.unwrap();
    assert_eq!(db.all_rows(BY_LABEL.of("")).await.unwrap(), []);
    world
}

#[tokio::test(start_paused = true)]
async fn a_worker_applies_an_outbox_that_its_request_could_not() {
    let world = with_an_unapplied_outbox().await;
    world.pass(crate::support::MINUTE).await;
    assert_eq!(world.storage.platform().count(&BY_LABEL.of("")).await.unwrap(), 150);
    assert_eq!(problems(&world).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_late_outbox_does_not_bring_back_a_row_that_a_later_change_removed() {
    let world = with_an_unapplied_outbox().await;
    change(&world.storage.platform(), 1, |it| it.rows.truncate(149)).await;
    world.pass(crate::support::MINUTE).await;
    assert_eq!(world.storage.platform().all_rows(BY_LABEL.of("")).await.unwrap().last(), Some(&(148, 1)));
    assert_eq!(problems(&world).await, [""; 0]);
}

#[tokio::test]
async fn the_audit_notices_each_kind_of_damage() {
    let store = Arc::new(MemoryStore::default());
    let world = World::on(|_| store.clone()).await;
    change(&world.storage.platform(), 1, |it| it.rows = vec![1, 2]).await;
    let keys: Vec<_> = store.0.lock().keys().filter(|key| key.partition.contains("test-labels")).cloned().collect();
    let [counter, first, second] = keys.try_into().unwrap();
    let stray = esteira_store::ports::Key { sort: "/stray".into(), ..first.clone() };
    let any = Condition::Any;
    let damage = vec![
        Write::add(counter, 1),
        Write::delete(first, any),
        Write::put(second, any, "0"),
        Write::put(stray, any, "0"),
    ];
    store.commit(Commit::new(damage, world.clock.now()).unwrap()).await.unwrap();
    let found: Vec<_> = problems(&world).await.iter().map(|line| line.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(found, ["missing row", "stale row", "row without a record", "counter off by 1"]);
}
