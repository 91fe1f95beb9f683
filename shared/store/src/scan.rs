use std::collections::VecDeque;

use esteira_core::Result;
use futures_util::future::try_join_all;

use crate::ports::{Item, Query, Store};

const ROWS_A_PAGE: usize = 1_000;

/// Reads a query's rows a page at a time, until its limit, which may be larger than any page.
pub(crate) struct Scan<'a> {
    store: &'a dyn Store,
    query: Query,
    unread: usize,
    buffer: VecDeque<(String, Item)>,
}

impl<'a> Scan<'a> {
    pub fn new(store: &'a dyn Store, query: Query) -> Self {
        Self { store, unread: query.limit, query, buffer: VecDeque::new() }
    }

    /// Nothing is buffered, but the store may hold more.
    fn is_starved(&self) -> bool {
        self.buffer.is_empty() && self.unread > 0
    }

    async fn refill(&mut self) -> Result<()> {
        if self.is_starved() {
            self.query.limit = self.unread.min(ROWS_A_PAGE);
            let page = self.store.query(&self.query).await?;
            self.query.after = page.rows.last().map(|(sort, _)| sort.clone());
            self.unread = if page.more && !page.rows.is_empty() { self.unread - page.rows.len() } else { 0 };
            self.buffer = page.rows.into();
        }
        Ok(())
    }

    fn head(&self) -> Option<&String> {
        self.buffer.front().map(|(sort, _)| sort)
    }

    fn pop(&mut self) -> Option<(String, Item)> {
        self.buffer.pop_front()
    }

    pub async fn next(&mut self) -> Result<Option<(String, Item)>> {
        self.refill().await?;
        Ok(self.pop())
    }

    pub async fn collect(mut self) -> Result<Vec<(String, Item)>> {
        let mut rows = Vec::new();
        while let Some(row) = self.next().await? {
            rows.push(row);
        }
        Ok(rows)
    }
}

/// Several scans read as one, in their common order. A sort key that is in more than one comes once.
pub(crate) struct Merged<'a> {
    scans: Vec<Scan<'a>>,
    descending: bool,
}

impl<'a> Merged<'a> {
    pub fn new(scans: Vec<Scan<'a>>, descending: bool) -> Self {
        Self { scans, descending }
    }

    pub async fn next(&mut self) -> Result<Option<(String, Item)>> {
        if self.scans.iter().any(Scan::is_starved) {
            try_join_all(self.scans.iter_mut().map(Scan::refill)).await?;
        }
        let heads = self.scans.iter().enumerate().filter_map(|(at, scan)| Some((scan.head()?, at)));
        let first = if self.descending { heads.max() } else { heads.min() }.map(|(_, at)| at);
        let Some(row) = first.and_then(|at| self.scans[at].pop()) else { return Ok(None) };
        for twin in self.scans.iter_mut().filter(|scan| scan.head() == Some(&row.0)) {
            twin.pop();
        }
        Ok(Some(row))
    }

    pub async fn window(mut self, mut skip: usize, take: usize) -> Result<Vec<(String, Item)>> {
        let mut found = Vec::new();
        while found.len() < take
            && let Some(row) = self.next().await?
        {
            match skip.checked_sub(1) {
                Some(left) => skip = left,
                None => found.push(row),
            }
        }
        Ok(found)
    }
}
