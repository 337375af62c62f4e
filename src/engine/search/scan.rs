//! Passes over a term's values in one trace, which can be cancelled however long that is.

use crate::base::context::{Cancelled, Context};
use crate::logic::{CoreTerm, Samples};

/// The rows that are computed at once. Their intermediate values stay in cache.
const BLOCK_ROWS: usize = 1024;

/// A term at some values of its parameters.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub context: &'a Context,
    pub term: &'a CoreTerm,
    pub arguments: &'a [f64],
}

impl Scan<'_> {
    /// The first row whose value is wanted.
    pub fn position(
        self,
        samples: &Samples,
        mut is_wanted: impl FnMut(f64) -> bool,
    ) -> Result<Option<usize>, Cancelled> {
        let rows = samples.ticks.len();
        for start in (0..rows).step_by(BLOCK_ROWS) {
            self.context.checkpoint()?;

            let block = start..rows.min(start + BLOCK_ROWS);
            let values = self.term.values(samples, self.arguments, block);
            if let Some(offset) = values.into_iter().position(&mut is_wanted) {
                return Ok(Some(start + offset));
            }
        }
        Ok(None)
    }

    /// Visits the values that a term which slopes approaches, at each row and at the end.
    pub fn for_each_end(
        self,
        samples: &Samples,
        mut visit: impl FnMut(f64),
    ) -> Result<(), Cancelled> {
        if !self.term.slopes() {
            return Ok(());
        }

        let term = &self.term.at_end();
        let mut rows_left = samples.ticks.len();
        Scan { term, ..self }.for_each(samples, |value| {
            // The trace may end before the last row does.
            rows_left -= 1;
            if rows_left > 0 {
                visit(value);
            }
        })?;
        visit(self.term.value_at(samples, self.arguments, samples.end));
        Ok(())
    }

    pub fn for_each(self, samples: &Samples, mut visit: impl FnMut(f64)) -> Result<(), Cancelled> {
        self.position(samples, |value| {
            visit(value);
            false
        })?;
        Ok(())
    }
}
