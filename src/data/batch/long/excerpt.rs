//! Which rows of a long trace some terms need at some ticks, and reading them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::index::{Blocks, NEIGHBOURS, Omitted, SampledBlock, State, Survey, Ticks, merged};
use super::survey::Surveyor;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::integral::sums_at;
use crate::data::batch::selection::Traces;
use crate::data::batch::signals::Signals;
use crate::data::batch::terms::Terms;
use crate::logic::{Part, Statistic, Term, TermKind, WrittenPart};

/// So many rows of a few columns stay in cache, and are worth the cost of a read.
pub const PIECE_ROWS: usize = 1 << 16;
const MAX_BLOCK_ROWS: usize = 512;
/// A block is at most this share of the rows that fit in memory.
const BLOCKS_IN_MEMORY: usize = 1024;
const BLOCKS_PER_STATE: usize = 8;
/// A cell is held as it was read, as a series, on the clock of all inputs, and in a copy.
const CELL_BYTES: usize = 4 * size_of::<f64>();
/// No limit on memory leaves room for fewer rows than this.
const MIN_ROWS: usize = 128;

/// One long trace of a load.
#[derive(Clone)]
pub struct Reader {
    pub context: Context,
    pub traces: Traces,
    pub source: usize,
    pub blocks: Arc<Blocks>,
}

/// What is needed of a trace.
#[derive(Default)]
struct Needs {
    rows: Vec<Range<usize>>,
    omitted: Omitted,
    /// The moving function that takes in the most time.
    widest: Option<(i64, Term)>,
}

impl Reader {
    pub fn new(context: &Context, traces: &Traces, source: usize) -> Result<Self> {
        let blocks = traces.index.blocks.get(source, || {
            let fitting = context.memory().max_resident() / (4 * CELL_BYTES);
            let size = (fitting / BLOCKS_IN_MEMORY).clamp(1, MAX_BLOCK_ROWS);
            let rows = traces.dataset.rows(source);

            let mut starts = Vec::new();
            for row in (0..rows).step_by(size) {
                context.checkpoint()?;
                starts.push(traces.dataset.tick_at(source, row)?);
            }
            Ok(Blocks {
                size,
                rows,
                starts,
                end: traces.dataset.tick_at(source, rows - 1)?,
            })
        })?;

        Ok(Self {
            context: context.clone(),
            traces: traces.clone(),
            source,
            blocks,
        })
    }

    /// The bytes that a row takes while some inputs are computed.
    pub fn row_bytes(inputs: &[Term]) -> usize {
        let terms = inputs.iter().map(Term::size);
        CELL_BYTES * (1 + terms.map(|size| size.min(4)).sum::<usize>())
    }

    /// How many rows fit in memory, at so many bytes each.
    pub fn rows_that_fit(&self, row_bytes: usize) -> usize {
        (self.context.memory().max_resident() / row_bytes).max(MIN_ROWS)
    }

    /// How many rows are read at a time, for a pass that needs few around them.
    pub fn piece_rows(&self, inputs: &[Term]) -> usize {
        (self.rows_that_fit(Self::row_bytes(inputs)) / 4).min(PIECE_ROWS)
    }

    /// The trace in memory, with enough of its rows for the inputs to be right at the wanted ticks.
    pub fn excerpt(&self, inputs: &[Term], wanted: Ticks) -> Result<Traces> {
        let mut needs = Needs::default();
        self.require_rows(&wanted, NEIGHBOURS, &mut needs);
        for input in inputs {
            self.require(input.as_part(), &wanted, NEIGHBOURS, &mut needs)?;
        }
        self.read(inputs, needs)
    }

    fn read(&self, inputs: &[Term], needs: Needs) -> Result<Traces> {
        self.context.checkpoint()?;
        let rows = merged(needs.rows);

        let count: usize = rows.iter().map(Range::len).sum();
        let fitting = self.rows_that_fit(Self::row_bytes(inputs));
        if let Some((_, term)) = needs.widest.filter(|_| count > fitting) {
            let message = format!(
                "this needs {count} rows of trace `{}` at once, and there is memory for {fitting}",
                self.traces.dataset.name(self.source)
            );
            let error = Diagnostic::error(term.span(), message);
            return Err(error.hint("take a narrower window, or raise `--memory`"));
        }

        Ok(Traces {
            omitted: Some(Arc::new(needs.omitted)),
            ..self.traces.with_rows(self.source, rows)?
        })
    }

    fn require_rows(&self, ticks: &Ticks, neighbours: usize, needs: &mut Needs) {
        let rows = self.blocks.covering(ticks);
        let end = self.blocks.rows.min(rows.end + neighbours);
        needs.rows.push(rows.start.saturating_sub(neighbours)..end);
    }

    /// Makes a part right at some ticks, and at so many of its own samples to each side.
    fn require(
        &self,
        part: WrittenPart,
        ticks: &Ticks,
        neighbours: usize,
        needs: &mut Needs,
    ) -> Result<()> {
        let Part::Term(term) = part else {
            return self.require_operands(part, ticks, neighbours, needs);
        };
        let [first, last] = [*ticks.start(), *ticks.end()].map(|it| it.clamp(0, self.blocks.end));

        let ticks = match term.kind() {
            TermKind::Signal(_) => return self.require_signal(term, ticks, neighbours, needs),
            TermKind::Shift { by, .. } => first + self.count(by)..=last + self.count(by),
            TermKind::Initial(_) | TermKind::Final(_) => self.end_read_by(term, needs, ticks)?,
            _ if remembers(term) => self.resume(term, first, neighbours, needs)?..=last,

            // A mean holds for up to a width after the row at which it is taken.
            TermKind::Moving { width, .. } => {
                let width = self.count(width);
                if needs.widest.as_ref().is_none_or(|it| it.0 < width) {
                    needs.widest = Some((width, term.clone()));
                }
                first - 2 * width..=last
            }
            _ => first..=last,
        };

        let neighbours = neighbours + NEIGHBOURS * usize::from(term.has_memory());
        self.require_rows(&ticks, neighbours, needs);
        self.require_operands(part, &ticks, neighbours, needs)
    }

    fn require_operands(
        &self,
        part: WrittenPart,
        ticks: &Ticks,
        neighbours: usize,
        needs: &mut Needs,
    ) -> Result<()> {
        let mut operands = part.operands().into_iter();
        operands.try_for_each(|operand| self.require(operand, ticks, neighbours, needs))
    }

    fn count(&self, duration: &Term) -> i64 {
        let tick = self.traces.dataset.clock(self.source).tick;
        tick.count(duration.decimal_value(&[]))
    }

    /// The instant that an `initial` or a `final` inside an input reads.
    fn end_read_by(&self, term: &Term, needs: &mut Needs, ticks: &Ticks) -> Result<Ticks> {
        // A term goes on from one state, and so cannot be right at an end of the trace as well.
        if let Some(inner) = term.find_terms(remembers).first() {
            let message = format!(
                "trace `{}` is too long to hold, so `{}` cannot be taken at its end inside another term",
                self.traces.dataset.name(self.source),
                inner.reading()
            );
            return Err(Diagnostic::error(term.span(), message).hint("raise `--memory`"));
        }

        // That of a window is among the window's own ticks.
        self.require_operands(term.as_part(), ticks, NEIGHBOURS, needs)?;
        Ok(match term.kind() {
            TermKind::Initial(_) => 0..=0,
            _ => self.blocks.end..=self.blocks.end,
        })
    }

    fn require_signal(
        &self,
        signal: &Term,
        ticks: &Ticks,
        neighbours: usize,
        needs: &mut Needs,
    ) -> Result<()> {
        self.require_rows(ticks, neighbours, needs);
        let Some(survey) = &*self.survey(signal)? else {
            return Ok(());
        };

        // Its neighbours may lie many rows away.
        let first = self.blocks.at(*ticks.start());
        let last = self.blocks.at(*ticks.end());
        let sampled = &survey.sampled;
        let before = &sampled[..sampled.partition_point(|it| it.block < first)];
        let after = &sampled[sampled.partition_point(|it| it.block <= last)..];
        self.require_samples(before.iter().rev(), neighbours, needs);
        self.require_samples(after.iter(), neighbours, needs);

        needs.omitted.surveys.insert(signal.clone(), survey.clone());
        Ok(())
    }

    fn require_samples<'a>(
        &self,
        blocks: impl Iterator<Item = &'a SampledBlock>,
        mut samples: usize,
        needs: &mut Needs,
    ) {
        for sampled in blocks {
            if samples == 0 {
                return;
            }
            needs.rows.push(self.blocks.rows_of(sampled.block));
            samples = samples.saturating_sub(sampled.samples);
        }
    }

    /// `None` if the signal has no empty cell.
    fn survey(&self, signal: &Term) -> Result<Arc<Option<Arc<Survey>>>> {
        let key = (self.source, signal.clone());
        self.traces.index.surveys.get(key, || {
            // A column's summary is that of its whole file, whichever rows are read.
            let ends = self.traces.with_rows(self.source, Vec::new())?;
            if !ends.column(signal)?.has_gaps() {
                return Ok(None);
            }

            let surveyor = Surveyor {
                context: &self.context,
                traces: &self.traces,
                source: self.source,
                blocks: &self.blocks,
                signal,
                rows_at_once: self.piece_rows(&[]),
            };
            Ok(Some(Arc::new(surveyor.survey()?)))
        })
    }

    /// Has a term go on from a state that lies so many rows before a tick, and gives that state's tick.
    fn resume(&self, term: &Term, tick: i64, rows: usize, needs: &mut Needs) -> Result<i64> {
        let key = (self.source, term.clone());
        let states = self.traces.index.states.get(key, || self.states(term))?;

        let row = self.blocks.covering(&(tick..=tick)).start;
        let passed = row.saturating_sub(rows) / (BLOCKS_PER_STATE * self.blocks.size);
        let state = states[..passed].last().cloned();

        // One that is needed twice goes on from the earlier state, through all that lies between.
        let start = state.as_ref().map_or(0, |state| state.tick);
        let known = needs.omitted.states.entry(term.clone());
        let known = known.or_insert_with(|| state.clone());
        let other = known.as_ref().map_or(0, |state| state.tick);
        if start < other {
            *known = state;
            let between = start..=other;
            self.require_rows(&between, rows, needs);
            self.require_operands(term.as_part(), &between, rows + NEIGHBOURS, needs)?;
            needs.widest = Some((i64::MAX, term.clone()));
        }
        Ok(start.min(other))
    }

    /// A term's state at the start of every so many blocks, but the first.
    fn states(&self, term: &Term) -> Result<Vec<State>> {
        let inputs = std::slice::from_ref(term);
        let ticks = self.blocks.starts.iter().step_by(BLOCKS_PER_STATE).skip(1);
        let ticks: Vec<i64> = ticks.copied().collect();
        let at_once = self.piece_rows(inputs) / (BLOCKS_PER_STATE * self.blocks.size);

        let mut states: Vec<State> = Vec::new();
        for ticks in ticks.chunks(at_once.max(1)) {
            let earlier = states.last().cloned();
            let wanted = earlier.as_ref().map_or(0, |it| it.tick)..=ticks[ticks.len() - 1];

            let mut needs = Needs::default();
            needs.omitted.states = HashMap::from([(term.clone(), earlier.clone())]);
            self.require_rows(&wanted, NEIGHBOURS, &mut needs);
            self.require_operands(term.as_part(), &wanted, NEIGHBOURS, &mut needs)?;

            let excerpt = self.read(inputs, needs)?;
            let signals = Signals::read(&self.context, &excerpt, inputs)?;
            let trace = signals.in_trace(0);
            let terms = Terms::of_trace(&trace);

            let mut areas = Vec::new();
            if let TermKind::Integral(operand) = term.kind() {
                let clock = trace.clock;
                let operand = terms.series(operand)?.with_rows(&clock.ticks);
                areas = sums_at(operand, earlier.as_ref(), clock.tick, terms.end(), ticks);
            }

            let series = terms.series(term)?;
            for (index, tick) in ticks.iter().enumerate() {
                let area = areas.get(index).copied().unwrap_or_default();
                states.push(State::of(&series, *tick, area, states.last()));
            }
        }
        Ok(states)
    }
}

/// Whether a term's outermost operator may depend on all of the past.
fn remembers(term: &Term) -> bool {
    matches!(
        term.kind(),
        TermKind::Integral(_)
            | TermKind::Duration(_)
            | TermKind::Latch { .. }
            | TermKind::Moving {
                statistic: Statistic::Lowpass,
                ..
            }
    )
}
