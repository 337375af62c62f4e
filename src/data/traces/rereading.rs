//! Reads some of a dataset that is on disk into memory: a few traces, or some rows of one.

use std::ops::Range;
use std::sync::Arc;

use super::dataset::{Dataset, FileGroup, OtherFiles};
use super::disk::{DiskEntry, DiskFiles, Source};
use crate::data::error::{DataError, Result};
use crate::data::options::{ColumnRef, Reading};
use crate::data::samples::{ColumnSummary, LoadedFile};
use crate::data::store::{self, StoredFile};

/// What a row is expected to take, with its tick and the few columns that a formula reads.
const ROW_BYTES: usize = 32;
/// What a trace takes beside its rows.
const TRACE_BYTES: usize = 512;

/// Some traces that are read together.
pub struct Wave {
    /// Their places in the list of those that were asked for.
    pub places: Range<usize>,
    pub bytes: usize,
}

impl Dataset {
    /// Splits some traces on disk, which are in rising order and may repeat, into waves that stay
    /// in cache. A larger trace is a wave by itself, and so is a larger file that is read whole.
    pub fn waves(&self, traces: impl Iterator<Item = usize>) -> Vec<Wave> {
        let max_bytes = self.context.memory().block_bytes();

        let mut waves: Vec<Wave> = Vec::new();
        let mut covered = 0;
        for (place, trace) in traces.enumerate() {
            let mut bytes = 0;
            if trace >= covered {
                (bytes, covered) = self.read_with(trace);
            }

            match waves.last_mut() {
                Some(wave) if bytes == 0 || wave.bytes + bytes <= max_bytes => {
                    wave.places.end += 1;
                    wave.bytes += bytes;
                }
                _ => waves.push(Wave {
                    places: place..place + 1,
                    bytes,
                }),
            }
        }
        waves
    }

    /// The bytes that reading a trace takes, and the first later trace that does not come with it.
    fn read_with(&self, trace: usize) -> (usize, usize) {
        match self.entry(trace) {
            Some(DiskEntry {
                source: Source::Whole(file),
                traces,
            }) => (file.bytes + TRACE_BYTES, traces.end),
            _ => (self.rows(trace) * ROW_BYTES + TRACE_BYTES, trace + 1),
        }
    }

    pub(super) fn entry(&self, trace: usize) -> Option<&DiskEntry> {
        Some(&self.disk_files()?.entries[self.file_of(trace)])
    }

    /// Whether a trace on disk is too large to read whole. Ranges of its rows can be read.
    pub fn is_long(&self, trace: usize) -> bool {
        self.entry(trace).is_some_and(|entry| {
            let bytes = entry.rows(trace) * ROW_BYTES;
            entry.stored().is_some() && bytes > self.context.memory().max_at_once()
        })
    }

    /// Reads some traces on disk, which are in rising order. Others of their files may come with them.
    pub fn reread(&self, traces: &[usize]) -> Result<FileGroup> {
        let files = self.disk_files().ok_or_else(|| self.too_large())?;
        let mut loaded = Vec::new();
        let mut sources = Vec::new();

        for own in traces.chunk_by(|a, b| self.file_of(*a) == self.file_of(*b)) {
            let DiskEntry { source, traces } = &files.entries[self.file_of(own[0])];
            match source {
                Source::Stored(file) => {
                    own.iter().try_for_each(|trace| self.check_fits(*trace))?;
                    let numbers: Vec<usize> = own.iter().map(|it| it - traces.start).collect();
                    let ends = own.iter().map(|it| files.roster.trace(*it)).collect();
                    loaded.push(store::read_traces(file, ends, &numbers)?);
                    sources.extend(own);
                }
                Source::Whole(file) => {
                    let mut file = file.read(&files.request)?;
                    // A trace's name depends on all the files of the load.
                    for (trace, source) in file.traces.iter_mut().zip(traces.clone()) {
                        trace.name = self.name(source).into();
                    }
                    loaded.push(file);
                    sources.extend(traces.clone());
                }
            }
        }

        let dataset = self.part(files, loaded);
        Ok(FileGroup { dataset, sources })
    }

    fn check_fits(&self, trace: usize) -> Result<()> {
        if self.rows(trace) * ROW_BYTES <= self.context.memory().available() / 2 {
            return Ok(());
        }
        let name = self.name(trace);
        let problem = format!("this needs all of trace `{name}` in memory, and it is too large");
        Err(DataError::new(&self.origin, problem).with_hint("cut it into `windows` first"))
    }

    fn part(&self, files: &Arc<DiskFiles>, loaded: Vec<LoadedFile>) -> Self {
        let mut part = Self::of_files(&self.context, &self.origin, loaded, &files.request.options);
        part.other_files = OtherFiles::OnDisk(files.clone());
        part.epoch_unit = self.epoch_unit;
        part
    }

    /// The file of a stored trace, and its number there.
    fn stored(&self, trace: usize) -> Result<(&Arc<StoredFile>, usize)> {
        let entry = self.entry(trace).ok_or_else(|| self.too_large())?;
        let file = entry.stored().ok_or_else(|| self.too_large())?;
        Ok((file, trace - entry.traces.start))
    }

    /// A long trace with only some of its rows, which are in rising order and start with row 0.
    pub fn read_rows(&self, trace: usize, rows: &[Range<usize>]) -> Result<Self> {
        let files = self.disk_files().ok_or_else(|| self.too_large())?;
        let (file, number) = self.stored(trace)?;
        let loaded = store::read_rows(file, &files.roster.trace(trace), number, rows)?;
        Ok(self.part(files, vec![loaded]))
    }

    /// Enough of a dataset on disk to judge its columns by: the first rows of each of up to `few`
    /// traces, or else of the first in each file. A column's range is that of the whole.
    pub fn sample(&self, few: usize) -> Result<Self> {
        let files = self.disk_files().ok_or_else(|| self.too_large())?;
        let mut traces = Vec::from_iter(0..self.len());
        if self.len() > few {
            traces.dedup_by_key(|trace| self.file_of(*trace));
        }

        let max_rows = self.max_sample_rows() / traces.len();
        let mut loaded = Vec::new();
        for trace in traces {
            let (file, number) = self.stored(trace)?;
            let rows = 0..self.rows(trace).min(max_rows.max(1));
            loaded.push(store::read_rows(
                file,
                &files.roster.trace(trace),
                number,
                &[rows],
            )?);
        }
        Ok(self.part(files, loaded))
    }

    /// So many rows fit in memory with all their columns.
    fn max_sample_rows(&self) -> usize {
        let row_bytes = ROW_BYTES + self.column_names().len() * size_of::<f64>();
        (self.context.memory().max_at_once() / row_bytes).max(1)
    }

    /// Whether each part of the dataset passes a test, which is given it in memory. The parts have all
    /// the traces in their order, though only the first rows of a long one.
    pub fn all_parts(&self, mut test: impl FnMut(&Self) -> Result<bool>) -> Result<bool> {
        if !self.is_on_disk() {
            return test(self);
        }

        for Wave { places, .. } in self.waves(0..self.len()) {
            self.context.checkpoint()?;
            let part = if self.is_long(places.start) {
                let rows = 0..self.rows(places.start).min(self.max_sample_rows());
                self.read_rows(places.start, &[rows])?
            } else {
                self.reread(&Vec::from_iter(places))?.dataset
            };
            if !test(&part)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The tick of a row of a long trace.
    pub fn tick_at(&self, trace: usize, row: usize) -> Result<i64> {
        let (file, number) = self.stored(trace)?;
        Ok(file.ticks(number, self.clock(trace), row..row + 1)?[0])
    }

    /// What a column holds in all the traces on disk, if that is known without a pass over them.
    pub fn column_summary(
        &self,
        column: &ColumnRef,
        reading: &Reading,
    ) -> Result<Option<ColumnSummary>> {
        let files = self.disk_files();
        files.map_or(Ok(None), |files| files.summary(column, reading))
    }
}
