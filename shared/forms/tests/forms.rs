#![allow(clippy::unwrap_used)]

use esteira_core::Result;
use esteira_forms::{Rigour, Schema, field_types};
use serde_json::{Value, json};

fn accepted(schema: Value) -> Result<Schema> {
    serde_json::from_value::<Schema>(schema).unwrap().accepted()
}

/// The fields that are refused.
fn refused(schema: &Value, values: Value, rigour: Rigour) -> Vec<String> {
    let error = accepted(schema.clone()).unwrap().check(&[values.as_object().unwrap()], rigour).err();
    error.into_iter().flat_map(|error| error.fields).map(|each| each.field).collect()
}

#[test]
fn false_and_zero_are_filled_and_blanks_are_not() {
    let schema =
        json!({"fields": [{"type": "heading", "required": true}, {"key": "a", "type": "text", "required": true}]});
    for filled in [json!(false), json!(0), json!("x"), json!([0])] {
        assert_eq!(refused(&schema, json!({"a": filled}), Rigour::Required), [""; 0]);
    }
    for blank in [json!(null), json!(""), json!(" \n"), json!([]), json!({})] {
        assert_eq!(refused(&schema, json!({"a": blank}), Rigour::Required), ["a"]);
    }
}

#[test]
fn a_field_is_demanded_only_while_its_rule_shows_it() {
    let test = |op: &str, value: Value| json!({"field": "x", "op": op, "value": value});
    let (above, below) = (test("gt", json!(1)), test("lt", json!(9)));
    let cases = [
        (test("eq", json!(1)), json!([1, 1.0, "1"]), json!([2, null, true, "um"])),
        (test("eq", json!("1")), json!(["1", 1]), json!(["01"])),
        (test("eq", json!(false)), json!([false, "false"]), json!([true, null, 0])),
        (test("ne", json!("a")), json!(["b", null]), json!(["a"])),
        (test("gt", json!(1000)), json!([1000.01, "1001", 1e99]), json!([1000, 999, null, "", "mil"])),
        (test("lt", json!("2027-02-01")), json!(["2027-01-31"]), json!(["2027-02-01", "", null])),
        (test("in", json!(["a", 2])), json!(["a", 2.0, ["z", "a"]]), json!(["b", null, []])),
        (test("empty", json!(null)), json!([null, "", []]), json!([0, false])),
        (test("notEmpty", json!(null)), json!([0, false]), json!([null, " "])),
        (json!({"all": [above, below]}), json!([5]), json!([1, 9])),
        (json!({"any": [{"all": [above, below]}, test("eq", json!(0))]}), json!([0, 5]), json!([1, 9])),
    ];
    for (rule, showing, hiding) in cases {
        let schema = json!({"fields": [{"key": "a", "type": "text", "required": true, "visibleWhen": rule}]});
        for (values, demanded) in [(showing, 1), (hiding, 0)] {
            for x in values.as_array().unwrap() {
                assert_eq!(refused(&schema, json!({"x": x}), Rigour::Required).len(), demanded, "{rule} with {x}");
            }
        }
    }
}

#[test]
fn formats_are_checked_only_when_strict() {
    let id = "0194f1c0-0000-7000-8000-000000000000";
    let cases = [
        (json!({"type": "text", "minLength": 2, "maxLength": 3}), json!(["açã", "ab"]), json!(["a", "abcd", 12])),
        (json!({"type": "number", "min": 0, "max": 10}), json!([0, 9.99]), json!([-1, 10.01, "5", 1e99])),
        (json!({"type": "money"}), json!([1500.5, 0, -3]), json!([0.001, "1.500,50"])),
        (
            json!({"type": "date", "min": "2027-01-01"}),
            json!(["2028-02-29"]),
            json!(["2027-02-29", "31/01/2027", "2026-12-31"]),
        ),
        (
            json!({"type": "datetime"}),
            json!(["2027-01-31T14:30", "2027-01-31T14:30:00Z"]),
            json!(["2027-01-31", "2027-01-31T25:00"]),
        ),
        (json!({"type": "boolean"}), json!([false]), json!(["sim", 0])),
        (
            json!({"type": "select", "options": ["a", {"value": 2, "label": "Dois"}]}),
            json!(["a", 2]),
            json!(["Dois", ["a"]]),
        ),
        (json!({"type": "multiselect", "options": ["a", "b"]}), json!([["a", "b"]]), json!(["a", ["a", "c"]])),
        (json!({"type": "email"}), json!(["ana@example.com"]), json!(["ana", "a b@c"])),
        (
            json!({"type": "cpf"}),
            json!(["529.982.247-25", "52998224725"]),
            json!(["529.982.247-26", "111.111.111-11", 52998224725_u64, "5299822472é"]),
        ),
        (
            json!({"type": "cnpj"}),
            json!(["11.222.333/0001-81", "12.ABC.345/01DE-35", "12ABC34501DE35", "00.000.000/0001-91"]),
            json!(["11.222.333/0001-82", "12.ABC.345/01DF-35", "12.abc.345/01de-35", "00000000000000", "52998224725"]),
        ),
        (json!({"type": "file"}), json!([id, {"id": id}, [{"id": id}]]), json!(["nota.pdf", {"name": "a"}])),
        (json!({"type": "table", "maxLength": 1}), json!([[{}]]), json!([[1], [{}, {}], "a"])),
    ];
    for (mut field, good, bad) in cases {
        field["key"] = "a".into();
        let schema = json!({"fields": [field]});
        for (values, faults) in [(good, 0), (bad, 1)] {
            for value in values.as_array().unwrap() {
                assert_eq!(refused(&schema, json!({"a": value}), Rigour::Strict).len(), faults, "{field} with {value}");
                assert_eq!(refused(&schema, json!({"a": value}), Rigour::Required), [""; 0]);
            }
        }
    }
}

#[test]
fn each_row_of_a_table_is_checked_with_its_own_values() {
    let when =
        json!({"all": [{"field": "tipo", "op": "eq", "value": "pj"}, {"field": "fiscal", "op": "eq", "value": true}]});
    let columns = json!([{"key": "cnpj", "type": "cnpj", "required": true, "visibleWhen": when}]);
    let schema = json!({"fields": [{"key": "itens", "type": "table", "columns": columns}]});
    let values = json!({"fiscal": true, "cnpj": "x", "tipo": "pj", "itens": [{"tipo": "pf"}, {"tipo": "pj"}]});
    assert_eq!(refused(&schema, values, Rigour::Required), ["itens[1].cnpj"]);
}

#[test]
fn form_io_demands_what_the_server_can_tell_is_shown() {
    let required = |key: &str, more: Value| {
        let mut component =
            json!({"type": "textfield", "key": key, "input": true, "validate": {"required": true, "min": ""}});
        component.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        component
    };
    let plain = |key| required(key, json!({"conditional": {"show": null, "when": null, "eq": "", "json": ""}}));
    let large = json!({"show": true, "conjunction": "all", "conditions": [{"component": "grade.n", "operator": "greaterThanOrEqual", "value": 5}]});
    let schema = json!({"components": [
        {"type": "columns", "key": "c", "input": false, "columns": [{"components": [plain("a")]}]},
        {"type": "table", "key": "t", "rows": [[{"components": [plain("b.c")]}]]},
        {"type": "panel", "key": "p", "conditional": {"show": "true", "when": "ok", "eq": "false"}, "components": [plain("motivo")]},
        {"type": "container", "key": "caixa", "input": true, "components": [plain("d")]},
        {"type": "datagrid", "key": "grade", "input": true, "components": [required("e", json!({"conditional": large}))]},
        required("unless", json!({"conditional": {"show": false, "when": "boxes", "eq": "x"}})),
        required("scripted", json!({"customConditional": "show = data.a"})),
        required("hidden", json!({"hidden": true})),
        {"type": "invented", "key": "z"}, 7,
    ]});
    let values = json!({"ok": false, "grade": [{"n": 4}, {"n": 5}]});
    assert_eq!(refused(&schema, values, Rigour::Required), ["a", "b.c", "motivo", "caixa.d", "grade[1].e", "unless"]);
    let values = json!({"ok": true, "a": "1", "b": {"c": "1"}, "caixa": {"d": "1"}, "boxes": {"x": true}});
    assert_eq!(refused(&schema, values, Rigour::Strict), [""; 0]);
}

#[test]
fn a_schema_that_could_not_be_checked_is_refused() {
    let with = |name: &str, value: Value| json!({"fields": [{"key": "a", "type": "text", name: value}]});
    let faulty = [
        json!("{not json"),
        json!([]),
        json!({"fields": {}}),
        json!({"fields": [{"type": "text"}]}),
        with("required", json!("true")),
        with("visibleWhen", json!({"field": "b", "op": "like"})),
        with("visibleWhen", json!({"field": "b", "op": "in", "value": 1})),
        with("visibleWhen", json!({"all": [], "any": []})),
        json!(format!(r#"{{"a": {}{}}}"#, "[".repeat(100), "]".repeat(100))),
    ];
    for schema in faulty {
        assert_eq!(accepted(schema.clone()).err().map(|error| error.code), Some("invalid_form_schema"), "{schema}");
    }
    let nested = json!({"fields": [{"key": "a", "type": "table", "columns": [{"key": "b", "type": "markdown"}]}]});
    let message = accepted(nested).err().unwrap().message;
    assert!(
        message.starts_with("Tipo de campo desconhecido: 'markdown'. Tipos aceitos: text, textarea, "),
        "{message}"
    );
    for listed in serde_json::to_value(field_types()).unwrap().as_array().unwrap() {
        assert!(accepted(with("type", listed["type"].clone()).to_string().into()).is_ok());
    }
}

#[test]
fn rows_times_columns_past_the_limit_are_refused() {
    let columns: Vec<_> = (0..1_000).map(|at| json!({"key": format!("c{at}"), "type": "text"})).collect();
    let schema = accepted(json!({"fields": [{"key": "a", "type": "table", "columns": columns}]})).unwrap();
    let values = json!({"a": vec![json!({}); 100_000]});
    assert_eq!(schema.check(&[values.as_object().unwrap()], Rigour::Draft).err().unwrap().code, "form_too_large");
}
