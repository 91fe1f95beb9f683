//! A concurrency key has one holder. The other runs of that key wait outside the queue, and get it in turn.

use esteira_core::{Error, Result};
use esteira_store::{Order, Record, Tx};
use serde::{Deserialize, Serialize};

use super::records::AWAITING_KEY;
use super::{Gate, Run, RunId, RunStatus, require_run};

/// Exists while a key is held. Whoever changes the holder or joins the wait writes it, so those never cross.
#[derive(Serialize, Deserialize)]
pub struct KeySlot {
    /// The bot and the key.
    id: (String, String),
    holder: RunId,
}

impl Record for KeySlot {
    const KIND: &'static str = "concurrency-slot";
    type Id = (String, String);

    fn id(&self) -> Self::Id {
        self.id.clone()
    }
}

/// Let a run into the queue, or make it wait for its key. The caller saves the run.
pub async fn admit(tx: &mut Tx<'_>, run: &mut Run) -> Result<()> {
    let Some(id) = slot_id(run) else {
        run.gate = Gate::Open;
        return Ok(());
    };
    run.gate = Gate::HoldsKey(tx.db().now());
    let Some(mut slot) = tx.db().get::<KeySlot>(&id).await? else {
        tx.insert(KeySlot { id, holder: run.id });
        return Ok(());
    };
    let mut holder = require_run(tx.db(), slot.holder).await?;
    if holder.status == RunStatus::Pending && holder.priority() < run.priority() {
        (holder.gate, slot.holder) = (Gate::AwaitingKey, run.id);
        tx.save(&holder);
    } else {
        run.gate = Gate::AwaitingKey;
    }
    tx.save(&slot);
    Ok(())
}

/// Pass the run's key, if it holds one, to the most urgent run that waits for it. The caller saves the run.
pub async fn release_key(tx: &mut Tx<'_>, run: &mut Run) -> Result<()> {
    let held = matches!(std::mem::replace(&mut run.gate, Gate::Open), Gate::HoldsKey(_));
    let Some(id) = slot_id(run).filter(|_| held) else { return Ok(()) };
    let db = tx.db();
    // Reads are no snapshot: any disagreement between them means that another commit came in between.
    let mut slot = db.get::<KeySlot>(&id).await?.filter(|slot| slot.holder == run.id).ok_or_else(Error::contended)?;
    let Some(first) = db.rows(&[AWAITING_KEY.of(&id)], Order::Ascending, 0, 1).await?.pop() else {
        tx.delete(&slot);
        return Ok(());
    };
    let mut next = require_run(db, first.id).await?;
    if next.gate != Gate::AwaitingKey || next.id == run.id {
        return Err(Error::contended());
    }
    (next.gate, slot.holder) = (Gate::HoldsKey(db.now()), next.id);
    tx.save(&next);
    tx.save(&slot);
    Ok(())
}

fn slot_id(run: &Run) -> Option<(String, String)> {
    Some((run.bot.clone(), run.request.concurrency_key.clone()?))
}
