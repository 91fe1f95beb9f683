//! The layout of keys. A partition is `/<scope>/<mark><name>/<parts>`, where the scope is a tenant's id or `_`.

use esteira_core::{KeyPart, TenantId};
use serde::{Deserialize, Serialize};

use crate::ports::Key;

/// The sort key of a row that has a partition to itself.
const ONLY_ROW: &str = "-";

/// Whose rows these are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Scope(pub Option<TenantId>);

/// What a partition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Mark {
    Record = b':',
    List = b'@',
    ListCounter = b'#',
    Sequence = b'+',
    Tally = b'~',
    Work = b'!',
}

impl Scope {
    pub const PLATFORM: Self = Self(None);

    pub fn partition(self, mark: Mark, name: &str, parts: &(impl KeyPart + ?Sized)) -> String {
        let mut key = String::with_capacity(128);
        self.push_to(&mut key);
        key.push('/');
        key.push(char::from(mark as u8));
        key.push_str(name);
        parts.push_to(&mut key);
        key
    }

    pub fn lone_key(self, mark: Mark, name: &str, parts: &(impl KeyPart + ?Sized)) -> Key {
        Key { partition: self.partition(mark, name, parts), sort: ONLY_ROW.to_owned() }
    }
}

impl KeyPart for Scope {
    fn push_to(&self, key: &mut String) {
        match self.0 {
            Some(tenant) => tenant.push_to(key),
            None => key.push_str("/_"),
        }
    }
}

/// The scope and name of a partition that has this mark.
pub(crate) fn parse(partition: &str, mark: Mark) -> Option<(Scope, &str)> {
    let mut segments = partition.split('/').skip(1);
    let scope = Scope(segments.next()?.parse().ok().map(TenantId));
    Some((scope, segments.next()?.strip_prefix(char::from(mark as u8))?))
}

/// The partition that counts the rows of a list's partition.
pub(crate) fn counter_of(list_partition: &str) -> String {
    list_partition.replacen(char::from(Mark::List as u8), "#", 1)
}
