use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use esteira_core::{Error, Result, secret};

use crate::{FolderBlobs, SqliteStore, UrlSigner, durable};

/// The folder that holds everything of one installation. While this value lives, no other process can open it.
pub struct DataDir {
    path: PathBuf,
    _lock: File,
}

impl DataDir {
    pub fn open(path: &Path) -> Result<Self> {
        durable::create_folder(path).map_err(|error| unusable(path, error))?;
        let lock = durable::touch(&path.join("lock")).map_err(|error| unusable(path, error))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(unusable(path, "another esteira process is using it")),
            Err(TryLockError::Error(error)) => Err(unusable(path, error)),
        }
    }

    pub fn store(&self) -> Result<SqliteStore> {
        SqliteStore::open(&self.path.join("records.sqlite"))
    }

    pub fn blobs(&self, signer: UrlSigner) -> FolderBlobs {
        FolderBlobs::new(self.path.join("blobs"), signer)
    }

    /// For mail that no server is set for.
    pub fn mail_folder(&self) -> Result<PathBuf> {
        let path = self.path.join("mail");
        durable::create_folder(&path).map_err(|error| unusable(&path, error))?;
        Ok(path)
    }

    /// The key that signs tokens and URLs, made on first use.
    pub fn signing_key(&self) -> Result<String> {
        let path = self.path.join("signing.key");
        match std::fs::read_to_string(&path) {
            Ok(key) => Ok(key.trim().to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let key = secret::generate();
                durable::write_file(&path, key.as_bytes()).map_err(|error| unusable(&path, error))?;
                Ok(key)
            }
            Err(error) => Err(unusable(&path, error)),
        }
    }
}

pub(crate) fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::unavailable(format_args!("cannot use {}: {cause}", path.display()))
}
