//! A fast path for a `since` whose interval does not start at a closed zero.
//!
//! The plan for whole traces moves the unbounded `since` to the near end with further operators. In a
//! stream each of those would cost a ring, so here each piece is moved as it is written.
//!
//! ```text
//! a change at position       10    11    14
//! through since[2, 5]        14    15    18
//! through since(2, 5]        15    15    19     the later of the two at 15 counts
//! ```

use super::look_ahead::Ends;
use super::ring::{Reader, Writer, read};
use crate::engine::export::layout::Layout;
use crate::engine::operators::{Boundary, Level, Sink, UntilStep};
use crate::engine::stream::position::NEVER;
use crate::ir::{Int, Sense};

/// The fields of a `plan::Trailing` that looks back.
#[derive(Clone, Copy)]
pub struct SinceState {
    sense: Sense,
    pub ends: Ends,
    /// The last `UntilStep`.
    value: i32,
    through: i32,
}

impl SinceState {
    pub fn new(layout: &mut Layout, sense: Sense) -> Self {
        Self {
            sense,
            ends: Ends::new(layout),
            value: layout.take(1),
            through: layout.take(1),
        }
    }

    pub fn start<'a>(self, state: Int<'a>, sink: &Writer<'a>) {
        // There is no witness before the stream, and none is seen until the near end meets it.
        let bottom = i64::bottom(state.code(), self.sense);
        state.store(self.value, bottom);
        state.store(self.through, bottom);
        sink.write(sink.begin(), bottom);
    }

    /// Reads what is new, and gives how far its signal is settled.
    pub fn advance<'a>(self, state: Int<'a>, readers: &[Reader], sink: &Writer<'a>) -> Int<'a> {
        let settled = read(state, readers, |start, keys| {
            let carry = Boundary::before(start)
                .choose(|| state.load(self.value), || state.load(self.through));
            let step = UntilStep::new(self.sense, [keys[0], keys[1]], carry);
            state.store(self.value, step.value);
            state.store(self.through, step.through);

            let start = self.moved(state, start);
            sink.retract(sink.last_start().eq(start).bits());
            sink.write(start, self.ends.value_at_near_end(state, &step));
        });
        self.moved(state, settled)
    }

    fn moved<'a>(self, state: Int<'a>, position: Int<'a>) -> Int<'a> {
        // With an open end, an instant takes the value of the stretch before it.
        let position = position | state.load_fixed(self.ends.is_open);
        (position + state.load_fixed(self.ends.near)).min(NEVER)
    }
}
