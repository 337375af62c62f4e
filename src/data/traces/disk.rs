//! A load that is too large to hold.
//!
//! Only what each trace is called and how long it lasts is kept in memory. Tables of text and Parquet
//! have their samples in the `store`, from which any trace can be read by itself. A file of another
//! kind is read again, whole, whenever its samples are needed.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::naming::name_ids;
use crate::base::memory::locked;
use crate::data::error::{DataError, Result};
use crate::data::files::{FilePath, FileVersion, Spool};
use crate::data::formats;
use crate::data::options::{ColumnRef, LoadRequest, Reading};
use crate::data::samples::{ColumnSummary, LoadedFile, Roster};
use crate::data::store::{Stored, StoredFile};
use crate::data::table::units;

/// One file, with the traces that it has given.
pub struct DiskFile {
    pub roster: Roster,
    pub source: Source,
}

pub enum Source {
    Stored(Arc<StoredFile>),
    Whole(WholeFile),
}

/// A file that is read again.
pub struct WholeFile {
    pub path: FilePath,
    /// The one that it had before it was first read.
    pub version: Option<FileVersion>,
    /// What it takes in memory.
    pub bytes: usize,
    /// The samples of each trace.
    pub rows: Vec<usize>,
    pub names: Vec<String>,
    pub is_log: bool,
    pub warnings: Vec<DataError>,
}

pub struct DiskEntry {
    pub source: Source,
    /// Among those of all the files.
    pub traces: Range<usize>,
}

pub struct DiskFiles {
    pub request: LoadRequest,
    spool: Arc<Spool>,
    pub entries: Vec<DiskEntry>,
    pub roster: Roster,
    /// The columns that have been decoded in all the stored files.
    decoded: Mutex<HashSet<(ColumnRef, Reading)>>,
    unit_checks: Mutex<HashMap<ColumnRef, Result<()>>>,
    /// The words that some file has been seen to hold, each with its column.
    found_words: Mutex<HashSet<(ColumnRef, String)>>,
    /// What the first log has said of some columns.
    continuous: Mutex<HashMap<ColumnRef, bool>>,
}

impl DiskFile {
    /// `None` if the file can only be loaded whole.
    pub fn stored(
        path: &FilePath,
        request: &LoadRequest,
        spool: &Arc<Spool>,
    ) -> Result<Option<Self>> {
        let stored = formats::open_in_parts(path, request, spool)
            .and_then(|table| table.map_or(Ok(None), |table| Stored::new(table, request, spool)));
        // A guess that was cut short may have led to a wrong result, or to a wrong error.
        request.context.checkpoint()?;

        Ok(stored?.map(|Stored { roster, file }| Self {
            roster,
            source: Source::Stored(file),
        }))
    }

    /// Drops the samples of a file that had some version before it was loaded.
    pub fn of_loaded(file: LoadedFile, path: &FilePath, version: Option<FileVersion>) -> Self {
        let whole = WholeFile {
            path: path.clone(),
            version,
            bytes: file.bytes(),
            rows: file.traces.iter().map(|it| it.timeline.len()).collect(),
            names: file.columns.names().to_vec(),
            is_log: file.columns.is_log(),
            warnings: file.columns.warnings().to_vec(),
        };

        Self {
            roster: Roster::of(file.traces),
            source: Source::Whole(whole),
        }
    }
}

impl WholeFile {
    /// The traces are not named for their file.
    pub fn read(&self, request: &LoadRequest) -> Result<LoadedFile> {
        let file = formats::load(&self.path, request)?;

        // The version is looked at afterwards, so that a change during the read is noticed too.
        if self.path.version() == self.version && file.traces.len() == self.rows.len() {
            return Ok(file);
        }
        let problem = "this file has changed since it was loaded";
        Err(DataError::new(self.path.name(), problem)
            .with_hint("a load that is too large for memory is read again by each query"))
    }
}

impl DiskEntry {
    pub fn stored(&self) -> Option<&Arc<StoredFile>> {
        match &self.source {
            Source::Stored(file) => Some(file),
            Source::Whole(_) => None,
        }
    }

    fn log(&self) -> Option<&WholeFile> {
        match &self.source {
            Source::Whole(file) if file.is_log => Some(file),
            _ => None,
        }
    }

    fn name(&self) -> &str {
        match &self.source {
            Source::Stored(file) => file.raw().file(),
            Source::Whole(file) => file.path.name(),
        }
    }

    /// The samples of a trace, by its number among those of all the files.
    pub fn rows(&self, trace: usize) -> usize {
        let own = trace - self.traces.start;
        match &self.source {
            Source::Stored(file) => file.samples(own).len(),
            Source::Whole(file) => file.rows[own],
        }
    }
}

impl DiskFiles {
    /// There is a stem for each file.
    pub fn new(
        request: LoadRequest,
        spool: Arc<Spool>,
        mut files: Vec<DiskFile>,
        stems: &[String],
    ) -> Self {
        let ids = files
            .iter_mut()
            .map(|it| it.roster.names.iter_mut().collect());
        name_ids(ids.collect(), stems);

        let mut entries = Vec::new();
        let mut roster = Roster::default();
        for file in files {
            entries.push(DiskEntry {
                source: file.source,
                traces: roster.len()..roster.len() + file.roster.len(),
            });
            roster.append(file.roster);
        }

        // Some formats have no times of their own to give a unit.
        let stated_timescale = request.options.stated_timescale(None);
        for timeline in &mut roster.timelines {
            timeline.timescale = timeline.timescale.or(stated_timescale);
        }

        Self {
            request,
            spool,
            entries,
            roster,
            decoded: Mutex::default(),
            unit_checks: Mutex::default(),
            found_words: Mutex::default(),
            continuous: Mutex::default(),
        }
    }

    pub fn file_of(&self, trace: usize) -> usize {
        self.entries.partition_point(|it| it.traces.end <= trace)
    }

    /// Those of the first file.
    pub fn column_names(&self) -> &[String] {
        match &self.entries[0].source {
            Source::Stored(file) => file.raw().names(),
            Source::Whole(file) => &file.names,
        }
    }

    /// Those of all the files. `origin` is what messages call them together.
    pub fn warnings(&self, origin: &str) -> Vec<DataError> {
        let mut warnings = Vec::from_iter(self.spool.warning().map(|it| it.at(origin)));
        for entry in &self.entries {
            if let Source::Whole(file) = &entry.source {
                warnings.extend(file.warnings.iter().cloned());
            }
        }
        warnings
    }

    fn stored(&self) -> impl Iterator<Item = &Arc<StoredFile>> {
        self.entries.iter().filter_map(DiskEntry::stored)
    }

    /// Decodes a column in all the stored files, so that no two waves set about the same one.
    pub fn decode(&self, column: &ColumnRef, reading: &Reading) {
        if !locked(&self.decoded).insert((column.clone(), reading.clone())) {
            return;
        }

        let context = &self.request.context;
        // A file keeps its error for whoever reads it.
        _ = context.memory().side_by_side(
            self.stored(),
            context.memory().block_bytes() * 4,
            |file| {
                _ = file.summary(column, reading);
                context.checkpoint()
            },
        );
    }

    /// What a column holds in all the files, if they are all stored.
    pub fn summary(&self, column: &ColumnRef, reading: &Reading) -> Result<Option<ColumnSummary>> {
        if self.stored().count() < self.entries.len() {
            return Ok(None);
        }

        self.decode(column, reading);
        let mut summary = ColumnSummary::default();
        for file in self.stored() {
            summary = summary.with(file.summary(column, reading)?);
        }
        Ok(Some(summary))
    }

    /// Refuses a column whose cells have one unit in one stored file, and another in the next.
    pub fn check_units(&self, column: &ColumnRef) -> Result<()> {
        if self.entries.len() == 1 {
            return Ok(());
        }
        if let Some(known) = locked(&self.unit_checks).get(column) {
            return known.clone();
        }

        // A file that lacks the column says so when it is read.
        let written = self.stored().flat_map(|file| file.as_written(column));
        let written: Vec<_> = written.collect();
        let mut outcome = Ok(());
        if written.iter().any(|it| !it.is_plain) {
            outcome = units::check_same(&Vec::from_iter(written.iter().map(|it| it.cells)));
        }

        self.request.context.checkpoint()?;
        locked(&self.unit_checks).insert(column.clone(), outcome.clone());
        outcome
    }

    /// Whether any file has this word in a column. They are asked one at a time, until one has.
    pub fn holds_word(&self, column: &ColumnRef, word: &str) -> Result<bool> {
        // Each group of files that lacks the word asks again.
        let key = (column.clone(), word.to_owned());
        if locked(&self.found_words).contains(&key) {
            return Ok(true);
        }

        for entry in &self.entries {
            let holds_word = match &entry.source {
                Source::Stored(file) => file.words(column)?.texts.iter().any(|it| it == word),
                Source::Whole(file) => {
                    file.read(&self.request)?.columns.holds_word(column, word)?
                }
            };
            if holds_word {
                locked(&self.found_words).insert(key);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a column is a solver's continuous variable. One log is read, and speaks for all.
    pub fn is_continuous(&self, column: &ColumnRef) -> Result<bool> {
        let Some(log) = self.entries.iter().find_map(DiskEntry::log) else {
            return Ok(false);
        };
        if let Some(known) = locked(&self.continuous).get(column) {
            return Ok(*known);
        }

        let is_continuous = log.read(&self.request)?.columns.is_continuous(column);
        locked(&self.continuous).insert(column.clone(), is_continuous);
        Ok(is_continuous)
    }

    /// The names of a log and of a plain table, if there are both.
    pub fn log_and_table(&self) -> Option<[&str; 2]> {
        let log = self.entries.iter().find(|it| it.log().is_some())?;
        let table = self.entries.iter().find(|it| it.log().is_none())?;
        Some([log.name(), table.name()])
    }
}
