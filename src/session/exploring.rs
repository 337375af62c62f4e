//! What `smooth`, `optimize` and `infer` share: a call's ranges, and runs at any point of them.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::builtins::Runtime;
use super::models::{cut_short, limits, whole_if_cut};
use crate::check::Call;
use crate::diagnostic::{Diagnostic, Result};
use crate::logic::{Expr, Function, Op, Template};
use crate::model::Instance;
use crate::stochastic::{Axis, Outcome, Sampler, in_blocks};
use crate::surface::{MOST_DIMENSIONS, Range, Seen, Visit};
use crate::syntax::one_line;

pub struct Explorer<'a, 'b, 'r> {
    runtime: &'a Runtime<'b, 'r>,
    call: &'a Call,
    pub sampler: Sampler<'a>,
    /// The argument that holds the formulas, and their number.
    formulas: (&'a str, usize),
    /// The formulas that `duration` can cut short. The sampler has each again, inside `whole`.
    cut: Vec<usize>,
    pub ranges: Vec<Range>,
}

/// An optional count that has limits.
pub fn bounded(call: &Call, name: &str, limits: RangeInclusive<usize>) -> Result<Option<usize>> {
    match call.whole(name) {
        Some(count) if !limits.contains(&count) => {
            let (least, most) = limits.into_inner();
            let message = format!("`{name}` must be from {least} to {most}, but this is {count}");
            Err(Diagnostic::error(call.place(name), message))
        }
        count => Ok(count),
    }
}

/// Which of some `names` a call means by `name`.
pub fn position(call: &Call, argument: &str, name: &str, names: &[&str]) -> Result<usize> {
    names.iter().position(|each| *each == name).ok_or_else(|| {
        Diagnostic::error(call.place(argument), format!("`{name}` has no range in this call"))
            .choices(name, "there are ranges for", names.iter().copied())
    })
}

fn ranges(call: &Call, axes: &[Axis], formulas: &[&Template]) -> Result<Vec<Range>> {
    let instance = call.object::<Instance>("model");
    if axes.is_empty() {
        let model = &instance.model;
        let example = match model.parameters.first() {
            Some(first) => format!("`{}({} in [low, high])`", model.name, first.name),
            None => "`name in [low, high]` in a call of the model or of a template".into(),
        };
        return Err(Diagnostic::error(call.place("model"), "no parameter has a range to explore")
            .hint(format!("write {example}, or use `probability` for one point")));
    } else if let Some(extra) = axes.get(MOST_DIMENSIONS) {
        let message = format!("this range is past the limit of {MOST_DIMENSIONS} in one call");
        return Err(Diagnostic::error(extra.span, message));
    }
    let names: Vec<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
    call.texts("log").try_for_each(|name| position(call, "log", name, &names).map(drop))?;
    let range = |Axis { name, low, high, whole, span }: &Axis| {
        let of_model = instance.ranges().map(|(it, range, _)| (&it.name, range));
        let of_formulas = formulas.iter().flat_map(|it| &it.parameters);
        let mut written = of_model.chain(of_formulas.map(|it| (&it.name, it.range)));
        let step = written.find(|(each, _)| *each == name).and_then(|(_, range)| range.step);
        let (ends, step) = match whole {
            true => ([low.ceil(), high.floor()], Some(step.unwrap_or(1.0).ceil())),
            false => ([*low, *high], step),
        };
        let log = call.texts("log").any(|each| each == name);
        Range::new(name, ends, log, step).map_err(|fault| Diagnostic::error(*span, fault))
    };
    axes.iter().map(range).collect()
}

/// Whether a term of a model's species takes only whole values.
fn is_count(term: &Expr) -> bool {
    use Function::{Abs, Add, Max, Min, Multiply, Negate, Subtract};
    match term.op() {
        Op::Signal(_) => true,
        Op::Shift | Op::Initial | Op::Final => is_count(&term[0]),
        Op::Function(Abs | Add | Max | Min | Multiply | Negate | Subtract) => {
            term.operands().iter().all(is_count)
        }
        _ => term.literal().is_some_and(|number| number.fract() == 0.0),
    }
}

/// A warning if a parameter is a threshold for counts, and is explored between their values.
fn staircase(formula: &Template, index: usize) -> Option<Diagnostic> {
    let is_continuous = |part: &Expr| matches!(part.op(), Op::Deriv | Op::MovingAverage);
    let comparisons = formula.body.find(|part| {
        matches!(part.op(), Op::Compare(_))
            && part.has_signal()
            && part.mentions(index)
            && part.find(is_continuous).is_empty()
    });
    let is_bare = |side: &Expr| matches!(side.op(), Op::Parameter(..));
    let has_unit_steps =
        |it: &&Expr| [[0, 1], [1, 0]].iter().any(|[a, b]| is_bare(&it[*a]) && is_count(&it[*b]));
    let (parameter, first) = (&formula.parameters[index], comparisons.first()?);
    let hint = match (comparisons.iter().all(has_unit_steps), parameter.range.step) {
        (true, None | Some(..1.0)) => "write `by 1` after its range",
        (false, None) => "write `by` after its range, with the step that one more count makes",
        _ => return None,
    };
    let name = &parameter.name;
    let message =
        format!("the probability jumps as `{name}` passes each count, but the fit is smooth");
    let warning = Diagnostic::warning(parameter.span, message);
    Some(warning.label(first.span(), "it is compared with a count here").hint(hint))
}

impl<'a, 'b, 'r> Explorer<'a, 'b, 'r> {
    /// `argument` names the one that holds the formulas.
    pub fn new(
        runtime: &'a Runtime<'b, 'r>,
        call: &'a Call,
        argument: &'a str,
        with_robustness: bool,
    ) -> Result<Self> {
        let formulas: Vec<&Template> = call.templates(argument).map(|it| &**it).collect();
        let (context, model) = (runtime.context(), call.object("model"));
        let whole = |index: usize| Some((index, whole_if_cut(formulas[index], call)?));
        let (cut, wholes): (_, Vec<Template>) = (0..formulas.len()).filter_map(whole).unzip();
        let monitored = Vec::from_iter(formulas.iter().copied().chain(&wholes));
        let sampler = Sampler::new(context, &model, &monitored, limits(call), with_robustness)?;
        let ranges = ranges(call, &sampler.axes, &formulas)?;
        // Robustness follows a threshold smoothly.
        for range in ranges.iter().filter(|_| !with_robustness) {
            let of_formula = |it: &&Template| staircase(it, it.position(&range.name)?);
            formulas.iter().find_map(of_formula).inspect(|warning| runtime.warn(warning));
        }
        Ok(Self { runtime, call, sampler, formulas: (argument, formulas.len()), cut, ranges })
    }

    /// Warns of each of the best `values` that lies at an end of its range.
    pub fn warn_of_ends(&self, values: &[f64]) {
        for ((range, axis), value) in self.ranges.iter().zip(&self.sampler.axes).zip(values) {
            let hint = match range.place(*value) {
                0.001..=0.999 => continue,
                ..0.5 if !range.log && range.low > 0.0 && range.high > 10.0 * range.low => {
                    "the best may lie beyond, or just inside: widen the range, or use `log:`"
                }
                _ => "the best may lie beyond: widen the range",
            };
            let message = format!("`{}` is best at an end of its range", range.name);
            self.runtime.warn(&Diagnostic::warning(axis.span, message).hint(hint));
        }
    }

    /// The runs at each point.
    pub fn runs(call: &Call, usual: usize) -> Result<u64> {
        Ok(bounded(call, "runs", 1..=100_000)?.unwrap_or(usual) as u64)
    }

    /// `dies_out in sir`
    pub fn title(&self) -> String {
        let formula = one_line(self.runtime.sources.text(self.call.place("formula")));
        format!("{formula} in {}", self.call.object::<Instance>("model").model.name)
    }

    /// The numerics know no places, so their errors stand at the call.
    pub fn placed(&self, error: Diagnostic) -> Diagnostic {
        if error.labels.is_empty() { error.label(self.call.span, "") } else { error }
    }

    /// Makes the runs of some visits, of `total` in all. `of_run` gives what is kept of one run.
    pub fn sampler<T: Seen + Send>(
        &self,
        total: u64,
        of_run: fn(&[Outcome]) -> T,
    ) -> impl FnMut(&[Visit]) -> Result<Vec<T>> {
        const AT_ONCE: u64 = 1 << 16;
        let (sampler, (argument, formulas), cut) = (&self.sampler, self.formulas, &self.cut);
        let rests_on_cut = move |run: &[Outcome]| {
            let mut pairs = cut.iter().map(|index| run[*index]).zip(&run[formulas..]);
            pairs.any(|(it, whole)| it.holds != whole.holds || it.robustness > whole.robustness)
        };
        let seed = self.call.seed();
        let make = move |Visit { values, runs }: &Visit, was_cut: &AtomicBool| {
            let (point, mut seen) = (sampler.at(values)?, T::default());
            for first in runs.clone().step_by(AT_ONCE as usize) {
                let outcomes = point.outcomes(seed, first..runs.end.min(first + AT_ONCE))?;
                for run in outcomes.chunks(formulas + cut.len()) {
                    seen.add(of_run(&run[..formulas]));
                    if rests_on_cut(run) {
                        was_cut.store(true, Relaxed);
                    }
                }
            }
            Ok(seen)
        };
        let was_cut = AtomicBool::new(false);
        move |visits| {
            let (mut seen, has_warned) = (Vec::new(), was_cut.load(Relaxed));
            for visits in visits.chunks(64) {
                self.runtime.progress(visits[0].runs.start as usize, total as usize);
                let block = |(): &mut (), some: std::ops::Range<u64>| -> Result<Vec<T>> {
                    some.map(|index| make(&visits[index as usize], &was_cut)).collect()
                };
                seen.extend(in_blocks(0..visits.len() as u64, || (), block)?.into_iter().flatten());
            }
            if was_cut.load(Relaxed) && !has_warned {
                self.runtime.warn(&cut_short(self.call.place(argument), "some runs"));
            }
            Ok(seen)
        }
    }
}
