//! The values that a model's term can take while the time, and perhaps some counts, lie in a range.
//!
//! This is the interval arithmetic of `logic`, made to close in on a term's value as the ranges
//! shrink: a comparison is decided where it can be, and a sine is followed through its turns.
//! A NaN is left out, since a run that meets one fails whatever the bound.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Extent, Function, Literal, Relation,
};
use crate::stochastic::model::plain::Valuation;

/// A state in which some slots may have any value in a range.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub centre: Valuation<'a>,
    pub ranges: &'a [(usize, Extent)],
}

impl Region<'_> {
    pub fn extent(self, term: &CoreTerm) -> Extent {
        match term.kind() {
            CoreTermKind::Number(Literal(value)) => point(*value),
            CoreTermKind::Input(slot) => {
                let range = self.ranges.iter().find(|(own, _)| own == slot);
                range.map_or(point(self.centre.counts[*slot]), |(_, range)| *range)
            }
            CoreTermKind::Unary(function, operand) => {
                apply(*function, self.extent(operand), point(0.0))
            }
            CoreTermKind::Binary(function, left, right) => {
                apply(*function, self.extent(left), self.extent(right))
            }
            CoreTermKind::If(choice) => match self.truth(&choice.condition) {
                Some(true) => self.extent(&choice.then),
                Some(false) => self.extent(&choice.otherwise),
                None => self
                    .extent(&choice.then)
                    .hull(self.extent(&choice.otherwise)),
            },
            _ => point(self.centre.value(term)),
        }
    }

    /// The truth that a condition has all through the region, if it is sure to have just one.
    fn truth(self, condition: &CoreFormula) -> Option<bool> {
        match condition.kind() {
            CoreFormulaKind::Compare(relation, left, right) => {
                compare(*relation, self.extent(left), self.extent(right))
            }
            CoreFormulaKind::Flag(term) => {
                compare(Relation::Equal, self.extent(term), point(0.0)).map(|is_zero| !is_zero)
            }
            CoreFormulaKind::Not(operand) => self.truth(operand).map(|truth| !truth),
            CoreFormulaKind::And(left, right) => self.junction(left, right, false),
            CoreFormulaKind::Or(left, right) => self.junction(left, right, true),
            _ => Some(self.centre.holds(condition)),
        }
    }

    /// One operand with the `deciding` truth settles it.
    fn junction(self, left: &CoreFormula, right: &CoreFormula, deciding: bool) -> Option<bool> {
        let truths = [self.truth(left), self.truth(right)];
        if truths.contains(&Some(deciding)) {
            Some(deciding)
        } else {
            truths[0].and(truths[1])
        }
    }
}

/// NaN is the point whose ends are both NaN.
pub fn point(value: f64) -> Extent {
    Extent::new(value, value)
}

fn compare(relation: Relation, a: Extent, b: Extent) -> Option<bool> {
    if a.low.is_nan() || b.low.is_nan() {
        return Some(false);
    }

    let is_possible = match relation {
        Relation::Equal => a.low <= b.high && b.low <= a.high,
        _ => relation.holds(a.high, b.low),
    };
    let is_sure = relation.holds(a.low, b.high) && relation.holds(a.high, b.low);
    if !is_possible {
        Some(false)
    } else {
        // A comparison with NaN is false.
        (is_sure && !a.may_be_nan && !b.may_be_nan).then_some(true)
    }
}

fn apply(function: Function, a: Extent, b: Extent) -> Extent {
    if a.low.is_nan() || b.low.is_nan() {
        return point(f64::NAN);
    }

    let is_fraction = b.low == b.high && b.low.fract() != 0.0;
    let own = match function {
        _ if a.low == a.high && b.low == b.high => point(function.apply(a.low, b.low)),
        Function::Sin => wave(function, a, FRAC_PI_2),
        Function::Cos => wave(function, a, 0.0),
        Function::Sqrt | Function::Log if a.high < 0.0 => point(f64::NAN),
        Function::Power if is_fraction && a.high < 0.0 => point(f64::NAN),
        Function::Power if is_fraction && a.low < 0.0 => Extent {
            may_be_nan: true,
            ..Extent::applied(function, Extent::new(0.0, a.high), b)
        },
        // Below 0 a whole power is monotone, whatever its sign.
        Function::Power if b.low == b.high && a.high < 0.0 => ends(function, a, b),
        // A Hill function divides by a level that may well reach 0.
        Function::Divide if a.low > 0.0 && a.high.is_finite() && b.low.is_sign_positive() => {
            Extent::new(a.low / b.high, a.high / b.low)
        }
        _ => Extent::applied(function, a, b),
    };
    Extent {
        may_be_nan: own.may_be_nan || a.may_be_nan || b.may_be_nan,
        ..own
    }
}

fn ends(function: Function, a: Extent, b: Extent) -> Extent {
    point(function.apply(a.low, b.low)).hull(point(function.apply(a.high, b.low)))
}

/// Of a sine or a cosine, which has a crest at this angle.
fn wave(function: Function, angles: Extent, crest: f64) -> Extent {
    if !(angles.low.is_finite() && angles.high.is_finite()) {
        return Extent::applied(function, angles, point(0.0));
    }

    let ends = ends(function, angles, point(0.0));
    let low = if passes(angles, crest + PI) {
        -1.0
    } else {
        ends.low
    };
    let high = if passes(angles, crest) {
        1.0
    } else {
        ends.high
    };
    Extent::new(low, high)
}

/// Whether some angles include one, give or take whole turns.
fn passes(angles: Extent, angle: f64) -> bool {
    ((angles.low - angle) / TAU).ceil() <= ((angles.high - angle) / TAU).floor()
}

#[cfg(test)]
mod tests {
    use super::super::lowering::{input, number};
    use super::*;
    use crate::stochastic::model::random::Stream;

    fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
        choices[(stream.uniform() * choices.len() as f64) as usize]
    }

    fn term(stream: &mut Stream, depth: usize) -> CoreTerm {
        use Function::*;

        let kinds: &[u8] = if depth == 0 {
            &[0, 1]
        } else {
            &[0, 1, 2, 2, 3, 3, 3, 4]
        };
        match pick(stream, kinds) {
            0 => number(pick(stream, &[-2.0, -1.0, 0.0, 0.5, 1.0, 2.0, 3.0])),
            1 => input(0),
            2 => {
                let functions = [
                    Negate, Abs, Sign, Floor, Round, Sqrt, Exp, Log, Sin, Cos, Tan,
                ];
                term(stream, depth - 1).unary(pick(stream, &functions))
            }
            3 => {
                let functions = [Add, Subtract, Multiply, Divide, Power, Min, Max, Atan2];
                let function = pick(stream, &functions);
                term(stream, depth - 1).binary(function, &term(stream, depth - 1))
            }
            _ => {
                let relation = pick(
                    stream,
                    &[Relation::Greater, Relation::AtLeast, Relation::Equal],
                );
                let [a, b, then, otherwise] = [(); 4].map(|()| term(stream, depth - 1));
                CoreTerm::choice(&a.compare(relation, &b), &then, &otherwise)
            }
        }
    }

    #[test]
    fn every_value_of_a_term_lies_within_its_extent() {
        let mut stream = Stream::new(1, 0);
        for _ in 0..5000 {
            let term = term(&mut stream, 3);
            let low = pick(&mut stream, &[0.0, 0.3, 1.0, 2.5, 4.0]);
            let width = pick(&mut stream, &[0.0, 0.01, 1.0, 3.0]);
            let region = Region {
                centre: Valuation {
                    parameters: &[],
                    counts: &[low],
                },
                ranges: &[(0, Extent::new(low, low + width))],
            };
            let extent = region.extent(&term);

            for step in 0..=8 {
                let counts = &[low + width * f64::from(step) / 8.0];
                let value = Valuation {
                    counts,
                    ..region.centre
                }
                .value(&term);
                let is_within = extent.low <= value && value <= extent.high;
                assert!(
                    is_within || !value.is_finite(),
                    "{value} at {counts:?}, {extent:?}: {term:?}"
                );
            }
        }
    }
}
