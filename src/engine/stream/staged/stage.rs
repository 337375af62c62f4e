//! The stages of a stream: each input and each node of its plan, with its fields in the state.

use std::collections::HashMap;

use super::look_ahead::LookAheadState;
use super::recent::Recent;
use super::ring::{Reader, Region, Ring, RoomCheck, all_settled};
use super::since::SinceState;
use super::sloping::SlopingUntil;
use crate::engine::export::layout::{Doubles, Layout};
use crate::engine::export::sampled::{self, Follower, Origin, Previous, Source, Step};
use crate::engine::operators::{Operator, Reach, View};
use crate::engine::plan::{Application, Id, Node, Shape};
use crate::engine::stream::cuts::Beyond;
use crate::engine::stream::failure::Failure;
use crate::engine::stream::graph::Graph;
use crate::engine::stream::inputs::{Atom, AtomState, Operands, Supply};
use crate::engine::stream::position::earliest;
use crate::ir::{Int, Sense};
use crate::logic::{CoreTerm, Direction, Interval, Term};

pub struct Stage<'g> {
    pub work: Work<'g>,
    pub readers: Vec<Reader>,
    pub ring: Ring,
}

impl Stage<'_> {
    /// What it keeps besides its own pieces, if that grows with the rate.
    pub fn side_region(&self) -> Option<Region> {
        match self.work {
            Work::LookAhead(_, fields) => Some(fields.rows),
            Work::SlopingUntil(_, fields) => Some(fields.queue.rows),
            Work::Follow(Following { kept, .. }) => kept,
            _ => None,
        }
    }
}

pub enum Work<'g> {
    /// With the field that holds the ticks of the `max_gap`, if it reads that.
    Read(&'g Source, Option<i32>),
    Follow(Following<'g>),
    Compute(Computation<'g>),

    Constant(Sense),
    Apply(Applying<'g>),
    LookAhead(&'g Interval<CoreTerm>, LookAheadState),
    SlopingUntil(&'g Interval<CoreTerm>, SlopingUntil),
    Since(&'g Interval<CoreTerm>, SinceState),
}

/// A duration, and the field that holds its ticks.
#[derive(Clone, Copy)]
pub struct Length<'g> {
    pub term: &'g Term,
    pub field: i32,
}

/// A step of a term.
pub struct Following<'g> {
    pub step: &'g Step,
    pub follower: Box<dyn Follower>,
    pub length: Option<Length<'g>>,
    /// What a mean keeps for each of its rows.
    pub kept: Option<Region>,
}

pub struct Computation<'g> {
    pub atom: AtomState<'g>,
    /// If it slopes: each of its lines with its last row.
    pub lines: Vec<(CoreTerm, Previous)>,
    /// If it slopes and reads cells: the last value of each.
    pub lasts: Doubles,
    /// Whether it is also taken at the last instant that is settled, which may be no row's.
    pub follows_frontier: bool,
}

pub struct Applying<'g> {
    pub operator: Operator,
    pub sight: Option<Sight<'g>>,
    pub beyond: Beyond,
    /// The fields that hold the operator's memory between calls.
    pub memory: Vec<i32>,
    /// If it slopes: the field that holds the position up to which it has read.
    pub known: Option<i32>,
}

impl Applying<'_> {
    pub fn view<'a>(&self, state: Int<'a>) -> Option<View<'a>> {
        self.sight.map(|sight| View::load(state, sight.fields))
    }
}

/// A reach, and the fields that hold its `View`.
#[derive(Clone, Copy)]
pub struct Sight<'g> {
    pub reach: &'g Reach,
    pub fields: [i32; 4],
}

/// The readers of the subject.
#[derive(Clone, Copy)]
pub struct Body {
    pub verdict: Reader,
    /// `None` if the keys of the verdict have it.
    pub robustness: Option<Reader>,
}

impl Body {
    fn readers(self) -> impl Iterator<Item = Reader> {
        std::iter::once(self.verdict).chain(self.robustness)
    }
}

pub struct Stages<'g> {
    /// In an order in which they can run. The terms come first, so each one's id is the index of
    /// its stage. The atoms follow.
    pub list: Vec<Stage<'g>>,
    first_atom: usize,
    pub body: Body,
    pub recent: Recent,
    /// The field that holds how many verdicts one call has room for.
    pub max_verdicts: i32,
}

impl<'g> Stages<'g> {
    pub fn new(graph: &'g Graph, layout: &mut Layout) -> Self {
        let mut builder = Builder {
            graph,
            layout,
            list: Vec::new(),
            of_nodes: HashMap::new(),
        };

        for node in &graph.pipeline.nodes {
            builder.add_term(node);
        }
        for (atom, operands) in &graph.atoms {
            builder.add_atom(atom, operands);
        }
        for id in &graph.schedule {
            builder.add_node(*id);
        }

        let body = Body {
            verdict: builder.node_reader(graph.body),
            robustness: graph.robustness.map(|id| builder.node_reader(id)),
        };
        Self {
            list: builder.list,
            first_atom: graph.pipeline.nodes.len(),
            body,
            recent: Recent::new(layout),
            max_verdicts: layout.take(1),
        }
    }

    /// The index of the stage of one of `Graph::atoms`.
    pub fn of_atom(&self, atom: usize) -> usize {
        self.first_atom + atom
    }

    /// How far the subject is settled.
    pub fn settled<'a>(&self, state: Int<'a>) -> Int<'a> {
        let readers: Vec<Reader> = self.body.readers().collect();
        all_settled(state, &readers)
    }

    /// The check that a stage leaves what its readers still need.
    pub fn room_check<'a>(
        &self,
        state: Int<'a>,
        stage: usize,
        failure: Failure,
    ) -> Option<RoomCheck<'a>> {
        let readers = self.list.iter().flat_map(|each| &each.readers).copied();
        let readers = readers.chain(self.body.readers());

        let own = readers.filter(|reader| reader.source == stage);
        let cursors: Vec<Int> = own.map(|reader| state.load(reader.cursor)).collect();
        (!cursors.is_empty()).then(|| RoomCheck {
            oldest: earliest(cursors.into_iter()),
            failure,
        })
    }
}

struct Builder<'g, 'l> {
    graph: &'g Graph,
    layout: &'l mut Layout,
    list: Vec<Stage<'g>>,
    /// The index of the stage of each node that has one of its own.
    of_nodes: HashMap<Id, usize>,
}

impl<'g> Builder<'g, '_> {
    fn add_term(&mut self, node: &'g sampled::Node) {
        let work = match &node.origin {
            Origin::Source(source) => {
                Work::Read(source, source.reads_max_gap().then(|| self.layout.take(1)))
            }
            Origin::Step(step, _) => Work::Follow(Following {
                step,
                follower: step.follower(self.layout, node.shape, node.has_gaps),
                length: step.length().map(|term| Length {
                    term,
                    field: self.layout.take(1),
                }),
                kept: step.keeps_window().then(|| Region::new(self.layout)),
            }),
        };

        let readers = node.operands().iter().map(|id| self.reader(*id)).collect();
        self.add(work, readers, node.shape);
    }

    fn add_atom(&mut self, atom: &'g Atom, operands: &'g Operands) {
        let lines = match atom {
            Atom::Condition(_) => Vec::new(),
            Atom::Crossings(line, _) => vec![line.clone()],
            Atom::Lines(term) => term.lines(),
        };
        let keeps_lasts = !lines.is_empty() && matches!(operands.from, Supply::Cells(_));
        let count = operands.indices.len();

        let nodes = &self.graph.pipeline.nodes;
        let has_other_rows = operands.nodes().iter().any(|id| !nodes[*id].has_every_row);
        let computation = Computation {
            atom: AtomState::new(self.layout, atom, operands),
            lasts: Doubles::new(self.layout, if keeps_lasts { count } else { 0 }),
            follows_frontier: !lines.is_empty() && has_other_rows && !operands.is_joined,
            lines: lines
                .into_iter()
                .map(|line| (line, Previous::new(self.layout)))
                .collect(),
        };

        let readers = operands.nodes().iter().map(|id| self.reader(*id)).collect();
        let shape = Shape::linear_if(matches!(atom, Atom::Lines(_)));
        self.add(Work::Compute(computation), readers, shape);
    }

    fn add_node(&mut self, id: Id) {
        let node = self.graph.node(id);
        let shape = self.graph.plan.shape(id);
        let work = match node {
            // The readers of these go to a stage that is there already.
            Node::Scan(_) | Node::Crossings(..) | Node::Negation(_) => return,
            Node::Constant(sense) => Work::Constant(*sense),
            Node::Apply(application) => Work::Apply(self.applying(id, application)),
            Node::Trailing(since) if since.direction == Direction::Past => {
                Work::Since(&since.interval, SinceState::new(self.layout, since.sense))
            }
            Node::Trailing(until) if shape == Shape::Linear => {
                let fields = SlopingUntil::new(self.layout, until.sense);
                Work::SlopingUntil(&until.interval, fields)
            }
            Node::Trailing(until) => {
                let fields = LookAheadState::new(self.layout, until.sense);
                Work::LookAhead(&until.interval, fields)
            }
            _ => unreachable!("no pass for whole traces has run on this plan"),
        };

        let inputs = node.inputs().into_iter();
        let readers = inputs.map(|input| self.node_reader(input)).collect();
        self.of_nodes.insert(id, self.list.len());
        self.add(work, readers, shape);
    }

    fn add(&mut self, work: Work<'g>, readers: Vec<Reader>, shape: Shape) {
        let ring = Ring::new(self.layout, shape);
        self.list.push(Stage {
            work,
            readers,
            ring,
        });
    }

    fn applying(&mut self, id: Id, application: &'g Application) -> Applying<'g> {
        let shape = self.graph.plan.shape(id);
        let operator = application.operator;
        assert!(
            !operator.walks_backward(),
            "a stream has no end to start at"
        );

        let sight = application.reach.as_ref().map(|reach| Sight {
            reach,
            fields: std::array::from_fn(|_| self.layout.take(1)),
        });
        let memory = operator.memory().into_iter();
        Applying {
            operator,
            sight,
            beyond: self.graph.beyond(id),
            memory: memory.map(|_| self.layout.take(1)).collect(),
            known: (shape == Shape::Linear).then(|| self.layout.take(1)),
        }
    }

    fn reader(&mut self, source: usize) -> Reader {
        Reader {
            source,
            ring: self.list[source].ring,
            is_negated: false,
            cursor: self.layout.take(1),
        }
    }

    fn node_reader(&mut self, id: Id) -> Reader {
        match self.graph.plan[id] {
            _ if let Some(leaf) = self.graph.leaves.get(&id) => {
                let source = self.graph.pipeline.nodes.len() + leaf.atom;
                self.reader(source).negated_if(leaf.is_negated)
            }
            Node::Negation(input) => self.node_reader(input).negated_if(true),
            _ => self.reader(self.of_nodes[&id]),
        }
    }
}
