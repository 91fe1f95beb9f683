//! The errand of a case's process task or case task that does not block.

use esteira_core::Result;
use esteira_engine::{Command, Detached, Variables};
use esteira_store::Tx;

use super::Jobs;
use crate::definitions::require_definition;
use crate::instances::{Instance, Origin};

impl Jobs {
    /// Add the new instance to the commit that ends the errand, so that it starts once. Gives the case its variables.
    pub(super) async fn start_detached(
        &self,
        tx: &mut Tx<'_>,
        Detached { key, version, business_key, variables, id_variable }: Detached,
        zone: &str,
        origin: Origin<'_>,
    ) -> Result<Variables> {
        let (db, origin) = (tx.db(), Origin { business_key: business_key.as_deref(), ..origin });
        let definition = require_definition(db, &key.to_string()).await?;
        let mut instance = db.draft(Instance { version, ..Instance::new(db, &definition, zone, &origin) });
        self.driver.step(db, &mut instance, Command::start(variables), origin.cause).await?;
        self.driver.save(tx, &mut instance).await?;
        Ok(id_variable.map(|name| (name, instance.id.to_string().into())).into_iter().collect())
    }
}
