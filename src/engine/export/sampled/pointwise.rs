//! Arithmetic on the values that some terms have at one moment.
//!
//! It is computed at its operands' rows, and joined if any is linear. That is exact for sums and
//! constant multiples, and for `abs`, `min` and `max` once a row is added wherever they turn:
//!
//! ```text
//! t         0   1   4
//! x        -1       3
//! abs(x)    1   0   3
//! ```

use super::follower::{Follower, Site};
use super::sample::{Previous, Sample, Stretch, is_unknown, unknown};
use super::walk::{Reading, Row};
use crate::engine::export::layout::Layout;
use crate::engine::export::values::Values;
use crate::engine::plan::Shape;
use crate::ir::{Float, Int, Sense};
use crate::logic::CoreTerm;

/// A term whose inputs are the operands of a step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expression {
    pub term: CoreTerm,
    /// The operands in it that may be unknown. It is unknown wherever one of them is.
    pub gapped: Vec<usize>,
}

impl Expression {
    pub fn sample<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) -> Sample<'a> {
        Sample {
            before: self.of(site, row, |operand| operand.before),
            ..Sample::new(row.tick, self.value(site, row))
        }
    }

    pub fn value<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) -> Float<'a> {
        let code = row.tick.code();
        let mut value = self.of(site, row, |operand| operand.value);
        for operand in &self.gapped {
            value = is_unknown(row.operands[*operand].value).choose(unknown(code), value);
        }
        value
    }

    fn of<'a>(
        &self,
        site: Site<'_, 'a>,
        row: &Row<'a>,
        pick: fn(Reading<'a>) -> Float<'a>,
    ) -> Float<'a> {
        let values = Values {
            code: row.tick.code(),
            arguments: site.arguments,
            now: &|input| pick(row.operands[input]),
            first: &|_| unreachable!("`initial` is an operand of its own"),
            last: &|_| unreachable!("`final` is an operand of its own"),
        };
        values.of(&self.term)
    }
}

impl Follower for Expression {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        site.sink.push(match site.sink.shape() {
            Shape::Held => Sample::new(row.tick, self.value(site, row)),
            Shape::Linear => self.sample(site, row),
        });
    }
}

/// The greater or the lesser of two lines.
pub struct Better {
    sense: Sense,
    sides: [Expression; 2],
    previous: [Previous; 2],
}

impl Better {
    pub fn new(layout: &mut Layout, sense: Sense, sides: [Expression; 2]) -> Self {
        Self {
            sense,
            sides,
            previous: [Previous::new(layout), Previous::new(layout)],
        }
    }

    /// It keeps a gap, or else a NaN, of either side.
    fn of<'a>(&self, left: Float<'a>, right: Float<'a>) -> Float<'a> {
        let is_right_kept = right.is_nan() & is_unknown(left).negated();
        is_right_kept.choose(right, left.best(right, self.sense))
    }
}

impl Follower for Better {
    fn start(&self, base: Int) {
        for previous in self.previous {
            previous.start(base);
        }
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let [left, right] = self.sides.each_ref().map(|side| side.sample(site, row));
        let one = self.previous[0].advance(site.base, left);
        let other = self.previous[1].advance(site.base, right);

        let lead = Stretch {
            from: one.from - other.from,
            to: one.to - other.to,
            ..one
        };
        lead.at_crossing(|tick| {
            site.sink.push(Sample::new(tick, meeting(one, other, tick)));
        });

        site.sink.push(Sample {
            tick: row.tick,
            before: self.of(left.before, right.before),
            value: self.of(left.value, right.value),
        });
    }
}

/// Rounding to a tick moves the flatter line less, and leaves `max(x, 0)` exactly 0.
fn meeting<'a>(one: Stretch<'a>, other: Stretch<'a>, tick: Int<'a>) -> Float<'a> {
    let is_flatter = (one.to - one.from).abs().lt((other.to - other.from).abs());
    is_flatter.choose(one.at(tick), other.at(tick))
}

/// `abs` of a line.
pub struct Magnitude {
    pub operand: Expression,
    pub previous: Previous,
}

impl Follower for Magnitude {
    fn start(&self, base: Int) {
        self.previous.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let sample = self.operand.sample(site, row);
        let zero = row.tick.code().float(0.0);
        let stretch = self.previous.advance(site.base, sample);
        stretch.at_crossing(|tick| site.sink.push(Sample::new(tick, zero)));

        // The NaN of a gap has no sign to lose.
        site.sink.push(Sample {
            tick: row.tick,
            before: sample.before.abs(),
            value: sample.value.abs(),
        });
    }
}

/// An `if`, whose first operand is 1 or 0. The branch that is not taken need not be known.
pub struct Choice {
    pub branches: [Expression; 2],
}

impl Follower for Choice {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let truth = row.operands[0];
        let [then, otherwise] = self.branches.each_ref().map(|it| it.sample(site, row));
        site.sink.push(Sample {
            tick: row.tick,
            before: chosen(truth.before, then.before, otherwise.before),
            value: chosen(truth.value, then.value, otherwise.value),
        });
    }
}

fn chosen<'a>(truth: Float<'a>, then: Float<'a>, otherwise: Float<'a>) -> Float<'a> {
    let taken = truth.eq(truth.code().float(0.0)).choose(otherwise, then);
    truth.is_nan().choose(truth, taken)
}
