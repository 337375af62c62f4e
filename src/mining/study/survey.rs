//! Finds the grids of `Space::new` when no process holds all the traces.
//!
//! A grid rests on facts about the data, and each fact is a least and a greatest value, so those of
//! the shares join into that of the whole. Every share follows the same steps. Where it meets a fact
//! that is not yet known, it finds its own part instead, and leaves that grid open. Rounds go on
//! until no grid is: one for plain thresholds and times, and more where a fact rests on another.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Batch, Traces};
use crate::logic::{Core, Extent, Function, Grid, Kind, Op, Samples, Template, spelled, threshold};

type Ends = (f64, f64);
/// By template, parameter and step.
pub type Facts = HashMap<(usize, usize, usize), Ends>;

const NOTHING: Ends = (f64::INFINITY, f64::NEG_INFINITY);

fn widest(a: Ends, b: Ends) -> Ends {
    (a.0.min(b.0), a.1.max(b.1))
}

/// One share's part in one round.
pub struct Survey<'a> {
    traces: &'a Traces,
    known: &'a Facts,
    /// This share's part of the facts that were lacking.
    pub found: Facts,
    /// The template and the parameter at hand.
    subject: (usize, usize),
    batch: Option<Batch>,
}

impl<'a> Survey<'a> {
    pub fn new(traces: &'a Traces, known: &'a Facts) -> Self {
        Self {
            traces,
            known,
            found: Facts::new(),
            subject: (0, 0),
            batch: None,
        }
    }

    fn fact(
        &mut self,
        step: usize,
        core: &Core,
        own: impl FnOnce(&Batch) -> Ends,
    ) -> Result<Option<Ends>> {
        let key = (self.subject.0, self.subject.1, step);
        if !self.known.contains_key(&key) {
            let batch = self
                .batch
                .take()
                .map_or_else(|| Batch::new(self.traces, &core.inputs), Ok)?;
            self.found.insert(key, own(self.batch.insert(batch)));
        }
        Ok(self.known.get(&key).copied())
    }

    /// `None` if another round is needed. `number` tells the templates of one survey apart.
    pub fn grids(&mut self, number: usize, template: &Template) -> Result<Option<Vec<Grid>>> {
        let mut core = Core::new(&template.body, vec![Extent::ANY; template.parameters.len()]);
        core.parameters = template.extents();
        self.batch = None;
        if template
            .parameters
            .iter()
            .any(|parameter| parameter.range.ends.is_none())
        {
            self.batch = Some(Batch::of(self.traces, &mut core)?);
        }
        let mut grids: Vec<Option<Grid>> = Vec::new();
        for (index, parameter) in template.parameters.iter().enumerate() {
            self.subject = (number, index);
            let is_time = template.kind(index) == Kind::Time;
            let ends = match parameter.range.ends {
                None if is_time => self.fact(0, &core, |batch| (0.0, batch.traces.longest()))?,
                None => self.compared_values(template, &core, &grids)?,
                given => given,
            };
            let step = match parameter.range.step {
                None if is_time => (self.fact(1, &core, |batch| steps(&batch.traces))?)
                    .map(|(least, greatest)| (least == greatest).then_some(least)),
                given => Some(given),
            };
            let make = if parameter.range.ends.is_some() {
                Grid::new
            } else {
                Grid::covering
            };
            let grid = ends.zip(step).map(|((low, high), step)| match step {
                Some(step) => make(low, high, step),
                None => Grid::with_default_step(low, high, make),
            });
            let grid = grid
                .transpose()
                .map_err(|why| Diagnostic::error(parameter.span, why))?;
            if let Some(grid) = &grid {
                core.parameters[index] = Extent::new(grid.low(), grid.high());
            }
            grids.push(grid);
        }
        Ok(grids.into_iter().collect())
    }

    /// The least and greatest finite value at which a comparison with the parameter turns.
    fn compared_values(
        &mut self,
        template: &Template,
        core: &Core,
        earlier: &[Option<Grid>],
    ) -> Result<Option<Ends>> {
        // The first two steps are for times.
        let (index, mut step, mut all) = (earlier.len(), 2, Some(NOTHING));
        for comparison in core
            .comparisons()
            .into_iter()
            .filter(|each| each.mentions(index))
        {
            let Some(threshold) = threshold(comparison, index) else {
                continue;
            };
            if (0..index).any(|other| earlier[other].is_none() && comparison.mentions(other)) {
                return Ok(None);
            }
            let margin = comparison[0].join(Op::Function(Function::Subtract), &comparison[1]);
            let margin = core.where_known(comparison, &margin);
            let rest = core.where_known(comparison, &threshold.rest);
            for arguments in core.corners(&threshold.rest) {
                let turns = |_, samples: &Samples| {
                    let rests = rest.stream(samples, &arguments);
                    let turns = rests
                        .map(|rest| -rest / threshold.slope)
                        .filter(|t| t.is_finite());
                    turns.fold(NOTHING, |ends, turn| widest(ends, (turn, turn)))
                };
                let mut ends = self.fact(step, core, |batch| {
                    batch.each(turns).reduce(|| NOTHING, widest)
                })?;
                if let Some((low, high)) = ends.filter(|(low, high)| !threshold.exact && low < high)
                {
                    // Moving a term across the comparison can round an end to the wrong side.
                    let mut beyond = |step: usize, end: f64, outward: f64| -> Result<_> {
                        let mut at_end = arguments.clone();
                        at_end[index] = format!("{end:.14e}").parse().unwrap_or(end);
                        let is_short =
                            |gap: f64| gap.is_finite() && gap * threshold.slope * outward < 0.0;
                        let of_trace =
                            |_, samples: &Samples| margin.stream(samples, &at_end).any(is_short);
                        let own = |batch: &Batch| (0.0, batch.each(of_trace).any(|is| is).into());
                        let nudge = outward * 1e-9 * (high - low).max(1e-6 * end.abs());
                        let falls_short = self.fact(step, core, own)?;
                        Ok(falls_short.map(|(_, any)| if any > 0.0 { end + nudge } else { end }))
                    };
                    ends = beyond(step + 1, low, -1.0)?.zip(beyond(step + 2, high, 1.0)?);
                }
                (all, step) = (all.zip(ends).map(|(a, b)| widest(a, b)), step + 3);
            }
        }
        let parameter = &template.parameters[index];
        if all.is_some_and(|(low, high)| low > high) {
            let problem = format!(
                "the range of `{}` cannot be taken from the data: it is not a plain threshold on a finite term",
                parameter.name
            );
            let example = format!("give one, as in `{} in [0, 1]`", spelled(&parameter.name));
            return Err(Diagnostic::error(parameter.span, problem).hint(example));
        }
        Ok(all.map(|(low, high)| (low + 0.0, high + 0.0)))
    }
}

/// Bounds on the time between samples, which meet only if it is the same throughout.
fn steps(traces: &Traces) -> Ends {
    match traces.sampling_step() {
        Some(step) => (step, step),
        None if traces.longest() == 0.0 => NOTHING,
        None => (0.0, f64::INFINITY),
    }
}
