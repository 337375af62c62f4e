//! Copies traces into a `Panel`: each signal as it is at every multiple of one step.
//!
//! ```text
//! t   0    0.4   2.1   3          by a step of 1
//! x   5     7     6    8          5  7  7  8
//! ```
//!
//! A spike between two steps is kept too. A panel has a bounded size whatever the data, so the
//! searches take a bounded time and memory.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::base::decimal::{Decimal, nearest_f64};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::ranks::nth_least;
use crate::data::batch::Traces;
use crate::data::traces::range_and_gaps;
use crate::engine::job::Runner;
use crate::logic::{CoreTerm, CoreTermKind, Samples, Term, rows_through, spelled};
use crate::mining::behaviours::{MAX_GROUPED, MAX_REFERENCES, MAX_VIEWED_SIGNALS};
use crate::mining::clusterers::even_sample;
use crate::mining::grammar::{Panel, PanelSignal, SignalKind};
use crate::mining::named_term::NamedTerm;

pub const MAX_SIGNALS: usize = 500;

/// Longer traces are taken at a coarser step.
const MAX_STEPS: f64 = 512.0;

/// A log of events has few rows, at times that matter, so it gets at least this many steps.
const MIN_UNEVEN_STEPS: f64 = 64.0;

/// A step with more digits, such as a 30th, would make bounds that nobody can read.
const MAX_STEP_MANTISSA: i128 = 999;

/// The values in a panel, unless that leaves fewer than `MIN_TRACES`.
const MAX_VALUES: usize = 16_000_000;
const MIN_TRACES: usize = 100;

/// What `anomalies` takes for a value of its panel, and for the features of a trace. Past the limit,
/// each trace has fewer features.
const WORKING_BYTES_PER_VALUE: usize = 12;
const FEATURE_BYTES_PER_TRACE: usize = 12_000;
const MAX_FEATURE_BYTES: usize = 80_000_000;

/// What a trace that others are compared with takes for each signal in a view.
const VIEW_BYTES_PER_SIGNAL: usize = 22_000;
/// What `discover` takes for the distances from a trace to the others.
const DISTANCE_BYTES_PER_TRACE: usize = 60_000;

/// A spike goes this many times as far as the signal does within three steps in four.
const SPIKE_FACTOR: f64 = 5.0;

/// The rows in a step that are as soon looked at one by one.
const MAX_SHORT_STEP: usize = 16;

/// The typical step of uneven clocks is taken from this many traces.
const TRACES_FOR_STEP: usize = 1000;

pub struct Sampler<'a> {
    pub runner: Runner<'a>,
    pub traces: &'a Traces,
    terms: Vec<Term>,
    step: f64,
}

impl<'a> Sampler<'a> {
    pub fn new(
        runner: Runner<'a>,
        traces: &'a Traces,
        signals: &[NamedTerm],
        span: Span,
    ) -> Result<Self> {
        let mut terms: Vec<Term> = Vec::new();
        let mut known = HashSet::new();
        for signal in signals {
            if !known.contains(&signal.term) {
                terms.push(with_spelled_names(&signal.term));
                known.extend(terms.last().cloned());
            }
        }

        if !(1..=MAX_SIGNALS).contains(&terms.len()) {
            let count = terms.len();
            let message = format!("this needs from 1 to {MAX_SIGNALS} signals, but has {count}");
            return Err(Diagnostic::error(span, message));
        }
        Ok(Self {
            runner,
            traces,
            terms,
            step: choose_step(traces),
        })
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn keeps_every_sample(&self) -> bool {
        self.traces.sampling_step() == Some(self.step)
    }

    /// How many traces a panel should have at most.
    pub fn capacity(&self) -> usize {
        let room = self.runner.context.memory().max_resident() / size_of::<f64>();
        (room.min(MAX_VALUES) / self.values_per_trace()).max(MIN_TRACES)
    }

    /// The same, if its traces are to be grouped.
    pub fn capacity_with_distances(&self, span: Span) -> Result<usize> {
        self.check_room(span)?;
        Ok(match self.room() / self.grouped_bytes() {
            MAX_GROUPED.. => self.capacity(),
            fitting => self.capacity().min(fitting.max(MIN_TRACES)),
        })
    }

    /// The same, if each of its traces is to be compared with a few of them.
    pub fn capacity_with_features(&self, span: Span) -> Result<usize> {
        self.check_room(span)?;
        let bytes = self.working_bytes();

        let room = self
            .room()
            .saturating_sub(MAX_REFERENCES * self.view_bytes());
        let with_all = room / (bytes + FEATURE_BYTES_PER_TRACE);
        let with_fewer = room.saturating_sub(MAX_FEATURE_BYTES) / bytes;
        let all_compared = self.room() / self.grouped_bytes();

        let fitting = with_all.max(with_fewer).max(all_compared);
        Ok(self.capacity().min(fitting.max(MIN_TRACES)))
    }

    /// The bytes that a search plans for. The rest is for the traces, and for holes in the heap.
    fn room(&self) -> usize {
        self.runner.context.memory().spare() / 2
    }

    /// Refuses if not even the least panel fits.
    fn check_room(&self, span: Span) -> Result<()> {
        let needed = self.traces.len().min(MIN_TRACES) * self.grouped_bytes();
        let missing = 2 * needed.saturating_sub(self.room());
        if missing == 0 {
            return Ok(());
        }

        let message = format!(
            "comparing these traces needs at least {} MB more memory than there is",
            missing.div_ceil(1_000_000)
        );
        Err(Diagnostic::error(span, message).hint("name fewer signals, or allow more memory"))
    }

    /// What a trace takes if it is compared with all the others.
    fn grouped_bytes(&self) -> usize {
        self.working_bytes() + self.view_bytes() + DISTANCE_BYTES_PER_TRACE
    }

    fn working_bytes(&self) -> usize {
        self.values_per_trace() * WORKING_BYTES_PER_VALUE
    }

    fn view_bytes(&self) -> usize {
        self.terms.len().min(MAX_VIEWED_SIGNALS) * VIEW_BYTES_PER_SIGNAL
    }

    fn values_per_trace(&self) -> usize {
        let samples = (self.traces.longest() / self.step) as usize + 1;
        samples * self.terms.len()
    }

    /// A panel of some of the traces.
    pub fn panel(&self, indices: &[usize]) -> Result<Panel> {
        let chosen = self.traces.subset(indices.iter().copied());
        let (lowered, batch) = self.runner.terms(&chosen, &self.terms)?;
        let values = batch.map(|_, samples| {
            let ticks = multiples(samples, self.step);
            let signals = lowered.iter().map(|term| values_at(term, samples, &ticks));
            Ok(signals.collect())
        })?;

        let signals = self.terms.iter().map(|term| PanelSignal {
            term: term.clone(),
            kind: match term.as_signal() {
                Some(signal) if signal.boolean || signal.word.is_some() => SignalKind::Boolean,
                _ => SignalKind::Real,
            },
        });
        Ok(Panel::new(signals.collect(), self.step, values))
    }
}

/// The same term, whose `reading` can be pasted into a script even if a name needs backticks.
fn with_spelled_names(term: &Term) -> Term {
    term.replace_terms(|part| {
        let name = part.label().or(part.as_signal().map(|it| &*it.name))?;
        Some(part.labelled(&spelled(name)))
    })
}

/// The tick of each multiple of the step.
fn multiples(samples: &Samples, step: f64) -> Vec<i64> {
    let stride = samples.tick.count(step).max(1) as usize;
    let ticks = (samples.origin..=samples.end).step_by(stride);

    // The bound only guards against a clock that is too coarse to count the step.
    ticks.take(2 * MAX_STEPS as usize).collect()
}

fn values_at(term: &CoreTerm, samples: &Samples, ticks: &[i64]) -> Vec<f64> {
    // Windows that overlap come by each row many times, so a plain signal is not copied.
    let all = match term.kind() {
        CoreTermKind::Input(input) => Cow::Borrowed(samples.columns[*input]),
        _ => term.stream(samples, &[]).collect(),
    };
    let rows = Vec::from_iter(
        ticks
            .iter()
            .map(|tick| rows_through(samples.ticks, *tick) - 1),
    );

    let mut values: Vec<f64> = match term.slopes() {
        true => term
            .values_at(samples, ticks)
            .into_iter()
            .map(finite)
            .collect(),
        false => rows.iter().map(|row| finite(all[*row])).collect(),
    };
    keep_spikes(&mut values, &all, &rows);
    values
}

/// No threshold lies beyond an infinity, and means would be lost in one.
fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

/// The furthest that a signal goes, within one step, beyond its values at both ends.
struct Excursion<'a> {
    size: f64,
    values: &'a [f64],
    ends: [f64; 2],
}

impl<'a> Excursion<'a> {
    fn within(values: &'a [f64], first: f64, last: f64) -> Self {
        let mut excursion = Self {
            size: 0.0,
            values,
            ends: [first, last],
        };

        // In a long step, vectors find the only two values that can go furthest.
        let range =
            (values.len() > MAX_SHORT_STEP).then(|| <[f64; 2]>::from(range_and_gaps(values).0));
        let range = range.filter(|range| range.iter().all(|end| end.is_finite()));
        let candidates = range.as_ref().map_or(values, |range| range);

        let sizes = candidates.iter().map(|value| excursion.size_of(*value));
        excursion.size = sizes.fold(0.0, f64::max);
        excursion
    }

    fn size_of(&self, value: f64) -> f64 {
        let [first, last] = self.ends;
        (finite(value) - first.max(last)).max(first.min(last) - finite(value))
    }

    /// The first value that goes so far.
    fn extreme(&self) -> f64 {
        let furthest = self
            .values
            .iter()
            .find(|it| self.size_of(**it) == self.size);
        *furthest.unwrap_or(&self.ends[1])
    }
}

/// A glitch is often all that sets a trace apart, so one that falls between two steps takes the place
/// of the later. Noise does not, or every step would be an extreme and means would be wrong.
fn keep_spikes(values: &mut [f64], all: &[f64], rows: &[usize]) {
    let mut excursions = Vec::new();
    for step in 1..rows.len() {
        // The last step also answers for the rows after it.
        let end = if step + 1 == rows.len() {
            all.len()
        } else {
            rows[step] + 1
        };
        let within = &all[rows[step - 1] + 1..end];
        excursions.push(Excursion::within(within, values[step - 1], values[step]));
    }

    let mut sizes = Vec::from_iter(excursions.iter().map(|it| it.size));
    if sizes.is_empty() {
        return;
    }
    let usual = nth_least(&mut sizes, excursions.len() * 3 / 4);

    for (value, excursion) in values.iter_mut().skip(1).zip(excursions) {
        if excursion.size > SPIKE_FACTOR * usual && !value.is_nan() {
            *value = excursion.extreme();
        }
    }
}

/// The traces' own step if they share a short decimal one, or a round multiple of it for long
/// traces. Otherwise a round step near their typical one.
fn choose_step(traces: &Traces) -> f64 {
    let longest = traces.longest();
    if longest == 0.0 {
        return 1.0;
    }
    let finest = longest / MAX_STEPS;

    let own = traces.sampling_step().and_then(Decimal::from_f64);
    if let Some(own) = own.filter(|step| step.mantissa() <= MAX_STEP_MANTISSA) {
        let multiple = round_up((finest / own.to_f64()).max(1.0));
        return nearest_f64(own.mantissa() * multiple as i128, own.exponent());
    }

    // Clocks that jitter are a little over their round step as often as under it.
    let wanted = (0.8 * typical_step(traces)).min(longest / MIN_UNEVEN_STEPS);
    round_up(wanted.max(finest))
}

/// The median over some traces of their mean step.
fn typical_step(traces: &Traces) -> f64 {
    let mut steps: Vec<f64> = even_sample(traces.len(), TRACES_FOR_STEP)
        .filter(|&trace| traces.size(trace) > 1)
        .map(|trace| traces.duration(trace) / (traces.size(trace) - 1) as f64)
        .collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len() / 2).copied().unwrap_or(f64::INFINITY)
}

/// The least of 1, 2 or 5 times a power of ten that is at least `value`.
fn round_up(value: f64) -> f64 {
    let exponent = value.log10().floor() as i32;
    let round = [1, 2, 5, 10].map(|digit| nearest_f64(digit, exponent));
    round.into_iter().find(|&it| it >= value).unwrap_or(value)
}
