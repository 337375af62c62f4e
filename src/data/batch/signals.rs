//! The signals that some inputs read, and their samples in each trace.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::long::index::{State, Survey};
use super::sampling::{Silence, linear, sampled, silence, starts_late};
use super::selection::{Spacing, Traces};
use super::series::Series;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::traces::{Clock, Column};
use crate::logic::{Part, Statistic, Term, TermKind, WrittenPart};

/// A signal that some inputs read.
pub struct SignalColumn {
    pub signal: Term,
    pub column: Arc<Column>,
    /// Whether a long silence in it is an error.
    must_not_fall_silent: bool,
}

/// What the traces of a batch share.
pub struct Signals<'a> {
    pub context: &'a Context,
    pub traces: &'a Traces,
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

    /// The column of a term that is one of the signals.
    pub fn column(&self, term: &Term) -> Option<&Arc<Column>> {
        let found = self.columns.iter().find(|each| each.signal == *term)?;
        Some(&found.column)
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
    pub signals: &'a Signals<'a>,
    source: usize,
    pub clock: &'a Clock,
    /// The samples of each signal, gathered when first needed. `None` if all its cells are empty.
    samples: Vec<OnceCell<Option<Series<'a>>>>,
}

impl Trace<'_> {
    /// The last tick.
    pub fn end(&self) -> i64 {
        self.clock.ticks[self.clock.ticks.len() - 1]
    }

    /// The samples of a term that is a signal.
    pub fn samples(&self, term: &Term) -> Result<Option<Series<'_>>> {
        let mut columns = self.signals.columns.iter();
        let index = columns.position(|each| each.signal == *term);
        index
            .map(|index| Ok(self.signal(index)?.borrowed()))
            .transpose()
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
        if let Some(survey) = self.survey(signal) {
            let passed = survey
                .silences
                .partition_point(|it| it.ticks.end < within.start);
            let next = survey.silences.get(passed);
            return Ok(next.filter(|it| it.reaches_into(within)).cloned());
        }
        if !column.is_apart(self.source) {
            return Ok(silence(samples, &self.clock.ticks, within));
        }

        let within = within.start..within.end.min(self.end() - self.shutdown());
        // Only a pause that may be a silence is worth reading the log's other clocks for.
        if silence(samples, &[0, self.end()], &within).is_none() {
            return Ok(None);
        }
        let others = self.signals.traces.dataset.all_ticks(self.source);
        let others = others.map_err(|error| error.at_span(signal.span()))?;
        Ok(silence(samples, &others, &within))
    }

    /// Whether a term with samples at these ticks is unknown before the first.
    pub fn starts_late(&self, term: &Term, samples: &[i64]) -> bool {
        let survey = self.survey(term);
        survey.map_or_else(|| starts_late(samples), |survey| survey.starts_late)
    }

    /// What is known of a signal in the whole trace, if this is an excerpt.
    fn survey(&self, signal: &Term) -> Option<&Survey> {
        let omitted = self.signals.traces.omitted.as_ref()?;
        omitted.surveys.get(signal).map(Arc::as_ref)
    }

    /// What a term goes on from, if this is an excerpt that leaves out its past.
    pub fn state(&self, term: &Term) -> Option<&State> {
        let omitted = self.signals.traces.omitted.as_ref()?;
        omitted.states.get(term)?.as_ref()
    }

    /// The ticks at the end of a log in which its logger may be stopping one channel after another.
    fn shutdown(&self) -> i64 {
        // A hundredth of a long log is minutes, and a sensor that is dead for so long has failed.
        const MAX_SECONDS: f64 = 2.0;

        let hundredth = self.end() / 100;
        let timescale = self.signals.traces.dataset.timescale(self.source);
        timescale.map_or(hundredth, |timescale| {
            hundredth.min(self.clock.tick.count(timescale.count(MAX_SECONDS)))
        })
    }

    pub fn name(&self) -> &str {
        self.signals.traces.dataset.name(self.source)
    }

    fn signal(&self, index: usize) -> Result<&Series<'_>> {
        let SignalColumn { signal, column, .. } = &self.signals.columns[index];
        let samples = self.samples[index].get_or_init(|| {
            let max_gap = column.max_gap().filter(|max_gap| max_gap.is_finite());
            // A sample counts at least at its own instant, however short the limit.
            let max_gap = max_gap.map(|max_gap| self.clock.tick.count(max_gap).max(1));
            let ticks = column.ticks(self.source, self.clock);
            let cells = column.values(self.source);
            let samples = sampled(ticks, cells, self.end(), max_gap, |samples| {
                self.starts_late(signal, samples)
            })?;
            if !signal.is_linear() {
                return Some(samples);
            }

            let jumps = column.jumps(self.source).into_iter();
            Some(linear(samples, jumps.map(|it| (ticks[it.sample], it.from))))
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

    /// This trace's part of a quarter of the memory.
    pub fn max_rows(&self) -> usize {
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
        Part::Term(term) if matches!(term.kind(), TermKind::Age(_)) => false,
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
            TermKind::Age(_) => {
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
            TermKind::Moving {
                statistic: Statistic::Min | Statistic::Max,
                ..
            } => {}
            TermKind::Moving { .. }
            | TermKind::Integral(_)
            | TermKind::Initial(_)
            | TermKind::Final(_) => {
                return false;
            }
            _ => {}
        }
    }
    part.operands().into_iter().any(jumps)
}
