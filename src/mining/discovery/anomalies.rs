//! `anomalies`: the traces, strangest first, each with a formula that it breaks and nearly all the
//! others keep.
//!
//! `behaviours` scores a panel and proposes the formulas. None is shown until the engine has
//! confirmed both claims on the full traces.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::calibration::Calibrator;
use super::progress::Percentage;
use super::sampling::Sampler;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::mining::behaviours;
use crate::mining::clustering::ClusterFormula;
use crate::mining::named_term::NamedTerm;
use crate::mining::sentence::sentence;

/// With fewer, no trace has a majority to differ from.
const MIN_TRACES: usize = 3;

/// The share of the other traces that must keep a formula.
const MIN_KEPT: f64 = 0.9;

/// Checking a formula reads every sample. As many are checked as this many reads allow, within the
/// limits below.
const SAMPLES_TO_READ: usize = 200_000_000;
const MIN_CHECKED: usize = 10;
const MAX_CHECKED: usize = 100;

/// Any trace is the most extreme in some way, so past the first few, one that scores no more than
/// this gets no formula of its own.
const ORDINARY_SCORE: f64 = 1.0;

/// The share of the work. Checking has the rest.
const SHARE_OF_SCORING: f64 = 0.8;

pub struct Anomalies {
    pub traces: Traces,
    /// One for each trace, the strangest first.
    pub ranked: Vec<Anomaly>,
}

pub struct Anomaly {
    pub trace: usize,
    /// Greater is stranger.
    pub score: f64,
    /// What it breaks and nearly all the others keep, if such a formula was found.
    pub broken: Option<ClusterFormula>,
    /// The share of the other traces that keep it, or NaN.
    pub kept: f64,
}

struct Proposal {
    trace: usize,
    score: f64,
    formula: Option<Formula>,
}

/// A formula, as the engine found it on every trace.
struct Checked {
    formula: ClusterFormula,
    holds: Vec<bool>,
    /// The share of the others that keep it, as seen from a trace that breaks it.
    kept: f64,
}

/// `progress` is told the steps that are done, and their total.
pub fn anomalies(
    runner: Runner,
    traces: &Traces,
    signals: &[NamedTerm],
    span: Span,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Anomalies> {
    if traces.len() < MIN_TRACES {
        let message = format!("`anomalies` compares traces, so it needs at least {MIN_TRACES}");
        let hint = "cut a long trace into pieces, with `windows(traces, size)`";
        return Err(Diagnostic::error(span, message).hint(hint));
    }

    let mut progress = Percentage::new(progress);
    let sampler = Sampler::new(runner, traces, signals, span)?;
    let proposals = propose(&sampler, span, &mut progress)?;
    let checked = check(runner, traces, &proposals, &mut progress)?;
    progress.finish(runner.context)?;

    let ranked = proposals
        .iter()
        .map(|proposal| confirmed(proposal, &checked));
    Ok(Anomalies {
        traces: traces.clone(),
        ranked: ranked.collect(),
    })
}

/// How many formulas can be checked on every trace.
fn affordable_checks(traces: &Traces) -> usize {
    let samples: usize = (0..traces.len()).map(|trace| traces.size(trace)).sum();
    (SAMPLES_TO_READ / samples.max(1)).clamp(MIN_CHECKED, MAX_CHECKED)
}

/// A proposal for every trace, the strangest first. Only the first few have a formula.
fn propose(sampler: &Sampler, span: Span, progress: &mut Percentage) -> Result<Vec<Proposal>> {
    let hands = deal(sampler.traces.len(), sampler.capacity_with_features(span)?);
    let formulas_per_hand = affordable_checks(sampler.traces).div_ceil(hands.len());
    progress.advance(0.0);

    let mut proposals = Vec::new();
    for indices in &hands {
        let panel = sampler.panel(indices)?;
        let calibrator = Calibrator::new(sampler, &panel, indices);

        let found = behaviours::anomalies(sampler.runner.context, &panel)?;
        let mut found = Vec::from_iter(indices.iter().zip(found));
        found.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));

        for (rank, (&trace, anomaly)) in found.into_iter().enumerate() {
            let is_strange = rank < MIN_CHECKED || anomaly.score > ORDINARY_SCORE;
            let rule = anomaly
                .rule
                .filter(|_| is_strange && rank < formulas_per_hand);
            proposals.push(Proposal {
                trace,
                score: anomaly.score,
                formula: rule.map(|rule| calibrator.formula(&rule)).transpose()?,
            });
        }
        progress.advance(SHARE_OF_SCORING / hands.len() as f64);
    }

    proposals.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.trace.cmp(&b.trace)));
    Ok(proposals)
}

/// Parts too many traces for one panel into random hands. Each is a fair sample of them all, so
/// scores from different hands compare.
fn deal(traces: usize, capacity: usize) -> Vec<Vec<usize>> {
    let mut deck = Vec::from_iter(0..traces);
    deck.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));

    let count = traces.div_ceil(capacity);
    let mut hands = Vec::new();
    for index in 0..count {
        let mut hand = deck[index * traces / count..(index + 1) * traces / count].to_vec();
        hand.sort_unstable();
        hands.push(hand);
    }
    hands
}

/// The formulas of the strangest traces, less those that too few traces keep.
fn check(
    runner: Runner,
    traces: &Traces,
    proposals: &[Proposal],
    progress: &mut Percentage,
) -> Result<Vec<Checked>> {
    let mut seen = HashSet::new();
    let formulas = proposals.iter().flat_map(|proposal| &proposal.formula);
    let formulas = Vec::from_iter(formulas.filter(|it| seen.insert(*it)));

    let mut checked = Vec::new();
    for &formula in &formulas {
        let holds = runner.verdicts(traces, formula)?;
        let kept = holds.iter().filter(|&&holds| holds).count() as f64 / (traces.len() - 1) as f64;
        if kept >= MIN_KEPT {
            let formula = ClusterFormula {
                formula: formula.clone(),
                text: formula.reading(),
            };
            checked.push(Checked {
                formula,
                holds,
                kept,
            });
        }
        progress.advance((1.0 - SHARE_OF_SCORING) / formulas.len() as f64);
    }
    Ok(checked)
}

/// A trace gets its own formula if that stood the check, or else the best kept one that it breaks.
fn confirmed(proposal: &Proposal, checked: &[Checked]) -> Anomaly {
    let broken = checked.iter().filter(|it| !it.holds[proposal.trace]);
    let own = proposal.formula.as_ref();
    let chosen = broken
        .clone()
        .find(|it| own == Some(&it.formula.formula))
        .or_else(|| broken.min_by(|a, b| b.kept.total_cmp(&a.kept)));

    Anomaly {
        trace: proposal.trace,
        score: proposal.score,
        broken: chosen.map(|it| it.formula.clone()),
        kept: chosen.map_or(f64::NAN, |it| it.kept),
    }
}

impl Anomalies {
    pub fn table(&self) -> Table {
        let ranked = self.ranked.iter();
        let names = ranked.clone().map(|it| self.traces.name(it.trace));
        let scores = ranked.clone().map(|anomaly| anomaly.score);
        let kept = ranked.clone().map(|anomaly| anomaly.kept);

        let broken = ranked.map(|anomaly| anomaly.broken.as_ref());
        let formulas = broken.clone().map(|it| it.map_or("", |it| &it.text));
        let sentences = broken.map(|it| it.map_or(String::new(), |it| sentence(&it.formula)));

        Table::default()
            .with("trace", Column::texts(names))
            .with("score", Column::Rounded(scores.collect(), 3))
            .with("formula", Column::texts(formulas))
            .with("kept", Column::Shares(kept.collect()))
            .with("sentence", Column::texts(sentences))
    }
}
