//! Terms and conditions as straight-line code, for one sample or for a vector of two.

use std::collections::HashMap;

use super::builder::{Bool, Code, Float, Int};
use super::frame::{FrameRef, field};
use super::link::Callee;
use super::plan::Sense;
use crate::logic::{Expr, Function, Op, Relation};

/// The terms of one kernel, with the parts that are the same at every sample computed up front.
pub struct Terms<'a> {
    frame: FrameRef<'a>,
    fixed: HashMap<Expr, Float<'a>>,
}

/// Terms at one row, or at two.
pub struct Row<'t, 'a> {
    terms: &'t Terms<'a>,
    row: Int<'a>,
    ahead: i32,
    vector: bool,
    known: HashMap<Expr, Float<'a>>,
}

fn varies(expr: &Expr) -> bool {
    match expr.op() {
        Op::Input(_) => true,
        Op::Initial | Op::Final => false,
        _ => expr.has_signal() && expr.operands().iter().any(varies),
    }
}

impl<'a> Terms<'a> {
    pub fn new(frame: FrameRef<'a>, roots: &[&Expr]) -> Self {
        let mut terms = Self {
            frame,
            fixed: HashMap::new(),
        };
        roots.iter().for_each(|root| terms.hoist(root));
        terms
    }

    /// Terms with no frame, so every leaf that they meet must have been bound.
    pub fn unbound(code: &'a Code<'a>) -> Self {
        Self {
            frame: FrameRef {
                code,
                address: code.int(0),
            },
            fixed: HashMap::new(),
        }
    }

    pub fn bind(&mut self, term: &Expr, value: Float<'a>) {
        self.fixed.insert(term.clone(), value);
    }

    fn hoist(&mut self, expr: &Expr) {
        let is_condition = matches!(
            expr.op(),
            Op::Truth(_) | Op::Flag | Op::Compare(_) | Op::Not | Op::And | Op::Or
        );
        if is_condition || varies(expr) {
            expr.operands()
                .iter()
                .for_each(|operand| self.hoist(operand));
        } else if !self.fixed.contains_key(expr) {
            let value = self.one(self.frame.code.int(0)).term(expr);
            self.fixed.insert(expr.clone(), value);
        }
    }

    pub fn one(&self, row: Int<'a>) -> Row<'_, 'a> {
        Row {
            terms: self,
            row,
            ahead: 0,
            vector: false,
            known: HashMap::new(),
        }
    }

    /// The rows `row + ahead` and the one after it.
    pub fn two(&self, row: Int<'a>, ahead: i32) -> Row<'_, 'a> {
        Row {
            ahead,
            vector: true,
            ..self.one(row)
        }
    }
}

impl<'a> Row<'_, 'a> {
    fn widened(&self, value: Float<'a>) -> Float<'a> {
        if self.vector { value.splat() } else { value }
    }

    fn zero(&self) -> Float<'a> {
        self.widened(self.terms.frame.code.float(0.0))
    }

    pub fn term(&mut self, term: &Expr) -> Float<'a> {
        if let Some(fixed) = self.terms.fixed.get(term) {
            return self.widened(*fixed);
        }
        if let Some(known) = self.known.get(term) {
            return *known;
        }
        let frame = self.terms.frame;
        let value = match *term.op() {
            Op::Parameter(index, _) => self.widened(frame.argument(index)),
            Op::Input(index) => {
                let address = frame
                    .get(field!(Frame.columns))
                    .load_fixed(8 * index as i32)
                    + (self.row << 3);
                if self.vector {
                    address.load_vector(8 * self.ahead)
                } else {
                    address.load_float(0)
                }
            }
            Op::Initial => self.widened(self.terms.one(frame.code.int(0)).term(&term[0])),
            Op::Final => self.widened(
                self.terms
                    .one(frame.get(field!(Frame.rows)) - 1)
                    .term(&term[0]),
            ),
            Op::If => self
                .condition(&term[0])
                .choose(self.term(&term[1]), self.term(&term[2])),
            Op::Function(function) => {
                let operands: Vec<Float> = term.operands().iter().map(|it| self.term(it)).collect();
                arithmetic(frame.code, function, term, &operands)
            }
            _ => self.widened(frame.code.float(term.value(&[]))),
        };
        self.known.insert(term.clone(), value);
        value
    }

    /// Like `term`, which lets `min`, `max`, `^` and conditions drop a NaN, but keeping it.
    pub fn term_or_nan(&mut self, term: &Expr) -> Float<'a> {
        let (value, nan) = (self.term(term), self.terms.frame.code.float(f64::NAN));
        self.drops_nan(term)
            .map_or(value, |dropped| dropped.choose(nan, value))
    }

    /// `None` is never.
    fn drops_nan(&mut self, expr: &Expr) -> Option<Bool<'a>> {
        if self.terms.fixed.contains_key(expr) {
            return None;
        }
        let inner: Vec<_> = expr
            .operands()
            .iter()
            .map(|operand| self.drops_nan(operand))
            .collect();
        let mut causes: Vec<Bool> = inner.iter().flatten().copied().collect();
        match expr.op() {
            Op::If if inner[1].or(inner[2]).is_some() => {
                let [then, otherwise] =
                    [1, 2].map(|branch| inner[branch].unwrap_or(self.zero().is_nan()));
                causes = inner[0]
                    .into_iter()
                    .chain([self.condition(&expr[0]).choose(then, otherwise)])
                    .collect();
            }
            Op::Function(Function::Min | Function::Max | Function::Power)
            | Op::Compare(_)
            | Op::Flag => causes.extend(
                expr.operands()
                    .iter()
                    .map(|operand| self.term(operand).is_nan()),
            ),
            _ => {}
        }
        causes.into_iter().reduce(|a, b| a | b)
    }

    pub fn condition(&mut self, condition: &Expr) -> Bool<'a> {
        match *condition.op() {
            Op::Compare(relation) => self.compare(relation, condition),
            Op::Not => self.condition(&condition[0]).negated(),
            Op::And => self.condition(&condition[0]) & self.condition(&condition[1]),
            Op::Or => self.condition(&condition[0]) | self.condition(&condition[1]),
            Op::Flag => self.term(&condition[0]).ne(self.zero()),
            Op::Truth(true) => self.zero().le(self.zero()),
            _ => self.zero().lt(self.zero()),
        }
    }

    fn compare(&mut self, relation: Relation, comparison: &Expr) -> Bool<'a> {
        let (left, right) = (self.term(&comparison[0]), self.term(&comparison[1]));
        match relation {
            Relation::Greater => right.lt(left),
            Relation::AtLeast => right.le(left),
            Relation::Equal => left.eq(right),
        }
    }
}

/// A term's function of its operands. `min` and `max` drop a NaN on their right.
pub fn arithmetic<'a>(
    code: &'a Code<'a>,
    function: Function,
    term: &Expr,
    operands: &[Float<'a>],
) -> Float<'a> {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match function {
        Function::Add => a + b,
        Function::Subtract => a - b,
        Function::Multiply => a * b,
        Function::Divide => a / b,
        Function::Power if term[1].literal() == Some(2.0) => a * a,
        Function::Min => a.best(b, Sense::Min),
        Function::Max => a.best(b, Sense::Max),
        Function::Negate => a.negated(),
        Function::Abs => a.abs(),
        Function::Floor => a.floor(),
        Function::Sqrt => a.sqrt(),
        Function::Power | Function::Exp | Function::Log | Function::Sin | Function::Cos => {
            let call = |operands: &[Float<'a>]| code.call(Callee::Math(function), operands);
            let lane = |lane: u8| {
                call(
                    &operands
                        .iter()
                        .map(|operand| operand.lane(lane))
                        .collect::<Vec<_>>(),
                )
            };
            if a.is_vector() {
                lane(0).splat().with_lane(1, lane(1))
            } else {
                call(operands)
            }
        }
    }
}
