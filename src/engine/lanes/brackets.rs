//! A bisection at every sample of a trace at once.

/// For each sample, the ranks in doubt: all below `low` fail, and all from `high` hold.
pub struct Brackets {
    low: Vec<i32>,
    pub high: Vec<i32>,
    pub tried: Vec<i32>,
    pub failures: Vec<i32>,
    /// At the strongest rank, and at the weakest.
    pub margins: [Vec<f64>; 2],
}

impl Brackets {
    pub fn new(samples: usize) -> Self {
        Self {
            low: vec![0; samples],
            high: vec![0; samples],
            tried: vec![0; samples],
            failures: vec![0; samples],
            margins: [(); 2].map(|()| vec![0.0; samples]),
        }
    }

    #[inline(always)]
    pub fn doubt_all(&mut self, weakest: i32) {
        self.low.fill(0);
        self.high.fill(weakest + 1);
    }

    #[inline(always)]
    pub fn doubt_one_below(&mut self, weakest: i32) {
        for (low, high) in self.low.iter_mut().zip(&mut self.high) {
            *high = (*high).max(0).min(weakest + 1);
            *low = (*high - 1).max(0);
        }
    }

    /// Picks the ranks to try: the nearest in doubt to the last, or the middle. False if none is left.
    #[inline(always)]
    pub fn aim(&mut self, stays_near: bool, weakest: i32) -> bool {
        let mut is_open = false;
        for ((tried, &low), &high) in self.tried.iter_mut().zip(&self.low).zip(&self.high) {
            let wanted = if stays_near {
                *tried
            } else {
                (low + high) >> 1
            };
            *tried = wanted.min(high - 1).max(low).min(weakest);
            is_open |= low < high;
        }
        is_open
    }

    #[inline(always)]
    pub fn narrow(&mut self) {
        let answers = self.tried.iter().zip(&self.failures);
        for ((low, high), (&tried, &failure)) in
            self.low.iter_mut().zip(&mut self.high).zip(answers)
        {
            // Masks, since a choice would be compiled to a slow masked store.
            let fails = -failure;
            let new_low = *low & !fails | (tried + 1) & fails;
            *high = (*high & fails | tried & !fails).max(*low);
            *low = new_low.min(*high);
        }
    }
}
