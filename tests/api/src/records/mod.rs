//! The typed layer over the ports, tried with record types of its own.

mod lists;
mod values;
mod work;

use esteira_core::KeyPart;
use esteira_store::ports::Lane;
use esteira_store::work::Work;
use esteira_store::{Db, Derived, Index, Record, retry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::World;

const BY_LABEL: Index<(u32, u32)> = Index::counted("test-labels");

/// Has one row for each number in `rows`, in the list of its label.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Crate {
    id: u32,
    label: String,
    rows: Vec<u32>,
    filler: String,
    alarm: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Alarm(u32);

impl Work for Alarm {
    const KIND: &'static str = "test-alarm";
    const LANE: Lane = Lane::Engine;

    fn name(&self) -> impl KeyPart {
        self.0
    }
}

impl Record for Crate {
    const KIND: &'static str = "test-crate";
    type Id = u32;

    fn id(&self) -> u32 {
        self.id
    }

    fn derive(&self, rows: &mut Derived) {
        self.rows.iter().for_each(|row| rows.list([BY_LABEL.of(&self.label)], (row, self.id), &(*row, self.id)));
        self.alarm.iter().for_each(|due| rows.work(*due, &Alarm(self.id)));
    }
}

/// Change a crate, making it first if need be.
async fn change(db: &Db, id: u32, change: impl Fn(&mut Crate) + Sync) {
    let attempt = || async {
        let mut stored = db.get::<Crate>(&id).await?.unwrap_or_else(|| db.draft(Crate { id, ..Crate::default() }));
        change(&mut stored);
        db.save(&stored).await
    };
    retry(attempt).await.unwrap();
}

async fn remove(db: &Db, id: u32) {
    retry(|| async { db.delete(&db.get::<Crate>(&id).await?.unwrap()).await }).await.unwrap();
}

async fn problems(world: &World) -> Vec<String> {
    esteira_app::audit().knowing::<Crate>().run(&world.storage).await.unwrap()
}
