//! One step in progress: the queue of moves, and the opening and closing of tokens.

use std::collections::{BTreeMap, VecDeque};

use esteira_expr::Budget;
use jiff::Timestamp;

use crate::bpmn::elements::{
    self, ad_hoc, compensation, conditional, exclusive_gateway, inclusive_gateway, subprocess,
};
use crate::bpmn::flow::Flow;
use crate::cmmn::{self, Agenda};
use crate::elements::{call_activity, catching, user_task, variable_listener};
use crate::history::{Ending, Recorder};
use crate::model::{Model, Node};
use crate::state::State;
use crate::step::{Step, no_such_wait};
use crate::tokens::{ROOT, Token, TokenKind};
use crate::variables::{Scratch, drop_hidden};
use crate::{Context, Effect, EndedCall, Failure, Status, TokenId, Variables};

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
    /// Goes on entering, after a job.
    Begin(Option<&'a Flow>),
    /// Does the element's work, a turn after it was entered.
    Act,
    Leave,
    /// Goes on leaving, after a job.
    Depart,
    /// Leaves by a flow that is already chosen.
    Take(&'a Flow),
    /// Only has its scope looked at again.
    Look,
}

pub(crate) struct Run<'a> {
    /// The model at the top of the call tree.
    pub(crate) root: &'a Model,
    pub(crate) context: &'a Context<'a>,
    pub(crate) state: State,
    history: Recorder,
    called: BTreeMap<TokenId, Recorder>,
    pub(crate) scratch: Scratch,
    pub(crate) agenda: Agenda,
    /// When what the step deals with happened.
    pub(crate) as_of: Timestamp,
    /// Of a listener that ran while its task was being removed.
    pub(crate) late_failure: Option<Failure>,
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
            root: model,
            called: BTreeMap::new(),
            scratch: Scratch::default(),
            agenda: Agenda::default(),
            as_of: context.now,
            late_failure: None,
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
        self.count_entry(path.node)?;
        self.push(path, Move::Enter(via));
        Ok(())
    }

    pub(crate) fn count_entry(&mut self, node: &Node) -> Result<(), Failure> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            let noun = self.root.kind.noun();
            let cause = format!("{noun} passou por {MAX_ENTRIES} elementos sem esperar; há um laço sem fim?");
            return Err(Failure::at(&node.id, "budget_exceeded", cause));
        }
        Ok(())
    }

    pub(crate) fn is_iteration(&self, path: &Path) -> bool {
        path.node.repetition.is_some() && self.state.tokens.is_loop(path.scope)
    }

    /// Completes an element that did not have to wait.
    pub(crate) fn pass(&mut self, path: Path<'a>) {
        self.record(&path);
        self.leave(path);
    }

    /// Notes in the history that the path's element has completed.
    pub(crate) fn record(&mut self, path: &Path) {
        self.history_of(self.state.tokens.instance_of(path.scope)).pass(&path.node.id);
    }

    pub(crate) fn history_of(&mut self, instance: TokenId) -> &mut Recorder {
        if instance == ROOT { &mut self.history } else { self.called.entry(instance).or_default() }
    }

    pub(crate) fn node_of(&self, token: &Token) -> Result<&'a Node, Failure> {
        self.model_of(token.instance)?.node(&token.element)
    }

    pub(crate) fn node_at(&self, id: TokenId) -> Result<&'a Node, Failure> {
        self.node_of(self.state.tokens.get(id).ok_or_else(no_such_wait)?)
    }

    pub(crate) fn resume_entering(&mut self, path: Path<'a>, via: Option<&'a Flow>) {
        self.push(path, Move::Begin(via));
    }

    pub(crate) fn act_next_turn(&mut self, path: Path<'a>) {
        self.push(path, Move::Act);
    }

    pub(crate) fn resume_leaving(&mut self, path: Path<'a>) {
        self.push(path, Move::Depart);
    }

    /// Has a scope complete if nothing is left in it, though no path moves there.
    pub(crate) fn look_at(&mut self, scope: TokenId) -> Result<(), Failure> {
        let model = self.model_at(scope)?;
        self.push(Path::new(&model.nodes[model.body.start], scope), Move::Look);
        Ok(())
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
            Move::Begin(via) => elements::begin(self, path, via)?,
            Move::Act => crate::elements::act(self, path, None)?,
            Move::Look => {}
            Move::Leave => elements::leave(self, path)?,
            Move::Depart => elements::depart(self, path)?,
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
        } else if ad_hoc::goes_on(self, scope)? {
            Ok(())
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
            if cmmn::advance(&mut self)? {
                continue;
            }
            conditional::check_all(&mut self)?;
            variable_listener::check_all(&mut self)?;
            if self.queue.is_empty() && !cmmn::advance(&mut self)? && !cmmn::settle(&mut self)? {
                break;
            }
        }
        if self.scratch.has_hidden {
            self.state.tokens.all_locals().for_each(drop_hidden);
        }
        let Self { state, history, called, mut effects, late_failure, .. } = self;
        late_failure.map_or(Ok(()), Err)?;
        effects.retain(|effect| !matches!(effect, Effect::QueueRun { wait, .. } if state.tokens.get(*wait).is_none()));
        let called = called.into_iter().map(|(instance, history)| (instance, history.finish())).collect();
        Ok(Step { state, history: history.finish(), called, effects, written: self.scratch.written })
    }

    fn is_open(&self, scope: TokenId) -> bool {
        if scope == ROOT { self.state.status == Status::Running } else { self.state.tokens.get(scope).is_some() }
    }

    /// Charges the budget for work that a model can make arbitrarily large.
    pub(crate) fn spend(&mut self, node: &Node, amount: usize) -> Result<(), Failure> {
        self.budget.spend(amount).map_err(|error| Failure::at(&node.id, error.code, error))
    }

    /// Brings a path to rest at its element, and arms that element's boundary events.
    pub(crate) fn open(&mut self, path: Path<'a>, mut kind: TokenKind) -> Result<TokenId, Failure> {
        if let TokenKind::Timer(alarm) | TokenKind::ArmedTimer(alarm) = &mut kind {
            alarm.was_due = alarm.due <= self.context.now;
        }
        let Path { node, scope, locals } = path;
        let id = self.state.last_token.0.checked_add(1).filter(|_| self.state.tokens.len() < MAX_TOKENS).map(TokenId);
        let id = id.ok_or_else(|| {
            Failure::at(&node.id, "too_many_tokens", format!("a instância passou de {MAX_TOKENS} tarefas e esperas"))
        })?;
        let is_whole = kind.is_activity() && !self.state.tokens.is_loop(scope) || matches!(kind, TokenKind::Loop(_));
        let boundaries = if is_whole { &node.boundaries[..] } else { &[] };
        self.spend(node, size_of::<Token>() * (1 + boundaries.len()))?;
        self.state.last_token = id;
        let instance = if let TokenKind::Instance(_) = kind { id } else { self.state.tokens.instance_of(scope) };
        if kind.is_activity() {
            self.history_of(instance).open(&node.id, id, matches!(kind, TokenKind::Task(_)));
        }
        self.state.tokens.insert(id, Token { element: node.id.clone(), parent: scope, instance, locals, kind });
        if !boundaries.is_empty() {
            catching::arm(self, self.model_of(instance)?.each(boundaries), id)?;
        }
        Ok(id)
    }

    /// Ends an activity, a scope or an instance normally, whatever is still in it, and carries on from there.
    pub(crate) fn complete(&mut self, id: TokenId) -> Result<(), Failure> {
        if self.state.tokens.instance_of(id) == id {
            return self.end_instance(id, Ending::Completed);
        } else if self.standing(id).is_some() {
            return cmmn::end_work(self, id);
        }
        let node = self.node_at(id)?;
        compensation::hand_over(self, id)?;
        if let Some(Token { parent, locals, .. }) = self.close(id, Ending::Completed) {
            self.push(Path { node, scope: parent, locals }, Move::Leave);
        }
        Ok(())
    }

    /// By its model's own doing, so that its caller goes on even if it is a case that has been exited.
    pub(crate) fn end_instance(&mut self, instance: TokenId, ending: Ending) -> Result<(), Failure> {
        let model = self.model_of(instance)?;
        self.notify(&mut Path::new(&model.nodes[model.body.start], instance), &model.listeners.end)?;
        if instance == ROOT {
            self.end(ending.status());
            return Ok(());
        }
        call_activity::take_outputs(self, instance)?;
        let activity = self.state.tokens.parent(instance);
        self.close(instance, ending);
        self.complete(activity)
    }

    pub(crate) fn end(&mut self, status: Status) {
        self.cancel_below(ROOT);
        self.state.status = status;
        self.state.last_token = ROOT;
        self.state.remembered.clear();
    }

    /// Removes a token and cancels everything below it.
    pub(crate) fn close(&mut self, id: TokenId, ending: Ending) -> Option<Token> {
        self.cancel_below(id);
        self.remove(id, ending)
    }

    /// Innermost first, so that each still has its scopes around it.
    fn cancel_below(&mut self, parent: TokenId) {
        let mut doomed: Vec<_> = self.state.tokens.children(parent).collect();
        let mut next = 0;
        while let Some(id) = doomed.get(next).copied() {
            doomed.extend(self.state.tokens.children(id));
            next += 1;
        }
        for id in doomed.into_iter().rev() {
            self.remove(id, Ending::Cancelled);
        }
    }

    fn remove(&mut self, id: TokenId, ending: Ending) -> Option<Token> {
        if let Err(failure) = user_task::before_removal(self, id).and_then(|()| cmmn::before_removal(self, id)) {
            self.late_failure.get_or_insert(failure);
        }
        let mut token = self.state.tokens.remove(id)?;
        if token.kind.is_activity() {
            self.history_of(token.instance).close(&token.element, id, ending);
        }
        match &token.kind {
            TokenKind::Bot if ending == Ending::Cancelled && id <= self.last_inherited => {
                self.effects.push(Effect::CancelRun { wait: id, activity_id: token.element.clone() });
            }
            TokenKind::Instance(call) => {
                let status = ending.status();
                let (call, variables) = ((**call).clone(), std::mem::take(&mut token.locals));
                self.effects.push(Effect::CallEnded(EndedCall { id, call, status, variables }.into()));
            }
            _ => {}
        }
        Some(token)
    }
}
