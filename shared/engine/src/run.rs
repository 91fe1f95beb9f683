//! One step in progress: the queue of moves, and the opening and closing of tokens.

use std::collections::{BTreeMap, VecDeque};

use esteira_expr::Budget;

use crate::bpmn::elements::{
    self, catching, compensation, conditional, exclusive_gateway, inclusive_gateway, subprocess,
};
use crate::bpmn::flow::Flow;
use crate::history::{Ending, Recorder};
use crate::model::{Model, Node};
use crate::state::State;
use crate::step::Step;
use crate::tokens::{ROOT, Token, TokenKind};
use crate::{Context, Effect, Failure, Status, TokenId, Variables};

/// Elements that one step may enter.
const MAX_ENTRIES: u32 = 100_000;
/// Tokens that one instance may have at rest.
const MAX_TOKENS: usize = 50_000;

/// A token on the move: Flowable's "execution".
pub(crate) struct Path<'a> {
    pub(crate) node: &'a Node,
    pub(crate) scope: TokenId,
    pub(crate) locals: Variables,
}

impl<'a> Path<'a> {
    pub(crate) fn new(node: &'a Node, scope: TokenId) -> Self {
        Self { node, scope, locals: Variables::new() }
    }
}

/// Entering and leaving are separate moves of a first-in, first-out queue. As in Flowable, parallel branches
/// advance in turns, and all of them run their task before any tests the conditions that follow it.
enum Move<'a> {
    Enter(Option<&'a Flow>),
    Leave,
    /// Leaves by a flow that is already chosen.
    Take(&'a Flow),
}

pub(crate) struct Run<'a> {
    pub(crate) model: &'a Model,
    pub(crate) context: &'a Context<'a>,
    pub(crate) state: State,
    pub(crate) history: Recorder,
    pub(crate) effects: Vec<Effect>,
    pub(crate) budget: Budget,
    /// The task whose listeners are running.
    pub(crate) task: TokenId,
    /// Each move has its serial number.
    queue: VecDeque<(Path<'a>, Move<'a>, usize)>,
    last_move: usize,
    /// For a scope that was swept but stays open, the last of the moves that no longer count.
    swept: BTreeMap<TokenId, usize>,
    /// How many moves each scope has in the queue.
    moving: BTreeMap<TokenId, u32>,
    entries: u32,
    /// Tokens with a higher id were opened by this step.
    last_inherited: TokenId,
}

impl<'a> Run<'a> {
    pub(crate) fn new(model: &'a Model, state: State, context: &'a Context<'a>) -> Self {
        Self {
            model,
            context,
            last_inherited: state.last_token,
            state,
            history: Recorder::new(),
            effects: Vec::new(),
            budget: Budget::default(),
            task: ROOT,
            queue: VecDeque::new(),
            last_move: 0,
            swept: BTreeMap::new(),
            moving: BTreeMap::new(),
            entries: 0,
        }
    }

    /// Counted when queued, so that a wide fork in a loop cannot fill the memory first.
    pub(crate) fn enter(&mut self, path: Path<'a>, via: Option<&'a Flow>) -> Result<(), Failure> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            let cause = format!("o processo passou por {MAX_ENTRIES} elementos sem esperar; há um laço sem fim?");
            return Err(Failure::at(&path.node.id, "budget_exceeded", cause));
        }
        self.push(path, Move::Enter(via));
        Ok(())
    }

    pub(crate) fn is_iteration(&self, path: &Path) -> bool {
        path.node.repetition.is_some() && self.state.tokens.is_loop(path.scope)
    }

    /// Completes an element that did not have to wait.
    pub(crate) fn pass(&mut self, path: Path<'a>) {
        self.history.pass(&path.node.id);
        self.leave(path);
    }

    pub(crate) fn leave(&mut self, path: Path<'a>) {
        self.push(path, Move::Leave);
    }

    pub(crate) fn take(&mut self, path: Path<'a>, flow: &'a Flow) {
        self.push(path, Move::Take(flow));
    }

    fn push(&mut self, path: Path<'a>, next: Move<'a>) {
        *self.moving.entry(path.scope).or_default() += 1;
        self.last_move += 1;
        // An iteration ends before the next one runs, so that its completion condition can still stop that one.
        if matches!(next, Move::Leave) && self.is_iteration(&path) {
            self.queue.push_front((path, next, self.last_move));
        } else {
            self.queue.push_back((path, next, self.last_move));
        }
    }

    /// Forgets the moves that a scope has in the queue.
    pub(crate) fn drop_moves(&mut self, scope: TokenId) {
        self.swept.insert(scope, self.last_move);
    }

    fn advance(&mut self, path: Path<'a>, next: Move<'a>, serial: usize) -> Result<(), Failure> {
        let scope = path.scope;
        // The moves of a scope that was interrupted are dropped here.
        if !self.is_open(scope) {
            return Ok(());
        }
        match next {
            _ if self.swept.get(&scope).is_some_and(|last| serial <= *last) => {}
            Move::Enter(via) => elements::enter(self, path, via)?,
            Move::Leave => elements::leave(self, path)?,
            Move::Take(flow) => exclusive_gateway::leave(self, path, flow)?,
        }
        conditional::check_around(self, scope)?;
        let moving = self.moving.entry(scope).or_insert(1);
        *moving -= 1;
        if *moving > 0 || !self.is_open(scope) {
            Ok(())
        } else if self.state.tokens.work(scope).next().is_some() {
            subprocess::disarm_if_completing(self, scope)?;
            inclusive_gateway::fire_ready(self, scope)
        } else {
            self.complete(scope)
        }
    }

    /// Moves every token until it rests or ends.
    pub(crate) fn finish(mut self) -> Result<Step, Failure> {
        loop {
            while let Some((path, next, serial)) = self.queue.pop_front() {
                self.advance(path, next, serial)?;
            }
            conditional::check_all(&mut self)?;
            if self.queue.is_empty() {
                break;
            }
        }
        let Self { state, history, mut effects, .. } = self;
        effects.retain(|effect| !matches!(effect, Effect::QueueRun { wait, .. } if state.tokens.get(*wait).is_none()));
        Ok(Step { state, history: history.finish(), effects })
    }

    fn is_open(&self, scope: TokenId) -> bool {
        if scope == ROOT { self.state.status == Status::Running } else { self.state.tokens.get(scope).is_some() }
    }

    /// Charges the budget for work that a model can make arbitrarily large.
    pub(crate) fn spend(&mut self, node: &Node, amount: usize) -> Result<(), Failure> {
        self.budget.spend(amount).map_err(|error| Failure::at(&node.id, error.code, error))
    }

    /// Brings a path to rest at its element, and arms that element's boundary events.
    pub(crate) fn open(&mut self, path: Path<'a>, kind: TokenKind) -> Result<TokenId, Failure> {
        let Path { node, scope, locals } = path;
        let id = self.state.last_token.0.checked_add(1).filter(|_| self.state.tokens.len() < MAX_TOKENS).map(TokenId);
        let id = id.ok_or_else(|| {
            Failure::at(&node.id, "too_many_tokens", format!("a instância passou de {MAX_TOKENS} tarefas e esperas"))
        })?;
        let is_whole = kind.is_activity() && !self.state.tokens.is_loop(scope) || matches!(kind, TokenKind::Loop(_));
        let boundaries = if is_whole { &node.boundaries[..] } else { &[] };
        self.spend(node, size_of::<Token>() * (1 + boundaries.len()))?;
        self.state.last_token = id;
        if kind.is_activity() {
            self.history.open(&node.id, id, matches!(kind, TokenKind::Task(_)));
        }
        self.state.tokens.insert(id, Token { element: node.id.clone(), parent: scope, locals, kind });
        catching::arm(self, self.model.each(boundaries), id)?;
        Ok(id)
    }

    /// Ends an activity or a scope normally, whatever is still in it, and carries on from there.
    pub(crate) fn complete(&mut self, id: TokenId) -> Result<(), Failure> {
        if id == ROOT {
            let model = self.model;
            if let Some(start) = model.nodes.get(model.body.start) {
                self.notify(&mut Path::new(start, ROOT), &model.listeners.end)?;
            }
            self.end(Status::Completed);
            return Ok(());
        }
        compensation::hand_over(self, id)?;
        if let Some(Token { element, parent, locals, .. }) = self.close(id, Ending::Completed) {
            self.push(Path { node: self.model.node(&element)?, scope: parent, locals }, Move::Leave);
        }
        Ok(())
    }

    pub(crate) fn end(&mut self, status: Status) {
        self.cancel_below(ROOT);
        self.state.status = status;
        self.state.last_token = ROOT;
    }

    /// Removes a token and cancels everything below it.
    pub(crate) fn close(&mut self, id: TokenId, ending: Ending) -> Option<Token> {
        self.cancel_below(id);
        self.remove(id, ending)
    }

    fn cancel_below(&mut self, parent: TokenId) {
        let mut doomed: Vec<_> = self.state.tokens.children(parent).collect();
        while let Some(id) = doomed.pop() {
            doomed.extend(self.state.tokens.children(id));
            self.remove(id, Ending::Cancelled);
        }
    }

    fn remove(&mut self, id: TokenId, ending: Ending) -> Option<Token> {
        let token = self.state.tokens.remove(id)?;
        if token.kind.is_activity() {
            self.history.close(&token.element, id, ending);
        }
        if token.kind == TokenKind::Bot && ending == Ending::Cancelled && id <= self.last_inherited {
            self.effects.push(Effect::CancelRun { wait: id });
        }
        Some(token)
    }
}
