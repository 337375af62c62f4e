//! Short ways to build terms and formulas, the same at both stages.
//!
//! A new node takes the span of its first operand.

use super::function::Function;
use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind};
use super::operators::{Choice, Direction, Interval, Literal, Quantifier, Relation, Until, Window};
use super::spatial::Spatial;
use super::written::{Formula, FormulaKind, Term, TermKind};
use crate::base::diagnostic::{Diagnostic, Result, Span};

macro_rules! constructors {
    ($Term:ident of $TermKind:ident, $Formula:ident of $FormulaKind:ident) => {
        impl $Term {
            pub fn number(value: f64, span: Span) -> Self {
                Self::new($TermKind::Number(Literal(value)), span)
            }

            pub fn parameter(index: usize, span: Span) -> Self {
                Self::new($TermKind::Parameter(index), span)
            }

            pub fn literal(&self) -> Option<f64> {
                match self.kind() {
                    $TermKind::Number(Literal(value)) => Some(*value),
                    _ => None,
                }
            }

            pub fn unary(&self, function: Function) -> Self {
                Self::new($TermKind::Unary(function, self.clone()), self.span())
            }

            pub fn binary(&self, function: Function, right: &Self) -> Self {
                let kind = $TermKind::Binary(function, self.clone(), right.clone());
                Self::new(kind, self.span())
            }

            pub fn choice(condition: &$Formula, then: &Self, otherwise: &Self) -> Self {
                let choice = Choice {
                    condition: condition.clone(),
                    then: then.clone(),
                    otherwise: otherwise.clone(),
                };
                Self::new($TermKind::If(choice), then.span())
            }

            pub fn flag(&self) -> $Formula {
                $Formula::new($FormulaKind::Flag(self.clone()), self.span())
            }

            pub fn compare(&self, relation: Relation, right: &Self) -> $Formula {
                let kind = $FormulaKind::Compare(relation, self.clone(), right.clone());
                $Formula::new(kind, self.span())
            }
        }

        impl $Formula {
            pub fn truth(holds: bool, span: Span) -> Self {
                Self::new($FormulaKind::Truth(holds), span)
            }

            pub fn not(&self) -> Self {
                Self::new($FormulaKind::Not(self.clone()), self.span())
            }

            pub fn and(&self, right: &Self) -> Self {
                Self::new($FormulaKind::And(self.clone(), right.clone()), self.span())
            }

            pub fn or(&self, right: &Self) -> Self {
                Self::new($FormulaKind::Or(self.clone(), right.clone()), self.span())
            }

            /// `F` or `G` of this formula.
            pub fn within(&self, quantifier: Quantifier, interval: Interval<$Term>) -> Self {
                let window = Window {
                    quantifier,
                    direction: Direction::Future,
                    interval,
                    operand: self.clone(),
                };
                Self::new($FormulaKind::Window(window), self.span())
            }

            /// The interval of a window or an until.
            pub fn interval(&self) -> Option<&Interval<$Term>> {
                match self.kind() {
                    $FormulaKind::Window(Window { interval, .. })
                    | $FormulaKind::Until(Until { interval, .. }) => Some(interval),
                    _ => None,
                }
            }

            pub fn as_spatial(&self) -> Option<&Spatial<$Term, Self>> {
                match self.kind() {
                    $FormulaKind::Spatial(spatial) => Some(spatial),
                    _ => None,
                }
            }

            /// Whether this is `F`, `G` or `U`.
            pub fn is_future(&self) -> bool {
                match self.kind() {
                    $FormulaKind::Window(Window { direction, .. })
                    | $FormulaKind::Until(Until { direction, .. }) => {
                        *direction == Direction::Future
                    }
                    _ => false,
                }
            }

            pub fn is_bounded_future(&self) -> bool {
                let Some(interval) = self.interval().filter(|_| self.is_future()) else {
                    return false;
                };
                interval.high.has_parameter() || interval.high.decimal_value(&[]) != f64::INFINITY
            }
        }
    };
}

constructors!(Term of TermKind, Formula of FormulaKind);
constructors!(CoreTerm of CoreTermKind, CoreFormula of CoreFormulaKind);

impl Formula {
    /// Its spatial operators, outermost first.
    pub fn spatial_parts(&self) -> Vec<&Self> {
        if !self.is_spatial() {
            return Vec::new();
        }
        self.find_formulas(|part| part.as_spatial().is_some())
    }

    /// Refuses a spatial operator, where there are no other places to look at. `reason` ends the message.
    pub fn refuse_spatial(&self, reason: &str, hint: &str) -> Result<()> {
        let Some(part) = self.spatial_parts().first().copied() else {
            return Ok(());
        };

        let word = part.as_spatial().map_or("", |it| it.operator.word());
        let message = format!("`{word}` is a spatial operator, {reason}");
        Err(Diagnostic::error(part.span(), message).hint(hint))
    }
}

impl CoreFormula {
    /// A comparison's `left - right`.
    pub fn margin(&self) -> Option<CoreTerm> {
        match self.kind() {
            CoreFormulaKind::Compare(_, left, right) => {
                Some(left.binary(Function::Subtract, right))
            }
            _ => None,
        }
    }
}
