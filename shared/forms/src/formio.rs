//! Reads Form.io's dialect, `{components: [...]}`. It is never refused: what the server cannot judge, it does not demand.

use serde_json::Value;

use crate::field::{Field, Kind, Limits, is_filled, items};
use crate::field_type::FieldType;
use crate::rule::{Operator, Rule};

/// Those directly within a schema, a component, a column or a cell.
pub fn fields(parent: &Value) -> Vec<Field<'_>> {
    let cells = items(&parent["rows"]).iter().flat_map(items);
    let laid_out = items(&parent["columns"]).iter().chain(cells).flat_map(fields);
    items(&parent["components"]).iter().filter_map(field).chain(laid_out).collect()
}

/// None for one that is hidden, or that only the browser can tell is shown.
fn field(component: &Value) -> Option<Field<'_>> {
    let (key, name) = (component["key"].as_str().unwrap_or_default(), component["type"].as_str().unwrap_or_default());
    let scripts = [&component["customConditional"], &component["conditional"]["json"], &component["logic"]];
    if component["hidden"] == true || name == "button" || scripts.into_iter().any(is_filled) {
        return None;
    }
    let within = fields(component);
    let kind = match name {
        "datagrid" | "editgrid" => Kind::Rows(within),
        "container" => Kind::Nested(within),
        // It holds the components of its manual mode.
        "address" => Kind::Single(None),
        _ if key.is_empty() || component["input"] == false || !within.is_empty() => Kind::Section(within),
        "file" => Kind::Files,
        "selectboxes" => Kind::Ticks,
        _ if component["multiple"] == true => Kind::Single(None),
        "textfield" | "textarea" => Kind::Single(Some(FieldType::Text)),
        "number" | "currency" => Kind::Single(Some(FieldType::Number)),
        "checkbox" => Kind::Single(Some(FieldType::Boolean)),
        "email" => Kind::Single(Some(FieldType::Email)),
        _ => Kind::Single(None),
    };
    let (validate, visible_when) = (&component["validate"], rule(&component["conditional"])?);
    Some(Field { key, kind, required: validate["required"] == true, visible_when, limits: Limits::of(validate) })
}

fn rule(conditional: &Value) -> Option<Rule<'_>> {
    let shows = match &conditional["show"] {
        Value::Bool(shows) => *shows,
        text if text == "true" || text == "false" => text == "true",
        _ => return Some(Rule::ALWAYS),
    };
    let rule = match (conditional["when"].as_str(), items(&conditional["conditions"])) {
        (None | Some(""), []) => return Some(Rule::ALWAYS),
        (Some(field), []) => Rule::Test { field, operator: Operator::Holds, value: &conditional["eq"] },
        (_, conditions) => {
            let rules = conditions.iter().map(condition).collect::<Option<_>>()?;
            if conditional["conjunction"] == "any" { Rule::Any(rules) } else { Rule::All(rules) }
        }
    };
    Some(if shows { rule } else { rule.negated() })
}

fn condition(given: &Value) -> Option<Rule<'_>> {
    let (field, value) = (given["component"].as_str()?, &given["value"]);
    let test = |operator| Rule::Test { field, operator, value };
    Some(match given["operator"].as_str()? {
        "isEqual" => test(Operator::Holds),
        "isNotEqual" => test(Operator::Holds).negated(),
        "isEmpty" => test(Operator::Filled).negated(),
        "isNotEmpty" => test(Operator::Filled),
        "greaterThan" => test(Operator::Greater),
        "lessThan" => test(Operator::Less),
        "greaterThanOrEqual" => Rule::Any(vec![test(Operator::Greater), test(Operator::Equal)]),
        "lessThanOrEqual" => Rule::Any(vec![test(Operator::Less), test(Operator::Equal)]),
        _ => return None,
    })
}
