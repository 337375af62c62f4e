//! Where the bytes of a file are, for a format that comes back for them when a query needs them.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytes::Bytes;

/// Why a file that was cut short or written over cannot be read.
pub const CHANGED: &str = "it has changed since it was loaded";

/// Enough to notice that a file has been written to.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion {
    pub size: u64,
    modified: Option<SystemTime>,
}

impl FileVersion {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    /// That of two files together.
    pub fn with(self, other: Self) -> Self {
        Self {
            size: self.size + other.size,
            modified: self.modified.max(other.modified),
        }
    }
}

pub enum Location {
    Disk(DiskFile),
    /// What came from a pipe, or was unpacked.
    Memory(Bytes),
}

impl Location {
    pub fn bytes_held(&self) -> usize {
        match self {
            Self::Disk(_) => 0,
            Self::Memory(bytes) => bytes.len(),
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Disk(file) => file.version.size,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }
}

/// It is opened again for each read, since a pattern may match more files than can be open at once.
pub struct DiskFile {
    pub path: PathBuf,
    pub version: FileVersion,
}

impl DiskFile {
    /// Fails if the file is no longer the one that was loaded.
    pub fn reopen(&self) -> io::Result<File> {
        let file = File::open(&self.path)?;
        if FileVersion::of(&file.metadata()?) != self.version {
            return Err(io::Error::other(CHANGED));
        }
        Ok(file)
    }
}
