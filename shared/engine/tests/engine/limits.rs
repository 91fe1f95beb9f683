use serde_json::json;

use crate::builder::start;

#[test]
fn an_endless_loop_fails() {
    assert_eq!(start("s").task("a").task("b").to("a").failure(json!({})).code, "budget_exceeded");
}

#[test]
fn a_token_explosion_fails() {
    let doubling = start("s").task("a").to("a").to("a");
    assert_eq!(doubling.failure(json!({})).code, "budget_exceeded");
    let piling = (0..9).fold(start("s").task("a").to("a").user("u"), |process, _| process.from("a").to("u"));
    assert_eq!(piling.failure(json!({})).code, "too_many_tokens");
}

#[test]
fn a_loop_that_grows_or_copies_data_fails() {
    for (expression, code) in
        [("${v}${v}", "value_too_large"), ("${[v]}", "value_too_deep"), ("${big}", "budget_exceeded")]
    {
        let values = json!({"v": "x", "big": "x".repeat(1 << 20)});
        assert_eq!(start("s").set("a", "v", expression).to("a").failure(values).code, code);
    }
}

#[test]
fn a_variable_too_deep_to_load_again_is_refused() {
    let nested = |levels| json!({"v": (0..levels).fold(json!(1), |value, _| json!([value]))});
    start("s").user("u").run_with(nested(100));
    assert_eq!(start("s").user("u").failure(nested(101)).code, "value_too_deep");
}

#[test]
fn one_step_opens_ten_thousand_scopes() {
    let process = start("s").set("add", "n", "${n + 1}").subprocess("sub", start("in").user("u"));
    let mut instance = process.from("add").when("${n < 10000}").to("add").run_with(json!({"n": 0}));
    assert_eq!(instance.complete("u").state.tasks().count(), 9_999);
}
