//! Runs side by side against the direct method as it is defined, one run at a time.

use std::ops::Range;
use std::sync::Arc;

use super::{Flock, LANES, Wiring};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::logic::{CoreTerm, Function};
use crate::stochastic::model::plain::{self, Valuation};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{
    Amount, Clock, Goal, Paths, Reaction, Recipe, Setup, State, Stop, Update, Values,
};
use crate::stochastic::simulation::random_models::{below, count, model};

const SPECIES: usize = 4;
const RUNS: Range<u64> = 5..5 + 3 * LANES as u64;

#[derive(Default)]
struct Seen {
    events: usize,
    ended: usize,
    /// Runs that took every step that was asked for, and runs that stopped at a fault.
    cut_short: usize,
    faults: usize,
}

fn recipe(stream: &mut Stream) -> Recipe {
    let mut model = model(stream, SPECIES, 6);
    if below(stream, 4) == 0 {
        // Each new count is the other's old one.
        let swap = [0, 1].map(|species| Update {
            species,
            count: count(1 - species),
        });
        model.reactions[0].updates = swap.into();
    }

    if below(stream, 3) == 0 {
        // Its rate is a bare count, and it may be the only reaction.
        let one = [Amount {
            species: 2,
            coefficient: 1,
        }];
        let decay = Reaction::of_species(String::new(), &one, &[], count(2), Span::default());
        model.reactions.truncate(below(stream, 4));
        model.reactions.push(decay);
    }

    let square = count(3).binary(Function::Power, &CoreTerm::number(2.0, Span::default()));
    let recorded = [count(0), count(2).binary(Function::Max, &square)];
    Recipe {
        model: Arc::new(model),
        recorded: recorded[..below(stream, 3)].into(),
        every_event: below(stream, 3) == 0,
    }
}

fn start(recipe: &Recipe, setup: &Setup, seed: u64, run: u64) -> (State, Paths) {
    let state = State {
        counts: setup.values.initial.clone(),
        stream: Stream::new(seed, run),
        time: 0.0,
        tick: 0,
        events: 0,
    };
    let mut paths = Paths::new(recipe.recorded.len());
    let valuation = Valuation::of(setup, &state.counts);
    paths.push(0, |column| valuation.value(&recipe.recorded[column]));
    (state, paths)
}

fn rows(paths: &Paths) -> (&[i64], Vec<&[f64]>) {
    let columns = paths.columns.iter().map(|it| &it[..paths.rows]);
    (&paths.ticks[..paths.rows], columns.collect())
}

fn compare(seed: u64, seen: &mut Seen) {
    let mut stream = Stream::new(seed, 0);
    let recipe = recipe(&mut stream);
    let setup = Setup {
        values: Values {
            parameters: vec![0.7],
            initial: (0..SPECIES).map(|_| below(&mut stream, 9) as f64).collect(),
        },
        clock: Clock::new([2.0, 1e6][below(&mut stream, 2)], Span::default()).unwrap(),
        description: String::new(),
    };
    let steps = below(&mut stream, 150);

    // An earlier flight must leave nothing behind.
    let wiring = Wiring::new(&recipe);
    let mut flock = Flock::new(&wiring, &setup, steps);
    flock.begin(!seed, RUNS);
    let (mut state, mut paths) = start(&recipe, &setup, !seed, RUNS.start);
    flock.hand_over(&mut state, &mut paths);

    flock.begin(seed, RUNS);
    for run in RUNS {
        let (mut state, mut paths) = start(&recipe, &setup, seed, run);
        let mut expected = state.clone();
        let mut expected_paths = paths.clone();
        let ending = flock.hand_over(&mut state, &mut paths);

        let goal = Goal {
            tick: setup.clock.end,
            events: state.events,
        };
        let context = Context::default();
        let stop = plain::advance(
            &context,
            &recipe,
            &setup,
            &mut expected,
            &mut expected_paths,
            goal,
        );
        assert_eq!(stop, Ok(Stop::Paused), "seed {seed}");
        assert_eq!(state, expected, "seed {seed}");
        assert_eq!(rows(&paths), rows(&expected_paths), "seed {seed}");
        assert!(state.events <= steps);

        let next = plain::step(&recipe.model, &setup, &state, goal.tick);
        assert!(
            ending == Stop::Paused || matches!(next, Ok(None)),
            "seed {seed}"
        );

        seen.events += state.events;
        seen.ended += usize::from(ending == Stop::Ended);
        seen.cut_short += usize::from(state.events == steps);
        seen.faults += usize::from(next.is_err());
    }
}

#[test]
fn each_lane_takes_the_events_that_its_run_takes_alone() {
    let mut seen = Seen::default();
    for seed in 0..100 {
        compare(seed, &mut seen);
    }
    assert!(seen.events > 20_000 && seen.cut_short > 100 && seen.faults > 100);
    assert!(seen.ended > 100);
}
