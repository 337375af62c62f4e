//! Formulas and rows on a grid of whole numbers, which is so coarse that every position can be listed.

use crate::base::diagnostic::Span;
use crate::logic::{
    Direction, Formula, FormulaKind, Function, Interval, Openness, Quantifier, Relation, Term,
    Until, Window,
};
use crate::twins::random::{Random, named_signal, number};

pub struct Sample {
    pub time: f64,
    /// Those of `x` and `y`.
    pub values: [f64; 2],
}

/// Signals keep their values for a while, so that long windows go both ways.
pub fn samples(random: &mut Random, max_count: usize) -> Vec<Sample> {
    let steps = random.pick(&[&[1.0][..], &[1.0, 1.0, 2.0], &[1.0, 1.0, 1.0, 3.0, 12.0]]);
    let patience = [0; 2].map(|_| random.pick(&[1, 2, 6]));

    let mut samples = Vec::new();
    let mut time = 0.0;
    let mut values = [1.0, -1.0];
    for _ in 0..=random.below(max_count) {
        for (value, patience) in values.iter_mut().zip(patience) {
            if random.one_in(patience) {
                *value = random.below(9) as f64 - 4.0;
            }
        }
        samples.push(Sample { time, values });
        time += random.pick(steps);
    }
    samples
}

/// A formula that can be streamed, with temporal operators nested so deep at most. It reads both signals.
pub fn formula(random: &mut Random, depth: usize) -> Formula {
    let sum = named_signal(0).binary(Function::Add, &named_signal(1));
    let reads_both = sum.compare(Relation::Greater, &number(-9.0));
    let body = combined(random, depth).and(&reads_both);

    let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);
    let low = number(random.pick(&[0.0, 0.0, 2.0]));
    match random.below(4) {
        0 => body,
        1 => body
            .within(quantifier, Interval::closed(low, number(9.0)))
            .clipped(),
        _ => body.within(quantifier, Interval::closed(low, number(f64::INFINITY))),
    }
}

fn combined(random: &mut Random, depth: usize) -> Formula {
    let first = temporal(random, depth);
    let other_depth = random.below(depth + 1);
    match random.below(6) {
        0 => first.not(),
        1 => first.and(&temporal(random, other_depth)),
        2 => first.or(&temporal(random, other_depth)),
        3 => temporal(random, other_depth).implies(&first),
        _ => first,
    }
}

fn temporal(random: &mut Random, depth: usize) -> Formula {
    if depth == 0 {
        let limit = number(random.pick(&[-3.0, 0.0, 0.0, 3.0]));
        let relation = random.pick(&[Relation::Greater, Relation::AtLeast]);
        return named_signal(random.below(2)).compare(relation, &limit);
    }

    let direction = random.pick(&[Direction::Future, Direction::Future, Direction::Past]);
    let interval = interval(random, direction);
    let operand = combined(random, depth - 1);
    let kind = match random.below(8) {
        0 => FormulaKind::Rise(operand),
        1..=3 => FormulaKind::Until(Until {
            direction,
            interval,
            left: operand,
            right: combined(random, depth - 1),
        }),
        _ => FormulaKind::Window(Window {
            quantifier: random.pick(&[Quantifier::Exists, Quantifier::ForAll]),
            direction,
            interval,
            operand,
        }),
    };
    Formula::new(kind, Span::default())
}

fn interval(random: &mut Random, direction: Direction) -> Interval<Term> {
    let low = random.pick(&[0.0, 0.0, 0.0, 1.0, 3.0, -1.0]);
    let mut length = random.pick(&[0.0, 1.0, 2.0, 3.0, 5.0, 9.0, 9.0, -1.0]);
    if direction == Direction::Past && random.one_in(4) {
        length = f64::INFINITY;
    }

    Interval {
        low: number(low),
        high: number(low + length),
        open: Openness {
            low: random.one_in(5),
            high: random.one_in(5),
        },
    }
}
