//! Temporary files, for what is too large to hold.
//!
//! The files have no names, so the system removes them however the process ends. Anything that is
//! written becomes a [`Strip`], which is read like an array. Joining or slicing strips copies nothing.

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use pulp::bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::data::error::{DataError, Result};

/// A file system lets one thread at a time write to a file.
const MAX_FILES: usize = 8;

/// It makes its files when they are first written to. Each lasts as long as any strip in it.
#[derive(Default)]
pub struct Spool {
    files: [OnceLock<Result<Arc<SpoolFile>>>; MAX_FILES],
}

struct SpoolFile {
    handle: File,
    folder: PathBuf,
    size: AtomicU64,
}

/// An array in a spool.
#[derive(Clone)]
pub struct Strip<T> {
    extents: Vec<Extent>,
    item: PhantomData<T>,
}

/// Some items of a strip that lie together in a file.
#[derive(Clone)]
struct Extent {
    file: Arc<SpoolFile>,
    offset: u64,
    items: Range<usize>,
}

impl Spool {
    pub fn write<T: Pod>(&self, items: &[T]) -> Result<Strip<T>> {
        let mut strip = Strip::default();
        if items.is_empty() {
            return Ok(strip);
        }

        let own = &self.files[rayon::current_thread_index().unwrap_or(0) % MAX_FILES];
        let file = own.get_or_init(SpoolFile::create).clone()?;
        let bytes: &[u8] = cast_slice(items);
        let offset = file.size.fetch_add(bytes.len() as u64, Relaxed);
        write_at(&file.handle, bytes, offset).map_err(|error| unusable(&file.folder, error))?;

        strip.extents.push(Extent {
            file,
            offset,
            items: 0..items.len(),
        });
        Ok(strip)
    }

    /// A warning, if writing to its files has spared no memory.
    pub fn warning(&self) -> Option<DataError> {
        let file = self.files.iter().find_map(|it| it.get()?.as_ref().ok())?;
        is_in_memory(&file.folder).then(|| {
            let problem = format!(
                "this is too large for memory, but the temporary folder {} is in memory too",
                file.folder.display()
            );
            DataError::unplaced(problem).with_hint("set TMPDIR to a folder on a disk")
        })
    }
}

impl SpoolFile {
    fn create() -> Result<Arc<Self>> {
        let usual = std::env::temp_dir();
        // Many systems keep /tmp in memory, and have /var/tmp for large files.
        if std::env::var_os("TMPDIR").is_none()
            && is_in_memory(&usual)
            && let Ok(file) = Self::create_in("/var/tmp".into())
        {
            return Ok(file);
        }
        Self::create_in(usual)
    }

    fn create_in(folder: PathBuf) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            handle: tempfile::tempfile_in(&folder).map_err(|error| unusable(&folder, error))?,
            folder,
            size: AtomicU64::new(0),
        }))
    }
}

impl<T> Default for Strip<T> {
    fn default() -> Self {
        Self {
            extents: Vec::new(),
            item: PhantomData,
        }
    }
}

impl<T: Pod> Strip<T> {
    pub fn len(&self) -> usize {
        self.extents.last().map_or(0, |extent| extent.items.end)
    }

    pub fn append(&mut self, later: Self) {
        let shift = self.len();
        let extents = later.extents.into_iter();
        self.extents.extend(extents.map(|extent| Extent {
            items: extent.items.start + shift..extent.items.end + shift,
            ..extent
        }));
    }

    pub fn slice(&self, items: Range<usize>) -> Self {
        let first = self
            .extents
            .partition_point(|it| it.items.end <= items.start);
        let overlapping = self.extents[first..]
            .iter()
            .take_while(|it| it.items.start < items.end);

        let extents = overlapping.map(|extent| {
            let start = extent.items.start.max(items.start);
            let end = extent.items.end.min(items.end);
            Extent {
                file: extent.file.clone(),
                offset: extent.offset + ((start - extent.items.start) * size_of::<T>()) as u64,
                items: start - items.start..end - items.start,
            }
        });
        Self {
            extents: extents.collect(),
            item: PhantomData,
        }
    }

    /// Some slices, end to end.
    pub fn select(&self, ranges: &[Range<usize>]) -> Self {
        let slices = ranges.iter().map(|items| self.slice(items.clone()));
        slices.collect()
    }

    pub fn read(&self) -> Result<Vec<T>> {
        let mut items = vec![T::zeroed(); self.len()];
        for extent in &self.extents {
            let SpoolFile { handle, folder, .. } = &*extent.file;
            let bytes = cast_slice_mut(&mut items[extent.items.clone()]);
            read_at(handle, bytes, extent.offset).map_err(|error| unusable(folder, error))?;
        }
        Ok(items)
    }
}

impl<T: Pod> FromIterator<Self> for Strip<T> {
    fn from_iter<I: IntoIterator<Item = Self>>(strips: I) -> Self {
        let mut whole = Self::default();
        for strip in strips {
            whole.append(strip);
        }
        whole
    }
}

fn unusable(folder: &Path, error: io::Error) -> DataError {
    let problem = format!(
        "data that is too large for memory cannot be kept in the temporary folder {}: {error}",
        folder.display()
    );
    DataError::unplaced(problem).with_hint("set TMPDIR to a folder on a disk that has room")
}

/// Whether Linux says that a folder is on a file system in memory.
fn is_in_memory(folder: &Path) -> bool {
    let mounts = std::fs::read_to_string("/proc/mounts").unwrap_or_default();
    let folder = folder.canonicalize().unwrap_or_default();

    let holders = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let mount_point = fields.next().filter(|it| folder.starts_with(it))?;
        Some((mount_point, fields.next()?))
    });
    let innermost = holders.max_by_key(|(mount_point, _)| mount_point.len());
    innermost.is_some_and(|(_, kind)| ["tmpfs", "ramfs"].contains(&kind))
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn write_at(_: &File, _: &[u8], _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(unix))]
fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
