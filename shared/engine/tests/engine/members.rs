//! What listeners read of `task` and `execution` and change in them, in both languages.

use serde_json::json;

use crate::builder::{Process, extensions, start};
use crate::instance::time;

/// The same calls as `create` listeners in JUEL and in JavaScript.
fn on_create(calls: &[&str]) -> [Process; 2] {
    let juel: String = calls.iter().map(|call| format!("${{{call}}}")).collect();
    let script = format!("<flowable:script language='js'>{}</flowable:script>", calls.join(";"));
    [
        format!(r#"<flowable:taskListener event="create" expression="{juel}"/>"#),
        format!("<flowable:taskListener event='create'>{script}</flowable:taskListener>"),
    ]
    .map(|listener| start("s").node("userTask", "u", "flowable:formKey='f'", &extensions(&listener)))
}

#[test]
fn a_listener_changes_its_task_and_reads_it_back() {
    for process in on_create(&[
        "task.setAssignee('rui')",
        "task.setName('x'.repeat(300))",
        "task.setDescription('d')",
        "task.setPriority(task.priority + 1)",
        "task.setDueDate('2030-01-31T09:00')",
        "task.addCandidateUsers(['a', 'b', 'a'])",
        "task.addCandidateUser('c')",
        "task.deleteCandidateUser('b')",
        "task.addCandidateGroup('g')",
        "task.addCandidateGroups(['h'])",
        "task.deleteCandidateGroup('g')",
        "task.setVariableLocal('own', 7)",
        "task.execution.setVariable('seen', [task.id, task.description, task.getDueDate(), task.formKey,
            task.eventName, task.getVariableLocal('own'), task.getExecution().getVariables().size()])",
    ]) {
        let instance = process.run_with(json!({"n": 1}));
        let task = instance.task("u").1;
        assert_eq!((task.assignee.as_deref(), task.priority), (Some("rui"), 51));
        assert_eq!((task.name.clone(), task.due), (Some("x".repeat(255)), Some(time("2030-01-31T14:00Z"))));
        assert_eq!(json!([task.candidate_users, task.candidate_groups]), json!([["a", "c"], ["h"]]));
        let seen = json!(["i-1-1", "d", "2030-01-31T14:00:00Z", "f", "create", 7, 2]);
        assert_eq!(instance.variables(), json!({"n": 1, "seen": seen}));
    }
}

#[test]
fn assigning_in_javascript_calls_the_setter() {
    let listener = "<flowable:taskListener event='create'>
        <flowable:script language='js'>task.assignee = 'eva'</flowable:script></flowable:taskListener>";
    let instance = start("s").node("userTask", "u", "", &extensions(listener)).run();
    assert_eq!(instance.task("u").1.assignee.as_deref(), Some("eva"));
}

#[test]
fn a_listener_has_the_limits_that_the_model_has() {
    let many: Vec<_> = (0..101).map(|n| n.to_string()).collect();
    for call in [
        "task.setAssignee('x'.repeat(256))",
        "task.addCandidateGroups(many)",
        "task.setPriority('alta')",
        "task.setDueDate('logo')",
    ] {
        for process in on_create(&[call]) {
            assert_eq!(process.failure(json!({"many": many})).code, "invalid_value", "{call}");
        }
    }
}

#[test]
fn an_execution_knows_its_definition_its_tenant_and_the_event() {
    let listener = extensions(
        r#"<flowable:executionListener event="start" expression="${execution.setVariable('e', execution.eventName)}"/>"#,
    );
    let facts = "${[execution.id, execution.processDefinitionId, execution.tenantId, execution.eventName, e]}";
    let process = start("s").node("task", "t", "", &listener).set("x", "facts", facts);
    assert_eq!(process.run().variables()["facts"], json!(["i-1", "p:3", "acme", null, "start"]));
}
