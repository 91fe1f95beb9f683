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

/// Such as a CNPJ with a leading zero, or a 44-digit invoice key.
fn loses_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
        && (text.len() > EXACT_DIGITS || text.len() > 1 && text.starts_with('0'))
}
