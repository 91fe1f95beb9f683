mod client;
pub mod dynamo;
mod firm;
mod mail;
pub mod memory;
pub mod models;
mod world;

pub use client::{Answer, Client};
pub use firm::Firm;
pub use serde_json::{Value, json};
pub use world::{ADMIN_EMAIL, Backend, PASSWORD, Wakes, World};

pub const SECOND: std::time::Duration = std::time::Duration::from_secs(1);
pub const MINUTE: std::time::Duration = std::time::Duration::from_secs(60);
pub const HOUR: std::time::Duration = std::time::Duration::from_secs(3_600);

/// Run each `async fn(&World)` on SQLite and on a DynamoDB that misbehaves, then audit the store that it leaves.
/// A function that is not listed is dead code, which fails CI.
macro_rules! on_both_stores {
    ($($test:ident),+ $(,)?) => {
        on_both_stores!(@ sqlite, Sqlite, $($test),+);
        on_both_stores!(@ dynamo, Dynamo, $($test),+);
    };
    (@ $module:ident, $backend:ident, $($test:ident),+) => {
        mod $module {$(
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn $test() {
                let world = $crate::support::World::new($crate::support::Backend::$backend).await;
                Box::pin(super::$test(&world)).await;
                world.assert_consistent().await;
            }
        )+}
    };
}

/// One field of each row of an array or a page.
pub fn column(rows: &Value, field: &str) -> Value {
    let rows = rows.get("content").unwrap_or(rows);
    rows.as_array().expect("a list").iter().map(|row| row[field].clone()).collect()
}

pub fn retry_path(jobs: &Value) -> String {
    format!("/api/a/instances/failed-jobs/{}/retry", text(&jobs[0]["id"]))
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

/// Every member of `expected` is in `actual`, at any depth. Arrays match in length and order.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn holds(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(all), Value::Object(some)) => {
                some.iter().all(|(key, value)| all.get(key).is_some_and(|found| holds(found, value)))
            }
            (Value::Array(all), Value::Array(some)) => {
                all.len() == some.len() && all.iter().zip(some).all(|(found, value)| holds(found, value))
            }
            _ => actual == expected,
        }
    }
    assert!(holds(actual, &expected), "expected {expected:#}\nin {actual:#}");
}
