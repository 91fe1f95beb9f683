//! Checks that every list, counter and declared work row agrees with the records, on a store at rest.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use esteira_core::Result;

use crate::envelope::decode;
use crate::format::Format;
use crate::keys::{self, Mark, Scope};
use crate::outbox::{Cursor, Outbox};
use crate::ports::{Item, Key};
use crate::work::row::is_work;
use crate::{Derived, Record, Storage};

type Derive = fn(&[u8], Scope) -> Result<Derived>;

/// Knows how to read each kind of record.
pub struct Audit {
    kinds: HashMap<&'static str, Derive>,
}

impl Default for Audit {
    fn default() -> Self {
        Self { kinds: HashMap::new() }.knowing::<Format>().knowing::<Outbox>().knowing::<Cursor>()
    }
}

#[derive(Default)]
struct Ledger {
    expected: BTreeMap<Key, Bytes>,
    found: BTreeMap<Key, Bytes>,
    /// What each counter holds, less the rows that it should count.
    surplus: BTreeMap<String, i64>,
    problems: Vec<String>,
}

impl Audit {
    pub fn knowing<R: Record>(mut self) -> Self {
        self.kinds.insert(R::KIND, |json, scope| Ok(Derived::of(&decode::<R>(json)?, scope)));
        self
    }

    /// One line for each disagreement.
    pub async fn run(&self, storage: &Storage) -> Result<Vec<String>> {
        let mut ledger = Ledger::default();
        let mut after = None;
        loop {
            let page = storage.0.store.scan(after.as_ref()).await?;
            after = page.rows.last().map(|(key, _)| key.clone());
            for (key, item) in page.rows {
                self.enter(storage, key, item, &mut ledger).await?;
            }
            if !page.more || after.is_none() {
                return Ok(ledger.close());
            }
        }
    }

    async fn enter(&self, storage: &Storage, key: Key, item: Item, ledger: &mut Ledger) -> Result<()> {
        if let Some((scope, kind)) = keys::parse(&key.partition, Mark::Record) {
            let Some(derive) = self.kinds.get(kind) else {
                ledger.problems.push(format!("record of an unknown kind: {}", key.partition));
                return Ok(());
            };
            let (_, _, json) = storage.scoped(scope).open(item.value).await?;
            for (key, row) in derive(&json, scope)?.rows {
                if row.counted {
                    *ledger.surplus.entry(keys::counter_of(&key.partition)).or_default() -= 1;
                }
                ledger.expected.insert(key, row.value);
            }
        } else if keys::parse(&key.partition, Mark::ListCounter).is_some() {
            *ledger.surplus.entry(key.partition).or_default() += item.count;
        } else if keys::parse(&key.partition, Mark::List).is_some() || is_work(&key) {
            ledger.found.insert(key, item.value);
        }
        Ok(())
    }
}

impl Ledger {
    fn close(mut self) -> Vec<String> {
        let named = |key: &Key| format!("{} {}", key.partition, key.sort);
        for (key, expected) in &self.expected {
            match self.found.remove(key) {
                None => self.problems.push(format!("missing row: {}", named(key))),
                // A lease changes a work row's value.
                Some(found) if found != expected && !is_work(key) => {
                    self.problems.push(format!("stale row: {}", named(key)));
                }
                Some(_) => {}
            }
        }
        let strays = self.found.keys().filter(|key| !is_work(key));
        self.problems.extend(strays.map(|key| format!("row without a record: {}", named(key))));
        let wrong = self.surplus.iter().filter(|(_, surplus)| **surplus != 0);
        self.problems.extend(wrong.map(|(counter, surplus)| format!("counter off by {surplus}: {counter}")));
        self.problems
    }
}
