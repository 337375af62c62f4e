//! The ranks of a comparison in which the parameter is only a threshold, by a multiplication.
//!
//! A rank is first found with some bits after the point. If those are all but zero, the sample lies within
//! rounding of a value of the grid, and only the comparison itself can tell on which side.

use std::convert::identity;

use super::terms::{Register, Terms};
use super::values::Sides;
use super::words::{last, pushed, with_last};
use crate::base::decimal::nearest_f64;
use crate::base::simd::{greater, lesser};
use crate::engine::search::Axis;
use crate::logic::{CoreFormula, CoreTerm, CoreTermKind, Extent, Function, Leaf, Relation};

const FRACTION_BITS: u32 = 16;
const FRACTION: u64 = (1 << FRACTION_BITS) - 1;
/// Rounding moves a rank by less than this many of its last bits.
const DOUBT: u64 = 2;
/// That holds if no value on the way to it is over this many steps of the grid.
const MAX_STEPS_FROM_ZERO: f64 = 1e9;

/// Adding this to a small number leaves it in the low bits of the sum, with so many after the point.
#[inline]
pub fn fixed_point(fraction_bits: u32) -> f64 {
    1.5 * (1u64 << (f64::MANTISSA_DIGITS - 1 - fraction_bits)) as f64
}

/// The comparison holds at the ranks above `slope × (left - right) + intercept`.
pub struct Line {
    pub sides: [Register; 2],
    slope: f64,
    /// This and the limits have `fixed_point` added. The intercept also rounds up to the next rank.
    intercept: f64,
    least: f64,
    greatest: f64,
    /// Whether some rank may be too far beyond the grid for the narrowest integers.
    needs_limits: bool,
    pub exact: Option<Exact>,
}

/// A line whose parameter stands alone on its side, on a grid whose values are one division away.
pub struct Exact {
    /// At a rank, the comparison is of `sign × (left - right)` with `(first + rank × step) / divisor`.
    sign: f64,
    first: f64,
    step: f64,
    divisor: f64,
}

impl Line {
    pub fn new(
        terms: &mut Terms,
        comparison: &CoreFormula,
        parameter: usize,
        axis: &Axis,
        extent: &dyn Fn(Leaf) -> Extent,
    ) -> Option<Self> {
        let grid = &axis.grid;
        let last = axis.weakest().checked_sub(1)? + 1;
        let is_even = grid.units(last) - grid.units(last - 1) == grid.units(1) - grid.units(0);
        let threshold = comparison.threshold(parameter).filter(|_| is_even)?;

        // The only step of a grid of two values may be short.
        let step = (grid.high() - grid.low()) / last as f64;
        let farthest = if threshold.exact {
            grid.low().abs().max(grid.high().abs())
        } else {
            farthest_on_the_way(&comparison.margin()?, parameter, extent)
        };
        if !(..MAX_STEPS_FROM_ZERO).contains(&(farthest / step)) {
            return None;
        }

        let (rest, sign) = match threshold.rest.kind() {
            CoreTermKind::Unary(Function::Negate, operand) => (operand, -1.0),
            _ => (&threshold.rest, 1.0),
        };
        let step = step * axis.polarity.sign();
        let slope = Some(-sign / (threshold.slope * step)).filter(|slope| slope.is_normal())?;

        // Most such terms are differences, which then need no pass of their own.
        let (left, right) = match rest.kind() {
            CoreTermKind::Binary(Function::Subtract, left, right) => (left, right),
            _ => (rest, &CoreTerm::number(0.0, rest.span())),
        };

        let start = -axis.value(0) / step;
        let Extent { low, high, .. } = rest.extent(&extent);
        let farthest_rank = (low.abs() + high.abs()) * slope.abs() + start.abs();

        let zero = fixed_point(FRACTION_BITS);
        let bias = DOUBT as f64 / f64::from(1 << FRACTION_BITS);
        Some(Self {
            sides: [terms.at_each_sample(left)?, terms.at_each_sample(right)?],
            slope,
            intercept: start + 1.0 + bias + zero,
            least: zero + 0.5,
            greatest: zero + 0.5 + grid.len() as f64,
            needs_limits: !(..f64::from(i16::MAX - 2)).contains(&farthest_rank),
            exact: Exact::new(axis, sign, threshold.slope).filter(|_| threshold.exact),
        })
    }

    /// Pushes a trace's ranks. True if they are in doubt, and so some may be one too high.
    #[inline(always)]
    pub fn ranks<T>(&self, sides: Sides, words: &mut [u64]) -> bool {
        let Self {
            least, greatest, ..
        } = *self;
        if self.needs_limits {
            self.ranks_within::<T>(sides, words, |fixed| {
                lesser(greater(fixed, least), greatest)
            })
        } else {
            self.ranks_within::<T>(sides, words, identity)
        }
    }

    #[inline(always)]
    fn ranks_within<T>(
        &self,
        [left, right]: Sides,
        words: &mut [u64],
        limit: impl Fn(f64) -> f64,
    ) -> bool {
        let Self {
            slope, intercept, ..
        } = *self;

        // A fraction that is too small leaves its sign here.
        let mut doubt = 0;
        for ((word, left), right) in words.iter_mut().zip(left).zip(right) {
            let fixed = limit((left - right) * slope + intercept).to_bits();
            *word = pushed::<T>(*word, fixed >> FRACTION_BITS);
            doubt |= (fixed & FRACTION).wrapping_sub(2 * DOUBT + 1);
        }
        doubt > FRACTION
    }
}

impl Exact {
    fn new(axis: &Axis, sign: f64, slope: f64) -> Option<Self> {
        // Whole numbers and powers of ten up to these are exact, so a quotient is the nearest to its decimal.
        const MAX_UNITS: f64 = (1u64 << 52) as f64;
        const MAX_DIGITS: i32 = 22;

        let exponent = axis.grid.exponent();
        let unit = nearest_f64(1, exponent.max(0));
        let [first, second, last] =
            [0, 1, axis.weakest()].map(|rank| axis.grid.units(axis.index(rank)) as f64 * unit);
        (first.abs().max(last.abs()) < MAX_UNITS && -exponent <= MAX_DIGITS).then(|| Self {
            sign,
            first: -slope * first,
            step: -slope * (second - first),
            divisor: nearest_f64(1, (-exponent).max(0)),
        })
    }

    /// Gives the last trace its true ranks, by the comparison at one below those that it has.
    #[inline(always)]
    pub fn settle<T>(
        &self,
        [left, right]: Sides,
        relation: Relation,
        is_negated: bool,
        words: &mut [u64],
    ) {
        let Self {
            sign,
            first,
            step,
            divisor,
        } = *self;
        let failing = if relation.holds(0.0, 0.0) {
            0f64.next_down()
        } else {
            0.0
        };

        // With its sign bit flipped, a rank is a count that can be laid into a float's low bits.
        let sign_bit = 1 << (8 * size_of::<T>() - 1);
        let whole = fixed_point(0);
        let zero = whole + (sign_bit + 1) as f64;

        for ((word, left), right) in words.iter_mut().zip(left).zip(right) {
            let rank = last::<T>(*word);
            let below = f64::from_bits(rank ^ (sign_bit | whole.to_bits())) - zero;
            let margin = sign * (left - right) - (first + below * step) / divisor;

            let holds = u64::from(margin > failing) ^ u64::from(is_negated);
            *word = with_last::<T>(*word, rank.wrapping_sub(holds));
        }
    }
}

/// The greatest size of any operand in a term that is linear in a parameter, in units of that parameter.
fn farthest_on_the_way(term: &CoreTerm, parameter: usize, extent: &dyn Fn(Leaf) -> Extent) -> f64 {
    let zero = CoreTerm::number(0.0, term.span());

    let mut farthest = 0.0;
    for part in term.find_terms(|part| part.mentions(parameter)) {
        let threshold = part.compare(Relation::Greater, &zero).threshold(parameter);
        let slope = threshold.map_or(0.0, |threshold| threshold.slope.abs());
        for operand in part.terms() {
            let extent = operand.extent(&extent);
            // A sum keeps a NaN, which a maximum would drop.
            farthest += (extent.low.abs() + extent.high.abs()) / slope;
        }
    }
    farthest
}
