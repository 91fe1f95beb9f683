//! One look at a whole case, which plans the changes that its sentries and rules call for.

use super::agenda::{Change, Happening};
use super::item::Item;
use super::plan::{Criterion, Ignored, Role, Rule, Transition};
use super::{PlanState, completion, crossing, event_listener, gathering, reconsider, repetition, sentry};
use crate::run::Run;
use crate::{Failure, TokenId};

#[derive(Clone, Copy)]
pub(super) struct Review {
    pub(super) happening: Option<Happening>,
    /// Every transition has been heard. Only then does the case, or a stage that completes automatically, complete.
    pub(super) is_final: bool,
}

impl Review {
    pub(super) fn of_case(self, run: &mut Run, case: TokenId) -> Result<(), Failure> {
        let Some(case) = run.item(case)? else { return Ok(()) };
        if self.exits(run, case)? {
            return Ok(());
        }
        let is_busy = self.of_items(run, case)?;
        if let Some(happening) = self.happening {
            crossing::start_dependents(run, case, happening)?;
        }
        if !self.is_final {
            return Ok(());
        }
        let verdict = completion::judge(run, case, None)?;
        let is_completable = Some(verdict.obstacle.is_none());
        if run.amend(case.id, |it| std::mem::replace(&mut it.completable, is_completable)) != Some(is_completable) {
            // For the conditions that ask whether it can complete.
            run.count_entry(case.node)?;
            reconsider(run, case.id);
        }
        if !is_busy && verdict.is_done(case.follows(run, auto_complete(case))?) {
            run.plan(case.id, Change::Complete);
        }
        Ok(())
    }

    /// Tells whether anything in the stage is running or about to change. Recurses as deep as stages nest, which
    /// the reader limits.
    fn of_items<'a>(self, run: &mut Run<'a>, stage: Item<'a>) -> Result<bool, Failure> {
        let items = run.items_in(stage)?;
        if self.is_final {
            gathering::refresh_overviews(run, &items)?;
        }
        let mut is_busy = false;
        for item in items.iter().copied() {
            is_busy |= item.state.awaits_entry() && self.enters(run, item)?;
            is_busy |= !item.state.is_dormant() && (self.exits(run, item)? || self.is_at_work(run, item)?);
        }
        Ok(event_listener::check_availability(run, stage, &items)? || is_busy)
    }

    fn enters<'a>(self, run: &mut Run<'a>, item: Item<'a>) -> Result<bool, Failure> {
        let criteria = &item.model.entries;
        let is_news = |it: &Happening| it.transition != Transition::Create || !run.agenda.early.contains(&item.id);
        let happening = self.named_in(item, criteria).filter(|it| is_news(it) && sentry::concerns(run, *it, item));
        if matches!(item.role(), Role::EventListener { .. })
            || !criteria.is_empty() && sentry::first_satisfied(run, item, criteria, happening)?.is_none()
        {
            return Ok(false);
        }
        repetition::admit(run, item)
    }

    fn exits<'a>(self, run: &mut Run<'a>, item: Item<'a>) -> Result<bool, Failure> {
        let happening = self.named_in(item, &item.model.exits).filter(|it| sentry::concerns_exit(run, *it, item));
        let criterion = sentry::first_satisfied(run, item, &item.model.exits, happening)?;
        Ok(criterion.map(|criterion| run.plan(item.id, Change::Exit(criterion.exit))).is_some())
    }

    fn named_in(self, item: Item, criteria: &[Criterion]) -> Option<Happening> {
        self.happening.filter(|it| item.plan.on_parts(criteria).any(|part| it.is(part)))
    }

    fn is_at_work<'a>(self, run: &mut Run<'a>, item: Item<'a>) -> Result<bool, Failure> {
        let is_ignored = match item.model.control.ignored {
            // As in Flowable, a repetition that has lasted beyond the step that started it is waited for.
            Ignored::OnceCompleted => run.agenda.completed.contains(&(item.stage, item.index)),
            other => other == Ignored::Always,
        };
        if !item.is_stage() || item.state != PlanState::Active {
            return Ok(item.state.is_running() && !is_ignored);
        }
        if self.of_items(run, item)? {
            run.amend(item.id, |standing| standing.completable = Some(false));
            return Ok(!is_ignored);
        }
        let is_automatic = item.follows(run, auto_complete(item))?;
        if is_automatic && !self.is_final {
            return Ok(false);
        }
        let verdict = completion::judge(run, item, None)?;
        run.amend(item.id, |standing| standing.completable = Some(verdict.obstacle.is_none()));
        let is_done = verdict.is_done(is_automatic);
        if is_done {
            run.plan(item.id, Change::Complete);
        }
        Ok(is_done)
    }
}

fn auto_complete(stage: Item<'_>) -> &Rule {
    if let Role::Stage { auto_complete, .. } = stage.role() { auto_complete } else { &Rule::Never }
}
