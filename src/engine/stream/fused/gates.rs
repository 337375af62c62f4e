//! The subject's key, where the taps are on some rows.

use std::collections::HashMap;

use super::circuit::{Circuit, Gate};
use super::rows::Rows;
use crate::engine::operators::Level;
use crate::engine::plan::Id;
use crate::engine::stream::key;
use crate::ir::Int;

/// Whether a tap can pass the end of the trace.
#[derive(Clone, Copy, PartialEq)]
pub enum Horizon {
    Open,
    /// The last row stands for all that lies beyond.
    Closed,
}

impl Circuit<'_> {
    /// Each tap has just gone from one of `old_rows` to one of `rows`, which may be the same.
    pub fn subject_key<'a>(
        &self,
        state: Int<'a>,
        old_rows: &[Int<'a>],
        rows: &[Int<'a>],
        horizon: Horizon,
    ) -> Int<'a> {
        let code = state.code();

        let mut keys: HashMap<Id, Int> = HashMap::new();
        let mut last = None;
        for (id, gate) in &self.gates {
            let key = match *gate {
                Gate::Read { column, tap } => (state + rows[tap]).load(Rows::column(column)),
                Gate::Fold(fold) => {
                    let ends = [rows[fold.head], rows[fold.tail]];
                    fold.key(state, self.rows, old_rows[fold.head], ends)
                }
                Gate::Cut { inside, .. } if horizon == Horizon::Open => i64::top(code, inside),
                Gate::Cut { inside, sense, tap } => {
                    let is_beyond = rows[tap].eq(state.load(self.rows.fields.last));
                    is_beyond.choose(i64::bottom(code, sense), i64::top(code, inside))
                }

                Gate::Not(operand) => key::negated(keys[&operand]),
                Gate::Merge(sense, left, right) => keys[&left].best(keys[&right], sense),
            };
            keys.insert(*id, key);
            last = Some(key);
        }
        last.expect("the subject has a gate")
    }
}
