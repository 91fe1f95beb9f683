//! Errors that an agent reports, each sent until it is acknowledged, and one too large for a message.

use esteira_core::random;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::TICK;
use super::cluster::Cluster;
use crate::support::{Client, Firm, json};

const ERRORS: usize = 20;
const KINDS: [&str; 2] = ["timeout", "refused"];

pub async fn play(cluster: &Cluster, agent: &Client) {
    let send = async |number: usize| {
        sleep(TICK * random::below(100) as u32).await;
        let (now, extra) =
            (cluster.world.clock.now(), json!({"page": "x".repeat(if number == 0 { 110_000 } else { 1 })}));
        let event = |kind: &str| {
            let id = format!("{kind}-{number}");
            let payload = json!({"event_id": id, "timestamp": now, "type": "error", "message": kind, "extra": extra});
            json!({"type": "event", "payload": payload})
        };
        let envelope = json!({"sdk": {"name": "test", "version": "1"}, "sent_at": now, "items": KINDS.map(event)});
        assert_eq!(cluster.insist(agent, "POST", "/v1/ingest", envelope).await.is(202)["accepted"], KINDS.len());
    };
    join_all((0..ERRORS).map(send)).await;
}

pub async fn check(firm: &Firm<'_>) {
    let counts: Vec<_> =
        firm.admin.all("/api/a/issues").await.into_iter().map(|mut it| it["occurrences"].take()).collect();
    assert_eq!(counts, [ERRORS; KINDS.len()]);
    let told = firm.admin.all("/api/a/events").await.iter().filter(|event| event["type"] == "issue.opened").count();
    assert_eq!(told, KINDS.len());
}
