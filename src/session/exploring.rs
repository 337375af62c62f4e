//! What `smooth`, `optimize` and `infer` share: a call's ranges, and runs at any point of them.

use std::ops::RangeInclusive;

use super::builtins::Runtime;
use super::models::limits;
use crate::check::Call;
use crate::diagnostic::{Diagnostic, Result};
use crate::logic::Template;
use crate::stochastic::{Axis, Instance, Outcome, Sampler, in_blocks};
use crate::surface::{MOST_DIMENSIONS, Range, Seen, Visit};
use crate::syntax::one_line;

pub struct Explorer<'a, 'b, 'r> {
    runtime: &'a Runtime<'b, 'r>,
    call: &'a Call,
    sampler: Sampler<'a>,
    formulas: usize,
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

impl<'a, 'b, 'r> Explorer<'a, 'b, 'r> {
    /// `formulas` names the argument that holds them.
    pub fn new(
        runtime: &'a Runtime<'b, 'r>,
        call: &'a Call,
        formulas: &'a str,
        with_robustness: bool,
    ) -> Result<Self> {
        let formulas: Vec<&Template> = call.templates(formulas).map(|it| &**it).collect();
        let (context, model) = (runtime.context(), call.object("model"));
        let sampler = Sampler::new(context, &model, &formulas, limits(call), with_robustness)?;
        let ranges = ranges(call, &sampler.axes, &formulas)?;
        Ok(Self { runtime, call, sampler, formulas: formulas.len(), ranges })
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
        let (sampler, formulas) = (&self.sampler, self.formulas);
        let seed = self.call.whole("seed").unwrap_or(0) as u64;
        let make = move |Visit { values, runs }: &Visit| {
            let (point, mut seen) = (sampler.at(values)?, T::default());
            for first in runs.clone().step_by(AT_ONCE as usize) {
                let outcomes = point.outcomes(seed, first..runs.end.min(first + AT_ONCE))?;
                outcomes.chunks(formulas).for_each(|run| seen.add(of_run(run)));
            }
            Ok(seen)
        };
        move |visits| {
            let mut seen = Vec::new();
            for visits in visits.chunks(64) {
                self.runtime.progress(visits[0].runs.start as usize, total as usize);
                let block = |(): &mut (), some: std::ops::Range<u64>| -> Result<Vec<T>> {
                    some.map(|index| make(&visits[index as usize])).collect()
                };
                seen.extend(in_blocks(0..visits.len() as u64, || (), block)?.into_iter().flatten());
            }
            Ok(seen)
        }
    }
}
