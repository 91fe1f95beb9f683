//! The steps that queue a bot's run and wait for it: a bot step, an external worker, and a Java delegate.

use esteira_expr::Expression;

use super::connector::Fields;
use super::mapping::{self, Mapping};
use super::{Kind, service_task};
use crate::bpmn::elements::throwing;
use crate::evaluate::{identifier, priority, variable_name};
use crate::model::mismatch;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::TokenKind;
use crate::{BotFailure, BotName, BotOutcome, BotRequest, Effect, Failure, TokenId, Variables};

const BOT_FAILED: &str = "BOT_FAILED";

#[derive(Debug)]
pub(crate) struct BotTask {
    pub(crate) bot: Expression,
    pub(crate) named_as: BotName,
    task: Option<Expression>,
    priority: Option<Expression>,
    /// Every variable in sight is a parameter, besides those that are mapped.
    sends_all: bool,
    params: Vec<Mapping>,
    outputs: Vec<Mapping>,
    result_variable: Option<String>,
    /// An exception's type, or `None` for all the others, and the error that it throws.
    errors: Vec<(Option<String>, String)>,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>, fields: &Fields<'x>) -> Option<Kind> {
    let bot = fields.checked(reader, "bot", identifier)?;
    let step = BotTask::new(reader, element, bot, BotName::Key);
    let named_result = fields.get("resultVariable").and_then(|(field, name)| reader.variable_name(field, name));
    Some(Kind::BotTask(Box::new(BotTask {
        task: fields.checked(reader, "task", identifier),
        priority: fields.checked(reader, "priority", priority),
        result_variable: named_result.or(step.result_variable),
        ..step
    })))
}

pub(crate) fn read_external_worker<'x>(reader: &mut Reader<'x>, element: Element<'x>, _: &Fields<'x>) -> Option<Kind> {
    let topic = reader.setting(element, "topic");
    let topic = topic.or_else(|| reader.error(element, "missing_attribute", "falta flowable:topic"))?;
    let topic = reader.checked(element, topic, identifier)?;
    let mut step = BotTask::new(reader, element, topic, BotName::Topic);
    step.params.extend(mapping::read_all(reader, element, "externalWorkerInParameter"));
    step.outputs.extend(mapping::read_all(reader, element, "externalWorkerOutParameter"));
    step.sends_all = !reader.flag(element, "doNotIncludeVariables") && step.params.is_empty();
    Some(Kind::BotTask(step.into()))
}

/// `name` is a class, or the bean of a delegate expression.
pub(crate) fn read_delegate<'x>(reader: &mut Reader<'x>, element: Element<'x>, name: &str) -> Option<Kind> {
    let name = reader.variable_name(element, name).and_then(|name| reader.expression(element, &name))?;
    let mut step = BotTask::new(reader, element, name, BotName::Delegate);
    step.sends_all = step.params.is_empty();
    for (field, name, text) in Fields::read(reader, element).0 {
        let (target, source) = (reader.checked(field, name, variable_name), reader.expression(field, &text));
        step.params.extend(target.zip(source).map(|(target, source)| Mapping::of_expression(target, source)));
    }
    Some(Kind::BotTask(step.into()))
}

fn read_errors<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Vec<(Option<String>, String)> {
    let mappings = reader.extensions(element, "mapException").into_iter().filter_map(|mapping| {
        let code = mapping.attribute("errorCode");
        let code = code.or_else(|| reader.error(mapping, "missing_attribute", "mapException precisa de errorCode"))?;
        Some((mapping.text(), reader.valid(mapping, identifier(code))?))
    });
    mappings.collect()
}

impl BotTask {
    fn new<'x>(reader: &mut Reader<'x>, element: Element<'x>, bot: Expression, named_as: BotName) -> Self {
        Self {
            bot,
            named_as,
            task: None,
            priority: None,
            sends_all: false,
            params: mapping::read_all(reader, element, "in"),
            outputs: mapping::read_all(reader, element, "out"),
            result_variable: service_task::read_result_variable(reader, element),
            errors: read_errors(reader, element),
        }
    }

    pub(crate) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let bot = run.parsed(&mut path, Some(&self.bot), identifier)?;
        let bot = bot.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "o campo 'bot' ficou vazio"))?;
        let task = run.parsed(&mut path, self.task.as_ref(), identifier)?;
        let priority = run.parsed(&mut path, self.priority.as_ref(), priority)?.unwrap_or_default();
        let mut params = if self.sends_all { run.copy_all_variables(&path)? } else { Variables::new() };
        params.extend(mapping::apply(run, &mut path, &self.params)?);
        let wait = run.open(path, TokenKind::Bot)?;
        let request = BotRequest { bot, named_as: self.named_as, task, params, priority };
        run.effects.push(Effect::QueueRun { wait, request });
        Ok(())
    }

    /// A Java class matches an agent's exception by its simple name too.
    fn error_code(&self, failure: &BotFailure) -> &str {
        let is_named =
            |class: &str| failure.kind.as_deref().is_some_and(|it| it == class || class.rsplit('.').next() == Some(it));
        let named = self.errors.iter().find(|(class, _)| class.as_deref().is_some_and(is_named));
        let default = || self.errors.iter().find(|(class, _)| class.is_none());
        named.or_else(default).map_or(BOT_FAILED, |(_, code)| code)
    }
}

pub(crate) fn end(run: &mut Run, wait: TokenId, outcome: BotOutcome) -> Result<(), Failure> {
    run.state.tokens.get(wait).filter(|token| token.kind == TokenKind::Bot).ok_or_else(no_such_wait)?;
    let node = run.node_at(wait)?;
    let Kind::BotTask(task) = &node.kind else { return Err(mismatch(&node.id)) };
    run.receive(wait, task.result_variable.clone().map(|name| (name, outcome.result)).into_iter().collect())?;
    let Some(failure) = outcome.failure else {
        let mut variables = match (task.outputs.is_empty(), task.named_as) {
            (false, _) => mapping::apply_to(run, Path::new(node, wait), outcome.output, &task.outputs)?,
            (true, BotName::Key) => Variables::new(),
            (true, _) => outcome.output,
        };
        variables.extend(outcome.overrides);
        run.receive(wait, variables)?;
        return run.complete(wait);
    };
    let thrown =
        throwing::throw_error(run, node, wait, (task.error_code(&failure), Some(&failure.message)), outcome.output);
    thrown.map_err(|it| if it.code == "uncaught_error" { Failure { code: Failure::BOT_FAILED, ..it } } else { it })?;
    // The catch interrupted this step like any other, but its run has already ended.
    run.effects.retain(|effect| !matches!(effect, Effect::CancelRun { wait: other, .. } if *other == wait));
    Ok(())
}
