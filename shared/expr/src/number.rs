//! Numbers as written: compared exactly at any length, and computed on when they fit a decimal.

use std::cmp::Ordering;

use rust_decimal::Decimal;
use serde_json::{Number, Value};

use crate::coerce::to_numeral;
use crate::error::{Error, excerpt};

/// The parts of `-12.50e3`.
#[derive(Clone, Copy)]
pub(crate) struct Numeral<'a> {
    text: &'a str,
    negative: bool,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    exponent: i64,
}

impl<'a> Numeral<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse().ok()?),
            None => (unsigned, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let valid =
            whole.len() + fraction.len() > 0 && whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit());
        let negative = text.starts_with('-');
        valid.then(|| Self { text, negative, whole: whole.trim_start_matches('0'), fraction, exponent })
    }

    fn digits(self) -> impl Iterator<Item = u8> + 'a {
        self.whole.bytes().chain(self.fraction.bytes()).skip_while(|digit| *digit == b'0')
    }

    /// The power of ten by which `digits`, read as an integer, is divided.
    fn scale(self) -> i128 {
        self.fraction.len() as i128 - i128::from(self.exponent)
    }

    pub(crate) fn compare(self, other: Self) -> Ordering {
        let (length, other_length) = (self.digits().count(), other.digits().count());
        let sign = |numeral: Self, length| if length == 0 { 0 } else { 1 - 2 * i8::from(numeral.negative) };
        let signs = sign(self, length).cmp(&sign(other, other_length));
        if signs.is_ne() || length == 0 {
            return signs;
        }
        let padded = |numeral: Self| numeral.digits().chain(std::iter::repeat(b'0')).take(length.max(other_length));
        let magnitudes = (length as i128 - self.scale())
            .cmp(&(other_length as i128 - other.scale()))
            .then_with(|| padded(self).cmp(padded(other)));
        if self.negative { magnitudes.reverse() } else { magnitudes }
    }

    /// Fails rather than rounds: a long number is usually a key, and a rounded key is a wrong one.
    pub(crate) fn decimal(self) -> Result<Decimal, Error> {
        let exact = || {
            let digits = self.digits().try_fold(0_i128, |n, d| n.checked_mul(10)?.checked_add((d - b'0').into()))?;
            let shift = 10_i128.checked_pow(u32::try_from((-self.scale()).max(0)).ok()?)?;
            let mantissa = digits.checked_mul(if self.negative { -shift } else { shift })?;
            Decimal::try_from_i128_with_scale(mantissa, u32::try_from(self.scale().max(0)).ok()?).ok()
        };
        exact().ok_or_else(|| {
            Error::failed(format!("o número {} é longo demais para cálculos (até 28 dígitos)", excerpt(self.text)))
        })
    }
}

/// A literal such as `007`, `.5` or `1.`, which JSON would write otherwise.
pub fn literal(text: &str) -> Option<Value> {
    let Numeral { whole, fraction, exponent, .. } = Numeral::parse(text)?;
    let mut json = if whole.is_empty() { "0" } else { whole }.to_owned();
    if !fraction.is_empty() {
        json += &format!(".{fraction}");
    }
    if exponent != 0 {
        json += &format!("e{exponent}");
    }
    json.parse().ok().map(Value::Number)
}

/// `None` if a decimal cannot hold all of its digits.
pub fn exact(number: &Number) -> Option<Decimal> {
    Numeral::parse(number.as_str())?.decimal().ok()
}

pub fn compare(left: &Value, right: &Value) -> Result<Ordering, Error> {
    if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        return Ok(left.cmp(&right));
    }
    Ok(to_numeral(left)?.compare(to_numeral(right)?))
}

pub fn to_value(mut decimal: Decimal) -> Result<Value, Error> {
    if decimal.is_zero() {
        decimal.set_sign_positive(true);
    }
    decimal.to_string().parse().map(Value::Number).map_err(|_| out_of_range())
}

pub(crate) fn out_of_range() -> Error {
    Error::failed("o resultado do cálculo passa de 28 dígitos")
}
