//! Formulas that watch a trace a few rows at a time, against monitors of all of it.

use super::{Plan, Watch, Watched};
use crate::base::context::Context;
use crate::engine::job::{Engine, Runner};
use crate::engine::monitor::{Program, Question};
use crate::engine::reference::Reference;
use crate::logic::Core;
use crate::stochastic::model::{Clock, Paths};
use crate::stochastic::outcome::Outcome;
use crate::twins::Random;

const QUESTIONS: &[Question] = &[Question::VerdictOverTime, Question::RobustnessOverTime];

#[derive(Default)]
struct Seen {
    early: usize,
    dropped: usize,
}

fn compare(random: &mut Random, core: &Core, plan: &Plan, seen: &mut Seen) {
    let mut trace = random.trace(50);
    trace.origin = 0;
    let samples = trace.samples(core);
    let reference = Reference::new(&Context::default(), core.clone());
    let mut monitor = reference.monitor();
    monitor.load(&samples);
    let expected = Outcome {
        holds: monitor.holds().unwrap(),
        robustness: monitor.robustness().unwrap(),
    };

    let clock = Clock {
        exponent: -3,
        ticks_per_unit: 1000.0,
        end: trace.end,
    };
    let columns: Vec<usize> = (0..samples.columns.len()).collect();
    let watched = Watched {
        plan,
        arguments: &[],
        columns: &columns,
    };
    let mut watch = Watch::new(clock, &[watched]);

    let mut paths = Paths::new(columns.len());
    for (row, tick) in trace.ticks.iter().enumerate() {
        paths.push(*tick, |column| samples.columns[column][row]);
        if !random.one_in(5) {
            continue;
        }

        if let Some(outcomes) = watch.read(&paths, Some(*tick)).unwrap() {
            seen.early += 1;
            return assert_eq!(outcomes, [expected], "seed {}", random.seed);
        }
        let rows = paths.rows;
        watch.forget(&mut paths).unwrap();
        seen.dropped += rows - paths.rows;
    }

    let outcomes = watch.read(&paths, None).unwrap();
    assert_eq!(outcomes, Some(vec![expected]), "seed {}", random.seed);
}

#[test]
fn a_watched_trace_has_the_outcome_of_the_whole() {
    let context = Context::default();
    let mut seen = Seen::default();
    for seed in 0..600 {
        let mut random = Random::new(seed);
        let depth = 1 + random.below(3);
        let core = Core::new(&random.formula(depth), Vec::new());

        // Compiling takes longer than all the rest.
        let engine = if seed % 20 == 0 {
            Engine::Native
        } else {
            Engine::Interp
        };
        let plan = Plan::new(Runner::new(&context, engine), &core, QUESTIONS).unwrap();
        for _ in 0..3 {
            compare(&mut random, &core, &plan, &mut seen);
        }
    }
    assert!(seen.early > 300 && seen.dropped > 2000);
}
