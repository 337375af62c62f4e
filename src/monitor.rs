//! What a search needs of an engine.

use crate::logic::Samples;

/// A question that a monitor is built to answer. All but `Onsets` are about time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Verdict,
    Robustness,
    /// The limit of a parameter that is only a threshold.
    Limit(usize),
    Onsets,
}

/// Where a formula stops holding as one parameter moves and the rest stay.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The formula holds where the parameter is on the weak side of this value.
    pub value: f64,
    /// Whether it holds at the value itself. With `None` the value is only a good guess.
    pub inclusive: Option<bool>,
}

/// One thread's evaluator of a `Core`, on one trace at a time.
pub trait Monitor<'a>: Send {
    fn load(&mut self, samples: &Samples<'a>);

    fn set(&mut self, argument: usize, value: f64);

    fn holds(&mut self) -> bool;

    fn robustness(&mut self) -> f64;

    /// The ticks at which the formula turns from false to true, at the instant or just after it.
    fn onsets(&mut self) -> Vec<i64>;

    /// The limit of a parameter, if the engine can find it without searching.
    fn limit(&mut self, _parameter: usize) -> Option<Limit> {
        None
    }
}

/// A `Core` that an engine has made ready for some questions.
pub trait Program: Sync {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a>;
}
