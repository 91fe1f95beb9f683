use crate::support::models::{approval, process};
use crate::support::{Value, World, assert_has, column, json, text};

const FORMS: &str = "/api/a/definitions/approval/forms";
const WITH_FORM: &str = r#"flowable:formKey="check""#;

fn requiring(key: &str) -> Value {
    json!({"fields": [{"key": key, "type": "text", "required": true}]})
}

async fn saving_adds_versions_and_only_publishing_changes_what_tasks_get(world: &World) {
    let firm = world.firm().await;
    let (admin, form) = (&firm.admin, format!("{FORMS}/check"));
    let new = json!({"key": "check", "name": "Conferir", "schema": requiring("first").to_string()});
    admin.post(FORMS, new.clone()).await.fails(404, "definition_not_found");
    firm.deploy(approval(WITH_FORM)).await;
    let first = admin.post(FORMS, new.clone()).await.is(201);
    assert_has(&first, json!({"key": "check", "version": 1, "publishedVersion": null, "schema": requiring("first")}));
    admin.post(FORMS, new.clone()).await.fails(409, "form_key_taken");
    let start = async || firm.start("approval", json!({})).await;
    let unpublished = start().await;
    admin.post(&format!("{form}/publish"), json!({"version": 1})).await.ok();
    let second = admin.json("PUT", &form, json!({"schema": requiring("second")})).await.ok();
    assert_has(&second, json!({"name": "Conferir", "version": 2, "publishedVersion": 1}));
    let on_first = start().await;
    for absent in [0, 3] {
        admin.post(&format!("{form}/publish"), json!({"version": absent})).await.fails(404, "form_version_not_found");
    }
    admin.post(&format!("{form}/publish"), json!({"version": 2})).await.ok();
    let on_second = start().await;
    let versions =
        json!([{"version": 2, "published": true}, {"version": 1, "published": false, "createdBy": first["createdBy"]}]);
    assert_has(&admin.get(&format!("{form}/versions")).await.ok(), versions);
    assert_eq!(admin.get(&format!("{form}/versions/1")).await.ok()["schema"], requiring("first"));

    admin.delete(&form).await.is(204);
    admin.get(&form).await.fails(404, "form_not_found");
    assert_eq!(admin.get(FORMS).await.ok(), json!([]));
    let after_deletion = start().await;
    let pinned = json!([null, second["versionId"], first["versionId"], null]);
    assert_eq!(column(&admin.get("/api/a/tasks").await.ok(), "formVersionId"), pinned);
    let by_id = format!("versions/by-id/{}", text(&first["versionId"]));
    assert_eq!(admin.get(&format!("{form}/{by_id}")).await.ok()["schema"], requiring("first"));
    admin.get(&format!("{FORMS}/other/{by_id}")).await.fails(404, "form_version_not_found");
    for (id, field) in [(on_first, "first"), (on_second, "second")] {
        let task = firm.task_path(&id).await;
        assert_eq!(admin.get(&task).await.ok()["form"]["schema"], requiring(field));
        let message = admin.post(&format!("{task}/complete"), json!({})).await.fails(400, "required_fields");
        assert_eq!(message, format!("Campos obrigatórios não preenchidos: {field}"));
    }
    for id in [unpublished, after_deletion] {
        assert_eq!(firm.complete(&id, json!({})).await["status"], "COMPLETED");
    }
    assert_has(&admin.post(FORMS, new).await.is(201), json!({"version": 3, "publishedVersion": null}));
}

async fn a_bad_schema_is_refused_and_makes_no_version(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval(WITH_FORM)).await;
    firm.form("approval", "check", json!({"components": [{"type": "markdown"}]})).await;
    let save = async |schema| firm.admin.json("PUT", &format!("{FORMS}/check"), json!({"schema": schema})).await;
    let message = save(json!({"fields": [{"key": "a", "type": "markdown"}]})).await.fails(400, "unknown_field_type");
    let types = column(&firm.admin.get("/api/a/forms/field-types").await.ok(), "type");
    let listed = "text, textarea, number, money, date, datetime, boolean, select, multiselect, radio, email, cpf, cnpj, file, table, heading";
    assert_eq!(types, json!(listed.split(", ").collect::<Vec<_>>()));
    assert_eq!(message, format!("Tipo de campo desconhecido: 'markdown'. Tipos aceitos: {listed}"));
    save(json!("{")).await.fails(400, "invalid_form_schema");
    firm.admin.post(FORMS, json!({"key": "a/b", "name": "A", "schema": {}})).await.fails(400, "validation_failed");
    assert_eq!(column(&firm.admin.get(FORMS).await.ok(), "version"), json!([1]));
    firm.admin.get("/api/a/forms/check").await.is(404);
}

async fn saved_and_sent_variables_together_fill_the_visible_fields(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval(WITH_FORM)).await;
    let fields = json!([
        {"key": "valor_total", "type": "money", "required": true},
        {"key": "ok", "type": "boolean", "required": true},
        {"key": "motivo", "type": "text", "required": true, "visibleWhen": {"field": "ok", "op": "eq", "value": false}},
    ]);
    firm.form("approval", "check", json!({"fields": fields})).await;
    let id = firm.start("approval", json!({"valor_total": 0})).await;
    let task = firm.task_path(&id).await;
    firm.admin.post(&format!("{task}/variables"), json!({"variables": {"ok": false}})).await.ok();
    let blanked = json!({"variables": {"valor_total": null, "other": 1}});
    let refusal = firm.admin.post(&format!("{task}/complete"), blanked).await.is(400);
    assert_eq!(refusal["message"], "Campos obrigatórios não preenchidos: valor_total, motivo");
    assert_eq!(column(&refusal["fieldErrors"], "field"), json!(["valor_total", "motivo"]));
    assert_eq!(firm.instance(&id).await["variables"], json!({"valor_total": 0, "ok": false}));
    assert_eq!(firm.complete(&id, json!({"ok": "not even a boolean"})).await["status"], "COMPLETED");
}

async fn a_strict_process_checks_its_start_form_and_formats(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval(WITH_FORM).replace(r#"id="start""#, r#"id="start" flowable:formKey="check""#)).await;
    firm.form("approval", "check", json!({"fields": [{"key": "cnpj", "type": "cnpj", "required": true}]})).await;
    let task = firm.task_path(&firm.start("approval", json!({})).await).await;
    firm.configure("approval", json!({"strictForms": true})).await.ok();
    firm.admin.post(&format!("{task}/variables"), json!({"variables": {"cnpj": "12"}})).await.ok();
    let message = firm.admin.post(&format!("{task}/complete"), json!({})).await.fails(400, "invalid_fields");
    assert_eq!(message, "Campos inválidos. cnpj: deve ser um CNPJ válido");
    for (variables, code) in [(json!({}), "required_fields"), (json!({"cnpj": "12ABC34501DE36"}), "invalid_fields")] {
        let start = json!({"definitionKey": "approval", "variables": variables});
        firm.admin.post("/api/a/instances", start).await.fails(400, code);
    }
    firm.complete(&firm.start("approval", json!({"cnpj": "12.ABC.345/01DE-35"})).await, json!({})).await;
    assert_eq!(firm.admin.get("/api/a/instances").await.ok()["totalElements"], 1);
}

async fn a_task_of_a_called_process_gets_that_processs_form_also_when_a_worker_creates_it(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval(&format!(r#"{WITH_FORM} flowable:async="true""#))).await;
    firm.deploy(process("caller", r#"<callActivity id="call" calledElement="approval"/>"#, &["start call end"])).await;
    firm.form("caller", "check", requiring("wrong")).await;
    let version = firm.form("approval", "check", requiring("right")).await;
    let id = firm.start("caller", json!({})).await;
    world.settle().await;
    assert_eq!(firm.tasks(&id).await[0]["formVersionId"], version);
    assert_eq!(firm.complete(&id, json!({"right": "a"})).await["status"], "COMPLETED");
}

async fn settings_outlive_a_deploy_and_unsupported_ones_are_refused(world: &World) {
    let firm = world.firm().await;
    firm.deploy(approval("")).await;
    let set = json!({"description": "Notas", "strictForms": true, "attachmentPolicy": {"mode": "REQUIRED"}});
    assert_has(&firm.configure("approval", set.clone()).await.ok(), set.clone());
    for name in ["businessKeyTemplate", "uniqueBusinessKey", "mcpPolicy"] {
        let refusal = firm.configure("approval", json!({"description": "Outra", name: true})).await;
        assert!(refusal.fails(400, "setting_not_supported").contains(name));
    }
    let impossible = json!({"mode": "NONE", "documentTypes": [{"key": "nf", "required": true}]});
    for policy in [json!({"extensions": [".pdf"]}), json!({"maxSizeMb": 51}), json!({"required": true}), impossible] {
        firm.configure("approval", json!({"attachmentPolicy": policy})).await.is(400);
    }
    firm.deploy(approval("")).await;
    assert_has(&firm.admin.get("/api/a/definitions/approval").await.ok(), set);
    let cleared = firm.configure("approval", json!({"description": null, "attachmentPolicy": null})).await.ok();
    assert_has(&cleared, json!({"description": null, "strictForms": true, "attachmentPolicy": {"mode": "OPTIONAL"}}));
}

on_both_stores!(
    saving_adds_versions_and_only_publishing_changes_what_tasks_get,
    a_bad_schema_is_refused_and_makes_no_version,
    saved_and_sent_variables_together_fill_the_visible_fields,
    a_strict_process_checks_its_start_form_and_formats,
    a_task_of_a_called_process_gets_that_processs_form_also_when_a_worker_creates_it,
    settings_outlive_a_deploy_and_unsupported_ones_are_refused,
);
