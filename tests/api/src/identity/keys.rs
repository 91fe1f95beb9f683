use futures_util::future::join_all;

use crate::support::models::approval;
use crate::support::{MINUTE, SECOND, World, assert_has, column, json, text};

const LIST: &str = "/api/a/definitions";

async fn a_key_is_shown_once_and_stored_hashed(world: &World) {
    let firm = world.firm().await;
    let mut made = firm.admin.post("/api/a/api-keys", json!({"name": "ERP", "scopes": ["read"]})).await.is(201);
    assert_has(
        &made,
        json!({"rateLimitPerMinute": 100, "role": "MANAGER", "clearance": "INTERNAL", "revokedAt": null}),
    );
    let secret = text(&made.as_object_mut().unwrap().remove("key").unwrap());
    assert_eq!(firm.admin.get("/api/a/api-keys").await.ok(), json!([made]));
    world.anyone.with_header("x-api-key", &secret).get(LIST).await.ok();
    assert!(!world.dump().await.contains(&secret[secret.len() - 64..]));
    for wrong in [&secret[..secret.len() - 1], "", "esk_", "esk_x_y"] {
        world.anyone.with_header("x-api-key", wrong).get(LIST).await.fails(401, "api_key_invalid");
    }
    world.anyone.with_token(&json!(secret)).get(LIST).await.fails(401, "token_invalid");
}

async fn a_key_needs_known_scopes_and_is_never_an_admin(world: &World) {
    let admin = world.firm().await.admin;
    let create = async |body| admin.post("/api/a/api-keys", body).await.fails(400, "validation_failed");
    assert!(create(json!({"name": "A", "scopes": ["read", "admin"]})).await.contains("read, write"));
    assert!(create(json!({"name": "A", "scopes": []})).await.contains("read, write"));
    assert!(create(json!({"name": "A"})).await.contains("scopes"));
    assert!(create(json!({"name": "A", "scopes": ["read"], "role": "ADMIN"})).await.contains("role"));
    assert!(create(json!({"name": "A", "scopes": ["read"], "rateLimitPerMinute": -1})).await.contains("rateLimit"));
}

async fn a_missing_scope_is_refused_in_the_contracts_short_form(world: &World) {
    let firm = world.firm().await;
    let key = firm.key(json!({"scopes": ["read"]})).await;
    let message = "Esta chave de API tem os escopos [read] e o método POST exige o escopo 'write'. Marque esse escopo \
                   na chave em Integrações e automação → API Keys, ou use uma chave que já o tenha.";
    let refused = key.client.post("/api/a/instances", json!({})).await.is(403);
    assert_eq!(refused, json!({"error": "Forbidden", "message": message}));
    key.client.send("HEAD", LIST, "").await.ok();
    let change = async |body| firm.admin.patch(&format!("/api/a/api-keys/{}", key.id), body).await.ok();
    assert_has(&change(json!({"name": "CRM"})).await, json!({"name": "CRM", "scopes": ["read"]}));
    assert_has(&change(json!({"scopes": ["write"]})).await, json!({"name": "CRM", "scopes": ["write"]}));
    key.client.get(LIST).await.is(403);
}

async fn the_limit_holds_across_servers_and_ends_with_the_minute(world: &World) {
    let firm = world.firm().await;
    let key = firm.key(json!({"rateLimitPerMinute": 5})).await.client;
    let elsewhere = key.at(world.other_server().await.router);
    let answers = join_all([&key, &elsewhere].repeat(6).into_iter().map(|client| client.get(LIST))).await;
    assert_eq!(answers.iter().filter(|answer| answer.status == 200).count(), 5);
    world.clock.advance(45 * SECOND);
    let refused = key.get(LIST).await;
    assert_eq!(refused.headers["retry-after"], "15");
    assert_eq!(
        refused.is(429),
        json!({"error": "Too Many Requests", "message": "Rate limit exceeded for this API Key."})
    );
    firm.key(json!({"rateLimitPerMinute": 1})).await.client.get(LIST).await.ok();
    world.clock.advance(15 * SECOND);
    key.get(LIST).await.ok();
}

async fn a_large_limit_is_taken_in_shares_and_never_passed(world: &World) {
    let key = world.firm().await.key(json!({"rateLimitPerMinute": 301})).await.client;
    for _ in 0..301 {
        key.get("/api/a/process-roles").await.ok();
    }
    key.get(LIST).await.is(429);
}

async fn rotating_and_revoking_reach_every_server_within_a_minute(world: &World) {
    let firm = world.firm().await;
    let (key, other) = (firm.key(json!({})).await, world.other_server().await.router);
    let path = format!("/api/a/api-keys/{}", key.id);
    firm.deploy(approval("")).await;
    let start = async |client: &crate::support::Client| {
        let client = client.with_header("idempotency-key", "invoice-1");
        client.post("/api/a/instances", json!({"definitionKey": "approval"})).await.is(201)["id"].take()
    };
    let instance = start(&key.client.at(other.clone())).await;
    let rotated = firm.admin.post(&format!("{path}/rotate"), json!({})).await.ok();
    let renewed = world.anyone.with_header("x-api-key", &text(&rotated["key"])).at(other.clone());
    key.client.get(LIST).await.fails(401, "api_key_invalid");
    assert_eq!(start(&renewed).await, instance);
    firm.admin.delete(&path).await.is(204);
    world.clock.advance(MINUTE / 2);
    key.client.at(other).get(LIST).await.fails(401, "api_key_invalid");
    renewed.get(LIST).await.fails(401, "api_key_invalid");
    firm.admin.post(&format!("{path}/rotate"), json!({})).await.fails(409, "api_key_revoked");
    assert_eq!(column(&firm.admin.get("/api/a/api-keys").await.ok(), "revokedAt"), json!(["2027-01-15T08:00:00Z"]));
}

async fn a_key_starts_instances_but_does_not_act_as_a_person(world: &World) {
    let firm = world.firm().await;
    let key = firm.key(json!({"role": "MODELER"})).await.client;
    key.upload("/api/a/definitions/deploy", approval("")).await.ok();
    let instance = text(&key.post("/api/a/instances", json!({"definitionKey": "approval"})).await.is(201)["id"]);
    key.with_header("x-tenant-id", "acme").get(&format!("/api/a/instances/{instance}")).await.ok();
    key.with_header("x-tenant-id", "other").get(LIST).await.fails(400, "tenant_header_mismatch");
    let complete = format!("{}/complete", firm.task_path(&instance).await);
    assert!(key.post(&complete, json!({})).await.fails(403, "person_required").contains("token de um usuário"));
}

async fn a_share_of_the_limit_outlives_the_cached_credential(world: &World) {
    let firm = world.firm().await;
    let key = firm.key(json!({"rateLimitPerMinute": 200})).await;
    for _ in 0..101 {
        key.client.get("/api/a/process-roles").await.ok();
        firm.admin.patch(&format!("/api/a/api-keys/{}", key.id), json!({"name": "CRM"})).await.ok();
    }
}

on_both_stores!(
    a_share_of_the_limit_outlives_the_cached_credential,
    a_key_is_shown_once_and_stored_hashed,
    a_key_needs_known_scopes_and_is_never_an_admin,
    a_missing_scope_is_refused_in_the_contracts_short_form,
    the_limit_holds_across_servers_and_ends_with_the_minute,
    a_large_limit_is_taken_in_shares_and_never_passed,
    rotating_and_revoking_reach_every_server_within_a_minute,
    a_key_starts_instances_but_does_not_act_as_a_person,
);
