//! The ticks of the latest samples, by which their rate is checked.

use crate::engine::export::layout::{Layout, record};
use crate::ir::Int;

record!(
    /// They are kept from `offset`, with the oldest at the index `turn`.
    Recent { offset, turn }
);

impl Recent {
    /// The address of the oldest.
    pub fn oldest(self, state: Int) -> Int {
        (state + state.load(self.offset)).at(state.load(self.turn))
    }

    /// `count` of them are kept.
    pub fn replace_oldest<'a>(self, state: Int<'a>, tick: Int<'a>, count: Int<'a>) {
        self.oldest(state).store(0, tick);

        let next = state.load(self.turn) + 1;
        state.store(self.turn, next.lt(count).choose(next, state.code().int(0)));
    }
}
