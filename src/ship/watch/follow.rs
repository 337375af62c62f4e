//! Reads a file as it grows, and goes on with its successor when it is cut or replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// How many of the last bytes are kept, to tell a file that has grown from one written anew.
const KEPT_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Succession {
    /// The file was emptied or written over, perhaps in the middle of a line.
    Truncated,
    /// Another file has taken its name.
    Rotated,
}

pub enum Growth {
    /// So many bytes have been read.
    Bytes(usize),
    Nothing,
    /// What follows is from the start of a file.
    Anew(Succession),
}

pub struct Follower {
    path: PathBuf,
    file: File,
    offset: u64,
    /// The bytes just before the offset.
    last_bytes: Vec<u8>,
}

impl Follower {
    pub fn new(path: &Path, file: File) -> Self {
        Self {
            path: path.into(),
            file,
            offset: 0,
            last_bytes: Vec::new(),
        }
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<Growth> {
        // The successor is sought first, so that nothing written before it came is missed.
        let successor = self.successor();
        self.file.seek(SeekFrom::Start(self.offset))?;
        let length = self.file.read(buffer)?;

        if !self.is_unchanged()? {
            self.start_again();
            return Ok(Growth::Anew(Succession::Truncated));
        }
        if length > 0 {
            self.advance(&buffer[..length]);
            return Ok(Growth::Bytes(length));
        }

        let Some(successor) = successor else {
            return Ok(Growth::Nothing);
        };
        self.file = successor;
        self.start_again();
        Ok(Growth::Anew(Succession::Rotated))
    }

    /// A writer keeps to the old file until it opens the new one, so an empty one does not count.
    fn successor(&self) -> Option<File> {
        let named = fs::metadata(&self.path).ok()?;
        let is_other = !are_one_file(&named, &self.file.metadata().ok()?);
        (is_other && named.is_file() && named.len() > 0).then(|| File::open(&self.path).ok())?
    }

    /// Whether the bytes that were read last are still there.
    fn is_unchanged(&mut self) -> io::Result<bool> {
        let length = self.last_bytes.len() as u64;
        self.file.seek(SeekFrom::Start(self.offset - length))?;

        let mut found = Vec::with_capacity(KEPT_BYTES);
        (&self.file).take(length).read_to_end(&mut found)?;
        Ok(found == self.last_bytes)
    }

    fn advance(&mut self, bytes: &[u8]) {
        self.offset += bytes.len() as u64;
        let last = &bytes[bytes.len().saturating_sub(KEPT_BYTES)..];
        self.last_bytes.extend(last);

        let surplus = self.last_bytes.len().saturating_sub(KEPT_BYTES);
        self.last_bytes.drain(..surplus);
    }

    fn start_again(&mut self) {
        self.offset = 0;
        self.last_bytes.clear();
    }
}

#[cfg(unix)]
fn are_one_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    one.dev() == other.dev() && one.ino() == other.ino()
}

#[cfg(not(unix))]
fn are_one_file(one: &Metadata, other: &Metadata) -> bool {
    one.created().ok() == other.created().ok()
}
