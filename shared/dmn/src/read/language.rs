//! What `expressionLanguage` attributes say.

use esteira_expr::excerpt;
use esteira_xml::attribute;
use roxmltree::Node as Xml;

use super::{invalid, text_of};
use crate::{Problem, juel};

/// Refuses a script, which might well parse as FEEL and mean something else.
pub(super) fn check_language(element: Xml) -> Result<(), Problem> {
    let Some(language) = attribute(element, "expressionLanguage") else { return Ok(()) };
    if ["feel", "juel"].iter().any(|known| language.to_lowercase().contains(known)) {
        return Ok(());
    }
    Err(invalid(format!("a linguagem '{}' não é suportada; use FEEL ou JUEL", excerpt(language))))
}

/// By its own attribute, or else by the file's.
pub(super) fn is_said_to_be_juel(element: Xml) -> bool {
    let language = element.ancestors().find_map(|it| attribute(it, "expressionLanguage"));
    language.is_some_and(|language| language.to_lowercase().contains("juel"))
}

/// A table has one language, so a cell that is said to be JUEL is refused where it would be read as something else.
pub(super) fn check_juel_cells(table: Xml, is_juel: bool) -> Result<(), Problem> {
    for (cell, text) in table.descendants().filter_map(|it| Some((it, text_of(it)?))) {
        let is_understood = match cell.tag_name().name() {
            // Camunda's is a whole condition, where Flowable's continues the column's expression.
            "inputEntry" => is_juel && (juel::is_delimited(&text) || juel::has_operator(&text)),
            "inputExpression" | "outputEntry" | "defaultOutputEntry" => is_juel,
            _ => true,
        };
        if !is_understood && !is_same_in_both(&text) && is_said_to_be_juel(cell) {
            let advice = "escreva-a em FEEL, ou escreva a tabela em JUEL, com esta célula entre ${ e }";
            return Err(invalid(format!("a célula '{}' está marcada como JUEL; {advice}", excerpt(&text))));
        }
    }
    Ok(())
}

/// A name, a number or a simple text.
fn is_same_in_both(cell: &str) -> bool {
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) => !text.contains(['"', '\\']),
        None => cell.trim_start_matches('-').chars().all(|it| it.is_alphanumeric() || "_.".contains(it)),
    }
}
