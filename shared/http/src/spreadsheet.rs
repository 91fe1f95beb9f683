//! CSV for people's spreadsheets, in which users' text stays text.

use esteira_core::{Error, Result};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

/// A spreadsheet keeps this many digits of a number.
const EXACT_DIGITS: usize = 15;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// Commas between cells and a point in numbers.
    #[default]
    Comma,
    /// Semicolons and a decimal comma, as a spreadsheet set to Portuguese expects.
    Semicolon,
}

pub struct Sheet {
    writer: csv::Writer<Vec<u8>>,
    dialect: Dialect,
}

impl Sheet {
    pub fn new(dialect: Dialect) -> Self {
        let mut writer = csv::WriterBuilder::new();
        writer.delimiter(if dialect == Dialect::Semicolon { b';' } else { b',' }).terminator(csv::Terminator::CRLF);
        // Quotes keep a cell whole where the other delimiter is expected. Excel reads UTF-8 only after a byte order mark.
        Self { writer: writer.quote_style(csv::QuoteStyle::Always).from_writer("\u{feff}".into()), dialect }
    }

    pub fn add_row(&mut self, cells: impl IntoIterator<Item = Value>) -> Result<()> {
        let dialect = self.dialect;
        self.writer.write_record(cells.into_iter().map(|value| cell(value, dialect))).map_err(Error::internal)
    }

    /// In bytes, short of the last few rows.
    pub fn size(&self) -> usize {
        self.writer.get_ref().len()
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.writer.into_inner().map_err(Error::internal)
    }
}

/// An apostrophe goes before whatever a spreadsheet would run as a formula, or read as a number and so lose digits of.
fn cell(value: Value, dialect: Dialect) -> String {
    let text = match value {
        Value::Null => return String::new(),
        Value::Number(number) if !loses_digits(number.as_str()) => {
            return number.as_str().replace('.', if dialect == Dialect::Semicolon { "," } else { "." });
        }
        Value::String(text) => text,
        other => other.to_string(),
    };
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula || loses_digits(&text) { format!("'{text}") } else { text }
}

/// Such as a CNPJ with a leading zero, a 44-digit invoice key, or a code that looks like a power of ten.
fn loses_digits(text: &str) -> bool {
    let is_numeric =
        text.starts_with(|first: char| first.is_ascii_digit() || first == '-') && text.parse::<f64>().is_ok();
    let padded = text.starts_with('0') && text.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
    is_numeric
        && (padded || text.contains(['e', 'E']) || text.bytes().filter(u8::is_ascii_digit).count() > EXACT_DIGITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_spreadsheet_would_change_is_marked_as_text() {
        let shown = |json: &str| cell(serde_json::from_str(json).unwrap(), Dialect::Comma);
        for json in ["12345678901234567.89", "-12345678901234567890", r#""1E5""#, r#""007""#] {
            assert_eq!(shown(json), format!("'{}", json.trim_matches('"')));
        }
        for json in ["0.5", "-12", r#""0""#, r#""1E5x""#] {
            assert_eq!(shown(json), json.trim_matches('"'));
        }
    }
}
