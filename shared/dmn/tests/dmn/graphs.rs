use serde_json::{Value, json};

use crate::{FLOWABLE, evaluate, file, table, text};

pub fn requiring(key: &str, required: &str, expression: &str) -> String {
    let requirement =
        format!(r##"<informationRequirement><requiredDecision href="#{required}"/></informationRequirement>"##);
    format!(r#"<decision id="{key}">{requirement}{}</decision>"#, text("literalExpression", expression))
}

#[test]
fn a_required_decision_is_read_by_its_name_or_by_its_outputs() {
    let file = file(
        FLOWABLE,
        &(table("", "", &[("1", "10")]) + &requiring("e", "d", "${y + d}") + &requiring("f", "e", "e + 1")),
    );
    let outcome = evaluate(&file, "f", r#"{"x": 1}"#).unwrap();
    assert_eq!((Value::from(outcome.variables), outcome.matched_rules[0].decision.as_str()), (json!({"f": 21}), "d"));
}

#[test]
fn a_service_gives_its_outputs_and_takes_its_input_decisions() {
    let services = r##"<decisionService id="all"><outputDecision href="#d"/><outputDecision href="#e"/></decisionService>
        <decisionService id="part"><outputDecision href="#e"/><inputDecision href="#d"/></decisionService>"##;
    let decisions = table("hitPolicy='COLLECT'", "", &[("-", "10")])
        + &requiring("e", "d", "sum(d)")
        + &requiring("f", "e", "part([e, 1])");
    let file = file("", &(decisions + services));
    let outcome = evaluate(&file, "all", "{}").unwrap();
    assert_eq!(outcome.value, json!({"d": [10], "e": 10}));
    assert_eq!(Value::from(outcome.variables), json!({"all": {"d": [{"y": 10}], "e": [{"e": 10}]}}));
    assert_eq!(evaluate(&file, "part", r#"{"d": [1, 2]}"#).unwrap().value, 3);
    assert_eq!(evaluate(&file, "f", "{}").unwrap().value, 11);
}

#[test]
fn a_declared_input_is_converted_to_its_type_or_refused() {
    let content = format!(
        r#"<itemDefinition name="tNota"><itemComponent name="vence"><typeRef>date</typeRef></itemComponent></itemDefinition>
        <inputData name="nota"><variable name="nota" typeRef="tNota"/></inputData>
        <businessKnowledgeModel name="mês de"><encapsulatedLogic><formalParameter name="dia"/>{}</encapsulatedLogic></businessKnowledgeModel>
        <decision id="d">{}</decision>"#,
        text("literalExpression", "dia.month"),
        text("literalExpression", "mês de(nota.vence)")
    );
    assert_eq!(evaluate(&file("", &content), "d", r#"{"nota": {"vence": "2030-05-01"}}"#).unwrap().value, 5);
    let problem = evaluate(&file("", &content), "d", r#"{"nota": {"vence": "01/05/2030"}}"#).unwrap_err();
    assert!(problem.message.starts_with("Na decisão 'd', entrada 'nota': o valor"), "{problem}");
}

#[test]
fn what_could_not_run_is_refused_at_once() {
    for content in [
        requiring("a", "b", "1") + &requiring("b", "a", "1"),
        requiring("a", "elsewhere", "1"),
        table("", "", &[]) + &table("", "", &[]),
        table("hitPolicy='PRIORITY'", "", &[]),
        table("hitPolicy='BEST'", "", &[]),
        r#"<decision id="d"><literalExpression expressionLanguage="groovy"><text>1</text></literalExpression></decision>"#.into(),
        r#"<decision id="d"><functionDefinition kind="Java"/></decision>"#.into(),
    ] {
        assert_eq!(esteira_dmn::read(file("", &content).as_bytes()).unwrap_err().code, "invalid_decision", "{content}");
    }
}
