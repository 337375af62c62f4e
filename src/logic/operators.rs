//! The operators that written and lowered formulas share, over terms `T` and formulas `F`.

use std::hash::{Hash, Hasher};

use super::tree::{Change, Part};

/// A number in a term. Two are equal when their bits are, so NaN equals itself.
#[derive(Clone, Copy, Debug)]
pub struct Literal(pub f64);

/// `<` and `<=` are these with their sides swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Greater,
    AtLeast,
    Equal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Exists,
    ForAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Future,
    Past,
}

/// Which ends of an interval are open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Openness {
    pub low: bool,
    pub high: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interval<T> {
    pub low: T,
    pub high: T,
    pub open: Openness,
}

/// `F`, `G`, `once` and `historically`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Window<T, F> {
    pub quantifier: Quantifier,
    pub direction: Direction,
    pub interval: Interval<T>,
    pub operand: F,
}

/// `U` and `since`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Until<T, F> {
    pub direction: Direction,
    pub interval: Interval<T>,
    pub left: F,
    pub right: F,
}

/// `if(condition, then, otherwise)`. The condition has no temporal operator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice<T, F> {
    pub condition: F,
    pub then: T,
    pub otherwise: T,
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.to_bits());
    }
}

impl Relation {
    #[inline]
    pub fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
            Self::Equal => left == right,
        }
    }
}

impl Openness {
    pub fn around(self, low: String, high: String) -> String {
        let opening = if self.low { '(' } else { '[' };
        let closing = if self.high { ')' } else { ']' };
        format!("{opening}{low}, {high}{closing}")
    }
}

impl<T> Interval<T> {
    pub fn closed(low: T, high: T) -> Self {
        let open = Openness::default();
        Self { low, high, open }
    }

    pub(super) fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Interval<U> {
        Interval {
            low: change(&self.low),
            high: change(&self.high),
            open: self.open,
        }
    }
}

impl<T, F> Window<T, F> {
    pub(super) fn operands(&self) -> Vec<Part<'_, T, F>> {
        vec![
            Part::Term(&self.interval.low),
            Part::Term(&self.interval.high),
            Part::Formula(&self.operand),
        ]
    }

    /// The same operator, which may be of another stage, over other operands.
    pub(super) fn over<U, G>(&self, interval: Interval<U>, operand: G) -> Window<U, G> {
        Window {
            quantifier: self.quantifier,
            direction: self.direction,
            interval,
            operand,
        }
    }

    pub(super) fn map(&self, terms: Change<T>, formulas: Change<F>) -> Self {
        self.over(self.interval.map(terms), formulas(&self.operand))
    }
}

impl<T, F> Until<T, F> {
    pub(super) fn operands(&self) -> Vec<Part<'_, T, F>> {
        vec![
            Part::Term(&self.interval.low),
            Part::Term(&self.interval.high),
            Part::Formula(&self.left),
            Part::Formula(&self.right),
        ]
    }

    /// The same operator, which may be of another stage, over other operands.
    pub(super) fn over<U, G>(&self, interval: Interval<U>, left: G, right: G) -> Until<U, G> {
        Until {
            direction: self.direction,
            interval,
            left,
            right,
        }
    }

    pub(super) fn map(&self, terms: Change<T>, formulas: Change<F>) -> Self {
        let interval = self.interval.map(terms);
        self.over(interval, formulas(&self.left), formulas(&self.right))
    }
}

impl<T, F> Choice<T, F> {
    pub(super) fn operands(&self) -> Vec<Part<'_, T, F>> {
        vec![
            Part::Formula(&self.condition),
            Part::Term(&self.then),
            Part::Term(&self.otherwise),
        ]
    }

    pub(super) fn map(&self, terms: Change<T>, formulas: Change<F>) -> Self {
        Self {
            condition: formulas(&self.condition),
            then: terms(&self.then),
            otherwise: terms(&self.otherwise),
        }
    }
}
