use crate::support::models::{discount, dmn, extensions, process};
use crate::support::{World, assert_has, column, json, text};

fn step(attributes: &str, content: &str) -> String {
    process("filing", &format!(r#"<serviceTask id="file" {attributes}>{content}</serviceTask>"#), &["start file end"])
}

async fn a_java_class_is_refused_until_it_is_mapped_to_a_bot(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("fiscal").await;
    let model =
        step(r#"flowable:class="br.Emitir""#, &extensions(r#"<flowable:field name="serie" expression="S${n}"/>"#));
    let refusal = firm.admin.upload("/api/a/definitions/deploy", &model).await.fails(400, "model_not_deployable");
    assert!(refusal.contains("'file'") && refusal.contains("PUT /api/a/connectors/mappings/br.Emitir"), "{refusal}");

    let path = "/api/a/connectors/mappings/br.Emitir";
    let mapping = firm.admin.json("PUT", path, json!({"bot": "fiscal", "task": "emitir"})).await.ok();
    assert_eq!(firm.admin.get("/api/a/connectors/mappings").await.ok(), json!([mapping]));
    firm.launch(model, json!({"n": 1})).await;
    assert_has(&bot.poll(json!({})).await, json!([{"task": "emitir", "params": {"n": 1, "serie": "S1"}}]));

    firm.admin.delete(path).await.is(204);
    firm.start("filing", json!({"n": 2})).await;
    assert_has(&firm.failed_jobs().await, json!([{"errorCode": "delegate_not_mapped"}]));
}

async fn an_external_worker_is_the_bot_of_its_topic_and_gives_variables_back(world: &World) {
    let firm = world.firm().await;
    let bot = firm.bot("nfe").await;
    let id = firm.launch(step(r#"flowable:type="external-worker" flowable:topic="nfe""#, ""), json!({"n": 1})).await;
    let run = bot.claim().await;
    let item =
        json!({"id": "variables", "seq": 0, "status": "succeeded", "payload": {"protocolo": "p", "ai_ok": true}});
    bot.post(&format!("/v1/runs/{run}/items"), json!({"items": [item]})).await.ok();
    bot.report(&run, "succeeded").await.ok();
    world.settle().await;
    let instance = firm.instance(&id).await;
    assert_eq!(
        (text(&instance["status"]), &instance["variables"]),
        ("COMPLETED".into(), &json!({"n": 1, "protocolo": "p"}))
    );
    let types = column(&firm.admin.get("/api/a/connectors").await.ok(), "type");
    assert!(
        ["expression", "bot", "external-worker"].iter().all(|name| types.as_array().unwrap().contains(&json!(name)))
    );
}

async fn a_decision_step_sets_its_outputs_and_records_the_rules_that_fired(world: &World) {
    let firm = world.firm().await;
    let fields = r#"<flowable:field name="decisionTableReferenceKey" stringValue="discount"/>
        <flowable:field name="decisionTaskThrowErrorOnNoHits" stringValue="true"/>"#;
    firm.deploy(step(r#"flowable:type="dmn""#, &extensions(fields))).await;
    let start = async |total| {
        firm.admin.post("/api/a/instances", json!({"definitionKey": "filing", "variables": {"total": total}})).await
    };
    start(2_000).await.fails(400, "decision_not_found");
    let default = r#"name="amount"><defaultOutputEntry><text>0</text></defaultOutputEntry></output>"#;
    let table = discount("discount").replace("&lt; 1000", "[1..1000)").replace(r#"name="amount"/>"#, default);
    firm.admin.upload("/api/a/decisions", dmn(&table)).await.is(201);
    start(0).await.fails(400, "no_rule_matched");
    let instance = start(2_000).await.is(201);
    let amount = &instance["variables"]["amount"];
    assert_eq!(amount.as_f64(), Some(200.0));
    assert_has(
        &firm.admin.get(&format!("/api/a/history/instances/{}/decisions", text(&instance["id"]))).await.ok(),
        json!([{"activityId": "file", "decisionKey": "discount", "version": 1, "variables": {"amount": amount},
            "matchedRules": [{"decision": "discount", "number": 2, "id": "large"}]}]),
    );
}

on_both_stores!(
    a_decision_step_sets_its_outputs_and_records_the_rules_that_fired,
    a_java_class_is_refused_until_it_is_mapped_to_a_bot,
    an_external_worker_is_the_bot_of_its_topic_and_gives_variables_back,
);
