//! What joins a scope's elements besides sequence flows: attachments, links and compensation handlers.

use std::collections::HashMap;

use esteira_expr::excerpt;

use super::process::{Builder, Members, node_of};
use crate::bpmn::elements::throwing::Thrown;
use crate::bpmn::flow::{Flow, Guard};
use crate::elements::catching::Trigger;
use crate::model::NodeIndex;
use crate::read::Element;

impl<'x> Builder<'_, 'x> {
    pub(super) fn attach(&mut self, boundary: Element<'x>, members: &Members<'x>) -> Option<()> {
        let (host, index) = self.resolve(boundary, "attachedToRef", members)?;
        if !host.is_activity() {
            let cause = "um evento de borda só pode ficar em uma tarefa ou em um subprocesso";
            return self.reader.error(boundary, "invalid_reference", cause);
        }
        let (index, event) = (index?, node_of(members, boundary)?);
        self.nodes[event].host = Some(index);
        self.nodes[index].boundaries.push(event);
        let kind = &self.nodes[event].kind;
        if kind.catches_compensation() {
            return self.assign_handler(boundary, index, members);
        }
        if kind.triggers().iter().any(|it| matches!(it, Trigger::Thrown(it) if it.thrown == Thrown::Cancel)) {
            if host.tag() != "transaction" {
                let cause = "só uma transação pode ter um evento de cancelamento";
                return self.reader.error(boundary, "invalid_reference", cause);
            }
            self.cancellable.insert(host.node().id());
        }
        Some(())
    }

    fn assign_handler(&mut self, boundary: Element<'x>, activity: NodeIndex, members: &Members<'x>) -> Option<()> {
        let targets = self.associations.get(boundary.attribute("id")?).into_iter().flatten();
        let mut handlers = targets.filter_map(|id| members.get(id)).filter(|(handler, _)| handler.is_activity());
        let (Some((_, handler)), None, None) = (handlers.next(), handlers.next(), self.nodes[activity].compensation)
        else {
            let cause = "uma atividade compensável precisa de um evento de compensação associado a uma só atividade";
            return self.reader.error(boundary, "invalid_reference", cause);
        };
        self.nodes[activity].compensation = *handler;
        Some(())
    }

    /// Gives each throwing link event a flow to the catching one of the same name.
    pub(super) fn link(&mut self, scope: Element<'x>, members: &Members<'x>) {
        let links = |tag| {
            scope.children().filter(move |it| it.tag() == tag).filter_map(|event| {
                let name = event.child("linkEventDefinition")?.attribute("name").or(event.attribute("name"));
                Some((event, name.unwrap_or_default(), node_of(members, event)?))
            })
        };
        let mut catches = HashMap::new();
        for (event, name, index) in links("intermediateCatchEvent") {
            if catches.insert(name, index).is_some() {
                self.reader.error::<()>(
                    event,
                    "invalid_reference",
                    format!("o link '{}' está repetido", excerpt(name)),
                );
            }
        }
        for (event, name, source) in links("intermediateThrowEvent") {
            let Some(&target) = catches.get(name) else {
                let cause =
                    format!("nenhum evento do mesmo processo ou subprocesso captura o link '{}'", excerpt(name));
                self.reader.error::<()>(event, "invalid_reference", cause);
                continue;
            };
            if !self.nodes[source].outgoing.is_empty() {
                self.reader.error::<()>(event, "invalid_flow", "um fluxo não pode sair do evento que lança um link");
            }
            let id = self.nodes[source].id.clone();
            self.connect(source, Flow { id, target, guard: Guard::Always, skip: None, listeners: Vec::new() });
        }
    }
}
