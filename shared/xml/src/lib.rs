//! Turns an uploaded file into an XML tree, within limits.

use std::borrow::Cow;
use std::collections::HashSet;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use esteira_expr::excerpt;
use roxmltree::{Document, Error, Node, ParsingOptions};

const MAX_BYTES: usize = 4 << 20;
const MAX_NODES: u32 = 250_000;
const MAX_DEPTH: usize = 128;
const MAX_ATTRIBUTES: usize = 256;
/// Tags that declare a namespace, times the square of the prefixes: what resolving them can cost the parser.
const MAX_NAMESPACE_WORK: usize = 200_000_000;

/// Why a file was not read. `code` is stable; `message` is for the modeller.
#[derive(Debug)]
pub struct Refusal {
    pub code: &'static str,
    pub message: String,
}

fn refusal(code: &'static str, message: impl Into<String>) -> Refusal {
    Refusal { code, message: message.into() }
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    if bytes.len() > MAX_BYTES {
        return Err(refusal("file_too_large", format!("O arquivo passa de {} MB.", MAX_BYTES >> 20)));
    }
    let expected = match bytes {
        [b'<', 0, ..] => UTF_16LE,
        [0, b'<', ..] => UTF_16BE,
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        _ => declared_encoding(bytes).map_or(UTF_8, Encoding::output_encoding),
    };
    // A byte order mark overrides what was expected.
    match expected.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(refusal(
            "invalid_encoding",
            format!("O arquivo não é texto {} válido; salve-o em UTF-8 ou declare a codificação.", encoding.name()),
        )),
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes())
}

pub fn parse(text: &str) -> Result<Document<'_>, Refusal> {
    if is_too_costly(text) {
        return Err(refusal("too_many_attributes", "O arquivo tem atributos ou namespaces demais."));
    }
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(|error| match error {
        Error::DtdDetected => refusal("dtd_refused", "O arquivo declara um DOCTYPE, o que não é permitido."),
        Error::NodesLimitReached => refusal("too_many_nodes", format!("O arquivo tem mais de {MAX_NODES} nós XML.")),
        other => refusal("invalid_xml", format!("O arquivo não é XML válido ({}).", excerpt(&other.to_string()))),
    })?;
    if document.descendants().any(|node| node.ancestors().nth(MAX_DEPTH + 1).is_some()) {
        return Err(refusal("too_deep", format!("O arquivo tem mais de {MAX_DEPTH} níveis de aninhamento.")));
    }
    Ok(document)
}

/// The parser's time is quadratic in a tag's attributes and in the namespaces in scope, so they are counted first.
fn is_too_costly(text: &str) -> bool {
    let mut prefixes = HashSet::new();
    let mut declaring_tags = 0_usize;
    // No attribute can hold a `<`, so each of these pieces starts with a whole tag.
    for tag in text.split('<').filter(|tag| !tag.starts_with(['!', '?'])) {
        let mut declares = false;
        for (index, name) in attribute_names(tag).enumerate() {
            if index == MAX_ATTRIBUTES {
                return true;
            }
            if name.starts_with("xmlns") {
                prefixes.insert(name);
                declares = true;
            }
        }
        declaring_tags += usize::from(declares);
    }
    declaring_tags.saturating_mul(prefixes.len().saturating_pow(2)) > MAX_NAMESPACE_WORK
}

fn attribute_names(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (before, value) = rest.split_once('=').filter(|(before, _)| !before.contains('>'))?;
        let mut value = value.trim_start().chars();
        let quote = value.next().filter(|quote| matches!(quote, '"' | '\''))?;
        rest = value.as_str().split_once(quote)?.1;
        Some(before.split_whitespace().next_back().unwrap_or_default())
    })
}

/// An element's text, joined across CDATA and comments and trimmed. `None` if blank.
pub fn text(element: Node) -> Option<String> {
    let joined: String = element.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    non_blank(&joined).map(str::to_owned)
}

/// An attribute with no namespace. Modelling tools write blank ones, which mean nothing.
pub fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    non_blank(element.attributes().find(|it| it.namespace().is_none() && it.name() == name)?.value())
}

pub fn non_blank(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}
