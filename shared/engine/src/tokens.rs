//! The tree of tokens at rest. A token on the move is only an entry in a step's queue.
//!
//! Each token names its parent: the scope that it runs in, or the activity that it is attached to. Variable
//! lookup, error propagation and cancellation follow that tree and never the model's nesting, so any number of
//! scopes may be open on one element. Only the tokens are stored; the indexes are rebuilt on load.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::bpmn::elements::repetition::Progress;
use crate::cmmn::Standing;
use crate::job::{Job, Stage};
use crate::schedule::Alarm;
use crate::{Call, Subscription, TokenId, UserTask, Variables, is_default};

pub(crate) const ROOT: TokenId = TokenId::ROOT;
const LAST: TokenId = TokenId(u32::MAX);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Token {
    #[serde(rename = "at")]
    pub(crate) element: Arc<str>,
    #[serde(rename = "in", default, skip_serializing_if = "is_default")]
    pub(crate) parent: TokenId,
    /// The called instance that it is in, or that it is.
    #[serde(rename = "of", default, skip_serializing_if = "is_default")]
    pub(crate) instance: TokenId,
    /// Visible to this token and to all below it.
    #[serde(rename = "vars", default, skip_serializing_if = "Variables::is_empty")]
    pub(crate) locals: Variables,
    #[serde(rename = "is")]
    pub(crate) kind: TokenKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TokenKind {
    Scope,
    Task(Box<UserTask>),
    Bot,
    Timer(Alarm),
    /// A timer that listens for its parent.
    #[serde(rename = "boundary_timer")]
    ArmedTimer(Alarm),
    /// A conditional event that listens for its parent, and whether its condition held when last looked at.
    Watch(bool),
    /// A variable listener event that listens for its parent.
    VariableWatch,
    /// A message or a signal that listens for its parent.
    Subscription(Box<Subscription>),
    /// An activity that its parent may choose to run.
    Enabled,
    Job(Box<Job>),
    /// Below the activity that called it, whose element it names.
    Instance(Box<Call>),
    /// An event-based gateway, a catch event or a receive task, which waits for the tokens below it.
    Listening,
    Join(Arrivals),
    /// A repeated activity as a whole.
    Loop(Box<Progress>),
    /// Rests at a compensation handler, and names the activity of its scope that the handler undoes.
    Compensable(Arc<str>),
    /// An instance of a case's plan item, or its plan model.
    PlanItem(Box<Standing>),
}

/// How many tokens wait on each incoming flow of a join. A flow with none has no entry.
pub(crate) type Arrivals = BTreeMap<Arc<str>, u32>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Its parent cannot complete before it does.
    Work,
    /// Listens on its parent's behalf, and goes when the parent goes.
    Listener,
    /// Only remembers something.
    Record,
}

impl TokenKind {
    fn role(&self) -> Role {
        match self {
            Self::ArmedTimer(_) | Self::Watch(_) | Self::VariableWatch | Self::Subscription(_) | Self::Enabled => {
                Role::Listener
            }
            Self::Compensable(_) => Role::Record,
            _ => Role::Work,
        }
    }

    /// Whether the history has a row that stays active for as long as the token lives.
    pub(crate) fn is_activity(&self) -> bool {
        match self {
            Self::PlanItem(standing) => standing.has_row,
            Self::Job(job) => matches!(job.stage, Stage::Errand(_)),
            _ => matches!(self, Self::Scope | Self::Task(_) | Self::Bot | Self::Timer(_) | Self::Listening),
        }
    }
}

impl Token {
    pub(crate) fn subscription(&self) -> Option<&Subscription> {
        if let TokenKind::Subscription(subscription) = &self.kind { Some(subscription) } else { None }
    }

    pub(crate) fn standing(&self) -> Option<&Standing> {
        if let TokenKind::PlanItem(standing) = &self.kind { Some(standing) } else { None }
    }

    fn subscribed_name(&self) -> Option<Arc<str>> {
        self.subscription()?.name.clone()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Tokens {
    by_id: BTreeMap<TokenId, Token>,
    by_parent: BTreeSet<(TokenId, Role, TokenId)>,
    joins: BTreeMap<(TokenId, Arc<str>), TokenId>,
    /// Each with its parent first.
    watches: BTreeSet<(TokenId, TokenId)>,
    variable_watches: BTreeSet<TokenId>,
    subscriptions: BTreeSet<(Arc<str>, TokenId)>,
}

impl Tokens {
    pub(crate) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (TokenId, &Token)> {
        self.by_id.iter().map(|(id, token)| (*id, token))
    }

    pub(crate) fn get(&self, id: TokenId) -> Option<&Token> {
        self.by_id.get(&id)
    }

    /// For changing what a token holds. Its parent, element and kind are indexed and must stay.
    pub(crate) fn get_mut(&mut self, id: TokenId) -> Option<&mut Token> {
        self.by_id.get_mut(&id)
    }

    pub(crate) fn all_locals(&mut self) -> impl Iterator<Item = &mut Variables> {
        self.by_id.values_mut().map(|token| &mut token.locals)
    }

    pub(crate) fn insert(&mut self, id: TokenId, token: Token) {
        self.by_parent.insert((token.parent, token.kind.role(), id));
        match token.kind {
            TokenKind::Join(_) => drop(self.joins.insert((token.parent, token.element.clone()), id)),
            TokenKind::Watch(_) => drop(self.watches.insert((token.parent, id))),
            TokenKind::VariableWatch => drop(self.variable_watches.insert(id)),
            _ => self.subscriptions.extend(token.subscribed_name().map(|name| (name, id))),
        }
        self.by_id.insert(id, token);
    }

    pub(crate) fn remove(&mut self, id: TokenId) -> Option<Token> {
        let token = self.by_id.remove(&id)?;
        self.by_parent.remove(&(token.parent, token.kind.role(), id));
        if let TokenKind::Join(_) = token.kind {
            self.joins.remove(&(token.parent, token.element.clone()));
        }
        self.watches.remove(&(token.parent, id));
        self.variable_watches.remove(&id);
        token.subscribed_name().map(|name| self.subscriptions.remove(&(name, id)));
        Some(token)
    }

    pub(crate) fn move_below(&mut self, parent: TokenId, ids: Vec<TokenId>) {
        for id in ids {
            if let Some(token) = self.remove(id) {
                self.insert(id, Token { parent, ..token });
            }
        }
    }

    pub(crate) fn parent(&self, id: TokenId) -> TokenId {
        self.get(id).map_or(ROOT, |token| token.parent)
    }

    pub(crate) fn instance_of(&self, id: TokenId) -> TokenId {
        self.get(id).map_or(ROOT, |token| token.instance)
    }

    pub(crate) fn children(&self, parent: TokenId) -> impl Iterator<Item = TokenId> {
        self.by_parent.range((parent, Role::Work, ROOT)..).take_while(move |key| key.0 == parent).map(|key| key.2)
    }

    fn in_role(&self, parent: TokenId, role: Role) -> impl Iterator<Item = TokenId> {
        self.by_parent.range((parent, role, ROOT)..=(parent, role, LAST)).map(|key| key.2)
    }

    /// What keeps a scope from completing.
    pub(crate) fn work(&self, scope: TokenId) -> impl Iterator<Item = TokenId> {
        self.in_role(scope, Role::Work)
    }

    pub(crate) fn listeners(&self, host: TokenId) -> impl Iterator<Item = TokenId> {
        self.in_role(host, Role::Listener)
    }

    /// Oldest first.
    pub(crate) fn compensables(&self, scope: TokenId) -> impl Iterator<Item = TokenId> {
        self.in_role(scope, Role::Record)
    }

    pub(crate) fn watches(&self) -> impl Iterator<Item = TokenId> {
        self.watches.iter().map(|key| key.1)
    }

    pub(crate) fn watches_of(&self, host: TokenId) -> impl Iterator<Item = TokenId> {
        self.watches.range((host, ROOT)..=(host, LAST)).map(|key| key.1)
    }

    pub(crate) fn variable_watches(&self) -> impl Iterator<Item = TokenId> {
        self.variable_watches.iter().copied()
    }

    pub(crate) fn subscribed_to(&self, name: &Arc<str>) -> impl Iterator<Item = TokenId> {
        self.subscriptions.range((name.clone(), ROOT)..=(name.clone(), LAST)).map(|key| key.1)
    }

    pub(crate) fn is_loop(&self, id: TokenId) -> bool {
        self.get(id).is_some_and(|token| matches!(token.kind, TokenKind::Loop(_)))
    }

    /// As in Flowable, the iterations of such a token keep to themselves every variable that is set in them.
    pub(crate) fn aggregates(&self, id: TokenId) -> bool {
        self.get(id).is_some_and(|token| matches!(&token.kind, TokenKind::Loop(it) if !it.targets.is_empty()))
    }

    pub(crate) fn joins(&self, scope: TokenId) -> impl Iterator<Item = TokenId> {
        self.joins.range((scope, Arc::default())..).take_while(move |(key, _)| key.0 == scope).map(|(_, id)| *id)
    }

    /// The token, then its parent, and so on up to the root.
    pub(crate) fn lineage(&self, id: TokenId) -> impl Iterator<Item = (TokenId, &Token)> {
        let entry = |id| Some((id, self.get(id)?));
        std::iter::successors(entry(id), move |(_, token)| entry(token.parent))
    }

    /// The part of its lineage that is in its own instance.
    pub(crate) fn scopes(&self, id: TokenId) -> impl Iterator<Item = (TokenId, &Token)> {
        let instance = self.instance_of(id);
        self.lineage(id).take_while(move |(_, token)| token.instance == instance)
    }

    pub(crate) fn join(&self, scope: TokenId, gateway: &Arc<str>) -> Option<TokenId> {
        self.joins.get(&(scope, gateway.clone())).copied()
    }
}

impl Serialize for Tokens {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.by_id.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Tokens {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut tokens = Self::default();
        for (id, token) in BTreeMap::deserialize(deserializer)? {
            tokens.insert(id, token);
        }
        Ok(tokens)
    }
}
