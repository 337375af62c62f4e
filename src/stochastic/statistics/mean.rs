//! The mean of some independent values, and its interval.
//!
//! Student's interval is too short on the side of a long tail, and counts often have one. So that
//! side is moved out by the cubic transformation of Hall (On the Removal of Skewness by
//! Transformation, 1992). The other side stays, since a sample's skewness is itself noisy.
//!
//! ```text
//! 100 values with mean 1 and deviation 1, at 95%
//! skewness 0    [0.802, 1.198]
//! skewness 2    [0.802, 1.237]
//! ```

use statrs::distribution::{ContinuousCDF, StudentsT};

#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub count: u64,
    pub mean: f64,
    /// The sums of the squares and of the cubes of the distances from the mean.
    squares: f64,
    cubes: f64,
}

impl Sample {
    /// Of values whose skewness is not known. `squares` is the sum of their squared distances from the mean.
    pub fn of_moments(count: u64, mean: f64, squares: f64) -> Self {
        Self {
            count,
            mean,
            squares,
            cubes: 0.0,
        }
    }

    pub fn add(&mut self, value: f64) {
        let earlier = self.count as f64;
        self.count += 1;

        // Sums of powers of the values themselves would cancel where the mean is large.
        let gap = value - self.mean;
        let shift = gap / self.count as f64;
        let square = gap * shift * earlier;
        self.mean += shift;
        self.cubes += shift * (square * (earlier - 1.0) - 3.0 * self.squares);
        self.squares += square;
    }

    /// There are at least two values.
    pub fn variance(&self) -> f64 {
        self.squares / (self.count - 1) as f64
    }

    pub fn standard_error(&self) -> f64 {
        (self.variance() / self.count as f64).sqrt()
    }

    /// Student's: how far chance may take the mean from its expectation, at some confidence.
    pub fn margin(&self, confidence: f64) -> f64 {
        self.quantile(confidence) * self.standard_error()
    }

    pub fn interval(&self, confidence: f64) -> [f64; 2] {
        let quantile = self.quantile(confidence);
        let skewness = self.skewness_of_mean();
        let below = quantile.max(unskewed(quantile, skewness));
        let above = quantile.max(-unskewed(-quantile, skewness));

        let error = self.standard_error();
        [self.mean - below * error, self.mean + above * error]
    }

    fn quantile(&self, confidence: f64) -> f64 {
        // Past this it is the normal's to five digits, and the library's search gets slow.
        const MAX_FREEDOM: u64 = 100_000;

        let freedom = (self.count - 1).min(MAX_FREEDOM) as f64;
        let student = StudentsT::new(0.0, 1.0, freedom).expect("there are at least two values");
        -student.inverse_cdf((1.0 - confidence) / 2.0)
    }

    fn skewness_of_mean(&self) -> f64 {
        let skewness = self.cubes / self.squares.powf(1.5);
        // Values that are all the same have none.
        if skewness.is_finite() { skewness } else { 0.0 }
    }
}

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut sample = Self::default();
        for value in values {
            sample.add(value);
        }
        sample
    }
}

/// The quantile of a studentized mean with some skewness, given that of one with none.
fn unskewed(quantile: f64, skewness: f64) -> f64 {
    // Hall's 3 (root - 1) / skewness, in a form that has no 0/0 in the limit.
    let shifted = quantile - skewness / 6.0;
    let root = (1.0 + skewness * shifted).cbrt();
    3.0 * shifted / (1.0 + root + root * root)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stochastic::model::random::Stream;

    #[test]
    fn a_symmetric_sample_has_students_interval() {
        let sample = Sample::from_iter([1.0, 2.0, 3.0, 4.0, 5.0].map(|value| value + 1e9));
        let [low, high] = sample.interval(0.95);
        assert!((low - 1e9 - 1.036757).abs() < 1e-5, "{low}");
        assert!((high - 1e9 - 4.963243).abs() < 1e-5, "{high}");
    }

    #[test]
    fn the_side_of_a_long_tail_is_seldom_missed() {
        let mut missed = 0;
        let mut missed_by_student = 0;
        for round in 0..1000 {
            let mut stream = Stream::new(3, round);
            let sample: Sample = (0..30).map(|_| -(1.0 - stream.uniform()).ln()).collect();
            missed += u32::from(sample.interval(0.95)[1] < 1.0);
            missed_by_student += u32::from(sample.mean + sample.margin(0.95) < 1.0);
        }
        assert!(
            missed < 55 && missed + 15 < missed_by_student,
            "{missed} {missed_by_student}"
        );
    }
}
