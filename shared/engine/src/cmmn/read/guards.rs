//! The shape of criteria and rules. A part of one that went unread would let its item start unguarded, so whatever is
//! not understood is refused.

use std::collections::BTreeSet;

use esteira_expr::excerpt;

use crate::read::{Element, Reader};

const RULES: [&str; 3] = ["manualActivationRule", "repetitionRule", "requiredRule"];

/// Children that may come more than once.
const REPEATABLE: [&str; 6] =
    ["documentation", "extensionElements", "entryCriterion", "exitCriterion", "planItemOnPart", "caseFileItemOnPart"];

/// The attributes and the children that an element may have, besides those that any may.
fn shape(tag: &str) -> Option<(&'static [&'static str], &'static [&'static str])> {
    Some(match tag {
        "planItem" => (&["definitionRef"], &["itemControl", "entryCriterion", "exitCriterion"]),
        "entryCriterion" | "exitCriterion" => (&["sentryRef"], &[]),
        "itemControl" => (&[], &RULES),
        "sentry" => (&[], &["planItemOnPart", "caseFileItemOnPart", "ifPart"]),
        "planItemOnPart" => (&["sourceRef"], &["standardEvent"]),
        "condition" => (&["language"], &["body"]),
        "body" => (&[], &[]),
        _ if tag == "ifPart" || tag.ends_with("Rule") => (&["contextRef"], &["condition"]),
        _ => return None,
    })
}

/// Recurses only into the children that `shape` allows, which do not nest in themselves.
pub(super) fn check(reader: &mut Reader, element: Element) {
    let tag = element.tag();
    let Some((attributes, children)) = shape(tag) else { return };
    for name in element.node().attributes().filter(|it| it.namespace().is_none()).map(|it| it.name()) {
        if !matches!(name, "id" | "name" | "description") && !attributes.contains(&name) {
            refuse(reader, element, &format!("o atributo {}", excerpt(name)));
        }
    }
    let mut seen = BTreeSet::new();
    for node in element.node().children().filter(|node| node.is_element()) {
        let name = node.tag_name().name();
        let is_known = matches!(name, "documentation" | "extensionElements") || children.contains(&name);
        match Element::new(node).filter(|_| is_known) {
            None => refuse(reader, element, &format!("o elemento {}", excerpt(name))),
            Some(child) if seen.insert(name) || REPEATABLE.contains(&name) => check(reader, child),
            Some(_) => refuse(reader, element, &format!("um segundo {name}")),
        }
    }
    let has_text =
        element.node().children().any(|it| it.is_text() && it.text().is_some_and(|it| !it.trim().is_empty()));
    let holds_text = tag == "body" || tag == "condition" && !seen.contains("body");
    if has_text && !holds_text {
        refuse(reader, element, "texto solto");
    } else if holds_text && !has_text || tag == "ifPart" && !seen.contains("condition") {
        let cause = format!("falta a condição em {tag}; escreva-a como <condition>${{valor > 100}}</condition>");
        reader.error::<()>(element, "invalid_expression", cause);
    }
}

/// Criteria and rules belong to the plan item. A stage's children are all read as definitions, and refused as such.
pub(super) fn check_definition(reader: &mut Reader, element: Element) {
    let is_guard = |name: &&str| {
        name.contains("Criteri")
            || name.ends_with("Rule")
            || matches!(*name, "itemControl" | "sentry" | "ifPart" | "condition")
    };
    let is_container = matches!(element.tag(), "casePlanModel" | "stage" | "planFragment");
    let attributes = element.node().attributes().filter(|it| it.namespace().is_none()).map(|it| it.name());
    for name in attributes.chain(element.children().filter(|_| !is_container).map(Element::tag)).filter(is_guard) {
        let cause = format!("{} não vale em {}: critérios e regras ficam no planItem", excerpt(name), element.tag());
        reader.error::<()>(element, "unsupported_construct", cause);
    }
}

/// The element whose text is the condition of an if-part or a rule.
pub(super) fn condition_of(owner: Element<'_>) -> Option<Element<'_>> {
    owner.child("condition").map(|condition| condition.child("body").unwrap_or(condition))
}

fn refuse(reader: &mut Reader, at: Element, what: &str) {
    let cause = format!("{what} em {} não é suportado, e o item executaria sem o que ele pede", at.tag());
    reader.error::<()>(at, "unsupported_construct", cause);
}
