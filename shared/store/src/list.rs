//! Lists: index rows that records declare, and the ways to read them.

use std::marker::PhantomData;
use std::ops::ControlFlow;

use esteira_core::{KeyPart, Result};
use futures_util::future::try_join_all;
use serde::de::DeserializeOwned;

use crate::envelope::decode;
use crate::keys::{self, Mark, Scope};
use crate::ports::{Item, Query};
use crate::scan::{Merged, Scan};
use crate::{Db, Page, PageRequest, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// A family of lists whose rows are `Row`. Its name is part of the stored format.
pub struct Index<Row> {
    name: &'static str,
    counted: bool,
    row: PhantomData<fn() -> Row>,
}

impl<Row> Index<Row> {
    /// Lists that keep their length, as `Db::page` needs.
    pub const fn counted(name: &'static str) -> Self {
        Self { name, counted: true, row: PhantomData }
    }

    pub const fn uncounted(name: &'static str) -> Self {
        Self { name, counted: false, row: PhantomData }
    }

    /// The list that belongs to `owner`, which is `()` in a family of one.
    pub fn of(&self, owner: impl KeyPart) -> List<Row> {
        List { name: self.name, owner: owner.to_key(), counted: self.counted, row: PhantomData }
    }
}

pub struct List<Row> {
    name: &'static str,
    owner: String,
    pub(crate) counted: bool,
    row: PhantomData<fn() -> Row>,
}

impl<Row> List<Row> {
    pub(crate) fn partition(&self, scope: Scope) -> String {
        scope.partition(Mark::List, self.name, &()) + &self.owner
    }
}

impl Db {
    /// One page of counted lists that share no row, merged. `sorted_by` names the field that they are sorted by.
    pub async fn page<Row: DeserializeOwned>(
        &self,
        lists: &[List<Row>],
        sorted_by: &str,
        request: &PageRequest,
    ) -> Result<Page<Row>> {
        let (order, after) = (request.order(sorted_by)?, request.cursor()?);
        let total = try_join_all(lists.iter().map(|list| self.count(list))).await?.into_iter().sum();
        let skip = if after.is_some() { 0 } else { request.offset() };
        let mut found = Vec::new();
        if skip < total {
            found = self.merged(lists, order, after, skip + request.size()).window(skip, request.size()).await?;
        }
        page(&found, total, request)
    }

    /// The same for only the rows that pass `keep`. To count those, it reads the lists to their end.
    pub async fn page_where<Row: DeserializeOwned>(
        &self,
        lists: &[List<Row>],
        sorted_by: &str,
        request: &PageRequest,
        keep: impl Fn(&Row) -> bool,
    ) -> Result<Page<Row>> {
        let (order, after) = (request.order(sorted_by)?, request.cursor()?);
        let (mut merged, mut found, mut total) = (self.merged(lists, order, None, usize::MAX), Vec::new(), 0);
        while let Some((sort, item)) = merged.next().await? {
            if keep(&decode(&item.value)?) {
                let reached = match (&after, order) {
                    (Some(after), Order::Ascending) => sort > *after,
                    (Some(after), Order::Descending) => sort < *after,
                    (None, _) => total >= request.offset(),
                };
                total += 1;
                if reached && found.len() < request.size() {
                    found.push((sort, item));
                }
            }
        }
        page(&found, total, request)
    }

    /// The same for lists of ids, with each id replaced by its record.
    pub async fn page_of<R>(&self, lists: &[List<R::Id>], sorted_by: &str, request: &PageRequest) -> Result<Page<R>>
    where
        R: Record<Id: DeserializeOwned>,
    {
        self.records_of(self.page(lists, sorted_by, request).await?).await
    }

    /// A page of ids, with each replaced by its record.
    pub async fn records_of<R: Record>(&self, ids: Page<R::Id>) -> Result<Page<R>> {
        let records = self.existing(&ids.content).await?;
        Ok(ids.holding(records))
    }

    /// Up to `take` rows of the merged lists, past the first `skip`. A row that is in several lists counts once.
    pub async fn rows<Row: DeserializeOwned>(
        &self,
        lists: &[List<Row>],
        order: Order,
        skip: usize,
        take: usize,
    ) -> Result<Vec<Row>> {
        rows(&self.merged(lists, order, None, skip.saturating_add(take)).window(skip, take).await?)
    }

    /// The same for only the rows that `judge` keeps. It reads on until it has enough, or `judge` breaks off.
    pub async fn rows_where<Row: DeserializeOwned>(
        &self,
        lists: &[List<Row>],
        order: Order,
        mut skip: usize,
        take: usize,
        judge: impl Fn(&Row) -> ControlFlow<(), bool>,
    ) -> Result<Vec<Row>> {
        let (mut merged, mut found) = (self.merged(lists, order, None, usize::MAX), Vec::new());
        while found.len() < take
            && let Some((_, item)) = merged.next().await?
        {
            let row = decode(&item.value)?;
            match judge(&row) {
                ControlFlow::Break(()) => break,
                ControlFlow::Continue(false) => {}
                ControlFlow::Continue(true) if skip > 0 => skip -= 1,
                ControlFlow::Continue(true) => found.push(row),
            }
        }
        Ok(found)
    }

    /// Up to `take` rows that follow the position `after`, or the first ones.
    pub async fn rows_after<Row: DeserializeOwned>(
        &self,
        list: List<Row>,
        after: Option<impl KeyPart>,
        take: usize,
    ) -> Result<Vec<Row>> {
        let after = after.map(|sort| sort.to_key());
        rows(&self.merged(&[list], Order::Ascending, after, take).window(0, take).await?)
    }

    /// A whole list, for those that stay short.
    pub async fn all_rows<Row: DeserializeOwned>(&self, list: List<Row>) -> Result<Vec<Row>> {
        self.rows(&[list], Order::Ascending, 0, usize::MAX).await
    }

    pub async fn count<Row>(&self, list: &List<Row>) -> Result<usize> {
        debug_assert!(list.counted, "the list {} keeps no count", list.name);
        let query = Query::all(keys::counter_of(&list.partition(self.scope)), usize::MAX);
        let stripes = Scan::new(self.store(), query).collect().await?;
        Ok(usize::try_from(stripes.iter().map(|(_, stripe)| stripe.count).sum::<i64>()).unwrap_or(0))
    }

    /// Reads up to `most` rows of each list.
    fn merged<Row>(&self, lists: &[List<Row>], order: Order, after: Option<String>, most: usize) -> Merged<'_> {
        let descending = order == Order::Descending;
        let scan = |list: &List<Row>| {
            let all = Query::all(list.partition(self.scope), most);
            Scan::new(self.store(), Query { after: after.clone(), descending, ..all })
        };
        Merged::new(lists.iter().map(scan).collect(), descending)
    }
}

fn page<Row: DeserializeOwned>(found: &[(String, Item)], total: usize, request: &PageRequest) -> Result<Page<Row>> {
    let last = found.last().filter(|_| found.len() == request.size()).map(|(sort, _)| sort.as_str());
    Ok(Page::new(rows(found)?, total, request).continued_after(last))
}

fn rows<Row: DeserializeOwned>(found: &[(String, Item)]) -> Result<Vec<Row>> {
    found.iter().map(|(_, item)| decode(&item.value)).collect()
}
