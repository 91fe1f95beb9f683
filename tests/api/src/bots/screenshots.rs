//! Files that go straight to storage: screenshots and file parameters.

use std::sync::Arc;

use esteira_bots::{Bots, Settings};

use super::firm_and_agent;
use crate::support::{Client, Value, World, assert_has, column, json, text};

fn screenshot(number: u32) -> Value {
    json!({"id": format!("{number:032x}"), "content_type": "image/png", "size_bytes": 4})
}

async fn attachments_path(agent: &Client) -> (String, String) {
    let run = text(&agent.post("/v1/runs", json!({})).await.is(201)["id"]);
    (format!("/v1/tasks/runs/{run}/attachments"), format!("/api/a/bot-runs/{run}/attachments"))
}

async fn put(world: &World, url: &Value, headers: &Value, bytes: &'static str) -> u16 {
    world
        .anyone
        .with_header("content-type", &text(&headers["content-type"]))
        .send("PUT", &text(url), bytes)
        .await
        .status
}

async fn a_screenshot_is_registered_sent_confirmed_and_shown(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let (path, listed) = attachments_path(&agent).await;
    let ticket = agent.post(&path, screenshot(1)).await.ok();
    assert_has(
        &ticket,
        json!({"id": screenshot(1)["id"], "headers": {"content-type": "image/png", "content-length": "4"}, "expires_in": 900}),
    );
    assert_eq!(put(world, &ticket["upload_url"], &ticket["headers"], "too long").await, 403);
    assert_eq!(put(world, &ticket["upload_url"], &ticket["headers"], "1234").await, 200);
    agent.post(&path, screenshot(2)).await.ok();
    assert_eq!(column(&firm.admin.get(&listed).await.ok(), "status"), json!(["pending", "pending"]));
    let confirm = async |number: u32, body| agent.patch(&format!("{path}/{number:032x}"), body).await;
    assert_eq!(confirm(1, json!({"status": "uploaded", "width": 1920})).await.ok(), json!({"ok": true}));
    confirm(2, json!({"status": "failed"})).await.ok();
    confirm(2, json!({"status": "pending"})).await.is(422);
    confirm(3, json!({"status": "uploaded"})).await.fails(404, "attachment_not_found");
    let shown = firm.admin.get(&listed).await.ok()["content"].take();
    assert_has(&shown, json!([{"status": "uploaded", "width": 1920}, {"status": "failed", "url": null}]));
    assert_eq!(world.anyone.get(&text(&shown[0]["url"])).await.bytes, "1234");
}

async fn screenshots_keep_to_the_contracts_limits(world: &World) {
    let (_, agent) = firm_and_agent(world).await;
    let (path, _) = attachments_path(&agent).await;
    let changed = |field: &str, value| {
        let mut body = screenshot(0);
        body[field] = value;
        agent.post(&path, body)
    };
    let cases = [
        ("id", json!("../x")),
        ("content_type", json!("image/svg+xml")),
        ("size_bytes", json!((5 << 20) + 1)),
        ("caption", json!("x".repeat(501))),
    ];
    for (field, value) in cases {
        assert_eq!(changed(field, value).await.is(422)["details"][0]["field"], field);
    }
    changed("padding", json!("x".repeat(8 << 10))).await.is(413);
    changed("size_bytes", json!(5 << 20)).await.ok();
    for number in 1..20 {
        agent.post(&path, screenshot(number)).await.ok();
    }
    agent.post(&path, screenshot(19)).await.fails(409, "attachment_exists");
    agent.post(&path, screenshot(20)).await.fails(429, "too_many_attachments");
}

async fn with_screenshots_off_registering_one_is_503(world: &World) {
    let (_, agent) = firm_and_agent(world).await;
    let bots = Bots::new(
        &world.storage,
        world.app.wiring.bot_secrets.clone(),
        std::sync::Arc::new(esteira_app::BotSteps),
        Settings { screenshots: false },
    );
    let agent = agent.at(world.app.wiring.finish(Bots::routes().with_state(Arc::new(bots))));
    agent.post(&attachments_path(&agent).await.0, screenshot(1)).await.fails(503, "attachments_off");
}

async fn a_file_parameter_is_fetched_by_its_run_alone_and_is_gone_once_consumed(world: &World) {
    let (firm, agent) = firm_and_agent(world).await;
    let about = json!({"name": "nota.pdf", "size": 4, "contentType": "application/pdf"});
    let ticket = firm.admin.post("/api/a/bots/fiscal/files", about.clone()).await.is(201);
    assert_has(&ticket["file"], about);
    assert_eq!(put(world, &ticket["url"], &ticket["headers"], "%PDF").await, 200);
    let (other_agent, with_file) = (firm.bot("other").await, json!({"params": {"notas": [ticket["file"]]}}));
    let path = |run: &str| format!("/v1/runs/{run}/files/{}", text(&ticket["file"]["id"]));
    let download = async |agent: &Client, run: &str| agent.send("POST", &format!("{}/download", path(run)), "").await;
    download(&agent, &firm.queue("fiscal", json!({})).await).await.fails(404, "file_not_found");
    download(&other_agent, &firm.queue("other", with_file.clone()).await).await.fails(404, "file_not_found");

    let run = firm.queue("fiscal", with_file).await;
    let found = download(&agent, &run).await.ok();
    assert_has(&found, json!({"name": "nota.pdf", "size": 4, "content_type": "application/pdf", "expires_in": 900}));
    assert_eq!(world.anyone.get(&text(&found["url"])).await.bytes, "%PDF");
    for _ in 0..2 {
        agent.delete(&path(&run)).await.is(204);
    }
    download(&agent, &run).await.fails(410, "file_consumed");
    world.settle().await;
    world.anyone.get(&text(&found["url"])).await.is(404);
}

on_both_stores!(
    a_screenshot_is_registered_sent_confirmed_and_shown,
    screenshots_keep_to_the_contracts_limits,
    with_screenshots_off_registering_one_is_503,
    a_file_parameter_is_fetched_by_its_run_alone_and_is_gone_once_consumed,
);
