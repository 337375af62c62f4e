//! A `Sense` as a type, so that a kernel and its dual are written once and compiled apart.

use crate::ir::Sense;

pub trait Extreme {
    type Dual: Extreme;

    const SENSE: Sense;
    /// The value that beats every other.
    const TOP: f64;
    const BOTTOM: f64 = -Self::TOP;

    fn beats(value: f64, other: f64) -> bool;

    /// It keeps `value` on a tie. This spelling is a single instruction on x86.
    #[inline(always)]
    fn best(value: f64, other: f64) -> f64 {
        if Self::beats(other, value) {
            other
        } else {
            value
        }
    }

    #[inline(always)]
    fn worst(value: f64, other: f64) -> f64 {
        Self::Dual::best(value, other)
    }
}

pub struct Max;
pub struct Min;

impl Extreme for Max {
    type Dual = Min;

    const SENSE: Sense = Sense::Max;
    const TOP: f64 = f64::INFINITY;

    #[inline(always)]
    fn beats(value: f64, other: f64) -> bool {
        value > other
    }
}

impl Extreme for Min {
    type Dual = Max;

    const SENSE: Sense = Sense::Min;
    const TOP: f64 = f64::NEG_INFINITY;

    #[inline(always)]
    fn beats(value: f64, other: f64) -> bool {
        value < other
    }
}
