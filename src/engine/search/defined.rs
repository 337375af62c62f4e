//! Finds a term that is NaN, before any engine runs, so that both refuse in the same words.
//!
//! Terms that interval arithmetic clears cost nothing. The rest are computed at every sample, with
//! their parameters at the ends of their ranges, and then searched through the inside of the grid.

use super::axis::Axis;
use super::bisection::bisect;
use super::executor::Direct;
use super::interior::{Factored, Undefined};
use super::oracle::Exhausted;
use super::scan::Scan;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Sources};
use crate::data::batch::Batch;
use crate::logic::{Core, CorePart, CoreTerm, CoreTermKind, Extent, Leaf, Part, Samples, spelled};

/// Fails if a bound, or a side of a comparison, is NaN on some sample at some point of the grid.
pub fn check_defined(
    context: &Context,
    batch: &Batch,
    core: &Core,
    axes: &[Axis],
    sources: &Sources,
) -> Result<()> {
    let check = Check {
        context,
        batch: batch.all_read(),
        core,
        axes,
        sources,
    };

    for bound in core.bounds() {
        check.bound(bound)?;
    }

    // The margin is checked, and not each side, since `inf > inf` has no robustness.
    for comparison in core.comparisons() {
        if let Some(margin) = comparison.margin() {
            check.margin(&margin.at(comparison.span()))?;
        }
    }
    Ok(())
}

struct Check<'a> {
    context: &'a Context,
    batch: &'a Batch,
    core: &'a Core,
    axes: &'a [Axis],
    sources: &'a Sources,
}

impl Check<'_> {
    fn extent(&self, leaf: Leaf) -> Extent {
        match leaf {
            Leaf::Parameter(parameter) => self.core.parameters[parameter],
            Leaf::Input(input) => self.batch.extent(input),
        }
    }

    fn bound(&self, bound: &CoreTerm) -> Result<()> {
        let Some(arguments) = self.where_undefined(bound)? else {
            return Ok(());
        };

        let text = self.text(bound.as_part());
        let values = self.values(bound.as_part(), &arguments);
        let message = format!("the bound `{text}` is NaN{values}");
        Err(Diagnostic::error(bound.span(), message))
    }

    /// Values of the parameters at which a bound is NaN.
    fn where_undefined(&self, bound: &CoreTerm) -> Result<Option<Vec<f64>>> {
        // Bounds are computed in decimals, so 0.3 - 0.1 - 0.2 is a true zero here.
        for corner in self.core.corners(bound.as_part()) {
            if bound.decimal_value(&corner).is_nan() {
                return Ok(Some(corner));
            }
        }

        let factored = Factored::new(bound);
        if !factored.may_be_nan(&|leaf| self.extent(leaf)) {
            return Ok(None);
        }

        // A bound reads no signal, so any one row will do.
        let one_row = Samples {
            ticks: &[0],
            ..Samples::default()
        };
        let found = self.inside(bound, &factored, &one_row)?;
        Ok(found.map(|found| found.arguments))
    }

    fn margin(&self, margin: &CoreTerm) -> Result<()> {
        if !margin.extent(&|leaf| self.extent(leaf)).may_be_nan {
            return Ok(());
        }

        // Most faults show at a corner, where one plain pass finds them.
        for arguments in self.core.corners(margin.as_part()) {
            let scan = Scan {
                context: self.context,
                term: margin,
                arguments: &arguments,
            };
            self.each_trace(margin, |samples| {
                let row = scan.position(samples, f64::is_nan)?;
                Ok(row.map(|row| Undefined {
                    row,
                    arguments: arguments.clone(),
                }))
            })?;
        }

        let factored = Factored::new(margin);
        if !factored.may_be_nan(&|leaf| self.extent(leaf)) {
            return Ok(());
        }
        self.each_trace(margin, |samples| self.inside(margin, &factored, samples))
    }

    fn inside(
        &self,
        term: &CoreTerm,
        factored: &Factored,
        samples: &Samples,
    ) -> Result<Option<Undefined>> {
        let found = factored.find_nan(self.context, samples, self.axes)?;
        found.map_err(|Exhausted| {
            let message = "this may be NaN at more points of the grid than can be checked";
            Diagnostic::error(term.span(), message)
                .hint("guard it with `if(condition, term, other)`, or take a coarser grid")
        })
    }

    /// Fails on the first trace in which `find` finds a margin undefined.
    fn each_trace(
        &self,
        margin: &CoreTerm,
        find: impl Fn(&Samples) -> Result<Option<Undefined>> + Send + Sync,
    ) -> Result<()> {
        let clear = self.clear_windows(margin, &find)?;
        self.batch.for_each_piece(|trace, samples| {
            if trace >= clear
                && let Some(found) = find(samples)?
            {
                return Err(self.fault(margin, trace, samples, &found));
            }
            Ok(())
        })
    }

    /// How many of the first traces are known to have no fault, if they are windows that can be joined.
    fn clear_windows(
        &self,
        margin: &CoreTerm,
        find: &(impl Fn(&Samples) -> Result<Option<Undefined>> + Sync),
    ) -> Result<usize> {
        let count = self.batch.len();
        let Some(all) = self.batch.joined(margin) else {
            return Ok(0);
        };
        if !all.any(|_, samples| Ok(find(samples)?.is_some()))? {
            return Ok(count);
        }

        let first = bisect(Direct::default(), count as i64, |last| {
            let leading = self.batch.subset(&Vec::from_iter(0..=last as usize))?;
            let leading = leading.joined(margin).unwrap_or(leading);
            leading.any(|_, samples| Ok(find(samples)?.is_some()))
        })?;
        Ok(first as usize)
    }

    fn fault(
        &self,
        margin: &CoreTerm,
        trace: usize,
        samples: &Samples,
        found: &Undefined,
    ) -> Diagnostic {
        let Cause { part, row } = cause(margin.as_part(), samples, &found.arguments, found.row);

        // A window's first row may lie before its start.
        let elapsed = (samples.ticks[row] - samples.origin).max(0);
        let message = format!(
            "`{}` is NaN in trace `{}` at time {}{}",
            self.text(part),
            self.batch.traces.name(trace),
            shortest(samples.tick.time(elapsed)),
            self.values(part, &found.arguments)
        );
        Diagnostic::error(part.span(), message)
            .hint("`if(condition, term, other)` can guard a term")
    }

    /// A part as it was written or, if it comes from no script, as it would be.
    fn text(&self, part: CorePart) -> String {
        match (self.sources.get(part.span()), part) {
            (Some(written), _) => written.into(),
            (None, Part::Term(term)) => term.source(&|leaf| self.name(leaf)),
            (None, Part::Formula(formula)) => formula.source(&|leaf| self.name(leaf)),
        }
    }

    fn name(&self, leaf: Leaf) -> String {
        match leaf {
            Leaf::Parameter(index) => spelled(&self.axes[index].name),
            Leaf::Input(input) => self.core.inputs()[input].reading(),
        }
    }

    /// The values of a part's parameters, as a message ends with them.
    fn values(&self, part: CorePart, arguments: &[f64]) -> String {
        let mut text = String::new();
        for (index, axis) in self.axes.iter().enumerate() {
            if part.mentions(index) {
                text += &format!(", with {} = {}", axis.name, shortest(arguments[index]));
            }
        }
        text
    }
}

/// The innermost part that makes a term NaN, and the row at which it does.
struct Cause<'a> {
    part: CorePart<'a>,
    row: usize,
}

fn cause<'a>(part: CorePart<'a>, samples: &Samples, arguments: &[f64], row: usize) -> Cause<'a> {
    let kind = match part {
        Part::Term(term) => Some(term.kind()),
        Part::Formula(_) => None,
    };

    // Inside `initial` and `final`, the fault lies at another time than the one that showed it.
    let row = match kind {
        Some(CoreTermKind::Initial(_)) => 0,
        Some(CoreTermKind::Final(_)) => samples.ticks.len() - 1,
        _ => row,
    };

    // A NaN in the branch that an `if` does not take is harmless.
    let mut operands = part.operands();
    if let Some(CoreTermKind::If(choice)) = kind {
        let holds = choice.condition.values(samples, arguments, row..row + 1)[0] == 1.0;
        let taken = if holds {
            &choice.then
        } else {
            &choice.otherwise
        };
        operands = vec![choice.condition.as_part(), taken.as_part()];
    }

    for operand in operands {
        if operand.values(samples, arguments, row..row + 1)[0].is_nan() {
            return cause(operand, samples, arguments, row);
        }
    }
    Cause { part, row }
}
