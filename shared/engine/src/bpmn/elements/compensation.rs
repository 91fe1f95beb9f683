//! Compensation: a completed activity leaves a token in its scope, which a throw later turns into a run of its
//! handler.

use super::subprocess;
use crate::elements::Kind;
use crate::model::{Model, Node};
use crate::read::Element;
use crate::run::{Path, Run};
use crate::tokens::{Token, TokenKind};
use crate::variables::weight;
use crate::{Failure, TokenId, Variables};

#[derive(Debug)]
pub(crate) struct Compensate {
    /// `None` is every activity of the scope.
    pub(crate) activity: Option<String>,
    waits: bool,
}

pub(super) fn read(definition: Element) -> Compensate {
    Compensate {
        activity: definition.reference("activityRef").map(str::to_owned),
        waits: definition.boolean("waitForCompletion").unwrap_or(true),
    }
}

/// Notes that the activity on `path` has completed, with the local variables that its handler will see.
pub(super) fn record<'a>(run: &mut Run<'a>, path: &Path<'a>) -> Result<(), Failure> {
    let Some(handler) = path.node.compensation else { return Ok(()) };
    run.spend(path.node, weight(&path.locals))?;
    let record =
        Path { node: &run.model_at(path.scope)?.nodes[handler], scope: path.scope, locals: path.locals.clone() };
    run.open(record, TokenKind::Compensable(path.node.id.clone())).map(drop)
}

/// A subprocess or a repetition that completes hands what can be compensated in it to the scope around it.
pub(crate) fn hand_over(run: &mut Run, scope: TokenId) -> Result<(), Failure> {
    let records: Vec<_> = run.state.tokens.compensables(scope).collect();
    let (model, node) = (run.model_at(scope)?, run.node_at(scope)?);
    let Some(token) = run.state.tokens.get(scope) else { return Ok(()) };
    let parent = token.parent;
    let inherited = match (&token.kind, node.kind.body()) {
        (TokenKind::Loop(_), _) => Variables::new(),
        // A subprocess with a handler of its own is compensated by that alone.
        (_, Some(body)) if node.compensation.is_none() && !is_handler(model, node) => {
            if let Some(start) = model.each(&body.handlers).find(|start| start.kind.catches_compensation()) {
                let record = Path { node: start, scope: parent, locals: token.locals.clone() };
                run.spend(node, weight(&record.locals))?;
                let record = run.open(record, TokenKind::Compensable(node.id.clone()))?;
                run.state.tokens.move_below(record, records);
                return Ok(());
            }
            if records.is_empty() { Variables::new() } else { token.locals.clone() }
        }
        _ => return Ok(()),
    };
    run.spend(node, records.len().saturating_mul(size_of::<Token>() + weight(&inherited)))?;
    for id in records {
        let Some(mut record) = run.state.tokens.remove(id) else { continue };
        for (name, value) in &inherited {
            record.locals.entry(name).or_insert_with(|| value.clone());
        }
        run.state.tokens.insert(id, Token { parent, kind: TokenKind::Compensable(node.id.clone()), ..record });
    }
    Ok(())
}

/// Whether it is an event subprocess that compensation starts.
fn is_handler(model: &Model, node: &Node) -> bool {
    node.kind.is_event_subprocess()
        && node.kind.body().is_some_and(|body| model.nodes[body.start].kind.catches_compensation())
}

impl Compensate {
    /// What cancelling a transaction does.
    pub(super) const ALL: Self = Self { activity: None, waits: true };

    /// Starts the handlers, that of the last activity to complete first.
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
        let records = self.records(run, path.node, path.scope)?;
        let mut scope = path.scope;
        if self.waits && !records.is_empty() {
            scope = run.open(path, TokenKind::Scope)?;
        } else {
            run.pass(path);
        }
        for id in records.into_iter().rev() {
            let (node, inside) = (run.node_at(id)?, run.state.tokens.compensables(id).collect());
            let Some(Token { locals, .. }) = run.state.tokens.remove(id) else { continue };
            if let Kind::EventStart(_) = node.kind {
                let handler = subprocess::open_by_event(run, Path { node, scope, locals })?;
                run.state.tokens.move_below(handler, inside);
            } else {
                run.enter(Path { node, scope, locals }, None)?;
            }
        }
        Ok(())
    }

    fn records(&self, run: &mut Run, event: &Node, scope: TokenId) -> Result<Vec<TokenId>, Failure> {
        let tokens = &run.state.tokens;
        let mut records: Vec<_> = tokens.compensables(scope).collect();
        // An event subprocess compensates on behalf of the scope that it is in.
        if let Some(token) = tokens.get(scope).filter(|token| token.instance != scope)
            && run.node_of(token)?.kind.is_event_subprocess()
            && !is_handler(run.model_at(scope)?, run.node_of(token)?)
        {
            records.extend(tokens.compensables(token.parent));
            records.sort_unstable();
        }
        let seen = records.len();
        records.retain(|id| match (&self.activity, tokens.get(*id).map(|token| &token.kind)) {
            (Some(wanted), Some(TokenKind::Compensable(activity))) => **activity == **wanted,
            _ => true,
        });
        run.spend(event, seen)?;
        Ok(records)
    }
}
