//! Interval arithmetic: the values that a term can take.
//!
//! With `p` from 1 to 2 and `x` anywhere, `abs(x) + p` is at least 1, so `1 / (abs(x) + p)` is from
//! 0 to 1 and never NaN. That gives polarity the sign of a factor, and lets engines skip their test
//! for NaN. Rounding keeps order, so the ends need no widening.

use std::f64::consts::PI;

use super::function::Function;
use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Leaf};
use super::operators::Choice;
use super::translate::intern;
use super::tree::Part;
use super::written::{Statistic, Term, TermKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

impl Extent {
    pub const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    pub const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);

    pub const fn new(low: f64, high: f64) -> Self {
        Self {
            low,
            high,
            may_be_nan: false,
        }
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
            .or_nan(self.may_be_nan || other.may_be_nan)
    }

    /// The values of a function. One of one operand ignores `b`.
    pub fn applied(function: Function, a: Self, b: Self) -> Self {
        applied(function, a, b)
    }

    pub fn has_zero(self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }

    /// The one value that it has, NaN apart.
    pub(super) fn only_value(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    fn around(values: &[f64]) -> Self {
        let numbers = values.iter().copied().filter(|value| !value.is_nan());
        let low = numbers.clone().reduce(f64::min);
        let high = numbers.reduce(f64::max);

        let ends = low.zip(high);
        let extent = ends.map_or(Self::ANY, |(low, high)| Self::new(low, high));
        extent.or_nan(values.iter().any(|value| value.is_nan()))
    }

    fn or_nan(self, may_be_nan: bool) -> Self {
        Self {
            may_be_nan: self.may_be_nan || may_be_nan,
            ..self
        }
    }

    fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    /// Whether `tan` rises all through it. Across a pole, and in under a period, it would end lower.
    pub(super) fn is_within_one_branch_of_tan(self) -> bool {
        self.high - self.low < PI && self.low.tan() <= self.high.tan()
    }

    fn magnitude(self) -> Self {
        let least = if self.has_zero() {
            0.0
        } else {
            self.low.abs().min(self.high.abs())
        };
        Self::new(least, self.low.abs().max(self.high.abs()))
    }
}

impl CoreTerm {
    /// The values that it can take, given those of its parameters and inputs.
    pub fn extent(&self, of_leaf: &impl Fn(Leaf) -> Extent) -> Extent {
        match self.kind() {
            CoreTermKind::Number(literal) => Extent::around(&[literal.0]),
            CoreTermKind::Parameter(index) => of_leaf(Leaf::Parameter(*index)),
            CoreTermKind::Input(index) => of_leaf(Leaf::Input(*index)),

            CoreTermKind::Unary(function, operand) => {
                applied(*function, operand.extent(of_leaf), Extent::new(0.0, 0.0))
            }
            // Both factors of a square have the same sign.
            CoreTermKind::Binary(Function::Multiply, left, right) if left == right => {
                applied(Function::Power, left.extent(of_leaf), Extent::new(2.0, 2.0))
            }
            CoreTermKind::Binary(function, left, right) => {
                applied(*function, left.extent(of_leaf), right.extent(of_leaf))
            }

            // A line whose end is NaN keeps its first value.
            CoreTermKind::Line(start, end) => {
                let start = start.extent(of_leaf);
                Extent {
                    may_be_nan: start.may_be_nan,
                    ..start.hull(end.extent(of_leaf))
                }
            }
            CoreTermKind::If(choice) => chosen(choice, of_leaf),
            CoreTermKind::Initial(term) | CoreTermKind::Final(term) => term.extent(of_leaf),
        }
    }
}

impl CoreFormula {
    /// Of a condition this says only whether it may be NaN, unless it is a flag of one number.
    pub fn extent(&self, of_leaf: &impl Fn(Leaf) -> Extent) -> Extent {
        let operands = self.operands().into_iter().map(|operand| match operand {
            Part::Term(term) => term.extent(of_leaf),
            Part::Formula(condition) => condition.extent(of_leaf),
        });
        let operands: Vec<Extent> = operands.collect();

        let own = match self.kind() {
            CoreFormulaKind::Flag(_) if let Some(value) = operands[0].only_value() => {
                Extent::around(&[f64::from(value != 0.0)])
            }
            _ => Extent::ANY,
        };
        own.or_nan(operands.iter().any(|extent| extent.may_be_nan))
    }
}

impl Term {
    /// The values that it can take, given those of its parameters. A signal can take any.
    pub fn extent(&self, parameters: &[Extent]) -> Extent {
        let mut inputs = Vec::new();
        let core = self.to_core(|input| CoreTerm::input(intern(&mut inputs, input), input.span()));

        core.extent(&|leaf| match leaf {
            Leaf::Parameter(index) => parameters[index],
            Leaf::Input(index) => match inputs[index].kind() {
                TermKind::Moving {
                    statistic: Statistic::Rms | Statistic::Std,
                    ..
                }
                | TermKind::Duration(_) => Extent::new(0.0, f64::INFINITY),
                // These give values of their operand, or means of them.
                TermKind::Shift { term, .. }
                | TermKind::Moving { term, .. }
                | TermKind::Latch { term, .. } => term.extent(parameters),
                _ => Extent::ANY,
            },
        })
    }
}

fn chosen(choice: &Choice<CoreTerm, CoreFormula>, of_leaf: &impl Fn(Leaf) -> Extent) -> Extent {
    let condition = choice.condition.extent(of_leaf);
    let then = choice.then.extent(of_leaf);
    let otherwise = choice.otherwise.extent(of_leaf);

    let taken = match condition.only_value() {
        Some(0.0) => otherwise,
        Some(_) => then,
        None => Extent::around(&[then.low, then.high, otherwise.low, otherwise.high])
            .or_nan(then.may_be_nan || otherwise.may_be_nan),
    };
    taken.or_nan(condition.may_be_nan)
}

/// A function of one operand ignores `b`.
fn applied(function: Function, a: Extent, b: Extent) -> Extent {
    let own = match function {
        Function::Multiply => product(a, b),
        Function::Divide => quotient(a, b),
        Function::Power => power(a, b),
        Function::Abs => a.magnitude(),
        Function::Sqrt | Function::Log => {
            let defined = Extent::new(a.low.max(0.0), a.high.max(0.0));
            corners(function, defined, b).or_nan(a.low < 0.0)
        }
        Function::Sin | Function::Cos => Extent::new(-1.0, 1.0).or_nan(!a.is_finite()),
        Function::Tan if a.is_within_one_branch_of_tan() => corners(function, a, b),
        Function::Tan => Extent::ANY.or_nan(!a.is_finite()),
        // Away from the negative x axis, where it jumps, the angle is greatest and least at corners.
        Function::Atan2 if b.low > 0.0 || !a.has_zero() => corners(function, a, b),
        Function::Atan2 => Extent::new(-PI, PI),
        _ => corners(function, a, b),
    };
    own.or_nan(a.may_be_nan || b.may_be_nan)
}

/// The extent of a function that is monotone in each operand.
fn corners(function: Function, a: Extent, b: Extent) -> Extent {
    Extent::around(&[
        function.apply(a.low, b.low),
        function.apply(a.low, b.high),
        function.apply(a.high, b.low),
        function.apply(a.high, b.high),
    ])
}

fn product(a: Extent, b: Extent) -> Extent {
    let hull = corners(Function::Multiply, a, b);

    // Zero times infinity is NaN, and need not be at a corner.
    if (a.has_zero() && !b.is_finite()) || (b.has_zero() && !a.is_finite()) {
        return Extent::new(hull.low.min(0.0), hull.high.max(0.0)).or_nan(true);
    }
    hull
}

fn quotient(a: Extent, b: Extent) -> Extent {
    let hull = corners(Function::Divide, a, b);
    if !b.has_zero() {
        return hull;
    }

    // A divisor that reaches 0 from above leaves the sign alone.
    let keeps_sign = b.low.is_sign_positive() && a.low >= 0.0 && hull.low >= 0.0;
    let low = if keeps_sign { 0.0 } else { f64::NEG_INFINITY };
    Extent::new(low, f64::INFINITY).or_nan(a.has_zero() || !(a.is_finite() || b.is_finite()))
}

fn power(base: Extent, exponent: Extent) -> Extent {
    let whole = exponent.only_value().filter(|value| value.fract() == 0.0);
    match whole {
        Some(whole) if whole % 2.0 == 0.0 => corners(Function::Power, base.magnitude(), exponent),
        Some(whole) if whole > 0.0 => corners(Function::Power, base, exponent),
        _ if base.low >= 0.0 => corners(Function::Power, base, exponent),
        _ => Extent::ANY.or_nan(whole.is_none()),
    }
}
