//! Checks on a scope's finished graph.

use std::collections::HashSet;

use esteira_expr::excerpt;

use super::process::{Builder, Members, node_of};
use crate::bpmn::elements::throw_event::{Throw, ThrowEvent};
use crate::bpmn::flow::Guard;
use crate::elements::Kind;
use crate::model::NodeIndex;
use crate::read::Element;

impl<'x> Builder<'_, 'x> {
    pub(super) fn check(&mut self, scope: Element<'x>, members: &Members<'x>, entries: &[NodeIndex]) {
        let elements: Vec<_> = scope.children().filter_map(|child| Some((child, node_of(members, child)?))).collect();
        let handlers: HashSet<_> = elements.iter().filter_map(|(_, index)| self.nodes[*index].compensation).collect();
        for (element, index) in &elements {
            self.check_rules(*element, *index, handlers.contains(index));
        }
        let reached = self.reachable(&elements, entries);
        for (element, index) in elements {
            self.advise(element, index, reached.contains(&index), handlers.contains(&index));
        }
    }

    fn check_rules(&mut self, element: Element<'x>, index: NodeIndex, is_handler: bool) {
        let node = &self.nodes[index];
        let has_flows = !node.outgoing.is_empty() || !node.incoming.is_empty();
        let (code, cause) = match &node.kind {
            Kind::ExclusiveGateway | Kind::EventGateway if node.outgoing.is_empty() => {
                ("no_outgoing_flow", "o gateway não tem fluxo de saída")
            }
            kind if has_flows && (is_handler || kind.is_event_subprocess()) => {
                ("invalid_flow", "subprocessos de evento e atividades de compensação não podem ter fluxos de sequência")
            }
            kind @ Kind::Boundary(_) if has_flows && kind.catches_compensation() => {
                ("invalid_flow", "um evento de compensação liga-se por uma associação, e não por um fluxo")
            }
            Kind::Throw(ThrowEvent { throw: Throw::Cancel, .. })
                if !element.parent().is_some_and(|it| self.cancellable.contains(&it.node().id())) =>
            {
                ("invalid_reference", "só se cancela de dentro de uma transação com um evento de cancelamento na borda")
            }
            Kind::Throw(ThrowEvent { throw: Throw::Compensation(it), .. })
                if it.activity.as_ref().is_some_and(|id| !self.is_near(element, id)) =>
            {
                ("invalid_reference", "activityRef não é uma atividade do mesmo processo ou subprocesso")
            }
            _ => return,
        };
        self.reader.error::<()>(element, code, cause);
    }

    /// Whether a compensation event may name this activity.
    fn is_near(&self, event: Element, activity: &str) -> bool {
        let scope = event.parent();
        let outer = scope.filter(|scope| scope.is_event_subprocess()).and_then(Element::parent);
        let home = self.placed.get(activity).filter(|it| it.is_activity()).and_then(|it| it.parent());
        home.is_some_and(|home| [scope, outer].into_iter().flatten().any(|it| it.node() == home.node()))
    }

    fn reachable(&self, elements: &[(Element, NodeIndex)], entries: &[NodeIndex]) -> HashSet<NodeIndex> {
        let handlers = elements.iter().filter(|(it, _)| it.is_event_subprocess()).map(|(_, index)| index);
        let mut pending: Vec<_> = handlers.chain(entries).copied().collect();
        let mut reached = HashSet::new();
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                let node = &self.nodes[index];
                pending.extend(node.outgoing.iter().map(|flow| flow.target));
                pending.extend(node.boundaries.iter().copied().chain(node.compensation));
            }
        }
        reached
    }

    fn advise(&mut self, element: Element<'x>, index: NodeIndex, is_reached: bool, is_handler: bool) {
        let node = &self.nodes[index];
        let needs_no_exit = is_handler
            || node.tag == "endEvent"
            || node.kind.is_event_subprocess()
            || node.tag == "boundaryEvent" && node.kind.catches_compensation()
            || element.parent().is_some_and(|scope| scope.tag() == "adHocSubProcess");
        if !is_reached {
            self.reader.advise(element, "unreachable_element", "nenhum caminho leva do início a este elemento");
        } else if node.outgoing.is_empty() && !needs_no_exit {
            self.reader.advise(element, "dead_end", "o caminho termina aqui, sem um evento de fim");
        } else if matches!(node.kind, Kind::ExclusiveGateway | Kind::InclusiveGateway)
            && node.outgoing.iter().all(|flow| matches!(flow.guard, Guard::When(_)))
        {
            let cause = "o gateway não tem fluxo padrão e falha se nenhuma condição for verdadeira";
            self.reader.advise(element, "no_default_flow", cause);
        }
        if let Some(default) = element.attribute("default")
            && !node.outgoing.iter().any(|flow| *flow.id == *default)
        {
            let cause = format!("o fluxo padrão '{}' não sai deste elemento e foi ignorado", excerpt(default));
            self.reader.warn(element, "ignored_setting", cause);
        }
    }
}
