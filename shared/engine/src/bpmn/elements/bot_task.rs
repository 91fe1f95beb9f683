//! The service task that queues a bot's run and waits for it.

use esteira_expr::{Expression, excerpt};
use serde_json::Value;

use super::mapping::{self, Mapping};
use super::{Kind, service_task, throwing};
use crate::bpmn::read::{Element, Reader};
use crate::evaluate::{identifier, priority};
use crate::model::{Node, mismatch};
use crate::run::{Path, Run};
use crate::step::no_such_wait;
use crate::tokens::TokenKind;
use crate::{BotRequest, Effect, Failure, TokenId, Variables};

const BOT_FAILED: &str = "BOT_FAILED";

#[derive(Debug)]
pub(crate) struct BotTask {
    bot: Expression,
    task: Option<Expression>,
    priority: Option<Expression>,
    params: Vec<Mapping>,
    pub(crate) result_variable: Option<String>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let (mut bot, mut task, mut run_priority) = (None, None, None);
    let mut result_variable = service_task::read_result_variable(reader, element);
    for field in reader.extensions(element, "field") {
        let Some(text) = field_text(field) else { continue };
        match field.attribute("name").unwrap_or_default() {
            "bot" => bot = Some(reader.checked(field, &text, identifier)),
            "task" => task = reader.checked(field, &text, identifier),
            "priority" => run_priority = reader.checked(field, &text, priority),
            "resultVariable" => result_variable = reader.variable_name(field, &text),
            other => {
                let cause =
                    format!("o campo '{}' não existe; use bot, task, priority ou resultVariable", excerpt(other));
                reader.error::<()>(field, "unknown_field", cause);
            }
        }
    }
    let params = reader.extensions(element, "in").into_iter().filter_map(|it| mapping::read(reader, it)).collect();
    let bot =
        bot.unwrap_or_else(|| reader.error(element, "missing_attribute", "falta o campo 'bot', com a chave do bot"))?;
    Some(Kind::BotTask(Box::new(BotTask { bot, task, priority: run_priority, params, result_variable })))
}

fn field_text(field: Element) -> Option<String> {
    let inline = field.attribute("stringValue").or(field.attribute("expression")).map(str::to_owned);
    inline.or_else(|| field.extension_text("string")).or_else(|| field.extension_text("expression"))
}

impl BotTask {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let bot = run.parsed(&mut path, Some(&self.bot), identifier)?;
        let bot = bot.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "o campo 'bot' ficou vazio"))?;
        let task = run.parsed(&mut path, self.task.as_ref(), identifier)?;
        let priority = run.parsed(&mut path, self.priority.as_ref(), priority)?.unwrap_or_default();
        let params = mapping::apply(run, &mut path, &self.params)?;
        let wait = run.open(path, TokenKind::Bot)?;
        run.effects.push(Effect::QueueRun { wait, request: BotRequest { bot, task, params, priority } });
        Ok(())
    }
}

pub(crate) fn succeed(run: &mut Run, wait: TokenId, result: Value) -> Result<(), Failure> {
    store_result(run, wait, result)?;
    run.complete(wait)
}

pub(crate) fn fail(run: &mut Run, wait: TokenId, result: Value, message: &str) -> Result<(), Failure> {
    let node = store_result(run, wait, result)?;
    throwing::throw_error(run, node, wait, BOT_FAILED, Some(message))?;
    // The catch interrupted this step like any other, but its run has already ended.
    run.effects.retain(|effect| *effect != Effect::CancelRun { wait });
    Ok(())
}

fn store_result<'a>(run: &mut Run<'a>, wait: TokenId, result: Value) -> Result<&'a Node, Failure> {
    let token = run.state.tokens.get(wait).filter(|token| token.kind == TokenKind::Bot).ok_or_else(no_such_wait)?;
    let node = run.model.node(&token.element)?;
    let Kind::BotTask(task) = &node.kind else { return Err(mismatch(&node.id)) };
    if let Some(name) = &task.result_variable {
        run.receive(wait, Variables::from_iter([(name.clone(), result)]))?;
    }
    Ok(node)
}
