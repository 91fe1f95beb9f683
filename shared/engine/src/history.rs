//! What a step did, in the form that is stored for ever, and the rows that it folds into.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Status, TokenId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HistoryEvent(Event);

/// Each variant is told apart by the shape of its JSON.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Event {
    /// `"id"`: started and completed in this step.
    Passed(Arc<str>),
    /// `["id"]`: started and cancelled in this step.
    Aborted(Arc<str>),
    /// `["id",7]`, or `["id",7,1]` for a user task.
    Opened { element: Arc<str>, token: TokenId, is_task: bool },
    /// `7`
    Completed(TokenId),
    /// `-7`
    Cancelled(TokenId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActivityStatus {
    Active,
    Completed,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Activity {
    pub activity_id: Arc<str>,
    pub status: ActivityStatus,
    pub start: Timestamp,
    pub end: Option<Timestamp>,
    /// For a user task, the id that named it.
    pub token: Option<TokenId>,
}

/// Folds an instance's steps, oldest first, into one row per activity in the order in which they started.
pub fn activities(steps: impl IntoIterator<Item = (Timestamp, Vec<HistoryEvent>)>) -> Vec<Activity> {
    let mut rows: Vec<Activity> = Vec::new();
    let mut open = HashMap::new();
    for (time, events) in steps {
        for HistoryEvent(event) in events {
            let status = match event {
                Event::Opened { .. } => ActivityStatus::Active,
                Event::Passed(_) | Event::Completed(_) => ActivityStatus::Completed,
                Event::Aborted(_) | Event::Cancelled(_) => ActivityStatus::Cancelled,
            };
            let row = |activity_id, end, token| Activity { activity_id, status, start: time, end, token };
            match event {
                Event::Passed(element) | Event::Aborted(element) => rows.push(row(element, Some(time), None)),
                Event::Opened { element, token, is_task } => {
                    open.insert(token, rows.len());
                    rows.push(row(element, None, is_task.then_some(token)));
                }
                Event::Completed(token) | Event::Cancelled(token) => {
                    if let Some(row) = open.remove(&token).and_then(|index| rows.get_mut(index)) {
                        (row.status, row.end) = (status, Some(time));
                    }
                }
            }
        }
    }
    rows
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Completed,
    Cancelled,
}

impl Ending {
    pub(crate) fn status(self) -> Status {
        match self {
            Self::Completed => Status::Completed,
            Self::Cancelled => Status::Cancelled,
        }
    }
}

/// Collects the events of one step.
#[derive(Default)]
pub(crate) struct Recorder {
    events: Vec<HistoryEvent>,
    /// Where each token that this step opened has its event. Sorted by token.
    opened: Vec<(TokenId, usize)>,
}

impl Recorder {
    pub(crate) fn new() -> Self {
        // Enough for most steps to allocate once.
        Self { events: Vec::with_capacity(16), opened: Vec::new() }
    }

    pub(crate) fn pass(&mut self, element: &Arc<str>) {
        self.events.push(HistoryEvent(Event::Passed(element.clone())));
    }

    pub(crate) fn open(&mut self, element: &Arc<str>, token: TokenId, is_task: bool) {
        // It comes last, unless it is a stage, which has its token before it starts.
        self.opened.insert(self.opened.partition_point(|(other, _)| *other < token), (token, self.events.len()));
        self.events.push(HistoryEvent(Event::Opened { element: element.clone(), token, is_task }));
    }

    pub(crate) fn close(&mut self, element: &Arc<str>, token: TokenId, ending: Ending) {
        let opened_now = self.opened.binary_search_by_key(&token, |(token, _)| *token).map(|at| self.opened[at].1);
        match (opened_now, ending) {
            (Ok(index), Ending::Completed) => self.events[index].0 = Event::Passed(element.clone()),
            (Ok(index), Ending::Cancelled) => self.events[index].0 = Event::Aborted(element.clone()),
            (Err(_), Ending::Completed) => self.events.push(HistoryEvent(Event::Completed(token))),
            (Err(_), Ending::Cancelled) => self.events.push(HistoryEvent(Event::Cancelled(token))),
        }
    }

    pub(crate) fn finish(self) -> Vec<HistoryEvent> {
        self.events
    }
}

impl Serialize for HistoryEvent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Event::Passed(element) => element.serialize(serializer),
            Event::Aborted(element) => [element].serialize(serializer),
            Event::Opened { element, token, is_task: false } => (element, token).serialize(serializer),
            Event::Opened { element, token, is_task: true } => (element, token, 1).serialize(serializer),
            Event::Completed(token) => token.serialize(serializer),
            Event::Cancelled(token) => (-i64::from(token.0)).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for HistoryEvent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EventVisitor).map(Self)
    }
}

struct EventVisitor;

impl<'de> Visitor<'de> for EventVisitor {
    type Value = Event;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a history event")
    }

    fn visit_str<E: de::Error>(self, element: &str) -> Result<Event, E> {
        Ok(Event::Passed(element.into()))
    }

    fn visit_u64<E: de::Error>(self, token: u64) -> Result<Event, E> {
        self.visit_i64(token.try_into().map_err(E::custom)?)
    }

    fn visit_i64<E: de::Error>(self, signed: i64) -> Result<Event, E> {
        let token = TokenId(signed.unsigned_abs().try_into().map_err(E::custom)?);
        Ok(if signed < 0 { Event::Cancelled(token) } else { Event::Completed(token) })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Event, A::Error> {
        let element = items.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        Ok(match items.next_element()? {
            None => Event::Aborted(element),
            Some(token) => Event::Opened { element, token, is_task: items.next_element::<u8>()?.is_some() },
        })
    }
}
