//! Item definitions and references to types.

use esteira_xml::{self as xml, attribute};
use roxmltree::Node as Xml;

use super::{Reader, child, children, name_of, text_of};
use crate::Problem;
use crate::feel::ast::Node;
use crate::feel::types::{Simple, Type};

/// The type of an element, or of its variable.
pub(super) fn declared(element: Xml) -> Type {
    let name = attribute(element, "typeRef").or_else(|| attribute(child(element, "variable")?, "typeRef"));
    name.map_or(Type::Any, Type::named)
}

pub(super) fn typed(node: Node, wanted: Type) -> Node {
    match (wanted, node) {
        // A function is left as it is, so that it can still call itself by its name.
        (Type::Any, node) | (_, node @ Node::Function(_)) => node,
        (wanted, node) => Node::Typed(wanted, node.into()),
    }
}

impl Reader {
    pub(super) fn item(&mut self, item: Xml) -> Result<Type, Problem> {
        let components = children(item, "itemComponent").map(|it| Ok((name_of(it)?, self.item(it)?)));
        let components: Vec<_> = components.collect::<Result<_, Problem>>()?;
        let base = match child(item, "typeRef").and_then(xml::text) {
            Some(name) => Type::named(&name),
            None if child(item, "functionItem").is_some() => Type::Simple(Simple::Function),
            None if components.is_empty() => declared(item),
            None => Type::Context(components),
        };
        let one = self.restricted(base, child(item, "allowedValues").and_then(text_of).as_deref())?;
        let whole = if attribute(item, "isCollection") == Some("true") { Type::List(one.into()) } else { one };
        self.restricted(whole, child(item, "typeConstraint").and_then(text_of).as_deref())
    }

    pub(super) fn restricted(&mut self, base: Type, allowed: Option<&str>) -> Result<Type, Problem> {
        let Some(allowed) = allowed else { return Ok(base) };
        Ok(Type::Restricted(base.into(), self.feel(allowed, |parser| parser.whole_tests())?.into()))
    }
}
