//! A formula at time 0 as `and` and `or` of *folds*, and how far their operands look.
//!
//! A fold is an outer `F` or `G`: the best or the worst of its operand over a range of time. Its value
//! on a long range follows from those on the pieces of that range, and each piece reads only as far
//! beyond its ends as the operand *reaches*.
//!
//! ```text
//! x > 0 and not F[0, 60] (y > 1 and once[0, 2] z > 1)
//!
//!     F[0, 0] x > 0                                   reaches nowhere
//! and G[0, 60] not (y > 1 and once[0, 2] z > 1)       reaches 2 back
//! ```

use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind};
use super::operators::{Direction, Interval, Openness, Quantifier, Until};
use super::time::FARTHEST;

/// Its interval looks ahead, and is closed at its near end.
#[derive(Clone)]
pub struct Fold {
    pub quantifier: Quantifier,
    pub interval: Interval<CoreTerm>,
    pub operand: CoreFormula,
    /// The range also ends each of these lengths before the trace does. Under `G (p -> F[0, b] q)` or
    /// `F G[0, b] p`, a moment counts for nothing if its window is cut, so this stands for the cut.
    pub excusing_bounds: Vec<CoreTerm>,
}

pub enum Folds {
    /// The index of one.
    One(usize),
    /// `or` if some must hold, and `and` if all must.
    Join(Quantifier, Vec<Self>),
}

/// Whether an even or an odd number of `not` stand over a part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sign {
    Plain,
    Negated,
}

impl Sign {
    pub fn opposite(self) -> Self {
        match self {
            Self::Plain => Self::Negated,
            Self::Negated => Self::Plain,
        }
    }

    pub fn formula(self, formula: &CoreFormula) -> CoreFormula {
        match self {
            Self::Plain => formula.clone(),
            Self::Negated => formula.not(),
        }
    }

    fn quantifier(self, quantifier: Quantifier) -> Quantifier {
        match (self, quantifier) {
            (Self::Plain, _) => quantifier,
            (Self::Negated, Quantifier::Exists) => Quantifier::ForAll,
            (Self::Negated, Quantifier::ForAll) => Quantifier::Exists,
        }
    }
}

impl Folds {
    /// Adds a formula's folds to a list, and says how they are joined.
    pub fn of(formula: &CoreFormula, all: &mut Vec<Fold>) -> Self {
        Self::signed(formula, Sign::Plain, all)
    }

    fn signed(formula: &CoreFormula, sign: Sign, all: &mut Vec<Fold>) -> Self {
        use CoreFormulaKind::{And, Not, Or, Until, Window};
        use Quantifier::{Exists, ForAll};

        let is_closed_ahead = formula.interval().is_some_and(|it| !it.open.low);
        let is_closed_ahead = is_closed_ahead && formula.is_future();

        let (quantifier, sides) = match formula.kind() {
            Not(operand) => return Self::signed(operand, sign.opposite(), all),
            And(left, right) if formula.is_temporal() => {
                (ForAll, vec![left.clone(), right.clone()])
            }
            Or(left, right) if formula.is_temporal() => (Exists, vec![left.clone(), right.clone()]),
            Until(until) if is_closed_ahead && until.interval.low.literal() >= Some(0.0) => {
                (ForAll, conjuncts(until))
            }
            Window(window) if is_closed_ahead => {
                let mut fold = Fold {
                    quantifier: sign.quantifier(window.quantifier),
                    interval: window.interval.clone(),
                    operand: sign.formula(&window.operand),
                    excusing_bounds: Vec::new(),
                };
                // The last moment that is not cut counts, so the range must be closed.
                if !fold.interval.open.high {
                    let sign = fold.sign();
                    fold.operand = without_excuses(&fold.operand, sign, &mut fold.excusing_bounds);
                }
                all.push(fold);
                return Self::One(all.len() - 1);
            }
            _ => {
                all.push(Fold::at_time_zero(&sign.formula(formula)));
                return Self::One(all.len() - 1);
            }
        };

        let sides = sides.iter().map(|side| Self::signed(side, sign, all));
        Self::Join(sign.quantifier(quantifier), sides.collect())
    }
}

/// `p U[a, b] q` is `G[0, a) p and F[a, b] q and F[a, a] (p U q)`.
fn conjuncts(until: &Until<CoreTerm, CoreFormula>) -> Vec<CoreFormula> {
    let Interval { low, high, .. } = &until.interval;
    let span = low.span();
    let mut parts = Vec::new();

    if low.literal() != Some(0.0) {
        let mut before = Interval::closed(CoreTerm::number(0.0, span), low.clone());
        before.open.high = true;
        parts.push(until.left.within(Quantifier::ForAll, before));
    }
    if high.literal() != Some(f64::INFINITY) {
        let interval = until.interval.clone();
        parts.push(until.right.within(Quantifier::Exists, interval));
    }

    let unbounded = until.over(ever(low), until.left.clone(), until.right.clone());
    parts.push(CoreFormula::new(CoreFormulaKind::Until(unbounded), span).at_moment(low));
    parts
}

/// `[0, inf]`, with the span of some term.
pub(super) fn ever(near: &CoreTerm) -> Interval<CoreTerm> {
    let [low, high] = [0.0, f64::INFINITY].map(|end| CoreTerm::number(end, near.span()));
    Interval {
        low,
        high,
        open: Openness::default(),
    }
}

impl Fold {
    /// Any formula is a fold of no length over itself.
    pub fn at_time_zero(formula: &CoreFormula) -> Self {
        let zero = CoreTerm::number(0.0, formula.span());
        Self {
            quantifier: Quantifier::Exists,
            interval: Interval::closed(zero.clone(), zero),
            operand: formula.clone(),
            excusing_bounds: Vec::new(),
        }
    }

    /// Whether cutting a trace short on one side never moves the operand in the way that counts: never
    /// down under `G`, nor up under `F`.
    pub fn is_bounded_by_longer_traces(&self, side: Direction) -> bool {
        never_falls(&self.operand, self.sign(), side)
    }

    /// That of the operand, were this written with `G`.
    fn sign(&self) -> Sign {
        match self.quantifier {
            Quantifier::ForAll => Sign::Plain,
            Quantifier::Exists => Sign::Negated,
        }
    }
}

/// Takes out the cuts that would make an operand of `G` true, and adds their bounds to a list.
fn without_excuses(formula: &CoreFormula, sign: Sign, bounds: &mut Vec<CoreTerm>) -> CoreFormula {
    use CoreFormulaKind::{And, Cut, Not, Or, Truth, Window};

    match (formula.kind(), sign) {
        _ if !formula.is_temporal() => formula.clone(),
        (Not(operand), _) => without_excuses(operand, sign.opposite(), bounds).not(),
        (Or(..), Sign::Plain) | (And(..), Sign::Negated) => {
            formula.map_formulas(|side| without_excuses(side, sign, bounds))
        }
        (Cut(bound), Sign::Plain) => {
            bounds.push(bound.clone());
            CoreFormula::truth(false, formula.span())
        }
        // `G[0, b] true` is written only for the sake of its cut.
        (Window(window), _)
            if window.quantifier == Quantifier::ForAll && *window.operand.kind() == Truth(true) =>
        {
            window.operand.clone()
        }
        _ => formula.clone(),
    }
}

fn never_falls(formula: &CoreFormula, sign: Sign, side: Direction) -> bool {
    use CoreFormulaKind::{Cut, Not, Window};

    if !formula.is_temporal() {
        return formula.reach(side, &|_| None) == 0;
    }
    // With less to look at, only a cut and a `G` can rise.
    let rising_sign = match formula.kind() {
        Not(operand) => return never_falls(operand, sign.opposite(), side),
        Cut(_) => Sign::Plain,
        Window(window) if window.quantifier == Quantifier::ForAll => Sign::Plain,
        _ => Sign::Negated,
    };

    let mut operands = formula.formulas().into_iter();
    (formula.direction() != Some(side) || sign == rising_sign)
        && operands.all(|operand| never_falls(operand, sign, side))
}

impl CoreFormula {
    /// `F[moment, moment]` of this.
    pub(super) fn at_moment(&self, moment: &CoreTerm) -> Self {
        let interval = Interval::closed(moment.clone(), moment.clone());
        self.within(Quantifier::Exists, interval)
    }

    /// The way that this operator itself looks.
    pub(super) fn direction(&self) -> Option<Direction> {
        match self.kind() {
            CoreFormulaKind::Window(window) => Some(window.direction),
            CoreFormulaKind::Until(until) => Some(until.direction),
            CoreFormulaKind::Before(_) => Some(Direction::Past),
            CoreFormulaKind::After(_) | CoreFormulaKind::Cut(_) => Some(Direction::Future),
            _ => None,
        }
    }

    /// The length of a cut, or the far end of a window or an until.
    pub fn far_bound(&self) -> Option<&CoreTerm> {
        match self.kind() {
            CoreFormulaKind::Cut(bound) => Some(bound),
            _ => self.interval().map(|interval| &interval.high),
        }
    }

    /// How many ticks to one side the value at a moment can depend on, up to `FARTHEST`. `ticks_of`
    /// gives those of an operator's far bound, or `None` for one that is not to count.
    pub fn reach(&self, side: Direction, ticks_of: &dyn Fn(&Self) -> Option<i64>) -> i64 {
        if !self.is_temporal() {
            let ends = self.find_terms(|term| match term.kind() {
                CoreTermKind::Initial(_) => side == Direction::Past,
                CoreTermKind::Final(_) => side == Direction::Future,
                _ => false,
            });
            return if ends.is_empty() { 0 } else { FARTHEST };
        }

        let own = match self.far_bound() {
            _ if self.direction() != Some(side) => 0,
            Some(_) => ticks_of(self).unwrap_or(0).max(0),
            // Just before and just after are within a tick.
            None => 1,
        };
        let operands = self.formulas().into_iter();
        let inner = operands.map(|operand| operand.reach(side, ticks_of)).max();
        (own + inner.unwrap_or(0)).min(FARTHEST)
    }
}
