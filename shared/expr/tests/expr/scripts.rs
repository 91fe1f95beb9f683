use std::time::Duration;

use esteira_expr::{Budget, Dialect, Error, Script};
use serde_json::{Value, json};

use crate::Memory;

impl Memory {
    fn run(&mut self, source: &str) -> Result<Value, Error> {
        Script::parse(source)?.evaluate(self, &mut Budget::default())
    }
}

#[test]
fn a_script_reads_variables_and_gives_its_last_value() {
    let mut memory = Memory::with(r#"{"preço": 2, "nota": {"itens": [1, 2]}}"#);
    assert_eq!(memory.run("var preço = preço * 2; nota.itens.map(i => i * preço)"), Ok(json!([4, 8])));
    assert_eq!(memory.run("let preço = 1; typeof other"), Ok(json!("undefined")));
    assert_eq!(memory.instance["preço"], 2);
}

#[test]
fn execution_and_task_have_the_members_that_they_have_in_juel() {
    let mut memory = Memory::with(r#"{"n": 1}"#);
    let source = "execution.setVariable('n', n + 1); execution.setVariableLocal('l', n);
        [l, execution.hasVariable('x'), execution.processInstanceId, execution.getProcessInstanceId()]";
    assert_eq!(memory.run(source), Ok(json!([2, false, "i-1", "i-1"])));
    assert_eq!(memory.run("try { execution.getEngine() } catch {}").unwrap_err().code, "unsupported_expression");
    let listener = Script::parse_in("task.getVariable('n')", Dialect { has_task: true, ..Dialect::default() }).unwrap();
    assert_eq!(listener.evaluate(&mut memory, &mut Budget::default()), Ok(json!(2)));
}

#[test]
fn a_variable_changed_in_place_is_stored_and_one_only_read_is_untouched() {
    let mut memory = Memory::with(r#"{"l": [1], "m": {"valor": 19.90}}"#);
    memory.run("l.push(m.valor)").unwrap();
    assert_eq!(Value::from(memory.instance).to_string(), r#"{"l":[1,19.9],"m":{"valor":19.90}}"#);
}

#[test]
fn assigned_globals_are_stored_when_asked_for() {
    let mut memory = Memory::with(r#"{"a": 1, "b": 2}"#);
    let script = Script::parse("var sum = a + b; a = 9; let own = 1; function f() {}; new Date()").unwrap();
    script.storing_globals(true).evaluate(&mut memory, &mut Budget::default()).unwrap();
    assert_eq!(Value::from(memory.instance), json!({"a": 9, "b": 2, "sum": 3}));
}

#[test]
fn a_variable_that_is_not_read_costs_nothing() {
    let mut memory = Memory::with(&format!(r#"{{"big": "{}"}}"#, "x".repeat(1 << 20)));
    let mut budget = Budget::default();
    Script::parse("false && big").unwrap().evaluate(&mut memory, &mut budget).unwrap();
    assert!(Budget::default().left() - budget.left() < 10_000);
}

#[test]
fn a_long_number_is_never_rounded() {
    let key = "35260112345678000195550010000012341000012345";
    let nota = format!(r#"{{"key":{key},"third":3.3333333333333333333333333333}}"#);
    let mut memory = Memory::with(&format!(r#"{{"nota": {nota}}}"#));
    assert_eq!(memory.run("JSON.parse(JSON.stringify({...nota}))").unwrap().to_string(), nota);
    assert_eq!(memory.run("['' + nota.key, nota.third * 3]"), Ok(json!([key, 10])));
    for source in ["nota.key + 1", "Number(nota.key)", key, "0 / 0"] {
        assert_eq!(memory.run(source).unwrap_err().code, "script_failed", "{source}");
    }
}

#[test]
fn a_thrown_bpmn_error_shows_its_code() {
    for class in ["BpmnError", "org.flowable.engine.delegate.BpmnError", "org.activiti.engine.delegate.BpmnError"] {
        let error = Memory::default().run(&format!("throw new {class}('E1', 'sem saldo')")).unwrap_err();
        assert_eq!(error.bpmn_error.as_deref(), Some("E1"));
        assert!(error.message.ends_with("sem saldo"));
    }
}

#[test]
fn errors_name_their_line() {
    let error = Memory::default().run("1;\nmissing").unwrap_err();
    assert_eq!((error.code, error.bpmn_error), ("script_failed", None));
    assert!(error.message.ends_with("missing is not defined (linha 2)"), "{}", error.message);
    let error = Script::parse("while (true) {}\n\n1 +* 2").unwrap_err();
    assert!(error.code == "invalid_script" && error.message.ends_with("(linha 3)"), "{error}");
    for source in ["import x from 'os'", "a\0", &"(".repeat(60_000)] {
        assert_eq!(Script::parse(source).unwrap_err().code, "invalid_script");
    }
}

#[test]
fn time_and_chance_come_from_the_step() {
    let mut memory = Memory::default();
    let source = "const d = new Date(); const day = d.getDate(); d.setMonth(6);
        [day, d, d.getTimezoneOffset(), new Date(2030, 0, 1), new Date('2030-01-31').getDate()]";
    assert_eq!(memory.run(source), Ok(json!([31, "2030-08-01T00:30:00.000Z", 240, "2030-01-01T05:00:00.000Z", 31])));
    let draws = memory.run("[Math.random(), Math.random()]").unwrap();
    assert_ne!(draws[0], draws[1]);
    assert_eq!(memory.run("[Math.random(), Math.random()]"), Ok(draws));
    assert_eq!(memory.run("typeof performance + typeof this['Da' + 'te']"), Ok(json!("undefinedundefined")));
}

#[test]
fn a_runaway_script_is_stopped() {
    for (source, code) in [
        ("for (;;) try { for (;;); } catch {}", "budget_exceeded"),
        ("/(a+)+$/.test('a'.repeat(50) + '!')", "budget_exceeded"),
        ("'a'.repeat(1e6).indexOf('a'.repeat(5e5) + 'b')", "budget_exceeded"),
        ("new Array(4e9).join('')", "budget_exceeded"),
        ("var o = {}; for (var i = 0; i < 1e4; i++) o['k' + i] = 1; for (;;) Object.keys(o)", "budget_exceeded"),
        ("const s = new Set(Array(1e4).keys()); for (;;) s.union(s)", "budget_exceeded"),
        ("const s = ' '.repeat(1e6); for (;;) s.trim()", "budget_exceeded"),
        ("new Array(4e9).forEach(() => {})", "budget_exceeded"),
        ("'x'.repeat(1e9)", "script_out_of_memory"),
        ("const l = []; for (;;) l.push({ l })", "script_out_of_memory"),
        ("(function f() { f() })()", "script_failed"),
        ("const o = {}; o.o = o", "script_failed"),
        ("'x'.repeat(5e6)", "value_too_large"),
    ] {
        let mut budget = Budget::default().with_script_time(Duration::from_secs(600));
        budget.spend(56 << 20).unwrap();
        let error = Script::parse(source).unwrap().evaluate(&mut Memory::default(), &mut budget).unwrap_err();
        assert_eq!(error.code, code, "{source}: {error}");
    }
}

#[test]
fn a_loop_of_scripts_uses_the_budget_up() {
    let (script, mut budget) = (Script::parse("1").unwrap(), Budget::default());
    budget.spend(budget.left() - 50_000).unwrap();
    let failure = (0..20).find_map(|_| script.evaluate(&mut Memory::default(), &mut budget).err());
    assert_eq!(failure.unwrap().code, "budget_exceeded");
}

#[test]
fn the_scripts_of_a_step_share_its_time() {
    let mut budget = Budget::default().with_script_time(Duration::from_millis(1));
    for source in ["for (;;) try { for (;;); } catch {}", "1"] {
        let error = Script::parse(source).unwrap().evaluate(&mut Memory::default(), &mut budget).unwrap_err();
        assert_eq!(error.code, "script_too_slow", "{source}");
    }
}

#[test]
fn an_unknown_member_is_a_failure() {
    for source in ["execution.parent", "execution.processInstanceId = 1", "execution.setAssignee('a')"] {
        assert_eq!(Memory::default().run(source).unwrap_err().code, "unsupported_expression", "{source}");
    }
}

#[test]
fn lists_maps_and_texts_have_java_s_methods() {
    let mut memory = Memory::with(r#"{"l": [{"a": 1}], "m": {"in": {}}, "s": "abc"}"#);
    let source = "[l.size(), l.get(0).get('a'), l.contains({a: 1}), l.equals([{a: 2}]), l.add(2), l.isEmpty(),
        m.get('in').isEmpty(), m.get('no'), m.put('k', 1), m.size(), m.containsKey('k'), m.keySet(),
        s.equals('abc'), s.contains('x'), s.isEmpty(), s.equalsIgnoreCase('ABC'), l.get(1).equals(2)]";
    let expected =
        json!([1, 1, true, false, true, false, true, null, null, 2, true, ["in", "k"], true, false, false, true, true]);
    assert_eq!(memory.run(source), Ok(expected));
    assert_eq!(json!([memory.instance["l"], memory.instance["m"]]), json!([[{"a": 1}, 2], {"in": {}, "k": 1}]));
    assert_eq!(memory.run("l.get(2)").unwrap_err().code, "script_failed");
    assert_eq!(memory.run("typeof m.size"), Ok(json!("undefined")));
}
