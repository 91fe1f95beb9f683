//! Which issue an event belongs to, and what that issue is called.

use super::EventPayload;
use super::event::EventException;
use super::mask::mask;
use crate::text::{Label, or_empty};

const FRAMES: usize = 5;

/// Events of one bot share an issue when these parts are equal. A change here splits every issue that exists.
pub fn group(event: &EventPayload, level: &str) -> Vec<String> {
    let owned = |parts: [&str; 2]| parts.map(str::to_owned);
    if let Some(fingerprint) = event.fingerprint.as_ref().filter(|parts| !parts.is_empty()) {
        return [&["fingerprint".to_owned()], &fingerprint[..]].concat();
    }
    let message = || mask(or_empty(&event.message));
    match &event.exception {
        Some(exception) if exception.own_frames().next().is_some() => {
            let places = exception.own_frames().take(FRAMES);
            let places = places.flat_map(|frame| owned([or_empty(&frame.filename), or_empty(&frame.function)]));
            owned(["stack", or_empty(&exception.kind)]).into_iter().chain(places).collect()
        }
        Some(EventException { kind, value, .. }) => {
            [owned(["exception", or_empty(kind)]), [mask(or_empty(value)), message()]].concat()
        }
        None => vec!["message".to_owned(), level.to_owned(), message()],
    }
}

pub fn title(event: &EventPayload) -> String {
    let exception = event.exception.as_ref();
    let (kind, value) = exception.map_or(("", ""), |exception| (or_empty(&exception.kind), or_empty(&exception.value)));
    let lines = value.lines().chain(or_empty(&event.message).lines());
    let title = match (kind, lines.map(str::trim).find(|line| !line.is_empty())) {
        ("", line) => line.unwrap_or("Evento sem mensagem").to_owned(),
        (kind, None) => kind.to_owned(),
        (kind, Some(line)) => format!("{kind}: {line}"),
    };
    Label::new(title).0
}

/// The innermost place in the bot's own code.
pub fn culprit(event: &EventPayload) -> Option<String> {
    let frame = event.exception.as_ref()?.own_frames().next()?;
    Some(Label::new(format!("{} ({})", or_empty(&frame.function), or_empty(&frame.filename))).0)
}
