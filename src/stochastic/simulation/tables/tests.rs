//! Tables against the direct method as it is defined, which computes every rate at every event.

use std::sync::Arc;

use super::Tables;
use crate::base::diagnostic::Span;
use crate::stochastic::model::plain;
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Clock, Goal, Model, Paths, Recipe, Setup, State, Stop, Values};
use crate::stochastic::simulation::random_models::{below, count, model};

const SPECIES: usize = 40;

#[derive(Default)]
struct Seen {
    events: usize,
    groups: usize,
    faults: usize,
}

fn compare(seed: u64, seen: &mut Seen) {
    let mut stream = Stream::new(seed, 0);
    let recipe = Recipe {
        model: Arc::new(model(&mut stream, SPECIES, 200)),
        recorded: vec![count(3)],
        every_event: false,
    };
    let tables = Tables::new(&recipe);
    seen.groups += tables.groups.len();

    let mut ordered = Model::clone(&recipe.model);
    let order = tables.channels.iter().map(|it| it.reaction as usize);
    ordered.reactions = order.map(|it| recipe.model.reactions[it].clone()).collect();
    assert_eq!(ordered.reactions.len(), recipe.model.reactions.len());

    let initial: Vec<f64> = (0..SPECIES).map(|_| below(&mut stream, 5) as f64).collect();
    let setup = Setup {
        values: Values {
            parameters: vec![0.7],
            initial: initial.clone(),
        },
        clock: Clock::new(1e6, Span::default()).unwrap(),
        description: String::new(),
    };
    let mut state = State {
        counts: initial,
        stream: Stream::new(seed, 1),
        time: 0.0,
        tick: 0,
        events: 0,
    };
    let mut rates = None;
    let mut paths = Paths::new(1);
    paths.push(0, |_| state.counts[3]);

    let goal = Goal {
        tick: setup.clock.end,
        events: 1,
    };
    for event in 0..150 {
        // So does a dose.
        if event % 40 == 39 {
            state.counts[below(&mut stream, 3)] = below(&mut stream, 4) as f64;
        }

        let expected = plain::step(&ordered, &setup, &state, goal.tick);
        let stop = tables.advance(&recipe, &setup, &mut state, &mut rates, &mut paths, goal);
        match (expected, stop) {
            (Ok(Some(next)), Ok(Stop::Paused)) => {
                assert_eq!(state.counts, next.counts, "seed {seed}");
                assert_eq!(state.stream, next.stream, "seed {seed}");
                assert!(
                    (state.time - next.time).abs() <= 1e-7 * next.time,
                    "seed {seed}"
                );
                assert_eq!(paths.columns[0][paths.rows - 1], next.counts[3]);
                seen.events += 1;
            }
            (Ok(None), Ok(Stop::Ended)) => return,
            (Err(_), Err(_) | Ok(Stop::Faulted)) => return seen.faults += 1,
            (expected, stop) => panic!("seed {seed}: {stop:?}, and not {expected:?}"),
        }
    }
}

#[test]
fn tables_take_the_events_that_the_direct_method_takes() {
    let mut seen = Seen::default();
    for seed in 0..60 {
        compare(seed, &mut seen);
    }
    assert!(seen.events > 5000 && seen.groups > 20 && seen.faults > 0);
}
