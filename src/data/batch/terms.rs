//! The terms that depend on when signals were sampled, on one whole trace.
//!
//! An empty cell is no sample, so these see each signal's real samples. The samples of a term are
//! those of all its signals, and it is unknown wherever one of them is.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::age::age;
use super::average::Average;
use super::sampling::{Silence, sampled, silence};
use super::selection::{Spacing, Traces};
use super::series::{Aligned, Series, joined};
use super::slope::deriv;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::traces::{Clock, Column};
use crate::logic::{CorePart, CoreTermKind, Lowered, Part, Samples, Term, TermKind, WrittenPart};

/// A signal that some inputs read.
pub struct SignalColumn {
    pub signal: Term,
    pub column: Arc<Column>,
    /// Whether a long silence in it is an error.
    must_not_fall_silent: bool,
}

/// What the traces of a batch share.
pub struct Signals<'a> {
    context: &'a Context,
    traces: &'a Traces,
    pub columns: Vec<SignalColumn>,
    /// The rows of the whole dataset, once a moving average has needed them.
    total_rows: std::sync::OnceLock<usize>,
}

impl<'a> Signals<'a> {
    /// Finds the column of each signal in some inputs, and checks that the inputs suit the traces.
    pub fn read(context: &'a Context, traces: &'a Traces, inputs: &[Term]) -> Result<Self> {
        let mut columns: Vec<SignalColumn> = Vec::new();
        for signal in inputs.iter().flat_map(Term::signals) {
            if columns.iter().any(|known| known.signal == *signal) {
                continue;
            }

            // With a `max_gap`, the script has said what a silence means.
            let column = traces.column(signal)?;
            let must_not_fall_silent = column.max_gap().is_none()
                && column.has_gaps()
                && inputs.iter().any(|it| reads_value(it.as_part(), signal));
            columns.push(SignalColumn {
                signal: signal.clone(),
                column,
                must_not_fall_silent,
            });
        }

        traces.check_distinct(columns.iter().map(|each| &each.signal))?;
        if traces.spacing == Spacing::Events {
            for input in inputs {
                check_needs_no_samples(input.as_part())?;
            }
        }
        Ok(Self {
            context,
            traces,
            columns,
            total_rows: Default::default(),
        })
    }

    /// The signals in one trace of the dataset.
    pub fn in_trace(&self, source: usize) -> Trace<'_> {
        Trace {
            signals: self,
            source,
            clock: self.traces.dataset.clock(source),
            samples: self.columns.iter().map(|_| OnceCell::new()).collect(),
        }
    }
}

/// One whole trace.
pub struct Trace<'a> {
    signals: &'a Signals<'a>,
    source: usize,
    clock: &'a Clock,
    /// The samples of each signal, gathered when first needed. `None` if all its cells are empty.
    samples: Vec<OnceCell<Option<Series<'a>>>>,
}

impl Trace<'_> {
    /// The last tick.
    pub fn end(&self) -> i64 {
        self.clock.ticks[self.clock.ticks.len() - 1]
    }

    pub fn series(&self, term: &Term) -> Result<Series<'_>> {
        self.signals.context.checkpoint()?;
        let columns = &self.signals.columns;
        if let Some(index) = columns.iter().position(|each| each.signal == *term) {
            return Ok(self.signal(index)?.borrowed());
        }

        Ok(match term.kind() {
            TermKind::Shift { term, by } => self.series(term)?.shifted(self.ticks(by), self.end()),
            TermKind::Deriv(term) => deriv(self.series(term)?, self.clock.tick, self.end()),
            TermKind::Moving {
                term: of, width, ..
            } => self.moving_average(term, of, width)?,
            TermKind::Age { term, limit } => {
                let limit = limit.as_ref().map(|limit| self.ticks(limit));
                age(&self.series(term)?.ticks, self.clock, limit)
            }
            TermKind::Gaps(term) => Series::marking(&self.series(term)?.gaps),
            TermKind::Approached(_)
            | TermKind::Time(_)
            | TermKind::Integral { .. }
            | TermKind::Duration(_)
            | TermKind::Latch { .. } => {
                let message = format!("`{}` cannot be computed", term.reading());
                return Err(Diagnostic::error(term.span(), message));
            }
            TermKind::Number(_)
            | TermKind::Parameter(_)
            | TermKind::SignalParameter(_)
            | TermKind::Signal(_)
            | TermKind::Unknown
            | TermKind::Unary(..)
            | TermKind::Binary(..)
            | TermKind::If(_)
            | TermKind::Initial(_)
            | TermKind::Final(_) => self.pointwise(&term.lower())?,
        })
    }

    /// Refuses a signal that stops being measured within some ticks. To hold its last value through
    /// that would give verdicts on data that is not there.
    pub fn check_no_silence(&self, within: &Range<i64>) -> Result<()> {
        for (index, each) in self.signals.columns.iter().enumerate() {
            if !each.must_not_fall_silent {
                continue;
            }
            let Some(silence) = self.silence(index, within)? else {
                continue;
            };

            let [step, from, to] = [silence.step, silence.ticks.start, silence.ticks.end]
                .map(|ticks| shortest(self.clock.tick.time(ticks)));
            let message = format!(
                "`{}` is sampled every {step}, but has a gap from t = {from} to {to} in trace `{}`",
                each.signal.reading(),
                self.name()
            );
            return Err(Diagnostic::error(each.signal.span(), message).hint(
                "give `load` a `max_gap:`, the time after which a sample is too old to count; \
                 `max_gap: inf` holds it for ever",
            ));
        }
        Ok(())
    }

    fn silence(&self, index: usize, within: &Range<i64>) -> Result<Option<Silence>> {
        let SignalColumn { signal, column, .. } = &self.signals.columns[index];
        let samples = &self.signal(index)?.ticks;
        if !column.is_apart(self.source) {
            return Ok(silence(samples, &self.clock.ticks, within));
        }

        // A logger stops its channels one after another, in the last hundredth of the log.
        let within = within.start..within.end.min(self.end() - self.end() / 100);
        // Only a pause that may be a silence is worth reading the log's other clocks for.
        if silence(samples, &[0, self.end()], &within).is_none() {
            return Ok(None);
        }
        let others = self.signals.traces.dataset.all_ticks(self.source);
        let others = others.map_err(|error| error.at_span(signal.span()))?;
        Ok(silence(samples, &others, &within))
    }

    fn name(&self) -> &str {
        self.signals.traces.dataset.name(self.source)
    }

    fn ticks(&self, duration: &Term) -> i64 {
        self.clock.tick.count(duration.decimal_value(&[]))
    }

    fn signal(&self, index: usize) -> Result<&Series<'_>> {
        let SignalColumn { signal, column, .. } = &self.signals.columns[index];
        let samples = self.samples[index].get_or_init(|| {
            let max_gap = column.max_gap().filter(|max_gap| max_gap.is_finite());
            // A sample counts at least at its own instant, however short the limit.
            let max_gap = max_gap.map(|max_gap| self.clock.tick.count(max_gap).max(1));
            let ticks = column.ticks(self.source, self.clock);
            sampled(ticks, column.values(self.source), self.end(), max_gap)
        });

        match samples {
            Some(samples) => Ok(samples),
            None => {
                let name = signal.reading();
                let message = format!("`{name}` has no value in trace `{}`", self.name());
                Err(Diagnostic::error(signal.span(), message)
                    .hint("all of its cells there are empty"))
            }
        }
    }

    /// A term that is computed from the values that its inputs have at the same moment.
    fn pointwise(&self, lowered: &Lowered) -> Result<Series<'_>> {
        let inputs = lowered.inputs.iter().map(|input| self.series(input));
        let inputs: Vec<Series> = inputs.collect::<Result<_>>()?;

        // Aligning uses the series up, so their gaps are taken first.
        let mut gaps = Vec::new();
        self.collect_gaps(lowered.term.as_part(), &inputs, &mut gaps);

        let Aligned { ticks, columns } = Series::align(inputs);
        let samples = Samples {
            ticks: &ticks,
            columns: columns.iter().map(|column| &**column).collect(),
            ..Samples::default()
        };
        let values = lowered.term.values(&samples, &[], 0..ticks.len());
        Ok(Series {
            ticks,
            values: values.into(),
            gaps: joined(gaps, self.end()),
        })
    }

    fn collect_gaps(&self, part: CorePart, inputs: &[Series], gaps: &mut Vec<Range<i64>>) {
        let kind = match part {
            Part::Term(term) => Some(term.kind()),
            Part::Formula(_) => None,
        };

        match kind {
            Some(CoreTermKind::Input(input)) => gaps.extend_from_slice(&inputs[*input].gaps),
            // `initial` is the first value that is known, whenever that comes.
            Some(CoreTermKind::Initial(_)) => {}
            // `final` is one number, so it is known either always or never.
            Some(CoreTermKind::Final(term)) => {
                let mut inner = Vec::new();
                self.collect_gaps(term.as_part(), inputs, &mut inner);
                if inner.iter().any(|gap| gap.contains(&self.end())) {
                    gaps.push(0..self.end() + 1);
                }
            }
            _ => {
                for operand in part.operands() {
                    self.collect_gaps(operand, inputs, gaps);
                }
            }
        }
    }

    fn moving_average(&self, whole: &Term, term: &Term, width: &Term) -> Result<Series<'_>> {
        let average = Average {
            // A window of no width would have no time to divide by.
            width: self.ticks(width).max(1),
            tick: self.clock.tick,
            spacing: self.signals.traces.spacing,
        };

        let means = average.of(self.series(term)?, self.end(), self.max_rows());
        means.ok_or_else(|| {
            let message = format!(
                "following this mean between the uneven samples of trace `{}` needs too much memory",
                self.name()
            );
            Diagnostic::error(whole.span(), message).hint("take a wider window")
        })
    }

    /// This trace's part of a quarter of the memory.
    fn max_rows(&self) -> usize {
        // A row has a tick and a value, here and in a copy.
        let row_bytes = 2 * (size_of::<i64>() + size_of::<f64>());
        let rows = self.signals.context.memory().available() / 4 / row_bytes;

        let traces = self.signals.traces;
        let total = *self.signals.total_rows.get_or_init(|| traces.samples());
        let share = self.clock.ticks.len() as f64 / total as f64;
        (rows as f64 * share) as usize
    }
}

/// `age` reads only when a signal was sampled, and is the way to ask about its silences.
fn reads_value(part: WrittenPart, signal: &Term) -> bool {
    match part {
        Part::Term(term) if term == signal => true,
        Part::Term(term) if matches!(term.kind(), TermKind::Age { .. }) => false,
        _ => part.operands().iter().any(|it| reads_value(*it, signal)),
    }
}

/// A count that jumps has no slope, and the time between two events is no sampling step.
fn check_needs_no_samples(part: WrittenPart) -> Result<()> {
    if let Part::Term(term) = part {
        match term.kind() {
            TermKind::Deriv(operand) if jumps(operand.as_part()) => {
                let message = "a model's counts jump, so they have no `deriv`";
                return Err(Diagnostic::error(term.span(), message).hint(
                    "`(X - shift(X, -d)) / d` is the rate of change over a time d; \
                     or sample the runs, with the `every:` of `simulate`",
                ));
            }
            TermKind::Age { .. } => {
                let message = "a model's run is not sampled, so its signals have no `age`";
                return Err(Diagnostic::error(term.span(), message)
                    .hint("sample the runs, with the `every:` of `simulate`"));
            }
            _ => {}
        }
    }

    let mut operands = part.operands().into_iter();
    operands.try_for_each(check_needs_no_samples)
}

/// Whether a term jumps when a signal does.
fn jumps(part: WrittenPart) -> bool {
    if let Part::Term(term) = part {
        match term.kind() {
            TermKind::Signal(_) => return true,
            TermKind::Moving { .. } | TermKind::Initial(_) | TermKind::Final(_) => {
                return false;
            }
            _ => {}
        }
    }
    part.operands().into_iter().any(jumps)
}
