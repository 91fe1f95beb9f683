//! The catalogue of what a service task can do, by `flowable:type`, and the fields that each one takes.

use esteira_expr::{Expression, excerpt};

use super::{Kind, bot_task, call_activity, decision_task, service_task};
use crate::ModelKind;
use crate::read::{Element, Reader};

pub struct Connector {
    pub name: &'static str,
    pub summary: &'static str,
    /// Its `flowable:` attributes.
    pub settings: &'static [Parameter],
    /// Its `flowable:field` elements.
    pub fields: &'static [Parameter],
    read: for<'x> fn(&mut Reader<'x>, Element<'x>, &Fields<'x>) -> Option<Kind>,
}

pub struct Parameter {
    pub name: &'static str,
    pub is_required: bool,
}

const fn required(name: &'static str) -> Parameter {
    Parameter { name, is_required: true }
}

const fn optional(name: &'static str) -> Parameter {
    Parameter { name, is_required: false }
}

/// What a task with no `flowable:type` is.
pub(crate) const EXPRESSION: &str = "expression";

pub const CONNECTORS: &[Connector] = &[
    Connector {
        name: EXPRESSION,
        summary: "Avalia uma expressão JUEL.",
        settings: &[required("expression"), optional("resultVariable")],
        fields: &[],
        read: service_task::read_expression,
    },
    Connector {
        name: "bot",
        summary: "Enfileira uma execução de um bot e espera o seu fim.",
        settings: &[],
        fields: &[required("bot"), optional("task"), optional("priority"), optional("resultVariable")],
        read: bot_task::read,
    },
    Connector {
        name: "external-worker",
        summary: "Enfileira uma execução para o bot que atende um tópico e espera o seu fim.",
        settings: &[required("topic"), optional("doNotIncludeVariables")],
        fields: &[],
        read: bot_task::read_external_worker,
    },
    Connector {
        name: "dmn",
        summary: "Avalia uma decisão DMN.",
        settings: &[optional("resultVariable")],
        fields: &[
            required("decisionTableReferenceKey"),
            optional("decisionTaskThrowErrorOnNoHits"),
            // Flowable's editor writes these two. There is no default tenant, and no deployment to share.
            optional("fallbackToDefaultTenant"),
            optional("sameDeployment"),
        ],
        read: decision_task::read,
    },
    Connector {
        name: "case",
        summary: "Inicia um caso e espera o seu fim.",
        settings: &[required("caseDefinitionKey"), optional("businessKey"), optional("inheritBusinessKey")],
        fields: &[],
        read: |reader, element, _| {
            let key = reader.setting(element, "caseDefinitionKey")?;
            call_activity::read(reader, element, ModelKind::Cmmn, key)
        },
    },
];

pub(crate) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>, name: &str) -> Option<Kind> {
    let Some(connector) = CONNECTORS.iter().find(|it| it.name == name) else {
        let known: Vec<_> = CONNECTORS.iter().map(|it| it.name).collect();
        let cause = format!("flowable:type=\"{}\" não é suportado; use {}", excerpt(name), known.join(", "));
        return reader.error(element, "unsupported_construct", cause);
    };
    let known: Vec<_> = connector.fields.iter().map(|it| it.name).collect();
    let fields = Fields::of(reader, element, connector.name, &known);
    if let Some(field) = connector.fields.iter().find(|it| it.is_required && fields.get(it.name).is_none()) {
        return reader.error(element, "missing_attribute", format!("falta o campo '{}'", field.name));
    }
    if let Some(it) = connector.settings.iter().find(|it| it.is_required && reader.setting(element, it.name).is_none())
    {
        return reader.error(element, "missing_attribute", format!("falta flowable:{}", it.name));
    }
    (connector.read)(reader, element, &fields)
}

/// A task's `flowable:field` elements that have a value, each with its name and that value.
pub(crate) struct Fields<'x>(pub(crate) Vec<(Element<'x>, &'x str, String)>);

impl<'x> Fields<'x> {
    pub(crate) fn read(reader: &mut Reader<'x>, element: Element<'x>) -> Self {
        let read = |field: Element<'x>| {
            let inline = field.attribute("stringValue").or(field.attribute("expression")).map(str::to_owned);
            let text = inline.or_else(|| field.extension_text("string")).or_else(|| field.extension_text("expression"));
            Some((field, field.attribute("name").unwrap_or_default(), text?))
        };
        Self(reader.extensions(element, "field").into_iter().filter_map(read).collect())
    }

    /// For a kind of task that has only the `known` ones.
    pub(crate) fn of(reader: &mut Reader<'x>, element: Element<'x>, kind: &str, known: &[&str]) -> Self {
        let fields = Self::read(reader, element);
        for (field, name, _) in fields.0.iter().filter(|(_, name, _)| !known.contains(name)) {
            let cause =
                format!("o campo '{}' não existe em {kind}; os campos são [{}]", excerpt(name), known.join(", "));
            reader.error::<()>(*field, "unknown_field", cause);
        }
        fields
    }

    pub(crate) fn get(&self, name: &str) -> Option<(Element<'x>, &str)> {
        self.0.iter().rfind(|(_, it, _)| *it == name).map(|(field, _, text)| (*field, text.as_str()))
    }

    pub(crate) fn checked<T>(
        &self,
        reader: &mut Reader<'x>,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<Expression> {
        self.get(name).and_then(|(field, text)| reader.checked(field, text, parse))
    }
}
