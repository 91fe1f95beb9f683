//! The contract's page: what a caller asks for and the envelope that answers it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use esteira_core::{Error, Result};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Order;
use crate::ports::limits;

const DEFAULT_SIZE: u64 = 20;
const LARGEST_SIZE: u64 = 100;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageRequest {
    /// Counted from 0.
    pub page: Option<u32>,
    /// 20 by default; more than 100 gives 100.
    pub size: Option<u64>,
    /// The list's sort field with `,asc` or `,desc`. Newest first by default.
    pub sort: Option<String>,
    /// The `next` of an earlier page. It replaces `page` and costs the same at any depth.
    pub after: Option<String>,
}

impl PageRequest {
    pub fn size(&self) -> usize {
        self.size.unwrap_or(DEFAULT_SIZE).clamp(1, LARGEST_SIZE) as usize
    }

    pub fn offset(&self) -> usize {
        (self.page.unwrap_or(0) as usize).saturating_mul(self.size())
    }

    pub(crate) fn order(&self, sorted_by: &str) -> Result<Order> {
        let Some(sort) = &self.sort else { return Ok(Order::Descending) };
        match sort.split_once(',').unwrap_or((sort, "asc")) {
            (field, way) if field == sorted_by && way.eq_ignore_ascii_case("asc") => Ok(Order::Ascending),
            (field, way) if field == sorted_by && way.eq_ignore_ascii_case("desc") => Ok(Order::Descending),
            _ => Err(Error::invalid_field("sort", format!("use {sorted_by},asc ou {sorted_by},desc"))),
        }
    }

    pub(crate) fn check_unsorted(&self) -> Result<()> {
        if self.sort.is_some() || self.after.is_some() {
            let message = "Esta lista segue a ordem de chegada e aceita apenas page e size.";
            return Err(Error::invalid("validation_failed", message));
        }
        Ok(())
    }

    /// The sort key that `after` names.
    pub(crate) fn cursor(&self) -> Result<Option<String>> {
        let read = |cursor: &String| {
            let sort = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            sort.filter(|sort| sort.starts_with('/') && sort.len() <= limits::SORT_KEY_BYTES)
                .ok_or_else(|| Error::invalid_field("after", "use o valor de next de uma página anterior"))
        };
        self.after.as_ref().map(read).transpose()
    }
}

/// A page of a list that the contract answers as a plain array, with no total.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Window {
    /// Counted from 0.
    pub page: Option<u32>,
    /// 100 by default; more than 200 gives 200.
    pub size: Option<u64>,
}

impl Window {
    /// For a list that is answered whole by default.
    pub fn if_asked<T>(&self, all: Vec<T>) -> Vec<T> {
        if self.page.is_none() && self.size.is_none() {
            return all;
        }
        all.into_iter().skip(self.offset()).take(self.size()).collect()
    }

    pub fn size(&self) -> usize {
        self.size.unwrap_or(100).clamp(1, 200) as usize
    }

    pub fn offset(&self) -> usize {
        (self.page.unwrap_or(0) as usize).saturating_mul(self.size())
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub content: Vec<T>,
    pub total_elements: usize,
    pub total_pages: usize,
    pub number: u32,
    pub size: usize,
    /// Pass it as `after` for the rows that follow. Absent when this page is not full.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

impl<T> Page<T> {
    pub(crate) fn new(content: Vec<T>, total: usize, request: &PageRequest) -> Self {
        let (number, size) = (request.page.unwrap_or(0), request.size());
        Self { content, total_elements: total, total_pages: total.div_ceil(size), number, size, next: None }
    }

    /// A page of a short list that is already in memory, in its own order.
    pub fn of(all: Vec<T>, request: &PageRequest) -> Result<Self> {
        request.check_unsorted()?;
        let total = all.len();
        Ok(Self::new(all.into_iter().skip(request.offset()).take(request.size()).collect(), total, request))
    }

    pub(crate) fn continued_after(self, sort: Option<&str>) -> Self {
        Self { next: sort.map(|sort| BASE64_URL_SAFE_NO_PAD.encode(sort)), ..self }
    }

    pub fn map<U>(mut self, convert: impl FnMut(T) -> U) -> Page<U> {
        let content = std::mem::take(&mut self.content);
        self.holding(content.into_iter().map(convert).collect())
    }

    /// The same page with other rows in it.
    pub fn holding<U>(self, content: Vec<U>) -> Page<U> {
        let Self { total_elements, total_pages, number, size, next, .. } = self;
        Page { content, total_elements, total_pages, number, size, next }
    }
}
