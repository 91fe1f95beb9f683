use crate::support::models::{bot_step, process};
use crate::support::{Client, Firm, Value, World, assert_has, json, text};

const FORMS: &str = "/api/a/bots/fiscal/forms";
const RUNS: &str = "/api/a/bots/fiscal/runs";

async fn set(firm: &Firm<'_>, task: Option<&str>, key: &str, kind: &str) -> Value {
    let form = json!({"task": task, "schema": {"fields": [{"key": key, "type": kind, "required": true}]}});
    firm.admin.json("PUT", FORMS, form).await.ok()
}

async fn fetch(world: &World, agent: &Client, file: &str) -> Vec<u8> {
    let url = text(&agent.send("POST", &format!("{file}/download"), "").await.ok()["url"]);
    world.anyone.get(&url).await.bytes.into()
}

async fn a_run_or_a_schedule_that_does_not_fit_its_tasks_form_is_refused(world: &World) {
    let firm = world.firm().await;
    let agent = firm.bot("fiscal").await;
    let form = set(&firm, Some("emitir"), "cpf", "cpf").await;
    let unknown = json!({"task": "emitir", "schema": {"fields": [{"key": "a", "type": "markdown"}]}});
    firm.admin.json("PUT", FORMS, unknown).await.fails(400, "unknown_field_type");
    assert_eq!(firm.admin.get(FORMS).await.ok(), json!([form]));
    for (params, code) in [(json!(null), "required_fields"), (json!({"cpf": "123"}), "invalid_fields")] {
        let run = json!({"task": "emitir", "params": params});
        firm.admin.post(RUNS, run.clone()).await.fails(400, code);
        firm.admin.post("/api/a/bots/fiscal/schedules", json!({"cron": "@daily", "run": run})).await.fails(400, code);
    }
    assert_eq!(agent.poll(json!({})).await, json!([]));
    for run in [json!({"task": "emitir", "params": {"cpf": "52998224725"}}), json!({"task": "other"}), json!({})] {
        firm.queue("fiscal", run).await;
    }
    firm.admin.delete(FORMS).await.fails(404, "form_not_found");
    firm.admin.delete(&format!("{FORMS}?task=emitir")).await.is(204);
    firm.queue("fiscal", json!({"task": "emitir"})).await;
}

async fn a_file_parameter_must_be_one_that_the_agent_can_fetch(world: &World) {
    let firm = world.firm().await;
    let (agent, _) = (firm.bot("fiscal").await, firm.bot("other").await);
    set(&firm, None, "nota", "file").await;
    let about = json!({"name": "a.pdf", "size": 1, "contentType": "application/pdf"});
    let register =
        async |bot| firm.admin.post(&format!("/api/a/bots/{bot}/files"), about.clone()).await.is(201)["file"].take();
    let file = register("fiscal").await;
    for unusable in [register("other").await, file["id"].clone()] {
        firm.admin.post(RUNS, json!({"params": {"nota": unusable}})).await.fails(400, "invalid_file_parameter");
    }
    let terms = json!({"params": {"nota": [file]}, "deduplicationKey": "k"});
    let run = firm.queue("fiscal", terms.clone()).await;
    agent.delete(&format!("/v1/runs/{run}/files/{}", text(&file["id"]))).await.is(204);
    assert_eq!(firm.admin.post(RUNS, terms).await.ok()["id"], run);
    firm.admin.post(RUNS, json!({"params": {"nota": file}})).await.fails(400, "invalid_file_parameter");
}

async fn a_step_passes_its_own_instances_attachment_to_its_run(world: &World) {
    let firm = world.firm().await;
    let agent = firm.bot("fiscal").await;
    set(&firm, Some("file"), "number", "file").await;
    firm.deploy(process("filing", &bot_step("file"), &["start file end"])).await;
    let stuck = firm.start("filing", json!({"number": 1})).await;
    let failed = firm.admin.get("/api/a/instances/failed-jobs").await.ok();
    assert_has(&failed, json!([{"processInstanceId": stuck}]));
    assert!(failed.to_string().contains("Campos inválidos. number"), "{failed}");
    let sent = firm.admin.attach("/api/a/attachments", ("nota.pdf", "", ""), "%PDF").await.is(201);
    let start =
        json!({"definitionKey": "filing", "variables": {"number": sent["file"]}, "attachmentIds": [sent["id"]]});
    firm.admin.post("/api/a/instances", start).await.is(201);
    let run = agent.poll(json!({})).await[0].take();
    assert_has(&run["params"]["number"], json!({"name": "nota.pdf", "size": 4, "storage": "s3"}));
    let path = |run: &str| format!("/v1/runs/{run}/files/{}", text(&sent["id"]));
    let file = path(&text(&run["id"]));
    assert_eq!(fetch(world, &agent, &file).await, b"%PDF");
    agent.delete(&file).await.is(204);
    world.settle().await;
    assert_eq!(fetch(world, &agent, &file).await, b"%PDF");

    firm.start("filing", json!({"number": sent["file"]})).await;
    agent.send("POST", &format!("{}/download", path(&agent.claim().await)), "").await.is(410);
}

on_both_stores!(
    a_run_or_a_schedule_that_does_not_fit_its_tasks_form_is_refused,
    a_file_parameter_must_be_one_that_the_agent_can_fetch,
    a_step_passes_its_own_instances_attachment_to_its_run,
);
