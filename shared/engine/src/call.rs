//! Called instances. Each is a token in its caller's state, so a call tree takes its steps and commits as one.

use std::sync::Arc;

use esteira_expr::excerpt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::tokens::{ROOT, TokenKind};
use crate::{Failure, Model, ModelKind, ModelName, TokenId, Variables, is_default, step};

/// Calls within calls.
const MAX_DEPTH: usize = 100;

/// The token's local variables are the instance's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub key: Arc<str>,
    pub version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: ModelKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub business_key: Option<String>,
    pub started: Timestamp,
    /// The instance that called it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub caller: TokenId,
    /// Where its part of the tree's history begins.
    pub position: u32,
}

impl Call {
    pub fn model_name(&self) -> ModelName {
        ModelName { key: self.key.clone(), version: Some(self.version) }
    }
}

/// What to call, and with what.
pub(crate) struct Invocation {
    pub(crate) name: ModelName,
    pub(crate) kind: ModelKind,
    pub(crate) business_key: Option<String>,
    pub(crate) variables: Variables,
}

impl<'a> Run<'a> {
    /// The model of a token's element, and of whatever runs in that token.
    pub(crate) fn model_at(&self, token: TokenId) -> Result<&'a Model, Failure> {
        self.model_of(self.state.tokens.instance_of(token))
    }

    pub(crate) fn model_of(&self, instance: TokenId) -> Result<&'a Model, Failure> {
        let Some(call) = self.state.call(instance) else { return Ok(self.root) };
        Ok(self.context.library.model(call.model_name())?.ok_or_else(|| mismatch(&call.key))?.1)
    }

    pub(crate) fn business_key(&self, instance: TokenId) -> Option<&str> {
        self.state.call(instance).map_or(self.context.business_key, |call| call.business_key.as_deref())
    }

    /// The model that `node` asks for, and its version.
    pub(crate) fn callee(
        &self,
        node: &Node,
        Invocation { name, kind, .. }: &Invocation,
    ) -> Result<(u32, &'a Model), Failure> {
        self.context.library.model(name.clone())?.filter(|(_, model)| model.kind == *kind).ok_or_else(|| {
            let cause = format!("{} '{}' não existe neste tenant", kind.noun(), excerpt(&name.key));
            Failure::at(&node.id, "called_definition_not_found", cause)
        })
    }

    /// Rests `path` at its element, and starts an instance below it.
    pub(crate) fn call(&mut self, path: Path<'a>, invocation: Invocation) -> Result<TokenId, Failure> {
        let (version, model) = self.callee(path.node, &invocation)?;
        let (node, Invocation { name, kind, business_key, variables }) = (path.node, invocation);
        let caller = self.state.tokens.instance_of(path.scope);
        let callers = std::iter::successors(Some(caller), |id| Some(self.state.call(*id)?.caller));
        if callers.take_while(|id| *id != ROOT).count() >= MAX_DEPTH {
            let cause = format!("há mais de {MAX_DEPTH} chamadas aninhadas; há uma recursão sem fim?");
            return Err(Failure::at(&node.id, "too_many_calls", cause));
        }
        let activity = self.open(path, TokenKind::Scope)?;
        let (started, position) = (self.context.now, self.context.position);
        let call = Call { key: name.key, version, kind, business_key, started, caller, position };
        let instance = self.open(Path::new(node, activity), TokenKind::Instance(call.into()))?;
        step::start(self, instance, model, None, variables)?;
        Ok(instance)
    }
}
