use std::collections::BTreeMap;

use bytes::Bytes;
use esteira_core::KeyPart;
use jiff::Timestamp;
use serde::Serialize;

use crate::envelope::encode;
use crate::keys::Scope;
use crate::ports::Key;
use crate::work::{Work, row};
use crate::{List, Record};

/// The rows that follow from one value of a record.
#[derive(Clone)]
pub struct Derived {
    scope: Scope,
    pub(crate) rows: BTreeMap<Key, DerivedRow>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct DerivedRow {
    pub value: Bytes,
    /// It is in a list that keeps a count.
    pub counted: bool,
}

impl Derived {
    pub(crate) fn none(scope: Scope) -> Self {
        Self { scope, rows: BTreeMap::new() }
    }

    pub(crate) fn of(record: &impl Record, scope: Scope) -> Self {
        let mut derived = Self::none(scope);
        record.derive(&mut derived);
        derived
    }

    /// Appear as `row` in each of `lists`, at the position `sort`, which no other record may share.
    pub fn list<Row: Serialize>(&mut self, lists: impl IntoIterator<Item = List<Row>>, sort: impl KeyPart, row: &Row) {
        let (sort, value) = (sort.to_key(), encode(row));
        for list in lists {
            let key = Key { partition: list.partition(self.scope), sort: sort.clone() };
            self.rows.insert(key, DerivedRow { value: value.clone(), counted: list.counted });
        }
    }

    /// Have `work` done at `due`. Its handler must change the record so that it no longer declares this row.
    pub fn work<W: Work>(&mut self, due: Timestamp, work: &W) {
        let (key, value) = row::declared(self.scope, due, work);
        self.rows.insert(key, DerivedRow { value, counted: false });
    }
}
