//! The generated simulator against Gillespie's method as it is defined.

use std::ops::Range;
use std::sync::Arc;

use super::Random;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::engine::job::{Engine, Runner};
use crate::logic::{CoreFormula, CoreTerm, Function, Relation};
use crate::stochastic::model::{
    Amount, Clock, Condition, Distribution, Draw, Event, Model, Parameter, Paths, Reaction, Recipe,
    Role, Setup, Species, Timetable, Trigger, Update, Values, indicator,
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

/// One whose parameter `b` is the time, with some events and a burst.
fn model_with_dynamics(random: &mut Random) -> Model {
    let span = Span::default();
    let mut model = model(random);
    let time = model.time(span);
    let b = CoreTerm::parameter(1, span);
    for reaction in &mut model.reactions {
        reaction.rate = reaction
            .rate
            .replace_terms(|part| (*part == b).then(|| time.clone()));
    }

    let timetable = Timetable {
        first: number(random.pick(&[0.0, 0.5])),
        period: Some(number(random.pick(&[0.3, 4.0]))),
        count: None,
        last: None,
    };
    let when = condition(random, 1).replace_terms(|part| (*part == b).then(|| time.clone()));
    for trigger in [Trigger::At(timetable), Trigger::When(Condition::new(when))] {
        let update = Update {
            species: random.below(SPECIES),
            count: number(random.below(9) as f64),
        };
        model.events.push(Event {
            name: String::new(),
            trigger,
            updates: vec![update],
            span,
        });
    }

    let slot = model.add_hidden(Role::Internal, span);
    model.draws.push(Draw {
        slot,
        distribution: random.pick(&[Distribution::Geometric, Distribution::Poisson]),
        arguments: vec![number(2.0)],
        span,
    });
    let rate = time
        .unary(Function::Cos)
        .binary(Function::Add, &number(1.0));
    model
        .reactions
        .push(Reaction::of_species("burst".into(), &[], &[], rate, span));
    model.add_burst(model.reactions.len() - 1, 0, &count(slot));
    model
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
        let ending = simulator.run(setup, id, &mut counts, &mut paths);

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
fn agreed_runs(mut random: Random, model: fn(&mut Random) -> Model) -> Vec<Run> {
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
        let mut setup = setup(&mut random);
        setup.values.initial.resize(model.species.len(), 0.0);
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
    for run in super::cases(200).flat_map(|random| agreed_runs(random, model)) {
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

#[test]
fn events_bursts_and_rates_that_read_the_time_give_the_same_runs() {
    let runs = super::cases(40).flat_map(|random| agreed_runs(random, model_with_dynamics));
    let ended = runs
        .filter(|run| run.ticks.len() > 10 && run.ending.is_ok())
        .count();
    assert!(ended > 15, "only {ended} long runs ended");
}
