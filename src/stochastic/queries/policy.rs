//! `policy`: a model under the policy that makes a formula most likely.

use std::sync::Arc;

use super::caller::{Argument, Caller};
use super::followed::{self, SCOUTING_RUNS, Use};
use super::options::RunOptions;
use super::runs::{self, Runs};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::stochastic::control::{Learner, Scale, charts, solve};
use crate::stochastic::model::{Control, Instance, Model, Policy, Provenance};
use crate::stochastic::sampling::Asked;
use crate::stochastic::statistics::Tally;
use crate::stochastic::tracking::Subject;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PolicyMethod {
    /// The exact method where it applies, and otherwise the learner.
    #[default]
    Auto,
    Exact,
    Learn,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PolicyOptions {
    pub method: PolicyMethod,
    /// The runs to learn from. With none, they depend on how many events a run has.
    pub runs: Option<u64>,
    pub run: RunOptions,
}

/// One call of `policy`.
struct Search<'a> {
    runner: Runner<'a>,
    caller: &'a dyn Caller,
    instance: &'a Instance,
    formula: &'a Formula,
    options: &'a PolicyOptions,
    scale: Scale,
}

/// `text` is the formula as it was written.
pub fn policy(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    formula: &Formula,
    text: &str,
    options: &PolicyOptions,
) -> Result<Instance> {
    let limits = Scale::MIN_RUNS..=Scale::MAX_RUNS;
    caller.check_count(Argument::Runs, options.runs.map(|it| it as usize), limits)?;

    let instance = &Instance {
        model: Arc::new(Model {
            control: None,
            ..Model::clone(&instance.model)
        }),
        settings: instance.settings.clone(),
    };
    let run = options.run;
    let sampler = followed::sampler(runner, caller, instance, formula, run, "policy")?;
    let mut subject = followed::subject(runner, caller, &sampler, formula, run)?;

    let model = &instance.model;
    let events = subject.measure_scales(Use::Scouting.seed(run), SCOUTING_RUNS, |run| {
        let action = run.index as usize % model.actions.len();
        model.set_action(&mut run.state.counts, action);
    })?;
    let mut search = Search {
        runner,
        caller,
        instance,
        formula,
        options,
        scale: match options.runs {
            Some(runs) => Scale::of_runs(runs as usize),
            None => Scale::of_events_per_run(events as f64 / SCOUTING_RUNS as f64),
        },
    };

    let policy = search.find(&subject)?;
    let provenance = search.report(&subject, &policy, text)?;
    Ok(instance.under(Control { policy, provenance }))
}

impl Search<'_> {
    fn find(&mut self, subject: &Subject) -> Result<Policy> {
        let context = self.runner.context;
        let model = &self.instance.model;
        if self.options.method != PolicyMethod::Learn
            && let Some(policy) = solve(context, model, &subject.setup, self.formula)?
        {
            return Ok(policy);
        }
        if self.options.method == PolicyMethod::Exact {
            return Err(self.not_exact());
        }

        let mut learner = Learner::new(
            context,
            subject,
            self.scale,
            Use::Learning.seed(self.options.run),
        );
        let mut candidates: Vec<Policy> = (0..model.actions.len()).map(Policy::constant).collect();
        for policy in learner.learn(|done, total| self.caller.progress(done, total))? {
            if !candidates.contains(&policy) {
                candidates.push(policy);
            }
        }
        self.scale = learner.scale;
        self.best_of(candidates)
    }

    fn not_exact(&self) -> Diagnostic {
        let message = "the exact method does not apply to this model and formula";
        Diagnostic::error(self.caller.span(), message).hint(
            "it needs one `F`, `G` or `U` over conditions on the counts, and a model with only \
             reactions, at most 100,000 states and modest rates; leave `method:` out to learn a policy",
        )
    }

    /// The monitor judges each on the same random numbers, and the better half go on to more runs.
    fn best_of(&self, candidates: Vec<Policy>) -> Result<Policy> {
        let mut field: Vec<(Policy, Tally)> = Vec::new();
        field.extend(candidates.into_iter().map(|it| (it, Tally::default())));

        let mut seed = Use::Choosing.seed(self.options.run);
        let mut runs = self.scale.runs_per_round as u64 / 2;
        while field.len() > 1 {
            for (policy, tally) in &mut field {
                *tally = self.tally(policy, seed, runs, Tell::Nothing)?;
            }

            // Where no run succeeds, robustness still says which came nearer. Of equals the
            // earlier stays, which is the simpler.
            field.sort_by(|(_, a), (_, b)| {
                let by_robustness = b.mean_robustness().total_cmp(&a.mean_robustness());
                b.probability()
                    .total_cmp(&a.probability())
                    .then(by_robustness)
            });
            field.truncate(field.len().div_ceil(2));
            seed = seed.wrapping_add(1);
            runs = (2 * runs).min(4 * self.scale.runs_per_round as u64);
        }
        Ok(field.swap_remove(0).0)
    }

    fn tally(&self, policy: &Policy, seed: u64, count: u64, tell: Tell) -> Result<Tally> {
        let instance = self.instance.under(Control::of(policy.clone()));
        let asked = Asked::VerdictAndRobustness;
        let run = self.options.run;
        let sampler = runs::sampler(
            self.runner,
            self.caller,
            &instance,
            self.formula,
            run,
            asked,
        )?;

        let mut runs = Runs::new(&sampler, seed)?;
        runs.extend_to(count, |_, _| std::ops::ControlFlow::Continue(()))?;
        Ok(match tell {
            Tell::Nothing => runs.tally,
            Tell::Warnings => runs.finish(self.caller),
        })
    }

    /// How a policy does on runs that had no part in finding it.
    fn report(&self, subject: &Subject, policy: &Policy, text: &str) -> Result<Provenance> {
        const MAX_FRESH_RUNS: u64 = 10_000;
        const MAX_CHARTED_RUNS: u64 = 500;

        let seed = Use::Reporting.seed(self.options.run);
        let runs = (5 * self.scale.runs_per_round as u64).min(MAX_FRESH_RUNS);
        let tally = self.tally(policy, seed, runs, Tell::Warnings)?;
        let satisfied = (tally.probability() * runs as f64).round() as u64;
        if satisfied == 0 {
            let message = format!(
                "under the best policy that was found, none of {runs} runs satisfied this formula"
            );
            let warning = Diagnostic::warning(self.caller.span_of(Argument::Formula), message);
            self.caller
                .warn(warning.hint("`rare_probability` can measure a small chance"));
        }

        let model = &self.instance.model;
        let names = model.parameters.iter().map(|it| it.name.clone());
        let values = subject.setup.values.parameters.iter().copied();
        Ok(Provenance {
            model: model.name.clone(),
            parameters: names.zip(values).collect(),
            formula: text.into(),
            duration: subject.setup.clock.time(subject.setup.clock.end),
            runs,
            satisfied,
            charts: charts(subject, policy, seed, (runs / 5).min(MAX_CHARTED_RUNS))?,
        })
    }
}

/// What the caller hears of some runs.
#[derive(Clone, Copy)]
enum Tell {
    Nothing,
    Warnings,
}
