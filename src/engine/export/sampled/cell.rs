//! The terms that come straight from the caller's cells, one row at a time.
//!
//! An empty cell is no sample. A gap may start between two rows, so a row first adds what lies in the
//! step before it.
//!
//! ```text
//! tick                     0   10        20      30
//! x                        5   empty     empty    7
//! samples, for max_gap 15  5        ?             7       unknown from tick 15
//! gaps                     0   0    2    2        0
//! age                      0   10        20       0       it approaches 30 at the last
//! ```

use super::sample::{Sample, Sink, unknown};
use crate::engine::export::decimal::Wide;
use crate::engine::plan::Shape;
use crate::ir::{Bool, Float, Int};
use crate::logic::CoreTerm;

/// In place of the tick of a signal's latest sample: it has had none, but counts from time 0.
pub const PUNCTUAL: i64 = -1;
/// The same for a signal that is unknown until its first sample.
pub const LATE: i64 = -2;

/// A signal is given by its place among the caller's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// A signal's latest sample, in every row.
    Column(usize),
    /// The samples and the gaps of a signal whose cells may be empty.
    Samples(usize),
    /// Where a signal is unknown, as `TermKind::Gaps` numbers it.
    Gaps(usize),
    /// The same if it is unknown only until it starts.
    Lateness(usize),
    /// That of a signal, or else of the last row.
    Age(Option<usize>),
    Time,
    /// A term that reads no signal. It has one row.
    Constant(CoreTerm),
}

impl Source {
    pub fn signal(&self) -> Option<usize> {
        match *self {
            Self::Column(signal)
            | Self::Samples(signal)
            | Self::Gaps(signal)
            | Self::Lateness(signal) => Some(signal),
            Self::Age(signal) => signal,
            Self::Time | Self::Constant(_) => None,
        }
    }

    /// Whether it has a row at each of the trace's.
    pub fn keeps_rows(&self) -> bool {
        !matches!(self, Self::Samples(_) | Self::Constant(_))
    }

    /// Whether it may have one more row in each step, where a sample gets too old.
    pub fn reads_max_gap(&self) -> bool {
        matches!(self, Self::Samples(_) | Self::Gaps(_))
    }
}

/// One signal in one row.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// The tick of the row before, or -1.
    pub previous: Int<'a>,
    pub now: Int<'a>,
    /// The tick of the signal's latest sample before this row.
    pub before: Int<'a>,
    pub is_sample: Bool<'a>,
    /// The latest sample, this row's included. Before a `PUNCTUAL` signal starts, it is the first.
    pub value: Float<'a>,
    /// What a line approaches at this row's sample.
    pub approached: Float<'a>,
}

impl<'a> Cell<'a> {
    /// The cell of a signal that has a sample in every row.
    pub fn full(previous: Int<'a>, now: Int<'a>, value: Float<'a>) -> Self {
        Self {
            previous,
            now,
            before: previous,
            is_sample: now.eq(now),
            value,
            approached: value,
        }
    }

    /// The tick of the latest sample, this row's included.
    pub fn latest(self) -> Int<'a> {
        self.is_sample.choose(self.now, self.before)
    }

    /// 1 before the first sample of a signal that starts late, and otherwise 0.
    pub fn lateness(self) -> Float<'a> {
        self.latest().eq(LATE).bits().to_float()
    }

    /// Writes the rows of a source up to this one. A constant's value is the cell's.
    pub fn write(
        self,
        source: &Source,
        max_gap: Int<'a>,
        tick_length: Wide<'a>,
        sink: &dyn Sink<'a>,
    ) {
        // A sample counts at least at its own instant.
        let max_gap = max_gap.max(1);
        let own = Sample::new(self.now, self.value);

        match source {
            Source::Column(_) => sink.push(own),
            Source::Samples(_) => self.samples(max_gap, sink),
            Source::Gaps(_) => self.gaps(max_gap, sink),
            Source::Lateness(_) => sink.push(Sample::new(self.now, self.lateness())),
            Source::Age(_) => self.age(tick_length, sink),
            Source::Time => sink.push(Sample::new(self.now, tick_length.of(self.now))),
            Source::Constant(_) => self.now.code().rarely(self.now.eq(0), || sink.push(own)),
        }
    }

    fn samples(self, max_gap: Int<'a>, sink: &dyn Sink<'a>) {
        let code = self.now.code();
        let until = self.now + self.is_sample.negated().bits();
        self.after_sample(max_gap, until, |tick| {
            sink.push(Sample::new(tick, unknown(code)));
        });

        let is_late = self.latest().eq(LATE);
        let starts_here = match sink.shape() {
            Shape::Held => self.now.eq(0) & is_late,
            Shape::Linear => self.now.eq(0),
        };
        code.when(self.is_sample | starts_here, || {
            let value = is_late.choose(unknown(code), self.value);
            // No line leads to the first sample.
            sink.push(Sample {
                before: self.before.ge(0).choose(self.approached, value),
                ..Sample::new(self.now, value)
            });
        });
    }

    fn gaps(self, max_gap: Int<'a>, sink: &dyn Sink<'a>) {
        // Only the gap at the start needs a number of its own, so all later ones are 2.
        let stale = self.now.code().float(2.0);
        self.after_sample(max_gap, self.now, |tick| {
            sink.push(Sample::new(tick, stale));
        });

        let latest = self.latest();
        let is_stale = latest.ge(0) & (latest + max_gap).le(self.now);
        let number = is_stale.choose(stale, self.lateness());
        sink.push(Sample::new(self.now, number));
    }

    fn age(self, tick_length: Wide<'a>, sink: &dyn Sink<'a>) {
        let code = self.now.code();
        let elapsed = self.now - self.before;
        let before = tick_length.of(self.before.ge(0).choose(elapsed, code.int(0)));

        let value = self.is_sample.choose(code.float(0.0), before);
        sink.push(Sample {
            tick: self.now,
            before,
            value: self.latest().eq(LATE).choose(unknown(code), value),
        });
    }

    /// Visits the tick that is `elapsed` after the last sample, if it lies between the row before
    /// and `until`.
    fn after_sample(self, elapsed: Int<'a>, until: Int<'a>, visit: impl FnOnce(Int<'a>)) {
        let tick = self.before + elapsed;
        let is_between = self.before.ge(0) & self.previous.lt(tick) & tick.lt(until);
        tick.code().when(is_between, || visit(tick));
    }
}
