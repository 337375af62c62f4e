//! What one formula says of one run.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub holds: bool,
    /// NaN unless it was asked for.
    pub robustness: f64,
}

impl Outcome {
    /// Some outcomes as they are sent to another process.
    pub fn to_numbers(outcomes: &[Self]) -> Vec<f64> {
        let pairs = outcomes.iter().map(|it| [it.holds.into(), it.robustness]);
        pairs.flatten().collect()
    }

    pub fn of_numbers(numbers: &[f64]) -> impl Iterator<Item = Self> {
        numbers
            .as_chunks()
            .0
            .iter()
            .map(|&[holds, robustness]| Self {
                holds: holds == 1.0,
                robustness,
            })
    }
}
