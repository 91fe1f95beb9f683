//! Lists of what a bot names itself: its transactions and its monitors.

use esteira_core::{Result, Uuid};
use esteira_store::{Db, Index, Page, PageRequest, Record};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::text;

#[derive(Serialize, Deserialize)]
pub struct Named {
    pub id: Uuid,
    pub bot: String,
    pub name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct NameFilter {
    /// A bot's key.
    bot: Option<String>,
    /// Text in the name, in any letter case.
    q: Option<String>,
}

impl NameFilter {
    pub async fn page<R: Record<Id: From<Uuid>>>(
        &self,
        db: &Db,
        index: Index<Named>,
        sorted_by: &str,
        request: &PageRequest,
    ) -> Result<Page<R>> {
        let (lists, found_in) = ([index.of(())], text::search(self.q.as_deref()));
        let keep = |row: &Named| self.bot.as_ref().is_none_or(|bot| *bot == row.bot) && found_in(&row.name);
        let rows = match self {
            Self { bot: None, q: None } => db.page(&lists, sorted_by, request).await?,
            _ => db.page_where(&lists, sorted_by, request, keep).await?,
        };
        let ids: Vec<R::Id> = rows.content.iter().map(|row| row.id.into()).collect();
        Ok(rows.holding(db.existing(&ids).await?))
    }
}
