//! An open file, before its format is known.
//!
//! A regular file stays on disk until its format asks for it, since a binary format may need only
//! a small part. A pipe can be read just once, so it is read at once.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::path::Path;

use bytes::Bytes;
use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use super::location::{DiskFile, FileVersion, Location};
use super::outline::{GZIP_SIGNATURE, Outline};
use super::paths::{FilePath, has_extension};
use super::reader::{cannot_unpack, unreadable};
use super::snapshot::Snapshot;
use super::text::TextFile;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};

/// A format shows its signature within this many bytes.
const SIGNATURE_BYTES: usize = 128;

pub struct DataFile {
    name: String,
    signature: Vec<u8>,
    contents: Contents,
}

enum Contents {
    Unread { handle: File, file: DiskFile },
    Read(Snapshot),
}

impl DataFile {
    pub fn open(context: &Context, path: &FilePath) -> Result<Self> {
        let contents = if path.is_standard_input() {
            read_standard_input(context, path)?
        } else {
            open_path(context, path)?
        };
        Self::new(path.name().into(), contents)
    }

    /// Enough of a file to tell its format by.
    pub fn start_of(outline: &Outline) -> Self {
        let signature = &outline.start[..outline.start.len().min(SIGNATURE_BYTES)];
        Self {
            name: outline.name.clone(),
            signature: signature.into(),
            contents: Contents::Read(Snapshot::finished(outline.start.clone().into())),
        }
    }

    /// The file of an outline, if it can be read where it is.
    pub fn unless_packed(outline: Outline) -> Option<Self> {
        let Outline { name, file, .. } = outline;
        let handle = file.reopen().ok().filter(|_| !outline.is_packed)?;
        Self::new(name, Contents::Unread { handle, file }).ok()
    }

    fn new(name: String, contents: Contents) -> Result<Self> {
        let mut file = Self {
            name,
            signature: Vec::new(),
            contents,
        };
        file.signature = file.first_bytes(SIGNATURE_BYTES)?;
        Ok(file)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whatever its case, and before any `.gz`.
    pub fn has_extension(&self, extension: &str) -> bool {
        has_extension(Path::new(&self.name), extension)
    }

    pub fn starts_with(&self, signature: &[u8]) -> bool {
        self.signature.starts_with(signature)
    }

    /// So many bytes, or all if there are fewer.
    pub fn first_bytes(&self, count: usize) -> Result<Vec<u8>> {
        match &self.contents {
            Contents::Read(Snapshot { bytes, .. }) => Ok(bytes[..count.min(bytes.len())].to_vec()),
            Contents::Unread { handle, .. } => {
                read_start(handle, count).map_err(|error| unreadable(&self.name, error))
            }
        }
    }

    pub fn is_packed(&self) -> bool {
        self.starts_with(GZIP_SIGNATURE)
    }

    /// What a gzip file holds. Any other file stays as it is.
    pub fn unpacked(self, context: &Context) -> Result<Self> {
        if !self.is_packed() {
            return Ok(self);
        }

        let packed = self.contents.read(&self.name)?;
        // Files that were packed apart and then joined have a member each.
        let decoder = MultiGzDecoder::new(&packed.bytes[..]);
        let size = stated_size(&packed.bytes);
        let mut unpacked = Snapshot::of_sized_stream(context, decoder, size)
            .map_err(|error| cannot_unpack(&self.name, error))?;
        unpacked.writer = packed.writer;
        Self::new(self.name, Contents::Read(unpacked))
    }

    /// The whole file, which is UTF-8 unless the `encoding` or a byte-order mark says otherwise.
    pub fn into_text(self, encoding: Option<&'static Encoding>) -> Result<TextFile> {
        let snapshot = self.contents.read(&self.name)?;
        let encoding = encoding.unwrap_or(encoding_rs::UTF_8);
        Ok(TextFile::decode(self.name, snapshot, encoding))
    }

    /// The whole file.
    pub fn into_bytes(self) -> Result<Bytes> {
        Ok(Bytes::from_owner(self.contents.read(&self.name)?.bytes))
    }

    /// For a format that reads parts of the file when they are needed.
    pub fn into_location(self) -> Location {
        match self.contents {
            Contents::Unread { file, .. } => Location::Disk(file),
            Contents::Read(snapshot) => Location::Memory(Bytes::from_owner(snapshot.bytes)),
        }
    }
}

impl Contents {
    fn read(self, name: &str) -> Result<Snapshot> {
        match self {
            Self::Unread { handle, file } => {
                Snapshot::of_file(&handle, file.version).map_err(|error| unreadable(name, error))
            }
            Self::Read(snapshot) => Ok(snapshot),
        }
    }
}

/// What a gzip file's trailer gives as the size of its last member, if that is likely to be true.
fn stated_size(packed: &[u8]) -> usize {
    // A file that was cut short ends in any four bytes.
    const MAX_RATIO: usize = 100;

    let trailer = packed.last_chunk().copied().unwrap_or_default();
    let size = u32::from_le_bytes(trailer) as usize;
    if size / MAX_RATIO <= packed.len() {
        size
    } else {
        0
    }
}

fn read_start(mut handle: &File, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    handle.rewind()?;
    handle.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// That of the largest file in a folder, such as the `mcap` of a ROS 2 bag.
fn main_extension(folder: &Path) -> OsString {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let files = entries.filter_map(|entry| {
        let metadata = entry.metadata().ok().filter(|it| it.is_file())?;
        Some((metadata.len(), entry.path().extension()?.to_owned()))
    });
    files.max().map_or("csv".into(), |(_, extension)| extension)
}

fn open_path(context: &Context, path: &FilePath) -> Result<Contents> {
    let name = path.name();
    let metadata = path.full.metadata().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => path.not_found(DataError::new(name, "no such file")),
        _ => unreadable(name, error),
    })?;

    if metadata.is_dir() {
        let pattern = Path::new(name)
            .join("*")
            .with_extension(main_extension(&path.full));
        let hint = format!(
            "name its files with a pattern, such as \"{}\"",
            pattern.display()
        );
        return Err(DataError::new(name, "this is a folder, not a file").with_hint(hint));
    }
    if !metadata.is_file() {
        // Even opening a named pipe waits for its writer.
        let pipe = path.full.clone();
        return read_stream(context, name, || File::open(pipe));
    }

    Ok(Contents::Unread {
        handle: File::open(&path.full).map_err(|error| unreadable(name, error))?,
        file: DiskFile {
            path: path.full.clone(),
            version: FileVersion::of(&metadata),
        },
    })
}

fn read_standard_input(context: &Context, path: &FilePath) -> Result<Contents> {
    if io::stdin().is_terminal() || !context.reserve_standard_input() {
        return Err(
            DataError::new(path.name(), "standard input has no data to give").with_hint(
                "pipe a file into `stlc run`, and load it once: `let runs = load(\"-\")`",
            ),
        );
    }
    read_stream(context, path.name(), || Ok(io::stdin()))
}

fn read_stream<R: Read>(
    context: &Context,
    name: &str,
    open: impl FnOnce() -> io::Result<R> + Send + 'static,
) -> Result<Contents> {
    // A read waits as long as the writer likes, so it must not keep a cancellation waiting too.
    let reader_context = context.clone();
    let snapshot = context.detached(move || Snapshot::of_stream(&reader_context, open()?))?;
    snapshot
        .map(Contents::Read)
        .map_err(|error| unreadable(name, error))
}
