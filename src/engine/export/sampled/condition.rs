//! When the condition of an `if`, a `duration` or a `latch` holds.
//!
//! A comparison of lines turns between samples, and `>` and `>=` differ only at the instant of the
//! crossing. So each row has one truth at its instant and one for the open stretch after it, as two
//! bits of a held value. With x going from 0 to 4 and back:
//!
//! ```text
//! t                 0        1        3
//! x > 2             no  no   no  yes  no  no
//! x >= 2            no  no   yes yes  yes no
//! rise(x > 2)       no  no   yes no   no  no
//! ```

use super::follower::{Follower, Site};
use super::pointwise::Expression;
use super::sample::{Previous, Sample, is_known, is_unknown};
use super::walk::{Reading, Row};
use crate::engine::plan::Shape;
use crate::ir::{Bool, Float, Int, Sense};
use crate::logic::Relation;

/// The value of a condition that holds at an instant and after it. Its negation is this less its own.
pub const ALWAYS: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Truth<'a> {
    pub at: Bool<'a>,
    pub after: Bool<'a>,
}

impl<'a> Truth<'a> {
    /// A gap or a NaN has neither truth.
    pub fn of(value: Float<'a>) -> Self {
        let code = value.code();
        Self {
            at: value.eq(code.float(1.0)) | value.eq(code.float(ALWAYS)),
            after: code.float(2.0).le(value),
        }
    }

    /// The truth at the tick of a row, which may lie in the stretch after the condition's own.
    pub fn read(reading: Reading<'a>) -> Self {
        let Self { at, after } = Self::of(reading.value);
        Self {
            at: (reading.is_own & at) | (reading.is_own.negated() & after),
            after,
        }
    }

    /// Whether it becomes true at this instant or just after, given its truth just before.
    pub fn is_onset(self, before: Bool<'a>) -> Bool<'a> {
        (self.at & before.negated()) | (self.at.negated() & self.after)
    }

    /// Its value, unless what it was made from is a gap or a NaN.
    fn value(self, origin: Float<'a>) -> Float<'a> {
        let bits = self.at.bits() + self.after.bits() * 2;
        origin.is_nan().choose(origin, bits.to_float())
    }
}

/// Where a margin stands in a relation to 0.
pub struct Comparison {
    pub relation: Relation,
    pub margin: Expression,
    pub shape: Shape,
    pub previous: Previous,
}

impl Comparison {
    fn row<'a>(&self, tick: Int<'a>, at: Float<'a>, after: Float<'a>) -> Sample<'a> {
        let truth = Truth {
            at: self.holds(at),
            after: self.holds(after),
        };
        Sample::new(tick, truth.value(at))
    }

    fn holds<'a>(&self, margin: Float<'a>) -> Bool<'a> {
        let zero = margin.code().float(0.0);
        match self.relation {
            Relation::Greater => zero.lt(margin),
            Relation::AtLeast => zero.le(margin),
            Relation::Equal => zero.eq(margin),
        }
    }
}

impl Follower for Comparison {
    fn start(&self, base: Int) {
        self.previous.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let margin = self.margin.sample(site, row);

        if self.shape == Shape::Linear {
            // Only now is it known which way a margin of 0 went on.
            let zero = code.float(0.0);
            let stretch = self.previous.advance(site.base, margin);
            code.when(stretch.from.eq(zero), || {
                site.sink.replace(self.row(stretch.start, zero, stretch.to));
            });
            stretch.at_crossing(|tick| site.sink.push(self.row(tick, zero, stretch.to)));
        }
        site.sink
            .push(self.row(row.tick, margin.value, margin.value));
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        if self.shape == Shape::Held {
            return operands;
        }

        let last = self.previous.get(site.base);
        let is_open = last.value.eq(operands.code().float(0.0));
        let end = last.tick * 2 + is_open.negated().bits();
        is_unknown(last.value).choose(operands, end)
    }
}

/// `or` for `Sense::Max`, and `and` for `Sense::Min`.
pub struct Connective(pub Sense);

impl Follower for Connective {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let [left, right] = [row.operands[0], row.operands[1]];
        let [one, other] = [left, right].map(Truth::read);
        let truth = match self.0 {
            Sense::Max => Truth {
                at: one.at | other.at,
                after: one.after | other.after,
            },
            Sense::Min => Truth {
                at: one.at & other.at,
                after: one.after & other.after,
            },
        };

        let is_right_kept = right.value.is_nan() & is_known(left.value);
        let origin = is_right_kept.choose(right.value, left.value);
        site.sink.push(Sample::new(row.tick, truth.value(origin)));
    }
}

/// True at each instant where a condition becomes true, and is known to have been false.
pub struct Rise(pub Previous);

impl Follower for Rise {
    fn start(&self, base: Int) {
        self.0.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let sample = row.sample(0);
        let before = self.0.get(site.base).value;
        self.0.set(site.base, sample);

        let is_onset = Truth::of(sample.value).is_onset(Truth::of(before).after);
        let rises = (is_onset & is_known(before)).bits().to_float();
        let value = sample.value.is_nan().choose(sample.value, rises);
        site.sink.push(Sample::new(row.tick, value));
    }
}

/// A condition as 1 or 0. A truth that is only an instant's lasts for a tick.
pub struct Indicator;

impl Follower for Indicator {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let value = row.operands[0].value;
        let truth = Truth::of(value);
        let at = truth.at.bits();
        let after = truth.after.bits();

        let first = value.is_nan().choose(value, at.to_float());
        site.sink.replace(Sample::new(row.tick, first));
        row.tick.code().when(at.ne(after), || {
            site.sink.push(Sample::new(row.tick + 1, after.to_float()));
        });
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        site.sink.end_at(end);
    }
}
