//! The `Blobs` port on a folder: each blob is a file at its key.

mod routes;
mod signing;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use esteira_core::{Error, Result};
use esteira_store::ports::Blobs;
pub use signing::UrlSigner;

use crate::data_dir::unusable;
use crate::durable;

pub struct FolderBlobs {
    root: PathBuf,
    signer: UrlSigner,
}

impl FolderBlobs {
    pub fn new(root: PathBuf, signer: UrlSigner) -> Self {
        Self { root, signer }
    }
}

#[async_trait]
impl Blobs for FolderBlobs {
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        let path = self.root.join(key);
        let write = move || durable::write_file(&path, &bytes).map_err(|error| unusable(&path, error));
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        let path = self.root.join(key);
        Ok(found(&path, tokio::fs::read(&path).await)?.map(Bytes::from))
    }

    async fn delete(&self, key: &str) -> Result<()> {
        let path = self.root.join(key);
        found(&path, tokio::fs::remove_file(&path).await).map(drop)
    }

    async fn signed_put(&self, key: &str, content_type: &str, length: u64, life: Duration) -> Result<String> {
        self.signer.url(key, content_type, Some(length), life)
    }

    async fn signed_get(&self, key: &str, content_type: &str, life: Duration) -> Result<String> {
        self.signer.url(key, content_type, None, life)
    }
}

fn found<T>(path: &Path, outcome: io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unusable(path, error)),
    }
}
