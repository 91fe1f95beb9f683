//! The version of the stored format, which the store itself records.

use esteira_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{Db, Record, retry};

const CURRENT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Format {
    version: u32,
}

impl Record for Format {
    const KIND: &'static str = "format";
    type Id = ();

    fn id(&self) {}
}

/// Stamp an empty store, and refuse one that a newer release wrote.
pub(crate) async fn check(platform: &Db) -> Result<()> {
    retry(|| async {
        match platform.get::<Format>(&()).await?.map(|format| format.version) {
            None => platform.save(&platform.draft(Format { version: CURRENT })).await,
            Some(CURRENT) => Ok(()),
            Some(other) => Err(Error::internal(format_args!(
                "the store has format version {other}, and this release reads version {CURRENT}: run a newer release"
            ))),
        }
    })
    .await
}
