//! An instance of a plan item, joined to what the model says of it.

use esteira_expr::Expression;
use serde_json::Value;

use super::plan::{ItemIndex, PLAN_MODEL, Plan, PlanItem, Role, Rule};
use super::{PlanState, Standing};
use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId};

/// What looking at one item costs a step's budget.
const VISIT: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) id: TokenId,
    /// The token of its stage, or the instance if it is the plan model.
    pub(super) stage: TokenId,
    /// As of when it was looked up.
    pub(super) state: PlanState,
    pub(super) index: ItemIndex,
    pub(super) model: &'a PlanItem,
    pub(super) node: &'a Node,
    pub(super) plan: &'a Plan,
}

impl<'a> Item<'a> {
    pub(super) fn role(self) -> &'a Role {
        self.plan.role(self.index)
    }

    pub(super) fn is_stage(self) -> bool {
        matches!(self.role(), Role::Stage { .. })
    }

    pub(super) fn is_plan_model(self) -> bool {
        self.index == PLAN_MODEL
    }

    /// Where its expressions are evaluated and its work runs.
    pub(super) fn path(self) -> Path<'a> {
        Path::new(self.node, self.id)
    }

    pub(super) fn follows(self, run: &mut Run<'a>, rule: &Rule) -> Result<bool, Failure> {
        rule.applies(run, self.path())
    }
}

impl Rule {
    /// As in Flowable, its condition may also give the text `true` or `false`.
    pub(super) fn applies<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<bool, Failure> {
        let Self::When(condition) = self else { return Ok(matches!(self, Self::Always)) };
        match run.evaluate(&mut path, condition)? {
            Value::Bool(truth) => Ok(truth),
            Value::String(text) => Ok(text.trim().eq_ignore_ascii_case("true")),
            other => Err(Failure::not_boolean(&path.node.id, condition.source(), &other)),
        }
    }
}

impl<'a> Run<'a> {
    /// `None` once it has ended, and for any other kind of token.
    pub(super) fn item(&self, id: TokenId) -> Result<Option<Item<'a>>, Failure> {
        let Some((token, standing)) = self.state.tokens.get(id).and_then(|it| Some((it, it.standing()?))) else {
            return Ok(None);
        };
        let model = self.model_of(token.instance)?;
        let found = model.plan.as_deref().and_then(|plan| Some((plan, *plan.by_id.get(&standing.item)?)));
        let (plan, index) = found.ok_or_else(|| mismatch(&token.element))?;
        let (item, state) = (&plan.items[index], standing.state);
        Ok(Some(Item { id, stage: token.parent, state, index, model: item, node: &model.nodes[item.node], plan }))
    }

    /// Oldest first.
    pub(super) fn items_in(&mut self, stage: Item<'a>) -> Result<Vec<Item<'a>>, Failure> {
        let items = self.state.tokens.work(stage.id).filter_map(|id| self.item(id).transpose());
        let items = items.collect::<Result<Vec<_>, _>>()?;
        // The newest is the likeliest to be the one that multiplies.
        self.budget.spend(VISIT * (1 + items.len())).map_err(|error| {
            let cause = "o caso fez trabalho demais sem esperar; há uma repetição sem fim?";
            Failure::at(&items.last().unwrap_or(&stage).node.id, error.code, cause)
        })?;
        Ok(items)
    }

    /// Those of one plan item, at any depth in an instance of a stage.
    pub(super) fn instances_of(&mut self, stage: Item<'a>, index: ItemIndex) -> Result<Vec<Item<'a>>, Failure> {
        self.items_below(stage, |it| it == index)
    }

    /// Oldest first. Those of a called case are not among them.
    pub(super) fn items_below(
        &mut self,
        stage: Item<'a>,
        is_wanted: impl Fn(ItemIndex) -> bool,
    ) -> Result<Vec<Item<'a>>, Failure> {
        let (mut pending, mut found, mut visits) = (vec![stage.id], Vec::new(), 0);
        while let Some(parent) = pending.pop() {
            for id in self.state.tokens.work(parent) {
                let Some(index) = self.index_of(stage.plan, id) else { continue };
                visits += 1;
                found.extend(is_wanted(index).then_some(id));
                pending.extend(matches!(stage.plan.role(index), Role::Stage { .. }).then_some(id));
            }
        }
        self.spend(stage.node, visits)?;
        found.sort();
        found.into_iter().filter_map(|id| self.item(id).transpose()).collect()
    }

    /// The instances of the stages that it is in, innermost first.
    pub(super) fn stages_around(&self, item: Item) -> Vec<(TokenId, ItemIndex)> {
        let scopes = self.state.tokens.scopes(item.id).skip(1);
        scopes.filter_map(|(id, _)| Some((id, self.index_of(item.plan, id)?))).collect()
    }

    fn index_of(&self, plan: &Plan, id: TokenId) -> Option<ItemIndex> {
        plan.by_id.get(&self.standing(id)?.item).copied()
    }

    /// Whether its stage has at least `count` other instances of its plan item that are in a `wanted` state.
    pub(super) fn has_twins(
        &mut self,
        item: Item<'a>,
        count: usize,
        wanted: fn(PlanState) -> bool,
    ) -> Result<bool, Failure> {
        let mut visits = 0;
        let others = self.state.tokens.work(item.stage).inspect(|_| visits += 1).filter(|id| *id != item.id);
        let twins = others.filter_map(|id| self.standing(id)).filter(|it| it.item == item.model.id && wanted(it.state));
        let found = twins.take(count).count();
        self.spend(item.node, visits * VISIT).map(|()| found == count)
    }

    /// The token of the plan model that `id` is in.
    pub(super) fn plan_model_of(&self, id: TokenId) -> Option<TokenId> {
        self.state.tokens.scopes(id).filter(|(_, token)| token.standing().is_some()).map(|(id, _)| id).last()
    }

    pub(crate) fn standing(&self, id: TokenId) -> Option<&Standing> {
        self.state.tokens.get(id)?.standing()
    }

    /// Does nothing for an item that has ended.
    pub(super) fn amend<T>(&mut self, id: TokenId, change: impl FnOnce(&mut Standing) -> T) -> Option<T> {
        match &mut self.state.tokens.get_mut(id)?.kind {
            TokenKind::PlanItem(standing) => Some(change(standing)),
            _ => None,
        }
    }

    /// The name that a plan item gives the task below it.
    pub(crate) fn plan_item_name(&self, id: TokenId) -> Result<Option<&'a Expression>, Failure> {
        Ok(self.item(id)?.and_then(|item| item.model.name.as_ref()))
    }
}
