//! Fills in what every new stream has.

use super::key::TOP;
use super::state::{OPEN, State};
use crate::engine::export::sampled::{LATE, PUNCTUAL};
use crate::ir::{Int, WORD};

impl State<'_> {
    /// Sets the fields that do not start at 0, and do not depend on the rate.
    pub fn start_fields(&self, state: Int) {
        let code = state.code();
        for (signal, held) in self.held.iter().enumerate() {
            // A stream cannot know that a signal will start in time, unless `foresee` is told so.
            state.store(held.tick, code.int(LATE));
            // An empty cell in the first row is then refused, as any NaN is.
            if self.graph.initials.contains(&signal) {
                state.store(held.value, code.float(f64::NAN));
            }
        }

        state.store(self.header.least, code.int(TOP));
        state.store(self.header.phase, code.int(OPEN));
    }

    /// Takes in what `watch` has seen of each signal's start: its first value or NaN, and whether
    /// that is late.
    pub fn foresee<'a>(&self, state: Int<'a>, pairs: Int<'a>) {
        let code = state.code();
        for (signal, held) in self.held[..self.routine.starts()].iter().enumerate() {
            let pair = 2 * WORD * signal as i32;
            let first = pairs.load_float(pair);
            code.when(first.is_nan().negated(), || state.store(held.value, first));

            let is_late = pairs.load_float(pair + WORD).ne(code.float(0.0));
            let tick = is_late.choose(code.int(LATE), code.int(PUNCTUAL));
            state.store(held.tick, tick);
        }
    }
}
