//! The generated simulator against Gillespie's method as it is defined.

use std::ops::Range;
use std::sync::Arc;

use super::Random;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::engine::job::{Engine, Runner};
use crate::logic::{CoreFormula, CoreTerm, Function, Relation};
use crate::stochastic::model::{
    Amount, Clock, Model, Parameter, Paths, Reaction, Recipe, Role, Setup, Species, Update, Values,
    indicator,
};
use crate::stochastic::simulation::{Limits, RunId, Simulator};

const SPECIES: usize = 3;

fn number(value: f64) -> CoreTerm {
    CoreTerm::number(value, Span::default())
}

fn count(species: usize) -> CoreTerm {
    CoreTerm::input(species, Span::default())
}

fn term(random: &mut Random, depth: usize) -> CoreTerm {
    use Function::*;

    match random.below(if depth == 0 { 4 } else { 12 }) {
        0 => number(random.pick(&[0.0, 0.5, 1.0, 2.0, 3.0])),
        1 => CoreTerm::parameter(random.below(2), Span::default()),
        2 | 3 => count(random.below(SPECIES)),
        4 => CoreTerm::choice(
            &condition(random, depth - 1),
            &term(random, depth - 1),
            &term(random, depth - 1),
        ),
        5 | 6 => {
            let function = random.pick(&[Negate, Abs, Floor, Sqrt, Exp, Log, Sin, Cos]);
            term(random, depth - 1).unary(function)
        }
        _ => {
            let function = random.pick(&[Add, Add, Subtract, Multiply, Divide, Power, Min, Max]);
            term(random, depth - 1).binary(function, &term(random, depth - 1))
        }
    }
}

fn condition(random: &mut Random, depth: usize) -> CoreFormula {
    match random.below(if depth == 0 { 4 } else { 7 }) {
        0 => CoreFormula::truth(random.below(4) > 0, Span::default()),
        1 => term(random, depth).flag(),
        2 | 3 => {
            let relation = random.pick(&[Relation::Greater, Relation::AtLeast, Relation::Equal]);
            term(random, depth).compare(relation, &term(random, depth))
        }
        4 => condition(random, depth - 1).not(),
        _ => {
            let connective = random.below(3);
            let left = condition(random, depth - 1);
            let right = condition(random, depth - 1);
            match connective {
                0 => left.and(&right),
                1 => left.or(&right),
                _ => left.not().or(&right),
            }
        }
    }
}

fn side(random: &mut Random) -> Vec<Amount> {
    (0..random.below(3))
        .map(|_| Amount {
            species: random.below(SPECIES),
            coefficient: random.pick(&[1, 1, 2]),
        })
        .collect()
}

fn rate(random: &mut Random) -> CoreTerm {
    let rate = term(random, 2);
    if random.below(8) == 0 {
        return rate;
    }

    // Most rates are kept from going wrong, so that runs last.
    let is_positive = rate.compare(Relation::Greater, &number(0.0));
    let capped = rate.binary(Function::Min, &number(9.0));
    CoreTerm::choice(&is_positive, &capped, &number(1.0))
}

/// Updates such as only PRISM has: a swap, a truth, or any term at all.
fn assignments(random: &mut Random) -> Vec<Update> {
    let assignments = match random.below(3) {
        0 => vec![(0, count(1)), (1, count(0))],
        1 => vec![(random.below(SPECIES), indicator(&condition(random, 1)))],
        _ => vec![(2, term(random, 1))],
    };
    assignments
        .into_iter()
        .map(|(species, count)| Update { species, count })
        .collect()
}

fn reaction(random: &mut Random, name: String) -> Reaction {
    let reactants = side(random);
    let products = side(random);
    let rate = rate(random);

    let mut reaction = Reaction::of_species(name, &reactants, &products, rate, Span::default());
    if random.below(3) == 0 {
        reaction.guard = condition(random, 2);
        reaction.updates = assignments(random);
    }
    reaction
}

fn model(random: &mut Random) -> Model {
    let parameters = ["a", "b"].map(|name| Parameter {
        name: name.into(),
        default: None,
        whole: false,
        span: Span::default(),
    });
    let species = (0..SPECIES).map(|index| Species {
        name: format!("x{index}"),
        role: Role::Count,
        boolean: false,
        initial: number(0.0),
        range: (index == 2).then(|| [number(-2.0), number(60.0)]),
        span: Span::default(),
    });
    let reactions = (0..random.below(12)).map(|index| reaction(random, index.to_string()));

    Model {
        parameters: parameters.into(),
        species: species.collect(),
        reactions: reactions.collect(),
        ..Model::default()
    }
}

fn setup(random: &mut Random) -> Setup {
    let values = Values {
        parameters: vec![
            random.pick(&[0.0, 0.3, 2.0]),
            random.pick(&[-1.0, 1.0, 7.5]),
        ],
        initial: (0..SPECIES).map(|_| random.below(12) as f64).collect(),
    };

    // With coarse ticks, events often want the same one.
    let coarse = Clock {
        exponent: -1,
        ticks_per_unit: 10.0,
        end: 200,
    };
    let fine = Clock::new(random.pick(&[0.0, 1.0, 10.0, 100.0]), Span::default()).unwrap();
    Setup {
        values,
        clock: random.pick(&[coarse, fine, fine]),
        description: String::new(),
    }
}

/// All that a run leaves behind.
#[derive(Debug, PartialEq)]
struct Run {
    ending: Result<Range<usize>>,
    counts: Vec<f64>,
    ticks: Vec<i64>,
    columns: Vec<Vec<f64>>,
}

impl Run {
    fn of(simulator: &Simulator, setup: &Setup, id: RunId) -> Self {
        let mut counts = Vec::new();
        let mut paths = Paths::new(simulator.recipe.recorded.len());
        let ending = simulator.run(setup, id, &mut counts, &mut paths, |_| {});

        // What lies past the last row is scratch.
        paths.ticks.truncate(paths.rows);
        for column in &mut paths.columns {
            column.truncate(paths.rows);
        }
        Self {
            ending,
            counts,
            ticks: paths.ticks,
            columns: paths.columns,
        }
    }
}

/// Some runs of one random model, on which both simulators agree.
fn agreed_runs(mut random: Random) -> Vec<Run> {
    let model = Arc::new(model(&mut random));
    let mut recorded: Vec<CoreTerm> = (0..random.below(SPECIES + 1)).map(count).collect();
    if random.below(2) == 0 {
        recorded.push(indicator(&condition(&mut random, 1)));
    }
    let every_event = random.below(2) == 0;
    let limits = Limits {
        duration: None,
        max_events: Some(random.pick(&[40, 1500, 3000])),
        leap: None,
        span: Span::default(),
    };

    let context = Context::default();
    let [native, plain] = [Engine::Native, Engine::Interp].map(|engine| {
        let recipe = Recipe {
            model: model.clone(),
            recorded: recorded.clone(),
            every_event,
        };
        Simulator::new(Runner::new(&context, engine), recipe, limits).unwrap()
    });

    let seed = random.seed;
    let mut runs = Vec::new();
    for index in 0..4 {
        let setup = setup(&mut random);
        let id = RunId { seed, index };
        let expected = Run::of(&plain, &setup, id);
        assert_eq!(Run::of(&native, &setup, id), expected, "seed {seed}");
        runs.push(expected);
    }
    runs
}

#[test]
fn random_models_give_the_same_runs_and_the_same_errors() {
    let mut failed = 0;
    let mut ended = 0;
    for run in super::cases(200).flat_map(agreed_runs) {
        if run.ticks.len() > 10 {
            failed += usize::from(run.ending.is_err());
            ended += usize::from(run.ending.is_ok());
        }
    }

    // Runs that stop at once would agree and show nothing.
    assert!(
        failed > 20 && ended > 100,
        "of the long runs, {failed} failed and {ended} ended"
    );
}
