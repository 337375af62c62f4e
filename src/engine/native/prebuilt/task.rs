//! Picks a kernel for a node, and keeps what that needs in a form that is quick to read.

use super::scan::Condition;
use super::terms::{Compiler, Term};
use super::view::Bounds;
use crate::engine::operators::{Operator, Reach};
use crate::engine::plan::{Application, Gap, Graph, Id, Node, Shape};
use crate::ir::Sense;
use crate::logic::{Direction, Function};

pub struct Task {
    pub(super) sense: Sense,
    pub(super) kind: Kind,
    /// Whether it gives the same on all traces with the same ends and tick, as a cut does.
    pub needs_only_span: bool,
}

pub(super) enum Kind {
    Constant,
    Pulse(Bounds),
    Scan(Condition),
    Sample(Term),
    Merge([Id; 2]),
    Window(Bounds, Id),
    WindowOnVerdicts(Bounds, Id),
    WindowOnTerm(Bounds, Term),
    Until(Direction, [Id; 2]),
    /// With the bounds of a pulse, it is right only from where that starts.
    UntilOnTerms(Direction, [Term; 2], Option<Bounds>),
    /// A signal, and then the demand.
    Reduce([Id; 2]),
    ReduceUnderFewPieces([Id; 2]),
    ReduceTerm(Term, Id),
    Gap(Gap, [Id; 2]),
}

impl Task {
    /// `None` for a node that is left to generated code, and for thinned samples, which their window makes.
    pub fn of(graph: &Graph, id: Id, compile: Compiler) -> Option<Self> {
        if graph.shape(id) == Shape::Linear {
            return None;
        }

        let task = match &graph[id] {
            Node::Constant(sense) => Self::new(*sense, Kind::Constant),
            Node::Pulse(sense, reach) => Self::new(*sense, Kind::Pulse(Bounds::of(reach))),
            Node::Scan(condition) => {
                Self::new(Sense::Max, Kind::Scan(Condition::of(condition, compile)))
            }
            Node::Sample(term, None) => {
                Self::new(Sense::Max, Kind::Sample(Term::of(term, compile)))
            }
            Node::Apply(application) => Self::application(graph, application, compile),
            Node::Reduce {
                sense,
                input,
                demand,
            } => Self::new(*sense, reduction(graph, *input, *demand, compile)),
            Node::Gap {
                gap,
                source,
                target,
            } => Self::new(gap.sense, Kind::Gap(*gap, [*source, *target])),
            _ => return None,
        };
        Some(Self {
            needs_only_span: !graph.reads_samples(id) && graph.arguments(id).is_empty(),
            ..task
        })
    }

    /// Lets it leave out what lies before a pulse, if it can.
    pub fn narrow_to(&mut self, pulse: &Reach) {
        if let Kind::UntilOnTerms(Direction::Future, _, wanted) = &mut self.kind {
            *wanted = Some(Bounds::of(pulse));
        }
    }

    fn new(sense: Sense, kind: Kind) -> Self {
        Self {
            sense,
            kind,
            needs_only_span: false,
        }
    }

    fn application(graph: &Graph, application: &Application, compile: Compiler) -> Self {
        let first = application.inputs[0];
        let last = application.inputs[application.inputs.len() - 1];

        match (
            application.operator,
            graph.as_term(first).zip(graph.as_term(last)),
        ) {
            (Operator::Merge(sense), None) => Self::new(sense, Kind::Merge([first, last])),
            (Operator::Merge(sense), Some((left, right))) => {
                let merged = match sense {
                    Sense::Max => left.binary(Function::Max, right),
                    Sense::Min => left.binary(Function::Min, right),
                };
                Self::new(sense, Kind::Sample(Term::of(&merged, compile)))
            }

            (Operator::Until(sense, direction), None) => {
                Self::new(sense, Kind::Until(direction, [first, last]))
            }
            (Operator::Until(sense, direction), Some((p, q))) => {
                let sides = [p, q].map(|side| Term::of(side, compile));
                Self::new(sense, Kind::UntilOnTerms(direction, sides, None))
            }

            (Operator::Window(sense), _) => {
                let bounds = Bounds::of(application.reach.as_ref().expect("a window has a reach"));
                let kind = match &graph[first] {
                    Node::Sample(term, Some(_)) => {
                        Kind::WindowOnTerm(bounds, Term::of(term, compile))
                    }
                    _ if graph.is_boolean(first) => Kind::WindowOnVerdicts(bounds, first),
                    _ => Kind::Window(bounds, first),
                };
                Self::new(sense, kind)
            }
        }
    }
}

fn reduction(graph: &Graph, input: Id, demand: Id, compile: Compiler) -> Kind {
    match graph.as_term(input) {
        Some(term) => Kind::ReduceTerm(Term::of(term, compile), demand),
        // A Boolean signal has few pieces, and a real one may have a piece for each sample.
        None if graph.is_boolean(demand) && !graph.is_boolean(input) => {
            Kind::ReduceUnderFewPieces([input, demand])
        }
        None => Kind::Reduce([input, demand]),
    }
}
