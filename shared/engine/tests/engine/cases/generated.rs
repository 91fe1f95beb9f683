//! Random cases, driven in a random order.

use std::collections::BTreeSet;

use esteira_engine::{ActivityStatus, Command, PlanState, State, Status, TokenId};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use super::builder::{Stage, on, plan};
use crate::generated::{check_runs, commands};
use crate::instance::Instance;

const LEAVES: [(&str, &str, &str); 9] = [
    ("humanTask", "", ""),
    ("humanTask", "flowable:async='true'", ""),
    ("task", "", ""),
    ("task", "isBlocking='false'", ""),
    ("task", "flowable:type='external-worker' flowable:topic='fiscal'", ""),
    ("caseTask", "caseRef='called'", ""),
    ("milestone", "", ""),
    ("userEventListener", "", ""),
    ("timerEventListener", "", "<timerExpression>R2/PT1H</timerExpression>"),
];

const RULES: [&str; 6] = [
    "",
    "<manualActivationRule/>",
    "<requiredRule/>",
    "<repetitionRule><condition>${repetitionCounter lt 3}</condition></repetitionRule>",
    "<repetitionRule flowable:maxInstanceCount='1'/><manualActivationRule/>",
    "<extensionElements><flowable:parentCompletionRule type='ignore'/></extensionElements>",
];

/// A source among all of the case's items, and one of its events.
type Trigger = (Index, &'static str);

#[derive(Debug, Clone)]
struct Item {
    /// A stage's items, and whether it completes automatically. It is a stage only if it has any.
    inside: (Vec<Item>, bool),
    leaf: (&'static str, &'static str, &'static str),
    rule: &'static str,
    entry: Option<Trigger>,
    exit: Option<Trigger>,
}

fn item(inside: impl Strategy<Value = Vec<Item>>) -> impl Strategy<Value = Item> {
    let trigger =
        |share| option::weighted(share, (any::<Index>(), select(&["complete", "occur", "start", "exit"][..])));
    ((inside, any::<bool>()), select(&LEAVES[..]), select(&RULES[..]), trigger(0.3), trigger(0.2))
        .prop_map(|(inside, leaf, rule, entry, exit)| Item { inside, leaf, rule, entry, exit })
}

fn items() -> impl Strategy<Value = Vec<Item>> {
    vec(item(Just(Vec::new())).prop_recursive(3, 16, 4, |inner| item(vec(inner, 1..4))), 1..6)
}

fn count(items: &[Item]) -> usize {
    items.iter().map(|item| 1 + count(&item.inside.0)).sum()
}

fn build(items: &[Item], next: &mut usize, total: usize) -> Stage {
    items.iter().fold(plan(), |stage, Item { inside: (inside, is_automatic), leaf, rule, entry, exit }| {
        let id = format!("n{next}");
        *next += 1;
        let stage = match inside.is_empty() {
            true => stage.add(leaf.0, &id, leaf.1, leaf.2),
            false => stage.stage(&id, &format!("autoComplete='{is_automatic}'"), build(inside, next, total)),
        };
        let criteria = [("entry", entry), ("exit", exit)].into_iter().filter_map(|(kind, it)| Some((kind, (*it)?)));
        criteria.fold(stage.rule(rule), |stage, (kind, (source, event))| {
            stage.criterion(kind, "", "", &on(&format!("n{}.{event}", source.index(total))))
        })
    })
}

/// Each started or enabled task has exactly one thing that moves it on, and nothing else has any.
fn check_items(case: &Instance, stages: &BTreeSet<String>) {
    let state = &case.state;
    let is_at_work = |state| matches!(state, PlanState::Active | PlanState::AsyncActive | PlanState::Enabled);
    let working = state.plan_items(TokenId::ROOT).filter(|it| is_at_work(it.state));
    let working = working.filter(|it| it.state == PlanState::Enabled || !stages.contains(it.definition_id)).count();
    let is_of_work =
        |id: &str| state.plan_items(TokenId::ROOT).any(|it| it.definition_id == id && is_at_work(it.state));
    let waits = state.waits().filter(|wait| is_of_work(wait.activity_id)).count();
    assert_eq!(working, state.tasks().count() + waits, "{}", case.items());
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    /// `Instance` also saves and loads the state at every step.
    #[test]
    fn nothing_is_left_open_in_a_case_that_has_ended(items in items(), picks in vec(any::<Index>(), 0..40)) {
        let model = build(&items, &mut 0, count(&items));
        let xml = model.xml("c");
        let stages = xml.split("<stage id=\"").skip(1).map(|rest| rest.split('"').next().unwrap().into()).collect();
        let started = model.try_among(&[plan().human("inner").xml("called")], json!({}));
        // Items can start each other for ever.
        prop_assume!(!started.as_ref().is_err_and(|failure| failure.code == "budget_exceeded"));
        let (mut case, mut queued) = (started.unwrap(), BTreeSet::new());
        for pick in picks {
            check_runs(&case, &mut queued);
            check_items(&case, &stages);
            case.effects.clear();
            let commands = commands(&case);
            if commands.is_empty() {
                break;
            }
            let command = pick.get(&commands).clone();
            match case.apply(command.clone()) {
                Err(failure) => prop_assert_eq!(failure.code, "budget_exceeded"),
                Ok(_) => queued.retain(|it| !matches!(command, Command::BotEnded { wait, .. } if wait == *it)),
            }
        }
        check_runs(&case, &mut queued);
        if case.state.status() == Status::Running {
            check_runs(case.apply(Command::Cancel).unwrap(), &mut queued);
        }
        let ended: State = serde_json::from_value(json!({"status": case.state.status()})).unwrap();
        prop_assert_eq!(&case.state, &ended);
        let mut rows = case.activities();
        rows.extend(case.called.into_values().flat_map(esteira_engine::activities));
        prop_assert!(rows.iter().all(|row| row.status != ActivityStatus::Active));
    }
}
