//! Validated input, the rules that several features share, and garde's messages in Portuguese.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Deref;

use garde::i18n::{I18n, InvalidCreditCard, InvalidEmail, InvalidPhoneNumber, InvalidUrl, IpKind, with_i18n};

use crate::{Error, FieldError, Result};

const MOST_FIELD_ERRORS: usize = 20;

/// Input that has passed its rules. Use cases ask for it, so every transport validates alike.
pub struct Valid<T>(T);

impl<T: garde::Validate<Context = ()>> Valid<T> {
    /// Fields are named as in Rust; a transport renames them to its own case.
    pub fn new(value: T) -> Result<Self> {
        let Err(report) = with_i18n(Portuguese, || value.validate()) else {
            return Ok(Self(value));
        };
        let named = |(path, error): &(garde::Path, garde::Error)| FieldError {
            field: path.to_string(),
            message: error.to_string(),
        };
        Err(Error::invalid_fields(report.iter().take(MOST_FIELD_ERRORS).map(named).collect()))
    }
}

impl<T> Valid<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Valid<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A custom rule's result.
pub fn ensure(holds: bool, message: &'static str) -> garde::Result {
    if holds { Ok(()) } else { Err(garde::Error::new(message)) }
}

/// A name that people type into addresses: a tenant's slug, a bot's key.
pub fn slug(text: &str, _: &()) -> garde::Result {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
    ensure(
        (1..=64).contains(&text.len()) && text.bytes().all(allowed),
        "use de 1 a 64 letras minúsculas, dígitos, hífens ou sublinhados",
    )
}

/// A name that people read.
pub fn name(text: &str, _: &()) -> garde::Result {
    ensure(!text.trim().is_empty(), "não pode ficar em branco")?;
    ensure(text.chars().count() <= 255, "o tamanho máximo é 255")
}

pub fn email(text: &str, _: &()) -> garde::Result {
    let dotted = |text: &str, symbols: &str| {
        text.split('.').all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || symbols.contains(c)))
    };
    let is_host = |host: &str| dotted(host, "-") && host.split('.').all(|label| label.trim_matches('-') == label);
    let whole =
        text.trim().split_once('@').is_some_and(|(user, host)| dotted(user, "!#$%&'*+-/=?^_`{|}~") && is_host(host));
    ensure(whole && text.len() <= 254, "não é um endereço de e-mail")
}

/// It is signed and sent as a header, so it takes no parameters or spaces.
pub fn media_type(text: &str, _: &()) -> garde::Result {
    let token = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte))
    };
    let whole = text.len() <= 255 && text.split_once('/').is_some_and(|(kind, subtype)| token(kind) && token(subtype));
    ensure(whole, "use um tipo como application/pdf")
}

pub fn time_zone(name: &str, _: &()) -> garde::Result {
    ensure(
        jiff::tz::TimeZone::get(name).is_ok_and(|zone| !zone.is_unknown()),
        "não é um fuso horário IANA, como America/Sao_Paulo",
    )
}

struct Portuguese;

type Message = Cow<'static, str>;

impl I18n for Portuguese {
    fn length_lower_than(&self, min: usize) -> Message {
        format!("o tamanho mínimo é {min}").into()
    }
    fn length_greater_than(&self, max: usize) -> Message {
        format!("o tamanho máximo é {max}").into()
    }
    fn range_lower_than(&self, min: &dyn Display) -> Message {
        format!("o valor mínimo é {min}").into()
    }
    fn range_greater_than(&self, max: &dyn Display) -> Message {
        format!("o valor máximo é {max}").into()
    }
    fn credit_card_invalid(&self, _: InvalidCreditCard) -> Message {
        "não é um número de cartão".into()
    }
    fn pattern_no_match(&self, pattern: &dyn Display) -> Message {
        format!("deve seguir o padrão {pattern}").into()
    }
    fn contains_missing(&self, pattern: &dyn Display) -> Message {
        format!("deve conter {pattern}").into()
    }
    fn url_invalid(&self, _: InvalidUrl) -> Message {
        "não é uma URL".into()
    }
    fn prefix_missing(&self, pattern: &dyn Display) -> Message {
        format!("deve começar com {pattern}").into()
    }
    fn suffix_missing(&self, pattern: &dyn Display) -> Message {
        format!("deve terminar com {pattern}").into()
    }
    fn phone_number_invalid(&self, _: InvalidPhoneNumber) -> Message {
        "não é um telefone".into()
    }
    fn ip_invalid(&self, _: IpKind) -> Message {
        "não é um endereço IP".into()
    }
    fn matches_field_mismatch(&self, field: &dyn Display) -> Message {
        format!("deve ser igual a {field}").into()
    }
    fn email_invalid(&self, _: InvalidEmail) -> Message {
        "não é um endereço de e-mail".into()
    }
    fn ascii_invalid(&self) -> Message {
        "deve ter apenas caracteres ASCII".into()
    }
    fn alphanumeric_invalid(&self) -> Message {
        "deve ter apenas letras e dígitos".into()
    }
    fn required_not_set(&self) -> Message {
        "é obrigatório".into()
    }
}
