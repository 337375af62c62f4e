//! A bisection on one axis, for every trace of a block at once.

use super::row::{LANES, Row, choose, each, zip};

/// For each trace, all ranks below `low` fail, and all from `high` hold or are not asked about.
pub struct Bisection {
    pub axis: usize,
    pub low: Row<i32>,
    high: Row<i32>,
    /// No probe is made above these.
    weakest: Row<i32>,
    probes_left: u32,
}

impl Bisection {
    /// It finds each trace's least rank below its end that holds, or its end.
    #[inline]
    pub fn new(axis: usize, weakest: Row<i32>, ends: Row<i32>) -> Self {
        // Each probe at least halves every bracket, and one that is closed stays so.
        let widest = ends.into_iter().fold(1, i32::max);
        Self {
            axis,
            low: [0; LANES],
            high: ends,
            weakest,
            probes_left: widest.ilog2() + 1,
        }
    }

    #[inline(always)]
    pub fn middle(&self) -> Row<i32> {
        each(|lane| ((self.low[lane] + self.high[lane]) >> 1).min(self.weakest[lane]))
    }

    /// Takes in a mask of the traces that hold at the middle.
    #[inline(always)]
    pub fn is_closed_by(&mut self, holds: Row<i32>) -> bool {
        let tried = self.middle();
        let above = zip(tried, self.high, |tried, high| high.min(tried + 1));
        self.high = choose(holds, tried, self.high);
        self.low = choose(holds, self.low, above);

        self.probes_left -= 1;
        self.probes_left == 0
    }
}
