//! Gives a circuit its lengths in ticks and its memory, and starts it.

use super::circuit::{Circuit, Edge, Gate};
use super::gates::Horizon;
use super::rows::{EXTRA_ROWS, Rows};
use crate::engine::export::abi::VerdictFields;
use crate::engine::operators::Level;
use crate::engine::stream::sizer::{Range, Sizer};
use crate::ir::{Float, Int};

impl Circuit<'_> {
    /// Sets each tap, and gives how far the stream looks.
    pub fn aim<'a>(&self, sizer: &mut Sizer<'a>) -> Range<'a> {
        let one = sizer.code.int(1);
        let mut lag = sizer.code.int(0);
        for tap in &self.taps {
            let view = sizer.view(&tap.reach);
            match tap.edge {
                Edge::Entering => {
                    sizer.set(tap.offset, view.start_offset);
                    // The end of a stream is odd, like 1, and the next row may start there.
                    lag = lag.max(one - view.seen_from(one));
                }
                Edge::Leaving => {
                    sizer.set(tap.offset, view.end_offset);
                    sizer.set(tap.mask, view.end_mask);
                }
            }
        }
        sizer.set(self.lag, lag);

        let none = Range::none(sizer.code);
        let ranges = self.reaches.iter().map(|reach| sizer.range(reach));
        ranges.fold(none, Range::hull)
    }

    /// Places the rows, and the verdicts at the offset in a field. It gives the number of rows.
    pub fn place<'a>(
        &self,
        sizer: &mut Sizer<'a>,
        max_samples: Int<'a>,
        verdicts: i32,
    ) -> Float<'a> {
        let rows = (max_samples + EXTRA_ROWS).to_float();
        sizer.take_array(rows, self.rows.bytes);
        sizer.set(self.rows.fields.limit, sizer.area.bytes);

        // One call may settle every row. The next verdict is begun before it is known to be needed.
        let changes = rows * self.changes_of_each_row() as f64;
        let at_ends = 2 * self.taps.len() + 2;
        sizer.place_array(verdicts, changes + at_ends as f64, VerdictFields::BYTES);
        rows
    }

    /// The most changes of the subject that one row can cause.
    fn changes_of_each_row(&self) -> usize {
        let of_gates = self.gates.values().map(|gate| match gate {
            // A row is the best of a window for one stretch at most.
            Gate::Fold(fold) if fold.left.is_none() => 1,
            Gate::Fold(_) => 2,
            Gate::Read { .. } => 1,
            Gate::Cut { .. } | Gate::Not(_) | Gate::Merge(..) => 0,
        });
        of_gates.sum::<usize>().min(self.taps.len())
    }

    pub fn start(&self, state: Int) {
        let code = state.code();
        self.rows.start(state);
        let bottoms = self.columns.iter().map(|it| i64::bottom(code, it.sense));
        Rows::fill(state + self.rows.guard, &bottoms.collect::<Vec<_>>());

        for tap in &self.taps {
            state.store(tap.row, code.int(self.rows.guard));
        }
        for fold in self.folds() {
            fold.start(state, self.rows);
        }
        for carry in self.carries.values() {
            state.store(carry.field, i64::bottom(code, carry.sense));
        }

        // A window on the past may see no row for a while, and then no tap moves at time 0.
        let rows = vec![code.int(self.rows.guard); self.taps.len()];
        state.store(
            self.key,
            self.subject_key(state, &rows, &rows, Horizon::Open),
        );
    }
}
