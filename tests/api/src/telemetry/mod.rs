//! `/v1/ingest`, and what becomes of each kind of item.

mod counting;
mod grouping;
mod ingest;
mod issues;
mod monitors;
mod transactions;

use std::time::Duration;

use esteira_core::random;
use jiff::Timestamp;

use crate::support::{Client, Firm, Value, World, json, text};

/// A tenant with the bot `fiscal`.
struct Scene<'a> {
    world: &'a World,
    firm: Firm<'a>,
    bot: Client,
}

impl<'a> Scene<'a> {
    async fn new(world: &'a World) -> Self {
        Self::of(world, "acme").await
    }

    async fn of(world: &'a World, slug: &'static str) -> Self {
        let firm = Firm::new(world, slug).await;
        Self { world, bot: firm.bot("fiscal").await, firm }
    }

    fn now(&self) -> Timestamp {
        self.world.clock.now()
    }

    /// An error that happens now, under a new id.
    fn event(&self, fields: Value) -> Value {
        item("event", json!({"event_id": new_id(), "timestamp": self.now(), "type": "error"}), fields)
    }

    fn error(&self, message: &str) -> Value {
        self.event(json!({"message": message}))
    }

    /// One that ends now.
    fn transaction(&self, name: &str, milliseconds: u64, fields: Value) -> Value {
        let (start, end) = (self.now() - Duration::from_millis(milliseconds), self.now());
        let usual =
            json!({"event_id": new_id(), "name": name, "status": "ok", "start_timestamp": start, "timestamp": end});
        item("transaction", usual, fields)
    }

    fn check_in(&self, status: &str, fields: Value) -> Value {
        item("check_in", json!({"monitor": "backup", "status": status, "timestamp": self.now()}), fields)
    }

    /// Have them all accepted and digested.
    async fn send(&self, items: impl IntoIterator<Item = Value>) {
        queue(&self.bot, &Vec::from_iter(items)).await;
        self.world.settle().await;
    }

    async fn get(&self, path: &str) -> Value {
        self.firm.admin.get(&format!("/api/a/{path}")).await.ok()
    }

    async fn list(&self, path: &str) -> Value {
        self.get(path).await["content"].take()
    }

    /// The path of a list's first row, as `get` takes it.
    async fn first(&self, list: &str) -> String {
        format!("{list}/{}", text(&self.list(list).await[0]["id"]))
    }

    /// The data of the domain events of one type, newest first.
    async fn told(&self, kind: &str) -> Value {
        let events = self.list("events?size=100").await;
        events.as_array().unwrap().iter().filter(|it| it["type"] == kind).map(|it| it["data"].clone()).collect()
    }
}

fn new_id() -> String {
    format!("{:032x}", random::bits())
}

fn item(kind: &str, mut payload: Value, fields: Value) -> Value {
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"type": kind, "payload": payload})
}

fn envelope(items: &[Value]) -> Value {
    json!({"sdk": {"name": "hobots", "version": "2.0.0"}, "sent_at": "2027-01-15T05:00:00-03:00", "items": items})
}

/// Have them all accepted, and leave them in the queue.
async fn queue(bot: &Client, items: &[Value]) {
    for some in items.chunks(50) {
        assert_eq!(
            bot.post("/v1/ingest", envelope(some)).await.is(202),
            json!({"accepted": some.len(), "rejected": []})
        );
    }
}
