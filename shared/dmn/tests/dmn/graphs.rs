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

#[test]
fn a_callers_variable_hides_a_result_only_if_it_is_a_declared_input() {
    let table = table("", "", &[("< y", "5")]).replace(r#"id="d""#, r#"id="d" name="Taxa""#);
    let decisions = table + &requiring("e", "d", "[y, d]");
    let value = |content: &str, x| {
        evaluate(&file("", content), "e", &format!(r#"{{"x": {x}, "y": 99, "d": 99}}"#)).unwrap().value
    };
    assert_eq!([value(&decisions, 1), value(&decisions, 100)], [json!([5, 5]), json!([null, null])]);
    assert_eq!(value(&(decisions + r#"<inputData name="y"/>"#), 1), json!([99, 5]));
}

#[test]
fn a_required_table_of_many_hits_gives_a_list_for_each_output() {
    let one = table("hitPolicy='COLLECT'", "", &[("-", "5"), ("-", "7")]);
    let two = one
        .replace("</output>", r#"</output><output name="z"/>"#)
        .replace("</rule>", &(text("outputEntry", "1") + "</rule>"));
    for table in [one, two] {
        assert_eq!(evaluate(&file("", &(table + &requiring("e", "d", "sum(y)"))), "e", "{}").unwrap().value, 12);
    }
}

#[test]
fn the_output_of_an_unmatched_juel_table_is_missing() {
    let table = table("", "", &[("> 10", "5")]).replace(r#"name="y""#, r#"name="y" typeRef="number""#);
    let file = file(FLOWABLE, &(table + &requiring("e", "d", "${x * y}")));
    assert_eq!(evaluate(&file, "e", r#"{"x": 11}"#).unwrap().value, 55);
    let problem = evaluate(&file, "e", r#"{"x": 1}"#).unwrap_err();
    assert!(problem.message.ends_with("a variável 'y' não existe."), "{problem}");
}

#[test]
fn a_result_that_is_declared_a_date_may_come_as_a_text() {
    let date =
        format!(r#"<decision id="d"><variable name="d" typeRef="date"/>{}</decision>"#, text("literalExpression", "v"));
    let file = file("", &(date + &requiring("e", "d", "d instance of date")));
    assert_eq!(evaluate(&file, "e", r#"{"v": "2030-01-01"}"#).unwrap().value, true);
}

#[test]
fn a_result_that_lacks_a_member_of_its_type_is_null() {
    let item = r#"<itemDefinition name="t"><itemComponent name="a"/><itemComponent name="b"/></itemDefinition>"#;
    let decision = format!(
        r#"<decision id="d"><variable name="d" typeRef="t"/>{}</decision>"#,
        text("literalExpression", "{a: 1}")
    );
    assert_eq!(evaluate(&file("", &(decision + item)), "d", "{}").unwrap().value, Value::Null);
}
