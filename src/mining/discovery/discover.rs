//! `discover`: groupings of some traces that short formulas tell apart. It looks at no label.
//!
//! `behaviours` groups a sample and names its clusters. Every trace then joins the cluster that
//! `predict` would give it, so a cluster is what its formula says.

use super::calibration::Calibrator;
use super::candidates::{Candidate, Candidates};
use super::pooled::{self, Pool};
use super::progress::Percentage;
use super::sampling::Sampler;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::{Formula, Template};
use crate::mining::behaviours::{Grouping, groupings};
use crate::mining::clusterers::{even_sample, groups_of};
use crate::mining::clustering::{Choice, Clusters, Evaluation, ScoredFormula, Subjects};
use crate::mining::named_term::NamedTerm;
use crate::mining::naming::Scores;

pub const MAX_K: usize = 30;
const MAX_CANDIDATES: usize = 3;

/// More traces would slow the search and hardly change what it finds.
const MAX_SAMPLE: usize = 1000;

/// The shares of the work. Measuring has the rest.
const SHARE_OF_SAMPLING: f64 = 0.05;
const SHARE_OF_GROUPING: f64 = 0.8;

#[derive(Clone, Debug, Default)]
pub struct DiscoverOptions {
    /// The number of clusters, or `None` to have it chosen.
    pub k: Option<usize>,
    pub seed: u64,
    /// Templates to try in place of the grammar, if there are any.
    pub pool: Vec<Template>,
}

/// Ranks clusterings by how well they separate the traces and how faithful their formulas are.
///
/// `progress` is told the steps that are done, and their total.
pub fn discover(
    runner: Runner,
    traces: &Traces,
    signals: &[NamedTerm],
    options: &DiscoverOptions,
    span: Span,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Candidates> {
    // With no `k`, there must still be two traces to tell apart.
    let possible_sizes = 2..=traces.len().min(MAX_K);
    if !possible_sizes.contains(&options.k.unwrap_or(2)) {
        let message =
            format!("`discover` needs a `k` from 2 to {MAX_K}, and at least that many traces");
        return Err(Diagnostic::error(span, message));
    }

    let mut progress = Percentage::new(progress);
    let ranked = if options.pool.is_empty() {
        by_grammar(runner, traces, signals, options, span, &mut progress)?
    } else {
        let pool = Pool::new(runner, traces, &options.pool, signals, span)?;
        pooled::candidates(
            runner,
            traces,
            &pool,
            options.k,
            options.seed,
            span,
            &mut progress,
        )?
    };
    progress.finish(runner.context)?;
    Ok(Candidates { ranked })
}

fn by_grammar(
    runner: Runner,
    traces: &Traces,
    signals: &[NamedTerm],
    options: &DiscoverOptions,
    span: Span,
    progress: &mut Percentage,
) -> Result<Vec<Candidate>> {
    let sampler = Sampler::new(runner, traces, signals, span)?;
    let sample = Vec::from_iter(even_sample(
        traces.len(),
        sampler.capacity_with_distances(span)?.min(MAX_SAMPLE),
    ));
    let panel = sampler.panel(&sample)?;
    progress.advance(SHARE_OF_SAMPLING);

    let mut found = groupings(
        runner.context,
        &panel,
        options.k,
        MAX_CANDIDATES,
        options.seed,
    )?;
    found.retain(|grouping| options.k.is_none_or(|k| grouping.rules.len() == k));
    if found.is_empty() {
        let k = options.k.unwrap_or(2);
        let message = format!("no formula on these signals parts the traces into {k} groups");
        return Err(Diagnostic::error(span, message).hint("try other signals, or leave `k` out"));
    }
    progress.advance(SHARE_OF_GROUPING);

    let calibrator = Calibrator::new(&sampler, &panel, &sample);
    let mut ranked = Vec::new();
    for grouping in &found {
        let formulas = formulas_of(grouping, &calibrator, span)?;
        let mut clusters = extended(runner, traces, &sample, &grouping.labels, &formulas)?;
        clusters.compared = sampler.terms().to_vec();

        ranked.push(Candidate::new(
            clusters.parts_text(),
            grouping.score,
            clusters,
        ));
        progress.advance((1.0 - SHARE_OF_SAMPLING - SHARE_OF_GROUPING) / found.len() as f64);
    }
    Ok(ranked)
}

fn formulas_of(grouping: &Grouping, calibrator: &Calibrator, span: Span) -> Result<Vec<Formula>> {
    // Traces that all behave alike have nothing to be told from.
    if grouping.rules.is_empty() {
        return Ok(vec![Formula::truth(true, span)]);
    }
    calibrator.formulas(&grouping.rules)
}

/// Clusters of all the traces, from the labels of a sample and a formula for each label.
fn extended(
    runner: Runner,
    traces: &Traces,
    sample: &[usize],
    sample_labels: &[usize],
    formulas: &[Formula],
) -> Result<Clusters> {
    let evaluations = Evaluation::of_each(runner, traces, formulas)?;
    let mut labels: Vec<usize> = (0..traces.len())
        .map(|trace| Choice::among(&evaluations, trace).formula)
        .collect();

    // A panel of long or uneven traces is not exact, so the engine may give a formula no trace.
    if !(0..formulas.len()).all(|label| labels.contains(&label)) {
        for (&trace, &label) in sample.iter().zip(sample_labels) {
            labels[trace] = label;
        }
    }

    // The clusters are numbered anew, by their sizes among all the traces.
    let mut clusters = Clusters::new(Subjects::Traces(traces.clone()), groups_of(&labels));
    for group in &clusters.groups {
        let label = labels[group[0]];
        let scores = Scores::measure(&evaluations[label].holds, |trace| labels[trace] == label);
        let scored = ScoredFormula::plain(formulas[label].clone(), scores);
        clusters.formulas.push(scored);
    }

    clusters.ambiguous = (0..traces.len())
        .filter(|&trace| evaluations.iter().filter(|it| it.holds[trace]).count() > 1)
        .count();
    Ok(clusters)
}
