//! Splits FEEL into tokens. A name may span several of them, which the parser decides.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Word,
    Number,
    /// With its quotes.
    Text,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start_matches(is_space);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (None, comment.find("*/").ok_or("falta fechar o comentário")? + 4)
        } else if first == '"' {
            (Some(Kind::Text), text_length(rest).ok_or("falta fechar as aspas")?)
        } else if let length @ 1.. = number_length(rest) {
            (Some(Kind::Number), length)
        } else if is_name_part(first) {
            (Some(Kind::Word), rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()))
        } else {
            let is_pair = ["..", "**", "<=", ">=", "!=", "->"].iter().any(|pair| rest.starts_with(pair));
            (Some(Kind::Symbol), if is_pair { 2 } else { first.len_utf8() })
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], start: source.len() - rest.len() }));
        rest = rest[length..].trim_start_matches(is_space);
    }
    Ok(tokens)
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}')
}

/// Curly quotes and dashes are left out, so that a cell pasted from a word processor is an error and not a name.
fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '?' | '\u{300}'..='\u{36F}' | '\u{10000}'..)
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| text.bytes().skip(from).take_while(u8::is_ascii_digit).count();
    let mut length = digits(0);
    if text[length..].starts_with('.') && digits(length + 1) > 0 {
        length += 1 + digits(length + 1);
    }
    if length > 0 && text[length..].starts_with(['e', 'E']) {
        let start = length + 1 + usize::from(text[length + 1..].starts_with(['+', '-']));
        if digits(start) > 0 {
            length = start + digits(start);
        }
    }
    length
}

fn text_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    Some(text.bytes().skip(1).position(closes)? + 2)
}

/// What a quoted text says. An unknown escape stays as written, for the sake of patterns such as `"\d"`.
pub(crate) fn unquote(quoted: &str) -> Option<String> {
    let mut rest = quoted.get(1..quoted.len() - 1)?;
    let mut units = Vec::new();
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let code = |digits| u32::from_str_radix(after.get(1..=digits)?, 16).ok();
        let (code, length) = match after.chars().next()? {
            'u' => (code(4)?, 5),
            'U' => (code(6)?, 7),
            'n' => (10, 1),
            'r' => (13, 1),
            't' => (9, 1),
            c @ ('"' | '\'' | '\\') => (c.into(), 1),
            _ => ('\\'.into(), 0),
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
        rest = &after[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).ok()
}
