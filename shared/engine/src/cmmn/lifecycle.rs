//! The life of a stage, a task or a milestone, from its creation to its end.

use esteira_expr::Reach;

use super::agenda::Change;
use super::item::Item;
use super::plan::{Exit, ExitOutcome, ExitReach, ItemIndex, PLAN_MODEL, Plan, Role, Rule, Transition};
use super::{PlanState, Standing, completion, event_listener, gathering, orphans, repetition, sentry};
use crate::elements::Kind;
use crate::evaluate::variable_name;
use crate::history::Ending;
use crate::job::Stage;
use crate::model::mismatch;
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::TokenKind;
use crate::{Failure, TokenId, Variables};

pub(crate) fn start_case<'a>(run: &mut Run<'a>, instance: TokenId, plan: &'a Plan) -> Result<(), Failure> {
    let initiator = plan.initiator.clone().map(|name| (name, run.context.user_id.into()));
    run.receive(instance, initiator.into_iter().collect())?;
    let case = add(run, plan, instance, PLAN_MODEL, PlanState::Active, Variables::new())?;
    run.announce(case, Transition::Start);
    populate(run, case)
}

/// Makes an instance of a plan item in `stage`, of which no sentry hears.
pub(super) fn add<'a>(
    run: &mut Run<'a>,
    plan: &'a Plan,
    stage: TokenId,
    index: ItemIndex,
    state: PlanState,
    locals: Variables,
) -> Result<Item<'a>, Failure> {
    let model = &plan.items[index];
    let node = &run.model_at(stage)?.nodes[model.node];
    run.count_entry(node)?;
    let standing = Standing {
        item: model.id.clone(),
        state,
        completable: matches!(plan.role(index), Role::Stage { .. }).then_some(false),
        keeps_variables: !model.aggregations().is_empty(),
        ..Standing::default()
    };
    let id = run.open(Path { node, scope: stage, locals }, TokenKind::PlanItem(standing.into()))?;
    let item = Item { id, stage, state, index, model, node, plan };
    if model.is_dependent {
        let count = repetition::count(run, item);
        for (stage, _) in run.stages_around(item) {
            run.amend(stage, |stage| stage.created.insert(model.id.clone(), count));
        }
    }
    notify(run, item, None, state).map(|()| item)
}

/// The first instance of a plan item in `stage`, with its repetition counter.
pub(super) fn create<'a>(
    run: &mut Run<'a>,
    stage: Item<'a>,
    index: ItemIndex,
    count: u64,
) -> Result<Item<'a>, Failure> {
    let (plan, role) = (stage.plan, stage.plan.role(index));
    let is_conditional = matches!(role, Role::EventListener { available: Rule::When(_) | Rule::Never });
    let state = if is_conditional { PlanState::Unavailable } else { PlanState::Available };
    let item = add(run, plan, stage.id, index, state, repetition::counting(&plan.items[index], count))?;
    run.announce(item, Transition::Create);
    if matches!(role, Role::EventListener { .. }) && !is_conditional {
        event_listener::arm(run, item)?;
    }
    Ok(item)
}

/// Creates a stage's items, but for those that were started from outside it.
fn populate<'a>(run: &mut Run<'a>, stage: Item<'a>) -> Result<(), Failure> {
    let present: Vec<_> = run.items_in(stage)?.iter().map(|item| item.index).collect();
    let mut missing = stage.role().members().iter().filter(|index| !present.contains(index));
    missing.try_for_each(|index| create(run, stage, *index, 1).map(drop))
}

pub(super) fn shift<'a>(run: &mut Run<'a>, item: Item<'a>, to: PlanState, by: Transition) -> Result<(), Failure> {
    let from = run.amend(item.id, |standing| std::mem::replace(&mut standing.state, to));
    run.announce(item, by);
    if to.has_ended() || matches!(by, Transition::Enable | Transition::Start) {
        sentry::forget(run, item);
        orphans::suspect(run, item, to.has_ended());
    }
    notify(run, item, from, to)
}

pub(super) fn notify<'a>(
    run: &mut Run<'a>,
    item: Item<'a>,
    from: Option<PlanState>,
    to: PlanState,
) -> Result<(), Failure> {
    let listeners = item.plan.definitions[item.model.node].listeners.iter();
    run.spend(item.node, listeners.len())?;
    listeners
        .filter(|it| (it.from.is_none() || it.from == from) && it.to.is_none_or(|wanted| wanted == to))
        .try_for_each(|listener| listener.action.run(run, &item.node.id, &mut item.path()))
}

pub(super) fn activate<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    let change = if item.follows(run, &item.model.control.manual)? { Change::Enable } else { first_move(item) };
    run.plan(item.id, change);
    Ok(())
}

fn first_move(item: Item) -> Change {
    if matches!(item.role(), Role::Task { is_async: true, .. }) { Change::Queue } else { Change::Start }
}

pub(super) fn enable<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    shift(run, item, PlanState::Enabled, Transition::Enable)?;
    run.open(item.path(), TokenKind::Enabled).map(drop)
}

/// `wait` is the one below an enabled item.
pub(crate) fn start_by_hand(run: &mut Run, wait: TokenId) -> Result<(), Failure> {
    let item = run.item(run.state.tokens.parent(wait))?.ok_or_else(no_such_wait)?;
    run.close(wait, Ending::Completed);
    run.announce(item, Transition::ManualStart);
    run.plan(item.id, first_move(item));
    Ok(())
}

pub(super) fn queue<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    shift(run, item, PlanState::AsyncActive, Transition::Queue)?;
    run.defer(item.path(), Stage::PlanItem)
}

/// The job of an asynchronous task is due.
pub(crate) fn begin_work(run: &mut Run, id: TokenId) -> Result<(), Failure> {
    let item = run.item(id)?.ok_or_else(no_such_wait)?;
    start(run, item)
}

pub(super) fn start<'a>(run: &mut Run<'a>, item: Item<'a>) -> Result<(), Failure> {
    shift(run, item, PlanState::Active, Transition::Start)?;
    match item.role() {
        Role::Stage { .. } => {
            run.amend(item.id, |standing| standing.has_row = true);
            run.history_of(run.state.tokens.instance_of(item.id)).open(&item.node.id, item.id, false);
            populate(run, item)
        }
        Role::Task { blocking, .. } => match &item.node.kind {
            _ if item.follows(run, blocking)? => run.enter(item.path(), None),
            Kind::Call(call) => call.detach(run, item.path()),
            _ => {
                run.pass(item.path());
                Ok(())
            }
        },
        Role::Milestone { variable } => {
            let mut path = item.path();
            if let Some(name) = run.parsed(&mut path, variable.as_ref(), variable_name)? {
                run.set_variable(&mut path, &name, true.into(), Reach::Nearest)?;
            }
            run.plan(item.id, Change::Occur);
            Ok(())
        }
        Role::EventListener { .. } => Err(mismatch(&item.node.id)),
    }
}

/// A task has nothing left to do, or what an event listener waits for has happened.
pub(crate) fn end_work(run: &mut Run, id: TokenId) -> Result<(), Failure> {
    let item = run.item(id)?.ok_or_else(no_such_wait)?;
    run.plan(id, if matches!(item.role(), Role::Task { .. }) { Change::Complete } else { Change::Occur });
    Ok(())
}

pub(super) fn exit<'a>(run: &mut Run<'a>, item: Item<'a>, Exit { reach, outcome }: Exit) -> Result<(), Failure> {
    let is_reached = match reach {
        ExitReach::All => true,
        ExitReach::Active => item.state.is_running(),
        ExitReach::ActiveOrEnabled => item.state.is_running() || item.state == PlanState::Enabled,
    };
    if !item.is_stage() || outcome == ExitOutcome::Exit {
        let ends = is_reached || item.is_stage();
        return if ends { end(run, item, Transition::Exit, reach != ExitReach::All) } else { Ok(()) };
    }
    if outcome == ExitOutcome::Complete
        && let Some(obstacle) = completion::judge(run, item, None)?.obstacle
    {
        let cause = format!("o critério de saída o concluiria, mas '{}' está ativo ou é obrigatório", obstacle.id);
        return Err(Failure::at(&item.node.id, "stage_not_completable", cause));
    }
    end(run, item, Transition::Complete, false)
}

/// Whatever is still in it is terminated. With `may_repeat`, its repetition rule can put another in its place.
pub(super) fn end<'a>(run: &mut Run<'a>, item: Item<'a>, by: Transition, may_repeat: bool) -> Result<(), Failure> {
    let (state, ending) = match by {
        Transition::Complete | Transition::Occur => (PlanState::Completed, Ending::Completed),
        _ => (PlanState::Terminated, Ending::Cancelled),
    };
    shift(run, item, state, by)?;
    if item.is_plan_model() {
        run.close(item.id, ending);
        return run.end_instance(item.stage, ending);
    }
    if ending == Ending::Completed {
        repetition::note_completion(run, item);
        gathering::contribute(run, item)?;
    }
    if !repetition::replace(run, item, ending, may_repeat)? {
        gathering::conclude(run, item)?;
    }
    run.close(item.id, ending);
    Ok(())
}

/// No work ends with it, so no sentry or listener is told.
pub(super) fn discard<'a>(run: &mut Run<'a>, item: Item<'a>) {
    run.amend(item.id, |standing| standing.state = PlanState::Terminated);
    run.note_change(item, None);
    run.close(item.id, Ending::Cancelled);
}

/// An item goes with its stage, its case or its case's caller. Does nothing for any other token.
pub(crate) fn before_removal(run: &mut Run, id: TokenId) -> Result<(), Failure> {
    match run.item(id)? {
        Some(item) if !item.state.has_ended() => shift(run, item, PlanState::Terminated, Transition::Exit),
        _ => Ok(()),
    }
}
