use esteira_expr::{Budget, Dialect, Expression, HostFunction};
use serde_json::json;

use crate::Memory;

#[test]
fn date_arithmetic_follows_the_calendar_and_keeps_the_form() {
    let mut memory = Memory::default();
    memory.gives(&[
        ("[date:now(), date:timestamp()]", r#"["2030-01-31","2030-01-31T20:30:00-05:00"]"#),
        ("date:addDate(date:now(), 0, 1, 1)", r#""2030-03-01""#),
        ("date:subtractDate(date:toDate('2028-02-29'), 1, 0, 0)", r#""2027-02-28""#),
        ("'2030-03-09T09:00:00-05:00'.plusDays(1)", r#""2030-03-10T09:00:00-04:00""#),
        ("'2030-03-09T09:00:00Z'.minusWeeks(1)", r#""2030-03-02T09:00:00Z""#),
        ("'2030-01-31'.plusHours(9)", r#""2030-01-31T09:00:00""#),
        ("['1970-01-01'.getTime(), '2028-02-03'.lengthOfMonth()]", "[18000000,29]"),
    ]);
    let invalid = ["date:toDate('31/01/2030')", "date:now().plusDays(1.5)", "date:now().plusYears(9000)"];
    memory.fails("expression_failed", &invalid);
}

#[test]
fn dates_compare_as_instants() {
    Memory::default().gives(&[
        ("'2030-01-31T22:00:00-03:00' > '2030-02-01T00:30:00Z'", "true"),
        ("'2030-01-31T21:00-03:00' == '2030-02-01T00:00:00Z'", "true"),
        ("'2030-02-01T01:00:00Z' < '2030-02-01'", "true"),
        ("['2030-01-31'.isBefore('2030-02-01'), '2030-01-31'.after('2030-01-31T00:00')]", "[true,false]"),
    ]);
}

#[test]
fn collection_functions_take_lists_listed_texts_and_single_values() {
    let mut memory = Memory::with(r#"{"l": ["a", "b, c"], "n": [10, 20]}"#);
    memory.gives(&[
        (r#"[collection:allOf(l, '"a", "b, c"'), collection:contains(l, ['a', 'z'])]"#, "[true,false]"),
        ("[collection:anyOf(n, '5, 20'), collection:containsAny('10,20', 10.0)]", "[true,true]"),
        ("[collection:noneOf(n, '5, 20'), collection:notAllOf(n, '5, 20')]", "[false,true]"),
    ]);
    memory.fails("expression_failed", &["collection:contains(null, 1)"]);
}

#[test]
fn patterns_are_javas_and_never_backtrack() {
    let mut memory = Memory::with(&format!(r#"{{"cnpj": "12.345.678/0001-95", "as": "{}!"}}"#, "a".repeat(5_000)));
    memory.gives(&[
        (r"cnpj.replaceAll('\\D', '')", r#""12345678000195""#),
        (r"cnpj.replaceFirst('(\\d)(\\d)', '\\$$2$1')", r#""$21.345.678/0001-95""#),
        ("cnpj.split('[./-]')", r#"["12","345","678","0001","95"]"#),
        ("[cnpj.matches('12'), cnpj.matches('1|12.*'), as.matches('(a+)+')]", "[false,true,false]"),
    ]);
    memory.fails("expression_failed", &["cnpj.matches('(?=1)')", "cnpj.matches('(a{999}){999}')"]);
    memory.fails("value_too_large", &["as.replaceAll('a', as)", "as.repeat(1000000)"]);
}

#[test]
fn a_method_changes_the_variable_that_it_is_called_on() {
    let mut memory = Memory::with(r#"{"l": [1], "m": {"itens": []}}"#);
    memory.gives(&[
        ("[l.add('x'), l.add(0, 5), l.remove(1), l]", r#"[true,null,1,[5,"x"]]"#),
        ("[m.get('itens').addAll(l), execution.getVariable('m').put('n', 2)]", "[true,null]"),
        ("m", r#"{"itens":[5,"x"],"n":2}"#),
    ]);
    memory.fails("expression_failed", &["m.none.add(1)", "l.set(9, 1)"]);
    memory.fails("unsupported_expression", &["m.keySet().add(1)", "m.put('a', 1).put('b', 2)"]);
}

#[test]
fn transient_variables_are_kept_apart() {
    let mut memory = Memory::default();
    memory.gives(&[("[execution.setTransientVariable('t', 1), execution.getTransientVariable('t')]", "[null,1]")]);
    assert!(memory.instance.is_empty());
}

#[test]
fn the_host_answers_only_the_functions_that_it_offers() {
    let dialect =
        Dialect { has_task: true, has_case: false, functions: &[HostFunction { name: "task:get", arguments: 1..=1 }] };
    let expression = Expression::parse_in("${task:get(6 + 1).id}", dialect).unwrap();
    assert_eq!(expression.evaluate(&mut Memory::default(), &mut Budget::default()), Ok(json!(7)));
    assert_eq!(Expression::parse_in("${task:get()}", dialect).unwrap_err().code, "unsupported_expression");
    assert_eq!(Expression::parse("${task:get(1)}").unwrap_err().code, "unsupported_expression");
}
