//! Tables against the direct method as it is defined, which computes every rate at every event.

use std::sync::Arc;

use super::Tables;
use crate::base::diagnostic::Span;
use crate::logic::{CoreTerm, Function, Relation};
use crate::stochastic::model::plain;
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{
    Amount, Clock, Goal, Model, Paths, Reaction, Recipe, Role, Setup, Species, State, Stop, Values,
};

const SPECIES: usize = 40;

/// The species that has a range.
const BOUNDED: usize = SPECIES - 1;

fn below(stream: &mut Stream, bound: usize) -> usize {
    (stream.uniform() * bound as f64) as usize
}

fn number(value: f64) -> CoreTerm {
    CoreTerm::number(value, Span::default())
}

fn count(species: usize) -> CoreTerm {
    CoreTerm::input(species, Span::default())
}

fn times(left: &CoreTerm, right: &CoreTerm) -> CoreTerm {
    left.binary(Function::Multiply, right)
}

/// The first two species are hubs, in some share of all choices.
fn side(stream: &mut Stream, hubs: f64) -> Vec<Amount> {
    let mut amounts = Vec::new();
    for _ in 0..below(stream, 4) {
        let among = if stream.uniform() < hubs { 2 } else { SPECIES };
        amounts.push(Amount {
            species: below(stream, among),
            coefficient: [1, 1, 1, 2][below(stream, 4)],
        });
    }

    // A reader names each species once on a side.
    amounts.sort_by_key(|it| it.species);
    amounts.dedup_by_key(|it| it.species);
    amounts
}

fn rate(stream: &mut Stream, reactants: &[Amount], decades: f64) -> CoreTerm {
    let mut rate = number(10f64.powf(decades * (stream.uniform() - 0.5)));
    for reactant in reactants {
        for taken in 0..reactant.coefficient {
            let whole = count(reactant.species);
            let left = whole.binary(Function::Subtract, &number(taken.into()));
            rate = times(&rate, if taken == 0 { &whole } else { &left });
        }
    }

    let other = count(below(stream, SPECIES));
    let parameter = CoreTerm::parameter(0, Span::default());
    match below(stream, 12) {
        0 => rate.binary(Function::Divide, &parameter.binary(Function::Add, &other)),
        1 => times(&rate, &other.unary(Function::Sqrt)),
        2 => CoreTerm::choice(
            &other.compare(Relation::Greater, &number(2.0)),
            &rate,
            &parameter,
        ),
        // Only its guard keeps this one from firing, or from being NaN.
        3 => parameter,
        4 if !reactants.is_empty() => rate.binary(Function::Divide, &count(reactants[0].species)),
        _ => rate,
    }
}

fn model(stream: &mut Stream) -> Model {
    let hubs = [0.0, 0.3, 0.6][below(stream, 3)];
    let decades = [1.0, 24.0][below(stream, 2)];

    let mut model = Model::default();
    for _ in 0..SPECIES {
        let species = Species::new("", Role::Count, number(0.0), Span::default());
        model.species.push(species);
    }
    model.species[BOUNDED].range = Some([number(0.0), number(9.0)]);

    for _ in 0..1 + below(stream, 200) {
        let reactants = side(stream, hubs);
        let products = side(stream, hubs);
        let rate = rate(stream, &reactants, decades);
        let span = Span::default();
        let reaction = Reaction::of_species(String::new(), &reactants, &products, rate, span);
        model.reactions.push(reaction);
    }
    model
}

#[derive(Default)]
struct Seen {
    events: usize,
    groups: usize,
    faults: usize,
}

fn compare(seed: u64, seen: &mut Seen) {
    let mut stream = Stream::new(seed, 0);
    let recipe = Recipe {
        model: Arc::new(model(&mut stream)),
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
