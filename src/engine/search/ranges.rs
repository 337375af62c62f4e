//! The grid of each parameter, with what the script left out taken from the data.
//!
//! A time runs from 0 to the longest trace, by the sampling step if there is just one. A distance runs
//! from 0 to that of the two farthest places, by the length that all edges are multiples of. A threshold
//! runs over the values at which its comparisons turn:
//!
//! ```text
//! F 2 * x > a + 1, where x lies in [-0.5, 3]
//!
//! the margin is (2 * x - 1) - a, which is 0 at a = 2 * x - 1, so a runs over [-2, 5]
//! ```
//!
//! All that is asked of the data is a few *facts*, each a least and a greatest value. Those of some
//! shares of the traces join into that of the whole, so the grids can be found when no process holds
//! every trace. A share that meets a fact which is not yet known measures its own part, and leaves
//! that grid open until a later round.

use std::sync::Mutex;

use super::distances::{diameter, distance_step};
use super::scan::Scan;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::memory::locked;
use crate::data::batch::{Batch, Traces};
use crate::logic::{
    Core, CoreFormula, Extent, Grid, Kind, Parameter, Template, Threshold, spelled,
};

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ends {
    pub low: f64,
    pub high: f64,
}

impl Ends {
    /// Those of no numbers.
    pub const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }
}

/// Names one fact that a template's grids rest on. It is the same in every share and every round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub parameter: usize,
    pub step: usize,
}

/// Where facts about all the traces come from.
pub trait FactSource {
    /// `None` if the fact is not yet known. `measure` gives it for a batch with the core's inputs.
    fn get(
        &mut self,
        fact: Fact,
        core: &Core,
        measure: impl FnOnce(&Batch) -> Result<Ends>,
    ) -> Result<Option<Ends>>;

    /// Whether it is known that there are no traces, so that any range will do.
    fn has_no_traces(&self) -> bool {
        false
    }
}

/// The facts of a process that holds every trace.
pub struct Measured<'a>(pub &'a Batch);

impl FactSource for Measured<'_> {
    fn get(
        &mut self,
        _: Fact,
        _: &Core,
        measure: impl FnOnce(&Batch) -> Result<Ends>,
    ) -> Result<Option<Ends>> {
        measure(self.0.all_read()).map(Some)
    }

    fn has_no_traces(&self) -> bool {
        self.0.len() == 0
    }
}

/// The grids, or `None` if some fact is lacking. The core's parameters are narrowed to those found.
pub fn grids(
    context: &Context,
    template: &Template,
    core: &mut Core,
    facts: &mut impl FactSource,
) -> Result<Option<Vec<Grid>>> {
    core.parameters = template.extents();

    // A later parameter's range can rest on an earlier one's, as that of `b` does in `x - a > b`.
    let mut grids: Vec<Option<Grid>> = Vec::new();
    for (index, parameter) in template.parameters.iter().enumerate() {
        let mut inquiry = Inquiry {
            context,
            core,
            facts: &mut *facts,
            index,
            earlier: &grids,
        };
        let grid = inquiry.grid(parameter, template.kind(index))?;

        if let Some(grid) = &grid {
            core.parameters[index] = Extent::new(grid.low(), grid.high());
        }
        grids.push(grid);
    }
    Ok(grids.into_iter().collect())
}

/// The numbers of the facts about a time or a distance. Those about comparisons follow, three to a corner.
const LONGEST_TRACE: usize = 0;
const SAMPLING_STEP: usize = 1;
const FARTHEST_PLACE: usize = 0;
const COMMON_LENGTH: usize = 1;
const FIRST_COMPARISON: usize = 2;

/// The work on one parameter. Each method gives `None` if a fact is lacking.
struct Inquiry<'a, F> {
    context: &'a Context,
    core: &'a Core,
    facts: &'a mut F,
    index: usize,
    earlier: &'a [Option<Grid>],
}

/// A comparison in which the parameter is a threshold, at one corner of the other parameters.
struct Comparison<'a> {
    formula: &'a CoreFormula,
    threshold: &'a Threshold,
    arguments: &'a [f64],
}

impl<F: FactSource> Inquiry<'_, F> {
    fn fact(
        &mut self,
        step: usize,
        measure: impl FnOnce(&Batch) -> Result<Ends>,
    ) -> Result<Option<Ends>> {
        let parameter = self.index;
        self.facts.get(Fact { parameter, step }, self.core, measure)
    }

    fn grid(&mut self, parameter: &Parameter, kind: Kind) -> Result<Option<Grid>> {
        let ends = match (parameter.range.ends, kind) {
            (Some((low, high)), _) => Some(Ends::new(low, high)),
            (None, Kind::Time) => self.fact(LONGEST_TRACE, |batch| {
                Ok(Ends::new(0.0, batch.traces.longest()))
            })?,
            (None, Kind::Distance) => self.fact(FARTHEST_PLACE, |batch| {
                Ok(Ends::new(0.0, diameter(batch, parameter)?))
            })?,
            (None, Kind::Value) => self.compared_values(parameter)?,
        };

        // The step is asked for even if the ends are lacking, which saves a round.
        let steps = match (parameter.range.step, kind) {
            (Some(step), _) => Some(Ends::new(step, step)),
            (None, Kind::Time) => {
                self.fact(SAMPLING_STEP, |batch| Ok(sampling_steps(&batch.traces)))?
            }
            (None, Kind::Distance) => self.fact(COMMON_LENGTH, |batch| {
                let step = ends.and_then(|ends| distance_step(&batch.traces, ends.low, ends.high));
                Ok(step.map_or(Ends::EMPTY, |step| Ends::new(step, step)))
            })?,
            (None, Kind::Value) => Some(Ends::EMPTY),
        };
        let (Some(ends), Some(steps)) = (ends, steps) else {
            return Ok(None);
        };

        // Ends that come from the data are rounded outward, so that the grid's values are round.
        let make = match parameter.range.ends {
            Some(_) => Grid::new,
            None => Grid::covering,
        };
        let grid = if parameter.range.step.is_some() || steps.low == steps.high {
            make(ends.low, ends.high, steps.low)
        } else {
            Grid::with_default_step(ends.low, ends.high, make)
        };
        grid.map(Some)
            .map_err(|problem| Diagnostic::error(parameter.span, problem))
    }

    /// The least and greatest finite value at which a comparison with the parameter turns.
    fn compared_values(&mut self, parameter: &Parameter) -> Result<Option<Ends>> {
        let core = self.core;
        let index = self.index;
        let mut all = Some(Ends::EMPTY);
        let mut step = FIRST_COMPARISON;

        for formula in core.comparisons() {
            let Some(threshold) = formula.threshold(index) else {
                continue;
            };

            // Its corners are not known while an earlier grid is open.
            if (0..index).any(|other| self.earlier[other].is_none() && formula.mentions(other)) {
                return Ok(None);
            }

            // A lacking fact does not end the loop, so that one round measures all that it can.
            for arguments in core.corners(threshold.rest.as_part()) {
                let comparison = Comparison {
                    formula,
                    threshold: &threshold,
                    arguments: &arguments,
                };
                let ends = self.turning_values(&comparison, step)?;
                all = all.zip(ends).map(|(all, ends)| all.hull(ends));
                step += 3;
            }
        }

        match all {
            None => Ok(None),
            // Adding zero turns -0 into 0.
            Some(Ends { low, high }) if low <= high => Ok(Some(Ends::new(low + 0.0, high + 0.0))),
            Some(_) if self.facts.has_no_traces() => Ok(Some(Ends::new(0.0, 0.0))),
            Some(_) => Err(no_range(parameter)),
        }
    }

    fn turning_values(&mut self, comparison: &Comparison, step: usize) -> Result<Option<Ends>> {
        let threshold = comparison.threshold;
        let rest = Scan {
            context: self.context,
            term: &self.core.where_known(comparison.formula, &threshold.rest),
            arguments: comparison.arguments,
        };
        let ends = self.fact(step, |batch| measure_turns(batch, rest, threshold.slope))?;

        // Moving a term across the comparison can round an end to the wrong side of its sample.
        let Some(Ends { low, high }) = ends.filter(|ends| !threshold.exact && ends.low < ends.high)
        else {
            return Ok(ends);
        };
        let width = high - low;
        let low = self.beyond(comparison, step + 1, low, -1.0, width)?;
        let high = self.beyond(comparison, step + 2, high, 1.0, width)?;
        Ok(low.zip(high).map(|(low, high)| Ends::new(low, high)))
    }

    /// An end, moved a little `outward` if the comparison has not turned there on every sample.
    fn beyond(
        &mut self,
        comparison: &Comparison,
        step: usize,
        end: f64,
        outward: f64,
        width: f64,
    ) -> Result<Option<f64>> {
        let Some(margin) = comparison.formula.margin() else {
            return Ok(Some(end));
        };

        // The grid will hold a short decimal, so that is what must be tried.
        let mut arguments = comparison.arguments.to_vec();
        arguments[self.index] = format!("{end:.14e}").parse().unwrap_or(end);
        let margin = Scan {
            context: self.context,
            term: &self.core.where_known(comparison.formula, &margin),
            arguments: &arguments,
        };

        // As a fact, "some trace falls short" is a greatest value of 1.
        let slope = comparison.threshold.slope * outward;
        let falls_short = self.fact(step, |batch| {
            Ok(Ends::new(0.0, falls_short(batch, margin, slope)?.into()))
        })?;

        // This is far above the rounding error, and far below any default step.
        let nudge = outward * 1e-9 * width.max(1e-6 * end.abs());
        Ok(falls_short.map(|any| if any.high > 0.0 { end + nudge } else { end }))
    }
}

/// The ends of the finite values of the parameter at which `rest + slope × parameter` is 0.
fn measure_turns(batch: &Batch, rest: Scan, slope: f64) -> Result<Ends> {
    let joined = batch.joined(rest.term);
    let all = Mutex::new(Ends::EMPTY);
    joined
        .as_ref()
        .unwrap_or(batch)
        .for_each_piece(|_, samples| {
            let mut ends = Ends::EMPTY;
            rest.for_each(samples, |rest| widen(&mut ends, -rest / slope))?;
            rest.for_each_end(samples, |rest| widen(&mut ends, -rest / slope))?;

            let mut all = locked(&all);
            *all = all.hull(ends);
            Ok(())
        })?;
    Ok(*locked(&all))
}

fn widen(ends: &mut Ends, turn: f64) {
    // An unknown value is NaN here, and no grid can reach an infinite one.
    if turn.is_finite() {
        *ends = ends.hull(Ends::new(turn, turn));
    }
}

/// Whether some finite margin has yet to turn, where it changes by `slope` as its end moves outward.
fn falls_short(batch: &Batch, margin: Scan, slope: f64) -> Result<bool> {
    let joined = batch.joined(margin.term);
    joined.as_ref().unwrap_or(batch).any(|_, samples| {
        let row = margin.position(samples, |margin| margin.is_finite() && margin * slope < 0.0)?;
        Ok(row.is_some())
    })
}

/// Bounds on the time between samples, which meet only if it is the same throughout.
fn sampling_steps(traces: &Traces) -> Ends {
    match traces.sampling_step() {
        Some(step) => Ends::new(step, step),
        // Traces of one sample agree with any step that another share has.
        None if traces.longest() == 0.0 => Ends::EMPTY,
        None => Ends::new(0.0, f64::INFINITY),
    }
}

fn no_range(parameter: &Parameter) -> Diagnostic {
    let name = &parameter.name;
    let message = format!(
        "the range of `{name}` cannot be taken from the data: it is not a plain threshold on a finite term"
    );
    Diagnostic::error(parameter.span, message)
        .hint(format!("give one, as in `{} in [0, 1]`", spelled(name)))
}
