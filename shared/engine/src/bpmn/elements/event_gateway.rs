//! The event-based gateway: it listens for all the events that follow it, and the first to happen takes the token.

use super::conditional;
use crate::Failure;
use crate::elements::{Kind, catching};
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::tokens::TokenKind;

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    if element.boolean("instantiate") == Some(true) || element.attribute("eventGatewayType") == Some("Parallel") {
        let cause = "um gateway de eventos não pode iniciar o processo nem ser paralelo";
        return reader.error(element, "unsupported_construct", cause);
    }
    Some(Kind::EventGateway)
}

pub(crate) fn enter<'a>(run: &mut Run<'a>, path: Path<'a>) -> Result<(), Failure> {
    let (gateway, nodes) = (path.node, &run.model_at(path.scope)?.nodes);
    let host = run.open(path, TokenKind::Listening)?;
    catching::arm(run, gateway.outgoing.iter().map(|flow| &nodes[flow.target]), host)?;
    if run.state.tokens.children(host).next().is_none() {
        return Err(Failure::at(&gateway.id, "invalid_value", "todos os ciclos já terminaram"));
    }
    conditional::check_around(run, host)
}
