//! Runs QuickJS within limits of memory, stack and work.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rquickjs::context::{EvalOptions, intrinsic};
use rquickjs::{Coerced, Context, Ctx, Function, Object, Runtime, Value};

use crate::{Budget, Error, excerpt};

const MAX_MEMORY: usize = 32 << 20;
const MAX_STACK: usize = 1 << 20;
/// QuickJS reports once in 10,000 calls and jumps.
const TICK: usize = 10_000 * 4;
/// What a question to the caller's thread costs.
const QUESTION: usize = 500;
/// The last resort, for built-in work that the budget does not see. No other limit depends on the machine.
const DEADLINE: Duration = Duration::from_secs(10);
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
    pub(super) budget: Budget,
}

enum Message {
    Question(String),
    Done { result: Result<String, Error>, spent: usize },
}

/// The script's result as JSON. `answer` is called on this thread, and its failure cannot be caught by the script.
pub(super) fn run(
    job: Job,
    budget: &mut Budget,
    mut answer: impl FnMut(&str, &mut Budget) -> Result<String, Error>,
) -> Result<String, Error> {
    let deadline = Instant::now() + DEADLINE;
    let ((questions, messages), (replies, answers)) = (mpsc::channel(), mpsc::channel());
    spawn(move || {
        let meter = Rc::new(Meter { budget: RefCell::new(job.budget.clone()), deadline });
        let result = execute(&job, &meter, questions.clone(), answers);
        let spent = job.budget.left() - meter.budget.borrow().left();
        questions.send(Message::Done { result, spent }).ok();
    })?;
    loop {
        match messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Message::Question(question)) => {
                budget.spend(QUESTION)?;
                replies.send(answer(&question, budget)?).ok();
            }
            // One more, so that a script which used the budget up fails for that reason.
            Ok(Message::Done { result, spent }) => return budget.spend(spent + 1).and(result),
            Err(RecvTimeoutError::Timeout) => return Err(too_slow()),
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
    std::thread::Builder::new().name("script".into()).stack_size(4 * MAX_STACK).spawn(work).map_err(|_| unavailable())
}

fn start() -> Result<(Runtime, Context), Error> {
    let runtime = Runtime::new().map_err(|_| unavailable())?;
    runtime.set_memory_limit(MAX_MEMORY);
    runtime.set_max_stack_size(MAX_STACK);
    let context = Context::custom::<Intrinsics>(&runtime).map_err(|_| unavailable())?;
    Ok((runtime, context))
}

struct Meter {
    budget: RefCell<Budget>,
    deadline: Instant,
}

impl Meter {
    fn spend(&self, amount: usize) -> rquickjs::Result<()> {
        let is_allowed = self.budget.borrow_mut().spend(amount).is_ok() && Instant::now() < self.deadline;
        is_allowed.then_some(()).ok_or(rquickjs::Error::Unknown)
    }
}

fn execute(
    job: &Job,
    meter: &Rc<Meter>,
    questions: Sender<Message>,
    answers: Receiver<String>,
) -> Result<String, Error> {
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
    context.with(|ctx| {
        let run = || {
            ctx.eval::<Function, _>(include_str!("metering.js"))?
                .call::<_, ()>((Function::new(ctx.clone(), spend)?,))?;
            let dates = job.needs_dates.then(|| ctx.eval::<Function, _>(include_str!("dates.js"))).transpose()?;
            let prepare: Function = ctx.eval(include_str!("globals.js"))?;
            let ending: Object = prepare.call((Function::new(ctx.clone(), ask)?, job.setting.as_str(), dates))?;
            match evaluate(&ctx, &job.source) {
                Ok(value) => ending.get::<_, Function>("returned")?.call((value,)).map(Ok),
                Err(_) => {
                    let thrown = ctx.catch();
                    let code: Option<String> = ending.get::<_, Function>("threw")?.call((thrown.clone(),))?;
                    Ok(Err(code.map_or_else(|| failed(&thrown), |code| Error::thrown(code, &message(&thrown)))))
                }
            }
        };
        run().unwrap_or_else(|_: rquickjs::Error| Err(failed(&ctx.catch())))
    })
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
    Error::new("script_too_slow", format!("o script passou de {} segundos", DEADLINE.as_secs()))
}

fn unavailable() -> Error {
    Error::new("script_failed", "não foi possível executar o script")
}
