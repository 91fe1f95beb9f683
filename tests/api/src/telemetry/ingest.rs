use super::{Scene, envelope, item, queue};
use crate::support::{HOUR, MINUTE, Value, World, assert_has, column, json};

on_both_stores!(
    an_envelope_holds_one_to_fifty_items,
    a_bad_envelope_is_422_with_details,
    a_body_may_have_one_megabyte_and_no_more,
    every_answer_has_open_cors,
    a_disabled_bot_is_refused,
    a_bad_item_is_reported_and_its_neighbours_are_kept,
    an_item_at_its_limits_is_accepted,
    events_that_open_no_issue_are_accepted_and_dropped,
    the_first_sdk_names_the_type_level,
    pythons_non_finite_numbers_are_null_and_long_numbers_keep_their_digits,
    odd_values_never_leave_a_message_in_the_queue,
    a_heartbeat_puts_its_instance_online_by_the_servers_clock,
    one_tenant_sees_nothing_of_anothers,
);

const MB: usize = 1 << 20;

async fn an_envelope_holds_one_to_fifty_items(world: &World) {
    let scene = Scene::new(world).await;
    for (count, status) in [(0, 422), (1, 202), (50, 202), (51, 422)] {
        let items: Vec<_> = (0..count).map(|_| scene.error("falhou")).collect();
        scene.bot.post("/v1/ingest", envelope(&items)).await.is(status);
    }
    world.settle().await;
    assert_has(&scene.list("issues").await, json!([{"occurrences": 51}]));
}

async fn a_bad_envelope_is_422_with_details(world: &World) {
    let scene = Scene::new(world).await;
    for (field, value) in [("sdk", Value::Null), ("sent_at", json!("2027-01-15T05:00:00")), ("items", json!({}))] {
        let mut body = envelope(&[scene.error("falhou")]);
        body[field] = value;
        let refusal = scene.bot.post("/v1/ingest", body).await.is(422);
        assert!(refusal["error"].is_string());
        assert_has(&refusal["details"], json!([{"field": field}]));
    }
}

async fn a_body_may_have_one_megabyte_and_no_more(world: &World) {
    let scene = Scene::new(world).await;
    let of_size = |size: usize| {
        let padded = |length| envelope(&[scene.event(json!({"extra": {"dump": "x".repeat(length)}}))]).to_string();
        padded(size - padded(0).len())
    };
    scene.bot.send("POST", "/v1/ingest", of_size(MB + 1)).await.fails(413, "body_too_large");
    assert_eq!(scene.bot.send("POST", "/v1/ingest", of_size(MB)).await.is(202)["accepted"], 1);
    world.settle().await;
    assert_has(&scene.list("issues").await, json!([{"occurrences": 1}]));
}

async fn every_answer_has_open_cors(world: &World) {
    let scene = Scene::new(world).await;
    let (good, forger) = (envelope(&[scene.error("falhou")]).to_string(), format!("hb_{}", "0".repeat(64)));
    let (bot, anyone, forger) = (&scene.bot, &world.anyone, world.anyone.with_token(&forger.into()));
    for (client, method, body, status) in [
        (bot, "POST", good.clone(), 202),
        (anyone, "OPTIONS", String::new(), 204),
        (bot, "POST", "{".into(), 400),
        (anyone, "POST", good.clone(), 401),
        (&forger, "POST", good, 401),
        (bot, "GET", String::new(), 405),
        (bot, "POST", " ".repeat(MB + 1), 413),
        (bot, "POST", "{}".into(), 422),
    ] {
        let answer = client.send(method, "/v1/ingest", body).await;
        assert_eq!(answer.status, status);
        assert_eq!(answer.headers["access-control-allow-origin"], "*", "{status}");
        assert_eq!(answer.headers["cache-control"], "no-store");
        assert_eq!(answer.json["error"].is_string(), status >= 400);
        assert!(answer.headers.get("content-length").is_none_or(|length| *length == answer.bytes.len().to_string()));
    }
    let allowed = anyone.send("OPTIONS", "/v1/ingest", "").await.headers;
    assert!(allowed["access-control-allow-methods"].to_str().unwrap().contains("POST"));
    assert!(allowed["access-control-allow-headers"].to_str().unwrap().contains("Authorization"));
    assert!(!anyone.get("/v1/health").await.headers.contains_key("access-control-allow-origin"));
}

async fn a_disabled_bot_is_refused(world: &World) {
    let scene = Scene::new(world).await;
    scene.send([scene.error("falhou")]).await;
    scene.firm.admin.patch("/api/a/bots/fiscal", json!({"enabled": false})).await.ok();
    world.pass(MINUTE).await;
    scene.bot.post("/v1/ingest", envelope(&[scene.error("falhou")])).await.is(401);
}

async fn a_bad_item_is_reported_and_its_neighbours_are_kept(world: &World) {
    let scene = Scene::new(world).await;
    let step = json!({"start_timestamp": scene.now(), "timestamp": scene.now()});
    let beat = |fields| item("heartbeat", json!({"instance_id": "a", "timestamp": scene.now()}), fields);
    let bad = [
        ("event_id", scene.event(json!({"event_id": ""}))),
        ("event_id", scene.event(json!({"event_id": "x".repeat(65)}))),
        ("timestamp", scene.event(json!({"timestamp": "2027-01-15T05:00:00"}))),
        ("type", scene.event(json!({"type": null}))),
        ("type", scene.event(json!({"type": "loud"}))),
        ("fingerprint", scene.event(json!({"fingerprint": vec!["a"; 11]}))),
        ("breadcrumbs", scene.event(json!({"breadcrumbs": vec![json!({}); 101]}))),
        ("name", scene.transaction("", 1, json!({}))),
        ("steps", scene.transaction("run", 1, json!({"steps": vec![&step; 201]}))),
        ("spans", scene.transaction("run", 1, json!({"spans": vec![&step; 201]}))),
        ("interval_ms", beat(json!({}))),
        ("interval_ms", beat(json!({"interval_ms": -1}))),
        ("status", scene.check_in("missed", json!({}))),
        ("schedule", scene.check_in("ok", json!({"schedule": "0 0 30 2 *"}))),
        ("timezone", scene.check_in("ok", json!({"schedule": "@daily", "timezone": "Mars/Base"}))),
    ];
    for (field, item) in bad {
        let receipt = scene.bot.post("/v1/ingest", envelope(&[scene.error("falhou"), item])).await.is(202);
        let rejected = json!([{"index": 1, "code": "validation_failed", "details": [{"field": field}]}]);
        assert_has(&receipt, json!({"accepted": 1, "rejected": rejected}));
    }
    let shapeless = [json!(7), json!({"type": "log", "payload": {}}), json!({"type": "event", "payload": []})];
    let receipt = scene.bot.post("/v1/ingest", envelope(&shapeless)).await.is(202);
    assert_eq!((&receipt["accepted"], column(&receipt["rejected"], "index")), (&json!(0), json!([0, 1, 2])));
    world.settle().await;
    assert_has(&scene.list("issues").await, json!([{"occurrences": 15}]));
}

async fn an_item_at_its_limits_is_accepted(world: &World) {
    let scene = Scene::new(world).await;
    let crumbs = vec![json!({"message": "passo"}); 100];
    let fields = json!({"event_id": "ç".repeat(64), "fingerprint": vec!["a"; 10], "breadcrumbs": crumbs, "message": "ã".repeat(9_000)});
    let steps = vec![json!({"start_timestamp": scene.now(), "timestamp": scene.now()}); 200];
    scene.send([scene.event(fields), scene.transaction(&"é".repeat(500), 1, json!({"steps": steps}))]).await;
    let events = scene.get(&format!("{}/events", scene.first("issues").await)).await;
    assert_has(&events, json!([{"message": "ã".repeat(8_192), "breadcrumbs": crumbs}]));
    assert_has(&scene.list("issues").await, json!([{"title": "ã".repeat(255)}]));
    assert_has(&scene.list("transactions").await, json!([{"name": "é".repeat(500)}]));
}

async fn events_that_open_no_issue_are_accepted_and_dropped(world: &World) {
    let scene = Scene::new(world).await;
    let types = ["fatal", "error", "warning", "success", "info", "debug"];
    for kind in types {
        scene.send([scene.event(json!({"type": kind, "message": "aviso"}))]).await;
        world.pass(MINUTE).await;
    }
    assert_eq!(column(&scene.list("issues").await, "level"), json!(["warning", "error", "fatal"]));
}

async fn the_first_sdk_names_the_type_level(world: &World) {
    let scene = Scene::new(world).await;
    scene.send([item("event", json!({"event_id": "1", "timestamp": scene.now()}), json!({"level": "fatal"}))]).await;
    assert_has(&scene.list("issues").await, json!([{"level": "fatal", "title": "Evento sem mensagem"}]));
}

async fn pythons_non_finite_numbers_are_null_and_long_numbers_keep_their_digits(world: &World) {
    let (scene, key) = (Scene::new(world).await, "35270112345678000190550010000000011000000017");
    let body = envelope(&[scene.event(json!({"extra": "EXTRA"}))]).to_string();
    let body = body.replace(r#""EXTRA""#, &format!(r#"{{"chave": {key}, "media": NaN, "valor": 0.10}}"#));
    assert_eq!(scene.bot.send("POST", "/v1/ingest", body).await.is(202)["accepted"], 1);
    world.settle().await;
    let events = scene.get(&format!("{}/events", scene.first("issues").await)).await;
    assert_eq!(events[0]["extra"].to_string(), format!(r#"{{"chave":{key},"media":null,"valor":0.10}}"#));
}

async fn odd_values_never_leave_a_message_in_the_queue(world: &World) {
    let (scene, text) = (Scene::new(world).await, "\0/%\u{1}\u{ffff}🦀");
    let (first, last) = ("-009999-01-03T00:00:00Z", "9999-12-30T00:00:00Z");
    let mut items = Vec::new();
    for (start, end) in [(first, last), (last, first)] {
        let step = json!({"start_timestamp": start, "timestamp": end});
        let beat = json!({"instance_id": text, "interval_ms": 1e300, "timestamp": end});
        items.extend([
            scene.event(json!({"event_id": format!("{text}{end}"), "timestamp": end, "message": text})),
            scene.transaction(text, 0, json!({"start_timestamp": start, "timestamp": end, "steps": [step]})),
            scene.check_in("error", json!({"monitor": text, "timestamp": end, "duration_ms": 1e300})),
            item("heartbeat", beat, json!({"machine": {"a": {"b": 1}}})),
        ]);
    }
    let too_deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let unstorable = [json!({"a": too_deep}), json!({"a": {"b": 1, "$serde_json::private::Number": "x"}})];
    items.extend(unstorable.map(|extra| scene.event(json!({"extra": extra}))));
    let receipt = json!({"accepted": 8, "rejected": [{"code": "nested_too_deep"}, {"code": "reserved_text"}]});
    assert_has(&scene.bot.post("/v1/ingest", envelope(&items)).await.is(202), receipt);
    world.settle().await;
    world.clock.advance(MINUTE);
    assert_eq!(world.queue.deliver_batch(&world.app.consumers).await.unwrap(), 0);
    assert_has(&scene.list("issues").await, json!([{"occurrences": 2}]));
    assert_has(&scene.list("transactions").await, json!([{"count": 2, "p50Ms": 0, "maxMs": u32::MAX}]));
    assert_has(&scene.list("monitors").await, json!([{"name": text}]));
    assert_has(&scene.list("bots/fiscal/instances").await, json!([{"instanceId": text}]));
}

async fn a_heartbeat_puts_its_instance_online_by_the_servers_clock(world: &World) {
    let scene = Scene::new(world).await;
    let (received, machine) = (scene.now(), json!({"cpu_percent": null, "mem_percent": 4.5}));
    let beat = json!({"instance_id": "worker-01", "interval_ms": 30_000, "timestamp": received - HOUR});
    queue(&scene.bot, &[item("heartbeat", beat, json!({"name": "Emissor", "machine": machine}))]).await;
    world.pass(MINUTE).await;
    let instance = json!({"instanceId": "worker-01", "name": "Emissor", "online": true, "lastSeen": received});
    assert_has(&scene.list("bots/fiscal/instances").await, json!([instance]));
    let series = scene.get("bots/fiscal/instances/worker-01/machine").await;
    assert_has(&series, json!([{"at": received, "cpuPercent": null, "memoryPercent": 4.5}]));
    world.pass(2 * MINUTE).await;
    assert_has(&scene.told("bot.offline").await, json!([{"bot": "fiscal", "instanceId": "worker-01"}]));
}

async fn one_tenant_sees_nothing_of_anothers(world: &World) {
    let (ours, theirs) = (Scene::new(world).await, Scene::of(world, "other").await);
    let items = [ours.error("falhou"), ours.transaction("run", 5, json!({})), ours.check_in("ok", json!({}))];
    queue(&ours.bot, &items).await;
    theirs.send(items).await;
    for list in ["issues", "transactions", "monitors"] {
        assert_eq!([&ours.get(list).await["totalElements"], &theirs.get(list).await["totalElements"]], [1, 1]);
        theirs.firm.admin.get(&format!("/api/a/{}", ours.first(list).await)).await.is(404);
    }
    assert_has(&theirs.list("issues").await, json!([{"occurrences": 1}]));
}
