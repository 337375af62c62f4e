//! What ends a run.

use crate::base::diagnostic::Span;
use crate::stochastic::model::State;

/// The most times and counts that are held at once: 800 MB.
pub const MAX_NUMBERS: usize = 100_000_000;

/// Unless a limit is given, a run with more events than this must be on course to end.
const FREE_EVENTS: usize = 20_000_000;

/// The events within which it must be on course to end.
pub const MAX_EVENTS: usize = 1_000_000_000;

#[derive(Clone, Copy)]
pub struct Limits {
    /// With none, a run lasts as long as its formulas look ahead.
    pub duration: Option<f64>,
    /// A run with more is an error. With none, a `Pace` decides.
    pub max_events: Option<usize>,
    /// The share by which rates may change in a leap. With none, runs are exact.
    pub leap: Option<f64>,
    /// Where errors about the runs as a whole point.
    pub span: Span,
}

/// Tells a run that explodes from one that only has many molecules, long before either ends. It looks
/// each time that the events have doubled.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The count of events at the next look.
    next_look: usize,
    /// In ticks, when the run had half as many.
    halfway: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            next_look: FREE_EVENTS / 2,
            halfway: 0.0,
        }
    }

    /// Whether a run may go on to the tick `end`.
    pub fn is_on_course(&mut self, state: &State, end: i64) -> bool {
        if state.events < self.next_look {
            return true;
        }

        let earlier = std::mem::replace(&mut self.halfway, state.time);
        let recent = state.time - earlier;
        self.next_look *= 2;

        // The pace of a run that slows down says little about the rest of it.
        let is_slowing = recent > 1.1 * earlier;
        let to_come = (state.events / 2) as f64 * (end as f64 - state.time) / recent;
        is_slowing || state.events as f64 + to_come <= MAX_EVENTS as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stochastic::model::random::Stream;

    /// The events after which a run is stopped, given the time that it takes for any number of them.
    fn stopped_at(time_for: impl Fn(f64) -> f64, end: i64) -> Option<usize> {
        let mut pace = Pace::new();
        loop {
            let state = State {
                counts: Vec::new(),
                stream: Stream(0),
                time: time_for(pace.next_look as f64),
                tick: 0,
                events: pace.next_look,
            };
            if state.time > end as f64 {
                return None;
            }
            if !pace.is_on_course(&state, end) {
                return Some(state.events);
            }
        }
    }

    #[test]
    fn only_a_run_that_would_not_end_is_stopped() {
        assert_eq!(stopped_at(|events| events / 2e5, 4000), None);
        assert_eq!(stopped_at(|events| events / 2e5, 6000), Some(FREE_EVENTS));

        // Growth, and then the decay of 10⁸ molecules, which is quick only at first.
        assert_eq!(stopped_at(f64::ln, 100), Some(FREE_EVENTS));
        let decay = stopped_at(|events| -(1.0 - events / 1e8).max(0.0).ln(), 1000);
        assert_eq!(decay, None);
    }
}
