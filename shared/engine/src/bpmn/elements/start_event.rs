//! Start events, and the start of a process.

use std::sync::Arc;

use esteira_expr::{Expression, Reach, to_text};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::events;
use super::subprocess;
use crate::elements::catching::{Catch, Trigger};
use crate::elements::{Kind, mapping};
use crate::evaluate::identifier;
use crate::model::{Model, Node};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::{Alarm, Channel, Failure, TokenId};

#[derive(Debug)]
pub(crate) struct StartEvent {
    pub(crate) form_key: Option<String>,
    /// The variable that gets the id of whoever started the instance.
    initiator: Option<String>,
    pub(crate) catch: Option<Catch>,
}

/// A way in which a process starts by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Starter {
    Message(String),
    Signal(String),
    /// The timer as the model has it, and its first firing if it has any left.
    Timer(String, Option<Alarm>),
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let form_key = reader.setting(element, "formKey").and_then(|key| reader.valid(element, identifier(key)));
    let initiator = reader.setting(element, "initiator").and_then(|name| reader.variable_name(element, name));
    if element.parent().is_some_and(Element::is_event_subprocess) {
        let interrupts = element.boolean("isInterrupting").unwrap_or(true);
        return events::read(reader, element, interrupts).map(Kind::EventStart);
    }
    let starts_process = element.parent().is_some_and(|parent| parent.tag() == "process");
    let catch = match reader.event_definitions(element).first() {
        None => None,
        Some(definition) if !starts_process => return reader.unsupported_in(element, *definition),
        Some(_) => Some(events::read(reader, element, true)?),
    };
    if catch.as_ref().is_some_and(|catch| catch.needs_all || !catch.triggers.iter().all(can_start)) {
        let cause = "um processo inicia por uma condição ou por mensagem, sinal ou temporizador fixos, sem expressões";
        return reader.error(element, "unsupported_construct", cause);
    }
    // Flowable ignores an initiator inside a subprocess, where it would name whoever acted last.
    Some(Kind::Start(StartEvent { form_key, initiator: initiator.filter(|_| starts_process), catch }))
}

fn can_start(trigger: &Trigger) -> bool {
    matches!(trigger, Trigger::Condition(_)) || starter(trigger, Timestamp::UNIX_EPOCH, &TimeZone::UTC).is_some()
}

fn starter(trigger: &Trigger, now: Timestamp, zone: &TimeZone) -> Option<Starter> {
    let fixed = |text: &Expression| Some(to_text(text.constant()?).trim().to_owned());
    Some(match trigger {
        Trigger::Named(name) if matches!(name.channel, Channel::Message | Channel::Receive) => {
            Starter::Message(fixed(name.text.as_ref()?)?)
        }
        Trigger::Named(name) => Starter::Signal(fixed(name.text.as_ref()?)?),
        Trigger::Timer(timer) => {
            let (text, alarm) = timer.fixed(now, zone)?;
            Starter::Timer(text, alarm)
        }
        _ => return None,
    })
}

impl Model {
    /// Each with its start event, as of a deploy at `now`.
    pub fn starters(&self, now: Timestamp, zone: &TimeZone) -> Vec<(Arc<str>, Starter)> {
        let triggers = self.each(&self.starts).flat_map(|node| node.kind.triggers().iter().map(move |it| (node, it)));
        triggers.filter_map(|(node, trigger)| Some((node.id.clone(), starter(trigger, now, zone)?))).collect()
    }
}

/// `event` is the one that has happened, if one has.
pub(crate) fn start_process<'a>(
    run: &mut Run<'a>,
    instance: TokenId,
    model: &'a Model,
    event: Option<&'a Node>,
) -> Result<(), Failure> {
    let default = &model.nodes[model.body.start];
    if let Some((event, catch)) = event.and_then(|it| Some((it, it.kind.catch().filter(|it| !it.inputs.is_empty())?))) {
        let payload = std::mem::take(&mut run.state.variables);
        let mapped = mapping::apply_to(run, Path::new(event, instance), payload, &catch.inputs)?;
        run.receive(instance, mapped)?;
    }
    run.spend(default, model.body.data.weight)?;
    for (name, value) in &model.body.data.initial {
        run.state.holder(instance, name).entry(name).or_insert_with(|| value.clone());
    }
    let start = match event {
        Some(event) => event,
        None if default.kind.triggers().is_empty() => default,
        None => choose(run, instance, model)?,
    };
    run.notify(&mut Path::new(start, instance), &model.listeners.start)?;
    subprocess::arm_handlers(run, instance, &model.body)?;
    if start.tag == "receiveTask" && event.is_some() {
        // A receive task that starts its process has had its message.
        run.pass(Path::new(start, instance));
        return Ok(());
    }
    run.enter(Path::new(start, instance), None)
}

/// Started by hand with no plain start event: the first whose condition holds, else the first that has none.
fn choose<'a>(run: &mut Run<'a>, instance: TokenId, model: &'a Model) -> Result<&'a Node, Failure> {
    for start in model.each(&model.starts) {
        if let Some(condition) = start.kind.condition()
            && run.holds_so_far(&start.id, &mut Path::new(start, instance), condition)?
        {
            return Ok(start);
        }
    }
    model.each(&model.starts).find(|start| start.kind.condition().is_none()).ok_or_else(|| {
        Failure::at(&model.nodes[model.body.start].id, "no_start_event", "nenhuma condição de início é verdadeira")
    })
}

impl StartEvent {
    pub(crate) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        if let Some(name) = &self.initiator {
            run.set_variable(&mut path, name, run.context.user_id.into(), Reach::Nearest)?;
        }
        run.pass(path);
        Ok(())
    }
}
