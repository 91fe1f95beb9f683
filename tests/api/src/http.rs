//! What every route has in common: errors, limits, headers and the OpenAPI document.

use std::collections::HashSet;

use crate::support::models::approval;
use crate::support::{HOUR, Value, World, assert_has, json, text};

async fn an_api_error_has_the_contracts_body_and_names_its_fields(world: &World) {
    let root = world.root().await;
    let user = json!({"email": "nobody", "password": "12345678", "firstName": " "});
    let expected = json!({
        "status": 400,
        "error": "Bad Request",
        "code": "validation_failed",
        "message": "Dados inválidos. email: não é um endereço de e-mail; firstName: não pode ficar em branco",
        "path": "/api/admin/users",
        "timestamp": "2027-01-15T08:00:00",
        "fieldErrors": [
            {"field": "email", "message": "não é um endereço de e-mail"},
            {"field": "firstName", "message": "não pode ficar em branco"},
        ],
    });
    assert_eq!(root.post("/api/admin/users", user).await.is(400), expected);
    let missing = root.post("/api/admin/tenants", json!({"name": "A"})).await.is(400);
    assert_eq!(missing["fieldErrors"], json!([{"field": "slug", "message": "é obrigatório"}]));
    assert_eq!(
        root.post("/api/admin/tenants", json!({"slug": 1, "name": "A"})).await.is(400)["fieldErrors"][0]["field"],
        "slug"
    );
    root.post("/api/admin/tenants", json!(["a", "A", null])).await.fails(400, "validation_failed");
    root.send("POST", "/api/admin/tenants", "{\"slug\": ").await.fails(400, "invalid_json");
    root.send("POST", "/api/admin/tenants", &b"{\"slug\": \"a\", \"name\": \"\xe7\"}"[..])
        .await
        .fails(400, "invalid_json");
    root.send("POST", "/api/admin/tenants", "\u{feff}{\"slug\": \"a\", \"name\": \"ç\"}\r\n").await.is(201);
}

async fn an_agent_error_has_error_and_details(world: &World) {
    let bot = world.firm().await.bot("fiscal").await;
    let refused = bot.post("/v1/tasks/poll", json!({"max": 6})).await.is(422);
    assert_eq!(refused["details"], json!([{"field": "max", "message": "o valor máximo é 5"}]));
    assert!(text(&refused["error"]).contains("max"));
    bot.send("POST", "/v1/tasks/poll", "{nope").await.fails(400, "invalid_json");
    bot.post("/v1/tasks/poll", json!({"padding": "x".repeat(256 << 10)})).await.fails(413, "body_too_large");
    assert_eq!(world.anyone.get("/v1/health").await.ok(), json!({"ok": true, "service": "hobots-api"}));
}

async fn unknown_routes_methods_and_ids_answer_in_the_same_format(world: &World) {
    let admin = world.firm().await.admin;
    admin.get("/api/a/nothing").await.fails(404, "route_not_found");
    admin.get("/api/a/instances/not-an-id").await.fails(404, "not_found");
    admin.get("/api/a/tasks?processInstanceId=").await.fails(400, "invalid_query");
    admin.get("/api/a/instances?page=-1").await.fails(400, "invalid_query");
    admin.get("/api/a/instances?sort=secret,asc").await.fails(400, "validation_failed");
    admin.get("/api/a/instances?after=%00").await.fails(400, "validation_failed");
    let refused = admin.delete("/api/a/tasks").await;
    assert!(refused.headers["allow"].to_str().unwrap().contains("GET"));
    refused.fails(405, "method_not_allowed");
}

async fn every_answer_has_a_request_id_and_is_not_cached(world: &World) {
    let fresh = world.anyone.get("/api/auth/me").await.headers;
    assert_eq!((fresh["x-request-id"].len(), fresh["cache-control"].to_str().unwrap()), (32, "no-store"));
    let echoed =
        async |id| world.anyone.with_header("x-request-id", id).get("/v1/health").await.headers["x-request-id"] == id;
    assert!(echoed("trace-1.2").await);
    assert!(!echoed("two words").await);
}

async fn data_nested_to_the_limit_is_kept_and_deeper_data_is_refused(world: &World) {
    let firm = world.firm().await;
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    let id = firm.launch(approval(""), json!({"deep": nested(62)})).await;
    assert_eq!(firm.instance(&id).await["variables"]["deep"], nested(62));
    let deeper = json!({"definitionKey": "approval", "variables": {"deep": nested(63)}});
    firm.admin.post("/api/a/instances", deeper).await.fails(400, "nested_too_deep");
}

async fn a_file_sent_through_a_signed_url_serves_as_a_multipart_one(world: &World) {
    let (mut firm, model, deploy) = (world.firm().await, approval(""), "/api/a/definitions/deploy");
    let ticket = firm.admin.post("/api/a/uploads", json!({"size": model.len()})).await.is(201);
    let named = json!({"uploadId": ticket["uploadId"]});
    firm.admin.post(deploy, named.clone()).await.fails(409, "upload_incomplete");
    let sender = world.anyone.with_header("content-type", &text(&ticket["headers"]["content-type"]));
    sender.send("PUT", &text(&ticket["url"]), model).await.ok();
    firm.hire("ana", "MODELER").await.post(deploy, named.clone()).await.fails(404, "upload_not_found");
    assert_has(&firm.admin.post(deploy, named.clone()).await.ok(), json!({"key": "approval", "version": 1}));

    let large = firm.admin.post("/api/a/uploads", json!({"size": 5 << 20})).await.is(201);
    firm.admin.post(deploy, json!({"uploadId": large["uploadId"]})).await.fails(413, "body_too_large");
    let blob = text(&ticket["url"]).split(['?']).next().unwrap().split_once("/files/").unwrap().1.to_owned();
    assert!(world.adapters.blobs.get(&blob).await.unwrap().is_some());
    firm.pass(2 * HOUR).await;
    firm.admin.post(deploy, named).await.fails(404, "upload_not_found");
    assert_eq!(world.adapters.blobs.get(&blob).await.unwrap(), None);
}

async fn the_document_and_swagger_ui_are_served_to_anyone(world: &World) {
    assert_eq!(world.anyone.get("/v3/api-docs").await.ok(), document());
    let page = String::from_utf8(world.anyone.get("/swagger-ui.html").await.bytes.into()).unwrap();
    let assets: Vec<_> = page.split('"').filter(|text| text.starts_with("/swagger-ui/")).collect();
    assert_eq!(assets.len(), 5);
    for asset in assets {
        let answer = world.anyone.get(asset).await;
        assert_eq!(
            asset.ends_with("initializer.js"),
            String::from_utf8_lossy(&answer.bytes).contains("\"/v3/api-docs\"")
        );
        answer.ok();
    }
}

on_both_stores!(
    an_api_error_has_the_contracts_body_and_names_its_fields,
    an_agent_error_has_error_and_details,
    unknown_routes_methods_and_ids_answer_in_the_same_format,
    every_answer_has_a_request_id_and_is_not_cached,
    data_nested_to_the_limit_is_kept_and_deeper_data_is_refused,
    a_file_sent_through_a_signed_url_serves_as_a_multipart_one,
    the_document_and_swagger_ui_are_served_to_anyone,
);

fn document() -> Value {
    serde_json::to_value(esteira_app::openapi()).unwrap()
}

#[test]
fn the_document_is_whole() {
    let (document, mut ids) = (document(), HashSet::new());
    assert!(text(&document["openapi"]).starts_with("3.1"));
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }
    for (path, item) in document["paths"].as_object().unwrap() {
        for operation in item.as_object().unwrap().values() {
            assert!(ids.insert(text(&operation["operationId"])) && operation["summary"].is_string(), "{operation}");
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let declared: HashSet<_> = parameters.filter(|it| it["in"] == "path").map(|it| text(&it["name"])).collect();
            let used = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
            assert_eq!(declared, used.map(String::from).collect(), "{path}");
        }
    }
}

/// Shows in review what a change does to the API. `INSTA_UPDATE=always tests/run` takes the new document.
#[test]
fn the_document_changes_only_on_purpose() {
    insta::assert_snapshot!("openapi", esteira_app::openapi().to_pretty_json().unwrap());
}
