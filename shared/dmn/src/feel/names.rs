//! A FEEL name may hold spaces, operators and keywords, so only the names that a file declares tell where one ends.

use std::collections::HashMap;

use super::lexer::{self, Kind, Token};
use super::value::Name;

const MOST_TOKENS: usize = 16;
pub(super) const KEYWORDS: [&str; 9] =
    ["and", "or", "in", "then", "else", "return", "satisfies", "between", "instance"];

/// By their tokens, joined with spaces.
pub(crate) struct Names(HashMap<String, Name>);

impl Default for Names {
    fn default() -> Self {
        let mut names = Self(HashMap::new());
        for name in ["date and time", "years and months duration", "days and time duration"] {
            names.declare(name);
        }
        names
    }
}

impl Names {
    pub(crate) fn declare(&mut self, name: &str) -> Name {
        let name = Name::from(name);
        if let Ok(tokens) = lexer::tokens(&name) {
            self.0.insert(Vec::from_iter(tokens.iter().map(|token| token.text)).join(" "), name.clone());
        }
        name
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The name that `tokens` start with, and how many it takes: the longest that is declared, or else the words up to a
    /// keyword or a symbol.
    pub(super) fn longest(&self, source: &str, tokens: &[Token]) -> (Name, usize) {
        let is_plain =
            |token: &&Token| matches!(token.kind, Kind::Word | Kind::Number) && !KEYWORDS.contains(&token.text);
        let words = 1 + tokens.iter().skip(1).take_while(is_plain).count();
        let (mut key, mut declared) = (String::new(), None);
        for (token, length) in tokens.iter().take(MOST_TOKENS).take_while(|token| token.kind != Kind::Text).zip(1..) {
            key += token.text;
            declared = self.0.get(&key).filter(|_| length >= words).map(|name| (name.clone(), length)).or(declared);
            key.push(' ');
        }
        declared.unwrap_or_else(|| (spelled(source, &tokens[..words.min(tokens.len())]).into(), words))
    }
}

/// The tokens as they were written, with single spaces.
pub(super) fn spelled(source: &str, tokens: &[Token]) -> String {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return String::new() };
    Vec::from_iter(source[first.start..last.start + last.text.len()].split_whitespace()).join(" ")
}
