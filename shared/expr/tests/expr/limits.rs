use esteira_expr::{Budget, Expression};

use crate::Memory;

/// The first failure of evaluating `source` again and again, each time with a fresh budget.
fn first_failure(variables: &str, source: &str) -> &'static str {
    let mut memory = Memory::with(variables);
    (0..100).find_map(|_| memory.eval(source).err()).unwrap().code
}

#[test]
fn long_chains_and_the_deepest_nesting_fit_a_small_stack() {
    let check = || {
        let mut memory = Memory::with(r#"{"a": null}"#);
        let level = "false || true && 1 == 1 < 1 + 1 * 'x'.indexOf(";
        memory.gives(&[
            (&format!("0{}", "+1".repeat(8_000)), "8000"),
            (&format!("a{}", ".a".repeat(8_000)), "null"),
            (&format!("{}1", "a?0:".repeat(4_000)), "1"),
        ]);
        memory.fails("expression_failed", &[&format!("{}1{}", level.repeat(32), ")".repeat(32))]);
        for opener in ["(", "!", "-", "[", "a[", "a?"] {
            memory.fails("expression_too_deep", &[&opener.repeat(5_000)]);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn only_text_with_an_expression_has_a_length_limit() {
    let text = "x".repeat(20_000);
    assert!(Expression::parse(&text).is_ok());
    assert_eq!(Expression::parse(&(text + "${1}")).unwrap_err().code, "expression_too_long");
}

#[test]
fn a_text_that_keeps_growing_is_stopped() {
    for source in ["s.concat(s)", "s.replace('', s)"] {
        let source = format!("${{execution.setVariable('s', {source})}}");
        assert_eq!(first_failure(r#"{"s": "ab"}"#, &source), "value_too_large");
    }
}

#[test]
fn a_value_that_keeps_nesting_is_stopped() {
    assert_eq!(first_failure(r#"{"v": 1}"#, "${execution.setVariable('v', [v])}"), "value_too_deep");
}

#[test]
fn a_key_that_would_not_load_again_is_refused() {
    Memory::default().fails("reserved_name", &["{'$serde_json::private::Number': 'x'}"]);
}

#[test]
fn a_budget_pays_for_scans_but_not_for_lookups() {
    let mut memory = Memory::with(&format!(r#"{{"big": {{"n": 1, "text": "{}"}}}}"#, "x".repeat(1 << 20)));
    let mut repeat = |source| {
        let (expression, mut budget) = (Expression::parse(source).unwrap(), Budget::default());
        (0..1_000).find_map(|_| expression.evaluate(&mut memory, &mut budget).err()).map(|error| error.code)
    };
    assert_eq!(repeat("${big != null && big.n == big.size() && !empty big}"), None);
    assert_eq!(repeat("${big.text.startsWith('y')}"), Some("budget_exceeded"));
}

#[test]
fn a_variable_that_grows_in_place_is_bounded() {
    assert_eq!(first_failure(r#"{"v": []}"#, "${v.add([v])}"), "value_too_large");
    assert_eq!(first_failure(r#"{"v": {"a": {}}}"#, "${v.a.put('a', {'a': v.a})}"), "value_too_deep");
    let mut memory = Memory::with(r#"{"l": []}"#);
    let (expression, mut budget) = (Expression::parse("${l.add('x'.repeat(100000))}").unwrap(), Budget::default());
    let failure = (0..100).find_map(|_| expression.evaluate(&mut memory, &mut budget).err());
    assert_eq!((failure.unwrap().code, memory.instance["l"].as_array().unwrap().len()), ("value_too_large", 41));
}
