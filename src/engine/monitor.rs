//! What a search needs of an engine.

use crate::logic::{Polarity, Samples, ticks};

/// A question that a monitor is built to answer. All but the last two are about time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Verdict,
    Robustness,
    /// The limit of a parameter, where one pass can find it.
    Limit(usize),
    VerdictOverTime,
    RobustnessOverTime,
}

impl Question {
    /// What a search over some parameters asks.
    pub fn of_search(parameters: usize) -> Vec<Self> {
        (0..parameters)
            .map(Self::Limit)
            .chain([Self::Verdict])
            .collect()
    }

    pub fn is_over_time(self) -> bool {
        matches!(self, Self::VerdictOverTime | Self::RobustnessOverTime)
    }
}

/// A value that holds from a position until the next step's. The instant at tick t is position
/// 2t, and the open stretch after it is 2t + 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Step {
    pub start: i64,
    pub value: f64,
}

/// Where a formula stops holding as one parameter moves and the rest stay.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub turn: Turn,
    /// If not, the turn is only a good guess.
    pub exact: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Turn {
    /// The formula holds on the weak side of a threshold, and perhaps at it.
    Threshold { value: f64, inclusive: bool },
    /// A window of this many ticks or more sees what decides the formula.
    Reach { ticks: i64, ticks_per_unit: f64 },
}

impl Turn {
    pub fn value(self) -> f64 {
        match self {
            Self::Threshold { value, .. } => value,
            Self::Reach {
                ticks,
                ticks_per_unit,
            } => ticks as f64 / ticks_per_unit,
        }
    }

    pub fn admits(self, candidate: f64, polarity: Polarity) -> bool {
        let raising_helps = polarity == Polarity::Positive;
        match self {
            Self::Threshold { value, inclusive } if candidate == value => inclusive,
            Self::Threshold { value, .. } => (candidate > value) == raising_helps,
            Self::Reach {
                ticks: needed,
                ticks_per_unit,
            } => (ticks(candidate, ticks_per_unit) >= needed) == raising_helps,
        }
    }
}

/// One thread's evaluator of a `Core`, on one trace at a time.
pub trait Monitor<'a>: Send {
    fn load(&mut self, samples: &Samples<'a>);

    fn set(&mut self, argument: usize, value: f64);

    fn holds(&mut self) -> bool;

    fn robustness(&mut self) -> f64;

    /// The answer to a question over time, with `±inf` for a verdict. Neighbours may be equal.
    fn steps(&mut self, question: Question) -> Vec<Step>;

    /// The ticks from time 0 at which the formula turns from false to true, at the instant or just after it.
    fn onsets(&mut self) -> Vec<i64> {
        let steps = self.steps(Question::VerdictOverTime);
        steps
            .windows(2)
            .filter(|pair| pair[0].value < pair[1].value)
            .map(|pair| pair[1].start / 2 - steps[0].start / 2)
            .collect()
    }

    /// The limit of a parameter, if the engine can find it without searching.
    fn limit(&mut self, _parameter: usize) -> Option<Limit> {
        None
    }
}

/// A `Core` that an engine has made ready for some questions.
pub trait Program: Sync {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a>;
}
