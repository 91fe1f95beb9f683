use futures_util::future::join_all;

use crate::support::models::{INVOICE, approval, process, user_task};
use crate::support::{World, assert_has, column, json};

const DEPLOY: &str = "/api/a/definitions/deploy";

async fn the_latest_version_starts_until_one_is_published(world: &World) {
    let firm = world.firm().await;
    let started_version = async || firm.instance(&firm.start("approval", json!({})).await).await["version"].clone();
    let first = firm.deploy(approval("")).await;
    assert_has(
        &first,
        json!({"definitionId": "approval:1", "key": "approval", "version": 1, "type": "BPMN", "published": false}),
    );
    firm.deploy(approval("")).await;
    assert_eq!(started_version().await, 2);
    firm.admin.post("/api/a/definitions/approval/versions/approval:1/publish", json!({})).await.ok();
    assert_has(&firm.deploy(approval("")).await, json!({"version": 3, "published": false}));
    assert_eq!(started_version().await, 1);
    let versions = firm.admin.get("/api/a/definitions/approval/versions").await.ok();
    assert_eq!(
        (column(&versions, "version"), column(&versions, "published")),
        (json!([3, 2, 1]), json!([false, false, true]))
    );
    assert_has(
        &firm.admin.get("/api/a/definitions").await.ok(),
        json!([{"key": "approval", "version": 1, "latestVersion": 3}]),
    );
    for unknown in ["approval:4", "other:1", "1"] {
        let path = format!("/api/a/definitions/approval/versions/{unknown}/publish");
        firm.admin.post(&path, json!({})).await.fails(404, "version_not_found");
    }
}

async fn a_running_instance_keeps_its_version(world: &World) {
    let firm = world.firm().await;
    let id = firm.launch(approval(""), json!({})).await;
    firm.deploy(process("approval", &(user_task("approve") + &user_task("again")), &["start approve again end"])).await;
    assert_eq!(firm.complete(&id, json!({})).await["status"], "COMPLETED");
}

async fn simultaneous_deploys_get_their_own_versions(world: &World) {
    let firm = world.firm().await;
    let deployed = join_all((0..6).map(|_| firm.deploy(approval("")))).await;
    let mut versions: Vec<_> = deployed.iter().map(|answer| answer["version"].as_u64().unwrap()).collect();
    versions.sort_unstable();
    assert_eq!(versions, [1, 2, 3, 4, 5, 6]);
}

async fn the_file_comes_back_byte_for_byte_in_any_encoding_and_size(world: &World) {
    let firm = world.firm().await;
    let model = INVOICE.replace("UTF-8", "ISO-8859-1").replace("Invoice approval", "Aprovação") + &" ".repeat(1 << 20);
    let latin: Vec<_> = model.chars().map(|character| character as u8).collect();
    assert_has(&firm.deploy(&latin).await, json!({"name": "Aprovação", "warnings": []}));
    let exported = firm.admin.get("/api/a/definitions/invoice/versions/invoice:1/xml").await;
    assert!(exported.bytes == latin && exported.headers["content-disposition"] == "attachment");
    firm.start("invoice", json!({"number": "1"})).await;
}

async fn a_file_deploys_all_of_its_processes_or_none(world: &World) {
    let firm = world.firm().await;
    let second = |body: &str| {
        approval("")
            .replace("</process>", &format!(r#"</process><process id="second" isExecutable="true">{body}</process>"#))
    };
    let broken = second(r#"<startEvent id="s"/><scriptTask id="calc" scriptFormat="groovy"/>"#);
    assert!(firm.admin.upload(DEPLOY, &broken).await.fails(400, "model_not_deployable").contains("calc"));
    assert_eq!(firm.admin.get("/api/a/definitions").await.ok(), json!([]));
    let validation = firm.admin.upload("/api/a/definitions/validate", &broken).await.ok();
    assert_eq!(validation["deployable"], false);
    assert!(
        validation["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["severity"] == "ERROR" && it["elementId"] == "calc")
    );
    assert_eq!(firm.deploy(second(r#"<startEvent id="s"/>"#)).await["key"], "approval");
    assert_eq!(column(&firm.admin.get("/api/a/definitions").await.ok(), "key"), json!(["approval", "second"]));
}

async fn forty_processes_fit_one_deploy(world: &World) {
    let firm = world.firm().await;
    let name = "x".repeat(50_000);
    let with = |count: usize| {
        let more = (1..count).map(|n| {
            format!(r#"<process id="p{n}" name="{name}" isExecutable="true"><startEvent id="s{n}"/></process>"#)
        });
        approval("").replace("</process>", &format!("</process>{}", more.collect::<String>()))
    };
    assert!(firm.admin.upload(DEPLOY, with(41)).await.fails(400, "model_not_deployable").contains("40"));
    firm.deploy(with(40)).await;
    assert_eq!(firm.admin.get("/api/a/definitions").await.ok().as_array().unwrap().len(), 40);
}

async fn what_is_not_a_model_is_refused(world: &World) {
    let admin = world.firm().await.admin;
    for file in ["", "%PDF-1.7", "<html/>", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>"] {
        admin.upload(DEPLOY, file).await.is(400);
        admin.upload("/api/a/definitions/validate", file).await.is(400);
    }
    admin.send("POST", DEPLOY, approval("")).await.fails(400, "file_missing");
    let multipart = admin.with_header("content-type", "multipart/form-data; boundary=cut");
    multipart.send("POST", DEPLOY, "--cut\r\nnonsense").await.fails(400, "invalid_multipart");
    admin.upload(DEPLOY, vec![b' '; (4 << 20) + 1]).await.fails(413, "body_too_large");
}

on_both_stores!(
    the_latest_version_starts_until_one_is_published,
    a_running_instance_keeps_its_version,
    simultaneous_deploys_get_their_own_versions,
    the_file_comes_back_byte_for_byte_in_any_encoding_and_size,
    a_file_deploys_all_of_its_processes_or_none,
    forty_processes_fit_one_deploy,
    what_is_not_a_model_is_refused,
);
