//! Refuses a bound that was surely meant in seconds, on a clock that counts in a finer unit.

use super::sampling::median_step;
use super::selection::Traces;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Core, Formula, FormulaKind, Part, Term, TermKind};

/// How many rows show the usual step of a trace.
const ROWS_READ: usize = 1000;

/// Each length of time in a formula that is a plain number. One with a unit is surely meant as it is.
pub fn lengths(core: &Core) -> Vec<&Term> {
    let mut lengths = Vec::new();
    core.source().walk(&mut |part| match part {
        Part::Formula(formula) => {
            if let Some(interval) = formula.interval() {
                lengths.extend([&interval.low, &interval.high]);
            }
            lengths.extend(compared_length(formula));
        }
        Part::Term(term) => {
            if let TermKind::Shift { by: length, .. } | TermKind::Moving { width: length, .. } =
                term.kind()
            {
                lengths.push(length);
            }
        }
    });

    lengths.retain(|length| !length.has_length());
    lengths
}

/// The 2 of `age(x) < 2`.
fn compared_length(formula: &Formula) -> Option<&Term> {
    let other = match formula.kind() {
        FormulaKind::Compare(_, elapsed, other) if elapsed.is_elapsed_time() => other,
        FormulaKind::Compare(_, other, elapsed) if elapsed.is_elapsed_time() => other,
        _ => return None,
    };
    other.is_constant().then_some(other)
}

impl Traces {
    /// Checks each length of time in a formula, with its parameters at their greatest.
    pub fn check_lengths(&self, core: &Core) -> Result<()> {
        if self.dataset.epoch_unit().is_none() {
            return Ok(());
        }

        for length in lengths(core) {
            self.check_length(length.extent(&core.parameters).high, length.span())?;
        }
        Ok(())
    }

    /// Refuses a length of less than one sampling step, if the times count from 1970.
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
        let mut traces = 0..self.dataset.len();
        let trace = traces.find(|trace| self.dataset.clock(*trace).ticks.len() > 1)?;
        let clock = self.dataset.clock(trace);

        // A file that is not in memory keeps only the ends of its clock.
        let step = if self.is_in_memory() {
            median_step(&clock.ticks[..clock.ticks.len().min(ROWS_READ)])?
        } else {
            clock.ticks[1] / (self.dataset.rows(trace) as i64 - 1)
        };
        Some(clock.tick.time(step))
    }
}
