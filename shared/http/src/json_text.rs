//! From a request's bytes to its typed value, with errors that name the field.

use esteira_core::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// serde_json reads 128 levels, and users' data must still be readable once it is nested in a record.
const DEEPEST: i32 = 64;

/// serde_json takes an object whose first key begins like this for a number or raw text. Keys are stored sorted, so
/// such data could be accepted and then never read again.
const RESERVED: &str = "$serde_json::private::";

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    check_storable(bytes)?;
    parse_outline(bytes)
}

/// For a type that keeps users' data as raw parts, each of which goes through `parse` by itself.
pub fn parse_outline<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // Windows tools start their UTF-8 with a byte order mark.
    let json = match bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes) {
        json if json.trim_ascii().is_empty() => b"{}",
        json => json,
    };
    // serde would also fill a struct from an array, by position.
    match serde_json::from_slice(json) {
        Ok(value) if json.trim_ascii_start().starts_with(b"{") => Ok(value),
        _ => Err(explain::<T>(json)),
    }
}

/// Python writes `NaN` and `Infinity`, which are not JSON.
pub fn nulling_non_finite(json: &[u8]) -> Vec<u8> {
    let (mut mended, mut copied) = (Vec::with_capacity(json.len()), 0);
    for (at, _) in outside_strings(json) {
        let words: [&[u8]; 3] = [b"NaN", b"-Infinity", b"Infinity"];
        if let Some(word) = words.iter().find(|word| at >= copied && json[at..].starts_with(word)) {
            mended.extend_from_slice(&json[copied..at]);
            mended.extend_from_slice(b"null");
            copied = at + word.len();
        }
    }
    mended.extend_from_slice(&json[copied..]);
    mended
}

/// Parse again, slowly, to say what is wrong and where.
fn explain<T: DeserializeOwned>(json: &[u8]) -> Error {
    let malformed = |cause| Error::new(ErrorKind::Malformed, "invalid_json", format!("JSON inválido: {cause}"));
    if let Err(error) = serde_json::from_slice::<IgnoredAny>(json) {
        return malformed(error.to_string());
    }
    let not_an_object = || Error::invalid("validation_failed", "O corpo deve ser um objeto JSON.");
    let Err(error) = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(json)) else {
        return not_an_object();
    };
    let (path, cause) = (error.path().to_string(), error.inner().to_string());
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    let missing = cause.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`'));
    // A cause quotes the offending value, which may be long.
    let cause: String = cause.chars().take(300).collect();
    match (missing, path.as_str()) {
        _ if error.inner().is_syntax() => malformed(format!("{cause} em {path}")),
        _ if !json.trim_ascii_start().starts_with(b"{") => not_an_object(),
        _ if cause.starts_with("unknown field") => {
            Error::invalid("unknown_field", format!("Campo desconhecido: {path}."))
        }
        (Some(field), ".") => Error::invalid_field(field, "é obrigatório"),
        (Some(field), _) => Error::invalid_field(format!("{path}.{field}"), "é obrigatório"),
        (None, _) => Error::invalid_field(path, format!("valor inválido ({cause})")),
    }
}

fn check_storable(json: &[u8]) -> Result<()> {
    let mut depth = 0;
    for (at, byte) in outside_strings(json) {
        match byte {
            b'[' | b'{' if depth == DEEPEST => {
                return Err(Error::invalid(
                    "nested_too_deep",
                    format!("O JSON passa de {DEEPEST} níveis de aninhamento."),
                ));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' if is_reserved(&json[at..]) => {
                return Err(Error::invalid(
                    "reserved_text",
                    format!("Textos que começam com {RESERVED} são reservados."),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_reserved(string: &[u8]) -> bool {
    (string.starts_with(b"\"$") || string.starts_with(br#""\u0024"#))
        && String::deserialize(&mut serde_json::Deserializer::from_slice(string))
            .is_ok_and(|text| text.starts_with(RESERVED))
}

/// Every byte but those of strings, of which it gives only the opening quote.
fn outside_strings(json: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let (mut inside, mut escaped) = (false, false);
    json.iter().copied().enumerate().filter(move |&(_, byte)| {
        let was_inside = inside;
        inside ^= byte == b'"' && !escaped;
        escaped = inside && byte == b'\\' && !escaped;
        !was_inside
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn non_finite_numbers_become_null_but_text_is_left_alone() {
        let mended = nulling_non_finite(br#"{"a":[NaN,-Infinity,Infinity],"b":"NaN \" Infinity \\","c":NaN}"#);
        assert_eq!(String::from_utf8(mended).unwrap(), r#"{"a":[null,null,null],"b":"NaN \" Infinity \\","c":null}"#);
    }

    #[test]
    fn brackets_in_text_are_not_nesting() {
        assert!(check_storable(format!(r#"{{"a":"{}"}}"#, "[".repeat(100)).as_bytes()).is_ok());
        assert_eq!(check_storable("[".repeat(65).as_bytes()).unwrap_err().code, "nested_too_deep");
    }

    #[test]
    fn serde_jsons_own_keys_are_refused_however_they_are_spelled() {
        for key in ["$serde_json::private::Number", r"\u0024serde\u005fjson::private::RawValue"] {
            let json = format!(r#"{{"a": {{"b": 1, "{key}": "x"}}}}"#);
            assert_eq!(parse::<serde_json::Value>(json.as_bytes()).unwrap_err().code, "reserved_text");
        }
        assert!(check_storable(br#"{"$ref": "R$serde_json::private::"}"#).is_ok());
    }
}
