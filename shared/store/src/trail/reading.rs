use esteira_core::{KeyPart, Result, UserId, Uuid};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::entry::{Entry, partition};
use crate::envelope::decode;
use crate::ports::Query;
use crate::scan::Scan;
use crate::{Db, PageRequest};

/// How many entries one filtered request looks through.
const MOST_READ: usize = 5_000;

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// A user's or an API key's.
    actor_id: Option<UserId>,
    /// Part of the request's path or of a changed record's id.
    resource: Option<String>,
    /// The earliest time, with an offset.
    from: Option<Timestamp>,
    /// The latest.
    to: Option<Timestamp>,
    /// 20 by default; more than 100 gives 100.
    size: Option<u64>,
    /// The `next` of an earlier answer.
    after: Option<Uuid>,
}

/// There is no total, whose counter would cost every commit one more write.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = AuditEntries)]
pub struct Entries {
    content: Vec<Entry>,
    /// Pass it as `after` for older entries. With a filter it may come with a short or empty page.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Uuid>,
}

impl Filter {
    fn keeps(&self, entry: &Entry) -> bool {
        let names =
            |part: &String| entry.request.path.contains(part) || entry.changes.iter().any(|it| it.id.contains(part));
        self.actor_id.is_none_or(|id| entry.actor.as_ref().is_some_and(|actor| actor.id == id))
            && self.resource.as_ref().is_none_or(names)
    }
}

impl Db {
    /// Newest first.
    pub async fn audit_log(&self, filter: &Filter) -> Result<Entries> {
        // An id's key begins as its time's does.
        let oldest = filter.from.unwrap_or(Timestamp::UNIX_EPOCH).to_key();
        let newest = filter.to.unwrap_or(Timestamp::MAX).to_key() + "~";
        let after = filter.after.map(|id| id.to_key()).filter(|after| *after <= newest);
        let mut found = Entries::default();
        if oldest > *after.as_ref().unwrap_or(&newest) {
            return Ok(found);
        }
        let size = PageRequest { size: filter.size, ..Default::default() }.size();
        let most = if filter.actor_id.is_some() || filter.resource.is_some() { MOST_READ } else { size };
        let query =
            Query { range: Some(oldest..=newest), after, descending: true, ..Query::all(partition(self.scope), most) };
        let (mut scan, mut read) = (Scan::new(self.store(), query), 0);
        while found.next.is_none()
            && let Some((_, item)) = scan.next().await?
        {
            let entry: Entry = decode(&item.value)?;
            let id = entry.id;
            found.content.extend(filter.keeps(&entry).then_some(entry));
            read += 1;
            found.next = (found.content.len() == size || read == most).then_some(id);
        }
        Ok(found)
    }
}
