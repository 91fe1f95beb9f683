use std::sync::Arc;

use futures_util::future::join_all;

use crate::support::memory::{AnswerLost, MemoryBlobs, MemoryStore};
use crate::support::models::{approval, process, user_task};
use crate::support::{Answer, Client, HOUR, Value, World, assert_has, column, json, text};

const LOOSE: &str = "/api/a/attachments";
const PDF: &[u8] = b"%PDF-1.7\n\xe2\xe3\xcf\xd3\r\n%%EOF";

async fn send(client: &Client, name: &str, document_type: &str) -> Value {
    client.attach(LOOSE, (name, "", document_type), PDF).await.is(201)["id"].take()
}

async fn start_with(client: &Client, ids: &[&Value]) -> Answer {
    client.post("/api/a/instances", json!({"definitionKey": "approval", "attachmentIds": ids})).await
}

async fn content(client: &Client, id: &Value) -> Answer {
    client.get(&format!("{LOOSE}/{}/content", text(id))).await
}

async fn a_candidate_by_process_role_approves_an_invoice_with_its_form_and_pdf(world: &World) {
    let firm = world.firm().await;
    let (ana, eva, erp) = (firm.clerk("ana").await, firm.hire("eva", "USER").await, firm.key(json!({})).await.client);
    let model = approval(r#"flowable:candidateGroups="fiscal" flowable:formKey="check" flowable:dueDate="P1D""#);
    firm.deploy(model).await;
    let schema = json!({"fields": [{"key": "approved", "type": "boolean", "required": true}]});
    let version = firm.form("approval", "check", schema.clone()).await;
    let policy = json!({"documentTypes": [{"key": "nf", "name": "Nota fiscal", "required": true}]});
    firm.configure("approval", json!({"attachmentPolicy": policy, "strictForms": true})).await.ok();

    let pdf = send(&erp, "nota.pdf", "nf").await;
    let start = json!({"definitionKey": "approval", "businessKey": "NF 123", "attachmentIds": [pdf]});
    let id = text(&erp.post("/api/a/instances", start).await.is(201)["id"]);
    world.settle().await;
    let mails = world.take_mail();
    assert_eq!(mails.iter().map(|mail| mail.to.as_str()).collect::<Vec<_>>(), ["ana@example.com"]);
    let notification = ana.get("/api/a/notifications").await.ok()["content"][0].take();
    let about = "Processo: approval\nReferência: NF 123\nPrazo: 16/01/2027 05:00";
    assert_has(
        &notification,
        json!({"type": "TASK_OFFERED", "title": "Tarefa oferecida a você: Approve", "text": about}),
    );

    let task = text(&notification["resource"]);
    assert_has(&ana.get("/api/a/tasks").await.ok(), json!([{"processInstanceId": id, "formVersionId": version}]));
    assert_eq!(ana.get(&task).await.ok()["form"]["schema"], schema);
    let listed = json!([{"id": pdf, "fileName": "nota.pdf", "contentType": "application/pdf", "documentType": "nf"}]);
    assert_has(&ana.get(&format!("{task}/attachments")).await.ok(), listed);
    assert_eq!(content(&ana, &pdf).await.bytes, PDF);
    content(&eva, &pdf).await.fails(404, "attachment_not_found");
    ana.post(&format!("{task}/claim"), json!({})).await.ok();
    ana.post(&format!("{task}/complete"), json!({})).await.fails(400, "required_fields");
    let ended = ana.post(&format!("{task}/complete"), json!({"variables": {"approved": true}})).await.ok();

    assert_eq!(ended["status"], "COMPLETED");
    assert_has(
        &ana.get("/api/a/tasks/completed").await.ok(),
        json!([{"completedBy": ana.id, "formVersionId": version}]),
    );
    let provenance = erp.get(&format!("/api/a/instances/{id}/provenance")).await.ok();
    assert_has(&provenance, json!([{"variable": "approved", "channel": "TASK", "userId": ana.id}]));
    assert_eq!(content(&ana, &pdf).await.bytes, PDF);
}

async fn a_file_starts_one_instance_and_only_for_its_sender(world: &World) {
    let firm = world.firm().await;
    let (ana, eva) = tokio::join!(firm.hire("ana", "USER"), firm.hire("eva", "USER"));
    firm.deploy(approval(r#"flowable:assignee="${missing}""#)).await;
    let pdf = send(&ana, "nota.pdf", "").await;
    start_with(&ana, &[&pdf]).await.fails(400, "unknown_variable");
    assert_eq!(column(&ana.get(LOOSE).await.ok(), "id"), json!([pdf]));
    firm.deploy(approval("")).await;
    content(&eva, &pdf).await.is(404);
    start_with(&eva, &[&pdf]).await.fails(400, "validation_failed");
    let twice = [&pdf, &pdf];
    let mut statuses: Vec<_> =
        join_all([(); 3].map(|()| start_with(&ana, &twice))).await.iter().map(|it| it.status).collect();
    statuses.sort_unstable();
    assert_eq!((statuses, ana.get(LOOSE).await.ok()), (vec![201, 409, 409], json!([])));

    let (again, once) = (send(&ana, "outra.pdf", "").await, ana.with_header("idempotency-key", "k"));
    let again = [&again];
    let ids: Vec<_> = join_all([(); 3].map(|()| start_with(&once, &again)))
        .await
        .into_iter()
        .map(|it| it.is(201)["id"].take())
        .collect();
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!(ana.get("/api/a/instances").await.ok()["totalElements"], 2);
}

async fn the_policy_holds_on_starts_instances_and_tasks(world: &World) {
    let firm = world.firm().await;
    let admin = &firm.admin;
    firm.deploy(approval("")).await;
    firm.configure("approval", json!({"attachmentPolicy": {"mode": "REQUIRED"}})).await.ok();
    start_with(admin, &[]).await.fails(400, "attachment_required");
    let types = json!([{"key": "nf", "required": true}, {"key": "boleto"}]);
    let policy = json!({"maxSizeMb": 1, "extensions": ["pdf"], "documentTypes": types});
    firm.configure("approval", json!({"attachmentPolicy": policy})).await.ok();
    let (slip, invoice) = (send(admin, "a.PDF", "boleto").await, send(admin, "b.pdf", "nf").await);
    let message = start_with(admin, &[&slip]).await.fails(400, "attachment_required");
    assert_eq!(message, "Documentos obrigatórios não anexados: nf");
    let program = send(admin, "c.pdf.exe", "nf").await;
    start_with(admin, &[&invoice, &program]).await.fails(400, "attachment_refused");
    let id = text(&start_with(admin, &[&slip, &invoice]).await.is(201)["id"]);
    let (task, of_instance) = (firm.task_path(&id).await, format!("/api/a/instances/{id}/attachments"));
    for path in [&of_instance, &format!("{task}/attachments")] {
        for (name, kind, size) in [("a.exe", "", 1), ("a.pdf", "recibo", 1), ("a.pdf", "", (1 << 20) + 1)] {
            admin.attach(path, (name, "", kind), vec![0; size]).await.fails(400, "attachment_refused");
        }
        admin.attach(path, ("d.pdf", "", ""), PDF).await.is(201);
    }
    admin.post(&format!("{task}/complete"), json!({"attachmentIds": [program]})).await.fails(400, "attachment_refused");
    admin.post(&format!("{task}/complete"), json!({"attachmentIds": [send(admin, "e.pdf", "").await]})).await.ok();
    let names = column(&admin.get(&of_instance).await.ok(), "fileName");
    assert_eq!(names, json!(["a.PDF", "b.pdf", "d.pdf", "d.pdf", "e.pdf"]));
    admin.attach(&of_instance, ("f.pdf", "", ""), PDF).await.fails(409, "instance_ended");
    firm.configure("approval", json!({"attachmentPolicy": {"mode": "NONE"}})).await.ok();
    start_with(admin, &[&program]).await.fails(400, "attachment_refused");
}

async fn a_forms_file_field_attaches_its_file(world: &World) {
    let firm = world.firm().await;
    let ana = firm.clerk("ana").await;
    let model = approval(r#"flowable:formKey="check" flowable:candidateGroups="fiscal""#);
    firm.deploy(model.replace(r#"id="start""#, r#"id="start" flowable:formKey="check""#)).await;
    firm.form("approval", "check", json!({"fields": [{"key": "notas", "type": "file", "required": true}]})).await;
    firm.configure("approval", json!({"strictForms": true})).await.ok();
    let (first, foreign) = (send(&firm.admin, "a.pdf", "").await, send(&firm.admin, "x.pdf", "").await);
    let id = firm.start("approval", json!({"notas": first})).await;
    let (task, second) = (firm.task_path(&id).await, send(&ana, "b.pdf", "").await);
    ana.post(&format!("{task}/variables"), json!({"variables": {"notas": [first, {"id": second}]}})).await.ok();
    ana.post(&format!("{task}/complete"), json!({"variables": {"notas": foreign}})).await.is(400);
    ana.post(&format!("{task}/complete"), json!({})).await.ok();
    let attached = ana.get(&format!("/api/a/instances/{id}/attachments")).await.ok();
    assert_has(&attached, json!([{"id": first, "taskId": null}, {"id": second, "createdBy": ana.id}]));
}

async fn a_lenient_form_takes_foreign_ids_but_neither_doubles_nor_loses_a_file(world: &World) {
    let firm = world.firm().await;
    let ana = firm.clerk("ana").await;
    firm.deploy(approval(r#"flowable:formKey="check" flowable:candidateGroups="fiscal""#)).await;
    firm.form(
        "approval",
        "check",
        json!({"components": [{"key": "nf", "type": "file", "validate": {"required": true}}]}),
    )
    .await;
    let (one, other) = (firm.start("approval", json!({})).await, firm.start("approval", json!({})).await);
    let (one, other) = (firm.task_path(&one).await, firm.task_path(&other).await);
    let (own, unseen) = (send(&ana, "a.pdf", "").await, send(&firm.admin, "b.pdf", "").await);
    let with = |file: &Value| json!({"variables": {"nf": [file]}});
    ana.post(&format!("{one}/variables"), with(&own)).await.ok();
    ana.delete(&format!("{LOOSE}/{}", text(&own))).await.fails(403, "attachment_kept");
    ana.post(&format!("{other}/complete"), with(&own)).await.fails(409, "attachment_in_use");
    ana.post(&format!("{other}/complete"), with(&unseen)).await.is(400);
    ana.post(&format!("{other}/complete"), json!({"nf": [own]})).await.is(400);
    ana.post(&format!("{other}/complete"), with(&json!("6f9619ff-8b86-4011-b42d-00c04fc964ff"))).await.ok();
}

async fn a_task_that_reaches_nobody_is_made_known_to_the_managers(world: &World) {
    let firm = world.firm().await;
    let manager = firm.hire("gil", "MANAGER").await;
    firm.launch(approval(r#"flowable:assignee="typo@example.com""#), json!({})).await;
    world.settle().await;
    let told = manager.get("/api/a/notifications").await.ok()["content"].take();
    assert_eq!(column(&told, "title"), json!(["Tarefa sem responsável ativo"]));
}

async fn a_download_is_never_a_page_and_its_name_stays_text(world: &World) {
    let firm = world.firm().await;
    let sent = firm
        .admin
        .attach(LOOSE, ("../x/ação; \u{202e}1*.html", "Text/HTML; charset=utf-8", ""), "<script>")
        .await
        .is(201);
    assert_has(&sent, json!({"fileName": "ação; 1*.html", "contentType": "text/html", "size": 8}));
    let Answer { headers, bytes, .. } = content(&firm.admin, &sent["id"]).await;
    let disposition = "attachment; filename=\"a__o_ 1_.html\"; filename*=UTF-8''a%C3%A7%C3%A3o%3B%201%2A.html";
    assert_eq!(headers["content-disposition"], disposition);
    assert_eq!([&headers["content-type"], &headers["x-content-type-options"]], ["application/octet-stream", "nosniff"]);
    assert_eq!(
        (headers["content-security-policy"].to_str().unwrap(), &*bytes),
        ("sandbox; default-src 'none'", &b"<script>"[..])
    );
    firm.admin.attach(LOOSE, ("a.pdf", "", ""), "").await.fails(400, "file_empty");
    firm.admin.attach(LOOSE, (&"a".repeat(256), "", ""), PDF).await.fails(400, "validation_failed");
    let second_part = "a\r\n--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"b.pdf\"\r\n\r\nb";
    firm.admin.attach(LOOSE, ("a.pdf", "", ""), second_part).await.fails(400, "too_many_files");
}

async fn a_large_file_comes_and_goes_by_signed_urls(world: &World) {
    let mut firm = world.firm().await;
    let file = vec![7; 5 << 20];
    let ticket = firm.admin.post("/api/a/uploads", json!({"size": file.len()})).await.is(201);
    let storage = world.anyone.with_header("content-type", "application/octet-stream");
    let named = json!({"uploadId": ticket["uploadId"], "fileName": "lote.zip", "documentType": "lote"});
    firm.admin.post(LOOSE, named.clone()).await.fails(409, "upload_incomplete");
    storage.send("PUT", &text(&ticket["url"]), file.clone()).await.ok();
    let sent = firm.admin.post(LOOSE, named).await.is(201);
    assert_has(&sent, json!({"contentType": "application/zip", "size": file.len(), "documentType": "lote"}));
    // Neither the upload's URL nor its expiry reaches the attachment.
    storage.send("PUT", &text(&ticket["url"]), vec![8; file.len()]).await.ok();
    firm.pass(3 * HOUR).await;
    let redirect = content(&firm.admin, &sent["id"]).await;
    let fetched = world.anyone.get(redirect.headers["location"].to_str().unwrap()).await;
    assert_eq!((redirect.status, fetched.headers["content-disposition"].to_str().unwrap()), (303, "attachment"));
    assert!(fetched.bytes == file);
    let too_large = firm.admin.post("/api/a/uploads", json!({"size": (50 << 20) + 1})).await.is(201);
    firm.admin.post(LOOSE, json!({"uploadId": too_large["uploadId"]})).await.is(413);
}

async fn a_file_that_a_process_has_moved_on_with_is_removed_only_by_an_admin(world: &World) {
    let firm = world.firm().await;
    let (ana, boss) = (firm.hire("ana", "USER").await, firm.hire("boss", "MANAGER").await);
    let first = r#"<userTask id="a" flowable:assignee="ana@example.com"/>"#.to_owned();
    let id = firm.launch(process("two", &(first + &user_task("b")), &["start a b end"]), json!({})).await;
    let on_task = format!("{}/attachments", firm.task_path(&id).await);
    let attach =
        async |to: &str| format!("{LOOSE}/{}", text(&ana.attach(to, ("a.pdf", "", ""), PDF).await.is(201)["id"]));
    let (loose, mistaken, kept) = (attach(LOOSE).await, attach(&on_task).await, attach(&on_task).await);
    for path in [loose, mistaken] {
        ana.delete(&path).await.is(204);
        ana.get(&path).await.fails(404, "attachment_not_found");
    }
    ana.post(&format!("{}/complete", firm.task_path(&id).await), json!({})).await.ok();
    for person in [&ana, &boss] {
        person.delete(&kept).await.fails(403, "attachment_kept");
    }
    firm.admin.delete(&kept).await.is(204);
}

#[tokio::test]
async fn no_bytes_outlast_an_attachment_that_was_deleted_or_never_finished() {
    let blobs = Arc::new(MemoryBlobs::default());
    let world = World::with_blobs(|_| Arc::new(MemoryStore::default()), Some(blobs.clone())).await;
    let firm = world.firm().await;
    let (deleted, kept) = (send(&firm.admin, "a.pdf", "").await, send(&firm.admin, "b.pdf", "").await);
    firm.admin.delete(&format!("{LOOSE}/{}", text(&deleted))).await.is(204);
    let mut adapters = world.adapters.clone();
    adapters.blobs = Arc::new(AnswerLost(blobs.clone()));
    let failing = firm.admin.at(World::server_on(adapters).await.unwrap().router);
    failing.attach(LOOSE, ("c.pdf", "", ""), PDF).await.is(503);
    assert_eq!(column(&firm.admin.get(LOOSE).await.ok(), "id"), json!([kept]));
    assert_eq!(blobs.0.lock().len(), 3);
    world.pass(2 * HOUR).await;
    assert_eq!(blobs.0.lock().len(), 1);
    world.assert_consistent().await;
}

on_both_stores!(
    a_lenient_form_takes_foreign_ids_but_neither_doubles_nor_loses_a_file,
    a_task_that_reaches_nobody_is_made_known_to_the_managers,
    a_candidate_by_process_role_approves_an_invoice_with_its_form_and_pdf,
    a_file_starts_one_instance_and_only_for_its_sender,
    the_policy_holds_on_starts_instances_and_tasks,
    a_forms_file_field_attaches_its_file,
    a_download_is_never_a_page_and_its_name_stays_text,
    a_large_file_comes_and_goes_by_signed_urls,
    a_file_that_a_process_has_moved_on_with_is_removed_only_by_an_admin,
);
