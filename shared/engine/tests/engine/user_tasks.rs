use esteira_engine::{Command, UserTask, Variables};
use serde_json::json;

use crate::builder::{Process, start};
use crate::instance::time;

fn task(attributes: &str, content: &str) -> Process {
    start("s").node("userTask", "u", attributes, content)
}

#[test]
fn every_setting_takes_an_expression() {
    let attributes = r#"name="Nota ${n}" flowable:assignee="${boss}" activiti:formKey="form-${n}"
        flowable:candidateUsers="bia, ${team}, ${'c,d'.split(',')}" flowable:candidateGroups="${areas}"
        flowable:priority="${n * 1.0}" flowable:dueDate="P${n}D""#;
    let process = task(attributes, "<documentation>Confira com ${boss}.</documentation>");
    let instance = process.run_with(json!({"n": 2, "boss": "rui", "team": ["bia", "leo"], "areas": "fiscal, rh"}));
    let expected = UserTask {
        activity_id: "u".into(),
        name: Some("Nota 2".into()),
        description: Some("Confira com rui.".into()),
        assignee: Some("rui".into()),
        candidate_users: ["bia", "leo", "c", "d"].map(String::from).into(),
        candidate_groups: ["fiscal", "rh"].map(String::from).into(),
        form_key: Some("form-2".into()),
        priority: 2,
        due: Some(time("2027-03-12T12:00Z")),
        created: instance.now,
    };
    assert_eq!(*instance.task("u").1, expected);
}

#[test]
fn the_standards_roles_assign_too() {
    let role = |tag, text| {
        let expression = format!("<formalExpression>{text}</formalExpression>");
        format!("<{tag}><resourceAssignmentExpression>{expression}</resourceAssignmentExpression></{tag}>")
    };
    let roles = role("humanPerformer", "${boss}") + &role("potentialOwner", "user(${boss}), group(rh), fiscal");
    let instance = task("", &roles).run_with(json!({"boss": "rui"}));
    let task = instance.task("u").1;
    assert_eq!(
        json!([task.assignee, task.candidate_users, task.candidate_groups]),
        json!(["rui", ["rui"], ["rh", "fiscal"]])
    );
}

#[test]
fn a_name_that_cannot_be_evaluated_is_shown_as_written_but_an_assignee_fails() {
    assert_eq!(task(r#"name="Nota ${n}""#, "").run().task("u").1.name.as_deref(), Some("Nota ${n}"));
    assert_eq!(task(r#"flowable:assignee="${n}""#, "").failure(json!({})).code, "unknown_variable");
}

#[test]
fn long_labels_are_cut_and_long_identifiers_fail() {
    let values = json!({"long": "é".repeat(5_000), "many": (0..101).collect::<Vec<_>>()});
    let instance = task(r#"name="${long}""#, "<documentation>${long}</documentation>").run_with(values.clone());
    let labels = instance.task("u").1;
    assert_eq!((labels.name.clone(), labels.description.clone()), (Some("é".repeat(255)), Some("é".repeat(4_000))));
    for setting in ["assignee='${long}'", "formKey='${long}'", "candidateUsers='${long}'", "candidateGroups='${many}'"]
    {
        assert_eq!(task(&format!("flowable:{setting}"), "").failure(values.clone()).code, "invalid_value");
    }
}

#[test]
fn a_task_is_assigned_and_completed_by_its_id_and_only_once() {
    let mut instance = task("", "").user("next").run();
    let (task, created) = (instance.task("u").0, instance.now);
    instance.apply(Command::AssignTask { task, assignee: Some("leo".into()) }).unwrap();
    assert_eq!(instance.state.task(task).unwrap().assignee.as_deref(), Some("leo"));
    assert_eq!(instance.refusal(Command::Trigger { wait: task, variables: Variables::new() }).code, "wait_not_found");

    instance.now = time("2027-03-11T00:00Z");
    assert_eq!(instance.complete_with("u", json!({"ok": true})).variables(), json!({"ok": true}));
    assert_eq!(instance.refusal(Command::CompleteTask { task, variables: Variables::new() }).code, "task_not_found");
    let row = &instance.activities()[1];
    assert_eq!((row.token, row.start, row.end), (Some(task), created, Some(instance.now)));
}
