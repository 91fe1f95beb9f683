//! A compiled case. Its definitions are the model's nodes, and its plan items say when and how often they run.

use std::collections::HashMap;
use std::sync::Arc;

use esteira_expr::Expression;

use super::PlanState;
use crate::code::{Action, Code};
use crate::elements::aggregation::Aggregation;
use crate::model::NodeIndex;

/// A position in [`Plan::items`]. Never stored.
pub(super) type ItemIndex = usize;

/// The item that stands for the plan model itself.
pub(super) const PLAN_MODEL: ItemIndex = 0;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(super) items: Vec<PlanItem>,
    pub(super) by_id: HashMap<Arc<str>, ItemIndex>,
    /// One for each node, in the same order.
    pub(super) definitions: Vec<Definition>,
    pub(super) sentries: Vec<Sentry>,
    /// The variable that gets the id of whoever started the case.
    pub(super) initiator: Option<String>,
    pub(crate) form_key: Option<String>,
}

#[derive(Debug)]
pub(super) struct Definition {
    pub(super) role: Role,
    pub(super) listeners: Vec<LifecycleListener>,
}

#[derive(Debug)]
pub(super) enum Role {
    Stage {
        members: Vec<ItemIndex>,
        auto_complete: Rule,
    },
    Task {
        blocking: Rule,
        is_async: bool,
    },
    Milestone {
        /// Names the variable that becomes true.
        variable: Option<Expression>,
    },
    EventListener {
        available: Rule,
    },
}

#[derive(Debug)]
pub(super) struct LifecycleListener {
    pub(super) from: Option<PlanState>,
    pub(super) to: Option<PlanState>,
    pub(super) action: Action,
}

#[derive(Debug, Default)]
pub(super) struct PlanItem {
    pub(super) id: Arc<str>,
    pub(super) node: NodeIndex,
    /// A human task takes it instead of its definition's.
    pub(super) name: Option<Expression>,
    /// The item of the stage that it is in.
    pub(super) parent: Option<ItemIndex>,
    pub(super) entries: Vec<Criterion>,
    pub(super) exits: Vec<Criterion>,
    pub(super) control: Control,
    /// Those of its transitions that some sentry waits for.
    pub(super) heard: Vec<Transition>,
    /// The items whose criteria name it.
    pub(super) hearers: Vec<ItemIndex>,
    /// The items that it can start although their stage has not created them, being outside of it.
    pub(super) dependents: Vec<ItemIndex>,
    pub(super) is_dependent: bool,
    /// One stage can have several instances of its definition: it repeats, or another item uses that too.
    pub(super) multiplies: bool,
}

#[derive(Debug, Default)]
pub(super) struct Control {
    pub(super) required: Rule,
    pub(super) manual: Rule,
    pub(super) neutral: Rule,
    pub(super) ignored: Ignored,
    pub(super) repetition: Option<Box<Repetition>>,
}

#[derive(Debug, Default)]
pub(super) enum Rule {
    #[default]
    Never,
    Always,
    When(Expression),
}

/// `flowable:parentCompletionRule`: when an item does not keep its stage from completing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Ignored {
    #[default]
    Never,
    Always,
    IfAvailable,
    IfNotStarted,
    OnceCompleted,
    OnceCompletedIfNotStarted,
}

#[derive(Debug)]
pub(super) struct Repetition {
    pub(super) condition: Rule,
    pub(super) counter: Option<String>,
    /// Of instances that have not ended, in one instance of the stage.
    pub(super) most: Option<usize>,
    pub(super) collection: Option<Collection>,
    pub(super) aggregations: Vec<Aggregation>,
}

#[derive(Debug)]
pub(super) struct Collection {
    pub(super) source: Expression,
    pub(super) element: Option<String>,
    pub(super) index: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Criterion {
    /// A position in [`Plan::sentries`].
    pub(super) sentry: usize,
    pub(super) exit: Exit,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Exit {
    pub(super) reach: ExitReach,
    pub(super) outcome: ExitOutcome,
}

/// `flowable:exitType`
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ExitReach {
    #[default]
    All,
    Active,
    ActiveOrEnabled,
}

/// `flowable:exitEventType`, for a stage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ExitOutcome {
    #[default]
    Exit,
    Complete,
    ForceComplete,
}

#[derive(Debug)]
pub(super) struct Sentry {
    pub(super) on: Vec<OnPart>,
    /// With the key under which it is remembered.
    pub(super) condition: Option<(Arc<str>, Code)>,
    /// `flowable:triggerMode="onEvent"`: its parts count only in the step in which they happen.
    pub(super) is_forgetful: bool,
}

#[derive(Debug)]
pub(super) struct OnPart {
    pub(super) key: Arc<str>,
    pub(super) source: ItemIndex,
    /// `None` for one that nothing here causes.
    pub(super) transition: Option<Transition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Transition {
    Create,
    Enable,
    /// An asynchronous task waits for its job.
    Queue,
    Start,
    ManualStart,
    Complete,
    Occur,
    Exit,
    Terminate,
    /// An event listener becomes available.
    Initiate,
    Dismiss,
}

impl Plan {
    pub(super) fn role(&self, item: ItemIndex) -> &Role {
        &self.definitions[self.items[item].node].role
    }

    /// The items of the stages around it, innermost first.
    pub(super) fn stages_of(&self, item: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        std::iter::successors(self.items[item].parent, |stage| self.items[*stage].parent)
    }

    pub(super) fn on_parts<'p>(&'p self, criteria: &'p [Criterion]) -> impl Iterator<Item = &'p OnPart> {
        criteria.iter().flat_map(|criterion| &self.sentries[criterion.sentry].on)
    }
}

impl Role {
    pub(super) fn members(&self) -> &[ItemIndex] {
        if let Self::Stage { members, .. } = self { members } else { &[] }
    }
}

impl PlanItem {
    pub(super) fn repetition(&self) -> Option<&Repetition> {
        self.control.repetition.as_deref()
    }

    pub(super) fn has_collection(&self) -> bool {
        self.repetition().is_some_and(|it| it.collection.is_some())
    }

    pub(super) fn aggregations(&self) -> &[Aggregation] {
        self.repetition().map_or(&[], |it| &it.aggregations)
    }
}
