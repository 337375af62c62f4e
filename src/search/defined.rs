//! Finds a term that is NaN, before any engine runs, so that both refuse in the same words.

use rayon::prelude::*;

use super::Axis;
use crate::batch::Batch;
use crate::decimal::{Decimal, shortest};
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::logic::{Core, Expr, Extent, Function, Op, Samples};

/// Terms that interval arithmetic clears cost nothing. The rest are computed at every sample,
/// with their parameters at the ends of their ranges, and at 0 if that is on the grid.
pub fn check_defined(batch: &Batch, core: &Core, axes: &[Axis], sources: &Sources) -> Result<()> {
    let leaf = |op: &Op| match op {
        Op::Parameter(parameter, _) => core.parameters[*parameter],
        Op::Input(input) => batch.extent(*input),
        _ => Extent::ANY,
    };
    let values = |term: &Expr, arguments: &[f64]| -> String {
        let used = (0..axes.len()).filter(|parameter| term.mentions(*parameter));
        used.map(|parameter| {
            format!(", with {} = {}", axes[parameter].name, shortest(arguments[parameter]))
        })
        .collect()
    };
    for bound in &core.bounds {
        if let Some(arguments) =
            core.corners(bound).into_iter().find(|corner| bound.decimal_value(corner).is_nan())
        {
            let message = format!(
                "the bound `{}` is NaN{}",
                sources.text(bound.span()),
                values(bound, &arguments)
            );
            return Err(Diagnostic::error(bound.span(), message));
        }
    }
    for atom in core.comparisons() {
        let margin = atom[0].join(Op::Function(Function::Subtract), &atom[1]).at(atom.span());
        if !Extent::of(&margin, &leaf).may_be_nan {
            continue;
        }
        for arguments in trial_points(core, &margin, axes) {
            let fault = |index: usize, samples: &Samples| {
                let row = margin.stream(samples, &arguments).position(f64::is_nan)?;
                let (term, row) = cause(&margin, samples, &arguments, row);
                let time = Decimal::new(
                    (samples.ticks[row] - samples.origin).max(0).into(),
                    samples.exponent,
                );
                let (text, trace) = (sources.text(term.span()), batch.traces.name(index));
                let message = format!(
                    "`{text}` is NaN in trace `{trace}` at time {time}{}",
                    values(term, &arguments)
                );
                Some(
                    Diagnostic::error(term.span(), message)
                        .hint("`if(condition, term, other)` can guard a term"),
                )
            };
            if let Some(error) = batch.each(fault).find_map_first(|fault| fault) {
                return Err(error);
            }
        }
    }
    Ok(())
}

/// The corners of a term's parameters, and each with one of them at 0, where 0 / 0 and 0 × inf lie.
pub fn trial_points(core: &Core, term: &Expr, axes: &[Axis]) -> Vec<Vec<f64>> {
    let corners = core.corners(term);
    let mut all = corners.clone();
    for parameter in (0..axes.len())
        .filter(|parameter| term.mentions(*parameter) && axes[*parameter].rank_of(0.0).is_some())
    {
        for mut corner in corners.iter().filter(|corner| corner[parameter] < 0.0).cloned() {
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
    let mut operands =
        term.operands().iter().enumerate().filter(|(index, _)| Some(*index) != untaken);
    match operands.find(|(_, operand)| value(operand).is_nan()) {
        Some((_, operand)) => cause(operand, samples, arguments, row),
        None => (term, row),
    }
}
