//! The tracker against the reference monitor, on random formulas and runs.

use super::{Outlook, TrackedFormula, Tracker};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::engine::job::Engine;
use crate::engine::monitor::Question;
use crate::logic::{
    Core, Direction, Formula, FormulaKind, Interpolation, Interval, Openness, Quantifier, Relation,
    Samples, Signal, Term, Tick, Until, Window,
};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Clock, Constancy, Model, ModelBuilder, Paths};

const SPECIES: [&str; 2] = ["A", "B"];
const DURATION: f64 = 9.0;

fn below(stream: &mut Stream, count: usize) -> usize {
    (stream.uniform() * count as f64) as usize
}

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

fn species(index: usize) -> Term {
    let signal = Signal {
        name: SPECIES[index].into(),
        boolean: false,
        column_name: SPECIES[index].into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Held,
    };
    Term::signal(signal, Span::default())
}

fn model() -> Model {
    let mut builder = ModelBuilder::new("m");
    for name in SPECIES {
        builder.species(name, &number(0.0), Constancy::Variable, Span::default());
    }
    builder.finish()
}

fn random_formula(stream: &mut Stream, depth: usize) -> Formula {
    if depth == 0 {
        let relation = [Relation::Greater, Relation::AtLeast, Relation::Equal][below(stream, 3)];
        return species(below(stream, 2)).compare(relation, &number(below(stream, 3) as f64));
    }

    let other_depth = below(stream, depth);
    let left = random_formula(stream, other_depth);
    let right = random_formula(stream, depth - 1);
    let direction = [Direction::Future, Direction::Future, Direction::Past][below(stream, 3)];
    // No sum of bounds comes to 0, where the open stretch between two ticks would matter.
    let low = below(stream, 2) as f64 * stream.uniform();
    let interval = Interval {
        low: number(low),
        high: number(low + 2.0 * stream.uniform()),
        open: Openness::default(),
    };

    let kind = match below(stream, 8) {
        0 => FormulaKind::Not(right),
        1 => FormulaKind::And(left, right),
        2 => FormulaKind::Implies(left, right),
        3 | 4 => FormulaKind::Until(Until {
            direction,
            interval,
            left,
            right,
        }),
        _ => FormulaKind::Window(Window {
            quantifier: [Quantifier::Exists, Quantifier::ForAll][below(stream, 2)],
            direction,
            interval,
            operand: right,
        }),
    };
    Formula::new(kind, Span::default())
}

/// A column for each species.
fn random_run(stream: &mut Stream, clock: Clock) -> Paths {
    let mut run = Paths::new(SPECIES.len());
    let mut tick = 0;
    while tick < clock.end {
        let counts = [below(stream, 3), below(stream, 3)];
        run.push(tick, |column| counts[column] as f64);
        tick += 1 + clock.ticks(0.5 * stream.exponential());
    }
    run
}

fn reference_verdict(formula: &Formula, run: &Paths, clock: Clock) -> bool {
    let core = Core::new(&formula.clipped(), Vec::new());
    let columns = core.inputs().iter().map(|input| {
        let column = (0..SPECIES.len()).position(|it| species(it) == *input);
        &run.columns[column.unwrap()][..run.rows]
    });
    let samples = Samples {
        tick: Tick::decimal(clock.exponent),
        ticks: &run.ticks[..run.rows],
        end: clock.end,
        columns: columns.collect(),
        ..Samples::default()
    };

    let context = Context::default();
    let questions = [Question::Verdict];
    let program = Engine::Interp.program(&context, &core, &questions, Span::default());
    let program = program.unwrap();
    let mut monitor = program.monitor();
    monitor.load(&samples);
    monitor.holds().unwrap()
}

#[test]
fn a_settled_verdict_is_the_monitors_and_an_open_one_has_a_cost() {
    let model = model();
    let clock = Clock::new(DURATION, Span::default()).unwrap();
    let mut settled_early = 0;

    for round in 0..1500 {
        let mut stream = Stream::new(3, round);
        let formula = random_formula(&mut stream, 1 + round as usize % 4);
        let run = random_run(&mut stream, clock);
        let expected = reference_verdict(&formula, &run, clock);

        let mut recorded = Vec::new();
        let tracked = TrackedFormula::new(&model, &formula, clock, &mut recorded).unwrap();
        let mut outlook = Outlook::new(&tracked);
        let mut tracker = None;
        let mut verdict = None;
        for row in 0..run.rows {
            let counts = [run.columns[0][row], run.columns[1][row]];
            let valuation = Valuation {
                parameters: &[],
                counts: &counts,
            };
            let mut paths = Paths::new(recorded.len());
            paths.push(run.ticks[row], |column| valuation.value(&recorded[column]));

            let tracker = tracker.get_or_insert_with(|| Tracker::new(&tracked, &paths, 0.0));
            let next = run.ticks[..run.rows].get(row + 1);
            tracker.read(&tracked, &paths, *next.unwrap_or(&(clock.end + 1)), |_| {});
            verdict = outlook.assess(tracker);

            let cost = outlook.cost(tracker);
            assert!(verdict.is_none_or(|it| it == expected), "round {round}");
            assert!(
                verdict.is_some() || cost > 0.0 && cost.is_finite(),
                "round {round}"
            );
            settled_early += usize::from(row == 3 && verdict.is_some());
        }
        assert_eq!(verdict, Some(expected), "round {round}");
    }
    assert!(settled_early > 500);
}
