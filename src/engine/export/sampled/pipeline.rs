//! The sources and steps that compute some terms, each after its operands.

use std::collections::HashMap;

use super::cell::Source;
use super::step::Step;
use crate::engine::export::cells::{Cells, needs_every_sample};
use crate::engine::plan::Shape;
use crate::logic::{Core, Term};

/// An index into `Pipeline::nodes`.
pub type NodeId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    Source(Source),
    Step(Step, Vec<NodeId>),
}

pub struct Node {
    pub origin: Origin,
    pub shape: Shape,
    /// Whether it may be unknown at times.
    pub has_gaps: bool,
    /// Whether its first row may come after time 0.
    pub may_start_late: bool,
    /// Whether it has a row wherever its operands have one, or for a source wherever the trace has.
    pub keeps_rows: bool,
    /// Whether it has a row wherever the trace has one.
    pub has_every_row: bool,
}

impl Node {
    pub fn operands(&self) -> &[NodeId] {
        match &self.origin {
            Origin::Source(_) => &[],
            Origin::Step(_, operands) => operands,
        }
    }
}

/// No two of its nodes are equal.
pub struct Pipeline {
    pub nodes: Vec<Node>,
    pub cells: Cells,
    /// In the order of the caller's arrays.
    signals: Vec<Term>,
    /// For each signal, whether its cells may be empty.
    sparse: Vec<bool>,
    ids: HashMap<Origin, NodeId>,
    /// A term shares its named parts, and taking each use apart anew could take exponential time.
    pub(super) of_terms: HashMap<Term, NodeId>,
}

impl Pipeline {
    /// One with no nodes yet, for the inputs of a core.
    pub fn new(core: &Core, signals: &[Term], cells: Cells) -> Self {
        let sparse = signals
            .iter()
            .map(|it| cells != Cells::Full && needs_every_sample(core, it, cells).is_none());
        Self {
            nodes: Vec::new(),
            cells,
            signals: signals.to_vec(),
            sparse: sparse.collect(),
            ids: HashMap::new(),
            of_terms: HashMap::new(),
        }
    }

    /// The place of a signal among the caller's.
    pub fn signal(&self, term: &Term) -> Option<usize> {
        self.signals.iter().position(|signal| signal == term)
    }

    pub fn is_sparse(&self, signal: usize) -> bool {
        self.sparse[signal]
    }

    pub fn shape_of(&self, source: &Source) -> Shape {
        Shape::linear_if(match *source {
            Source::Column(signal) | Source::Samples(signal) => self.signals[signal].is_linear(),
            Source::Age(_) | Source::Time => true,
            Source::Gaps(_) | Source::Lateness(_) | Source::Constant(_) => false,
        })
    }

    pub fn source(&mut self, source: Source) -> NodeId {
        let is_sparse = source.signal().is_some_and(|signal| self.sparse[signal]);
        let shape = self.shape_of(&source);

        self.add(Node {
            shape,
            has_gaps: is_sparse && matches!(source, Source::Samples(_) | Source::Age(_)),
            may_start_late: shape == Shape::Held && matches!(source, Source::Samples(_)),
            keeps_rows: source.keeps_rows(),
            has_every_row: source.keeps_rows(),
            origin: Origin::Source(source),
        })
    }

    pub fn step(&mut self, step: Step, shape: Shape, operands: Vec<NodeId>) -> NodeId {
        let read: Vec<&Node> = operands.iter().map(|id| &self.nodes[*id]).collect();
        let reads_gaps = read.iter().any(|it| it.has_gaps);
        let reads_late = read.iter().any(|it| it.may_start_late);

        let has_gaps = match &step {
            Step::Latch => true,
            Step::Initial | Step::Gaps | Step::BestRow(..) => false,
            Step::Pointwise(expression) => !expression.gapped.is_empty(),
            _ => reads_gaps,
        };
        let may_start_late = match step {
            Step::Pointwise(_)
            | Step::Comparison(..)
            | Step::Shift(_)
            | Step::Quotient
            | Step::Initial
            | Step::Final => read.iter().all(|it| it.may_start_late),
            _ => false,
        };
        let keeps_rows = match step {
            Step::Quotient | Step::Mean(..) | Step::Backfilled => !reads_gaps && !reads_late,
            _ => step.keeps_rows(),
        };

        self.add(Node {
            shape,
            has_gaps,
            may_start_late,
            keeps_rows,
            has_every_row: keeps_rows && read.iter().any(|it| it.has_every_row),
            origin: Origin::Step(step, operands),
        })
    }

    /// A step of one operand, whose shape it has too.
    pub fn then(&mut self, operand: NodeId, step: Step) -> NodeId {
        self.step(step, self.nodes[operand].shape, vec![operand])
    }

    fn add(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node.origin.clone()).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
