//! A place's values at many moments, as one value.
//!
//! The spatial operators need only minima and maxima, and moments never mix. So an algorithm that is
//! written for a lattice walks the graph once for a whole block of moments.

pub trait Lattice: Clone {
    fn bottom() -> Self;

    fn negated(&self) -> Self;

    /// The minimum at each moment.
    fn meet(&self, other: &Self) -> Self;

    /// The maximum at each moment.
    fn join(&self, other: &Self) -> Self;

    /// Whether it is the greater at some moment.
    fn exceeds(&self, other: &Self) -> bool;

    fn top() -> Self {
        Self::bottom().negated()
    }
}

/// The values at a fixed number of moments, which all places share.
pub trait Block: Lattice {
    const MOMENTS: usize;

    fn constant(value: f64) -> Self;

    /// `value` is asked about the first `count` moments, in order. The rest repeat the last of those.
    fn from_fn(count: usize, value: impl FnMut(usize) -> f64) -> Self;

    fn get(&self, moment: usize) -> f64;

    fn is_all(&self, value: f64) -> bool;
}

/// A bit for each moment.
#[derive(Clone, Copy)]
pub struct Verdicts(u128);

#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Margins([f64; Self::MOMENTS]);

impl Lattice for Verdicts {
    fn bottom() -> Self {
        Self(0)
    }

    fn negated(&self) -> Self {
        Self(!self.0)
    }

    fn meet(&self, other: &Self) -> Self {
        Self(self.0 & other.0)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0 | other.0)
    }

    fn exceeds(&self, other: &Self) -> bool {
        self.0 & !other.0 != 0
    }
}

impl Block for Verdicts {
    const MOMENTS: usize = u128::BITS as usize;

    fn constant(value: f64) -> Self {
        if value > 0.0 {
            Self::top()
        } else {
            Self::bottom()
        }
    }

    #[inline(always)]
    fn from_fn(count: usize, mut value: impl FnMut(usize) -> f64) -> Self {
        // Each verdict comes in at the top, and the arithmetic shift repeats the last.
        let bits = (0..count).map(|moment| u128::from(value(moment) > 0.0) << (Self::MOMENTS - 1));
        let high = bits.fold(0, |all, bit| all >> 1 | bit);
        Self((high.cast_signed() >> (Self::MOMENTS - count)).cast_unsigned())
    }

    fn is_all(&self, value: f64) -> bool {
        !value.is_nan() && self.0 == Self::constant(value).0
    }

    #[inline(always)]
    fn get(&self, moment: usize) -> f64 {
        if self.0 >> moment & 1 == 1 {
            f64::INFINITY
        } else {
            f64::NEG_INFINITY
        }
    }
}

impl Margins {
    #[inline(always)]
    fn zip(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let mut result = *self;
        for (own, other) in result.0.iter_mut().zip(&other.0) {
            *own = combine(*own, *other);
        }
        result
    }
}

// No margin is NaN, so each of these is one vector instruction, as `f64::min` is not.
impl Lattice for Margins {
    #[inline(always)]
    fn bottom() -> Self {
        Self([f64::NEG_INFINITY; Self::MOMENTS])
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        self.zip(self, |own, _| -own)
    }

    #[inline(always)]
    fn meet(&self, other: &Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    fn join(&self, other: &Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    fn exceeds(&self, other: &Self) -> bool {
        let pairs = self.0.iter().zip(&other.0);
        pairs.fold(false, |found, (a, b)| found | (a > b))
    }
}

impl Block for Margins {
    const MOMENTS: usize = 16;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self([value; Self::MOMENTS])
    }

    #[inline(always)]
    fn from_fn(count: usize, mut value: impl FnMut(usize) -> f64) -> Self {
        let mut block = Self::bottom();
        let mut latest = 0.0;
        for (moment, slot) in block.0.iter_mut().enumerate() {
            if moment < count {
                latest = value(moment);
            }
            *slot = latest;
        }
        block
    }

    #[inline(always)]
    fn is_all(&self, value: f64) -> bool {
        self.0.iter().fold(true, |all, own| all & (*own == value))
    }

    #[inline(always)]
    fn get(&self, moment: usize) -> f64 {
        self.0[moment]
    }
}
