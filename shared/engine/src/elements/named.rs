//! The names of messages and signals.

use std::sync::Arc;

use esteira_expr::Expression;

use crate::evaluate::identifier;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::{Channel, Failure, Subscription};

#[derive(Debug)]
pub(crate) struct Name {
    pub(crate) channel: Channel,
    pub(crate) text: Option<Expression>,
}

pub(crate) fn message<'x>(reader: &mut Reader<'x>, at: Element<'x>) -> Option<Name> {
    Some(Name { channel: Channel::Message, text: Some(read(reader, at, "message", "messageExpression")?) })
}

pub(crate) fn signal<'x>(reader: &mut Reader<'x>, at: Element<'x>) -> Option<Name> {
    let declared = at.attribute("signalRef").and_then(|id| reader.root(id, "signal"));
    let is_own = declared.and_then(|signal| reader.setting(signal, "scope")) == Some("processInstance");
    let channel = if is_own { Channel::OwnSignal } else { Channel::Signal };
    Some(Name { channel, text: Some(read(reader, at, "signal", "signalExpression")?) })
}

/// As a case names it.
pub(crate) fn signal_in_setting<'x>(reader: &mut Reader<'x>, at: Element<'x>) -> Option<Name> {
    Some(Name { channel: Channel::Signal, text: Some(read(reader, at, "signal", "signalRef")?) })
}

fn read<'x>(reader: &mut Reader<'x>, at: Element<'x>, tag: &str, setting: &'static str) -> Option<Expression> {
    let attribute = format!("{tag}Ref");
    let declared = at.attribute(&attribute).and_then(|id| reader.root(id, tag));
    let declared = declared.and_then(|it| it.attribute("name").or(it.attribute("id")));
    // Flowable takes a reference to nothing as the name itself.
    match reader.setting(at, setting).or(declared).or(at.reference(&attribute)) {
        Some(text) => reader.checked(at, text, identifier),
        None => reader.error(at, "missing_attribute", format!("falta {attribute}")),
    }
}

impl Name {
    pub(crate) fn evaluate<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Arc<str>, Failure> {
        let name = run.parsed(path, self.text.as_ref(), identifier)?.map(Into::into);
        name.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "o nome da mensagem ou do sinal ficou vazio"))
    }

    pub(crate) fn subscribe<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<Subscription, Failure> {
        let name = self.text.as_ref().map(|_| self.evaluate(run, path)).transpose()?;
        Ok(Subscription { channel: self.channel, name, since: run.as_of })
    }
}
