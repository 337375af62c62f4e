//! The rows of a term, and where they go.
//!
//! A row has the value that the term takes at its tick, and the one that it approached there. A gap
//! starts with a row whose value is `unknown`, and lasts until the next row that has a number.
//!
//! ```text
//! tick      0    2    5    9
//! before         4    4    ?         it climbs to 4, stays there, is unknown from 5, and is 1 at 9
//! value     0    4    ?    1
//! ```
//!
//! A linear term has rows at both ends of the trace. A held one may start later, and its first value
//! then also stands for all earlier times.

use crate::engine::export::layout::{Layout, record};
use crate::engine::operators::linear::interpolate;
use crate::engine::plan::Shape;
use crate::ir::{Bool, Code, Float, Int, Sense};

/// A quiet NaN that no arithmetic makes of numbers.
const UNKNOWN_BITS: i64 = 0x7ff8_0000_0000_0001 | 1 << 40;

pub fn unknown(code: &Code) -> Float<'_> {
    code.int(UNKNOWN_BITS).bits_as_float()
}

pub fn is_unknown(value: Float) -> Bool {
    value.bits().eq(UNKNOWN_BITS)
}

pub fn is_known(value: Float) -> Bool {
    value.bits().ne(UNKNOWN_BITS)
}

pub fn or_zero(value: Float) -> Float {
    is_unknown(value).choose(value.code().float(0.0), value)
}

#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub tick: Int<'a>,
    /// A held term's is not kept, since it is the value of the row before.
    pub before: Float<'a>,
    pub value: Float<'a>,
}

impl<'a> Sample<'a> {
    /// A row with no jump, or any row of a held term.
    pub fn new(tick: Int<'a>, value: Float<'a>) -> Self {
        Self {
            tick,
            before: value,
            value,
        }
    }

    /// The row of a result that is continuous, but has the gaps of this term.
    pub fn giving(self, result: Float<'a>) -> Self {
        Self {
            before: result,
            value: is_unknown(self.value).choose(self.value, result),
            ..self
        }
    }
}

/// The line from one row to the next.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub start: Int<'a>,
    pub end: Int<'a>,
    pub from: Float<'a>,
    pub to: Float<'a>,
}

impl<'a> Stretch<'a> {
    pub fn between(earlier: Sample<'a>, later: Sample<'a>) -> Self {
        // No line leads to an infinity or a gap, or from one.
        let rise = later.before - earlier.value;
        let is_finite = rise.abs().lt(rise.code().float(f64::INFINITY));
        Self {
            start: earlier.tick,
            end: later.tick,
            from: earlier.value,
            to: is_finite.choose(later.before, earlier.value),
        }
    }

    pub fn ticks(self) -> Int<'a> {
        self.end - self.start
    }

    /// Its value at a tick before its end.
    pub fn at(self, tick: Int<'a>) -> Float<'a> {
        let value = interpolate(self.from, self.to, tick - self.start, self.ticks());
        let is_level = self.from.bits().eq(self.to.bits());
        is_level.choose(self.from, value)
    }

    /// Visits the tick inside it that is nearest to where it changes sign, if there is one.
    pub fn at_crossing(self, visit: impl FnOnce(Int<'a>)) {
        let code = self.start.code();
        let zero = code.float(0.0);
        let dips = self.from.best(self.to, Sense::Min).lt(zero);
        let peaks = zero.lt(self.from.best(self.to, Sense::Max));

        code.when(dips & peaks & self.ticks().gt(1), || {
            let share = self.from / (self.from - self.to);
            let elapsed = (self.ticks().to_float() * share).nearest().to_int();
            visit(self.start + elapsed.max(1).min(self.ticks() - 1));
        });
    }
}

record!(
    /// The last row that a step was shown. Before the first it is as in a gap.
    Previous { tick, value }
);

impl Previous {
    pub fn start(self, base: Int) {
        let code = base.code();
        self.set(base, Sample::new(code.int(0), unknown(code)));
    }

    pub fn get(self, base: Int) -> Sample {
        Sample::new(base.load(self.tick), base.load_float(self.value))
    }

    pub fn set<'a>(self, base: Int<'a>, sample: Sample<'a>) {
        base.store(self.tick, sample.tick);
        base.store(self.value, sample.value);
    }

    /// Takes the next row, and gives the stretch that leads to it.
    pub fn advance<'a>(self, base: Int<'a>, sample: Sample<'a>) -> Stretch<'a> {
        let stretch = Stretch::between(self.get(base), sample);
        self.set(base, sample);
        stretch
    }
}

/// Takes the rows of a result, in order.
pub trait Sink<'a> {
    fn shape(&self) -> Shape;

    fn push(&self, sample: Sample<'a>);

    fn is_empty(&self) -> Bool<'a>;

    /// With no rows, its tick is below 0.
    fn last(&self) -> Sample<'a>;

    /// Takes back the last rows.
    fn retract(&self, count: Int<'a>);

    /// Like `push`, but it takes the place of a row at the same tick.
    fn replace(&self, sample: Sample<'a>) {
        self.retract(self.last().tick.eq(sample.tick).bits());
        self.push(sample);
    }

    /// Takes back the rows after a tick. A linear term then has one there.
    fn end_at(&self, end: Int<'a>) {
        let code = end.code();
        let next_tick = code.var(end);
        let next_value = code.var(unknown(code));

        code.while_(
            || self.last().tick.gt(end),
            || {
                next_tick.set(self.last().tick);
                next_value.set(self.last().before);
                self.retract(code.int(1));
            },
        );

        let next = Sample::new(next_tick.get(), next_value.get());
        match self.shape() {
            Shape::Held => code.when(self.is_empty(), || self.push(Sample::new(end, next.value))),
            Shape::Linear => code.when(self.last().tick.lt(end), || {
                let value = Stretch::between(self.last(), next).at(end);
                self.push(Sample::new(end, value));
            }),
        }
    }
}
