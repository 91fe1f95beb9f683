use std::collections::VecDeque;

use esteira_core::Result;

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
    pub fn is_starved(&self) -> bool {
        self.buffer.is_empty() && self.unread > 0
    }

    pub async fn refill(&mut self) -> Result<()> {
        if self.is_starved() {
            self.query.limit = self.unread.min(ROWS_A_PAGE);
            let page = self.store.query(&self.query).await?;
            self.query.after = page.rows.last().map(|(sort, _)| sort.clone());
            self.unread = if page.more && !page.rows.is_empty() { self.unread - page.rows.len() } else { 0 };
            self.buffer = page.rows.into();
        }
        Ok(())
    }

    pub fn head(&self) -> Option<&String> {
        self.buffer.front().map(|(sort, _)| sort)
    }

    pub fn pop(&mut self) -> Option<(String, Item)> {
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
