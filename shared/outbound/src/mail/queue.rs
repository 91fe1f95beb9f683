use std::sync::Arc;
use std::time::Duration;

use esteira_core::{KeyPart, Result, later};
use esteira_store::ports::Lane;
use esteira_store::work::{Job, Work};
use esteira_store::{Db, Tx};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Mail, Mailer};

const TRIED_FOR: Duration = Duration::from_secs(3 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct QueuedMail {
    mail: Mail,
    queued: Timestamp,
}

impl Work for QueuedMail {
    const KIND: &'static str = "send-mail";
    const LANE: Lane = Lane::Sweep;

    fn name(&self) -> impl KeyPart {
        self.mail.id
    }
}

/// Send `mail` if `tx` commits. It is kept in its work row, so its text stays under 100 KB and holds no secret.
pub fn queue(tx: &mut Tx<'_>, mail: Mail) {
    let queued = tx.db().now();
    tx.schedule(queued, &QueuedMail { mail, queued });
}

pub async fn send_queued(mailer: Arc<Mailer>, job: Job<QueuedMail>) -> Result<()> {
    if tried_for_too_long(&job.db, job.work.queued) {
        return Ok(());
    }
    mailer.send_or_drop(&job.work.mail).await
}

/// True, and logged, when a mail is to be given up. Otherwise a dead server would pile up work for ever.
pub fn tried_for_too_long(db: &Db, queued: Timestamp) -> bool {
    let given_up = db.now() > later(queued, TRIED_FOR);
    if given_up {
        tracing::error!(%queued, "a mail was dropped after three days");
    }
    given_up
}
