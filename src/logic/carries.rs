//! A fold on one piece of a trace, where some operators look past every piece.
//!
//! All that an unbounded operator learns from beyond a piece is its own value there, its *carry*. So
//! beyond the piece its operand gives way to that value, and the rest of the trace is never read:
//!
//! ```text
//! G (p -> F q)    on a piece is    G[from, to] (p -> F (if beyond `to` then the carry else q))
//! its carry for the piece before   F[from, from] of the same `F`
//! ```
//!
//! A carry is only ever true or false. Every operator is made of min and max, so with a carry of c
//! the value is c itself, clamped between those two outcomes.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::folds::{Fold, Sign, ever};
use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm};
use super::operators::{Direction, Interval, Quantifier, Window};
use crate::base::diagnostic::Span;

/// How a bound compares with the length of the trace.
pub type Comparer<'a> = &'a dyn Fn(&CoreTerm) -> Ordering;

pub struct Piecewise {
    /// The fold on a piece.
    pub formula: CoreFormula,
    pub operand: CoreFormula,
    /// The arguments for the ends of the piece, as times from the start of the samples.
    pub from: usize,
    pub to: usize,
    /// Each comes after those inside it.
    pub carried: Vec<Carried>,
}

/// An unbounded operator, with the `not` over it if any, so that a greater carry always helps.
pub struct Carried {
    pub direction: Direction,
    /// Its value at a moment.
    pub formula: CoreFormula,
    /// The argument for that moment.
    pub moment: usize,
    /// The argument for how long the carry stands in for the operand, at the end of the samples that it
    /// looks toward. Below zero it never does.
    pub margin: usize,
    /// The argument for the carry, which is 0 or 1.
    pub carry: usize,
}

impl Piecewise {
    /// Its own arguments start at `first`.
    pub fn new(fold: &Fold, first: usize, compare: Comparer) -> Self {
        let mut rewriting = Rewriting {
            compare,
            next_argument: first + 2,
            carried: Vec::new(),
            known: HashMap::new(),
        };
        let operand = rewriting.formula(&fold.operand, Sign::Plain);

        let interval = Interval {
            low: argument(first),
            high: argument(first + 1),
            open: fold.interval.open,
        };
        Self {
            formula: operand.within(fold.quantifier, interval),
            operand,
            from: first,
            to: first + 1,
            carried: rewriting.carried,
        }
    }

    /// The number of arguments, with those before its own.
    pub fn arguments(&self) -> usize {
        self.carried.last().map_or(self.to, |last| last.carry) + 1
    }
}

impl CoreFormula {
    /// Whether, from any moment, this operator's bound is as good as none.
    pub fn is_unbounded(&self, compare: Comparer) -> bool {
        let Some(length) = self.far_bound().map(compare) else {
            return false;
        };
        let Some(Interval { low, open, .. }) = self.interval() else {
            return length.is_ge();
        };

        let sees_the_end = length.is_gt() || (length.is_eq() && !open.high);
        sees_the_end && low.literal() == Some(0.0) && !open.low
    }
}

struct Rewriting<'a> {
    compare: Comparer<'a>,
    next_argument: usize,
    carried: Vec<Carried>,
    known: HashMap<(CoreFormula, Sign), CoreFormula>,
}

impl Rewriting<'_> {
    fn formula(&mut self, formula: &CoreFormula, sign: Sign) -> CoreFormula {
        let key = (formula.clone(), sign);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }

        let is_unbounded = formula.is_unbounded(self.compare);
        let rewritten = match formula.kind() {
            _ if !formula.is_temporal() => formula.clone(),
            CoreFormulaKind::Not(operand) => self.formula(operand, sign.opposite()).not(),
            CoreFormulaKind::Cut(bound) if is_unbounded => long_cut((self.compare)(bound)),
            _ => {
                let inner = formula.map_formulas(|operand| self.formula(operand, sign));
                match formula.direction() {
                    Some(direction) if is_unbounded => self.carry(&inner, direction, sign),
                    _ => inner,
                }
            }
        };
        self.known.insert(key, rewritten.clone());
        rewritten
    }

    fn carry(&mut self, operator: &CoreFormula, direction: Direction, sign: Sign) -> CoreFormula {
        let [moment, margin, carry] = [0, 1, 2].map(|offset| self.next_argument + offset);
        self.next_argument += 3;

        let beyond = near_the_end(argument(margin), direction);
        let stand_in = beyond.and(&sign.formula(&argument(carry).flag()));

        let mut kind = operator.kind().clone();
        let (interval, operand) = match &mut kind {
            CoreFormulaKind::Window(window) => (&mut window.interval, &mut window.operand),
            CoreFormulaKind::Until(until) => (&mut until.interval, &mut until.right),
            _ => unreachable!("no other operator has an interval"),
        };
        *interval = ever(&interval.low);
        *operand = operand.and(&beyond.not()).or(&stand_in);

        let rewritten = CoreFormula::new(kind, operator.span());
        self.carried.push(Carried {
            direction,
            formula: sign.formula(&rewritten).at_moment(&argument(moment)),
            moment,
            margin,
            carry,
        });
        rewritten
    }
}

fn argument(index: usize) -> CoreTerm {
    CoreTerm::parameter(index, Span::default())
}

/// A window as long as the trace is cut everywhere but at time 0, and a longer one there too.
fn long_cut(length: Ordering) -> CoreFormula {
    let always = CoreFormula::truth(true, Span::default());
    match length {
        Ordering::Equal => CoreFormula::new(CoreFormulaKind::Before(always), Span::default()),
        _ => always,
    }
}

/// True where no moment lies further than a margin in one direction.
fn near_the_end(margin: CoreTerm, direction: Direction) -> CoreFormula {
    let mut interval = ever(&margin);
    interval.low = margin;
    interval.open.low = true;

    let window = Window {
        quantifier: Quantifier::ForAll,
        direction,
        interval,
        operand: CoreFormula::truth(false, Span::default()),
    };
    CoreFormula::new(CoreFormulaKind::Window(window), Span::default())
}
