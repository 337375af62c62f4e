//! Formulas, built in code or parsed.

use std::fmt;
use std::ops::{self, Range, RangeFrom, RangeFull, RangeInclusive, RangeToInclusive};

use super::error::Result;
use super::handle::{Handle, SessionId};
use super::session::Session;
use super::term::{Term, signal};
use crate::base::diagnostic::Span;
use crate::language::Value;
use crate::language::build::{Link, Operation, Operator, SignalKind, WELL_TYPED};
use crate::language::syntax::ast::{Connective, Relation};
use crate::logic::{self, Direction, Openness, Quantifier, SpatialOperator, WeakOperator};

/// A formula of Signal Temporal Logic. It prints as a script would write it, and `!` negates it.
///
/// Build one from a comparison of [`Term`]s, or parse one with [`Session::formula`], which takes
/// every operator of the language. Cloning is cheap.
///
/// No step of building fails. The first mistake, such as an interval that runs backwards, is the
/// error of the call that uses the formula, and its place is the line of Rust that made it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Formula(pub(super) Handle);

/// The times that a temporal operator looks at, counted from now, or the distances of a spatial one.
///
/// Ranges of numbers or of terms stand for it: `2.0..=5.0` is `[2, 5]`, `2.0..5.0` is `[2, 5)`,
/// `..=5.0` is `[0, 5]`, `2.0..` has no end, and `..` is all the time there is.
#[derive(Clone, Debug)]
pub struct Interval {
    low: Term,
    high: Term,
    open: Openness,
}

impl Session {
    /// Parses a formula. It may use the signals and other names that [`Session::run`] has defined.
    pub fn formula(&mut self, text: &str) -> Result<Formula> {
        let formula = self.call(|session, listener| session.formula(text, listener))?;
        Ok(Formula(Handle::owned(formula, self.id)))
    }
}

impl Term {
    /// `self > other`
    #[track_caller]
    pub fn above(&self, other: impl Into<Term>) -> Formula {
        self.compare(Relation::Greater, other.into())
    }

    /// `self >= other`
    #[track_caller]
    pub fn at_least(&self, other: impl Into<Term>) -> Formula {
        self.compare(Relation::AtLeast, other.into())
    }

    /// `self < other`
    #[track_caller]
    pub fn below(&self, other: impl Into<Term>) -> Formula {
        self.compare(Relation::Less, other.into())
    }

    /// `self <= other`
    #[track_caller]
    pub fn at_most(&self, other: impl Into<Term>) -> Formula {
        self.compare(Relation::AtMost, other.into())
    }

    /// `self == other`
    #[track_caller]
    pub fn equals(&self, other: impl Into<Term>) -> Formula {
        self.compare(Relation::Equal, other.into())
    }

    #[track_caller]
    fn compare(&self, relation: Relation, right: Term) -> Formula {
        let span = Span::default();
        let operation = Operation::Compare(vec![Link { relation, span }]);
        Formula(Handle::apply(operation, &[&self.0, &right.0]))
    }
}

impl Formula {
    /// The Boolean signal in the column of this name.
    #[track_caller]
    pub fn signal(name: &str) -> Self {
        Self(signal(name, SignalKind::Bool))
    }

    /// `duration(self)`: how long it has held without a break.
    #[track_caller]
    pub fn duration(&self) -> Term {
        Term::apply(Operator::Duration, &[&self.0])
    }

    /// `latch(self, term)`: the term as it was when this last became true.
    #[track_caller]
    pub fn latch(&self, term: impl Into<Term>) -> Term {
        Term::apply(Operator::Latch, &[&self.0, &term.into().0])
    }

    /// `self and other`
    #[track_caller]
    pub fn and(&self, other: &Formula) -> Self {
        Self::apply(Operator::Connect(Connective::And), &[&self.0, &other.0])
    }

    /// `self or other`
    #[track_caller]
    pub fn or(&self, other: &Formula) -> Self {
        Self::apply(Operator::Connect(Connective::Or), &[&self.0, &other.0])
    }

    /// `self -> other`
    #[track_caller]
    pub fn implies(&self, other: &Formula) -> Self {
        Self::apply(Operator::Connect(Connective::Implies), &[&self.0, &other.0])
    }

    /// `G self`: it holds all through the interval.
    #[track_caller]
    pub fn always(&self, interval: impl Into<Interval>) -> Self {
        self.window(Quantifier::ForAll, Direction::Future, interval.into())
    }

    /// `F self`: it holds at some time in the interval.
    #[track_caller]
    pub fn eventually(&self, interval: impl Into<Interval>) -> Self {
        self.window(Quantifier::Exists, Direction::Future, interval.into())
    }

    /// `self U goal`: the goal holds at some time in the interval, and this holds until then.
    #[track_caller]
    pub fn until(&self, interval: impl Into<Interval>, goal: &Formula) -> Self {
        let interval = interval.into();
        let operator = Operator::Until(Direction::Future, interval.open);
        interval.apply(operator, &[&self.0, &goal.0])
    }

    /// `self unless goal`: as [`until`](Self::until), or else this holds to the end of the interval.
    #[track_caller]
    pub fn unless(&self, interval: impl Into<Interval>, goal: &Formula) -> Self {
        let interval = interval.into();
        let operator = Operator::Weak(WeakOperator::Unless, interval.open);
        interval.apply(operator, &[&self.0, &goal.0])
    }

    /// `self release duty`: the duty holds all through the interval, or at least until this has held.
    #[track_caller]
    pub fn release(&self, interval: impl Into<Interval>, duty: &Formula) -> Self {
        let interval = interval.into();
        let operator = Operator::Weak(WeakOperator::Release, interval.open);
        interval.apply(operator, &[&self.0, &duty.0])
    }

    /// `historically self`: [`always`](Self::always), looking back.
    #[track_caller]
    pub fn historically(&self, interval: impl Into<Interval>) -> Self {
        self.window(Quantifier::ForAll, Direction::Past, interval.into())
    }

    /// `once self`: [`eventually`](Self::eventually), looking back.
    #[track_caller]
    pub fn once(&self, interval: impl Into<Interval>) -> Self {
        self.window(Quantifier::Exists, Direction::Past, interval.into())
    }

    /// `self since start`: [`until`](Self::until), looking back.
    #[track_caller]
    pub fn since(&self, interval: impl Into<Interval>, start: &Formula) -> Self {
        let interval = interval.into();
        let operator = Operator::Until(Direction::Past, interval.open);
        interval.apply(operator, &[&self.0, &start.0])
    }

    /// `rise(self)`: it becomes true now.
    #[track_caller]
    pub fn rise(&self) -> Self {
        Self::apply(Operator::Rise, &[&self.0])
    }

    pub(super) fn claim(&self, session: SessionId) -> Result<&logic::Formula> {
        match self.0.claim(session)? {
            Value::Formula(formula) => Ok(formula),
            _ => unreachable!("{WELL_TYPED}"),
        }
    }

    #[track_caller]
    fn window(&self, quantifier: Quantifier, direction: Direction, interval: Interval) -> Self {
        let operator = Operator::Window(quantifier, direction, interval.open);
        interval.apply(operator, &[&self.0])
    }

    #[track_caller]
    fn apply(operator: Operator, operands: &[&Handle]) -> Self {
        Self(Handle::apply(Operation::Operator(operator), operands))
    }
}

impl ops::Not for &Formula {
    type Output = Formula;

    #[track_caller]
    fn not(self) -> Formula {
        Formula::apply(Operator::Not, &[&self.0])
    }
}

impl ops::Not for Formula {
    type Output = Formula;

    #[track_caller]
    fn not(self) -> Formula {
        !&self
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Interval {
    /// `[low, high]`, where one end may be a number and the other a term.
    pub fn new(low: impl Into<Term>, high: impl Into<Term>) -> Self {
        Self {
            low: low.into(),
            high: high.into(),
            open: Openness::default(),
        }
    }

    /// Applies a temporal operator, whose first two operands are the bounds.
    #[track_caller]
    fn apply(&self, operator: Operator, formulas: &[&Handle]) -> Formula {
        self.checked_by(Operation::CheckInterval, operator, formulas)
    }

    #[track_caller]
    pub(super) fn spatial(&self, operator: SpatialOperator, sides: &[&Handle]) -> Formula {
        self.checked_by(
            Operation::CheckDistances,
            Operator::Spatial(operator, self.open),
            sides,
        )
    }

    #[track_caller]
    fn checked_by(&self, check: Operation, operator: Operator, formulas: &[&Handle]) -> Formula {
        let low = self.low.duration("a bound of an interval");
        let high = self.high.duration("a bound of an interval");
        let bounds = [&low, &high];

        let checked = Handle::apply(check, &bounds);
        if checked.value().is_err() {
            return Formula(checked);
        }
        Formula::apply(operator, &[&bounds, formulas].concat())
    }
}

impl<T: Into<Term>> From<RangeInclusive<T>> for Interval {
    fn from(range: RangeInclusive<T>) -> Self {
        let (low, high) = range.into_inner();
        Self::new(low, high)
    }
}

impl<T: Into<Term>> From<Range<T>> for Interval {
    fn from(range: Range<T>) -> Self {
        let mut interval = Self::new(range.start, range.end);
        interval.open.high = true;
        interval
    }
}

impl<T: Into<Term>> From<RangeToInclusive<T>> for Interval {
    fn from(range: RangeToInclusive<T>) -> Self {
        Self::new(0.0, range.end)
    }
}

impl<T: Into<Term>> From<RangeFrom<T>> for Interval {
    fn from(range: RangeFrom<T>) -> Self {
        Self::new(range.start, f64::INFINITY)
    }
}

impl From<RangeFull> for Interval {
    fn from(_: RangeFull) -> Self {
        Self::new(0.0, f64::INFINITY)
    }
}
