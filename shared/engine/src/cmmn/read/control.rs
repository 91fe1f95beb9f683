//! A plan item's rules.

use esteira_expr::{excerpt, to_text};

use super::{choice, guards};
use crate::cmmn::plan::{Collection, Control, Ignored, Repetition, Role, Rule};
use crate::elements::aggregation;
use crate::read::{Element, Reader};

const PARENT_COMPLETION: [(&str, Ignored); 6] = [
    ("default", Ignored::Never),
    ("ignore", Ignored::Always),
    ("ignoreIfAvailable", Ignored::IfAvailable),
    ("ignoreIfAvailableOrEnabled", Ignored::IfNotStarted),
    ("ignoreAfterFirstCompletion", Ignored::OnceCompleted),
    ("ignoreAfterFirstCompletionIfAvailableOrEnabled", Ignored::OnceCompletedIfNotStarted),
];

pub(super) fn read<'x>(reader: &mut Reader<'x>, item: Element<'x>, role: &Role) -> Control {
    let Some(control) = item.child("itemControl") else { return Control::default() };
    let [neutral, parent] =
        ["completionNeutralRule", "parentCompletionRule"].map(|it| reader.extensions(control, it).pop());
    neutral.into_iter().for_each(|it| guards::check(reader, it));
    let ignored = parent.and_then(|it| choice(reader, it, it.attribute("type"), &PARENT_COMPLETION));
    Control {
        required: conditional(reader, control.child("requiredRule")),
        manual: conditional(reader, control.child("manualActivationRule")),
        neutral: conditional(reader, neutral),
        ignored: ignored.unwrap_or_default(),
        repetition: control.child("repetitionRule").map(|it| repetition(reader, it, role).into()),
    }
}

fn conditional(reader: &mut Reader, element: Option<Element>) -> Rule {
    let Some(element) = element else { return Rule::Never };
    rule(reader, element, guards::condition_of(element).and_then(Element::text).as_deref())
}

/// A rule with no condition always applies.
pub(super) fn rule(reader: &mut Reader, at: Element, condition: Option<&str>) -> Rule {
    let Some(condition) = condition.and_then(|text| reader.expression(at, text)) else { return Rule::Always };
    match condition.constant().map(|value| to_text(value).to_lowercase()).as_deref() {
        None | Some("true" | "false") => Rule::When(condition),
        Some(_) => reader.not_a_condition(at, condition.source()).unwrap_or_default(),
    }
}

fn repetition<'x>(reader: &mut Reader<'x>, element: Element<'x>, role: &Role) -> Repetition {
    let aggregations = reader.extensions(element, "variableAggregation");
    let aggregations: Vec<_> = aggregations.into_iter().filter_map(|it| aggregation::read(reader, it)).collect();
    let mut name = |setting| reader.setting(element, setting).and_then(|name| reader.variable_name(element, name));
    let [counter, item, index] = ["counterVariable", "elementVariable", "elementIndexVariable"].map(&mut name);
    // Aggregations are sorted by it.
    let has_counter = !reader.flag(element, "ignoreCounterVariable") || !aggregations.is_empty();
    let source = reader.setting(element, "collectionVariable").and_then(|text| reader.expression(element, text));
    if matches!(role, Role::EventListener { .. }) && (source.is_some() || !aggregations.is_empty()) {
        reader.error::<()>(element, "unsupported_construct", "um event listener não repete por coleção nem agrega");
    }
    let (condition, most) = (conditional(reader, Some(element)), most(reader, element));
    let is_conditional = matches!(&condition, Rule::When(it) if !matches!(it.source(), "true" | "${true}" | "#{true}"));
    if source.is_some() && (is_conditional || most.is_some()) {
        let cause = "com collectionVariable todos os elementos começam de uma vez, sem condição nem maxInstanceCount; \
                     filtre a lista ou use um critério de entrada";
        reader.error::<()>(element, "unsupported_construct", cause);
    }
    Repetition {
        condition,
        counter: has_counter.then(|| counter.unwrap_or_else(|| "repetitionCounter".into())),
        most,
        collection: source.map(|source| Collection { source, element: item, index }),
        aggregations,
    }
}

fn most<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<usize> {
    let text = reader.setting(element, "maxInstanceCount").filter(|it| !matches!(*it, "unlimited" | "-1"))?;
    text.parse().ok().filter(|most| *most > 0).or_else(|| {
        let cause = format!("maxInstanceCount deve ser 1 ou mais, ou unlimited, e não '{}'", excerpt(text));
        reader.error(element, "invalid_value", cause)
    })
}
