//! What `smooth`, `optimize` and `infer` share: a call's ranges, and runs at any point of them.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::builtins::Runtime;
use super::models::{claims_if_short, cut_short, limits};
use super::ranges::ranges;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::language::check::Call;
use crate::logic::{Template, one_line};
use crate::stochastic::model::Instance;
use crate::stochastic::surface::{Range, Seen, Visit};
use crate::stochastic::{Outcome, Sampler, in_blocks};

pub struct Explorer<'a, 'b, 'r> {
    runtime: &'a Runtime<'b, 'r>,
    call: &'a Call,
    pub sampler: Sampler<'a>,
    /// The argument that holds the formulas, and their number.
    formulas: (&'a str, usize),
    /// How many formulas follow those, in pairs that tell where an answer is pending.
    claims: usize,
    measure: Measure,
    pub ranges: Vec<Range>,
}

/// What an analysis needs of each run.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Verdicts,
    /// The verdicts decide, and the robustness only shows where to look.
    GuidedVerdicts,
    Robustness,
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
        Diagnostic::error(
            call.place(argument),
            format!("`{name}` has no range in this call"),
        )
        .choices(name, "there are ranges for", names.iter().copied())
    })
}

impl<'a, 'b, 'r> Explorer<'a, 'b, 'r> {
    /// `argument` names the one that holds the formulas.
    pub fn new(
        runtime: &'a Runtime<'b, 'r>,
        call: &'a Call,
        argument: &'a str,
        measure: Measure,
    ) -> Result<Self> {
        let formulas: Vec<&Template> = call.templates(argument).map(|it| &**it).collect();
        let (context, model) = (runtime.context(), call.object("model"));
        let claims = Vec::from_iter(formulas.iter().flat_map(|each| claims_if_short(each, call)));
        let monitored = Vec::from_iter(formulas.iter().copied().chain(&claims));
        let with_robustness = measure != Measure::Verdicts;
        let sampler = Sampler::new(context, &model, &monitored, limits(call), with_robustness)?;
        let ranges = ranges(runtime, call, &sampler.axes, &formulas, measure)?;
        Ok(Self {
            runtime,
            call,
            sampler,
            formulas: (argument, formulas.len()),
            claims: claims.len(),
            measure,
            ranges,
        })
    }

    /// Warns of each of the best `values` that lies at an end of its range.
    pub fn warn_of_ends(&self, values: &[f64]) {
        for ((range, axis), value) in self.ranges.iter().zip(&self.sampler.axes).zip(values) {
            if (0.001..=0.999).contains(&range.place(*value)) {
                continue;
            }
            let hint = "the best may lie beyond: widen the range";
            let message = format!("`{}` is best at an end of its range", range.name);
            self.runtime
                .warn(&Diagnostic::warning(axis.span, message).hint(hint));
        }
    }

    /// The runs at each point, if the call gives them.
    pub fn runs(call: &Call) -> Result<Option<usize>> {
        bounded(call, "runs", 1..=100_000)
    }

    /// `dies_out in sir`
    pub fn title(&self) -> String {
        let formula = one_line(self.runtime.sources.text(self.call.place("formula")));
        format!(
            "{formula} in {}",
            self.call.object::<Instance>("model").model.name
        )
    }

    /// The numerics know no places, so their errors stand at the call.
    pub fn placed(&self, error: Diagnostic) -> Diagnostic {
        if error.labels.is_empty() {
            error.label(self.call.span, "")
        } else {
            error
        }
    }

    /// Makes the runs of some visits, of `total` in all. `of_run` gives what is kept of one run.
    pub fn sampler<T: Seen + Send>(
        &self,
        total: u64,
        of_run: fn(&[Outcome]) -> T,
    ) -> impl FnMut(&[Visit]) -> Result<Vec<T>> {
        const AT_ONCE: u64 = 1 << 16;
        let sampler = &self.sampler;
        let (argument, formulas) = self.formulas;
        let claims = self.claims;
        let by_robustness = self.measure == Measure::Robustness;
        let rests_on_cut = move |run: &[Outcome]| {
            run[formulas..]
                .as_chunks()
                .0
                .iter()
                .any(|[shown, refuted]| {
                    let is_pending = !shown.holds && !refuted.holds;
                    is_pending || (by_robustness && shown.robustness < -refuted.robustness)
                })
        };
        let seed = self.call.seed();
        let make = move |Visit { values, runs }: &Visit, was_cut: &AtomicBool| {
            let (point, mut seen) = (sampler.at(values)?, T::default());
            for first in runs.clone().step_by(AT_ONCE as usize) {
                let outcomes = point.outcomes(seed, first..runs.end.min(first + AT_ONCE))?;
                for run in outcomes.chunks(formulas + claims) {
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
                self.runtime
                    .progress(visits[0].runs.start as usize, total as usize);
                let block = |(): &mut (), some: std::ops::Range<u64>| -> Result<Vec<T>> {
                    some.map(|index| make(&visits[index as usize], &was_cut))
                        .collect()
                };
                seen.extend(
                    in_blocks(0..visits.len() as u64, || (), block)?
                        .into_iter()
                        .flatten(),
                );
            }
            if was_cut.load(Relaxed) && !has_warned {
                self.runtime
                    .warn(&cut_short(self.call.place(argument), "some runs"));
            }
            Ok(seen)
        }
    }
}
