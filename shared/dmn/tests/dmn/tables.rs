use esteira_dmn::{Row, Sheet};
use serde_json::{Value, json};

use crate::{FLOWABLE, evaluate, file, table, text};

const RULES: &[(&str, &str)] = &[("< 10", "2"), ("< 20", "1"), ("< 30", "2")];

#[test]
fn each_hit_policy_gives_the_same_in_both_languages() {
    let values = text("outputValues", "1, 2");
    for (policy, expected, rules) in [
        (r#""FIRST""#, json!(2), vec![1]),
        (r#""PRIORITY""#, json!(1), vec![2]),
        (r#""RULE ORDER""#, json!([2, 1, 2]), vec![1, 2, 3]),
        (r#""OUTPUT ORDER""#, json!([1, 2, 2]), vec![2, 1, 3]),
        (r#""COLLECT" aggregation="SUM""#, json!(5), vec![1, 2, 3]),
        (r#""COLLECT" aggregation="MIN""#, json!(1), vec![1, 2, 3]),
        (r#""COLLECT" aggregation="MAX""#, json!(2), vec![1, 2, 3]),
        (r#""COLLECT" aggregation="COUNT""#, json!(3), vec![1, 2, 3]),
    ] {
        let table = table(&format!("hitPolicy={policy}"), &values, RULES)
            .replace(r#"name="y""#, r#"name="y" typeRef="number""#);
        for vendor in ["", FLOWABLE] {
            let outcome = evaluate(&file(vendor, &table), "d", r#"{"x": 5}"#).unwrap();
            let matched: Vec<_> = outcome.matched_rules.iter().map(|rule| rule.number).collect();
            assert_eq!((&outcome.value, &matched), (&expected, &rules), "{policy} {vendor}");
        }
    }
}

#[test]
fn a_broken_hit_policy_names_the_rules() {
    for policy in ["", r#"hitPolicy="ANY""#] {
        let problem = evaluate(&file("", &table(policy, "", RULES)), "d", r#"{"x": 15}"#).unwrap_err();
        assert_eq!(problem.code, "hit_policy_violated");
        assert!(problem.message.starts_with("Na decisão 'd': as regras 2 e 3 "), "{problem}");
    }
}

#[test]
fn the_language_is_told_from_the_cells() {
    for (vendor, cell) in [
        ("", r#"== "abc""#),
        ("", ".startsWith('a')"),
        ("", "${collection:anyOf('abc, z', x)}"),
        ("", r#"starts with(?, "a")"#),
        (FLOWABLE, r#""z", "abc""#),
        (FLOWABLE, r#"not("z")"#),
    ] {
        let file = file(vendor, &table("", "", &[(cell, "1")]));
        assert_eq!(evaluate(&file, "d", r#"{"x": "abc"}"#).unwrap().value, 1, "{cell}");
    }
}

#[test]
fn a_failing_juel_cell_names_its_rule_and_column() {
    let problem = evaluate(&file(FLOWABLE, &table("", "", &[("-", "1"), ("> 1", "2")])), "d", "{}").unwrap_err();
    assert_eq!(problem.message, "Na decisão 'd', regra 2, coluna 'x': a variável 'x' não existe.");
}

#[test]
fn a_default_stands_in_and_allowed_values_are_enforced() {
    let output = text("outputValues", "[0..5]") + &text("defaultOutputEntry", "0");
    let file = file("", &table("", &output, &[("> 1", "x")]));
    let outcome = evaluate(&file, "d", r#"{"x": 1}"#).unwrap();
    assert_eq!((outcome.value, outcome.matched_rules), (json!(0), vec![]));
    assert_eq!(evaluate(&file, "d", r#"{"x": 6}"#).unwrap_err().code, "invalid_value");
}

#[test]
fn a_single_hit_sets_its_outputs_and_a_multiple_one_sets_a_list() {
    let variables = |policy, x| {
        let file = file(FLOWABLE, &table(&format!("hitPolicy='{policy}'"), "", RULES));
        Value::from(evaluate(&file, "d", &format!(r#"{{"x": {x}}}"#)).unwrap().variables)
    };
    assert_eq!([variables("FIRST", 25), variables("FIRST", 99)], [json!({"y": 2}), json!({})]);
    assert_eq!([variables("COLLECT", 25), variables("COLLECT", 99)], [json!({"d": [{"y": 2}]}), json!({"d": []})]);
}

#[test]
fn only_rules_that_can_both_match_overlap() {
    for (first, second, overlaps) in [
        ("< 10", ">= 10", false),
        ("<= 10", "[10..20]", true),
        ("[1..10)", "[10..20], 0", false),
        (r#""a", "b""#, r#"not("a")"#, true),
        ("== 'a'", "!= 'a'", false),
        ("-", "true", true),
        (r#"< date("2030-01-01")"#, r#"> @"2029-06-01""#, true),
        ("< limit", "> 5", false),
    ] {
        let file = file("", &table("", "", &[(first, "1"), (second, "2")]));
        assert_eq!(
            esteira_dmn::read(file.as_bytes()).unwrap().warnings.len(),
            usize::from(overlaps),
            "{first} | {second}"
        );
    }
}

#[test]
fn rules_are_replaced_in_a_file_with_prefixes_and_any_encoding() {
    let prefixed =
        file("", &table("", "", RULES)).replace('<', "<m:").replace("<m:/", "</m:").replace("xmlns", "xmlns:m");
    let utf16: Vec<u8> = prefixed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (id, description) = (Some("a\"b".into()), Some("Não & <sim>".into()));
    let rules = [Row { id, description, inputs: vec!["< 1".into()], outputs: vec!["7".into()], annotations: vec![] }];
    let edited = esteira_dmn::with_rules(&utf16, "d", &rules).unwrap();
    assert_eq!(Sheet::of(&edited, "d").unwrap().unwrap().rules, rules);
    assert_eq!(evaluate(str::from_utf8(&edited).unwrap(), "d", r#"{"x": 0}"#).unwrap().value, 7);
}

fn value(vendor: &str, table: &str, variables: &str) -> Result<Value, &'static str> {
    evaluate(&file(vendor, table), "d", variables).map(|outcome| outcome.value).map_err(|problem| problem.code)
}

/// 1 where the cell matches, and 0 otherwise.
fn testing(cell: &str) -> String {
    table("hitPolicy='FIRST'", "", &[(cell, "1"), ("-", "0")])
}

#[test]
fn a_juel_cell_tests_the_whole_input_expression() {
    let table = testing("== false").replace(">x<", ">a || b<");
    assert_eq!(value("", &table, r#"{"a": true, "b": true}"#), Ok(json!(0)));
    assert_eq!(value("", &table, r#"{"a": false, "b": false}"#), Ok(json!(1)));
}

#[test]
fn a_feel_cell_may_be_a_condition_that_names_its_input() {
    let named = |cell| testing(cell).replace("<input>", r#"<input xmlns:c="c" c:inputVariable="it">"#);
    for (table, hit, miss) in [
        (testing("x > 5"), "9", "1"),
        (testing(r#"contains(x, "S")"#), r#""SP""#, r#""RJ""#),
        (testing("cellInput > 5"), "9", "1"),
        (named("it > 5"), "9", "1"),
        (testing("x = false"), "false", "true"),
        (named("not(it)"), "false", "true"),
        (testing("no"), "false", "true"),
        (testing("true"), "true", "1"),
    ] {
        let answers = [hit, miss].map(|x| value("", &table, &format!(r#"{{"x": {x}, "no": false}}"#)));
        assert_eq!(answers, [Ok(json!(1)), Ok(json!(0))], "{table}");
    }
}

#[test]
fn a_cell_that_is_said_to_be_juel_is_never_read_as_something_else() {
    let marked = |cell| testing(cell).replace("<inputEntry>", r#"<inputEntry expressionLanguage="juel">"#);
    for vendor in ["", FLOWABLE] {
        assert_eq!(value(vendor, &marked("x > 5"), r#"{"x": 9}"#), Err("invalid_decision"));
        for cell in ["${x > 5}", "9"] {
            assert_eq!(value(vendor, &marked(cell), r#"{"x": 9}"#), Ok(json!(1)));
        }
    }
    let literal = r#"<decision id="d"><literalExpression expressionLanguage="juel"><text>x == 9</text></literalExpression></decision>"#;
    assert_eq!(value("", literal, r#"{"x": 9}"#), Ok(json!(true)));
}

#[test]
fn only_output_cells_see_an_outputs_initial_value() {
    let summing = table("hitPolicy='COLLECT'", "", &[("< 5", "y + 1"), ("< 6", "y + 1")])
        .replace(r#"name="y""#, r#"name="y" typeRef="number""#);
    assert_eq!(value(FLOWABLE, &summing, r#"{"x": 1}"#), Ok(json!([1, 2])));
    let problem = evaluate(&file(FLOWABLE, &summing.replace(">x<", ">y<")), "d", "{}").unwrap_err();
    assert!(problem.message.ends_with("a variável 'y' não existe."), "{problem}");
}

#[test]
fn an_output_must_be_of_its_columns_type() {
    let typed =
        |kind, cell| table("", "", &[("-", cell)]).replace(r#"name="y""#, &format!("name='y' typeRef='{kind}'"));
    for vendor in ["", FLOWABLE] {
        assert_eq!(value(vendor, &typed("number", r#""abc""#), "{}"), Err("invalid_value"));
        assert_eq!(value(vendor, &typed("boolean", r#""sim""#), "{}"), Err("invalid_value"));
        assert_eq!(value(vendor, &typed("date", r#""2030-01-01""#), "{}"), Ok(json!("2030-01-01")));
    }
}

#[test]
fn a_date_may_have_a_time_in_a_file_of_camunda_7() {
    let table = testing(r#"< date and time("2027-01-01T00:00:00")"#)
        .replace("<inputExpression>", "<inputExpression typeRef='date'>");
    let variables = r#"{"x": "2026-05-01T10:00:00"}"#;
    assert_eq!(value(r#"namespace="http://camunda.org/schema/1.0/dmn""#, &table, variables), Ok(json!(1)));
    assert_eq!(value("", &table, variables), Err("invalid_value"));
}

#[test]
fn neither_a_count_of_none_nor_a_default_is_a_hit_but_both_set_their_output() {
    let count = table("hitPolicy='COLLECT' aggregation='COUNT'", "", &RULES[..1]);
    for table in [count, table("", &text("defaultOutputEntry", "0"), &RULES[..1])] {
        let outcome = evaluate(&file("", &table), "d", r#"{"x": 99}"#).unwrap();
        assert_eq!((Value::from(outcome.variables), outcome.has_hit), (json!({"y": 0}), false));
        assert!(evaluate(&file("", &table), "d", r#"{"x": 1}"#).unwrap().has_hit);
    }
}

#[test]
fn a_decimal_comma_is_a_warning() {
    for (cell, is_suspect) in [("> 1000,50", true), ("10,05", true), ("1,2", false), ("< 1, 5", false), ("1,0", false)]
    {
        let warnings = esteira_dmn::read(file("", &testing(cell)).as_bytes()).unwrap().warnings;
        assert_eq!(warnings.iter().any(|it| it.code == "decimal_comma"), is_suspect, "{cell}");
    }
}

#[test]
fn a_band_written_in_two_columns_overlaps_only_if_it_does() {
    let cell = |tag, text: &str| format!("<{tag}><text><![CDATA[{text}]]></text></{tag}>");
    let rule = |low, high| {
        format!("<rule>{}{}{}</rule>", cell("inputEntry", low), cell("inputEntry", high), cell("outputEntry", "1"))
    };
    let inputs = format!("<input>{}</input>", cell("inputExpression", "n")).repeat(2);
    for (next, warnings) in [(">= 10", 0), (">= 9", 1), ("-", 1)] {
        let rules = rule(">= 0", "< 10") + &rule(next, "< 20");
        let file = file(
            "",
            &format!("<decision id='d'><decisionTable>{inputs}<output name='o'/>{rules}</decisionTable></decision>"),
        );
        assert_eq!(esteira_dmn::read(file.as_bytes()).unwrap().warnings.len(), warnings, "{next}");
    }
}
