use super::{Scene, queue};
use crate::support::{Answer, Firm, HOUR, MINUTE, SECOND, Value, World, assert_has, column, json, text};

on_both_stores!(
    an_issue_shows_its_events_with_stack_and_breadcrumbs,
    first_and_last_seen_follow_the_events_in_any_order,
    only_an_event_from_after_the_resolution_is_a_regression,
    an_event_queued_before_the_resolution_is_no_regression_on_a_fast_clock,
    an_ignored_issue_keeps_counting_and_stays_ignored,
    an_assignee_is_kept_set_or_cleared,
    the_list_is_filtered_and_paged,
    occurrences_are_counted_by_the_hour_for_thirty_days,
    the_twenty_latest_events_are_kept,
    a_large_event_keeps_its_stack_and_loses_its_extra,
);

impl Scene<'_> {
    /// Of the issue that was seen last.
    async fn change(&self, change: Value) -> Answer {
        self.firm.admin.patch(&format!("/api/a/{}", self.first("issues").await), change).await
    }

    async fn events(&self) -> Value {
        self.get(&format!("{}/events", self.first("issues").await)).await
    }
}

fn timeout() -> Value {
    let frames = json!([{"in_app": false, "function": "recv"}, {"in_app": true, "function": "emitir", "filename": "nf.py", "lineno": 21}]);
    json!({"type": "TimeoutError", "value": "gateway não respondeu\ndetalhes", "stacktrace": {"frames": frames}})
}

async fn an_issue_shows_its_events_with_stack_and_breadcrumbs(world: &World) {
    let scene = Scene::new(world).await;
    let context = json!({
        "breadcrumbs": [{"timestamp": scene.now(), "category": "nav", "message": "abriu portal", "data": {"a": 1}}],
        "tags": {"cliente": "abc"}, "user": {"id": "u1"}, "contexts": {"os": {"name": "linux"}}, "extra": {"k": 1.5},
        "release": "robo@1.4.0", "environment": "production",
    });
    let mut event = scene.event(context.clone());
    event["payload"]["exception"] = timeout();
    scene.send([event]).await;
    let (issue, title) = (scene.get(&scene.first("issues").await).await, "TimeoutError: gateway não respondeu");
    assert_has(&issue, json!({"title": title, "culprit": "emitir (nf.py)", "status": "open", "regressed": false}));
    let events = scene.events().await;
    assert_has(&events, json!([context]));
    assert_has(
        &events[0]["exception"]["stacktrace"]["frames"],
        json!([{"inApp": false}, {"inApp": true, "lineno": 21}]),
    );
    scene.send([scene.event(json!({"exception": timeout()}))]).await;
    assert_eq!(scene.told("issue.opened").await, json!([{"bot": "fiscal", "issueId": issue["id"], "title": title}]));
}

async fn first_and_last_seen_follow_the_events_in_any_order(world: &World) {
    let scene = Scene::new(world).await;
    let now = scene.now();
    for (at, release) in [(now - HOUR, "2"), (now - MINUTE, "3"), (now - 2 * HOUR, "1")] {
        scene.send([scene.event(json!({"timestamp": at, "release": release}))]).await;
    }
    let seen = json!({"firstSeen": now - 2 * HOUR, "firstRelease": "1", "lastSeen": now - MINUTE, "lastRelease": "3"});
    assert_has(&scene.list("issues").await, json!([seen]));
    assert_eq!(column(&scene.events().await, "release"), json!(["3", "2", "1"]));
    scene.send([scene.event(json!({"timestamp": now + HOUR}))]).await;
    assert_has(&scene.list("issues").await, json!([{"lastSeen": now, "occurrences": 4}]));
}

async fn only_an_event_from_after_the_resolution_is_a_regression(world: &World) {
    let scene = Scene::new(world).await;
    let (first, resolved) = (scene.error("falhou"), scene.now());
    scene.send([first.clone()]).await;
    assert_has(&scene.change(json!({"status": "resolved"})).await.ok(), json!({"resolvedAt": resolved}));
    let at = |time| scene.event(json!({"message": "falhou", "timestamp": time}));
    world.pass(MINUTE).await;
    scene.change(json!({"status": "resolved"})).await.ok();
    scene.send([first, at(resolved - SECOND), at(resolved)]).await;
    assert_has(&scene.list("issues").await, json!([{"status": "resolved", "regressed": false, "occurrences": 3}]));
    for _ in 0..2 {
        scene.send([at(resolved + SECOND), at(resolved + SECOND)]).await;
    }
    let issues = scene.list("issues?status=open").await;
    assert_has(&issues, json!([{"regressed": true, "resolvedAt": null, "occurrences": 7}]));
    assert_has(&scene.told("issue.regressed").await, json!([{"issueId": issues[0]["id"]}]));
    assert_has(&scene.change(json!({"status": "resolved"})).await.ok(), json!({"regressed": false}));
}

async fn an_event_queued_before_the_resolution_is_no_regression_on_a_fast_clock(world: &World) {
    let scene = Scene::new(world).await;
    scene.send([scene.event(json!({}))]).await;
    queue(&scene.bot, &[scene.event(json!({"timestamp": scene.now() + HOUR}))]).await;
    world.clock.advance(SECOND);
    scene.change(json!({"status": "resolved"})).await.ok();
    world.settle().await;
    assert_has(&scene.list("issues").await, json!([{"status": "resolved", "occurrences": 2}]));
}

async fn an_ignored_issue_keeps_counting_and_stays_ignored(world: &World) {
    let scene = Scene::new(world).await;
    scene.send([scene.error("falhou")]).await;
    scene.change(json!({"status": "resolved"})).await.ok();
    scene.change(json!({"status": "ignored"})).await.ok();
    world.pass(MINUTE).await;
    scene.send([scene.error("falhou")]).await;
    assert_has(&scene.list("issues").await, json!([{"status": "ignored", "regressed": false, "occurrences": 2}]));
    assert_eq!(scene.told("issue.regressed").await, json!([]));
    scene.change(json!({"status": "closed"})).await.fails(400, "validation_failed");
}

async fn an_assignee_is_kept_set_or_cleared(world: &World) {
    let scene = Scene::new(world).await;
    let (ana, stranger) =
        (scene.firm.hire("ana", "USER").await, Firm::new(world, "other").await.hire("rui", "USER").await);
    scene.send([scene.error("falhou")]).await;
    assert_has(&scene.change(json!({"assignee": ana.id})).await.ok(), json!({"assignee": ana.id, "status": "open"}));
    scene.change(json!({"assignee": stranger.id, "status": "ignored"})).await.fails(400, "validation_failed");
    assert_has(&scene.list("issues").await, json!([{"assignee": ana.id, "status": "open"}]));
    assert_has(&scene.change(json!({"status": "resolved"})).await.ok(), json!({"assignee": ana.id}));
    assert_has(&scene.change(json!({"assignee": null})).await.ok(), json!({"assignee": null, "status": "resolved"}));
}

async fn the_list_is_filtered_and_paged(world: &World) {
    let scene = Scene::new(world).await;
    let ana = scene.firm.hire("ana", "USER").await;
    for (message, kind, environments, change) in [
        ("Emissão", "fatal", ["production", "staging"], json!({"status": "resolved"})),
        ("Portal", "error", ["staging", "staging"], json!({"assignee": ana.id})),
        ("Login", "error", ["production", "production"], json!({})),
    ] {
        world.pass(SECOND).await;
        scene
            .send(environments.map(|it| scene.event(json!({"message": message, "type": kind, "environment": it}))))
            .await;
        scene.change(change).await.ok();
    }
    for (query, titles) in [
        ("", json!(["Login", "Portal", "Emissão"])),
        ("sort=lastSeen,asc", json!(["Emissão", "Portal", "Login"])),
        ("status=open", json!(["Login", "Portal"])),
        ("status=ignored", json!([])),
        ("level=fatal", json!(["Emissão"])),
        ("environment=staging", json!(["Portal", "Emissão"])),
        ("environment=staging&status=open", json!(["Portal"])),
        (&format!("assignee={}", ana.id), json!(["Portal"])),
        ("q=MISS%C3%83", json!(["Emissão"])),
        ("bot=payroll", json!([])),
    ] {
        assert_eq!(column(&scene.list(&format!("issues?{query}")).await, "title"), titles, "{query}");
    }
    let next = text(&scene.get("issues?bot=fiscal&size=2").await["next"]);
    let rest = scene.get(&format!("issues?bot=fiscal&size=2&after={next}")).await;
    assert_has(&rest, json!({"totalElements": 3, "content": [{"title": "Emissão"}]}));
    scene.firm.admin.get("/api/a/issues?status=closed").await.fails(400, "invalid_query");
}

async fn occurrences_are_counted_by_the_hour_for_thirty_days(world: &World) {
    let scene = Scene::new(world).await;
    let now = scene.now();
    scene.send([0, 0, 2, 719, 720].map(|hours| scene.event(json!({"timestamp": now - hours * HOUR})))).await;
    let path = scene.first("issues").await;
    let recent =
        json!([{"hour": now - 2 * HOUR, "count": 1}, {"hour": now - HOUR, "count": 0}, {"hour": now, "count": 2}]);
    assert_eq!(scene.get(&format!("{path}/series?hours=3")).await, recent);
    let all = scene.get(&format!("{path}/series?hours=9999")).await;
    assert_eq!((all.as_array().unwrap().len(), &all[0]["count"]), (720, &json!(1)));
    assert_eq!(scene.get(&path).await["occurrences"], 5);
}

async fn the_twenty_latest_events_are_kept(world: &World) {
    let scene = Scene::new(world).await;
    let event = |number: u32| scene.event(json!({"event_id": number.to_string()}));
    scene.send((0..18).map(event)).await;
    for number in 18..25 {
        scene.send([event(number)]).await;
    }
    assert_eq!(column(&scene.events().await, "eventId"), Value::from_iter((5..25).rev().map(|it| it.to_string())));
}

async fn a_large_event_keeps_its_stack_and_loses_its_extra(world: &World) {
    let scene = Scene::new(world).await;
    let event =
        |size| scene.event(json!({"exception": timeout(), "extra": {"html": "x".repeat(size)}, "tags": {"a": "b"}}));
    scene.send([event(120_000), event(120_000), event(500_000)]).await;
    let events = scene.events().await;
    assert_eq!(column(&events, "truncated"), json!([true, false, false]));
    assert_has(
        &events[0],
        json!({"extra": null, "tags": {"a": "b"}, "exception": {"stacktrace": {"frames": [{}, {}]}}}),
    );
}
