//! A run's items as CSV: their own fields, then a column for each key of their payloads.

use std::collections::BTreeSet;

use esteira_core::{Error, Result};
use esteira_http::MB;
use esteira_http::spreadsheet::{Dialect, Sheet};
use esteira_store::Db;
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::IntoParams;

use super::Item;
use super::service::slice;
use crate::runs::Run;

const ITEMS_A_READ: u32 = 500;
/// Further payload keys share one last column, as JSON.
const MOST_PAYLOAD_COLUMNS: usize = 200;
const LARGEST: usize = 32 * MB;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Export {
    #[param(inline)]
    dialect: Option<Dialect>,
    /// How many items to leave out at the start, to export in parts what would pass 32 MB.
    offset: Option<u32>,
    /// How many items to export at most.
    limit: Option<u32>,
}

/// Items are read twice, first for their keys, so that only the file itself is ever held whole.
pub async fn to_csv(db: &Db, run: &Run, export: &Export) -> Result<Vec<u8>> {
    let first = export.offset.unwrap_or(0);
    let end = first.saturating_add(export.limit.unwrap_or(u32::MAX)).min(run.items.total);
    let reads: Vec<_> =
        (first..end).step_by(ITEMS_A_READ as usize).map(|start| (start, ITEMS_A_READ.min(end - start))).collect();
    let (mut keys, mut overflows) = (BTreeSet::new(), false);
    for &(start, count) in &reads {
        for (key, _) in slice(db, run, start, count).await?.into_iter().filter_map(|item| item.payload).flatten() {
            if keys.len() < MOST_PAYLOAD_COLUMNS {
                keys.insert(key);
            } else {
                overflows |= !keys.contains(&key);
            }
        }
    }
    let mut sheet = Sheet::new(export.dialect.unwrap_or_default());
    let own = ["id", "status", "message", "ts"].map(Value::from);
    let of_payloads = keys.iter().map(|key| format!("payload.{key}").into()).chain(overflows.then(|| "payload".into()));
    sheet.add_row(own.into_iter().chain(of_payloads))?;
    for (start, count) in reads {
        for item in slice(db, run, start, count).await? {
            sheet.add_row(cells(item, &keys, overflows))?;
        }
        if sheet.size() > LARGEST {
            return Err(Error::invalid(
                "export_too_large",
                "O arquivo passaria de 32 MB. Exporte em partes, com offset e limit.",
            ));
        }
    }
    sheet.finish()
}

fn cells(item: Item, keys: &BTreeSet<String>, overflows: bool) -> Vec<Value> {
    let mut payload: Map<_, _> = item.payload.unwrap_or_default();
    let mut cells = vec![item.id.into(), serde_json::json!(item.status), item.message.into(), item.ts.into()];
    cells.extend(keys.iter().map(|key| payload.remove(key).unwrap_or_default()));
    cells.extend(overflows.then(|| if payload.is_empty() { Value::Null } else { payload.into() }));
    cells
}
