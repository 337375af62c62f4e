//! Finds a term that is NaN, before any engine runs, so that both refuse in the same words.

use rayon::prelude::*;

use super::Axis;
use super::interior::{Skeleton, Undefined};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Sources};
use crate::data::batch::Batch;
use crate::logic::{Core, Expr, Extent, Function, Op, Samples};

/// Terms that interval arithmetic clears cost nothing. The rest are computed at every sample, with
/// their parameters at the ends of their ranges, and then hunted through the inside of the grid.
pub fn check_defined(batch: &Batch, core: &Core, axes: &[Axis], sources: &Sources) -> Result<()> {
    let check = Check {
        batch,
        core,
        axes,
        sources,
    };
    for bound in &core.bounds {
        check.bound(bound)?;
    }
    for atom in core.comparisons() {
        check.margin(
            &atom[0]
                .join(Op::Function(Function::Subtract), &atom[1])
                .at(atom.span()),
        )?;
    }
    Ok(())
}

struct Check<'a> {
    batch: &'a Batch,
    core: &'a Core,
    axes: &'a [Axis],
    sources: &'a Sources,
}

impl Check<'_> {
    fn extent(&self, leaf: &Op) -> Extent {
        match leaf {
            Op::Parameter(parameter, _) => self.core.parameters[*parameter],
            Op::Input(input) => self.batch.extent(*input),
            _ => Extent::ANY,
        }
    }

    fn bound(&self, bound: &Expr) -> Result<()> {
        let mut corners = self.core.corners(bound).into_iter();
        let mut undefined = corners.find(|corner| bound.decimal_value(corner).is_nan());

        let skeleton = Skeleton::of(bound);
        if undefined.is_none() && skeleton.may_be_nan(&|leaf| self.extent(leaf)) {
            let one_row = Samples {
                ticks: &[0],
                ..Samples::default()
            };
            let found = skeleton
                .find_nan(&one_row, self.axes)
                .map_err(|_| self.unsure(bound))?;
            undefined = found.map(|found| found.arguments);
        }

        let Some(arguments) = undefined else {
            return Ok(());
        };
        let text = self.sources.text(bound.span());
        let message = format!(
            "the bound `{text}` is NaN{}",
            self.values(bound, &arguments)
        );
        Err(Diagnostic::error(bound.span(), message))
    }

    fn margin(&self, margin: &Expr) -> Result<()> {
        if !Extent::of(margin, &|leaf| self.extent(leaf)).may_be_nan {
            return Ok(());
        }

        for arguments in self.core.corners(margin) {
            self.each_trace(margin, |samples| {
                let row = margin.stream(samples, &arguments).position(f64::is_nan);
                Ok(row.map(|row| Undefined {
                    row,
                    arguments: arguments.clone(),
                }))
            })?;
        }

        let skeleton = Skeleton::of(margin);
        if !skeleton.may_be_nan(&|leaf| self.extent(leaf)) {
            return Ok(());
        }
        self.each_trace(margin, |samples| {
            skeleton
                .find_nan(samples, self.axes)
                .map_err(|_| self.unsure(margin))
        })
    }

    /// Fails on the first trace in which `find` finds a margin undefined.
    fn each_trace(
        &self,
        margin: &Expr,
        find: impl Fn(&Samples) -> Result<Option<Undefined>> + Send + Sync,
    ) -> Result<()> {
        let faults = self.batch.each(|trace, samples| match find(samples) {
            Ok(found) => found.map(|found| self.fault(margin, trace, samples, &found)),
            Err(error) => Some(error),
        });
        faults.find_map_first(|fault| fault).map_or(Ok(()), Err)
    }

    fn fault(&self, margin: &Expr, trace: usize, samples: &Samples, at: &Undefined) -> Diagnostic {
        let (term, row) = cause(margin, samples, &at.arguments, at.row);
        let message = format!(
            "`{}` is NaN in trace `{}` at time {}{}",
            self.sources.text(term.span()),
            self.batch.traces.name(trace),
            shortest(
                samples
                    .tick
                    .time((samples.ticks[row] - samples.origin).max(0))
            ),
            self.values(term, &at.arguments)
        );
        Diagnostic::error(term.span(), message)
            .hint("`if(condition, term, other)` can guard a term")
    }

    fn unsure(&self, term: &Expr) -> Diagnostic {
        Diagnostic::error(
            term.span(),
            "this may be NaN at more points of the grid than can be checked",
        )
        .hint("guard it with `if(condition, term, other)`, or take a coarser grid")
    }

    /// The values of a term's parameters, as a message ends with them.
    fn values(&self, term: &Expr, arguments: &[f64]) -> String {
        let used = (0..self.axes.len()).filter(|parameter| term.mentions(*parameter));
        used.map(|at| {
            format!(
                ", with {} = {}",
                self.axes[at].name,
                shortest(arguments[at])
            )
        })
        .collect()
    }
}

/// The corners of a term's parameters, and each with one of them at 0, where 0 / 0 and 0 × inf lie.
pub fn trial_points(core: &Core, term: &Expr, axes: &[Axis]) -> Vec<Vec<f64>> {
    let corners = core.corners(term);
    let mut all = corners.clone();
    for parameter in (0..axes.len())
        .filter(|parameter| term.mentions(*parameter) && axes[*parameter].rank_of(0.0).is_some())
    {
        for mut corner in corners
            .iter()
            .filter(|corner| corner[parameter] < 0.0)
            .cloned()
        {
            corner[parameter] = 0.0;
            all.push(corner);
        }
    }
    all
}

/// The innermost term that makes this one NaN, and the row at which it does.
fn cause<'a>(
    term: &'a Expr,
    samples: &Samples,
    arguments: &[f64],
    row: usize,
) -> (&'a Expr, usize) {
    let row = match term.op() {
        Op::Initial => 0,
        Op::Final => samples.ticks.len() - 1,
        _ => row,
    };
    let value = |term: &Expr| term.values(samples, arguments, row..row + 1)[0];
    let untaken = (*term.op() == Op::If).then(|| if value(&term[0]) == 1.0 { 2 } else { 1 });
    let mut operands = term
        .operands()
        .iter()
        .enumerate()
        .filter(|(index, _)| Some(*index) != untaken);
    match operands.find(|(_, operand)| value(operand).is_nan()) {
        Some((_, operand)) => cause(operand, samples, arguments, row),
        None => (term, row),
    }
}
