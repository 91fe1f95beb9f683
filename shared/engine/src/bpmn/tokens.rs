//! The tree of tokens at rest. A token on the move is only an entry in a step's queue.
//!
//! Each token names its parent: the scope that it runs in, or the activity that it is attached to. Variable
//! lookup, error propagation and cancellation follow that tree and never the model's nesting, so any number of
//! scopes may be open on one element. Only the tokens are stored; the indexes are rebuilt on load.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::schedule::Alarm;
use crate::{TokenId, UserTask, Variables, is_default};

/// The instance itself, which is a scope but has no token.
pub(super) const ROOT: TokenId = TokenId(0);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Token {
    #[serde(rename = "at")]
    pub(super) element: Arc<str>,
    #[serde(rename = "in", default, skip_serializing_if = "is_default")]
    pub(super) parent: TokenId,
    /// Visible to this token and to all below it.
    #[serde(rename = "vars", default, skip_serializing_if = "Variables::is_empty")]
    pub(super) locals: Variables,
    #[serde(rename = "is")]
    pub(super) kind: TokenKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TokenKind {
    Scope,
    Task(Box<UserTask>),
    Bot,
    Timer(Alarm),
    BoundaryTimer(Alarm),
    Join(Arrivals),
}

/// How many tokens wait on each incoming flow of a join. A flow with none has no entry.
pub(super) type Arrivals = BTreeMap<Arc<str>, u32>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Its parent cannot complete before it does.
    Work,
    /// Listens on its parent's behalf, and goes when the parent goes.
    Listener,
}

impl TokenKind {
    fn role(&self) -> Role {
        if matches!(self, Self::BoundaryTimer(_)) { Role::Listener } else { Role::Work }
    }

    /// Whether the history has a row that stays active for as long as the token lives.
    pub(super) fn is_activity(&self) -> bool {
        !matches!(self, Self::BoundaryTimer(_) | Self::Join(_))
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Tokens {
    by_id: BTreeMap<TokenId, Token>,
    by_parent: BTreeSet<(TokenId, Role, TokenId)>,
    joins: BTreeMap<(TokenId, Arc<str>), TokenId>,
}

impl Tokens {
    pub(super) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (TokenId, &Token)> {
        self.by_id.iter().map(|(id, token)| (*id, token))
    }

    pub(super) fn get(&self, id: TokenId) -> Option<&Token> {
        self.by_id.get(&id)
    }

    /// For changing what a token holds. Its parent, element and kind are indexed and must stay.
    pub(super) fn get_mut(&mut self, id: TokenId) -> Option<&mut Token> {
        self.by_id.get_mut(&id)
    }

    pub(super) fn insert(&mut self, id: TokenId, token: Token) {
        self.by_parent.insert((token.parent, token.kind.role(), id));
        if let TokenKind::Join(_) = token.kind {
            self.joins.insert((token.parent, token.element.clone()), id);
        }
        self.by_id.insert(id, token);
    }

    pub(super) fn remove(&mut self, id: TokenId) -> Option<Token> {
        let token = self.by_id.remove(&id)?;
        self.by_parent.remove(&(token.parent, token.kind.role(), id));
        if let TokenKind::Join(_) = token.kind {
            self.joins.remove(&(token.parent, token.element.clone()));
        }
        Some(token)
    }

    pub(super) fn children(&self, parent: TokenId) -> impl Iterator<Item = TokenId> {
        self.by_parent.range((parent, Role::Work, ROOT)..).take_while(move |key| key.0 == parent).map(|key| key.2)
    }

    pub(super) fn has_work(&self, scope: TokenId) -> bool {
        self.by_parent.range((scope, Role::Work, ROOT)..(scope, Role::Listener, ROOT)).next().is_some()
    }

    /// The token, then its parent, and so on up to the root.
    pub(super) fn lineage(&self, id: TokenId) -> impl Iterator<Item = (TokenId, &Token)> {
        let entry = |id| Some((id, self.get(id)?));
        std::iter::successors(entry(id), move |(_, token)| entry(token.parent))
    }

    pub(super) fn join(&self, scope: TokenId, gateway: &Arc<str>) -> Option<TokenId> {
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
