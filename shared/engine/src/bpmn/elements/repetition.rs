//! What multi-instance activities and standard loops share: one token for the whole, which carries the boundary
//! events and is the scope of the iterations.

use std::collections::VecDeque;

use esteira_expr::excerpt;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::multi_instance::{self, MultiInstance};
use super::standard_loop::{self, StandardLoop};
use crate::evaluate::whole;
use crate::model::mismatch;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;
use crate::{Failure, TokenId, is_default};

pub(super) const COUNTER: &str = "loopCounter";

#[derive(Debug)]
pub(crate) enum Repetition {
    Multi(Box<MultiInstance>),
    While(Box<StandardLoop>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    #[serde(skip_serializing_if = "is_default")]
    pub(super) total: u32,
    pub(super) started: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) completed: u32,
    /// Of the iterations that have not started.
    #[serde(skip_serializing_if = "VecDeque::is_empty")]
    pub(super) items: VecDeque<Value>,
    /// The variable of each aggregation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) targets: Vec<String>,
    /// A position in `targets`, an iteration's index, and what it gave.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) entries: Vec<(usize, u64, Value)>,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, activity: Element<'x>) -> Option<Repetition> {
    let element = reader.loop_characteristics(activity)?;
    Some(match element.tag() {
        "standardLoopCharacteristics" => Repetition::While(standard_loop::read(reader, element)?.into()),
        _ => Repetition::Multi(multi_instance::read(reader, element)?.into()),
    })
}

pub(super) fn count(text: &str) -> Result<u32, String> {
    whole(text).parse().map_err(|_| format!("'{}' não é um número válido de repetições", excerpt(text)))
}

impl Repetition {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        match self {
            Self::Multi(multi) => multi.enter(run, path),
            Self::While(standard) => standard.enter(run, path),
        }
    }

    pub(super) fn end_iteration<'a>(&self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        match self {
            Self::Multi(multi) => multi.end_iteration(run, path),
            Self::While(standard) => standard.turn(run, path),
        }
    }
}

/// Of the repetition that `iteration` belongs to.
pub(super) fn progress<'r>(run: &'r mut Run, iteration: &Path) -> Result<&'r mut Progress, Failure> {
    match run.state.tokens.get_mut(iteration.scope).map(|token| &mut token.kind) {
        Some(TokenKind::Loop(progress)) => Ok(progress),
        _ => Err(mismatch(&iteration.node.id)),
    }
}

/// Publishes the aggregations, in the iterations' order, and cancels the iterations that still run.
pub(super) fn finish(run: &mut Run, id: TokenId) -> Result<(), Failure> {
    if let Some(TokenKind::Loop(progress)) = run.state.tokens.get_mut(id).map(|token| &mut token.kind) {
        let Progress { targets, mut entries, .. } = std::mem::take(progress.as_mut());
        entries.sort_by_key(|(_, index, _)| *index);
        let mut lists = vec![Vec::new(); targets.len()];
        for (position, _, entry) in entries {
            if let Some(list) = lists.get_mut(position) {
                list.push(entry);
            }
        }
        run.receive(id, targets.into_iter().zip(lists.into_iter().map(Value::Array)).collect())?;
    }
    run.complete(id)
}
