//! Files that are too large to hold together.
//!
//! Only what each trace is called and how long it lasts is kept. Whenever samples are needed, the
//! files are read again, in groups that fit in memory.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::base::context::Context;
use crate::data::error::{DataError, Result, in_order};
use crate::data::files::{FilePath, FileVersion};
use crate::data::formats;
use crate::data::options::{ColumnRef, LoadRequest};
use crate::data::samples::LoadedFile;

/// A file, and the version that it had before it was first read.
pub struct VersionedPath {
    pub path: FilePath,
    pub version: Option<FileVersion>,
}

impl VersionedPath {
    pub fn now(path: FilePath) -> Self {
        Self {
            version: path.version(),
            path,
        }
    }

    fn has_changed(&self) -> bool {
        self.path.version() != self.version
    }
}

/// What a file takes once it is loaded.
pub struct FileSize {
    pub bytes: usize,
    /// The samples of each trace.
    pub rows: Vec<usize>,
    pub is_log: bool,
    pub warnings: Vec<DataError>,
}

impl FileSize {
    pub fn of(file: &LoadedFile) -> Self {
        Self {
            bytes: file.bytes(),
            is_log: file.columns.is_log(),
            warnings: file.columns.warnings().to_vec(),
            rows: file
                .traces
                .iter()
                .map(|trace| trace.timeline.len())
                .collect(),
        }
    }
}

pub struct DiskEntry {
    source: VersionedPath,
    /// What it takes in memory.
    bytes: usize,
    /// Among those of all the files.
    pub traces: Range<usize>,
}

pub struct DiskFiles {
    pub request: LoadRequest,
    entries: Vec<DiskEntry>,
    /// The samples of each trace, whose clock keeps only its ends.
    pub rows: Vec<usize>,
    /// Those of the first file.
    pub column_names: Vec<String>,
    /// Those of all the files.
    pub warnings: Vec<DataError>,
    /// The words that some file has been seen to hold, each with its column.
    found_words: Mutex<HashSet<(ColumnRef, String)>>,
    /// The index of the first file that is a log of channels, and of the first that is not.
    first_log: Option<usize>,
    first_table: Option<usize>,
    /// What that log has said of some columns.
    continuous: Mutex<HashMap<ColumnRef, bool>>,
}

impl DiskFiles {
    pub fn new(
        request: LoadRequest,
        paths: Vec<VersionedPath>,
        sizes: Vec<FileSize>,
        column_names: Vec<String>,
    ) -> Self {
        let first_log = sizes.iter().position(|size| size.is_log);
        let first_table = sizes.iter().position(|size| !size.is_log);
        let mut entries = Vec::new();
        let mut rows = Vec::new();
        let mut warnings = Vec::new();
        for (source, size) in paths.into_iter().zip(sizes) {
            let first_trace = rows.len();
            rows.extend(size.rows);
            warnings.extend(size.warnings);
            entries.push(DiskEntry {
                source,
                bytes: size.bytes,
                traces: first_trace..rows.len(),
            });
        }

        Self {
            request,
            entries,
            rows,
            column_names,
            warnings,
            found_words: Mutex::default(),
            first_log,
            first_table,
            continuous: Mutex::default(),
        }
    }

    /// The files that hold some traces, which are in rising order, in groups that fit in memory.
    pub fn groups_holding(&self, traces: &[usize]) -> Vec<Vec<&DiskEntry>> {
        let mut entries: Vec<&DiskEntry> = Vec::new();
        for trace in traces {
            if !entries
                .last()
                .is_some_and(|entry| entry.traces.contains(trace))
            {
                let holder = self
                    .entries
                    .partition_point(|entry| entry.traces.end <= *trace);
                entries.push(&self.entries[holder]);
            }
        }

        let groups = groups(&self.request.context, &entries, |entry| entry.bytes);
        groups.into_iter().map(<[_]>::to_vec).collect()
    }

    /// The traces are not named for their files.
    pub fn read(&self, entries: &[&DiskEntry]) -> Result<Vec<LoadedFile>> {
        let files = in_order(
            entries
                .par_iter()
                .map(|entry| formats::load(&entry.source.path, &self.request)),
        )?;

        // The versions are looked at afterwards, so that a change during the read is noticed too.
        for (entry, file) in entries.iter().zip(&files) {
            if entry.source.has_changed() || file.traces.len() != entry.traces.len() {
                return Err(DataError::new(
                    entry.source.path.name(),
                    "this file has changed since it was loaded",
                )
                .with_hint("a load that is too large for memory is read again by each query"));
            }
        }
        Ok(files)
    }

    /// Whether any file has this word in a column. They are read one at a time, until one has.
    pub fn holds_word(&self, column: &ColumnRef, word: &str) -> Result<bool> {
        // Each group of files that lacks the word asks again.
        let key = (column.clone(), word.to_owned());
        if self.found_words().contains(&key) {
            return Ok(true);
        }

        for entry in &self.entries {
            let file = formats::load(&entry.source.path, &self.request)?;
            if file.columns.holds_word(column, word)? {
                self.found_words().insert(key);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a column is a solver's continuous variable. One log is read, and speaks for all.
    pub fn is_continuous(&self, column: &ColumnRef) -> Result<bool> {
        let Some(log) = self.first_log else {
            return Ok(false);
        };
        if let Some(known) = self.continuous().get(column) {
            return Ok(*known);
        }

        let file = formats::load(&self.entries[log].source.path, &self.request)?;
        let is_continuous = file.columns.is_continuous(column);
        self.continuous().insert(column.clone(), is_continuous);
        Ok(is_continuous)
    }

    /// The names of a log and of a plain table, if there are both.
    pub fn log_and_table(&self) -> Option<[&str; 2]> {
        let files = [self.first_log?, self.first_table?];
        Some(files.map(|file| self.entries[file].source.path.name()))
    }

    fn continuous(&self) -> MutexGuard<'_, HashMap<ColumnRef, bool>> {
        self.continuous
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn found_words(&self) -> MutexGuard<'_, HashSet<(ColumnRef, String)>> {
        self.found_words
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Splits some files into runs that fit in memory together. A larger file is a run by itself.
pub fn groups<'a, T>(
    context: &Context,
    files: &'a [T],
    bytes: impl Fn(&T) -> usize,
) -> Vec<&'a [T]> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut total = 0usize;
    for (index, file) in files.iter().enumerate() {
        total = total.saturating_add(bytes(file));
        // Asking the system for its memory takes time, which a single file is spared.
        if index > start && total > context.memory().max_at_once() {
            groups.push(&files[start..index]);
            start = index;
            total = bytes(file);
        }
    }

    if start < files.len() {
        groups.push(&files[start..]);
    }
    groups
}
