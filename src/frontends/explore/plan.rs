//! Everything that is settled before the search: the files, the signals and the episodes.

use std::collections::HashMap;
use std::path::PathBuf;

use super::columns::{Chosen, Data};
use super::drift::drifts;
use super::episodes::{self, Cut, two_digits};
use super::files::{LeftOut, inventory};
use super::logs::{Logs, Source};
use super::signals::{self, Selection};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::data::batch::Traces;
use crate::data::traces::{self, ColumnRef, DataError, Dataset, LoadOptions};
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::mining::NamedTerm;

/// So few traces say little beside each other, so they are cut if each has `LONG_TRACE` rows.
const FEW_TRACES: usize = 3;
const LONG_TRACE: usize = 200;
/// The most columns that an error lists.
const MAX_LISTED: usize = 10;

/// What is empty or `None` is guessed.
pub struct ExploreOptions {
    /// Files, folders and globs.
    pub paths: Vec<String>,
    pub out: PathBuf,
    pub id: Vec<ColumnRef>,
    pub time: Vec<ColumnRef>,
    pub signals: Vec<ColumnRef>,
    pub k: Option<usize>,
}

pub struct Plan {
    pub sources: Vec<Source>,
    pub signals: Vec<Chosen>,
    pub cut: Option<Cut>,
    pub k: Option<usize>,
    /// After the cut.
    pub traces: Traces,
    pub files_left_out: Vec<LeftOut>,
    pub columns_left_out: Vec<LeftOut>,
    pub warnings: Vec<DataError>,
}

impl Plan {
    pub fn new(runner: Runner, options: &ExploreOptions) -> Result<Self> {
        let context = runner.context;
        let given = LoadOptions {
            id: options.id.clone(),
            time: options.time.clone(),
            ..LoadOptions::default()
        };
        let mut logs = Logs::load(context, inventory(context, &options.paths)?, &given)?;
        let sample = sample_of(&logs.dataset)?;
        let data = Data {
            whole: &logs.dataset,
            sample: sample.as_ref().unwrap_or(&logs.dataset),
        };

        let mut selection = signals::select(context, data, &options.signals)?;
        check_has_signals(&selection)?;
        if let Some(max_gap) = signals::max_gap(&logs.dataset, &selection.signals)? {
            logs.limit_gaps(context, two_digits(max_gap))?;
        }

        let dataset = logs.dataset;
        let are_long = (0..dataset.len()).all(|trace| dataset.rows(trace) >= LONG_TRACE);
        let cut = if dataset.len() == 1 || (dataset.len() <= FEW_TRACES && are_long) {
            let sample = sample.as_ref().unwrap_or(&dataset);
            episodes::choose(context, &dataset, sample, &selection.signals)?
        } else {
            None
        };

        let warnings = traces::warnings(&dataset, &logs.sources[0].options);
        let mut traces = Traces::new(dataset, HashMap::new());
        if let Some(cut) = &cut {
            traces = cut.apply(runner, &traces)?;
        }
        check_count(&traces, options.k)?;

        // Equal windows are no events, so a slow change may be all that there is to find in them.
        if let Some(marker) = cut.as_ref().and_then(Cut::marker)
            && options.signals.is_empty()
        {
            leave_out_drifts(context, &mut selection, &traces, marker)?;
        }

        Ok(Self {
            sources: logs.sources,
            signals: selection.signals,
            cut,
            k: options.k,
            traces,
            files_left_out: logs.left_out,
            columns_left_out: selection.left_out,
            warnings,
        })
    }

    /// The signals, by the names that the script gives them.
    pub fn terms(&self) -> Vec<NamedTerm> {
        let terms = self.signals.iter().map(|chosen| NamedTerm {
            name: chosen.term().reading(),
            term: chosen.term(),
        });
        terms.collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().flat_map(|source| &source.files)
    }

    /// What one of the `traces` is called.
    pub fn noun(&self) -> &'static str {
        if self.cut.is_some() {
            "episode"
        } else {
            "trace"
        }
    }
}

/// `None` if the dataset is in memory.
fn sample_of(dataset: &Dataset) -> Result<Option<Dataset>> {
    let sample = dataset.is_on_disk().then(|| dataset.sample(FEW_TRACES));
    let hint = "only CSV and Parquet files are explored in parts; name fewer, or raise `--memory`";
    Ok(sample.transpose().map_err(|error| error.with_hint(hint))?)
}

/// The signal that marks the episodes stays, since the script needs it.
fn leave_out_drifts(
    context: &Context,
    selection: &mut Selection,
    episodes: &Traces,
    marker: &Formula,
) -> Result<()> {
    let needed = marker.signals();
    let reason = "drifts from one episode to the next, and hardly moves within one";
    for chosen in std::mem::take(&mut selection.signals) {
        if !needed.contains(&&chosen.term()) && drifts(context, &chosen, episodes)? {
            selection
                .left_out
                .push(LeftOut::new(&chosen.heading, reason));
        } else {
            selection.signals.push(chosen);
        }
    }
    Ok(())
}

fn check_has_signals(selection: &Selection) -> Result<()> {
    if !selection.signals.is_empty() {
        return Ok(());
    }

    let listed = selection.left_out.iter().take(MAX_LISTED);
    let reasons: Vec<String> = listed
        .map(|it| format!("; {}: {}", it.name, it.reason))
        .collect();
    let message = format!("no column is a signal that varies{}", reasons.concat());
    Err(Diagnostic::unplaced(message).hint("`--signal` names a column to use all the same"))
}

fn check_count(traces: &Traces, k: Option<usize>) -> Result<()> {
    let count = traces.len();
    if count < 2 {
        let message = format!(
            "there is nothing to compare: the log has {}, which is too few to cut into episodes",
            counted(traces.samples(), "row")
        );
        let hint = "give more logs, or name the column that tells runs apart with `--id`";
        return Err(Diagnostic::unplaced(message).hint(hint));
    }
    match k {
        Some(k) if k > count => Err(Diagnostic::unplaced(format!(
            "`--k` asks for {k} behaviours, but there are only {count} traces"
        ))),
        _ => Ok(()),
    }
}
