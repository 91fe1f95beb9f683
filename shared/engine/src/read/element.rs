//! An XML element of the file's notation, BPMN or CMMN, or one of Flowable's extensions to it.

use roxmltree::Node;

use crate::{ModelKind, xml};

const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";
const CMMN: &str = "http://www.omg.org/spec/CMMN/20151109/MODEL";

pub(crate) fn is_flowable(namespace: Option<&str>) -> bool {
    matches!(namespace, Some("http://flowable.org/bpmn" | "http://activiti.org/bpmn" | "http://flowable.org/cmmn"))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Element<'x>(pub(crate) Node<'x, 'x>);

impl<'x> Element<'x> {
    pub(crate) fn new(node: Node<'x, 'x>) -> Option<Self> {
        let own = node.document().root_element().tag_name().namespace();
        (node.is_element() && node.tag_name().namespace() == own).then_some(Self(node))
    }

    pub(crate) fn notation(self) -> Option<ModelKind> {
        match self.0.tag_name().namespace()? {
            BPMN => Some(ModelKind::Bpmn),
            CMMN => Some(ModelKind::Cmmn),
            _ => None,
        }
    }

    pub(crate) fn node(self) -> Node<'x, 'x> {
        self.0
    }

    pub(crate) fn tag(self) -> &'x str {
        self.0.tag_name().name()
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    pub(crate) fn is_event_subprocess(self) -> bool {
        self.tag() == "subProcess" && self.boolean("triggeredByEvent") == Some(true)
    }

    /// Of the elements of a scope, those that can repeat and have boundary events.
    pub(crate) fn is_activity(self) -> bool {
        !self.tag().ends_with("Event") && !self.tag().ends_with("Gateway") && !self.is_event_subprocess()
    }

    /// Those in the notation's namespace.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.0.children().filter_map(Self::new)
    }

    pub(crate) fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    /// The children in Flowable's namespace that have this name.
    pub(crate) fn flowable_children(self, tag: &str) -> impl Iterator<Item = Self> {
        self.0.children().filter(move |it| is_flowable(it.tag_name().namespace()) && it.has_tag_name(tag)).map(Self)
    }

    pub(crate) fn extension_text(self, tag: &str) -> Option<String> {
        self.flowable_children(tag).find_map(Self::text)
    }

    pub(crate) fn text(self) -> Option<String> {
        xml::text(self.0)
    }

    pub(crate) fn documentation(self) -> Option<String> {
        self.children().filter(|child| child.tag() == "documentation").find_map(Self::text)
    }

    pub(crate) fn attribute(self, name: &str) -> Option<&'x str> {
        xml::attribute(self.0, name)
    }

    pub(crate) fn boolean(self, name: &str) -> Option<bool> {
        self.attribute(name).map(is_true)
    }

    /// The id in an attribute that is a QName, without the prefix that some tools give it.
    pub(crate) fn reference(self, name: &str) -> Option<&'x str> {
        let value = self.attribute(name)?;
        let prefixed = value.split_once(':').filter(|(prefix, _)| self.0.lookup_namespace_uri(Some(prefix)).is_some());
        Some(prefixed.map_or(value, |(_, id)| id))
    }
}

pub(crate) fn is_true(text: &str) -> bool {
    text == "1" || text.eq_ignore_ascii_case("true")
}
