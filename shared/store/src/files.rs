//! Blobs that features name themselves, and that clients send or fetch through signed URLs.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use esteira_core::{KeyPart, Result, Uuid, later};
use jiff::Timestamp;

use crate::spill::DropBlob;
use crate::{Db, Tx, retry};

/// For how long a signed URL works.
pub const URL_LIFE: Duration = Duration::from_secs(15 * 60);

/// The place of one file of a tenant, whether or not anything is there yet.
pub struct File<'a> {
    db: &'a Db,
    pub(crate) key: String,
}

/// How a client sends a file straight to storage.
pub struct SignedPut {
    pub url: String,
    /// Part of the signature, so the PUT carries exactly these.
    pub headers: BTreeMap<&'static str, String>,
    pub expires_in: u64,
}

impl Db {
    /// `folder` is the first segment of the blob's key, by which access to the bucket is granted.
    pub fn file(&self, folder: &'static str, id: Uuid) -> File<'_> {
        File { db: self, key: format!("{folder}{}", (self.scope, id).to_key()) }
    }
}

impl File<'_> {
    pub async fn read(&self) -> Result<Option<Bytes>> {
        self.db.blobs().get(&self.key).await
    }

    /// Store the file for good. A record must name it first, so that a crash leaves nothing behind.
    pub async fn write(&self, bytes: Bytes) -> Result<()> {
        self.db.blobs().put(&self.key, bytes).await
    }

    /// Store the file for a while. Its deletion is booked first, so that a crash leaves nothing behind.
    pub async fn write_for(&self, bytes: Bytes, life: Duration) -> Result<()> {
        retry(|| async {
            let mut tx = self.db.tx();
            self.delete_at(&mut tx, later(self.db.now(), life));
            tx.commit().await
        })
        .await?;
        self.write(bytes).await
    }

    pub async fn signed_put(&self, content_type: &str, length: u64) -> Result<SignedPut> {
        let url = self.db.blobs().signed_put(&self.key, content_type, length, URL_LIFE).await?;
        let headers = [("content-type", content_type.to_owned()), ("content-length", length.to_string())].into();
        Ok(SignedPut { url, headers, expires_in: URL_LIFE.as_secs() })
    }

    pub async fn signed_get(&self, content_type: &str) -> Result<String> {
        self.db.blobs().signed_get(&self.key, content_type, URL_LIFE).await
    }

    pub fn delete_at(&self, tx: &mut Tx<'_>, due: Timestamp) {
        tx.schedule(due, &DropBlob { key: self.key.clone() });
    }
}
