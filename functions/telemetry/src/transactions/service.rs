use esteira_core::rights::Manager;
use esteira_core::{Error, Result};
use esteira_store::{Db, Page, PageRequest, Storage, Stored};

use super::records::{TRANSACTIONS, Totals, Transaction, TransactionHour, TransactionId};
use super::views::{TransactionHourView, TransactionSeriesView, TransactionView};
use crate::hours::{LastHours, start_of};
use crate::named::NameFilter;
use crate::samples::Shown;

pub struct Transactions {
    storage: Storage,
}

impl Transactions {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn list(
        &self,
        manager: &Manager,
        filter: NameFilter,
        request: &PageRequest,
    ) -> Result<Page<TransactionView>> {
        let db = self.storage.tenant(manager);
        Ok(filter.page::<Transaction>(&db, TRANSACTIONS, "lastSeen", request).await?.map(Into::into))
    }

    pub async fn get(&self, manager: &Manager, id: TransactionId) -> Result<TransactionView> {
        Ok(require(&self.storage.tenant(manager), id).await?.into())
    }

    pub async fn samples(&self, manager: &Manager, id: TransactionId) -> Result<Vec<Shown>> {
        let db = self.storage.tenant(manager);
        require(&db, id).await?.samples.newest_first(&db, id.0).await
    }

    pub async fn series(&self, manager: &Manager, id: TransactionId, last: LastHours) -> Result<TransactionSeriesView> {
        let db = self.storage.tenant(manager);
        require(&db, id).await?;
        let ids: Vec<_> = last.until(db.now()).map(|hour| (id, hour)).collect();
        let (mut total, mut hours) = (Totals::default(), Vec::with_capacity(ids.len()));
        for (stored, (_, hour)) in db.get_many::<TransactionHour>(&ids).await?.into_iter().zip(ids) {
            let totals = stored.map(|stored| stored.into_inner().totals).unwrap_or_default();
            total.merge(&totals);
            hours.push(TransactionHourView { hour: start_of(hour), performance: (&totals).into() });
        }
        Ok(TransactionSeriesView { total: (&total).into(), hours })
    }
}

async fn require(db: &Db, id: TransactionId) -> Result<Transaction> {
    let found = db.get(&id).await?.map(Stored::into_inner);
    found.ok_or_else(|| Error::not_found("transaction_not_found", "Transação não encontrada."))
}
