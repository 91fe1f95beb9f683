use serde_json::json;

use crate::Memory;

#[test]
fn a_lone_expression_keeps_its_type_and_mixed_text_is_a_string() {
    let mut memory = Memory::with(r#"{"n": 7, "none": null}"#);
    assert_eq!(memory.eval("#{n}"), Ok(json!(7)));
    assert_eq!(memory.eval("Nota ${n}${none} de #{'{ação}'}"), Ok(json!("Nota 7 de {ação}")));
    assert_eq!(memory.eval(r"R$ 5 \${n}"), Ok(json!("R$ 5 ${n}")));
    assert_eq!(memory.eval(""), Ok(json!("")));
}

#[test]
fn literals_are_read_as_in_java() {
    Memory::default().gives(&[
        ("007", "7"),
        (".5", "0.5"),
        ("1. + 1.5e2", "151"),
        ("25E-1 == 2.5", "true"),
        (r#"'it\'s "ok" \\'"#, r#""it's \"ok\" \\""#),
        ("[1, null, {'a': true}]", r#"[1,null,{"a":true}]"#),
    ]);
}

#[test]
fn operators_bind_as_in_java_in_symbols_and_in_words() {
    Memory::default().gives(&[
        ("1 + 2 * 3 - 4", "3"),
        ("(1 + 2) * -3", "-9"),
        ("10 - 3 - 2", "5"),
        ("7 div 2 + 7 mod 4", "6.5"),
        ("1 lt 2 eq 3 ge 3", "true"),
        ("true or false and false", "true"),
        ("false && true || not false", "true"),
        ("1 > 2 ? 'a' : 2 ne 2 ? 'b' : 'c'", r#""c""#),
        ("true ? false ? 1 : 2 : 3", "2"),
    ]);
}

#[test]
fn the_side_that_does_not_matter_is_not_evaluated() {
    Memory::default().gives(&[("false && missing", "false"), ("true || missing", "true"), ("true ? 1 : missing", "1")]);
}

#[test]
fn arithmetic_is_decimal() {
    let mut memory = Memory::default();
    memory.gives(&[("0.1 + 0.2 == 0.3", "true"), ("19.90 * 3", "59.70"), ("10 / 4", "2.5"), ("-0", "0")]);
    memory.fails("expression_failed", &["1 / 0", "1 % 0", "9e27 * 100"]);
}

#[test]
fn a_number_too_long_for_a_decimal_passes_through_and_compares_exactly() {
    let key = "35260112345678000195550010000012341000012345";
    let mut memory = Memory::with(&format!(r#"{{"key": {key}, "next": {}6}}"#, &key[..43]));
    memory.gives(&[
        ("key", key),
        (&format!("key == {key} && key == '{key}' && key == {key}.00"), "true"),
        ("key < next && key != next && key > 3.5e43 && key > -1", "true"),
        ("1e999999999 > key", "true"),
    ]);
    memory.fails("expression_failed", &["key + 1", "1e999999999 * 1"]);
}

#[test]
fn operands_are_coerced_as_in_juel() {
    let mut memory = Memory::default();
    memory.gives(&[
        ("'2' + '3'", "5"),
        ("null + 1 + ''", "1"),
        ("'10' > 9", "true"),
        ("'10' > '9'", "false"),
        ("-0.5 < -0.25", "true"),
        ("'TRUE' == true", "true"),
        ("'yes' == false", "true"),
        ("null == 0 || null < 1 || null >= 1", "false"),
        ("null <= null", "true"),
        ("!null", "true"),
        ("[1.0] == [1]", "true"),
    ]);
    memory.fails("expression_failed", &["'a' + 'b'", "'abc' == 1", "true == 1", "!1", "[] < []"]);
}

#[test]
fn empty_is_true_of_null_and_of_whatever_has_nothing_in_it() {
    Memory::default()
        .gives(&[("empty null && empty '' && empty [] && empty {}", "true"), ("empty 0 || empty ' '", "false")]);
}

#[test]
fn a_missing_member_is_null_but_a_missing_variable_fails() {
    let mut memory = Memory::with(r#"{"nota": {"itens": [{"preço": 5}]}}"#);
    memory.gives(&[
        ("nota.itens[0].preço", "5"),
        ("nota['itens']['0']['preço']", "5"),
        ("nota.itens[9]", "null"),
        ("nota.itens[-1]", "null"),
        ("nota.cliente.nome.trim()", "null"),
    ]);
    memory.fails("unknown_variable", &["other", "empty other"]);
    memory.fails("expression_failed", &["nota.itens[0].preço.x", "nota.itens.get(9)"]);
}

#[test]
fn texts_lists_and_maps_have_their_common_methods() {
    let mut memory = Memory::with(r#"{"s": " São Paulo ", "l": [1, "b"], "m": {"a": 1}}"#);
    memory.gives(&[
        ("s.trim().toUpperCase()", r#""SÃO PAULO""#),
        ("s.substring(1, 4).concat(s.charAt(5))", r#""SãoP""#),
        ("[s.length(), s.indexOf('o'), s.lastIndexOf('o'), s.indexOf('x')]", "[11,3,9,-1]"),
        ("'1.2.3..'.split('\\\\.')", r#"["1","2","3"]"#),
        ("'a-b'.replace('-', '+').equalsIgnoreCase('A+B')", "true"),
        ("[l.size(), l.contains('b'), l.contains('1'), l.get(0)]", "[2,true,false,1]"),
        ("[m.containsKey('a'), m.getOrDefault('z', 0), m.keySet()]", r#"[true,0,["a"]]"#),
        ("(7 / 2).intValue()", "3"),
    ]);
    memory.fails("expression_failed", &["s.substring(4, 99)", "s.split('(')", "l.trim()", "s.size()"]);
}

#[test]
fn execution_reads_and_writes_variables() {
    Memory::with(r#"{"n": 1}"#).gives(&[
        ("[execution.setVariable('n', n + 1), n]", "[null,2]"),
        ("execution.setVariableLocal('n', 9)", "null"),
        ("[n, execution.getVariableLocal('n'), execution.removeVariable('n'), n]", "[9,9,null,2]"),
        (
            "[execution.hasVariable('n'), execution.hasVariableLocal('n'), execution.getVariable('x')]",
            "[true,false,null]",
        ),
        ("[execution.processInstanceId, execution.getProcessInstanceBusinessKey()]", r#"["i-1",null]"#),
        ("authenticatedUserId", r#""ana""#),
    ]);
}

#[test]
fn unknown_methods_and_functions_are_refused_even_where_they_would_not_run() {
    let calls = ["s.getClass()", "s.trim(1)", "now()", "var:got(x)", "var:gt(x)", "execution.getEngineServices()"];
    for call in calls {
        Memory::default().fails("unsupported_expression", &[&format!("false && {call}")]);
    }
}

#[test]
fn variable_functions_take_a_name_and_tolerate_a_missing_variable() {
    Memory::with(r#"{"n": 5, "list": [1, 2], "s": "abc", "day": "2030-01-31"}"#).gives(&[
        ("var:get(none)", "null"),
        ("vars:getOrDefault(none, 3) + variables:getOrDefault('n', 3)", "8"),
        ("[var:exists(n), var:exists(none), var:empty(none), var:isNotEmpty(list)]", "[true,false,true,true]"),
        ("[var:eq(n, 5), var:equals(s, 5), var:ne(n, 4), var:notEquals(none, 4)]", "[true,false,true,false]"),
        ("[var:gt(n, 4), var:gte(n, 6), var:lt(none, 1), var:lte(n, 5)]", "[true,false,false,true]"),
        ("[var:contains(list, 1, 3), var:containsAny(list, 1, 3), var:contains(s, 'bc')]", "[false,true,true]"),
        ("var:base64(s)", r#""YWJj""#),
        ("date:format(day)", r#""2030-01-31""#),
        ("n > 9 ? n : empty(s)", "false"),
    ]);
}

#[test]
fn bad_syntax_is_refused() {
    let sources = ["", "1 +", "a b", "a = 1", "(1", "'open", "a ? b", "a.", "[1,]", r"'\n'", "{", "execution", "§"];
    Memory::default().fails("invalid_expression", &sources);
}
