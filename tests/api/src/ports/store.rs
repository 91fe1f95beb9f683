use std::sync::Arc;

use esteira_core::{ErrorKind, Result};
use esteira_store::ports::{Action, Commit, Condition, Key, Query, Store, Version, Write, limits};
use esteira_store::retry;
use futures_util::future::join_all;
use jiff::Timestamp;

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

pub fn key(partition: &str, sort: &str) -> Key {
    Key { partition: partition.into(), sort: sort.into() }
}

pub fn put(key: &Key, condition: Condition, value: &str) -> Write {
    Write::put(key.clone(), condition, value.to_owned())
}

pub async fn try_commit(store: &dyn Store, writes: &[Write]) -> Result<Version> {
    let commit = Commit::new(writes.to_vec(), NOW)?;
    let version = commit.version();
    store.commit(commit).await.map(|()| version)
}

/// A store may report a conflict where there is none, so whatever should succeed is retried.
async fn commit(store: &dyn Store, writes: &[Write]) -> Version {
    retry(|| try_commit(store, writes)).await.unwrap()
}

async fn assert_refused(store: &dyn Store, writes: &[Write]) {
    assert_eq!(try_commit(store, writes).await.unwrap_err().kind, ErrorKind::Contended);
}

async fn value(store: &dyn Store, key: &Key) -> Option<String> {
    store.get(key).await.unwrap().map(|item| String::from_utf8(item.value.into()).unwrap())
}

async fn sorts(store: &dyn Store, query: Query) -> Vec<String> {
    store.query(&query).await.unwrap().rows.into_iter().map(|(sort, _)| sort).collect()
}

async fn a_row_changes_only_from_the_version_that_was_read(store: Arc<dyn Store>) {
    let (store, row) = (&*store, key("p", "s"));
    assert_refused(store, &[put(&row, Condition::Is(Version(1)), "none yet")]).await;
    let first = commit(store, &[put(&row, Condition::Absent, "one")]).await;
    assert_eq!(store.get(&row).await.unwrap().unwrap().version, first);
    assert_refused(store, &[put(&row, Condition::Absent, "again")]).await;
    let second = commit(store, &[put(&row, Condition::Is(first), "two")]).await;
    assert_refused(store, &[put(&row, Condition::Is(first), "stale")]).await;
    assert_refused(store, &[Write::delete(row.clone(), Condition::Is(first))]).await;
    assert_eq!(value(store, &row).await.as_deref(), Some("two"));
    commit(store, &[Write::delete(row.clone(), Condition::Is(second))]).await;
    assert_eq!(value(store, &row).await, None);
    commit(store, &[Write::delete(row, Condition::Any)]).await;
}

async fn one_failed_condition_stops_the_whole_commit(store: Arc<dyn Store>) {
    let (store, [taken, free, doomed, counter]) = (&*store, ["a", "b", "c", "d"].map(|sort| key("p", sort)));
    commit(store, &[put(&taken, Condition::Any, "old"), put(&doomed, Condition::Any, "kept")]).await;
    let others = [put(&free, Condition::Absent, "new"), Write::delete(doomed, Condition::Any), Write::add(counter, 1)];
    assert_refused(store, &[&others[..], &[put(&taken, Condition::Absent, "new")]].concat()).await;
    assert_eq!(sorts(store, Query::all("p".into(), 10)).await, ["a", "c"]);
    assert_eq!(value(store, &taken).await.as_deref(), Some("old"));
}

async fn of_many_writers_of_one_version_exactly_one_wins(store: Arc<dyn Store>) {
    let (row, counter) = (key("p", "row"), key("p", "counter"));
    let version = commit(&*store, &[put(&row, Condition::Absent, "0")]).await;
    let writes = [put(&row, Condition::Is(version), "1"), Write::add(counter.clone(), 1)];
    let outcomes = join_all((0..50).map(|_| try_commit(&*store, &writes))).await;
    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1);
    assert_eq!(store.get(&counter).await.unwrap().unwrap().count, 1);
}

async fn concurrent_adds_all_count_once(store: Arc<dyn Store>) {
    let adds: Vec<_> = (1..=100).map(|by| [Write::add(key("p", "n"), if by % 2 == 0 { by } else { -1 })]).collect();
    join_all(adds.iter().map(|add| commit(&*store, add))).await;
    assert_eq!(store.get(&key("p", "n")).await.unwrap().unwrap().count, 2_550 - 50);
}

async fn an_increment_answers_its_count(store: Arc<dyn Store>) {
    assert_eq!(store.increment(&key("p", "n"), 2, NOW).await.unwrap(), 2);
    assert_eq!(store.increment(&key("p", "n"), 3, NOW).await.unwrap(), 5);
    let item = store.get(&key("p", "n")).await.unwrap().unwrap();
    assert_eq!((item.count, item.expires), (5, Some(NOW.as_second())));
}

async fn an_expired_row_counts_as_absent(store: Arc<dyn Store>) {
    let expiring = |sort, expires| Write {
        key: key("p", sort),
        condition: Condition::Absent,
        action: Action::Put { value: "x".into(), expires: Some(NOW.as_second() + expires) },
    };
    commit(&*store, &[expiring("past", 0), expiring("future", 1)]).await;
    assert_refused(&*store, &[put(&key("p", "future"), Condition::Absent, "y")]).await;
    commit(&*store, &[put(&key("p", "past"), Condition::Absent, "y")]).await;
    assert_eq!(store.get(&key("p", "past")).await.unwrap().unwrap().expires, None);
}

async fn a_query_keeps_to_its_partition_range_and_direction(store: Arc<dyn Store>) {
    let (store, all) = (&*store, ["B", "a", "a/1", "ab", "b", "ç", "😀"]);
    let rows = all.map(|sort| key("p", sort)).into_iter().chain([key("o", "a"), key("p/", "a"), key("pa", "a")]);
    commit(store, &rows.map(|key| put(&key, Condition::Any, "x")).collect::<Vec<_>>()).await;
    let whole = Query::all("p".into(), 100);
    let ranged = Query { range: Some("a".into()..="b".into()), ..whole.clone() };
    assert_eq!(sorts(store, whole.clone()).await, all);
    assert_eq!(sorts(store, ranged.clone()).await, ["a", "a/1", "ab", "b"]);
    assert_eq!(sorts(store, Query { after: Some("a".into()), limit: 2, ..ranged.clone() }).await, ["a/1", "ab"]);
    assert_eq!(sorts(store, Query { after: Some("ab".into()), descending: true, ..ranged }).await, ["a/1", "a"]);
    assert_eq!(sorts(store, Query { after: Some("c".into()), ..whole.clone() }).await, ["ç", "😀"]);
    assert_eq!(sorts(store, Query { descending: true, limit: 1, ..whole }).await, ["😀"]);
    assert!(!store.query(&Query::all("nothing".into(), 1)).await.unwrap().more);
}

async fn pages_end_near_a_megabyte_and_miss_nothing(store: Arc<dyn Store>) {
    let value = "x".repeat(300 << 10);
    let rows: Vec<_> = (0..10).map(|number| put(&key("p", &number.to_string()), Condition::Any, &value)).collect();
    commit(&*store, &rows).await;
    let (mut query, mut queried) = (Query::all("p".into(), 100), 0);
    loop {
        let page = store.query(&query).await.unwrap();
        assert!(page.rows.len() <= 4 && page.rows.iter().all(|(_, item)| item.value == value));
        (queried, query.after) = (queried + page.rows.len(), page.rows.last().map(|(sort, _)| sort.clone()));
        if !page.more {
            break;
        }
    }
    let mut scanned: Vec<Key> = Vec::new();
    loop {
        let page = store.scan(scanned.last()).await.unwrap();
        scanned.extend(page.rows.into_iter().map(|(key, _)| key));
        if !page.more {
            break;
        }
    }
    assert_eq!((queried, scanned.len()), (10, 10));
}

async fn a_value_may_grow_and_shrink(store: Arc<dyn Store>) {
    for size in [1, 5_000, 300_000, 2, 70_000] {
        commit(&*store, &[put(&key("p", "s"), Condition::Any, &"é".repeat(size / 2 + 1))]).await;
        assert_eq!(value(&*store, &key("p", "s")).await, Some("é".repeat(size / 2 + 1)));
    }
}

async fn a_batch_read_answers_every_key_in_order(store: Arc<dyn Store>) {
    let row = |number: usize| key(&format!("p{number}"), "s");
    let even: Vec<_> =
        (0..200).step_by(2).map(|number| put(&row(number), Condition::Any, &number.to_string())).collect();
    commit(&*store, &even).await;
    let wanted: Vec<_> = (0..250).rev().chain([4, 4]).collect();
    for _ in 0..4 {
        let found = store.get_many(&wanted.iter().map(|number| row(*number)).collect::<Vec<_>>()).await.unwrap();
        let expected =
            wanted.iter().map(|number| (number % 2 == 0 && *number < 200).then(|| number.to_string().into()));
        assert!(
            found
                .into_iter()
                .map(|item| item.map(|item| item.value))
                .eq(expected.collect::<Vec<Option<bytes::Bytes>>>())
        );
    }
    assert_eq!(store.get_many(&[]).await.unwrap(), []);
}

async fn a_commit_at_the_limits_is_taken(store: Arc<dyn Store>) {
    let longest = key(&"p".repeat(limits::PARTITION_KEY_BYTES), &"s".repeat(limits::SORT_KEY_BYTES));
    let room = limits::ITEM_BYTES - put(&longest, Condition::Any, "").size();
    commit(&*store, &[put(&longest, Condition::Absent, &"x".repeat(room))]).await;
    let row = |number: usize, value: &str| put(&key("p", &format!("{number:03}")), Condition::Absent, value);
    let value = "x".repeat(limits::COMMIT_BYTES / limits::COMMIT_WRITES - row(0, "").size());
    commit(&*store, &(0..limits::COMMIT_WRITES).map(|number| row(number, &value)).collect::<Vec<_>>()).await;
    assert_eq!(sorts(&*store, Query { descending: true, ..Query::all("p".into(), 1) }).await, ["099"]);
}

#[test]
fn a_commit_past_a_limit_cannot_be_made_for_any_store() {
    let rows = |count: usize, size: usize| -> Vec<_> {
        (0..count).map(|number| put(&key("p", &number.to_string()), Condition::Any, &"x".repeat(size))).collect()
    };
    let long_key = put(&key("p", &"s".repeat(1_025)), Condition::Any, "");
    let twice = vec![Write::add(key("p", "s"), 1); 2];
    for writes in [rows(0, 1), rows(101, 1), rows(1, 400 << 10), rows(11, 390 << 10), vec![long_key], twice] {
        assert_eq!(Commit::new(writes, NOW).unwrap_err().kind, ErrorKind::Internal);
    }
}

macro_rules! on_every_store {
    ($($test:ident),+ $(,)?) => {
        on_every_store!(@ sqlite, |path| esteira_embedded::SqliteStore::open(path).unwrap(), $($test),+);
        on_every_store!(@ dynamo, |_| crate::support::dynamo::Wire::new(3).store(), $($test),+);
        on_every_store!(@ memory, |_| crate::support::memory::MemoryStore::default(), $($test),+);
    };
    (@ $module:ident, $open:expr, $($test:ident),+) => {
        mod $module {$(
            #[tokio::test]
            async fn $test() {
                let (folder, open): (_, fn(&std::path::Path) -> _) = (tempfile::TempDir::new().unwrap(), $open);
                super::$test(std::sync::Arc::new(open(&folder.path().join("store")))).await;
            }
        )+}
    };
}

on_every_store!(
    a_row_changes_only_from_the_version_that_was_read,
    one_failed_condition_stops_the_whole_commit,
    of_many_writers_of_one_version_exactly_one_wins,
    concurrent_adds_all_count_once,
    an_increment_answers_its_count,
    an_expired_row_counts_as_absent,
    a_query_keeps_to_its_partition_range_and_direction,
    pages_end_near_a_megabyte_and_miss_nothing,
    a_value_may_grow_and_shrink,
    a_batch_read_answers_every_key_in_order,
    a_commit_at_the_limits_is_taken,
);
