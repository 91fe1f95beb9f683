//! Searching and sorting the installation's users and tenants, which are few enough to read whole.

use esteira_core::{Error, Result, normal_name};
use esteira_store::{Page, PageRequest};
use serde::Deserialize;
use utoipa::IntoParams;

pub const CREATED_AT: &str = "createdAt";

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Part of a name, or of an address or slug, in any letter case.
    search: Option<String>,
}

impl Search {
    pub fn wanted(&self) -> Option<String> {
        self.search.as_deref().map(normal_name)
    }
}

/// A field that a list sorts by besides `createdAt`, and a row's text for it.
pub type SortField<Row> = (&'static str, fn(&Row) -> String);

/// True when the store's own order serves.
pub fn is_by_creation(request: &PageRequest) -> bool {
    request.sort.as_ref().is_none_or(|sort| sort.split(',').next() == Some(CREATED_AT))
}

/// A page of `rows`, which come oldest first.
pub fn sorted_page<Row>(mut rows: Vec<Row>, fields: &[SortField<Row>], request: &PageRequest) -> Result<Page<Row>> {
    let refused = || {
        let names: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
        Error::invalid_field("sort", format!("use {CREATED_AT}, {}, com ,asc ou ,desc", names.join(", ")))
    };
    let sort = request.sort.as_deref().unwrap_or("createdAt,desc");
    let (field, way) = sort.split_once(',').unwrap_or((sort, "asc"));
    if field != CREATED_AT {
        rows.sort_by_cached_key(fields.iter().find(|(name, _)| *name == field).ok_or_else(refused)?.1);
    }
    match way.to_ascii_lowercase().as_str() {
        "asc" => {}
        "desc" => rows.reverse(),
        _ => return Err(refused()),
    }
    if request.after.is_some() {
        return Err(Error::invalid_field("after", "use page com esta busca ou ordenação"));
    }
    Page::of(rows, &PageRequest { page: request.page, size: request.size, ..Default::default() })
}
