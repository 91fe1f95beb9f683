use esteira_engine::{ModelKind, Severity, read};
use serde_json::json;

use super::builder::{Stage, document, on, plan, when};
use crate::builder::{extensions, model};
use crate::instance::Instance;

fn summary(model: Stage, severity: Severity) -> String {
    let findings = model.findings();
    assert!(findings.iter().all(|it| it.severity == severity), "{findings:#?}");
    findings
        .iter()
        .map(|it| format!("{} at {}", it.code, it.element_id.as_deref().unwrap()))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn the_example_has_its_start_form_and_runs() {
    let model = model(include_str!("../../../../../examples/closing.cmmn"));
    assert_eq!(
        (model.kind(), model.key(), model.start_form_key()),
        (ModelKind::Cmmn, "closing", Some("closing-start"))
    );
    let mut case = Instance::start(model, json!({"invoices": [1]})).unwrap();
    assert_eq!(case.task("check").1.assignee.as_deref(), Some("ana"));
    assert_eq!(case.complete("check").complete("sign").trace(), "review check reviewed sign");
}

#[test]
fn what_cannot_run_is_refused_and_named() {
    let human = |content: &str| plan().add("humanTask", "a", "", content);
    let java = "<flowable:planItemLifecycleListener class='com.acme.Audit'/>";
    for (model, expected) in [
        (human("<defaultControl><requiredRule/></defaultControl>"), "unsupported_construct at a"),
        (human("<planningTable><discretionaryItem/></planningTable>"), "unsupported_construct at a"),
        (human(&extensions(java)), "unsupported_construct at a"),
        (human("").enters("<caseFileItemOnPart sourceRef='x'/>"), "unsupported_construct at a.s0"),
        (human("").enters(&on("nobody.complete")), "invalid_reference at a.s0"),
        (human("").exits(&on("a.explode")), "invalid_value at a.s0"),
        (human("").enters(&when("planItemInstances.active().exists()")), "unsupported_expression at a.s0"),
        (human("").repeats("flowable:maxInstanceCount='0'", "true"), "invalid_value at a.i"),
        (human("").rule("<requiredRule><condition>sim</condition></requiredRule>"), "invalid_expression at a.i"),
        (human("").ignored("sometimes"), "invalid_value at a.i"),
        (human("").raw("<milestone id='a'/>"), "duplicate_id at a"),
        (plan().raw("<planItem id='x' definitionRef='nothing'/>"), "invalid_reference at x"),
        (plan().add("task", "a", "flowable:type='casePage'", ""), "unsupported_construct at a"),
        (plan().add("processTask", "a", "", ""), "missing_attribute at a"),
        (plan().add("timerEventListener", "a", "", "<timerExpression>soon</timerExpression>"), "invalid_value at a"),
        (plan().add("eventListener", "a", "flowable:eventType='intent'", ""), "unsupported_construct at a"),
        (plan().add("planFragment", "f", "", "").enters(&when("true")), "unsupported_construct at f.i"),
        (plan().add("planFragment", "f", "", "<planItem id='x' definitionRef='f'/>"), "unsupported_construct at x"),
        (plan().add("stage", "s", "", "<planItem id='x' definitionRef='s'/>"), "too_deep at x"),
    ] {
        assert_eq!(summary(model, Severity::Error), expected);
    }
}

#[test]
fn a_guard_that_is_not_understood_is_refused() {
    let entering = |parts: &str| plan().human("a").enters(parts);
    let ruled = |rule: &str| plan().human("a").rule(rule);
    let placed = |attributes: &str, content: &str| {
        plan().raw(&format!("<planItem id='x' definitionRef='a' {attributes}>{content}</planItem><humanTask id='a'/>"))
    };
    let (unread, empty) = ("unsupported_construct at a.s0", "invalid_expression at a.s0");
    let both = format!("{unread}, {empty}");
    for (model, expected) in [
        (entering("<ifPart><condition body='${false}'/></ifPart>"), both.as_str()),
        (entering("<ifPart><conditionExpression>${false}</conditionExpression></ifPart>"), both.as_str()),
        (entering("<ifPart><condition> </condition></ifPart>"), empty),
        (entering("<ifPart><condition><body/></condition></ifPart>"), empty),
        (entering("<ifPart/>"), empty),
        (entering("<ifPart>${false}</ifPart>"), unread),
        (entering("<ifPart><condition>${false}<body>${true}</body></condition></ifPart>"), unread),
        (entering(&(when("true") + &when("false"))), unread),
        (entering("<onPart sourceRef='a.i'/>"), unread),
        (placed("entryCriteriaRefs='s'", ""), "unsupported_construct at x"),
        (placed("", "<entryCriteria sentryRef='s'/>"), "unsupported_construct at x"),
        (placed("", "<manualActivationRule/>"), "unsupported_construct at x"),
        (plan().add("humanTask", "a", "", "<entryCriterion sentryRef='s'/>"), "unsupported_construct at a"),
        (plan().add("humanTask", "a", "", "<manualActivationRule/>"), "unsupported_construct at a"),
        (plan().add("stage", "a", "exitCriteriaRefs='s'", ""), "unsupported_construct at a"),
        (ruled("<repetitionRule>${false}</repetitionRule>"), "unsupported_construct at a.i"),
        (ruled("<repetitionRule><condition/></repetitionRule>"), "invalid_expression at a.i"),
    ] {
        assert_eq!(summary(model, Severity::Error), expected);
    }
}

#[test]
fn a_condition_may_be_in_a_body() {
    let condition = "<condition><body>${ok}</body></condition>";
    let model = plan().human("a").enters(&format!("<ifPart>{condition}</ifPart>"));
    let model = model.human("b").rule(&format!("<manualActivationRule>{condition}</manualActivationRule>"));
    let items = |ok| model.run_with(json!({"ok": ok})).items();
    assert_eq!([false, true].map(items), ["a:available b:active", "a:active b:enabled"]);
}

#[test]
fn a_limit_on_repetition_is_never_ignored_in_silence() {
    let each = |attributes, condition| {
        plan().human("a").repeats(&format!("flowable:collectionVariable='notes' {attributes}"), condition)
    };
    for model in [each("flowable:maxInstanceCount='1'", "true"), each("", "note > 1")] {
        assert_eq!(summary(model, Severity::Error), "unsupported_construct at a.i");
    }
    let limited = plan().listener("x").human("a").repeats("flowable:maxInstanceCount='1'", "true");
    assert_eq!(summary(limited.enters(&on("x.occur")), Severity::Warning), "events_dropped at a.i");
}

#[test]
fn what_flowable_ignores_is_a_warning() {
    for (model, expected) in [
        (plan().listener("x").human("a").enters(&on("x.complete")), "never_happens at a.s0"),
        (plan().listener("x").enters(&when("true")), "ignored_setting at x.i"),
        (plan().add("task", "a", "flowable:expression='${1}'", ""), "ignored_setting at a"),
        (plan().add("eventListener", "a", "flowable:eventType='reactivate'", ""), "ignored_setting at a"),
    ] {
        assert_eq!(summary(model, Severity::Warning), expected);
    }
}

#[test]
fn a_file_needs_a_case_with_a_plan_model() {
    let codes = |content| read(document(content).as_bytes()).unwrap().findings.into_iter().map(|it| it.code);
    assert!(codes("").eq(["no_executable_process"]));
    assert!(codes("<case id='c'/>").eq(["missing_plan_model", "no_executable_process"]));
}

#[test]
fn stages_nest_as_deep_as_the_limit_and_no_deeper() {
    let nested = |depth| (0..depth).fold(plan().human("a"), |inside, n| plan().stage(&format!("s{n}"), "", inside));
    assert_eq!(nested(49).run().complete("a").items(), "");
    assert_eq!(summary(nested(50), Severity::Error), "too_deep at a.i");
}
