//! Block-structured models, whose outcome can be worked out without running them.

use std::collections::{BTreeMap, BTreeSet};

use esteira_engine::{ActivityStatus, BotOutcome, Command, Effect, Status, TokenId, Variables, WaitKind};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::builder::{Process, error, message, signal, start, start_on, timer, times};
use crate::instance::Instance;

#[derive(Debug, Clone)]
enum Block {
    Task,
    User,
    Bot,
    Timer,
    Receive,
    /// A task with a job before it and another after it.
    Async,
    Send,
    Call(Box<Block>),
    /// A called process that ends in an error, which its caller catches.
    FailingCall(Box<Block>),
    /// A subprocess that a message may interrupt.
    Recalled(Box<Block>),
    /// A complex gateway that goes on after the first of two branches.
    Discriminator(Box<Block>, Box<Block>),
    Sequence(Vec<Block>),
    Parallel(Vec<Block>),
    Choice(bool, Box<Block>, Box<Block>),
    Twice(Box<Block>),
    Subprocess(Box<Block>),
    /// A subprocess whose deadline may fire at any point and rejoins the flow after it.
    Deadline(Box<Block>),
    /// A subprocess where the first block ends in an error, or in a terminate event, while the second runs.
    Race(bool, Box<Block>, Box<Block>),
    /// An inclusive fork and join, and whether each branch after the first is taken.
    Inclusive(Box<Block>, Vec<(bool, Block)>),
    /// A multi-instance subprocess, and whether it is sequential.
    Repeat(usize, bool, Box<Block>),
    /// A subprocess whose first block may be interrupted by a timer event subprocess that runs the second.
    Handled(Box<Block>, Box<Block>),
    /// A transaction that is cancelled after its block, which is then compensated.
    Cancelled(Box<Block>),
    /// An event-based gateway between two timers.
    FirstEvent(Box<Block>, Box<Block>),
}

fn blocks() -> impl Strategy<Value = Block> {
    let leaf = prop_oneof![
        Just(Block::Task),
        Just(Block::User),
        Just(Block::Bot),
        Just(Block::Timer),
        Just(Block::Receive),
        Just(Block::Async),
        Just(Block::Send)
    ];
    leaf.prop_recursive(5, 40, 3, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            vec(inner.clone(), 2..4).prop_map(Block::Sequence),
            vec(inner.clone(), 2..4).prop_map(Block::Parallel),
            (any::<bool>(), boxed(), boxed()).prop_map(|(first, a, b)| Block::Choice(first, a, b)),
            boxed().prop_map(Block::Twice),
            boxed().prop_map(Block::Call),
            boxed().prop_map(Block::FailingCall),
            boxed().prop_map(Block::Recalled),
            (boxed(), boxed()).prop_map(|(a, b)| Block::Discriminator(a, b)),
            boxed().prop_map(Block::Subprocess),
            boxed().prop_map(Block::Deadline),
            (any::<bool>(), boxed(), boxed()).prop_map(|(throws, a, b)| Block::Race(throws, a, b)),
            (boxed(), vec((any::<bool>(), inner.clone()), 1..3)).prop_map(|(a, rest)| Block::Inclusive(a, rest)),
            (0..3_usize, any::<bool>(), boxed()).prop_map(|(n, in_turn, a)| Block::Repeat(n, in_turn, a)),
            (boxed(), boxed()).prop_map(|(a, b)| Block::Handled(a, b)),
            boxed().prop_map(Block::Cancelled),
            (boxed(), boxed()).prop_map(|(a, b)| Block::FirstEvent(a, b)),
        ]
    })
}

/// How often a block runs: exactly so many times, or at most that where it can be interrupted.
#[derive(Debug, Clone, Copy)]
struct Runs {
    times: usize,
    exact: bool,
}

/// Appends the block and then a task named `id`, whose runs are expected.
fn build(process: Process, block: &Block, id: &str, runs: Runs, expected: &mut BTreeMap<String, Runs>) -> Process {
    expected.insert(id.into(), runs);
    let [a, b, node, exit, inner] = ["a", "b", "node", "exit", "in"].map(|part| format!("{id}.{part}"));
    let mut add = |process, block: &Block, id: &str, runs| build(process, block, id, runs, expected);
    let interruptible = Runs { exact: false, ..runs };
    let process = match block {
        Block::Task => process,
        Block::User => process.user(&node),
        Block::Bot => process.bot(&node),
        Block::Timer => process.catch(&node, &timer("timeDuration", "PT1H")),
        Block::Receive => process.node("receiveTask", &node, "", ""),
        Block::Async => process.node("task", &node, "flowable:async='true' flowable:asyncLeave='true'", ""),
        Block::Send => process.throw(&node, &(message("m") + &signal("unheard"))),
        Block::Call(body) => process.call(&node, "", "", add(start(&inner), body, &a, runs)),
        Block::FailingCall(body) => {
            let inside = add(start(&inner), body, &a, runs).end_with(&exit, &error("E"));
            process.call(&node, "", "", inside).boundary(&b, &node, true, &error("E"))
        }
        Block::Recalled(body) => {
            let process = process.subprocess(&node, add(start(&inner), body, &a, interruptible)).exclusive(&exit);
            process.boundary(&b, &node, true, &message("recall")).to(&exit)
        }
        Block::Discriminator(left, right) => {
            let first = "<activationCondition>${activationCount >= 1}</activationCondition>";
            let inside =
                add(start(&inner), left, &a, runs).node("complexGateway", &exit, "", first).task(&format!("{id}.once"));
            let inside = add(inside.from(&inner), right, &b, runs).to(&exit);
            expected.insert(format!("{id}.once"), runs);
            process.subprocess(&node, inside)
        }
        Block::Sequence(steps) => {
            steps.iter().enumerate().fold(process, |process, (n, step)| add(process, step, &format!("{id}.{n}"), runs))
        }
        Block::Parallel(branches) => {
            let process = process.parallel(&node).raw(&format!("<parallelGateway id='{exit}'/>"));
            branches.iter().enumerate().fold(process, |process, (n, branch)| {
                add(process.from(&node), branch, &format!("{id}.{n}"), runs).to(&exit)
            })
        }
        Block::Choice(first, left, right) => {
            let taken = |is_taken| Runs { times: if is_taken { runs.times } else { 0 }, ..runs };
            let process = add(process.exclusive(&node).when(&format!("${{{first}}}")), left, &a, taken(*first));
            add(process.exclusive(&exit).from(&node), right, &b, taken(!first)).to(&exit)
        }
        Block::Twice(body) => {
            let turn = id.replace('.', "_");
            // The counter belongs to a subprocess, so that parallel iterations around it do not share one.
            let inside = start(&inner).raw(&format!("<dataObject name='{turn}'/>"));
            let inside = inside.set(&node, &turn, &format!("${{{turn} + 1}}"));
            let inside = add(inside, body, &a, Runs { times: runs.times * 2, ..runs });
            let inside = inside.exclusive(&exit).when(&format!("${{{turn} < 2}}")).to(&node).from(&exit);
            process.subprocess(&b, inside.end(&format!("{id}.end")))
        }
        Block::Subprocess(body) => process.subprocess(&node, add(start(&inner), body, &a, runs)),
        Block::Deadline(body) => {
            let process = process.subprocess(&node, add(start(&inner), body, &a, interruptible)).exclusive(&exit);
            process.boundary(&b, &node, true, &timer("timeDuration", "P1D")).to(&exit)
        }
        Block::Race(throws, winner, loser) => {
            let ending = if *throws { error("E") } else { "<terminateEventDefinition/>".into() };
            let inside = add(start(&inner), winner, &a, runs).end_with(&format!("{id}.end"), &ending);
            let process =
                process.subprocess(&node, add(inside.from(&inner), loser, &b, interruptible)).exclusive(&exit);
            process.boundary(&format!("{id}.catch"), &node, true, &error("E")).to(&exit)
        }
        Block::Inclusive(first, others) => {
            let process = add(process.inclusive(&node), first, &a, runs).inclusive(&exit);
            others.iter().enumerate().fold(process, |process, (n, (is_taken, branch))| {
                let runs = Runs { times: if *is_taken { runs.times } else { 0 }, ..runs };
                add(process.from(&node).when(&format!("${{{is_taken}}}")), branch, &format!("{id}.{n}"), runs).to(&exit)
            })
        }
        Block::Repeat(count, is_sequential, body) => {
            let inside = start(&inner).raw(&times(*count, *is_sequential));
            process.subprocess(&node, add(inside, body, &a, Runs { times: runs.times * count, ..runs }))
        }
        Block::Handled(body, handler) => {
            let late = start_on(&format!("{id}.late"), true, &timer("timeDuration", "P1D"));
            let handler = add(late, handler, &b, interruptible);
            process.subprocess(&node, add(start(&inner), body, &a, interruptible).on_event(&exit, handler))
        }
        Block::Cancelled(body) => {
            let cancel = "<cancelEventDefinition/>";
            let inside = add(start(&inner), body, &a, runs).end_with(&exit, cancel).undone_by(&a, "userTask", &b, "");
            expected.insert(b, runs);
            process.scope("transaction", &node, inside).boundary(&format!("{id}.catch"), &node, true, cancel)
        }
        Block::FirstEvent(left, right) => {
            let hour = timer("timeDuration", "PT1H");
            let process = process.node("eventBasedGateway", &node, "", "").catch(&inner, &hour);
            let process = add(process, left, &a, interruptible).exclusive(&exit).from(&node);
            add(process.catch(&format!("{id}.other"), &hour), right, &b, interruptible).to(&exit)
        }
    };
    process.task(id)
}

/// Everything that could happen next.
pub fn commands(instance: &Instance) -> Vec<Command> {
    let tasks = instance.state.tasks().map(|(task, _)| Command::CompleteTask { task, variables: Variables::new() });
    let waits = instance.state.waits().map(|wait| match wait.kind {
        WaitKind::Bot => Command::BotEnded { wait: wait.id, outcome: BotOutcome::default() },
        _ => Command::trigger(wait.id),
    });
    tasks.chain(waits).collect()
}

/// Applies the last step's effects, after which the queued runs must be exactly the bot waits.
pub fn check_runs(instance: &Instance, queued: &mut BTreeSet<TokenId>) {
    for effect in &instance.effects {
        assert!(match effect {
            Effect::QueueRun { wait, .. } => queued.insert(*wait),
            Effect::CancelRun { wait, .. } => queued.remove(wait),
            _ => true,
        });
    }
    assert_eq!(*queued, instance.state.waits().filter(|wait| wait.kind == WaitKind::Bot).map(|wait| wait.id).collect());
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    /// `Instance` also saves and loads the state at every step.
    #[test]
    fn no_token_is_lost_or_doubled_in_any_order(block in blocks(), picks in vec(any::<usize>(), 1..30)) {
        let mut expected = BTreeMap::new();
        let mut instance = build(start("s"), &block, "x", Runs { times: 1, exact: true }, &mut expected).run();
        let mut queued = BTreeSet::new();
        for pick in picks.iter().cycle() {
            check_runs(&instance, &mut queued);
            let mut commands = commands(&instance);
            if commands.is_empty() {
                break;
            }
            let command = commands.swap_remove(pick % commands.len());
            if let Command::BotEnded { wait, .. } = &command {
                queued.remove(wait);
            }
            instance.apply(command).unwrap();
        }
        prop_assert_eq!(instance.state.status(), Status::Completed);
        let mut rows = instance.activities();
        rows.extend(instance.called.into_values().flat_map(esteira_engine::activities));
        prop_assert!(rows.iter().all(|row| row.status != ActivityStatus::Active));
        for (id, runs) in expected {
            let times = rows.iter().filter(|row| *row.activity_id == id).count();
            prop_assert!(times == runs.times || (times < runs.times && !runs.exact), "{id} ran {times}, not {runs:?}");
        }
    }
}
