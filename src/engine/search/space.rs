//! The grid of each parameter, with what the script left out taken from the data.

use rayon::prelude::*;

use super::lex::bisect;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::Batch;
use crate::logic::{
    Core, Extent, Function, Grid, Kind, Op, Polarity, Samples, Template, spelled, threshold,
};

#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub grid: Grid,
    pub polarity: Polarity,
}

impl Axis {
    pub fn weakest(&self) -> usize {
        self.grid.len() - 1
    }

    /// The index on the grid of a rank, and the rank of an index.
    #[inline]
    pub fn index(&self, rank: usize) -> usize {
        if self.polarity == Polarity::Positive {
            rank
        } else {
            self.weakest() - rank
        }
    }

    #[inline]
    pub fn value(&self, rank: usize) -> f64 {
        self.grid.value(self.index(rank))
    }

    /// A rank whose value is about `value`.
    #[inline]
    pub fn near(&self, value: f64) -> usize {
        self.index(self.grid.near(value))
    }

    /// The rank whose value is exactly `value`.
    pub fn rank_of(&self, value: f64) -> Option<usize> {
        let rank = bisect(0, self.weakest(), |rank| {
            (self.value(rank) - value) * self.polarity.sign() >= 0.0
        });
        (self.value(rank) == value).then_some(rank)
    }

    pub fn roundest(&self, first: usize, last: usize) -> usize {
        let (a, b) = (self.index(first), self.index(last));
        self.index(self.grid.roundest(a.min(b), a.max(b)))
    }
}

/// A monotone template, with an axis for each parameter.
#[derive(Clone, Debug)]
pub struct Space {
    pub template: Template,
    pub axes: Vec<Axis>,
    /// Whether the body is that of the template of this name inside `clipped`.
    pub is_clipped: bool,
}

impl Space {
    /// Also narrows the core's parameters to their grids. The checker has refused mixed polarity.
    pub fn new(template: &Template, core: &mut Core, batch: &Batch) -> Result<Self> {
        core.parameters = template.extents();
        let mut axes = Vec::new();
        for (index, (parameter, polarity)) in template
            .parameters
            .iter()
            .zip(template.polarities())
            .enumerate()
        {
            let is_time = template.kind(index) == Kind::Time;
            let (low, high) = match parameter.range.ends {
                Some(ends) => ends,
                None if is_time => (0.0, batch.traces.longest()),
                None => compared_values(template, index, core, batch)?,
            };
            let make = if parameter.range.ends.is_some() {
                Grid::new
            } else {
                Grid::covering
            };
            let grid = match parameter
                .range
                .step
                .or_else(|| is_time.then(|| batch.traces.sampling_step())?)
            {
                Some(step) => make(low, high, step),
                None => Grid::with_default_step(low, high, make),
            };
            let grid = grid.map_err(|problem| Diagnostic::error(parameter.span, problem))?;
            core.parameters[index] = Extent::new(grid.low(), grid.high());
            axes.push(Axis {
                name: parameter.name.clone(),
                grid,
                polarity: polarity.unwrap_or(Polarity::Positive),
            });
        }
        Ok(Self {
            template: template.clone(),
            axes,
            is_clipped: false,
        })
    }

    pub fn weakest(&self) -> Vec<usize> {
        self.axes.iter().map(Axis::weakest).collect()
    }

    pub fn values(&self, point: &[usize]) -> Vec<f64> {
        self.axes
            .iter()
            .zip(point)
            .map(|(axis, rank)| axis.value(*rank))
            .collect()
    }

    /// The template as a script would write it, with its parameters free.
    pub fn partial_call(&self) -> String {
        let Template { name, bound, .. } = &self.template;
        if bound.is_empty() {
            spelled(name)
        } else {
            format!("{}({})", spelled(name), bound.join(", "))
        }
    }

    /// The call that gives the template's formula at a point.
    pub fn call(&self, point: &[usize]) -> String {
        let free = self.axes.iter().zip(point).map(|(axis, rank)| {
            format!("{}: {}", spelled(&axis.name), shortest(axis.value(*rank)))
        });
        let arguments: Vec<String> = self.template.bound.iter().cloned().chain(free).collect();
        let call = format!("{}({})", spelled(&self.template.name), arguments.join(", "));
        if self.is_clipped {
            format!("clipped({call})")
        } else {
            call
        }
    }
}

/// The least and greatest finite value at which a comparison with the parameter turns.
fn compared_values(
    template: &Template,
    index: usize,
    core: &Core,
    batch: &Batch,
) -> Result<(f64, f64)> {
    let parameter = &template.parameters[index];
    let unknown = |why: &str| {
        Diagnostic::error(
            parameter.span,
            format!(
                "the range of `{}` cannot be taken from the data: {why}",
                parameter.name
            ),
        )
        .hint(format!(
            "give one, as in `{} in [0, 1]`",
            spelled(&parameter.name)
        ))
    };
    let nothing = (f64::INFINITY, f64::NEG_INFINITY);
    let widest = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
    let mut ends = nothing;
    for comparison in core
        .comparisons()
        .into_iter()
        .filter(|comparison| comparison.mentions(index))
    {
        let Some(threshold) = threshold(comparison, index) else {
            continue;
        };
        let rest = core.where_known(comparison, &threshold.rest);
        let margin = comparison[0].join(Op::Function(Function::Subtract), &comparison[1]);
        let margin = core.where_known(comparison, &margin);
        for arguments in core.corners(&threshold.rest).iter() {
            let of_trace = batch.each(|_, samples| {
                let turns = rest
                    .stream(samples, arguments)
                    .map(|rest| -rest / threshold.slope);
                turns
                    .filter(|turn| turn.is_finite())
                    .fold(nothing, |ends, turn| widest(ends, (turn, turn)))
            });
            let (low, high) = of_trace.reduce(|| nothing, widest);
            // Moving a term across the comparison can round an end to the wrong side of its sample.
            let beyond = |end: f64, outward: f64| {
                let mut arguments = arguments.clone();
                let nudge = outward * 1e-9 * (high - low).max(1e-6 * end.abs());
                arguments[index] = format!("{end:.14e}").parse().unwrap_or(end);
                let falls_short = |_, samples: &Samples| {
                    margin.stream(samples, &arguments).any(|margin| {
                        margin.is_finite() && margin * threshold.slope * outward < 0.0
                    })
                };
                if !threshold.exact && low < high && batch.each(falls_short).any(|short| short) {
                    end + nudge
                } else {
                    end
                }
            };
            ends = widest(ends, (beyond(low, -1.0), beyond(high, 1.0)));
        }
    }
    match ends {
        (low, high) if low <= high => Ok((low + 0.0, high + 0.0)),
        _ if batch.len() == 0 => Ok((0.0, 0.0)),
        _ => Err(unknown("it is not a plain threshold on a finite term")),
    }
}
