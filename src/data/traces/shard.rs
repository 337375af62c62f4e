//! The files of one load, read by different processes.
//!
//! Each sends back an outline of its traces. The outlines make the dataset on disk that one process
//! would have made by reading them all.

use std::collections::{HashMap, HashSet};
use std::iter::repeat_n;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dataset::{Dataset, OtherFiles};
use super::disk::{DiskFile, DiskFiles, Source, WholeFile};
use super::naming::name_traces;
use super::spelling;
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::{self, FilePath, STANDARD_INPUT, trace_names};
use crate::data::formats;
use crate::data::options::{Layout, LoadOptions, LoadRequest, Reading};
use crate::data::samples::{LoadedFile, Roster, Trace};
use crate::data::time::timeline::Timeline;
use crate::logic::{Tick, Timescale};

/// A file's name as the user would write it.
pub type Shard = String;

#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    columns: Vec<String>,
    bytes: usize,
    is_log: bool,
    warnings: Vec<DataError>,
    traces: Vec<Identity>,
    clocks: Vec<SharedEnds>,
    spellings: Vec<Spelling>,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    name: String,
    label: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct SharedEnds {
    ends: Ends,
    /// How many traces in a row have them.
    traces: usize,
}

/// All that is kept of a trace's time.
#[derive(Serialize, Deserialize, PartialEq)]
struct Ends {
    origin_mantissa: i128,
    origin_exponent: i32,
    last: i64,
    tick: Tick,
    timescale: Option<Timescale>,
    step: Option<i64>,
    rows: usize,
}

/// What one shard shows of a word that is compared with a column.
#[derive(Serialize, Deserialize)]
struct Spelling {
    column: String,
    word: String,
    is_held: bool,
    /// The error, should no shard hold the word.
    refusal: Option<DataError>,
}

impl Outline {
    fn of(file: &LoadedFile) -> Self {
        let mut outline = Self {
            columns: file.columns.names().to_vec(),
            bytes: file.bytes(),
            is_log: file.columns.is_log(),
            warnings: file.columns.warnings().to_vec(),
            ..Self::default()
        };

        for trace in &file.traces {
            outline.traces.push(Identity {
                name: trace.name.clone(),
                label: trace.label.clone(),
            });

            // Traces are often sampled alike, and an outline has to cross the network.
            let ends = Ends::of(&trace.timeline);
            match outline.clocks.last_mut() {
                Some(last) if last.ends == ends => last.traces += 1,
                _ => outline.clocks.push(SharedEnds { ends, traces: 1 }),
            }
        }
        outline
    }

    /// Adds the words that a query has compared with the shard's columns.
    pub fn with_spellings(self, shard: &Dataset) -> Result<Self> {
        let readings: Vec<_> = shard.cache().keys().cloned().collect();

        let mut spellings = Vec::new();
        for (column, reading) in readings {
            let Reading::Word(word) = reading else {
                continue;
            };
            for file in shard.files() {
                spellings.push(Spelling {
                    column: column.to_string(),
                    word: word.clone(),
                    is_held: file.holds_word(&column, &word)?,
                    refusal: spelling::check(&**file, &column, &word).err(),
                });
            }
        }

        // The cache has no order, and the same fault must be reported each time.
        spellings.sort_by(|a, b| a.column.cmp(&b.column).then_with(|| a.word.cmp(&b.word)));
        Ok(Self { spellings, ..self })
    }

    fn whole_file(&self, path: &FilePath) -> WholeFile {
        let rows = self
            .clocks
            .iter()
            .flat_map(|clock| repeat_n(clock.ends.rows, clock.traces));
        WholeFile {
            path: path.clone(),
            version: path.version(),
            names: self.columns.clone(),
            bytes: self.bytes,
            is_log: self.is_log,
            warnings: self.warnings.clone(),
            rows: rows.collect(),
        }
    }

    fn into_traces(self) -> Vec<Trace> {
        let timelines = self
            .clocks
            .iter()
            .flat_map(|clock| repeat_n(clock.ends.timeline(), clock.traces));
        let traces = self.traces.into_iter().zip(timelines);
        traces
            .map(|(Identity { name, label }, timeline)| Trace {
                name,
                label,
                timeline,
            })
            .collect()
    }
}

impl Ends {
    fn of(timeline: &Timeline) -> Self {
        let rows = timeline.len();
        Self {
            origin_mantissa: timeline.origin.mantissa(),
            origin_exponent: timeline.origin.exponent(),
            last: timeline.clock.ticks[rows - 1],
            tick: timeline.clock.tick,
            timescale: timeline.timescale,
            step: timeline.clock.step,
            rows,
        }
    }

    fn timeline(&self) -> Timeline {
        let ticks = &[0, self.last][..self.rows.clamp(1, 2)];
        let mut timeline = Timeline::of_ticks(ticks.into(), self.tick);
        // Any two ticks look evenly spaced, so the step is that of the whole clock.
        timeline.clock.step = self.step;
        timeline.timescale = self.timescale;
        timeline.origin = Decimal::new(self.origin_mantissa, self.origin_exponent);
        timeline
    }
}

/// The files that some paths or patterns name, in the order that `load` gives them.
pub fn find(folder: &Path, patterns: &[String]) -> Result<Vec<Shard>> {
    let mut shards = Vec::new();
    let mut seen = HashSet::new();
    for pattern in patterns {
        if pattern == STANDARD_INPUT {
            return Err(DataError::new("stdin", "standard input cannot be a shard"));
        }

        for path in files::find(folder, pattern)? {
            // With no ids to clash, its trace would count twice.
            if !seen.insert(with_real_folder(&path.full).unwrap_or_else(|| path.full.clone())) {
                return Err(DataError::new(path.name(), "this shard is named twice"));
            }
            shards.push(path.name().to_string());
        }
    }
    Ok(shards)
}

/// The same for each way to reach a file's folder. A link to the file itself stays another file.
fn with_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

pub fn read(
    context: &Context,
    folder: &Path,
    shard: &str,
    options: &LoadOptions,
) -> Result<(Dataset, Outline)> {
    let request = LoadRequest::new(context, shard, options)?;
    let path = FilePath::new(folder, shard);
    let mut file = formats::load(&path, &request)?;

    // The outline has the names as the file gives them, since the final ones depend on all shards.
    let outline = Outline::of(&file);
    name_traces([&mut file.traces], &trace_names(&[path]));

    let mut dataset = Dataset::of_files(context, shard, vec![file], options);
    dataset.other_files = OtherFiles::Elsewhere;
    Ok((dataset, outline))
}

/// Reads nothing. There is an outline for each shard.
pub fn assemble(
    context: &Context,
    origin: &str,
    folder: &Path,
    shards: &[Shard],
    outlines: Vec<Outline>,
    options: &LoadOptions,
) -> Result<Dataset> {
    let request = LoadRequest::new(context, origin, options)?;
    check_spellings(&outlines)?;

    let paths: Vec<FilePath> = shards
        .iter()
        .map(|shard| FilePath::new(folder, shard))
        .collect();
    let files = outlines
        .into_iter()
        .zip(&paths)
        .map(|(outline, path)| DiskFile {
            source: Source::Whole(outline.whole_file(path)),
            roster: Roster::of(outline.into_traces()),
        });
    let files: Vec<DiskFile> = files.collect();

    // Other traces are only numbered, and the same number in two shards means nothing.
    if !options.id.is_empty() || options.layout == Some(Layout::Columns) {
        refuse_split(shards, &files)?;
    }

    let files = DiskFiles::new(request, Arc::default(), files, &trace_names(&paths));
    Ok(Dataset::on_disk(origin, files))
}

/// `load` would take an id in two files for two traces, but between shards it may be one that was cut.
fn refuse_split(shards: &[Shard], files: &[DiskFile]) -> Result<()> {
    const HINT: &str =
        "keep all the rows of a trace in one shard, and give different traces different ids";

    let mut shard_of = HashMap::with_capacity(files.iter().map(|it| it.roster.len()).sum());
    for (shard, file) in shards.iter().zip(files) {
        for name in &file.roster.names {
            if let Some(other) = shard_of.insert(name, shard) {
                let problem = format!("trace {} is also in {other}", quoted(name));
                return Err(DataError::new(shard, problem).with_hint(HINT));
            }
        }
    }
    Ok(())
}

/// Refuses a word that the shards hold only in another case.
fn check_spellings(outlines: &[Outline]) -> Result<()> {
    let spellings = outlines.iter().flat_map(|outline| &outline.spellings);
    let held: HashSet<_> = spellings
        .clone()
        .filter(|spelling| spelling.is_held)
        .map(|spelling| (&spelling.column, &spelling.word))
        .collect();

    let refusal = spellings
        .filter(|spelling| !held.contains(&(&spelling.column, &spelling.word)))
        .find_map(|spelling| spelling.refusal.clone());
    refusal.map_or(Ok(()), Err)
}
