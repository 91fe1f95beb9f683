//! Scripts, listeners, skip expressions and data objects.

use esteira_engine::Command;
use serde_json::json;

use crate::builder::{extensions, start};

/// Listeners that append their event, and `detail`, to the variable `log`.
fn logging(tag: &str, events: &[&str], object: &str, detail: &str) -> String {
    let listener = |event| {
        let expression = format!("${{{object}.setVariable('log', log.concat(' {event}:').concat({detail}))}}");
        format!(r#"<flowable:{tag} event="{event}" expression="{expression}"/>"#)
    };
    extensions(&events.iter().map(listener).collect::<String>())
}

fn data(name: &str, kind: &str, value: &str) -> String {
    let value = extensions(&format!("<flowable:value>{value}</flowable:value>"));
    format!(r#"<dataObject id="{name}" name="{name}" itemSubjectRef="xsd:{kind}">{value}</dataObject>"#)
}

#[test]
fn a_juel_script_keeps_its_result() {
    let attributes = "scriptFormat='juel' flowable:resultVariable='b'";
    let process = start("s").node("scriptTask", "x", attributes, "<script> ${a + 1} </script>");
    assert_eq!(process.run_with(json!({"a": 1})).variables()["b"], 2);
}

#[test]
fn execution_listeners_run_around_the_process_its_elements_and_its_flows() {
    let around = |detail| logging("executionListener", &["start", "end"], "execution", detail);
    let take = logging("executionListener", &["take"], "execution", "'f'");
    let mut instance = start("s")
        .raw(&around("'p'"))
        .node("userTask", "u", "", &around("execution.currentActivityId"))
        .raw(&format!("<sequenceFlow sourceRef='u' targetRef='e'>{take}</sequenceFlow>"))
        .raw(&format!("<endEvent id='e'>{}</endEvent>", around("'e'")))
        .run_with(json!({"log": ""}));
    assert_eq!(instance.variables()["log"], " start:p start:u");
    assert_eq!(instance.complete("u").variables()["log"], " start:p start:u end:u take:f start:e end:e end:p");
}

#[test]
fn task_listeners_see_the_task_and_only_a_change_of_assignee() {
    let listeners = logging("taskListener", &["create", "assignment", "complete"], "task", "task.assignee");
    let process = start("s").node("userTask", "u", "flowable:assignee='rui'", &listeners);
    let mut instance = process.run_with(json!({"log": ""}));
    for name in ["rui", "eva"] {
        instance.apply(Command::AssignTask { task: instance.task("u").0, assignee: Some(name.into()) }).unwrap();
    }
    assert_eq!(instance.complete("u").variables()["log"], " assignment:rui create:rui assignment:eva complete:eva");
}

#[test]
fn a_skip_expression_counts_only_once_it_is_turned_on() {
    let process = start("s").node("userTask", "u", "flowable:skipExpression='${true}'", "").exclusive("g");
    let flow = "<sequenceFlow sourceRef='g' targetRef='skip' flowable:skipExpression='${true}'>
        <conditionExpression>${false}</conditionExpression></sequenceFlow><userTask id='skip'/>";
    let process = process.raw(flow).user("usual");
    assert_eq!(process.run().complete("u").pending(), "usual");
    assert_eq!(process.run_with(json!({"_FLOWABLE_SKIP_EXPRESSION_ENABLED": true})).pending(), "skip");
}

#[test]
fn data_objects_declare_typed_variables_in_their_own_scope() {
    let inside = start("in").raw(&data("local", "json", "[1]")).set("copy", "inside", "${local}");
    let process = start("s").raw(&(data("n", "int", "7") + &data("given", "string", "a") + &data("none", "long", "")));
    let process = process.subprocess("sub", inside).set("after", "leaked", "${var:exists(local)}");
    assert_eq!(
        process.run_with(json!({"given": "b"})).variables(),
        json!({"n": 7, "given": "b", "none": null, "inside": [1], "leaked": false})
    );
}

fn javascript(source: &str) -> String {
    format!("<script><![CDATA[{source}]]></script>")
}

#[test]
fn javascript_runs_in_tasks_listeners_and_conditions() {
    let listener = extensions(
        "<flowable:executionListener event='end'>
        <flowable:script language='javascript' resultVariable='twice'>total * 2</flowable:script></flowable:executionListener>",
    );
    let content = listener + &javascript("itens.reduce((sum, it) => sum + it, 0)");
    let process =
        start("s").node("scriptTask", "sum", "scriptFormat='JavaScript' flowable:resultVariable='total'", &content);
    let process = process.raw(
        "<userTask id='big'/><sequenceFlow sourceRef='sum' targetRef='big'>
        <conditionExpression language='javascript'>twice === 6</conditionExpression></sequenceFlow>",
    );
    let instance = process.run_with(json!({"itens": [1, 2]}));
    assert_eq!(
        (instance.pending(), instance.variables()),
        ("big".into(), json!({"itens": [1, 2], "total": 3, "twice": 6}))
    );
}

#[test]
fn an_error_that_a_script_throws_is_caught_on_its_boundary() {
    let process = start("s").node("scriptTask", "a", "scriptFormat='js'", &javascript("throw new BpmnError('E')"));
    assert_eq!(process.failure(json!({})).code, "uncaught_error");
    let catch = "<errorEventDefinition flowable:errorVariableName='code'/>";
    let instance = process.boundary("caught", "a", true, catch).set("keep", "kept", "${code}").run();
    assert_eq!((instance.trace(), instance.variables()), ("s a✗ caught keep".into(), json!({"kept": "E"})));
}

#[test]
fn a_task_can_be_read_after_it_has_completed_and_hears_of_its_deletion() {
    let attributes = "flowable:assignee='bia' flowable:taskIdVariableName='id' flowable:taskCompleterVariableName='by'";
    let listener =
        extensions("<flowable:taskListener event='delete' expression='${task.setVariable(\"gone\", true)}'/>");
    let mut instance = start("s")
        .node("userTask", "a", attributes, &listener)
        .user("b")
        .set("c", "who", "${task:get(id).assignee}")
        .run();
    instance.complete("a").complete("b");
    assert_eq!(instance.variables(), json!({"id": "i-1-1", "by": "ana", "gone": true, "who": "bia"}));
}

#[test]
fn a_local_transient_variable_belongs_to_its_iteration_and_is_not_stored() {
    let inside = start("in")
        .raw(&crate::builder::times(3, false))
        .service("keep", "${execution.setTransientVariableLocal('t', loopCounter)}");
    let instance =
        start("s").subprocess("each", inside.service("use", "${out.add(t)}").user("wait")).run_with(json!({"out": []}));
    assert_eq!(instance.variables(), json!({"out": [0, 1, 2]}));
    assert!(!serde_json::to_string(&instance.state).unwrap().contains("u0000"));
}
