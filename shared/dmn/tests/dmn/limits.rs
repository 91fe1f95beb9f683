use proptest::prelude::*;

use crate::graphs::requiring;
use crate::{evaluate, feel, file, table};

/// Each entry holds the one before it, as `wrap` says.
fn growing(entries: usize, first: &str, wrap: &str) -> String {
    let entry = |n: usize| format!(", v{}: {}", n + 1, wrap.replace('_', &format!("v{n}")));
    format!("{{v0: {first}{}}}", (0..entries).map(entry).collect::<String>())
}

#[test]
fn a_runaway_expression_is_stopped_on_a_small_stack() {
    let check = || {
        for (expression, code) in [
            ("for i in 1..1e15 return i", "budget_exceeded"),
            ("some a in 1..9999, b in 1..9999 satisfies false", "budget_exceeded"),
            ("{f: function(n) if n = 0 then 0 else f(n - 1) + f(n - 1), r: f(30)}", "budget_exceeded"),
            ("distinct values(for i in 1..9000 return i)", "budget_exceeded"),
            ("{f: function() f(), r: f()}", "decision_too_deep"),
            ("{f: function(a, b) sort([1, 2], f), r: f(1, 2)}", "decision_too_deep"),
            (
                r#"{f: function() for i in [1] return [range("[-(-(-(-(-(-(1))))))..2]"), 1 in (f(), 2)], r: f()}"#,
                "decision_too_deep",
            ),
            (&growing(40, "1", "[_, _]"), "value_too_large"),
            (&growing(40, r#""ab""#, "_ + _"), "budget_exceeded"),
            (&growing(100, "1", "function() _"), "value_too_large"),
            (&"(".repeat(5_000), "invalid_expression"),
            (&"{a:".repeat(5_000), "invalid_expression"),
            (&"-".repeat(5_000), "invalid_expression"),
            (&"1+".repeat(9_000), "invalid_expression"),
        ] {
            assert_eq!(feel(expression, "{}").unwrap_err().code, code, "{expression:.80}");
        }
        assert_eq!(feel(&format!("0{}", "+1".repeat(8_000)), "{}").unwrap(), "8000");
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn recursion_through_tables_services_types_and_requirements_is_stopped_on_a_small_stack() {
    let check = || {
        let service = r##"<decisionService id="s"><outputDecision href="#d"/></decisionService>"##;
        let kind = r#"<itemDefinition name="t"><typeRef>t</typeRef></itemDefinition><inputData name="x"><variable typeRef="t"/></inputData>"#;
        let chain: String = (0..500).map(|n| requiring(&format!("d{n}"), &format!("d{}", n + 1), "1")).collect();
        for (content, key) in [
            (table("", "", &[("-", "s()")]) + service, "d"),
            (table("", "", &[]) + kind, "d"),
            (chain + r#"<decision id="d500"/>"#, "d0"),
        ] {
            assert_eq!(evaluate(&file("", &content), key, r#"{"x": 1}"#).unwrap_err().code, "decision_too_deep");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

const VALUES: &str = r#"null|true|0|-1|2.5|1e-28|79228162514264337593543950335|-9223372036854775808|1e400|""|"é"|"("|"P9223372036854775807Y"|[]|[1, null]|{a: 1}|[1..2]|(< 1)|abs|(function(a, b) true)|@"9999-12-31"|@"-9999-01-01T00:00:00+14:00"|@"23:59:59@Asia/Tokyo"|@"P50000000000000D"|@"-P768614336404564650Y8M"|@"PT0S""#;
const FUNCTIONS: &str = "decimal|floor|abs|modulo|sqrt|log|exp|odd|number|product|median|mode|stddev|string|substring|string join|replace|split|is|max|sublist|append|union|insert before|remove|list replace|sort|context|context put|date|time|date and time|duration|years and months duration|week of year|range|overlaps";
const SYMBOLS: &str =
    r#"+|-|*|/|**|<|=|in|and|between|instance of|.|..|,|:|(|)|[|]|{|}|@|"|\|if|then|else|for|return|function|a|?"#;

fn one_of(choices: &'static str) -> impl Strategy<Value = &'static str> {
    prop::sample::select(choices.split('|').collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn extreme_operands_give_a_value_or_a_limits_error(
        function in one_of(FUNCTIONS),
        operator in one_of("+|-|*|/|**|<|in"),
        values in prop::collection::vec(one_of(VALUES), 1..5),
    ) {
        for source in [format!("{function}({})", values.join(", ")), values.join(&format!(" {operator} "))] {
            let code = feel(&source, "{}").err().map(|problem| problem.code);
            prop_assert!(matches!(code, None | Some("number_too_long" | "expression_failed")), "{source}: {code:?}");
        }
    }

    #[test]
    fn any_tokens_give_a_value_or_a_placed_error(tokens in prop::collection::vec(one_of(SYMBOLS).boxed().prop_union(one_of(VALUES).boxed()), 1..8)) {
        let problem = feel(&tokens.join(" "), "{}").err();
        prop_assert!(problem.is_none_or(|problem| problem.message.starts_with("Na decisão 'd'")));
    }
}
