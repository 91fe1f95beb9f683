//! Runs QuickJS within limits of memory, stack and work.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rquickjs::context::{EvalOptions, intrinsic};
use rquickjs::{Coerced, Context, Ctx, Function, Object, Runtime, Value};

use super::meter::{Meter, Usage};
use super::threads::THREADS;
use crate::{Budget, Error, excerpt};

const MAX_MEMORY: usize = 32 << 20;
const MAX_STACK: usize = 1 << 20;
/// QuickJS reports once in 10,000 calls and jumps.
const TICK: usize = 10_000 * 4;
/// What a question to the caller's thread costs.
const QUESTION: usize = 500;
/// How long past its time the caller waits for a script that is starved of the processor, or that cannot be stopped yet.
const GRACE: Duration = Duration::from_secs(8);
const FILE: &str = "script";

/// No typed arrays, weak references or performance clock.
type Intrinsics = (
    (intrinsic::Eval, intrinsic::RegExpCompiler, intrinsic::RegExp, intrinsic::Json),
    (intrinsic::Proxy, intrinsic::MapSet, intrinsic::Promise, intrinsic::Date),
);

pub(super) struct Job {
    pub(super) source: Arc<str>,
    pub(super) setting: String,
    pub(super) needs_dates: bool,
    pub(super) needs_java: bool,
}

enum Message {
    Question(String),
    Done { result: Result<String, Error>, used: Usage },
}

/// The script's result as JSON. `answer` is called on this thread, and its failure cannot be caught by the script.
pub(super) fn run(
    job: Job,
    budget: &mut Budget,
    mut answer: impl FnMut(&str, &mut Budget) -> Result<String, Error>,
) -> Result<String, Error> {
    let allowed = Usage { work: budget.left(), time: budget.script_time };
    if allowed.time.is_zero() {
        return Err(too_slow());
    }
    let ((questions, messages), (replies, answers)) = (mpsc::channel(), mpsc::channel());
    spawn(move || {
        // If the interpreter does not start, the caller finds the channel closed.
        if let Ok((result, used)) = execute(&job, &Rc::new(Meter::new(allowed)), questions.clone(), answers) {
            questions.send(Message::Done { result, used }).ok();
        }
    })?;
    let started = Instant::now();
    loop {
        match messages.recv_timeout(allowed.time.saturating_add(GRACE).saturating_sub(started.elapsed())) {
            Ok(Message::Question(question)) => {
                budget.spend(QUESTION)?;
                replies.send(answer(&question, budget)?).ok();
            }
            Ok(Message::Done { result, used }) => {
                budget.script_time = allowed.time.saturating_sub(used.time);
                budget.spend(used.work)?;
                return if budget.script_time.is_zero() { Err(too_slow()) } else { result };
            }
            Err(RecvTimeoutError::Timeout) => {
                budget.script_time = Duration::ZERO;
                return Err(too_slow());
            }
            Err(RecvTimeoutError::Disconnected) => return Err(unavailable()),
        }
    }
}

pub(super) fn check(source: Arc<str>) -> Result<(), Error> {
    let compile = move || {
        let (_runtime, context) = start()?;
        // The whole text is compiled before its first statement throws.
        context.with(|ctx| match evaluate(&ctx, &format!("throw 0;{source}")).map_err(|_| ctx.catch()) {
            Err(thrown) if thrown.as_int() != Some(0) => {
                Err(Error::new("invalid_script", format!("o script é inválido: {}", describe(&thrown))))
            }
            _ => Ok(()),
        })
    };
    spawn(compile)?.join().map_err(|_| unavailable())?
}

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<std::thread::JoinHandle<T>, Error> {
    THREADS.spawn(4 * MAX_STACK, work)
}

fn start() -> Result<(Runtime, Context), Error> {
    let runtime = Runtime::new().map_err(|_| unavailable())?;
    runtime.set_memory_limit(MAX_MEMORY);
    runtime.set_max_stack_size(MAX_STACK);
    let context = Context::custom::<Intrinsics>(&runtime).map_err(|_| unavailable())?;
    Ok((runtime, context))
}

fn execute(
    job: &Job,
    meter: &Rc<Meter>,
    questions: Sender<Message>,
    answers: Receiver<String>,
) -> Result<(Result<String, Error>, Usage), Error> {
    let (runtime, context) = start()?;
    let (ticking, spending) = (meter.clone(), meter.clone());
    // The first report comes before any work.
    let mut tick = 0;
    runtime.set_interrupt_handler(Some(Box::new(move || ticking.spend(std::mem::replace(&mut tick, TICK)).is_err())));
    let spend = move |amount: f64| spending.spend(amount as usize);
    let ask = move |question: String| {
        let answer = questions.send(Message::Question(question)).ok().and_then(|()| answers.recv().ok());
        answer.ok_or(rquickjs::Error::Unknown)
    };
    Ok(context.with(|ctx| {
        let run = || {
            ctx.eval::<Function, _>(include_str!("metering.js"))?
                .call::<_, ()>((Function::new(ctx.clone(), spend)?,))?;
            let dates = job.needs_dates.then(|| ctx.eval::<Function, _>(include_str!("dates.js"))).transpose()?;
            let java = job.needs_java.then(|| ctx.eval::<Function, _>(include_str!("java.js"))).transpose()?;
            let prepare: Function = ctx.eval(include_str!("globals.js"))?;
            let ending: Object = prepare.call((Function::new(ctx.clone(), ask)?, job.setting.as_str(), dates, java))?;
            meter.start_clock();
            match evaluate(&ctx, &job.source) {
                Ok(value) => ending.get::<_, Function>("returned")?.call((value,)).map(Ok),
                Err(_) => {
                    let thrown = ctx.catch();
                    let code: Option<String> = ending.get::<_, Function>("threw")?.call((thrown.clone(),))?;
                    Ok(Err(code.map_or_else(|| failed(&thrown), |code| Error::thrown(code, &message(&thrown)))))
                }
            }
        };
        let result = run().unwrap_or_else(|_: rquickjs::Error| Err(failed(&ctx.catch())));
        // Taking the interpreter down is not timed either.
        (result, meter.used())
    }))
}

fn evaluate<'js>(ctx: &Ctx<'js>, source: &str) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(FILE.to_owned()));
    ctx.eval_with_options(source, options)
}

fn property(thrown: &Value, name: &str) -> Option<String> {
    thrown.as_object()?.get(name).ok()
}

fn message(thrown: &Value) -> String {
    property(thrown, "message").unwrap_or_default()
}

fn describe(thrown: &Value) -> String {
    let text = thrown.get::<Coerced<String>>().map(|text| text.0).unwrap_or_default();
    let line = property(thrown, "stack").and_then(|stack| {
        let (_, place) = stack.split_once(&format!("{FILE}:"))?;
        place.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
    });
    format!("{}{}", excerpt(&text), line.map(|line| format!(" (linha {line})")).unwrap_or_default())
}

fn failed(thrown: &Value) -> Error {
    // With no memory left even for an error, QuickJS throws null.
    if thrown.is_null() || message(thrown).starts_with("out of memory") {
        return Error::new("script_out_of_memory", format!("o script passou de {} MB de memória", MAX_MEMORY >> 20));
    }
    Error::new("script_failed", format!("o script falhou: {}", describe(thrown)))
}

fn too_slow() -> Error {
    Error::new("script_too_slow", "os scripts levaram tempo demais de uma só vez; há um laço sem fim?")
}

fn unavailable() -> Error {
    Error::new("script_failed", "não foi possível executar o script")
}
