//! A closer look at failures: where each is violated, what its signals did, and what `why` says.
//!
//! A campaign keeps no samples, so each file that has such a failure is read once more.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::baseline::{Change, Comparison};
use super::report::{Report, margin};
use super::sketch::{Panel, sketch};
use crate::base::decimal::readable;
use crate::base::diagnostic::Result;
use crate::data::batch::Traces;
use crate::engine::campaign::{Outcome, Violation, digest};
use crate::engine::explain;
use crate::engine::job::{Programs, Runner};
use crate::logic::Formula;
use crate::render::escaping::drawable;

/// Each takes a few kilobytes of the page.
pub const MAX_EXPLAINED: usize = 2500;
/// The violations of one failure that are listed with their numbers.
const MAX_LISTED: usize = 8;
/// Violations that are closer than this share of a plot's width are marked as one.
const RESOLUTION: f64 = 0.004;
/// A plot shows about this many samples on each side of a violation, at least.
const CONTEXT_SAMPLES: f64 = 40.0;

#[derive(Serialize)]
pub struct Evidence {
    duration: f64,
    /// The part of the trace that the panels show.
    view: [f64; 2],
    /// The violations in that part, and in the whole trace.
    marks: Vec<[f64; 2]>,
    overview: Vec<[f64; 2]>,
    /// The time after the worst violation that its windows look into.
    window: Option<[f64; 2]>,
    panels: Vec<Panel>,
    /// Rows of the start, the end, the robustness and the time in the file.
    violations: Vec<[String; 4]>,
    sentence: String,
    /// The rows of `why`.
    parts: Vec<[String; 5]>,
}

/// The evidence for some entries, or else why there is none.
pub type Dossier = BTreeMap<usize, Result<Evidence, String>>;

pub fn gather(runner: Runner, report: &Report, comparison: Option<&Comparison>) -> Result<Dossier> {
    let programs = Programs::default();
    let runner = runner.with_programs(&programs);

    let mut by_file: BTreeMap<[usize; 2], Vec<usize>> = BTreeMap::new();
    for index in chosen(report, comparison) {
        let entry = &report.entries[index];
        let file = report.campaigns[entry.campaign].file_of(entry.source);
        by_file
            .entry([entry.campaign, file])
            .or_default()
            .push(index);
    }

    let files = by_file.into_par_iter();
    let dossier = files.flat_map(|(_, entries)| in_one_file(runner, report, entries));
    let dossier = dossier.collect();

    // A failure to look again is told in the page, but a cancellation ends the work.
    runner.context.checkpoint()?;
    Ok(dossier)
}

/// The failures that are new, and then the worst of each requirement in turn.
fn chosen(report: &Report, comparison: Option<&Comparison>) -> Vec<usize> {
    let mut candidates = Vec::new();
    for group in &report.groups {
        let failing = report.with_outcome(group, Outcome::Fail);
        for (rank, entry) in failing.into_iter().enumerate() {
            let is_new = comparison.is_some_and(|it| it.changes[entry] == Change::NewlyFailing);
            // The very worst is what the table of requirements opens.
            let can_wait = rank > 0 && !is_new;
            candidates.push(((can_wait, rank), entry));
        }
    }

    candidates.sort_unstable();
    let first = candidates.into_iter().take(MAX_EXPLAINED);
    first.map(|(_, entry)| entry).collect()
}

fn in_one_file(runner: Runner, report: &Report, entries: Vec<usize>) -> Dossier {
    let campaign = &report.campaigns[report.entries[entries[0]].campaign];
    let sources: Vec<usize> = entries
        .iter()
        .map(|it| report.entries[*it].source)
        .collect();
    let traces = campaign.recall(&sources);

    // There is memory for one look at a long trace at a time.
    let is_long = traces.iter().flatten().any(Traces::has_long_source);
    let together = if is_long { entries.len() } else { 1 };

    let entries = entries.into_par_iter().with_min_len(together);
    let examined = entries.enumerate().map(|(index, entry)| {
        let formula = &report.groups[report.entries[entry].group]
            .requirement
            .formula;
        let evidence = match &traces {
            Ok(traces) => examine(runner, &traces[index], formula),
            Err(error) => Err(error.clone()),
        };
        (entry, evidence.map_err(|error| drawable(&error.message)))
    });
    examined.collect()
}

fn examine(runner: Runner, trace: &Traces, formula: &Formula) -> Result<Evidence> {
    let formula = &trace.bind(formula)?;
    let duration = trace.duration(0);
    let whole = 0.0..duration;
    let found = digest(
        runner,
        trace,
        formula,
        &whole,
        duration * RESOLUTION,
        MAX_LISTED,
    )?;

    let worst = found.worst.first();
    let view = view(trace, worst);
    let marks = if view == whole {
        found.marks.clone()
    } else {
        let resolution = (view.end - view.start) * RESOLUTION;
        digest(runner, trace, formula, &view, resolution, 0)?.marks
    };
    let window = worst.filter(|worst| worst.reach > 0.0);
    let window = window.map(|worst| [worst.end, view.end.min(worst.end + worst.reach)]);

    // A formula may be too large for `why`, and its plot is still worth seeing.
    let (sentence, parts) = match explain::why(runner, trace, formula) {
        Ok(explanation) => (explanation.sentence, explanation.parts),
        Err(error) => (error.message, Vec::new()),
    };
    let parts = parts.into_iter().map(|part| {
        let holds = part.holds.to_string();
        let robustness = margin(part.robustness);
        [
            drawable(&part.text),
            part.at,
            holds,
            robustness,
            part.decided_by,
        ]
    });

    Ok(Evidence {
        duration,
        panels: sketch(runner, trace, formula, &view)?,
        view: [view.start, view.end],
        marks,
        window,
        violations: found.worst.iter().map(row).collect(),
        overview: found.marks,
        sentence: drawable(&sentence),
        parts: parts.collect(),
    })
}

fn row(violation: &Violation) -> [String; 4] {
    [
        readable(violation.start),
        readable(violation.end),
        margin(violation.robustness),
        drawable(&violation.file_time.to_string()),
    ]
}

/// The worst violation with all that its windows see, and some time around that.
fn view(trace: &Traces, worst: Option<&Violation>) -> Range<f64> {
    let duration = trace.duration(0);
    // A trace of one sample has no length to draw it over.
    let whole = 0.0..if duration > 0.0 { duration } else { 1.0 };
    let Some(worst) = worst else {
        return whole;
    };

    let end = worst.end + worst.reach;
    let step = duration / trace.size(0).max(1) as f64;
    let room = (end - worst.start).max(CONTEXT_SAMPLES * step);

    let view = (worst.start - room).max(0.0)..(end + room).min(duration);
    if view.is_empty() || view.end - view.start > 0.7 * duration {
        whole
    } else {
        view
    }
}
