//! Loaded traces, and their columns.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::column::{Column, Position};
use super::disk::DiskFiles;
use crate::base::context::Context;
use crate::data::error::DataError;
use crate::data::options::{ColumnRef, LoadOptions, Reading};
use crate::data::samples::{FileColumns, LoadedFile, Trace};
use crate::data::time::clock::Clock;
use crate::data::time::epoch::EpochUnit;
use crate::data::time::file_time::FileTime;
use crate::data::time::timeline::Timeline;
use crate::logic::Timescale;

/// One or more traces that share their columns.
pub struct Dataset {
    pub(super) context: Context,
    /// The path or pattern that the traces came from, for messages.
    pub(super) origin: String,
    /// These two are empty if the traces are on disk.
    pub(super) traces: Vec<Trace>,
    pub(super) positions: Arc<[Position]>,
    /// The traces whose clock is not that of the one before.
    new_clocks: Vec<usize>,
    storage: Storage,
    pub(super) other_files: OtherFiles,
    options: LoadOptions,
    max_gap: Option<f64>,
    pub(super) epoch_unit: Option<EpochUnit>,
    pub(super) columns: Mutex<ColumnCache>,
}

pub(super) type ColumnCache = HashMap<(ColumnRef, Reading), Arc<Column>>;

enum Storage {
    /// One or more files.
    InMemory(Vec<Arc<dyn FileColumns>>),
    OnDisk(Arc<DiskFiles>),
}

/// Where the rest of a load is, if a dataset has only some of its files.
pub enum OtherFiles {
    None,
    OnDisk(Arc<DiskFiles>),
    /// Other processes read them.
    #[cfg(feature = "python")]
    Elsewhere,
}

/// Some files of a dataset that is on disk, read into memory.
pub struct FileGroup {
    pub dataset: Dataset,
    /// The number that each of its traces has in the whole dataset, rising.
    pub sources: Vec<usize>,
}

impl Dataset {
    pub(super) fn of_files(
        context: &Context,
        origin: &str,
        files: Vec<LoadedFile>,
        options: &LoadOptions,
    ) -> Self {
        let (traces, columns) = files
            .into_iter()
            .map(|file| (file.traces, Arc::from(file.columns)))
            .unzip();
        Self::new(context, origin, traces, Storage::InMemory(columns), options)
    }

    pub(super) fn on_disk(origin: &str, files: DiskFiles) -> Self {
        let request = files.request.clone();
        let storage = Storage::OnDisk(files.into());
        Self::new(
            &request.context,
            origin,
            Vec::new(),
            storage,
            &request.options,
        )
    }

    fn new(
        context: &Context,
        origin: &str,
        traces_by_file: Vec<Vec<Trace>>,
        storage: Storage,
        options: &LoadOptions,
    ) -> Self {
        let stated_timescale = options.stated_timescale(None);
        // Whoever gives a scale or a unit has thought about it already.
        let may_count_from_1970 = options.time_scale.is_none() && options.time_unit.is_none();
        let epoch_unit = may_count_from_1970.then(|| epoch_unit(&traces_by_file, &storage));
        let positions = positions(&traces_by_file);

        // The list of the first file is kept, since it may be the only one and long.
        let mut files = traces_by_file.into_iter();
        let mut traces = files.next().unwrap_or_default();
        traces.reserve_exact(positions.len() - traces.len());
        traces.extend(files.flatten());

        let mut previous: Option<&Clock> = None;
        let mut new_clocks = Vec::new();
        for (trace, Trace { timeline, .. }) in traces.iter_mut().enumerate() {
            if previous.is_some_and(|previous| !timeline.clock.share_with(previous)) {
                new_clocks.push(trace);
            }
            // Some formats have no times of their own to give a unit.
            if stated_timescale.is_some() {
                timeline.timescale = timeline.timescale.or(stated_timescale);
            }
            previous = Some(&timeline.clock);
        }

        let mut dataset = Self {
            context: context.clone(),
            origin: origin.into(),
            traces,
            positions,
            new_clocks,
            storage,
            other_files: OtherFiles::None,
            max_gap: options.max_gap,
            options: options.clone(),
            epoch_unit: epoch_unit.flatten(),
            columns: Mutex::default(),
        };

        // `load` refuses a length with a unit, unless all the traces count in the same.
        if options.is_max_gap_in_seconds
            && let Some(timescale) = dataset.timescale(0)
        {
            dataset.max_gap = options.max_gap.map(|seconds| timescale.count(seconds));
        }
        dataset
    }

    /// The number of traces, which is at least 1.
    pub fn len(&self) -> usize {
        self.disk_files()
            .map_or(self.traces.len(), |files| files.roster.len())
    }

    #[inline]
    pub fn name(&self, trace: usize) -> &str {
        match self.disk_files() {
            Some(files) => &files.roster.names[trace],
            None => &self.traces[trace].name,
        }
    }

    pub fn label(&self, trace: usize) -> Option<&str> {
        match self.disk_files() {
            Some(files) => files.roster.label(trace),
            None => self.traces[trace].label.as_deref(),
        }
    }

    #[inline]
    fn timeline(&self, trace: usize) -> &Timeline {
        match &self.storage {
            Storage::InMemory(_) => &self.traces[trace].timeline,
            Storage::OnDisk(files) => files.roster.timeline(trace),
        }
    }

    #[inline]
    pub fn clock(&self, trace: usize) -> &Clock {
        &self.timeline(trace).clock
    }

    /// The first later trace in memory that has another clock, or the number of traces.
    pub fn next_clock(&self, trace: usize) -> usize {
        let passed = self.new_clocks.partition_point(|new| *new <= trace);
        self.new_clocks.get(passed).copied().unwrap_or(self.len())
    }

    /// What a trace's clock counts in, if that is known.
    pub fn timescale(&self, trace: usize) -> Option<Timescale> {
        self.timeline(trace).timescale
    }

    /// The first and last time of a trace, on the clock of its file.
    pub fn period(&self, trace: usize) -> Range<f64> {
        let timeline = self.timeline(trace);
        let mut times = timeline.times().map(|time| time.to_f64());
        let first = times.next().unwrap_or(0.0);
        first..times.last().unwrap_or(first)
    }

    /// The samples of a trace, whether or not they are in memory.
    pub fn rows(&self, trace: usize) -> usize {
        match &self.storage {
            Storage::InMemory(_) => self.traces[trace].timeline.len(),
            Storage::OnDisk(files) => files.entries[self.file_of(trace)].rows(trace),
        }
    }

    /// The unit of plain times that seem to count from 1970, unless `time_scale` was given.
    pub fn epoch_unit(&self) -> Option<EpochUnit> {
        self.epoch_unit
    }

    /// Whether the files are too large to hold. Each clock then has only its ends.
    pub fn is_on_disk(&self) -> bool {
        matches!(self.storage, Storage::OnDisk(_))
    }

    /// The error for work that needs a dataset in memory, if this one is on disk.
    pub fn too_large(&self) -> DataError {
        const PROBLEM: &str =
            "this needs all the samples in memory at once, and they are too large";
        const HINT: &str = "load less, or raise `--memory`; \
            monitoring, testing, projecting and clustering go batch by batch";
        DataError::new(&self.origin, PROBLEM).with_hint(HINT)
    }

    pub(super) fn disk_files(&self) -> Option<&Arc<DiskFiles>> {
        match &self.storage {
            Storage::InMemory(_) => None,
            Storage::OnDisk(files) => Some(files),
        }
    }

    pub fn file_of(&self, trace: usize) -> usize {
        match self.disk_files() {
            Some(files) => files.file_of(trace),
            None => self.positions[trace].file,
        }
    }

    /// One of several files in memory, as a dataset of its own. `None` if there are no such others.
    pub fn only_file(&self, file: usize) -> Option<FileGroup> {
        let columns = self.files().get(file).filter(|_| self.files().len() > 1)?;
        let first = self.positions.partition_point(|it| it.file < file);
        let end = self.positions.partition_point(|it| it.file <= file);

        let traces = vec![self.traces[first..end].to_vec()];
        let storage = Storage::InMemory(vec![columns.clone()]);
        let dataset = Self::new(&self.context, &self.origin, traces, storage, &self.options);
        Some(FileGroup {
            dataset,
            sources: (first..end).collect(),
        })
    }

    /// The moment so many ticks into a trace, as its file would write it.
    pub fn file_time(&self, trace: usize, ticks: i64) -> FileTime {
        self.timeline(trace).file_time(ticks)
    }

    /// The files that are in memory, which are all or none.
    pub(super) fn files(&self) -> &[Arc<dyn FileColumns>] {
        match &self.storage {
            Storage::InMemory(files) => files,
            Storage::OnDisk(_) => &[],
        }
    }

    /// How long a sample stays known, if the load has said.
    pub fn stated_max_gap(&self) -> Option<f64> {
        self.max_gap
    }

    pub(super) fn max_gap(&self, column: &ColumnRef) -> Option<f64> {
        self.max_gap
            .or_else(|| self.files().first()?.max_gap(column))
    }

    /// Whether there is a single channel, which has no name of its own.
    pub fn answers_to_any_name(&self) -> bool {
        self.files()
            .first()
            .is_some_and(|file| file.answers_to_any_name())
    }

    /// The names of the columns, as the first file has them.
    pub fn column_names(&self) -> &[String] {
        match &self.storage {
            Storage::InMemory(files) => files[0].names(),
            Storage::OnDisk(files) => files.column_names(),
        }
    }

    /// Whether a column holds samples, and not the id, the time or the label.
    pub(super) fn is_signal(&self, index: usize) -> bool {
        self.files()
            .first()
            .is_none_or(|file| file.is_signal(index))
    }

    /// Whether its columns are channels, each of which has a name of its own.
    pub fn is_of_logs(&self) -> bool {
        self.files().first().is_some_and(|file| file.is_log())
    }

    /// The columns that a signal could read, each with a name to show.
    pub fn signal_columns(&self) -> Vec<(String, ColumnRef)> {
        let names = self.column_names();
        let mut uses: HashMap<String, usize> = HashMap::new();
        for name in names {
            *uses.entry(name.to_lowercase()).or_default() += 1;
        }
        // A number is quicker to find, but the files of a glob may order their columns freely.
        let has_fixed_order = matches!(self.files(), [only] if only.has_fixed_order());
        let is_log = self.is_of_logs();

        let mut columns = Vec::new();
        for (index, name) in names
            .iter()
            .enumerate()
            .filter(|(index, _)| self.is_signal(*index))
        {
            let number = index + 1;
            columns.push(if name.is_empty() {
                (format!("column {number}"), ColumnRef::Number(number))
            } else if is_log {
                (name.clone(), ColumnRef::Name(name.clone()))
            } else if uses[&name.to_lowercase()] > 1 {
                (
                    format!("{name} (column {number})"),
                    ColumnRef::Number(number),
                )
            } else if has_fixed_order {
                (name.clone(), ColumnRef::Number(number))
            } else {
                (name.clone(), ColumnRef::Name(name.clone()))
            });
        }
        columns
    }
}

fn epoch_unit(traces_by_file: &[Vec<Trace>], storage: &Storage) -> Option<EpochUnit> {
    match storage {
        Storage::InMemory(_) => {
            let mut traces = traces_by_file.iter().flatten();
            traces.find_map(|trace| EpochUnit::of(trace.timeline.origin))
        }
        Storage::OnDisk(files) => (0..files.roster.len())
            .find_map(|trace| EpochUnit::of(files.roster.timeline(trace).origin)),
    }
}

fn positions(traces_by_file: &[Vec<Trace>]) -> Arc<[Position]> {
    let count = traces_by_file.iter().map(Vec::len).sum();
    let mut file = 0;
    let mut next = 0;
    let mut start = 0;

    // Mapping a range fills the `Arc` with no list before it.
    let positions = (0..count).map(|_| {
        while next == traces_by_file[file].len() {
            file += 1;
            next = 0;
            start = 0;
        }

        let trace = next;
        let samples = start..start + traces_by_file[file][trace].timeline.len();
        next += 1;
        start = samples.end;
        Position {
            file,
            trace,
            samples,
        }
    });
    positions.collect()
}
