//! What is stored of an instance of a plan item. One that ends leaves the state, and its stage keeps only its id.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{State, TokenId, is_default};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    /// An event listener whose condition does not hold.
    Unavailable,
    #[default]
    Available,
    WaitRepetition,
    Enabled,
    AsyncActive,
    Active,
    Completed,
    Terminated,
}

impl PlanState {
    pub(super) const ALL: [Self; 8] = [
        Self::Unavailable,
        Self::Available,
        Self::WaitRepetition,
        Self::Enabled,
        Self::AsyncActive,
        Self::Active,
        Self::Completed,
        Self::Terminated,
    ];

    /// Flowable's.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unavailable => "unavailable",
            Self::Available => "available",
            Self::WaitRepetition => "wait_repetition",
            Self::Enabled => "enabled",
            Self::AsyncActive => "async-active",
            Self::Active => "active",
            Self::Completed => "completed",
            Self::Terminated => "terminated",
        }
    }

    pub(super) fn awaits_entry(self) -> bool {
        matches!(self, Self::Available | Self::WaitRepetition)
    }

    pub(super) fn is_running(self) -> bool {
        matches!(self, Self::Active | Self::AsyncActive)
    }

    /// Neither its exit criteria nor its stage's completion take notice of it.
    pub(super) fn is_dormant(self) -> bool {
        matches!(self, Self::Unavailable | Self::WaitRepetition)
    }

    pub(super) fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Terminated)
    }
}

/// Its token names the definition.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub(super) item: Arc<str>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) state: PlanState,
    /// The keys of its sentries' parts that have happened.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) satisfied: BTreeSet<Arc<str>>,
    /// What `cmmn:isStageCompletable()` gives in it, unless that is its stage's to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) completable: Option<bool>,
    /// A stage that has started has a row in the history.
    #[serde(rename = "row", skip_serializing_if = "is_default")]
    pub(crate) has_row: bool,
    /// It aggregates, and so every variable that is set in it is local to it.
    #[serde(rename = "keeps", skip_serializing_if = "is_default")]
    pub(crate) keeps_variables: bool,
    /// Of a stage: its repeating items that have completed at least once.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) completed: BTreeSet<Arc<str>>,
    /// Of a stage: the items at any depth in it that can be started from outside their own, and have had an instance,
    /// each with the repetition counter of its last.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) created: BTreeMap<Arc<str>, u64>,
    /// Of a stage: what the completed instances of each item gave to its aggregations.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) gathered: BTreeMap<Arc<str>, Vec<Contribution>>,
}

/// An instance's repetition counter, and its entry for each aggregation.
pub(super) type Contribution = (u64, Vec<Value>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OpenPlanItem<'a> {
    pub id: TokenId,
    pub definition_id: &'a str,
    pub state: PlanState,
}

impl State {
    /// Those of the root or of a called case that have not ended, oldest first.
    pub fn plan_items(&self, instance: TokenId) -> impl Iterator<Item = OpenPlanItem<'_>> {
        let below_plan_model =
            self.tokens.iter().filter(move |(_, it)| it.instance == instance && it.parent != instance);
        below_plan_model.filter_map(|(id, token)| {
            Some(OpenPlanItem { id, definition_id: &token.element, state: token.standing()?.state })
        })
    }
}
