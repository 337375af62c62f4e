//! What each term is made of.
//!
//! Sums and held multiples of lines are exact at any rows, so they are computed inside whichever step
//! reads them. Every other operator of a linear term has rows of its own, and so is a step.

use super::cell::Source;
use super::condition::ALWAYS;
use super::pipeline::{NodeId, Pipeline};
use super::pointwise::Expression;
use super::step::Step;
use crate::engine::export::values::timeless;
use crate::engine::plan::Shape;
use crate::ir::Sense;
use crate::logic::{
    CoreTerm, CoreTermKind, Formula, FormulaKind, Function, Relation, Statistic, Term, TermKind,
};

impl Pipeline {
    /// The node that an engine reads for an input of a core. It has a row at time 0, and a linear
    /// input shares it with its companion.
    pub fn input(&mut self, input: &Term) -> NodeId {
        if let Some(source) = self.input_source(input) {
            return self.source(source);
        }

        match input.kind() {
            TermKind::Approached(term) => self.input(term),
            TermKind::Gaps(term) => {
                let operand = self.term(term);
                self.step(Step::Gaps, Shape::Held, vec![operand])
            }
            _ => {
                let id = self.term(input);
                self.started(id)
            }
        }
    }

    /// The source of an input that can be read off each row's cells.
    pub fn input_source(&self, input: &Term) -> Option<Source> {
        match input.kind() {
            TermKind::Approached(term) => self.input_source(term),
            TermKind::Gaps(term) => match term.kind() {
                // An `age` is known from its signal's first sample on.
                TermKind::Age(term) => self.signal(term).map(Source::Lateness),
                _ if self.cells.max_gap() == Some(f64::INFINITY) => {
                    self.signal(term).map(Source::Lateness)
                }
                _ => self.signal(term).map(Source::Gaps),
            },
            // Where a held signal is unknown its gaps say so, and any value will do.
            _ => {
                let signal = self.signal(input)?;
                (!input.is_linear() || !self.is_sparse(signal)).then_some(Source::Column(signal))
            }
        }
    }

    /// The same node for an input that `initial` reads.
    pub fn backfilled(&mut self, input: &Term) -> NodeId {
        let id = self.input(input);
        if self.nodes[id].has_gaps {
            self.then(id, Step::Backfilled)
        } else {
            id
        }
    }

    fn started(&mut self, id: NodeId) -> NodeId {
        if self.nodes[id].may_start_late {
            self.then(id, Step::Spanning)
        } else {
            id
        }
    }

    pub fn term(&mut self, term: &Term) -> NodeId {
        if let Some(id) = self.of_terms.get(term) {
            return *id;
        }

        let id = self.new_term(term);
        self.of_terms.insert(term.clone(), id);
        id
    }

    fn new_term(&mut self, term: &Term) -> NodeId {
        match self.signal(term) {
            Some(signal) if self.is_sparse(signal) => return self.source(Source::Samples(signal)),
            Some(signal) => return self.source(Source::Column(signal)),
            None if !term.has_signal() => return self.source(Source::Constant(timeless(term))),
            None => {}
        }

        match term.kind() {
            TermKind::Time => self.source(Source::Time),
            TermKind::Age(term) => self.source(Source::Age(self.signal(term))),
            TermKind::Shift { term, by } => {
                let operand = self.term(term);
                self.then(operand, Step::Shift(by.clone()))
            }
            TermKind::Deriv(operand) => {
                let step = if operand.is_linear() {
                    Step::Slope
                } else {
                    Step::Quotient
                };
                let operand = self.term(operand);
                self.step(step, Shape::Held, vec![operand])
            }
            TermKind::Moving {
                statistic,
                term,
                width,
            } => self.moving(*statistic, term, width),

            TermKind::Integral(term) => {
                let operand = self.term(term);
                self.in_every_row(Step::Integral, operand)
            }
            TermKind::Duration(condition) => {
                let operand = self.condition(condition);
                self.in_every_row(Step::Duration, operand)
            }
            TermKind::Latch { condition, term } => {
                let operands = vec![self.condition(condition), self.term(term)];
                self.step(Step::Latch, Shape::Held, operands)
            }

            _ if term.is_linear() => self.linear_arithmetic(term),
            _ => self.held_arithmetic(term),
        }
    }

    /// A step whose result is linear, and moves on even while its operand has no rows.
    fn in_every_row(&mut self, step: Step, operand: NodeId) -> NodeId {
        let mut operands = vec![operand];
        if !self.nodes[operand].has_every_row {
            operands.push(self.source(Source::Time));
        }
        self.step(step, Shape::Linear, operands)
    }

    fn moving(&mut self, statistic: Statistic, term: &Term, width: &Term) -> NodeId {
        let operand = self.term(term);
        let width = width.clone();
        match statistic {
            Statistic::Max => self.extreme(Sense::Max, operand, width),
            Statistic::Min => self.extreme(Sense::Min, operand, width),
            Statistic::Lowpass => self.in_every_row(Step::Lowpass(width), operand),
            Statistic::Mean | Statistic::Rms | Statistic::Std => {
                self.then(operand, Step::Mean(statistic, width))
            }
        }
    }

    /// The best of the window's two edges, and of the rows inside it.
    fn extreme(&mut self, sense: Sense, mut operand: NodeId, width: Term) -> NodeId {
        let node = &self.nodes[operand];
        let shape = node.shape;
        if shape == Shape::Held && !node.has_every_row {
            operand = self.then(operand, Step::Spanning);
        }

        let oldest = self.then(operand, Step::Oldest(width.clone()));
        let inside = self.step(Step::BestRow(sense, width), Shape::Held, vec![operand]);
        let edges = self.better(sense, shape, vec![operand, oldest]);
        self.better(sense, shape, vec![edges, inside])
    }

    fn better(&mut self, sense: Sense, shape: Shape, operands: Vec<NodeId>) -> NodeId {
        let [left, right] = [0, 1].map(|input| CoreTerm::input(input, Default::default()));
        let step = match (shape, sense) {
            (Shape::Linear, _) => {
                let sides = [left, right].map(|side| self.expression(side, &operands));
                Step::Better(sense, sides)
            }
            (Shape::Held, Sense::Max) => {
                Step::Pointwise(self.expression(left.binary(Function::Max, &right), &operands))
            }
            (Shape::Held, Sense::Min) => {
                Step::Pointwise(self.expression(left.binary(Function::Min, &right), &operands))
            }
        };
        self.step(step, shape, operands)
    }

    /// It has a row wherever a term in it has one, even under `initial` or `final`.
    fn held_arithmetic(&mut self, term: &Term) -> NodeId {
        let lowered = term.lower();
        let mut operands: Vec<NodeId> = lowered.inputs.iter().map(|it| self.term(it)).collect();
        let term = self.with_ends_read(&lowered.term, None, &mut operands);

        let step = Step::Pointwise(self.expression(term, &operands));
        self.step(step, Shape::Held, operands)
    }

    /// Gives each input under `initial` or `final` an operand of its own. `end` is the step of the
    /// nearest such operator around the term.
    fn with_ends_read(
        &mut self,
        term: &CoreTerm,
        end: Option<&Step>,
        operands: &mut Vec<NodeId>,
    ) -> CoreTerm {
        term.replace_terms(|part| match part.kind() {
            CoreTermKind::Initial(inner) => {
                Some(self.with_ends_read(inner, Some(&Step::Initial), operands))
            }
            CoreTermKind::Final(inner) => {
                Some(self.with_ends_read(inner, Some(&Step::Final), operands))
            }
            CoreTermKind::Input(input) => {
                let id = self.step(end?.clone(), Shape::Held, vec![operands[*input]]);
                Some(read(id, operands))
            }
            _ => None,
        })
    }

    fn linear_arithmetic(&mut self, term: &Term) -> NodeId {
        let mut operands = Vec::new();
        let step = match term.kind() {
            TermKind::Unary(Function::Abs, operand) => {
                Step::Magnitude(self.inlined(operand, &mut operands))
            }
            TermKind::Binary(Function::Max, left, right) => {
                let sides = [left, right].map(|side| self.inlined(side, &mut operands));
                Step::Better(Sense::Max, sides)
            }
            TermKind::Binary(Function::Min, left, right) => {
                let sides = [left, right].map(|side| self.inlined(side, &mut operands));
                Step::Better(Sense::Min, sides)
            }
            TermKind::If(choice) => {
                let condition = self.condition(&choice.condition);
                operands.push(self.then(condition, Step::Indicator));
                let branches = choice.guarded_branches();
                Step::Choice(branches.map(|branch| self.inlined(&branch, &mut operands)))
            }
            _ => {
                let term = self.applied(term, &mut operands);
                Step::Pointwise(self.expression(term, &operands))
            }
        };
        self.step(step, Shape::Linear, operands)
    }

    /// A term for a step to compute, on a list of operands that grows as needed.
    fn inlined(&mut self, term: &Term, operands: &mut Vec<NodeId>) -> Expression {
        let term = self.operand(term, operands);
        self.expression(term, operands)
    }

    fn operand(&mut self, term: &Term, operands: &mut Vec<NodeId>) -> CoreTerm {
        let id = match term.kind() {
            _ if !term.has_signal() => return timeless(term),
            _ if is_affine(term) => return self.applied(term, operands),
            TermKind::Initial(inner) | TermKind::Final(inner) => {
                let step = match term.kind() {
                    TermKind::Initial(_) => Step::Initial,
                    _ => Step::Final,
                };
                let inner = self.term(inner);
                self.step(step, Shape::Held, vec![inner])
            }
            _ => self.term(term),
        };
        read(id, operands)
    }

    /// The outermost function of a term, on its operands.
    fn applied(&mut self, term: &Term, operands: &mut Vec<NodeId>) -> CoreTerm {
        match term.kind() {
            TermKind::Unary(function, inner) => self.operand(inner, operands).unary(*function),
            TermKind::Binary(function, left, right) => {
                let left = self.operand(left, operands);
                left.binary(*function, &self.operand(right, operands))
            }
            _ => unreachable!("every other linear term has a step of its own"),
        }
    }

    fn expression(&self, term: CoreTerm, operands: &[NodeId]) -> Expression {
        let mut gapped = Vec::new();
        for leaf in term.find_terms(|it| matches!(it.kind(), CoreTermKind::Input(_))) {
            if let CoreTermKind::Input(input) = *leaf.kind()
                && self.nodes[operands[input]].has_gaps
            {
                gapped.push(input);
            }
        }
        Expression { term, gapped }
    }

    /// Its rows are those that `condition` describes, from time 0.
    fn condition(&mut self, condition: &Formula) -> NodeId {
        let zero = Term::number(0.0, condition.span());
        match condition.kind() {
            FormulaKind::Truth(holds) => {
                let value = if *holds { ALWAYS } else { 0.0 };
                self.source(Source::Constant(CoreTerm::number(value, zero.span())))
            }
            FormulaKind::Flag(term) => self.condition(&term.compare(Relation::Equal, &zero).not()),
            FormulaKind::Compare(relation, left, right) => self.comparison(*relation, left, right),

            FormulaKind::Not(operand) => {
                let operands = vec![self.condition(operand)];
                let always = CoreTerm::number(ALWAYS, zero.span());
                let term = always.binary(Function::Subtract, &CoreTerm::input(0, zero.span()));
                let step = Step::Pointwise(self.expression(term, &operands));
                self.step(step, Shape::Held, operands)
            }
            FormulaKind::And(left, right) => self.connective(Sense::Min, left, right),
            FormulaKind::Or(left, right) => self.connective(Sense::Max, left, right),
            FormulaKind::Implies(left, right) => self.connective(Sense::Max, &left.not(), right),
            FormulaKind::Rise(operand) => {
                let operand = self.condition(operand);
                self.then(operand, Step::Rise)
            }
            FormulaKind::Whole(operand) | FormulaKind::Clipped(operand) => self.condition(operand),

            FormulaKind::Parameter(_)
            | FormulaKind::Window(_)
            | FormulaKind::Until(_)
            | FormulaKind::Spatial(_) => {
                unreachable!("checking refuses these in a condition")
            }
        }
    }

    fn comparison(&mut self, relation: Relation, left: &Term, right: &Term) -> NodeId {
        let difference = left.binary(Function::Subtract, right);
        let mut operands = Vec::new();
        let term = self.applied(&difference, &mut operands);
        // Numbers alone still need a row to be compared in.
        if operands.is_empty() {
            operands.push(self.source(Source::Constant(term.clone())));
        }

        let margin = self.expression(term, &operands);
        let shape = Shape::linear_if(difference.is_linear());
        let id = self.step(
            Step::Comparison(relation, margin, shape),
            Shape::Held,
            operands,
        );
        self.started(id)
    }

    fn connective(&mut self, sense: Sense, left: &Formula, right: &Formula) -> NodeId {
        let operands = vec![self.condition(left), self.condition(right)];
        self.step(Step::Connective(sense), Shape::Held, operands)
    }
}

/// Whether its outermost function keeps its operands' lines straight.
fn is_affine(term: &Term) -> bool {
    let keeps_lines = match term.kind() {
        TermKind::Unary(function, _) => *function == Function::Negate,
        TermKind::Binary(Function::Add | Function::Subtract, ..) => true,
        TermKind::Binary(Function::Multiply, left, right) => {
            !left.is_linear() || !right.is_linear()
        }
        TermKind::Binary(Function::Divide, _, divisor) => !divisor.is_linear(),
        _ => false,
    };
    keeps_lines && term.is_linear()
}

/// The input that stands for a node among some operands, to which it is added if it is new.
fn read(id: NodeId, operands: &mut Vec<NodeId>) -> CoreTerm {
    let place = operands.iter().position(|operand| *operand == id);
    if place.is_none() {
        operands.push(id);
    }
    CoreTerm::input(place.unwrap_or(operands.len() - 1), Default::default())
}
