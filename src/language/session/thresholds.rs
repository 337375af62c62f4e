//! Finds the parameters of a formula that are thresholds for a model's counts.

use crate::base::diagnostic::Diagnostic;
use crate::logic::{Expr, Function, Op, Relation, Template};
use crate::stochastic::surface::{Rounding, Stairs};

/// A term whose value is `unit * n + constant + slope * parameter`, for some whole number n.
#[derive(Clone, Copy, Default)]
struct Affine {
    unit: f64,
    constant: f64,
    slope: f64,
}

impl Affine {
    fn of(term: &Expr, parameter: usize) -> Option<Self> {
        let count = is_count(term).then_some(Self {
            unit: 1.0,
            ..Self::default()
        });
        Self::of_parts(term, parameter).or(count)
    }

    fn of_parts(term: &Expr, parameter: usize) -> Option<Self> {
        let operand = |index: usize| Self::of(&term[index], parameter);
        let constant = |index: usize| term[index].is_constant().then(|| term[index].value(&[]));
        match term.op() {
            _ if term.is_constant() => Some(Self {
                constant: term.value(&[]),
                ..Self::default()
            }),
            Op::Parameter(index, _) if *index == parameter => Some(Self {
                slope: 1.0,
                ..Self::default()
            }),
            Op::Function(Function::Negate) => Some(operand(0)?.times(-1.0)),
            Op::Function(Function::Add) => operand(0)?.plus(operand(1)?),
            Op::Function(Function::Subtract) => operand(0)?.plus(operand(1)?.times(-1.0)),
            Op::Function(Function::Divide) => Some(operand(0)?.times(constant(1)?.recip())),
            Op::Function(Function::Multiply) => match constant(0) {
                Some(factor) => Some(operand(1)?.times(factor)),
                None => Some(operand(0)?.times(constant(1)?)),
            },
            _ => None,
        }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            unit: self.unit * factor.abs(),
            constant: self.constant * factor,
            slope: self.slope * factor,
        }
    }

    /// `None` unless one unit is a multiple of the other.
    fn plus(self, other: Self) -> Option<Self> {
        let fine = self.unit.min(other.unit);
        let coarse = self.unit.max(other.unit);
        let unit = if fine == 0.0 { coarse } else { fine };
        (fine == 0.0 || (coarse / fine).fract() == 0.0).then_some(Self {
            unit,
            constant: self.constant + other.constant,
            slope: self.slope + other.slope,
        })
    }
}

/// Whether a term of a model's species takes only whole values.
fn is_count(term: &Expr) -> bool {
    use Function::{Abs, Add, Floor, Max, Min, Multiply, Negate, Subtract};
    match term.op() {
        Op::Signal(_) => true,
        Op::Function(Floor) => !term.has_parameter(),
        Op::Shift | Op::Initial | Op::Final => is_count(&term[0]) && !term.has_parameter(),
        Op::Function(Abs | Add | Max | Min | Multiply | Negate | Subtract) => {
            term.operands().iter().all(is_count)
        }
        _ => term.literal().is_some_and(|number| number.fract() == 0.0),
    }
}

/// Whether this compares the parameter with a term that moves in jumps.
fn is_threshold(part: &Expr, parameter: usize) -> bool {
    matches!(part.op(), Op::Compare(_))
        && part.has_signal()
        && part.mentions(parameter)
        && part
            .find(|it| matches!(it.op(), Op::Deriv | Op::MovingAverage | Op::Age))
            .is_empty()
}

fn is_only_a_threshold(formula: &Expr, parameter: usize) -> bool {
    match formula.op() {
        Op::Parameter(index, _) => *index != parameter,
        _ if is_threshold(formula, parameter) => true,
        _ => formula
            .operands()
            .iter()
            .all(|operand| is_only_a_threshold(operand, parameter)),
    }
}

fn stairs_of(comparison: &Expr, parameter: usize) -> Option<Stairs> {
    let left = Affine::of(&comparison[0], parameter)?;
    let right = Affine::of(&comparison[1], parameter)?;
    let Affine {
        unit,
        constant,
        slope,
    } = left.plus(right.times(-1.0))?;

    // `X >= 2.5` is `X >= 3`, and `X > 2.5` is `X > 2`. With the sides swapped it is the reverse.
    let rounding = match (comparison.op(), slope < 0.0) {
        (Op::Compare(Relation::AtLeast), true) => Rounding::Up,
        (Op::Compare(Relation::Greater), false) => Rounding::Up,
        (Op::Compare(Relation::Equal), _) => return None,
        _ => Rounding::Down,
    };
    let step = unit / slope.abs();
    let origin = (-constant / slope).rem_euclid(step) + 0.0;
    Some(Stairs {
        origin,
        step,
        rounding,
    })
    .filter(|stairs| stairs.is_valid())
}

/// How some formulas use the parameter of a name.
pub enum Threshold {
    /// It is no threshold for counts.
    None,
    /// It is nothing else, and every comparison jumps at the same values.
    Stairs(Stairs),
    /// It is compared bare with counts, as by `X == a`, so its whole values are those that matter.
    Whole,
    /// The probability jumps, at values that are not known. This warns of it.
    Unknown(Diagnostic),
}

pub fn threshold(formulas: &[&Template], name: &str) -> Threshold {
    let mut comparisons = Vec::new();
    let mut is_nothing_else = true;
    let mut warning = None;
    for formula in formulas {
        let Some(index) = formula.position(name) else {
            continue;
        };
        is_nothing_else &= is_only_a_threshold(&formula.body, index);
        for comparison in formula.body.find(|part| is_threshold(part, index)) {
            warning.get_or_insert_with(|| jumps(formula, index, comparison));
            comparisons.push((comparison, stairs_of(comparison, index)));
        }
    }
    let Some(warning) = warning else {
        return Threshold::None;
    };

    if let Some(stairs) = comparisons[0].1
        && is_nothing_else
        && comparisons.iter().all(|(_, other)| *other == Some(stairs))
    {
        Threshold::Stairs(stairs)
    } else if is_nothing_else
        && comparisons
            .iter()
            .all(|(comparison, _)| is_bare(comparison))
    {
        Threshold::Whole
    } else {
        Threshold::Unknown(warning)
    }
}

fn is_bare(comparison: &Expr) -> bool {
    let sides = comparison.operands();
    sides
        .iter()
        .any(|side| matches!(side.op(), Op::Parameter(..)))
        && sides.iter().any(is_count)
}

fn jumps(formula: &Template, index: usize, comparison: &Expr) -> Diagnostic {
    let parameter = &formula.parameters[index];
    let name = &parameter.name;
    let message =
        format!("the probability jumps as `{name}` passes each count, but the fit is smooth");
    Diagnostic::warning(parameter.span, message)
        .label(comparison.span(), "it is compared with a count here")
        .hint("write `by` after its range, with the step that one more count makes")
}
