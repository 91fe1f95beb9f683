use futures_util::future::join_all;

use crate::support::models::{discount, dmn};
use crate::support::{Client, Firm, Value, World, assert_has, column, json};

const DECISIONS: &str = "/api/a/decisions";
const DISCOUNT: &str = "/api/a/decisions/discount";
const TEMPLATES: &str = "/api/admin/dmn-templates";

fn literal(key: &str, expression: &str) -> String {
    format!(r#"<decision id="{key}"><literalExpression><text>{expression}</text></literalExpression></decision>"#)
}

async fn value(client: &Client, key: &str, total: u32) -> Value {
    client.post(&format!("{DECISIONS}/{key}/evaluate"), json!({"inputs": {"total": total}})).await.ok()["value"].take()
}

async fn a_deployed_table_answers_with_its_value_rows_and_rules(world: &World) {
    let firm = world.firm().await;
    let deployed = firm.admin.upload(DECISIONS, dmn(&discount("discount"))).await.is(201);
    assert_has(
        &deployed,
        json!({"decisions": [{"key": "discount", "name": "Desconto", "version": 1, "type": "TABLE"}]}),
    );
    let answer = firm.admin.send("POST", &format!("{DISCOUNT}/evaluate"), r#"{"inputs": {"total": 1000.10}}"#).await;
    assert_eq!(
        answer.bytes,
        r#"{"value":100.010,"results":[{"amount":100.010}],"matchedRules":[{"decision":"discount","number":2,"id":"large"}],"version":1}"#
    );
    let wrong = firm.admin.post(&format!("{DISCOUNT}/evaluate"), json!({"inputs": {"total": "mil"}})).await;
    assert!(wrong.fails(400, "invalid_value").starts_with("Na decisão 'discount', coluna 'total': o valor \"mil\""));
    let other = Firm::new(world, "other").await;
    other.admin.post(&format!("{DISCOUNT}/evaluate"), json!({"inputs": {}})).await.fails(404, "decision_not_found");
}

async fn a_bad_cell_deploys_nothing_and_an_overlap_is_a_warning(world: &World) {
    let firm = world.firm().await;
    let broken = dmn(&(literal("fine", "1") + &discount("discount").replace("* 0.1", "*")));
    let message = firm.admin.upload(DECISIONS, broken).await.fails(400, "invalid_expression");
    assert!(message.starts_with("Na decisão 'discount', regra 2, coluna 'amount':"), "{message}");
    assert_eq!(firm.admin.get(DECISIONS).await.ok(), json!([]));
    let deployed = firm.admin.upload(DECISIONS, dmn(&discount("discount").replace("&lt; ", "&lt;= "))).await.is(201);
    assert_eq!(column(&deployed["warnings"], "code"), json!(["overlapping_rules"]));
}

async fn rules_or_xml_make_a_new_version_and_the_old_ones_stay(world: &World) {
    let (firm, file) = (world.firm().await, dmn(&discount("discount")));
    firm.admin.upload(DECISIONS, &file).await.is(201);
    let mut rules = firm.admin.get(DISCOUNT).await.ok()["table"]["rules"].take();
    rules[0]["outputs"][0] = "5".into();
    firm.admin.json("PUT", DISCOUNT, json!({"rules": rules, "version": 1})).await.ok();
    assert_eq!(
        (value(&firm.admin, "discount", 1).await, &firm.admin.get(DISCOUNT).await.ok()["table"]["rules"]),
        (json!(5), &rules)
    );
    firm.admin.json("PUT", DISCOUNT, json!({"rules": rules, "version": 1})).await.fails(409, "decision_changed");
    firm.admin
        .json("PUT", DISCOUNT, json!({"rules": [{"inputs": [], "outputs": ["1"]}]}))
        .await
        .fails(400, "invalid_decision");
    firm.admin
        .json("PUT", DISCOUNT, json!({"xml": dmn(&literal("other", "1"))}))
        .await
        .fails(400, "decision_not_in_file");
    firm.admin.json("PUT", DISCOUNT, json!({})).await.is(400);

    let latin = format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{}"#, dmn(&literal("discount", "\"não\"")));
    firm.admin.json("PUT", DISCOUNT, json!({"xml": latin})).await.ok();
    assert_eq!(value(&firm.admin, "discount", 1).await, "não");
    firm.admin.json("PUT", DISCOUNT, json!({"rules": rules})).await.fails(400, "not_a_table");
    assert_eq!(column(&firm.admin.get(&format!("{DISCOUNT}/versions")).await.ok(), "version"), json!([3, 2, 1]));
    assert_eq!(firm.admin.get(&format!("{DISCOUNT}/versions/1/xml")).await.bytes, file);
    firm.admin.get(&format!("{DISCOUNT}/versions/4/xml")).await.fails(404, "version_not_found");
}

async fn an_edit_reaches_what_requires_the_table_and_revives_nothing(world: &World) {
    let firm = world.firm().await;
    let requirement = r##"<informationRequirement><requiredDecision href="#discount"/></informationRequirement><lit"##;
    let net = literal("net", "total - Desconto").replacen("<lit", requirement, 1);
    firm.admin
        .upload(DECISIONS, dmn(&[discount("discount"), net, literal("gone", "1"), literal("moved", "1")].concat()))
        .await
        .is(201);
    firm.admin.delete(&format!("{DECISIONS}/gone")).await.is(204);
    firm.admin.upload(DECISIONS, dmn(&literal("moved", "2"))).await.is(201);
    let edited = firm.admin.json("PUT", DISCOUNT, json!({"rules": [{"inputs": ["-"], "outputs": ["7"]}]})).await.ok();
    assert_eq!(column(&edited["decisions"], "key"), json!(["discount", "net"]));
    assert_eq!([value(&firm.admin, "net", 10).await, value(&firm.admin, "moved", 0).await], [3, 2]);
    assert_eq!(column(&firm.admin.get(DECISIONS).await.ok(), "key"), json!(["discount", "moved", "net"]));
}

async fn a_version_number_is_never_used_twice(world: &World) {
    let (firm, file) = (world.firm().await, dmn(&discount("discount")));
    join_all((0..4).map(|_| async { firm.admin.upload(DECISIONS, &file).await.is(201) })).await;
    firm.admin.delete(DISCOUNT).await.is(204);
    firm.admin.get(DISCOUNT).await.fails(404, "decision_not_found");
    firm.admin.delete(DISCOUNT).await.fails(404, "decision_not_found");
    assert_eq!(column(&firm.admin.get(&format!("{DISCOUNT}/versions")).await.ok(), "version"), json!([4, 3, 2, 1]));
    assert_eq!(firm.admin.upload(DECISIONS, &file).await.is(201)["decisions"][0]["version"], 5);
}

async fn a_file_may_hold_more_decisions_than_a_commit_has_rows(world: &World) {
    let firm = world.firm().await;
    let decisions: String = (0..300).map(|n| literal(&format!("d{n}"), &n.to_string())).collect();
    firm.admin.upload(DECISIONS, dmn(&decisions)).await.is(201);
    assert_eq!(value(&firm.admin, "d299", 0).await, 299);
    assert_eq!(column(&firm.admin.get(&format!("{DECISIONS}/d299/versions")).await.ok(), "version"), json!([1]));
}

async fn a_tenant_copies_a_template_and_keeps_its_copy(world: &World) {
    let (firm, root) = (world.firm().await, world.root().await);
    let (path, copy) = (format!("{TEMPLATES}/Padrao"), format!("{DECISIONS}/from-template/Padrao"));
    let template = json!({"key": "Padrao", "name": "Padrão", "xml": dmn(&literal("rate", "1"))});
    root.post(TEMPLATES, template.clone()).await.is(201);
    root.post(TEMPLATES, template).await.fails(409, "template_exists");
    root.json("PUT", &path, json!({"xml": "<a/>"})).await.fails(400, "not_dmn");
    assert_has(&firm.admin.get("/api/a/decision-templates").await.ok(), json!([{"key": "Padrao", "name": "Padrão"}]));
    firm.admin.post(&copy, json!({})).await.is(201);

    assert_eq!(root.json("PUT", &path, json!({"xml": dmn(&literal("rate", "2"))})).await.ok()["name"], "Padrão");
    firm.admin.post(&copy, json!({})).await.fails(409, "decision_exists");
    let other = Firm::new(world, "other").await;
    other.admin.post(&copy, json!({})).await.is(201);
    root.delete(&path).await.is(204);
    assert_eq!([value(&firm.admin, "rate", 0).await, value(&other.admin, "rate", 0).await], [1, 2]);
    firm.admin.post(&copy, json!({})).await.fails(404, "template_not_found");
}

async fn new_xml_neither_rolls_back_nor_revives_the_other_decisions_of_its_file(world: &World) {
    let firm = world.firm().await;
    let file = |keys: &[&str]| dmn(&keys.iter().map(|key| literal(key, "1")).collect::<String>());
    firm.admin.upload(DECISIONS, file(&["discount", "kept", "gone", "moved"])).await.is(201);
    firm.admin.delete(&format!("{DECISIONS}/gone")).await.is(204);
    firm.admin.upload(DECISIONS, dmn(&literal("moved", "2"))).await.is(201);
    let xml = file(&["discount", "kept", "gone", "moved", "new"]);
    let edited = firm.admin.json("PUT", DISCOUNT, json!({"xml": xml})).await.ok();
    assert_eq!(column(&edited["decisions"], "key"), json!(["discount", "kept", "new"]));
    assert_eq!(value(&firm.admin, "moved", 0).await, 2);
    firm.admin.get(&format!("{DECISIONS}/gone")).await.fails(404, "decision_not_found");
}

async fn an_edit_changes_a_tables_language_only_when_it_says_so(world: &World) {
    let firm = world.firm().await;
    firm.admin.upload(DECISIONS, dmn(&discount("discount"))).await.is(201);
    let rules = json!([{"inputs": ["== 1"], "outputs": ["7"]}]);
    firm.admin.json("PUT", DISCOUNT, json!({"rules": rules})).await.fails(400, "language_changed");
    assert_has(&firm.admin.get(DISCOUNT).await.ok(), json!({"version": 1, "table": {"language": "FEEL"}}));
    firm.admin.json("PUT", DISCOUNT, json!({"rules": rules, "language": "JUEL"})).await.ok();
    assert_has(&firm.admin.get(DISCOUNT).await.ok(), json!({"version": 2, "table": {"language": "JUEL"}}));
}

async fn the_audit_log_names_what_was_deployed_and_removed(world: &World) {
    let firm = world.firm().await;
    firm.admin.upload(DECISIONS, dmn(&(discount("discount") + &literal("rate", "1")))).await.is(201);
    firm.admin.delete(DISCOUNT).await.is(204);
    let details = column(&firm.admin.get("/api/a/audit-log?resource=decisions").await.ok(), "details");
    let deployed = json!({"versions": {"discount": 1, "rate": 1}, "total": 2});
    assert_eq!(details, json!([{"versions": {"discount": 1}, "total": 1}, deployed]));
}

async fn a_key_that_a_route_would_hide_is_refused(world: &World) {
    let file = dmn(&literal("from-template", "1"));
    world.firm().await.admin.upload(DECISIONS, file).await.fails(400, "invalid_decision");
}

on_both_stores!(
    new_xml_neither_rolls_back_nor_revives_the_other_decisions_of_its_file,
    an_edit_changes_a_tables_language_only_when_it_says_so,
    the_audit_log_names_what_was_deployed_and_removed,
    a_key_that_a_route_would_hide_is_refused,
    a_deployed_table_answers_with_its_value_rows_and_rules,
    a_bad_cell_deploys_nothing_and_an_overlap_is_a_warning,
    rules_or_xml_make_a_new_version_and_the_old_ones_stay,
    an_edit_reaches_what_requires_the_table_and_revives_nothing,
    a_version_number_is_never_used_twice,
    a_file_may_hold_more_decisions_than_a_commit_has_rows,
    a_tenant_copies_a_template_and_keeps_its_copy,
);
