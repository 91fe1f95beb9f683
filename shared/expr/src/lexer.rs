//! Splits the inside of `${...}` into tokens.

use serde_json::Value;

use crate::error::{Error, excerpt};
use crate::number;

#[derive(Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Literal(Value),
    Name(&'a str),
    /// Punctuation or an operator. A word form such as `and` arrives as its symbol.
    Symbol(&'static str),
}

/// Longest first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", ".", ",", "(", ")", "[", "]",
    "{", "}",
];

/// Takes tokens off `rest`, up to and including the brace that closes the expression.
pub(crate) fn tokens<'a>(rest: &mut &'a str) -> Result<Vec<Token<'a>>, Error> {
    let mut tokens = Vec::new();
    let mut open = 1_usize;
    while open > 0 {
        let token = next(rest)?;
        match token {
            Token::Symbol("{") => open += 1,
            Token::Symbol("}") => open -= 1,
            _ => {}
        }
        tokens.push(token);
    }
    Ok(tokens)
}

fn next<'a>(rest: &mut &'a str) -> Result<Token<'a>, Error> {
    *rest = rest.trim_start();
    let mut chars = rest.chars();
    let first = chars.next().ok_or_else(|| Error::syntax("falta fechar a expressão com '}'"))?;
    if first.is_ascii_digit() || (first == '.' && chars.next().is_some_and(|c| c.is_ascii_digit())) {
        return numeral(rest);
    }
    if first == '\'' || first == '"' {
        return string(rest, first);
    }
    if is_name_part(first) {
        return Ok(word(take(rest, rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()))));
    }
    let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
    let symbol = symbol.ok_or_else(|| Error::syntax(format!("caractere inesperado '{first}'")))?;
    take(rest, symbol.len());
    Ok(Token::Symbol(symbol))
}

fn take<'a>(rest: &mut &'a str, length: usize) -> &'a str {
    let (taken, left) = rest.split_at(length);
    *rest = left;
    taken
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn word(word: &str) -> Token<'_> {
    Token::Symbol(match word {
        "true" => return Token::Literal(true.into()),
        "false" => return Token::Literal(false.into()),
        "null" => return Token::Literal(Value::Null),
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "eq" => "==",
        "ne" => "!=",
        "lt" => "<",
        "le" => "<=",
        "gt" => ">",
        "ge" => ">=",
        "div" => "/",
        "mod" => "%",
        "empty" => "empty",
        name => return Token::Name(name),
    })
}

fn numeral<'a>(rest: &mut &'a str) -> Result<Token<'a>, Error> {
    let bytes = rest.as_bytes();
    let digits_end = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_end(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits_end(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        // Without digits the `e` starts a word, as in `1eq 1`.
        if digits_end(exponent) > exponent {
            end = digits_end(exponent);
        }
    }
    let text = take(rest, end);
    let value = number::literal(text).ok_or_else(|| Error::syntax(format!("número inválido '{}'", excerpt(text))))?;
    Ok(Token::Literal(value))
}

fn string<'a>(rest: &mut &'a str, quote: char) -> Result<Token<'a>, Error> {
    let mut text = String::new();
    let mut chars = rest[1..].chars();
    loop {
        match chars.next() {
            None => return Err(Error::syntax("falta fechar as aspas de um texto")),
            Some('\\') => match chars.next() {
                Some(escaped @ ('\\' | '\'' | '"')) => text.push(escaped),
                _ => return Err(Error::syntax(r"em um texto, '\' só pode vir antes de aspas ou de outra '\'")),
            },
            Some(c) if c == quote => break,
            Some(c) => text.push(c),
        }
    }
    *rest = chars.as_str();
    Ok(Token::Literal(text.into()))
}
