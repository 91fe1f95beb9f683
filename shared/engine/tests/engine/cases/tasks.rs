use esteira_engine::{BotFailure, BotOutcome, Command, Effect, Errand, Status, WaitKind};
use serde_json::json;

use super::builder::{on, plan};
use crate::builder::{error, extensions, model, start};
use crate::instance::Instance;

const MAPPINGS: &str = "<flowable:in source='number'/><flowable:out source='ok' target='approved'/>";

#[test]
fn a_task_that_does_not_block_completes_as_it_starts() {
    let model = plan().add("task", "plain", "flowable:isBlockingExpression='${waits}'", "");
    let model = model.add("humanTask", "note", "isBlocking='false'", "");
    assert_eq!(model.run_with(json!({"waits": false})).trace(), "plain note");
    let mut case = model.run_with(json!({"waits": true}));
    assert_eq!((case.pending(), case.trigger("plain").state.status()), ("plain".into(), Status::Completed));
}

#[test]
fn a_human_task_takes_its_plan_items_name() {
    let items = "<planItem definitionRef='a' name='Second ${1 + 1}'/>";
    let case = plan().add("humanTask", "a", "name='First'", "").raw(items).run();
    assert_eq!(
        case.state.tasks().map(|(_, it)| it.name.as_deref().unwrap()).collect::<Vec<_>>(),
        ["First", "Second 2"]
    );
}

#[test]
fn expressions_and_scripts_reach_the_case_and_the_plan_item() {
    let script = extensions(
        "<flowable:field name='script'><flowable:string>planItemInstance.setVariableLocal('n', 2);
        caseInstance.setVariable('sum', planItemInstance.getVariable('n') + caseInstance.getVariable('n'));
        caseInstance.businessKey</flowable:string></flowable:field>",
    );
    let attributes = "flowable:type='script' flowable:scriptFormat='javascript' flowable:resultVariableName='key'";
    let case = plan().add("task", "a", attributes, &script).run_with(json!({"n": 40}));
    assert_eq!(case.variables(), json!({"n": 40, "sum": 42, "key": "NF-7"}));
}

#[test]
fn an_asynchronous_task_starts_in_a_job() {
    let mut case = plan().add("humanTask", "a", "flowable:async='true'", "").human("b").enters(&on("a.start")).run();
    assert_eq!(case.items(), "a:async-active b:available");
    assert_eq!(case.trigger("a").items(), "a:active b:active");
}

#[test]
fn a_bots_run_ends_with_its_item() {
    let bot = extensions("<flowable:field name='bot' stringValue='fiscal'/>");
    let model = plan().listener("stop").add("task", "file", "flowable:type='bot'", &bot).exits(&on("stop.occur"));
    let mut case = model.run();
    let wait = case.wait("file");
    let failure = Some(BotFailure { kind: None, message: "portal down".into() });
    let failed = Command::BotEnded { wait, outcome: BotOutcome { failure, ..BotOutcome::default() } };
    assert_eq!(case.refusal(failed).code, "bot_failed");
    assert_eq!(case.trigger("stop").effects, [Effect::CancelRun { wait, activity_id: "file".into() }]);
}

#[test]
fn a_case_calls_a_process_and_takes_its_outputs() {
    let process = start("s").user("approve").end("e").xml();
    let model = plan().add("processTask", "call", "processRef='p'", &extensions(MAPPINGS));
    let mut case = model.try_among(&[process], json!({"number": 7})).unwrap();
    assert_eq!(case.complete_with("approve", json!({"ok": true})).variables(), json!({"number": 7, "approved": true}));
    assert_eq!(case.state.status(), Status::Completed);
}

#[test]
fn a_caller_goes_on_after_a_case_that_exits() {
    let called = plan().human("a").listener("x").ends("", &on("x.occur")).xml("inner");
    let model = plan().add("caseTask", "call", "caseRef='inner'", "").human("next").enters(&on("call.complete"));
    let mut case = model.try_among(&[called], json!({})).unwrap();
    assert_eq!(case.trigger("x").trace(), "call next…");
    assert!(matches!(&case.effects[..], [Effect::CallEnded(call)] if call.status == Status::Cancelled));
}

#[test]
fn an_error_passes_through_a_case_to_the_process_that_called_it() {
    let thrower = start("s").user("check").end_with("e", &error("E")).xml().replace(r#"id="p""#, "id='thrower'");
    let case = plan().add("processTask", "inner", "processRef='thrower'", "").human("beside").xml("c");
    let caller = start("s").node("serviceTask", "call", "flowable:type='case' flowable:caseDefinitionKey='c'", "");
    let caller = caller.boundary("caught", "call", true, &error("E")).user("fix");
    let mut root = Instance::start_among(model(&caller.xml()), vec![model(&thrower), model(&case)], json!({})).unwrap();
    assert_eq!(root.complete("check").pending(), "fix");
}

#[test]
fn a_call_that_does_not_block_is_an_errand() {
    let model = plan().add("processTask", "call", "processRef='p' isBlocking='false'", &extensions(MAPPINGS));
    let mut case = model.try_among(&[start("s").user("u").xml()], json!({"number": 7})).unwrap();
    let wait = case.state.wait(case.wait("call")).unwrap();
    let WaitKind::Job { errand: Some(Errand::Start(started)), .. } = wait.kind else { panic!("{wait:?}") };
    assert_eq!((&*started.key, &started.variables["number"]), ("p", &json!(7)));
    assert_eq!(case.trigger("call").state.status(), Status::Completed);
}

#[test]
fn a_case_that_calls_itself_for_ever_fails() {
    let model = plan().add("caseTask", "again", "caseRef='c'", "");
    assert_eq!(model.try_among(&[model.xml("c")], json!({})).err().unwrap().code, "too_many_calls");
}
