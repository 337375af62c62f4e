//! Refuses a bound that was surely meant in seconds, on a clock that counts in a finer unit.

use super::Traces;
use super::sampling::median_step;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Core, Expr, Op};

/// Each length of time in a formula.
pub fn lengths(core: &Core) -> Vec<&Expr> {
    let mut lengths = Vec::new();
    core.source.walk(&mut |part| match part.op() {
        Op::Window(..) | Op::Until(..) => lengths.extend([&part[0], &part[1]]),
        Op::Shift | Op::MovingAverage => lengths.push(&part[1]),
        _ => {}
    });

    let ages = core.inputs.iter().filter(|input| *input.op() == Op::Age);
    lengths.extend(ages.filter_map(|age| age.operands().get(1)));
    lengths
}

impl Traces {
    /// Checks each length of time in a formula, with its parameters at their greatest.
    pub fn check_lengths(&self, core: &Core) -> Result<()> {
        if self.dataset.epoch_unit().is_none() {
            return Ok(());
        }

        lengths(core)
            .into_iter()
            .try_for_each(|length| self.check_length(core.greatest(length), length.span()))
    }

    pub fn check_length(&self, length: f64, span: Span) -> Result<()> {
        let Some(unit) = self.dataset.epoch_unit() else {
            return Ok(());
        };
        let Some(step) = self
            .usual_step()
            .filter(|step| length != 0.0 && length.abs() < *step)
        else {
            return Ok(());
        };

        let message = format!(
            "these times count {} since 1970, so {} is less than one sampling step of {}",
            unit.name,
            shortest(length),
            shortest(step)
        );
        let hint = format!(
            "give `load` `time_scale: {}` to count in seconds, or `time_scale: 1` to keep {}",
            shortest(unit.scale),
            unit.name
        );
        Err(Diagnostic::error(span, message).hint(hint))
    }

    /// The step of the first trace that has one.
    fn usual_step(&self) -> Option<f64> {
        const ROWS_READ: usize = 1000;
        let trace =
            (0..self.dataset.len()).find(|trace| self.dataset.clock(*trace).ticks.len() > 1)?;
        let clock = self.dataset.clock(trace);

        // A file that is not in memory keeps only the ends of its clock.
        let step = match self.dataset.shelf() {
            Some(shelf) => clock.ticks[1] / (shelf.rows[trace] as i64 - 1),
            None => median_step(&clock.ticks[..clock.ticks.len().min(ROWS_READ)])?,
        };
        Some(clock.tick.time(step))
    }
}
