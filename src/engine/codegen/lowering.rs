//! Turns a formula into a signal of the plan, with negation pushed down to the atoms.

use std::collections::HashMap;

use super::plan::{Id, Node, Plan, Reach, Sense, Solved};
use crate::engine::monitor::Question;
use crate::logic::{
    Core, Direction, Expr, Function, Op, Openness, Quantifier, Relation, threshold,
};

/// The signal that answers a question. It gives up on the limit of a parameter that is no threshold.
pub fn lower(plan: &mut Plan, core: &Core, question: Question) -> Option<(Id, Option<Solved>)> {
    let mut lowering = Lowering {
        plan,
        question,
        solved: None,
        known: HashMap::new(),
    };
    Some((lowering.lower(&core.formula, false)?, lowering.solved))
}

struct Lowering<'a> {
    plan: &'a mut Plan,
    question: Question,
    solved: Option<Solved>,
    known: HashMap<(Expr, bool), Id>,
}

impl Lowering<'_> {
    fn lower(&mut self, formula: &Expr, negated: bool) -> Option<Id> {
        if let Some(id) = self.known.get(&(formula.clone(), negated)) {
            return Some(*id);
        }
        let sense = |exists: bool| Sense::Min.flipped_if(exists != negated);
        let id = match *formula.op() {
            Op::Truth(holds) => self.plan.add(Node::Constant(sense(holds))),
            Op::Not => self.lower(&formula[0], !negated)?,
            Op::And | Op::Or => {
                let (a, b) = (
                    self.lower(&formula[0], negated)?,
                    self.lower(&formula[1], negated)?,
                );
                self.plan.merge(sense(*formula.op() == Op::Or), a, b)
            }
            Op::Before => {
                let input = self.lower(&formula[0], negated)?;
                self.plan
                    .window(sense(true), Reach::Adjacent(Direction::Past), input)
            }
            Op::Cut if self.solves_for(&formula[0]) => return None,
            Op::Cut => self.plan.cut(sense(true), &formula[0]),
            Op::Window(quantifier, direction, open) => {
                let (reach, input) = (
                    self.reach(formula, direction, open)?,
                    self.lower(&formula[2], negated)?,
                );
                self.plan
                    .window(sense(quantifier == Quantifier::Exists), reach, input)
            }
            Op::Until(direction, open) => {
                let (p, q) = (
                    self.lower(&formula[2], negated)?,
                    self.lower(&formula[3], negated)?,
                );
                let reach = self.reach(formula, direction, open)?;
                self.plan.until(sense(true), reach, p, q)
            }
            _ => {
                let atom = self.atom(formula, negated)?;
                self.plan.add(atom)
            }
        };
        self.known.insert((formula.clone(), negated), id);
        Some(id)
    }

    fn reach(&self, formula: &Expr, direction: Direction, open: Openness) -> Option<Reach> {
        let (low, high) = (formula[0].clone(), formula[1].clone());
        let solving_for_it = self.solves_for(&low) || self.solves_for(&high);
        (!solving_for_it).then_some(Reach::Interval {
            low,
            high,
            open,
            direction,
        })
    }

    fn solves_for(&self, bound: &Expr) -> bool {
        matches!(self.question, Question::Limit(parameter) if bound.mentions(parameter))
    }

    fn atom(&mut self, atom: &Expr, negated: bool) -> Option<Node> {
        let apply = |function: Function, term: Expr| term.under(Op::Function(function));
        let minus = |a: usize, b: usize| atom[a].join(Op::Function(Function::Subtract), &atom[b]);
        Some(match (self.question, atom.op()) {
            (Question::Robustness | Question::RobustnessOverTime, Op::Compare(Relation::Equal)) => {
                let distance = apply(Function::Abs, minus(0, 1));
                Node::Term(if negated {
                    distance
                } else {
                    apply(Function::Negate, distance)
                })
            }
            (Question::Robustness | Question::RobustnessOverTime, Op::Compare(_)) => {
                Node::Term(if negated { minus(1, 0) } else { minus(0, 1) })
            }
            (Question::Limit(parameter), op) if atom.mentions(parameter) => {
                let Op::Compare(relation @ (Relation::Greater | Relation::AtLeast)) = *op else {
                    return None;
                };
                let threshold = threshold(atom, parameter)?;
                let polarity = if negated {
                    -threshold.slope.signum()
                } else {
                    threshold.slope.signum()
                };
                let (factor, inclusive) = (-polarity, (relation == Relation::AtLeast) != negated);
                let exact = match self.solved {
                    Some(Solved::Threshold { factor: other, .. }) if other != factor => {
                        return None;
                    }
                    Some(Solved::Threshold {
                        inclusive: other,
                        exact,
                        ..
                    }) => exact && other == inclusive,
                    _ => true,
                };
                self.solved = Some(Solved::Threshold {
                    factor,
                    inclusive,
                    exact: exact && threshold.exact,
                });
                Node::Term(match threshold.slope * polarity {
                    1.0 => threshold.rest,
                    -1.0 => apply(Function::Negate, threshold.rest),
                    slope => threshold.rest.join(
                        Op::Function(Function::Divide),
                        &Expr::number(slope, atom.span()),
                    ),
                })
            }
            _ => Node::Scan(if negated {
                atom.under(Op::Not)
            } else {
                atom.clone()
            }),
        })
    }
}
