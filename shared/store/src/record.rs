use std::ops::{Deref, DerefMut};

use bytes::Bytes;
use esteira_core::KeyPart;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Derived;
use crate::envelope::Header;
use crate::keys::{Mark, Scope};
use crate::ports::{Key, Version};

/// A type that is stored, as JSON, under its id. A field added later needs a serde default.
pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Part of the stored format: never rename it.
    const KIND: &'static str;
    type Id: KeyPart + Send + Sync;

    fn id(&self) -> Self::Id;

    /// Declare the list rows and work rows that exist for as long as the record has this value.
    /// A commit writes the difference between those of the old value and those of the new.
    fn derive(&self, _rows: &mut Derived) {}

    /// When the store may drop it. Such a record stays small and derives nothing, since no commit removes it.
    fn expires_at(&self) -> Option<Timestamp> {
        None
    }
}

/// A record, with what a later commit needs to replace exactly the value that was read.
pub struct Stored<R> {
    record: R,
    pub(crate) scope: Scope,
    /// Absent for a record that is not in the store yet.
    pub(crate) prior: Option<Prior>,
}

pub(crate) struct Prior {
    pub version: Version,
    pub header: Header,
    /// The content of the header's blob.
    pub base: Option<Bytes>,
    /// The stored value's rows, noted just before the first change. Mere reads never pay for them.
    pub derived: Option<Derived>,
}

impl<R: Record> Stored<R> {
    pub(crate) fn new(record: R, scope: Scope, prior: Option<Prior>) -> Self {
        Self { record, scope, prior }
    }

    pub fn into_inner(self) -> R {
        self.record
    }

    pub(crate) fn key(&self) -> Key {
        key_of::<R>(self.scope, &self.record.id())
    }

    pub(crate) fn derived(&self) -> Derived {
        Derived::of(&self.record, self.scope)
    }
}

pub(crate) fn key_of<R: Record>(scope: Scope, id: &R::Id) -> Key {
    scope.lone_key(Mark::Record, R::KIND, id)
}

impl<R> Deref for Stored<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.record
    }
}

impl<R: Record> DerefMut for Stored<R> {
    fn deref_mut(&mut self) -> &mut R {
        if let Some(prior) = &mut self.prior {
            prior.derived.get_or_insert_with(|| Derived::of(&self.record, self.scope));
        }
        &mut self.record
    }
}
