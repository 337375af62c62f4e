//! Which action a policy takes where, as seen on some runs while their verdict is still open.
//!
//! A tree has an answer for every state, but it means nothing in one that no such run visits.

use super::probes::{Observer, Sight};
use crate::base::diagnostic::Result;
use crate::base::vector::first_argmax;
use crate::stochastic::model::{Chart, Decision, Feature, Policy};
use crate::stochastic::simulation::{RunId, in_blocks};
use crate::stochastic::tracking::{Subject, Tracker};

const MAX_CHARTS: usize = 4;
const TIMES: usize = 60;
const MAX_ROWS: usize = 32;

/// A run at one of the times.
struct Visit {
    time: usize,
    /// Of each species that is charted.
    counts: Vec<f64>,
    action: usize,
}

/// One for each of the species that the policy tests first.
pub fn charts(subject: &Subject, policy: &Policy, seed: u64, runs: u64) -> Result<Vec<Chart>> {
    let species = charted_species(subject, policy);
    let sight = Sight::new(subject);
    let blocks = in_blocks(
        0..runs,
        || Observer::new(subject, &sight),
        |observer, indices| {
            let runs =
                indices.map(|index| visits(observer, policy, &species, RunId { seed, index }));
            runs.collect::<Result<Vec<Vec<Visit>>>>()
        },
    )?;

    let visits: Vec<Visit> = blocks.into_iter().flatten().flatten().collect();
    let model = &subject.model;
    let charts = species.iter().enumerate().filter_map(|(index, slot)| {
        chart(
            &model.species[*slot].name,
            &visits,
            index,
            model.actions.len(),
        )
    });
    Ok(charts.collect())
}

fn charted_species(subject: &Subject, policy: &Policy) -> Vec<usize> {
    let tested = policy.nodes.iter().filter_map(|node| match node {
        Decision::Test {
            feature: Feature::Species(slot),
            ..
        } => Some(*slot),
        _ => None,
    });

    let mut species = subject.nearest_species(1);
    for slot in tested {
        if species.len() < MAX_CHARTS && !species.contains(&slot) {
            species.push(slot);
        }
    }
    species
}

fn visits(
    observer: &mut Observer,
    policy: &Policy,
    species: &[usize],
    id: RunId,
) -> Result<Vec<Visit>> {
    let subject = observer.subject;
    let clock = subject.setup.clock;
    let mut paths = subject.paths();
    let mut run = subject.simulator.start(&subject.setup, id, &mut paths)?;
    let mut tracker = Tracker::new(&subject.formula, &paths, 0.0);

    let mut visits = Vec::new();
    for time in 0..TIMES {
        let tick = (clock.end as f64 * (time as f64 + 0.5) / TIMES as f64) as i64;
        if observer
            .advance(policy, &mut run, &mut tracker, tick)?
            .is_some()
        {
            break;
        }

        let counts = &run.state.counts;
        visits.push(Visit {
            time,
            counts: species.iter().map(|slot| counts[*slot]).collect(),
            action: policy.choose(counts, tick, clock.ticks_per_unit).action,
        });
    }
    Ok(visits)
}

/// `index` says which of a visit's counts it is of.
fn chart(species: &str, visits: &[Visit], index: usize, actions: usize) -> Option<Chart> {
    let counts = visits.iter().map(|it| it.counts[index]);
    let least = counts.clone().reduce(f64::min)?;
    let range = counts.clone().reduce(f64::max)? - least;
    // A row holds whole counts, and the same number of them as every other.
    let (low, step) = if range == 0.0 || counts.clone().all(|it| it.fract() == 0.0) {
        (least - 0.5, ((range + 1.0) / MAX_ROWS as f64).ceil())
    } else {
        (least, range / (MAX_ROWS - 1) as f64)
    };

    let rows = MAX_ROWS.min(((least + range - low) / step) as usize + 1);
    let mut tallies = vec![vec![vec![0.0; actions]; TIMES]; rows];
    for (visit, count) in visits.iter().zip(counts) {
        let row = (((count - low) / step) as usize).min(rows - 1);
        tallies[row][visit.time][visit.action] += 1.0;
    }

    let rows = tallies
        .iter()
        .map(|row| row.iter().map(|it| usual_action(it)).collect());
    Some(Chart {
        species: species.into(),
        low,
        step,
        rows: rows.collect(),
    })
}

fn usual_action(tally: &[f64]) -> Option<usize> {
    Some(first_argmax(tally)).filter(|action| tally[*action] > 0.0)
}
