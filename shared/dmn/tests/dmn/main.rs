#![allow(clippy::unwrap_used)]

mod feel;
mod graphs;
mod limits;
mod tables;

use esteira_dmn::{Inputs, Outcome, Problem};
use esteira_expr::Budget;
use jiff::tz::TimeZone;

const FLOWABLE: &str = r#"namespace="http://www.flowable.org/dmn""#;

fn file(attributes: &str, content: &str) -> String {
    format!(r#"<definitions xmlns="https://www.omg.org/spec/DMN/20230324/MODEL/" {attributes}>{content}</definitions>"#)
}

fn text(tag: &str, text: &str) -> String {
    format!("<{tag}><text>{}</text></{tag}>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}

/// The decision `d`, with the input `x` and the output `y`. Each rule is its input cell and its output cell.
fn table(settings: &str, output: &str, rules: &[(&str, &str)]) -> String {
    let rule =
        |(when, then): &(&str, &str)| format!("<rule>{}{}</rule>", text("inputEntry", when), text("outputEntry", then));
    let (input, rules) = (text("inputExpression", "x"), rules.iter().map(rule).collect::<String>());
    format!(
        r#"<decision id="d"><decisionTable {settings}><input>{input}</input><output name="y">{output}</output>{rules}</decisionTable></decision>"#
    )
}

fn evaluate(file: &str, key: &str, variables: &str) -> Result<Outcome, Problem> {
    let decisions = esteira_dmn::compile(file.as_bytes())?;
    let inputs = Inputs {
        variables: serde_json::from_str(variables).unwrap(),
        now: "2030-02-01T01:30:00Z".parse().unwrap(),
        zone: TimeZone::get("America/Sao_Paulo").unwrap(),
    };
    // A sixteenth of the whole, which keeps the tests of the limits quick.
    let mut budget = Budget::default();
    budget.spend(60 << 20).unwrap();
    decisions.iter().find(|decision| decision.key() == key).unwrap().evaluate(&inputs, &mut budget)
}

/// The JSON that a FEEL expression gives, digit for digit.
fn feel(expression: &str, variables: &str) -> Result<String, Problem> {
    let decision = format!(r#"<decision id="d">{}</decision>"#, text("literalExpression", expression));
    evaluate(&file("", &decision), "d", variables).map(|outcome| outcome.value.to_string())
}
