//! Some runs of an abstraction that measure how far it can be trusted, before a query uses it.
//!
//! A slow event leaves the fast species off their equilibrium for a while, and meanwhile the slow rates
//! are not their means. To first order, a factor that is off by d adds d × its memory to the firings of
//! its reaction. The trial adds that up for each pair of a cause and a reaction, and sets it against
//! the firings that the abstraction counts. What is left after events bunches the firings, and what
//! events add to the state that they found moves their mean.
//!
//! ```text
//! 80 events of `0 -> M` each leave one M too many for 1/2000 of a unit of time
//! `M -> 0 @ M` gains 0.04 firings beside 55, so its rate is off by 0.07%
//! ```

use std::collections::BTreeMap;

use super::slow::{Scene, SlowChain};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::random::Stream;

/// No run is started after this many runs or events.
const MAX_RUNS: u64 = 200;
const ENOUGH_EVENTS: usize = 5_000;
/// Runs differ, so a few are made even if each has many events.
const MIN_RUNS: u64 = 16;
const MAX_EVENTS: usize = 2_000_000;

/// Learning may take this many evaluations of the fast rates, and more if it saves more.
const FREE_WORK: usize = 50_000_000;

struct Trial<'a> {
    scene: Scene<'a>,
    chain: &'a mut SlowChain,
    events: usize,
    /// Of each slow reaction, as expected.
    firings: Vec<f64>,
    fast_events: f64,
    /// By the slow reaction that gains, and the one that caused it, if not the start.
    excess: BTreeMap<(usize, Option<usize>), Excess>,
}

#[derive(Default)]
struct Excess {
    before: f64,
    after: f64,
}

#[derive(Clone, Copy)]
enum Moment {
    Before,
    After,
}

/// Whether what the initial state adds is an error too.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Counted,
    Ignored,
}

/// Whether runs of some other length than the scene's might pass `check`.
pub fn is_promising(scene: Scene) -> Result<bool> {
    let allowed = (5.0 * scene.fast.tolerance).max(0.05);

    let errors = errors(scene, &mut SlowChain::new(scene), Start::Ignored)?;
    Ok(errors.iter().all(|it| *it <= allowed))
}

/// Fails unless every slow rate is within the tolerance.
pub fn check(scene: Scene, chain: &mut SlowChain) -> Result<()> {
    let errors = errors(scene, chain, Start::Counted)?;
    let worst = errors
        .iter()
        .enumerate()
        .max_by(|(_, a), (_, b)| a.total_cmp(b));
    let Some((index, error)) = worst.filter(|(_, error)| **error > scene.fast.tolerance) else {
        return Ok(());
    };

    let model = scene.model;
    let message = format!(
        "the time scales of `{}` are not far enough apart in runs of this length{}",
        model.name, scene.setup.description
    );
    let off = format!("this rate would be off by about {}%", percent(*error));
    let hint = format!(
        "run the model as it is, or accept more than {}% with `tolerance:`",
        percent(scene.fast.tolerance)
    );
    let reaction = &model.reactions[scene.split.slow[index].index];
    let error = Diagnostic::error(scene.fast.span, message);
    Err(error.label(reaction.span, off).hint(hint))
}

/// To two digits.
fn percent(share: f64) -> String {
    let rounded = format!("{:.1e}", 100.0 * share).parse();
    shortest(rounded.unwrap_or(f64::NAN))
}

/// The share by which each slow rate is off.
fn errors(scene: Scene, chain: &mut SlowChain, start: Start) -> Result<Vec<f64>> {
    let count = scene.split.slow.len();
    let mut trial = Trial {
        scene,
        chain,
        events: 0,
        firings: vec![0.0; count],
        fast_events: 0.0,
        excess: BTreeMap::new(),
    };
    for run in 0..MAX_RUNS {
        let enough = if run < MIN_RUNS {
            40 * ENOUGH_EVENTS
        } else {
            ENOUGH_EVENTS
        };
        if trial.events < enough {
            trial.run(Stream::new(0, run))?;
        }
    }

    // The effects of two causes may cancel in the mean, but not in the timing of the events.
    let mut errors = vec![0.0; count];
    for ((reaction, cause), excess) in trial.excess {
        let is_counted = cause.is_some() || start == Start::Counted;
        if is_counted && trial.firings[reaction] > 0.0 {
            let Excess { before, after } = excess;
            errors[reaction] += after.abs().max((after - before).abs()) / trial.firings[reaction];
        }
    }
    Ok(errors)
}

impl Trial<'_> {
    fn run(&mut self, mut stream: Stream) -> Result<()> {
        let scene = self.scene;
        let clock = scene.setup.clock;
        let mut counts = scene.setup.values.initial.clone();
        let all_groups: Vec<usize> = (0..scene.split.groups.len()).collect();
        self.chain.enter(scene, &counts)?;

        let mut cause = None;
        let mut groups = &all_groups;
        let mut left = clock.time(clock.end);
        while self.events < MAX_EVENTS {
            scene.context.checkpoint()?;
            self.add_excess(cause, Moment::After, groups, &counts);
            let relaxing = groups.iter().copied();
            self.chain.relax(scene, relaxing, &mut counts, &mut stream);

            let total = self.chain.total_rate(scene, &counts)?;
            let wait = stream.exponential() / total;
            self.add_stay(wait.min(left))?;
            if total == 0.0 || wait >= left {
                break;
            }

            let fired = self.chain.choose(scene, total, &mut counts, &mut stream);
            cause = Some(fired);
            groups = &scene.split.slow[fired].groups;
            self.add_excess(cause, Moment::Before, groups, &counts);

            self.chain.fire(scene, fired, &mut counts)?;
            left -= wait;
            self.events += 1;
        }
        Ok(())
    }

    fn add_excess(
        &mut self,
        cause: Option<usize>,
        moment: Moment,
        groups: &[usize],
        counts: &[f64],
    ) {
        let state = Valuation::of(self.scene.setup, counts);
        for index in groups {
            let group = &self.scene.split.groups[*index];
            let fast_rate: f64 = group
                .reactions
                .iter()
                .map(|it| state.rate(&it.reaction))
                .sum();

            let learned = &self.chain.equilibrium(*index).factors;
            for ((term, reader), factor) in group.factors.iter().zip(&group.readers).zip(learned) {
                // A factor that the equilibrium holds constant is off until a fast event, at least.
                let memory = if factor.memory > 0.0 {
                    factor.memory
                } else {
                    1.0 / fast_rate
                };
                let departure = state.value(term) - factor.mean;
                let excess = self.chain.slow_factors[*reader] * departure * memory;

                let sums = self.excess.entry((*reader, cause)).or_default();
                match moment {
                    _ if !excess.is_finite() => {}
                    Moment::Before => sums.before += excess,
                    Moment::After => sums.after += excess,
                }
            }
        }
    }

    fn add_stay(&mut self, time: f64) -> Result<()> {
        for (firings, rate) in self.firings.iter_mut().zip(&self.chain.rates) {
            *firings += rate * time;
        }
        for group in 0..self.scene.split.groups.len() {
            self.fast_events += self.chain.equilibrium(group).activity * time;
        }

        let work = self.chain.atlas.work;
        if work > FREE_WORK && work as f64 > self.fast_events {
            let message = "the fast reactions have so many equilibria that learning them takes \
                           longer than running the model";
            let error = Diagnostic::error(self.scene.fast.span, message);
            return Err(error.hint("run the model as it is"));
        }
        Ok(())
    }
}
