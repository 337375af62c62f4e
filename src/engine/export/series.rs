//! A term's samples over a whole trace, in arrays of the workspace.
//!
//! The workspace's size must be known before any trace is, so each series knows how many arrays its
//! ticks can fill. They are the union of some *sets*, each of which fits in one array:
//!
//! ```text
//! x                  { the trace's }
//! shift(x, 2)        { the trace's moved by 2 }
//! x + shift(x, 2)    { the trace's, the trace's moved by 2 }
//! ```
//!
//! Two series with the same sets have the same ticks, so nothing need be merged at run time.

use super::abi::Status;
use super::sampled::{NodeId, Sample, Sink, Track};
use crate::engine::plan::Shape;
use crate::ir::{Bool, Int, Var, WORD};
use crate::logic::Term;

/// How a set of ticks comes from the trace's own, for which it is empty.
pub type TickSet = Vec<Link>;

#[derive(Clone, PartialEq)]
pub enum Link {
    /// By a shift of this length.
    Shift(Term),
    /// It is one of the sets that a node adds.
    Added { node: NodeId, index: i64 },
}

#[derive(Clone)]
pub struct Ticks<'a> {
    pub address: Int<'a>,
    pub rows: Int<'a>,
    /// With none, there is only tick 0.
    pub sets: Vec<TickSet>,
}

impl<'a> Ticks<'a> {
    /// The most rows for each sample of the trace, and so the arrays that they take.
    pub fn rows_per_sample(&self) -> i64 {
        self.sets.len().max(1) as i64
    }

    pub fn at(&self, row: Int<'a>) -> Int<'a> {
        self.address.at(row).load(0)
    }

    /// Like `at`, but later than any tick once the rows have run out.
    fn at_or_never(&self, row: Int<'a>) -> Int<'a> {
        let tick = self.at(row.min(self.rows - 1));
        row.lt(self.rows).choose(tick, row.code().int(i64::MAX))
    }

    /// Writes the ticks of both, in order and each once. Gives their number.
    pub fn merge(&self, other: &Self, output: Int<'a>) -> Int<'a> {
        let code = output.code();
        let rows = code.var(code.int(0));
        let own_row = code.var(code.int(0));
        let other_row = code.var(code.int(0));

        code.repeat(|| {
            let own_tick = self.at_or_never(own_row.get());
            let other_tick = other.at_or_never(other_row.get());
            let tick = own_tick.min(other_tick);
            output.at(rows.get()).store(0, tick);

            rows.advance(1);

            // Both advance on a tick that they share, and neither needs a branch.
            own_row.advance(own_tick.eq(tick).bits());
            other_row.advance(other_tick.eq(tick).bits());
            own_row.get().lt(self.rows) | other_row.get().lt(other.rows)
        });
        rows.get()
    }
}

/// There is at least one row.
#[derive(Clone)]
pub struct Series<'a> {
    pub ticks: Ticks<'a>,
    pub values: Int<'a>,
    /// For a linear series, the value that it approaches at each row.
    pub befores: Option<Int<'a>>,
}

fn shape(befores: Option<Int>) -> Shape {
    Shape::linear_if(befores.is_some())
}

impl<'a> Track<'a> for Series<'a> {
    fn shape(&self) -> Shape {
        shape(self.befores)
    }

    fn stride(&self) -> i64 {
        WORD.into()
    }

    fn first(&self) -> i64 {
        0
    }

    fn last(&self) -> Int<'a> {
        (self.ticks.rows - 1) * self.stride()
    }

    fn sample(&self, row: Int<'a>) -> Sample<'a> {
        let value = (self.values + row).load_float(0);
        Sample {
            tick: self.tick(row),
            before: self.befores.map_or(value, |it| (it + row).load_float(0)),
            value,
        }
    }

    fn tick(&self, row: Int<'a>) -> Int<'a> {
        (self.ticks.address + row).load(0)
    }
}

/// A series that is being written.
pub struct Output<'a> {
    pub ticks: Int<'a>,
    pub values: Int<'a>,
    pub befores: Option<Int<'a>>,
    pub sets: Vec<TickSet>,
    pub rows: Var<'a, i64>,
    /// `None` if the sets are sure to be room enough.
    pub max_rows: Option<Int<'a>>,
}

impl<'a> Output<'a> {
    /// Fills in the first row, which `last` reads while there are none.
    pub fn start(&self) {
        let code = self.ticks.code();
        self.put(code.int(0), Sample::new(code.int(-1), code.float(0.0)));
    }

    pub fn series(&self) -> Series<'a> {
        let ticks = Ticks {
            address: self.ticks,
            rows: self.rows.get(),
            sets: self.sets.clone(),
        };
        Series {
            ticks,
            values: self.values,
            befores: self.befores,
        }
    }

    fn put(&self, row: Int<'a>, sample: Sample<'a>) {
        self.ticks.at(row).store(0, sample.tick);
        self.values.at(row).store(0, sample.value);
        if let Some(befores) = self.befores {
            befores.at(row).store(0, sample.before);
        }
    }
}

impl<'a> Sink<'a> for Output<'a> {
    fn shape(&self) -> Shape {
        shape(self.befores)
    }

    fn push(&self, sample: Sample<'a>) {
        let row = self.rows.get();
        if let Some(max_rows) = self.max_rows {
            row.code().return_if(row.ge(max_rows), Status::TooSmall);
        }

        self.put(row, sample);
        self.rows.advance(1);
    }

    fn is_empty(&self) -> Bool<'a> {
        self.rows.get().eq(0)
    }

    fn last(&self) -> Sample<'a> {
        let series = self.series();
        let last = series.sample(series.last().max(0));
        Sample {
            tick: self.is_empty().choose(last.tick.code().int(-1), last.tick),
            ..last
        }
    }

    fn retract(&self, count: Int<'a>) {
        self.rows.set(self.rows.get() - count);
    }
}
