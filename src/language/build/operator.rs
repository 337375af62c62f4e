//! The operators of the logic, as a script writes them.

use super::errors::WELL_TYPED;
use super::{formulas, terms};
use crate::base::diagnostic::{Result, Span};
use crate::language::syntax::ast::Connective;
use crate::language::value::Value::{self, Formula, Term};
use crate::logic::{
    self, Choice, Direction, FormulaKind, Function, Interval, Openness, Quantifier, Spatial,
    SpatialOperator, Statistic, TermKind, Until, Weak, WeakOperator, Window,
};

#[derive(Clone, Copy)]
pub enum Operator {
    Function(Function),
    If,
    /// Operands: the level, the level of half the effect, and the coefficient.
    Hill,
    Shift,
    Deriv,
    Moving(Statistic),
    Integral,
    Duration,
    Latch,
    Age,
    Initial,
    Final,

    Not,
    Connect(Connective),
    /// Operands: the two bounds and a formula.
    Window(Quantifier, Direction, Openness),
    /// Operands: the two bounds and two formulas.
    Until(Direction, Openness),
    /// The same.
    Weak(WeakOperator, Openness),
    /// Operands: the two bounds and its sides.
    Spatial(SpatialOperator, Openness),
    Rise,
    Fall,
    Whole,
    Clipped,
}

impl Operator {
    pub(super) fn apply(self, operands: &[Value], span: Span) -> Result<Value> {
        if let (Self::Function(Function::Negate), [Value::Term(term)]) = (self, operands) {
            Ok(terms::negate(term, span).into())
        } else if let Some(kind) = self.term(operands) {
            Ok(terms::validated(kind, span)?.into())
        } else {
            Ok(self.formula(operands, span).expect(WELL_TYPED).into())
        }
    }

    fn term(self, operands: &[Value]) -> Option<TermKind> {
        Some(match (self, operands) {
            (Self::Function(function), [Term(x)]) => TermKind::Unary(function, x.clone()),
            (Self::Function(function), [Term(x), Term(y)]) => {
                TermKind::Binary(function, x.clone(), y.clone())
            }
            // In this form no power overflows, and a level of 0 gives 0.
            (Self::Hill, [Term(x), Term(k), Term(n)]) => {
                let one = logic::Term::number(1.0, x.span());
                let odds = k.binary(Function::Divide, x).binary(Function::Power, n);
                TermKind::Binary(
                    Function::Divide,
                    one.clone(),
                    one.binary(Function::Add, &odds),
                )
            }
            (Self::If, [Formula(condition), Term(then), Term(otherwise)]) => TermKind::If(Choice {
                condition: condition.clone(),
                then: then.clone(),
                otherwise: otherwise.clone(),
            }),

            (Self::Shift, [Term(x), Term(by)]) => TermKind::Shift {
                term: x.clone(),
                by: by.clone(),
            },
            (Self::Moving(statistic), [Term(x), Term(width)]) => TermKind::Moving {
                statistic,
                term: x.clone(),
                width: width.clone(),
            },
            (Self::Age, [Term(x)]) => TermKind::Age(x.clone()),
            (Self::Integral, [Term(x)]) => TermKind::Integral(x.clone()),
            (Self::Duration, [Formula(p)]) => TermKind::Duration(p.clone()),
            (Self::Latch, [Formula(p), Term(x)]) => TermKind::Latch {
                condition: p.clone(),
                term: x.clone(),
            },
            (Self::Deriv, [Term(x)]) => TermKind::Deriv(x.clone()),
            (Self::Initial, [Term(x)]) => TermKind::Initial(x.clone()),
            (Self::Final, [Term(x)]) => TermKind::Final(x.clone()),
            _ => return None,
        })
    }

    fn formula(self, operands: &[Value], span: Span) -> Option<logic::Formula> {
        let kind = match (self, operands) {
            (Self::Connect(connective), [Formula(p), Formula(q)]) => {
                return Some(formulas::connect(connective, p, q, span));
            }
            (Self::Not, [Formula(p)]) => FormulaKind::Not(p.clone()),
            (Self::Rise, [Formula(p)]) => FormulaKind::Rise(p.clone()),
            // The logic needs only one kind of edge.
            (Self::Fall, [Formula(p)]) => FormulaKind::Rise(p.not()),
            (Self::Whole, [Formula(p)]) => FormulaKind::Whole(p.clone()),
            (Self::Clipped, [Formula(p)]) => FormulaKind::Clipped(p.clone()),

            (Self::Window(quantifier, direction, open), [Term(low), Term(high), Formula(p)]) => {
                FormulaKind::Window(Window {
                    quantifier,
                    direction,
                    interval: interval(low, high, open),
                    operand: p.clone(),
                })
            }
            (
                Self::Weak(operator, open),
                [Term(low), Term(high), Formula(left), Formula(right)],
            ) => {
                let weak = Weak {
                    operator,
                    interval: &interval(low, high, open),
                    left,
                    right,
                };
                return Some(weak.formula(span));
            }
            (Self::Until(direction, open), [Term(low), Term(high), Formula(p), Formula(q)]) => {
                FormulaKind::Until(Until {
                    direction,
                    interval: interval(low, high, open),
                    left: p.clone(),
                    right: q.clone(),
                })
            }
            (Self::Spatial(operator, open), [Term(low), Term(high), sides @ ..]) => {
                FormulaKind::Spatial(Spatial {
                    operator,
                    distances: interval(low, high, open),
                    sides: sides.iter().map(as_formula).collect::<Option<_>>()?,
                })
            }
            _ => return None,
        };
        Some(logic::Formula::new(kind, span))
    }
}

fn as_formula(value: &Value) -> Option<logic::Formula> {
    match value {
        Formula(formula) => Some(formula.clone()),
        _ => None,
    }
}

fn interval(low: &logic::Term, high: &logic::Term, open: Openness) -> Interval<logic::Term> {
    Interval {
        low: low.clone(),
        high: high.clone(),
        open,
    }
}
