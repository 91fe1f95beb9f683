//! What a step has yet to do in its cases. The order is Flowable's, on which results depend: every pending change,
//! then the review of one transition, and when nothing is left a final review, until that changes nothing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::item::Item;
use super::plan::{Exit, ItemIndex, OnPart, Transition};
use super::review::Review;
use super::{PlanState, event_listener, lifecycle, orphans};
use crate::model::NodeIndex;
use crate::run::Run;
use crate::{Failure, TokenId};

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// Its entry criteria have let it in.
    Activate,
    Enable,
    Queue,
    Start,
    Complete,
    Occur,
    Exit(Exit),
    Terminate,
    /// It only stood for a collection, which has been spread.
    Discard,
    Initiate,
    Dismiss,
    /// For the plan model: terminates the listeners that only this item was waiting for.
    DropOrphans {
        of: ItemIndex,
        stage: TokenId,
        has_ended: bool,
    },
}

/// A transition that an item has made.
#[derive(Clone, Copy)]
pub(super) struct Happening {
    pub(super) source: ItemIndex,
    pub(super) instance: TokenId,
    pub(super) stage: TokenId,
    pub(super) transition: Transition,
}

impl Happening {
    pub(super) fn is(self, part: &OnPart) -> bool {
        self.source == part.source && Some(self.transition) == part.transition
    }
}

/// A case goes by the token of its plan model.
#[derive(Default)]
pub(crate) struct Agenda {
    changes: VecDeque<(TokenId, Change)>,
    /// Each transition's case, and the transition if a sentry waits for it.
    reviews: VecDeque<(TokenId, Option<Happening>)>,
    /// Cases that have changed since their last review, and since their last final one.
    unreviewed: BTreeSet<TokenId>,
    unsettled: BTreeSet<TokenId>,
    /// By item, the satisfied parts of sentries that forget them after the step.
    pub(super) fleeting: BTreeMap<TokenId, BTreeSet<Arc<str>>>,
    /// The items that have ended in this step, by each stage around them, and those that have completed in it, by
    /// their own. Flowable sees no others where it looks for ended items.
    ended: BTreeSet<(TokenId, ItemIndex)>,
    pub(super) completed: BTreeSet<(TokenId, ItemIndex)>,
    /// For a stage in which something happened, it and those around it by definition. They may be gone by the review.
    lineages: BTreeMap<TokenId, BTreeMap<NodeIndex, TokenId>>,
    /// Instances that were made before the stages around them were announced, and must not take that as news.
    pub(super) early: BTreeSet<TokenId>,
}

impl<'a> Run<'a> {
    pub(super) fn plan(&mut self, item: TokenId, change: Change) {
        self.agenda.changes.push_back((item, change));
    }

    pub(super) fn announce(&mut self, item: Item<'a>, transition: Transition) {
        let happening = Happening { source: item.index, instance: item.id, stage: item.stage, transition };
        let happening = item.model.heard.contains(&transition).then_some(happening);
        if happening.is_some() {
            self.note_lineage(item);
        }
        self.note_change(item, happening);
    }

    pub(super) fn note_change(&mut self, item: Item<'a>, happening: Option<Happening>) {
        let Some(case) = self.plan_model_of(item.id) else { return };
        self.agenda.reviews.push_back((case, happening));
        self.agenda.unreviewed.insert(case);
        self.agenda.unsettled.insert(case);
        if self.standing(item.id).is_some_and(|standing| standing.state.has_ended()) {
            let stages = self.stages_around(item);
            self.agenda.ended.extend(stages.into_iter().map(|(stage, _)| (stage, item.index)));
        }
    }

    pub(super) fn note_lineage(&mut self, item: Item<'a>) {
        if !self.agenda.lineages.contains_key(&item.stage) {
            let stages = self.stages_around(item).into_iter().map(|(id, index)| (item.plan.items[index].node, id));
            self.agenda.lineages.insert(item.stage, stages.collect());
        }
    }

    /// The instance of a definition that `stage`, whose lineage was noted, is or was in.
    pub(super) fn enclosing(&self, stage: TokenId, definition: NodeIndex) -> Option<TokenId> {
        self.agenda.lineages.get(&stage)?.get(&definition).copied()
    }

    pub(super) fn has_just_ended(&self, stage: Item, index: ItemIndex) -> bool {
        self.agenda.ended.contains(&(stage.id, index))
    }
}

/// Has the case that a token is in, if any, look at its conditions again before the step ends.
pub(crate) fn reconsider(run: &mut Run, token: TokenId) {
    let case = run.plan_model_of(token);
    run.agenda.unsettled.extend(case);
}

/// Does the next thing, and tells whether there was one.
pub(crate) fn advance(run: &mut Run) -> Result<bool, Failure> {
    if let Some((id, change)) = run.agenda.changes.pop_front() {
        run.item(id)?.map(|item| apply(run, item, change)).transpose()?;
        return Ok(true);
    }
    while let Some((case, happening)) = run.agenda.reviews.pop_front() {
        // Reviewing an unchanged case for no event would find nothing, at a cost that is quadratic in a wide stage.
        if run.agenda.unreviewed.remove(&case) || happening.is_some() {
            return Review { happening, is_final: false }.of_case(run, case).map(|()| true);
        }
    }
    Ok(false)
}

/// Gives one case its final review, and tells whether any needed one.
pub(crate) fn settle(run: &mut Run) -> Result<bool, Failure> {
    // A called case comes before its caller.
    let Some(case) = run.agenda.unsettled.pop_last() else { return Ok(false) };
    Review { happening: None, is_final: true }.of_case(run, case).map(|()| true)
}

fn apply<'a>(run: &mut Run<'a>, item: Item<'a>, change: Change) -> Result<(), Failure> {
    match change {
        // A stage can be let in twice at once: by its own criteria, and for one of its items.
        Change::Activate | Change::Enable | Change::Queue | Change::Start if item.state.is_running() => Ok(()),
        Change::Activate | Change::Enable if item.state == PlanState::Enabled => Ok(()),
        Change::Activate => lifecycle::activate(run, item),
        Change::Enable => lifecycle::enable(run, item),
        Change::Queue => lifecycle::queue(run, item),
        Change::Start => lifecycle::start(run, item),
        Change::Complete => lifecycle::end(run, item, Transition::Complete, true),
        Change::Occur => event_listener::occur(run, item),
        Change::Exit(exit) => lifecycle::exit(run, item, exit),
        Change::Terminate => lifecycle::end(run, item, Transition::Terminate, false),
        Change::Discard => {
            lifecycle::discard(run, item);
            Ok(())
        }
        Change::Initiate => event_listener::initiate(run, item),
        Change::Dismiss => event_listener::dismiss(run, item),
        Change::DropOrphans { of, stage, has_ended } => orphans::drop_all(run, item, of, stage, has_ended),
    }
}
