//! Compiles the cases of a CMMN file.

mod case;
mod control;
mod criteria;
mod definitions;
mod guards;
mod nesting;

use crate::model::Model;
use crate::read::{Element, Reader};

pub(crate) fn cases<'x>(reader: &mut Reader<'x>, root: Element<'x>) -> Vec<Model> {
    root.children().filter(|it| it.tag() == "case").filter_map(|case| case::read(reader, case)).collect()
}

/// The meaning of a setting that takes one of a few words, the first of which is its default.
fn choice<T: Copy>(reader: &mut Reader, at: Element, word: Option<&str>, choices: &[(&str, T)]) -> Option<T> {
    let found = choices.iter().find(|(known, _)| word.is_none_or(|word| word == *known));
    found.map(|(_, meaning)| *meaning).or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| *known).collect();
        let word = esteira_expr::excerpt(word.unwrap_or_default());
        reader.error(at, "invalid_value", format!("'{word}' não é um de {}", known.join(", ")))
    })
}
