//! A plan as columns, taps and gates, if it can be put so.

use std::collections::{BTreeMap, BTreeSet};

use super::fold::{Fold, Side};
use super::rows::Rows;
use crate::engine::export::layout::Layout;
use crate::engine::operators::{Operator, Reach};
use crate::engine::plan::{Application, Id, Node, Trailing};
use crate::engine::stream::cuts::Beyond;
use crate::engine::stream::graph::Graph;
use crate::engine::stream::inputs::{Atom, AtomState, Supply};
use crate::ir::Sense;
use crate::logic::{Direction, Openness};

pub struct Circuit<'g> {
    pub atoms: Vec<Sensor<'g>>,
    /// The nodes that change only with the rows, in an order in which they can run.
    pub rowwise: BTreeSet<Id>,
    /// One for each `since`.
    pub carries: BTreeMap<Id, Carry>,
    pub columns: Vec<Column>,
    pub taps: Vec<Tap>,
    /// For the subject and each node between it and the columns. The subject is the last.
    pub gates: BTreeMap<Id, Gate>,
    /// Those of its temporal operators.
    pub reaches: Vec<Reach>,

    /// The field that holds how many positions the subject is settled behind the end.
    pub lag: i32,
    /// The field that holds the subject's key since a tap last moved.
    pub key: i32,
    pub rows: Rows,
}

/// An atom, and the field that holds its key in the latest row.
pub struct Sensor<'g> {
    pub atom: AtomState<'g>,
    pub latest: i32,
}

/// The field that holds what a `since` comes to at the end of the latest row.
#[derive(Clone, Copy)]
pub struct Carry {
    pub field: i32,
    pub sense: Sense,
}

pub struct Column {
    pub content: Content,
    /// That of the window which reads it.
    pub sense: Sense,
    pub beyond: Beyond,
}

#[derive(Clone, Copy)]
pub enum Content {
    /// One of `Circuit::rowwise`.
    Node(Id),
    /// A `Trailing` that looks back, as the near end of its interval meets it, with the tap on that end.
    Since(Id, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    /// A row is seen from the position at which a tap on this edge reaches it.
    Entering,
    /// It is seen until a tap on this edge leaves it.
    Leaving,
}

pub struct Tap {
    pub reach: Reach,
    pub edge: Edge,
    /// The field that holds its row.
    pub row: i32,
    /// The fields that hold the part of the reach's `View` that moves this edge.
    pub offset: i32,
    pub mask: i32,
}

#[derive(Clone, Copy)]
pub enum Gate {
    Read {
        column: usize,
        tap: usize,
    },
    Fold(Fold),
    /// `inside` while a tap is within the trace, and the bottom of `sense` beyond its end.
    Cut {
        inside: Sense,
        sense: Sense,
        tap: usize,
    },
    Not(Id),
    Merge(Sense, Id, Id),
}

impl<'g> Circuit<'g> {
    /// The ring of rows must come right after the layout, which is left alone if there is no circuit.
    pub fn new(graph: &'g Graph, layout: &mut Layout) -> Option<Self> {
        let reads_cells = graph.atoms.iter().all(|(atom, operands)| {
            matches!(atom, Atom::Condition(_)) && matches!(operands.from, Supply::Cells(_))
        });
        if !graph.may_fuse || !reads_cells {
            return None;
        }

        let mut builder = Builder {
            graph,
            layout: *layout,
            rowwise: BTreeSet::new(),
            carries: BTreeMap::new(),
            columns: Vec::new(),
            taps: Vec::new(),
            gates: BTreeMap::new(),
            reaches: Vec::new(),
        };
        for id in &graph.schedule {
            builder.add_node(*id)?;
        }
        builder.read_now(graph.body);

        *layout = builder.layout;
        let atoms = graph.atoms.iter().map(|(atom, operands)| Sensor {
            atom: AtomState::new(layout, atom, operands),
            latest: layout.take(1),
        });
        Some(Self {
            atoms: atoms.collect(),
            lag: layout.take(1),
            key: layout.take(1),
            rows: Rows::new(layout, builder.columns.len()),
            rowwise: builder.rowwise,
            carries: builder.carries,
            columns: builder.columns,
            taps: builder.taps,
            gates: builder.gates,
            reaches: builder.reaches,
        })
    }

    pub fn folds(&self) -> impl Iterator<Item = Fold> {
        self.gates.values().filter_map(|gate| match gate {
            Gate::Fold(fold) => Some(*fold),
            _ => None,
        })
    }
}

struct Builder<'g> {
    graph: &'g Graph,
    layout: Layout,
    rowwise: BTreeSet<Id>,
    carries: BTreeMap<Id, Carry>,
    columns: Vec<Column>,
    taps: Vec<Tap>,
    gates: BTreeMap<Id, Gate>,
    reaches: Vec<Reach>,
}

impl Builder<'_> {
    /// Gives `None` for a temporal operator that reads another.
    fn add_node(&mut self, id: Id) -> Option<()> {
        let node = self.graph.node(id);
        let inputs = node.inputs();
        let reads_rows = inputs.iter().all(|input| self.rowwise.contains(input));

        let gate = match node {
            Node::Negation(input) if !reads_rows => Gate::Not(*input),
            Node::Apply(Application {
                operator: Operator::Merge(sense),
                ..
            }) if !reads_rows => {
                self.read_now(inputs[0]);
                self.read_now(inputs[1]);
                Gate::Merge(*sense, inputs[0], inputs[1])
            }
            _ if !reads_rows => return None,

            Node::Trailing(until) => self.until(id, until),
            Node::Apply(Application {
                operator: Operator::Window(sense),
                reach: Some(reach),
                ..
            }) => self.window(*sense, reach, inputs[0], self.graph.beyond(id))?,
            _ => {
                // A `since` with no interval is the same all through a row.
                if let Node::Apply(Application {
                    operator: Operator::Until(sense, _),
                    ..
                }) = node
                {
                    self.add_carry(id, *sense);
                }
                self.rowwise.insert(id);
                return Some(());
            }
        };
        self.gates.insert(id, gate);
        Some(())
    }

    /// Gives a node a gate, if it has none yet.
    fn read_now(&mut self, id: Id) {
        if !self.gates.contains_key(&id) {
            // Now is never outside the trace, so either sense will do.
            let column = self.column(Content::Node(id), Sense::Max);
            let tap = self.tap(&Reach::now(), Edge::Entering);
            self.gates.insert(id, Gate::Read { column, tap });
        }
    }

    fn window(&mut self, sense: Sense, reach: &Reach, input: Id, beyond: Beyond) -> Option<Gate> {
        // Only lines need it, and it alone would leave the last row at the position where it enters.
        if *reach == Reach::Adjacent(Direction::Future) {
            return None;
        }

        self.reaches.push(reach.clone());
        let sees_one_row =
            reach.interval().is_none() || (reach.is_instant() && is_surely_filled(reach));
        if !sees_one_row {
            let fold = self.fold(sense, reach, input, None);
            self.columns[fold.witness.column].beyond = beyond;
            return Some(Gate::Fold(fold));
        }

        let tap = self.tap(reach, Edge::Entering);
        if let Node::Constant(inside) = self.graph.plan[input]
            && reach.direction() == Direction::Future
            && beyond == Beyond::Nothing
        {
            return Some(Gate::Cut { inside, sense, tap });
        }

        let column = self.column(Content::Node(input), sense);
        self.columns[column].beyond = beyond;
        Some(Gate::Read { column, tap })
    }

    fn until(&mut self, id: Id, until: &Trailing) -> Gate {
        let reach = Reach::Interval(until.interval.clone(), until.direction);
        self.reaches.push(reach.clone());

        // An open near end also needs the left side just after it. That lies in the same row as the end
        // itself, for which the plan asks already.
        if until.direction == Direction::Future {
            return Gate::Fold(self.fold(until.sense, &reach, until.right, Some(until.left)));
        }

        self.add_carry(id, until.sense);
        let tap = self.tap(&reach, Edge::Entering);
        Gate::Read {
            column: self.column(Content::Since(id, tap), until.sense),
            tap,
        }
    }

    fn add_carry(&mut self, id: Id, sense: Sense) {
        let field = self.layout.take(1);
        self.carries.insert(id, Carry { field, sense });
    }

    fn fold(&mut self, sense: Sense, reach: &Reach, witness: Id, left: Option<Id>) -> Fold {
        Fold {
            sense,
            head: self.tap(reach, Edge::Leaving),
            tail: self.tap(reach, Edge::Entering),
            split: self.layout.take(1),
            witness: self.side(witness, sense),
            left: left.map(|id| self.side(id, sense.dual())),
        }
    }

    /// A fold overwrites its columns, so it shares none.
    fn side(&mut self, id: Id, sense: Sense) -> Side {
        Side {
            column: self.column(Content::Node(id), sense),
            back: self.layout.take(1),
        }
    }

    fn column(&mut self, content: Content, sense: Sense) -> usize {
        self.columns.push(Column {
            content,
            sense,
            beyond: Beyond::Nothing,
        });
        self.columns.len() - 1
    }

    /// Edges that are sure to lie at the same distance share a tap.
    fn tap(&mut self, reach: &Reach, edge: Edge) -> usize {
        let (reach, edge) = match reach {
            Reach::Interval(interval, direction) if is_surely_filled(reach) => {
                let is_far = (edge == Edge::Entering) == (*direction == Direction::Future);
                let bound = if is_far {
                    &interval.high
                } else {
                    &interval.low
                };
                let instant = if bound.literal() == Some(0.0) {
                    Reach::now()
                } else {
                    Reach::closed(bound, bound, *direction)
                };
                (instant, Edge::Entering)
            }
            _ => (reach.clone(), edge),
        };

        let mut taps = self.taps.iter();
        let known = taps.position(|tap| tap.reach == reach && tap.edge == edge);
        known.unwrap_or_else(|| {
            self.taps.push(Tap {
                reach,
                edge,
                row: self.layout.take(1),
                offset: self.layout.take(1),
                mask: self.layout.take(1),
            });
            self.taps.len() - 1
        })
    }
}

/// Whether it is a closed interval of numbers from 0 on, which no rounding to ticks can leave empty.
fn is_surely_filled(reach: &Reach) -> bool {
    reach.interval().is_some_and(|interval| {
        let bounds = interval.low.literal().zip(interval.high.literal());
        interval.open == Openness::default()
            && bounds.is_some_and(|(low, high)| 0.0 <= low && low <= high)
    })
}
