//! The generated simulator against Gillespie's method as it is defined.

use std::sync::Arc;

use super::Random;
use crate::base::diagnostic::Span;
use crate::engine::job::Engine;
use crate::logic::{Expr, Function, Op, Relation, Sort};
use crate::stochastic::model::{
    Clock, Model, Paths, Reaction, Recipe, Setup, Species, Values, number_of,
};
use crate::stochastic::{Limits, Simulator};

const SPECIES: usize = 3;

fn node(op: Op, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::new(op, operands.into(), Span::default())
}

fn number(value: f64) -> Expr {
    Expr::number(value, Span::default())
}

fn term(random: &mut Random, depth: usize) -> Expr {
    use Function::*;
    match random.below(if depth == 0 { 4 } else { 12 }) {
        0 => number(random.pick(&[0.0, 0.5, 1.0, 2.0, 3.0])),
        1 => node(Op::Parameter(random.below(2), Sort::Number), []),
        2 | 3 => node(Op::Input(random.below(SPECIES)), []),
        4 => node(
            Op::If,
            [
                condition(random, depth - 1),
                term(random, depth - 1),
                term(random, depth - 1),
            ],
        ),
        5 | 6 => {
            let function = random.pick(&[Negate, Abs, Floor, Sqrt, Exp, Log, Sin, Cos]);
            node(Op::Function(function), [term(random, depth - 1)])
        }
        _ => {
            let function = random.pick(&[Add, Add, Subtract, Multiply, Divide, Power, Min, Max]);
            node(
                Op::Function(function),
                [term(random, depth - 1), term(random, depth - 1)],
            )
        }
    }
}

fn condition(random: &mut Random, depth: usize) -> Expr {
    match random.below(if depth == 0 { 4 } else { 7 }) {
        0 => node(Op::Truth(random.below(4) > 0), []),
        1 => node(Op::Flag, [term(random, depth)]),
        2 | 3 => {
            let relation = random.pick(&[Relation::Greater, Relation::AtLeast, Relation::Equal]);
            node(
                Op::Compare(relation),
                [term(random, depth), term(random, depth)],
            )
        }
        4 => node(Op::Not, [condition(random, depth - 1)]),
        _ => {
            let op = [Op::And, Op::Or, Op::Implies][random.below(3)].clone();
            node(
                op,
                [condition(random, depth - 1), condition(random, depth - 1)],
            )
        }
    }
}

fn reaction(random: &mut Random, name: usize) -> Reaction {
    let mut side = || {
        Vec::from_iter(
            (0..random.below(3)).map(|_| (random.below(SPECIES), random.pick(&[1, 1, 2]))),
        )
    };
    let (reactants, products, rate) = (side(), side(), term(random, 2));
    // Most rates are kept from going wrong, so that runs last.
    let rate = match random.below(8) {
        0 => rate,
        _ => node(
            Op::If,
            [
                node(Op::Compare(Relation::Greater), [rate.clone(), number(0.0)]),
                rate.join(Op::Function(Function::Min), &number(9.0)),
                number(1.0),
            ],
        ),
    };
    let mut reaction = Reaction::of_species(
        name.to_string(),
        [&reactants, &products],
        |_| false,
        rate,
        Span::default(),
    );
    if random.below(3) == 0 {
        reaction.guard = condition(random, 2);
        let count = |species| node(Op::Input(species), []);
        reaction.updates = match random.below(3) {
            0 => vec![(0, count(1)), (1, count(0))],
            1 => vec![(random.below(SPECIES), number_of(&condition(random, 1)))],
            _ => vec![(2, term(random, 1))],
        };
    }
    reaction
}

fn agree(mut random: Random) -> [usize; 2] {
    let species = |index: usize| Species {
        name: format!("x{index}"),
        boolean: false,
        initial: number(0.0),
        range: (index == 2).then(|| [number(-2.0), number(60.0)]),
        span: Span::default(),
    };
    let parameter = |name: &str| crate::stochastic::model::Parameter {
        name: name.into(),
        default: None,
        whole: false,
        span: Span::default(),
    };
    let model = Arc::new(Model {
        parameters: vec![parameter("a"), parameter("b")],
        species: (0..SPECIES).map(species).collect(),
        reactions: (0..random.below(12))
            .map(|name| reaction(&mut random, name))
            .collect(),
        ..Model::default()
    });
    let mut recorded =
        Vec::from_iter((0..random.below(SPECIES + 1)).map(|it| node(Op::Input(it), [])));
    recorded.extend((random.below(2) == 0).then(|| number_of(&condition(&mut random, 1))));
    let (every_event, events) = (random.below(2) == 0, random.pick(&[40, 1500, 3000]));
    let simulators = [Engine::Native, Engine::Interp].map(|engine| {
        let recipe = Recipe {
            model: model.clone(),
            recorded: recorded.clone(),
            every_event,
        };
        Simulator::new(
            engine,
            recipe,
            Limits {
                duration: None,
                events,
                span: Span::default(),
            },
        )
        .unwrap()
    });
    let mut endings = [0; 2];
    for run in 0..4 {
        let parameters = vec![
            random.pick(&[0.0, 0.3, 2.0]),
            random.pick(&[-1.0, 1.0, 7.5]),
        ];
        let values = Values {
            parameters,
            initial: (0..SPECIES).map(|_| random.below(12) as f64).collect(),
        };
        // With coarse ticks, events often want the same one.
        let coarse = Clock {
            exponent: -1,
            ticks_per_unit: 10.0,
            end: 200,
        };
        let fine = Clock::new(random.pick(&[0.0, 1.0, 10.0, 100.0]), Span::default()).unwrap();
        let setup = Setup {
            values,
            clock: random.pick(&[coarse, fine, fine]),
            context: String::new(),
        };
        let [native, plain] = simulators.each_ref().map(|simulator| {
            let (mut counts, mut paths) = (Vec::new(), Paths::new(recorded.len()));
            let ending = simulator.run(&setup, (random.seed, run), &mut counts, &mut paths, |_| {});
            paths.ticks.truncate(paths.rows);
            paths
                .columns
                .iter_mut()
                .for_each(|column| column.truncate(paths.rows));
            (ending, counts, paths.ticks, paths.columns)
        });
        assert_eq!(native, plain, "seed {}", random.seed);
        endings[usize::from(plain.0.is_ok())] += usize::from(plain.2.len() > 10);
    }
    endings
}

#[test]
fn random_models_give_the_same_runs_and_the_same_errors() {
    let [failed, ended] = super::cases(200)
        .map(agree)
        .fold([0; 2], |sum, each| [sum[0] + each[0], sum[1] + each[1]]);
    assert!(
        failed > 20 && ended > 100,
        "of the long runs, {failed} failed and {ended} ended"
    );
}
