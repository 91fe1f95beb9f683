//! Variables that are changed in place.

use esteira_engine::TokenId;
use serde_json::{Value, json};

use crate::builder::{Process, extensions, multi, start};

fn each(content: &str, inside: Process) -> Process {
    let attributes = "isSequential='true' flowable:collection='l' flowable:elementVariable='n'";
    start("s").subprocess("sub", inside.raw(&multi(attributes, content)))
}

#[test]
fn ten_thousand_iterations_collect_and_sum() {
    let invoices: Vec<Value> =
        (0..10_000).map(|n| json!({"numero": n, "valor": 2, "fornecedor": "Papelaria Central Ltda"})).collect();
    let inside = start("in")
        .service("add", "${out != null and out.add(n)}")
        .service("sum", "${execution.setVariable('t', t + l[loopCounter].valor)}");
    let variables = each("", inside).run_with(json!({"l": invoices, "out": [], "t": 0})).variables();
    assert_eq!(variables["t"], 20_000);
    assert!(variables["out"] == variables["l"]);
}

#[test]
fn a_change_inside_an_aggregation_lands_where_the_variable_is() {
    let gather = "<flowable:variableAggregation target='all'><variable source='n'/></flowable:variableAggregation>";
    let script = "<script>out.push(-n)</script>";
    let inside = start("in").service("add", "${out.add(n)}").node("scriptTask", "js", "scriptFormat='js'", script);
    let instance = each(&extensions(gather), inside).run_with(json!({"l": [1, 2], "out": []}));
    assert_eq!(instance.variables()["out"], json!([1, -1, 2, -2]));
}

#[test]
fn a_change_in_place_is_heard_and_has_a_writer() {
    let listener =
        extensions("<flowable:variableListenerEventDefinition variableName='out' variableChangeType='update'/>");
    let process = start("s").user("a").service("add", "${out.add(1)}").from("s").catch("c", &listener).user("seen");
    let mut instance = process.run_with(json!({"out": []}));
    instance.complete("a");
    assert_eq!(instance.pending(), "seen");
    assert_eq!(instance.written[&(TokenId::ROOT, "out".into())].element.as_deref(), Some("add"));
}
