//! A decision table as it is written: its cells' texts, which can be shown, and replaced in the file.

use std::ops::Range;

use esteira_xml::{self as xml, attribute};
use roxmltree::Node as Xml;

use crate::Problem;
use crate::read::{child, children, key_of, text_of};

#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    pub hit_policy: String,
    pub aggregation: Option<String>,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    pub rules: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// An input's expression, or an output's name.
    pub name: String,
    pub label: Option<String>,
    pub type_ref: Option<String>,
    pub values: Option<String>,
    pub default: Option<String>,
    /// An input's `camunda:inputVariable`.
    pub variable: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    pub id: Option<String>,
    pub description: Option<String>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub annotations: Vec<String>,
}

fn owned(element: Xml, name: &str) -> Option<String> {
    attribute(element, name).map(str::to_owned)
}

impl Sheet {
    /// The table of the file's decision with this key, if it is one.
    pub fn of(file: &[u8], key: &str) -> Result<Option<Self>, Problem> {
        let text = xml::decode(file)?;
        Ok(table_of(xml::parse(&text)?.root_element(), key).map(Self::read))
    }

    pub(crate) fn read(table: Xml) -> Self {
        let part = |element: Xml, name| child(element, name).and_then(text_of);
        let input = |input: Xml| Column {
            name: part(input, "inputExpression").unwrap_or_default(),
            label: owned(input, "label"),
            type_ref: child(input, "inputExpression").and_then(|it| owned(it, "typeRef")),
            values: part(input, "inputValues"),
            default: None,
            variable: input
                .attributes()
                .find(|it| it.name() == "inputVariable")
                .and_then(|it| xml::non_blank(it.value()))
                .map(str::to_owned),
        };
        let output = |output| Column {
            name: owned(output, "name").unwrap_or_default(),
            label: owned(output, "label"),
            type_ref: owned(output, "typeRef"),
            values: part(output, "outputValues"),
            default: part(output, "defaultOutputEntry"),
            variable: None,
        };
        let cells = |rule, name| children(rule, name).map(|cell| text_of(cell).unwrap_or_default()).collect();
        let row = |rule| Row {
            id: owned(rule, "id"),
            description: child(rule, "description").and_then(xml::text),
            inputs: cells(rule, "inputEntry"),
            outputs: cells(rule, "outputEntry"),
            annotations: cells(rule, "annotationEntry"),
        };
        Self {
            hit_policy: attribute(table, "hitPolicy").unwrap_or("UNIQUE").to_owned(),
            aggregation: owned(table, "aggregation"),
            inputs: children(table, "input").map(input).collect(),
            outputs: children(table, "output").map(output).collect(),
            rules: children(table, "rule").map(row).collect(),
        }
    }
}

fn table_of<'a, 'i>(root: Xml<'a, 'i>, key: &str) -> Option<Xml<'a, 'i>> {
    child(children(root, "decision").find(|decision| key_of(*decision) == Some(key))?, "decisionTable")
}

/// XML text as a file, without a declaration that might name another encoding.
pub fn utf8_file(text: &str) -> Vec<u8> {
    let text = text.trim_start_matches('\u{FEFF}').trim_start();
    let declared = text.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}", declared.map_or(text, |(_, rest)| rest.trim_start()))
        .into()
}

/// The file with other rules in one table, and all else as it was. Whether they are valid is for [`crate::read`] to say.
pub fn with_rules(file: &[u8], key: &str, rules: &[Row]) -> Result<Vec<u8>, Problem> {
    let decoded = xml::decode(file)?;
    let document = xml::parse(&decoded)?;
    let text = document.input_text();
    let not_a_table = || Problem::new("not_a_table", "Esta decisão não é uma tabela. Envie o XML.");
    let table = table_of(document.root_element(), key).ok_or_else(not_a_table)?;
    let end = table.last_element_child().ok_or_else(not_a_table)?.range().end;
    let prefix = text[table.range().start + 1..].split("decisionTable").next().unwrap_or_default();

    let removed = children(table, "rule").map(|rule| text[..rule.range().start].trim_end().len()..rule.range().end);
    let (mut result, mut kept) = (String::new(), 0);
    for Range { start, end } in removed.chain(std::iter::once(end..end)) {
        result += &text[kept..start];
        kept = end;
    }
    result.extend(rules.iter().map(|rule| rule_xml(rule, prefix)));
    Ok(utf8_file(&(result + &text[kept..])))
}

fn rule_xml(rule: &Row, prefix: &str) -> String {
    let tag = |name: &str, content: &str| format!("<{prefix}{name}>{content}</{prefix}{name}>");
    let kinds = [("inputEntry", &rule.inputs), ("outputEntry", &rule.outputs), ("annotationEntry", &rule.annotations)];
    let cells =
        kinds.into_iter().flat_map(|(name, cells)| cells.iter().map(move |it| tag(name, &tag("text", &escape(it)))));
    let description = rule.description.iter().map(|it| tag("description", &escape(it)));
    let content: String = description.chain(cells).map(|line| format!("\n        {line}")).collect();
    let id = rule.id.as_ref().map(|id| format!(" id=\"{}\"", escape(id).replace('"', "&quot;"))).unwrap_or_default();
    format!("\n      <{prefix}rule{id}>{content}\n      </{prefix}rule>")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
