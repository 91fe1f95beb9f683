use futures_util::future::join_all;

use super::firm_and_agent;
use crate::support::{Answer, Client, Firm, Value, World, assert_has, column, json, text};

/// A claimed run, and where its items go.
struct Delivery<'a> {
    firm: Firm<'a>,
    agent: Client,
    id: String,
    path: String,
}

impl<'a> Delivery<'a> {
    /// Claimed through the contract's routes or, with `sdk_4`, through `/v1/runs`.
    async fn new(world: &'a World, sdk_4: bool) -> Self {
        let (firm, agent) = firm_and_agent(world).await;
        let id = firm.queue("fiscal", json!({})).await;
        agent.post(if sdk_4 { "/v1/runs/poll" } else { "/v1/tasks/poll" }, json!({})).await.ok();
        let path = format!("{}/{id}/items", if sdk_4 { "/v1/runs" } else { "/v1/tasks/runs" });
        Self { firm, agent, id, path }
    }

    async fn send(&self, items: impl IntoIterator<Item = Value>) -> Answer {
        self.agent.post(&self.path, json!({"items": items.into_iter().collect::<Vec<_>>()})).await
    }

    async fn show(&self, what: &str) -> Answer {
        self.firm.admin.get(&format!("/api/a/bot-runs/{}{what}", self.id)).await
    }

    async fn assert_counts(&self, [total, succeeded, failed, occurrence]: [u32; 4]) {
        let counts = json!({"itemsTotal": total, "itemsSucceeded": succeeded, "itemsFailed": failed, "itemsOccurrence": occurrence});
        assert_has(&self.show("").await.ok(), counts);
    }
}

fn item(id: impl ToString, seq: u32, status: &str) -> Value {
    json!({"id": id.to_string(), "seq": seq, "status": status})
}

fn with_payload(id: u32, payload: Value) -> Value {
    json!({"id": id.to_string(), "seq": id, "status": "succeeded", "payload": payload})
}

async fn a_repeated_id_is_ignored(world: &World) {
    let run = Delivery::new(world, false).await;
    let first = [item("a", 0, "failed"), item("b", 1, "occurrence"), item("a", 2, "succeeded")];
    assert_eq!(run.send(first).await.ok(), json!({"accepted": 2, "duplicates": 1}));
    assert_eq!(
        run.send([item("a", 3, "succeeded"), item("c", 4, "succeeded")]).await.ok(),
        json!({"accepted": 1, "duplicates": 1})
    );
    run.assert_counts([3, 1, 1, 1]).await;
    assert_has(
        &run.show("/items").await.ok()["content"][0],
        json!({"id": "a", "status": "failed", "message": null, "payload": null}),
    );
}

async fn for_newer_sdks_the_highest_seq_wins_in_the_ids_first_place(world: &World) {
    let run = Delivery::new(world, true).await;
    run.send([item("a", 0, "failed"), item("b", 1, "failed"), item("b", 2, "occurrence")]).await.ok();
    assert_eq!(
        run.send([item("a", 5, "succeeded"), item("b", 1, "failed")]).await.ok(),
        json!({"accepted": 1, "duplicates": 1})
    );
    assert_eq!(
        run.send([item("a", 5, "failed"), item("a", 4, "failed")]).await.ok(),
        json!({"accepted": 0, "duplicates": 2})
    );
    run.assert_counts([2, 1, 0, 1]).await;
    assert_has(
        &run.show("/items").await.ok()["content"],
        json!([item("a", 5, "succeeded"), item("b", 2, "occurrence")]),
    );

    for (version, status) in [("3.2.0", "failed"), ("3.3.0", "succeeded"), ("3.10.0", "succeeded")] {
        let id = run.firm.queue("fiscal", json!({})).await;
        run.agent.poll(json!({"instance": {"version": version}})).await;
        run.agent
            .post(
                &format!("/v1/tasks/runs/{id}/items"),
                json!({"items": [item("a", 0, "failed"), item("a", 1, "succeeded")]}),
            )
            .await
            .ok();
        assert_eq!(
            column(&run.firm.admin.get(&format!("/api/a/bot-runs/{id}/items")).await.ok(), "status"),
            json!([status])
        );
    }
}

async fn racing_batches_that_overlap_count_each_id_once(world: &World) {
    let run = Delivery::new(world, false).await;
    let receipts =
        join_all((0..8).map(|batch| run.send((batch * 10..batch * 10 + 20).map(|id| item(id, id, "succeeded"))))).await;
    assert_eq!(receipts.into_iter().map(|receipt| receipt.ok()["accepted"].as_u64().unwrap()).sum::<u64>(), 90);
    run.assert_counts([90, 90, 0, 0]).await;
    assert_eq!(run.show("/items?size=100").await.ok()["content"].as_array().unwrap().len(), 90);
}

async fn a_cancelled_run_still_accepts_items(world: &World) {
    let run = Delivery::new(world, false).await;
    run.firm.admin.post(&format!("/api/a/bot-runs/{}/cancel", run.id), json!({})).await.ok();
    run.send([item(1, 0, "succeeded")]).await.ok();
    run.assert_counts([1, 1, 0, 0]).await;
}

async fn the_batch_that_would_pass_ten_thousand_is_refused_whole(world: &World) {
    let run = Delivery::new(world, false).await;
    for batch in 0..20 {
        run.send((batch * 500..(batch * 500 + 500).min(9_999)).map(|id| item(id, id, "succeeded"))).await.ok();
    }
    run.send([item("a", 0, "failed"), item("b", 0, "failed")]).await.fails(429, "too_many_items");
    run.assert_counts([9_999, 9_999, 0, 0]).await;
    run.send([item("a", 0, "failed"), item(7, 0, "failed")]).await.ok();
    assert_eq!(run.send([item(7, 0, "failed")]).await.ok()["duplicates"], 1);
    assert_eq!(column(&run.show("/items?size=2&page=4999").await.ok(), "id"), json!(["9998", "a"]));
    run.agent.post(&format!("/v1/runs/{}/items", run.id), json!({"items": [item("b", 0, "failed")]})).await.ok();
}

async fn a_refused_batch_stores_nothing_and_shows_on_the_run(world: &World) {
    let run = Delivery::new(world, false).await;
    let large = || (0..100).map(|id| with_payload(id, json!({"text": "ç".repeat(16_384 - 11)})));
    run.send(large()).await.is(413);
    run.send([]).await.is(422);
    run.send((0..501).map(|id| item(id, id, "failed"))).await.is(422);
    run.send([item(1, 0, "failed"), with_payload(2, json!({"text": "x".repeat(16_384 - 10)}))]).await.is(422);
    run.send([json!({"id": "1", "seq": 0, "status": "failed", "message": "x".repeat(2_101)})]).await.is(422);
    assert_has(&run.show("").await.ok(), json!({"itemsTotal": 0, "refusedItemBatches": 5}));
    assert!(text(&run.show("/logs").await.ok()["content"][0]["message"]).contains("1 MB"));
    run.agent.post(&format!("/v1/runs/{}/items", run.id), json!({"items": large().collect::<Vec<_>>()})).await.ok();
    assert!(
        run.show("/items?size=1&page=99").await.ok()["content"][0]["payload"] == large().next().unwrap()["payload"]
    );
}

async fn pythons_nan_and_infinity_are_read_as_null(world: &World) {
    let run = Delivery::new(world, true).await;
    let body =
        r#"{"items": [{"id": "NaN", "seq": 0, "status": "succeeded", "payload": {"a": NaN, "b": [-Infinity, 1.10]}}]}"#;
    run.agent.send("POST", &run.path, body).await.ok();
    let stored = run.show("/items").await.ok()["content"][0].take();
    assert_eq!(
        (text(&stored["id"]), stored["payload"].to_string()),
        ("NaN".into(), r#"{"a":null,"b":[null,1.10]}"#.into())
    );
}

fn read_csv(bytes: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(delimiter)
        .from_reader(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap());
    reader.into_deserialize().map(Result::unwrap).collect()
}

async fn an_export_holds_no_formula_and_loses_no_digit(world: &World) {
    let run = Delivery::new(world, true).await;
    let key = "35270112345678000190550010000001231000001234";
    let payloads = [
        json!({"=name": "=1+1", "amount": -1.5}),
        json!({"=name": " @x;\"y\"\n+z", "cnpj": "01234567000189", "key": key, "list": [1]}),
    ];
    run.send([with_payload(1, payloads[0].clone()), with_payload(2, payloads[1].clone())]).await.ok();
    run.send([json!({"id": "-3", "seq": 3, "status": "failed", "message": "não"})]).await.ok();
    let answer = run.show("/items/export").await;
    assert_eq!(answer.headers["content-disposition"], "attachment");
    let expected = [
        [
            "id",
            "status",
            "message",
            "ts",
            "payload.=name",
            "payload.amount",
            "payload.cnpj",
            "payload.key",
            "payload.list",
        ],
        ["1", "succeeded", "", "", "'=1+1", "-1.5", "", "", ""],
        ["2", "succeeded", "", "", "' @x;\"y\"\n+z", "", "'01234567000189", &format!("'{key}"), "[1]"],
        ["'-3", "failed", "não", "", "", "", "", "", ""],
    ];
    assert_eq!(read_csv(&answer.bytes, b','), expected);
    let part = read_csv(&run.show("/items/export?dialect=semicolon&limit=1").await.bytes, b';');
    assert_eq!(part[1..], [["1", "succeeded", "", "", "'=1+1", "-1,5"]]);
}

async fn an_export_keeps_keys_beyond_its_columns(world: &World) {
    let run = Delivery::new(world, true).await;
    for batch in [0..150, 150..300] {
        run.send(batch.map(|id| with_payload(id, json!({format!("k{id:03}"): "x".repeat(15_000)})))).await.ok();
    }
    let rows = read_csv(&run.show("/items/export").await.bytes, b',');
    assert_eq!((rows.len(), rows[0].len(), rows[0][204].as_str()), (301, 205, "payload"));
    assert!(rows[300][204] == format!(r#"{{"k299":"{}"}}"#, "x".repeat(15_000)));
}

on_both_stores!(
    a_repeated_id_is_ignored,
    for_newer_sdks_the_highest_seq_wins_in_the_ids_first_place,
    racing_batches_that_overlap_count_each_id_once,
    a_cancelled_run_still_accepts_items,
    the_batch_that_would_pass_ten_thousand_is_refused_whole,
    a_refused_batch_stores_nothing_and_shows_on_the_run,
    pythons_nan_and_infinity_are_read_as_null,
    an_export_holds_no_formula_and_loses_no_digit,
    an_export_keeps_keys_beyond_its_columns,
);
