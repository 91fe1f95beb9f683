//! Sentries, and the entry and exit criteria that use them.

use std::collections::HashMap;

use esteira_expr::excerpt;

use super::case::Builder;
use super::{choice, guards};
use crate::cmmn::plan::{Criterion, Exit, ExitOutcome, ExitReach, OnPart, Role, Sentry, Transition};
use crate::read::{Element, Reader};

/// The standard's and Flowable's, with the transition that each is here.
const EVENTS: [(&str, Option<Transition>); 20] = [
    ("complete", Some(Transition::Complete)),
    ("occur", Some(Transition::Occur)),
    ("create", Some(Transition::Create)),
    ("enable", Some(Transition::Enable)),
    ("start", Some(Transition::Start)),
    ("manualStart", Some(Transition::ManualStart)),
    ("exit", Some(Transition::Exit)),
    ("terminate", Some(Transition::Terminate)),
    ("initiate", Some(Transition::Initiate)),
    ("dismiss", Some(Transition::Dismiss)),
    ("async-activate", Some(Transition::Queue)),
    ("close", None),
    ("disable", None),
    ("fault", None),
    ("parentResume", None),
    ("parentSuspend", None),
    ("reactivate", None),
    ("reenable", None),
    ("resume", None),
    ("suspend", None),
];

const REACHES: [(&str, ExitReach); 3] = [
    ("default", ExitReach::All),
    ("activeInstances", ExitReach::Active),
    ("activeAndEnabledInstances", ExitReach::ActiveOrEnabled),
];

const OUTCOMES: [(&str, ExitOutcome); 3] =
    [("exit", ExitOutcome::Exit), ("complete", ExitOutcome::Complete), ("forceComplete", ExitOutcome::ForceComplete)];

pub(super) fn read_all(builder: &mut Builder) {
    let mut by_id = HashMap::new();
    for element in std::mem::take(&mut builder.sentries) {
        let Some(id) = builder.reader.id(element) else { continue };
        if by_id.insert(id, builder.plan.sentries.len()).is_some() {
            builder.reader.duplicate::<()>(element);
        }
        guards::check(builder.reader, element);
        let sentry = sentry(builder, element, id);
        builder.plan.sentries.push(sentry);
        builder.reader.report_leftovers(element);
    }
    for (index, element) in builder.placed.iter().copied().enumerate() {
        let [mut entries, exits] = ["entryCriterion", "exitCriterion"].map(|tag| {
            let criteria = element.children().filter(|child| child.tag() == tag);
            criteria.filter_map(|it| criterion(builder.reader, it, &by_id)).collect::<Vec<_>>()
        });
        if matches!(builder.plan.role(index), Role::EventListener { .. }) && !entries.is_empty() {
            let cause = "um event listener ignora critérios de entrada, como no Flowable; use availableCondition";
            builder.reader.warn(element, "ignored_setting", cause);
            entries.clear();
        }
        let most = builder.plan.items[index].repetition().and_then(|it| it.most);
        if let Some(most) = most.filter(|_| builder.plan.on_parts(&entries).next().is_some()) {
            let cause = format!(
                "com maxInstanceCount=\"{most}\", um evento que chega com o item no limite é descartado, como no Flowable"
            );
            builder.reader.warn(element, "events_dropped", cause);
        }
        let item = &mut builder.plan.items[index];
        (item.entries, item.exits) = (entries, exits);
    }
}

fn criterion<'x>(reader: &mut Reader<'x>, element: Element<'x>, sentries: &HashMap<&str, usize>) -> Option<Criterion> {
    let id = reader.setting(element, "sentryRef").or(element.reference("sentryRef")).unwrap_or_default();
    let (reach, outcome) = (reader.setting(element, "exitType"), reader.setting(element, "exitEventType"));
    let exit = Exit {
        reach: choice(reader, element, reach, &REACHES)?,
        outcome: choice(reader, element, outcome, &OUTCOMES)?,
    };
    let missing = || format!("sentryRef=\"{}\" não é uma sentinela deste caso", excerpt(id));
    let sentry = sentries.get(id).copied().or_else(|| reader.error(element, "invalid_reference", missing()))?;
    Some(Criterion { sentry, exit })
}

fn sentry<'x>(builder: &mut Builder<'_, 'x>, element: Element<'x>, id: &str) -> Sentry {
    let parts = element.children().filter(|child| child.tag().ends_with("OnPart")).enumerate();
    let on = parts.filter_map(|(position, part)| on_part(builder, part, format!("{id}#{position}"))).collect();
    let reader = &mut *builder.reader;
    let condition = element.child("ifPart").and_then(|it| reader.condition(guards::condition_of(it)?));
    let mode = reader.setting(element, "triggerMode");
    let is_forgetful = choice(reader, element, mode, &[("default", false), ("onEvent", true)]).unwrap_or_default();
    Sentry { on, condition: condition.map(|condition| (id.into(), condition)), is_forgetful }
}

fn on_part<'x>(builder: &mut Builder<'_, 'x>, part: Element<'x>, key: String) -> Option<OnPart> {
    let reader = &mut *builder.reader;
    if part.tag() != "planItemOnPart" {
        return reader.unsupported(part);
    }
    let id = part.reference("sourceRef").unwrap_or_default();
    let missing = || format!("sourceRef=\"{}\" não é um planItem deste caso", excerpt(id));
    let source = builder.items.get(id).copied().or_else(|| reader.error(part, "invalid_reference", missing()))??;
    let event = part.child("standardEvent").and_then(Element::text).unwrap_or_default();
    let transition = choice(reader, part, Some(&event), &EVENTS)?;
    let occurs = matches!(builder.plan.role(source), Role::Milestone { .. } | Role::EventListener { .. });
    if transition.is_none_or(|it| it == if occurs { Transition::Complete } else { Transition::Occur }) {
        reader.warn(part, "never_happens", format!("o item '{}' nunca passa por {event}", excerpt(id)));
    }
    let heard = &mut builder.plan.items[source].heard;
    heard.extend(transition.filter(|it| !heard.contains(it)));
    Some(OnPart { key: key.into(), source, transition })
}
