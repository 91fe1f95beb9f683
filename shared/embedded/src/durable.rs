//! Files and folders that only their owner can open, and that survive a power cut once made.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that appears at its path whole or not at all.
pub struct Draft {
    temporary: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    pub fn of(path: &Path) -> io::Result<Self> {
        create_folder(parent(path))?;
        Ok(Self { temporary: NamedTempFile::new_in(parent(path))?, path: path.to_owned() })
    }

    pub fn file(&self) -> io::Result<File> {
        self.temporary.as_file().try_clone()
    }

    pub fn publish(self) -> io::Result<()> {
        self.temporary.as_file().sync_all()?;
        self.temporary.persist(&self.path)?;
        sync_folder(parent(&self.path))
    }
}

pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = Draft::of(path)?;
    draft.file()?.write_all(bytes)?;
    draft.publish()
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    create_folder(parent(path))?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    sync_folder(parent(path))
}

/// Open a file, creating it empty when there is none.
pub fn touch(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn sync_folder(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder, and journals its entries by itself.
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
