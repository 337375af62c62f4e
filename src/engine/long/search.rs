//! `F`, `G`, `U` and their past forms, as one search for a witness. `G p` is `not F not p`.

use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, Direction, Interval, Openness, Quantifier, Tick, Until,
    Window,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Search {
    pub direction: Direction,
    /// What must hold on the way, for an until.
    pub left: Option<CoreFormula>,
    pub right: CoreFormula,
}

/// A temporal operator with an interval.
pub struct Operator {
    pub search: Search,
    pub interval: Interval<CoreTerm>,
    /// `ForAll` holds where the search fails.
    pub quantifier: Quantifier,
}

impl Operator {
    pub fn of(formula: &CoreFormula) -> Option<Self> {
        let (search, quantifier) = match formula.kind() {
            CoreFormulaKind::Window(window) => {
                let right = match window.quantifier {
                    Quantifier::Exists => window.operand.clone(),
                    Quantifier::ForAll => window.operand.not(),
                };
                let search = Search::anywhere(window.direction, right);
                (search, window.quantifier)
            }
            CoreFormulaKind::Until(until) => {
                let search = Search {
                    direction: until.direction,
                    left: Some(until.left.clone()),
                    right: until.right.clone(),
                };
                (search, Quantifier::Exists)
            }
            _ => return None,
        };

        Some(Self {
            search,
            interval: formula.interval()?.clone(),
            quantifier,
        })
    }

    /// How many ticks from now a witness may lie. A bound below zero acts as a closed zero.
    pub fn reach(&self, tick: Tick, arguments: &[f64]) -> Interval<i64> {
        let Interval { low, high, open } = &self.interval;
        let [low, high] = [low, high].map(|bound| tick.count(bound.value(arguments)));
        Interval {
            low: low.max(0),
            high,
            open: Openness {
                low: open.low && low >= 0,
                high: open.high,
            },
        }
    }

    /// What the search's answer is multiplied by.
    pub fn sign(&self) -> f64 {
        match self.quantifier {
            Quantifier::Exists => 1.0,
            Quantifier::ForAll => -1.0,
        }
    }
}

impl Search {
    pub fn anywhere(direction: Direction, right: CoreFormula) -> Self {
        Self {
            direction,
            left: None,
            right,
        }
    }

    /// The search for a moment at which its left side fails.
    pub fn lapse(&self) -> Option<Self> {
        Some(Self::anywhere(self.direction, self.left.as_ref()?.not()))
    }

    pub fn mentions(&self, argument: usize) -> bool {
        let mut sides = self.left.iter().chain([&self.right]);
        sides.any(|side| side.mentions(argument))
    }

    pub fn within(self, interval: Interval<CoreTerm>) -> CoreFormula {
        let span = self.right.span();
        let kind = match self.left {
            Some(left) => CoreFormulaKind::Until(Until {
                direction: self.direction,
                interval,
                left,
                right: self.right,
            }),
            None => CoreFormulaKind::Window(Window {
                quantifier: Quantifier::Exists,
                direction: self.direction,
                interval,
                operand: self.right,
            }),
        };
        CoreFormula::new(kind, span)
    }
}

/// The part of an interval that lies between two ticks.
pub fn clipped(interval: &Interval<i64>, first: i64, last: i64) -> Interval<i64> {
    Interval {
        low: interval.low.max(first),
        high: interval.high.min(last),
        open: Openness {
            low: interval.open.low && interval.low >= first,
            high: interval.open.high && interval.high <= last,
        },
    }
}

pub fn is_empty(interval: &Interval<i64>) -> bool {
    interval.high - interval.low < i64::from(interval.open.low || interval.open.high)
}
