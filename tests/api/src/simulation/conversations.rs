//! Instances that reach each other: by a call, through jobs, by a thrown message and by a signal.

use esteira_core::random;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::TICK;
use super::cluster::Cluster;
use crate::support::models::{count, event, extensions, process, retry_cycle, started_by};
use crate::support::{Firm, json, text};

const ORDERS: usize = 3;
/// An order, the process that it calls, the clerk that its message starts, and the witness that its signal starts.
const INSTANCES_AN_ORDER: usize = 4;

/// Each order tells a new clerk, who answers. Then its signal is heard by one tally and starts one witness.
pub async fn prepare(firm: &Firm<'_>) -> String {
    let (catch, throw) = ("intermediateCatchEvent", "intermediateThrowEvent");
    let job = |id| count(id, r#"flowable:async="true""#, &extensions(&retry_cycle("R9/PT1S")));
    let call = extensions(r#"<flowable:in source="n"/><flowable:out source="n"/>"#);
    let order = [
        format!(r#"<callActivity id="call" calledElement="twice">{call}</callActivity>"#),
        event(throw, "ask", "message", "question"),
        event(catch, "hear", "message", "answer"),
        event(throw, "tell", "signal", "done"),
    ];
    firm.deploy(process("twice", &(job("a") + &job("b")), &["start a b end"])).await;
    firm.deploy(process("order", &order.concat(), &["start call ask hear tell end"])).await;
    let clerk = process("clerk", &event(throw, "reply", "message", "answer"), &["start reply end"]);
    firm.deploy(started_by(clerk, r#"<messageEventDefinition messageRef="question"/>"#)).await;
    let witness = process("witness", "", &["start end"]);
    firm.deploy(started_by(witness, r#"<signalEventDefinition signalRef="done"/>"#)).await;
    let tally = event(catch, "hear", "signal", "done") + &count("count", "", "");
    firm.launch(process("tally", &tally, &["start hear count hear"]), json!({"n": 0})).await
}

pub async fn play(cluster: &Cluster, firm: &Firm<'_>) {
    let send = async |number: usize| {
        sleep(TICK * random::below(80) as u32).await;
        let start = json!({"definitionKey": "order", "businessKey": number.to_string(), "variables": {"n": 0}});
        let sender = firm.admin.with_header("idempotency-key", &format!("order-{number}"));
        cluster.insist(&sender, "POST", "/api/a/instances", start).await.is(201);
    };
    join_all((0..ORDERS).map(send)).await;
}

pub async fn have_ended(firm: &Firm<'_>) -> bool {
    firm.admin.all("/api/a/history/instances").await.len() >= ORDERS * INSTANCES_AN_ORDER
}

pub async fn check(firm: &Firm<'_>, tally: &str) {
    let ended = firm.admin.all("/api/a/history/instances").await;
    for key in ["order", "twice", "clerk", "witness"] {
        assert_eq!(ended.iter().filter(|it| it["definitionKey"] == key).count(), ORDERS, "instances of {key}");
    }
    for order in ended.iter().filter(|it| it["definitionKey"] == "order") {
        assert_eq!(firm.instance(&text(&order["id"])).await["variables"]["n"], 2, "a job was lost or doubled");
    }
    assert_eq!(firm.instance(tally).await["variables"]["n"], ORDERS, "a signal was lost or doubled");
    assert_eq!((firm.admin.all("/api/a/instances").await.len(), firm.failed_jobs().await), (1, json!([])));
}
