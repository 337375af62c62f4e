//! The formulas that are one until over conditions on the state, or the negation of one.

use crate::logic::{
    CoreFormula, Direction, Formula, FormulaKind, Interval, Quantifier, Term, TermKind,
};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Model, Setup};

/// `left U[opens, closes] right`
pub struct Reachability {
    left: CoreFormula,
    right: CoreFormula,
    pub opens: f64,
    pub closes: f64,
    /// The verdict of the whole formula where the until holds.
    pub verdict: bool,
}

/// How a state stands with an until.
#[derive(Clone, Copy)]
pub struct Standing {
    left: bool,
    right: bool,
}

impl Reachability {
    pub fn of(model: &Model, formula: &Formula) -> Option<Self> {
        let anything = Formula::truth(true, formula.span());
        match formula.kind() {
            FormulaKind::Not(operand) => Some(Self::of(model, operand)?.negated()),
            FormulaKind::Until(until) if until.direction == Direction::Future => {
                Self::until(model, &until.left, &until.interval, &until.right)
            }
            FormulaKind::Window(window) if window.direction == Direction::Future => {
                let interval = &window.interval;
                match window.quantifier {
                    Quantifier::Exists => Self::until(model, &anything, interval, &window.operand),
                    Quantifier::ForAll => {
                        let failure = window.operand.not();
                        Some(Self::until(model, &anything, interval, &failure)?.negated())
                    }
                }
            }
            _ => None,
        }
    }

    fn until(
        model: &Model,
        left: &Formula,
        interval: &Interval<Term>,
        right: &Formula,
    ) -> Option<Self> {
        Some(Self {
            left: on_state(model, left)?,
            right: on_state(model, right)?,
            opens: interval.low.decimal_value(&[]),
            closes: interval.high.decimal_value(&[]),
            verdict: true,
        })
    }

    fn negated(self) -> Self {
        Self {
            verdict: !self.verdict,
            ..self
        }
    }

    pub fn standing(&self, setup: &Setup, state: &[f64]) -> Standing {
        let valuation = Valuation::of(setup, state);
        Standing {
            left: valuation.holds(&self.left),
            right: valuation.holds(&self.right),
        }
    }

    /// Whether a state settles the verdict whenever it is reached.
    pub fn is_final(&self, setup: &Setup, state: &[f64]) -> bool {
        self.verdict(self.standing(setup, state), 0.0).is_some()
    }

    /// The verdict of the whole formula, if it is settled by being in a state at some time.
    pub fn verdict(&self, standing: Standing, time: f64) -> Option<bool> {
        if standing.right && time >= self.opens {
            Some(self.verdict)
        } else {
            (!standing.left).then_some(!self.verdict)
        }
    }
}

/// A condition over a model's slots, if it reads nothing but the present counts.
fn on_state(model: &Model, condition: &Formula) -> Option<CoreFormula> {
    let of_other_times = condition.find_terms(|term| {
        use TermKind::{Binary, If, Number, Signal, Unary};
        !matches!(
            term.kind(),
            Number(_) | Signal(_) | Unary(..) | Binary(..) | If(_)
        )
    });
    if condition.is_temporal() || !of_other_times.is_empty() {
        return None;
    }

    let core = condition.to_core(|signal| model.value_of(signal));
    let actions = core.find_terms(|term| model.is_action(term));
    actions.is_empty().then(|| core.clone())
}
