//! A circuit gives the verdicts of a block, each trace at a point of its own.
//!
//! It is a list of operations on *arrays*, which have a position for each row of each trace. `algebra`
//! says what they mean. An operation runs again only if an axis that it depends on has moved.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::windows::{Clock, Side, View, Window};
use crate::engine::plan::Id;

/// An array, with a number of each trace's own added to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub array: Id,
    pub offset: Id,
}

/// An array of zeros, which is also the offset that adds nothing.
pub const ZERO: Id = 0;
/// Where each row starts, and where it ends.
pub const ROW: [Id; 2] = [1, 2];

impl From<Id> for Edge {
    fn from(array: Id) -> Self {
        Self {
            array,
            offset: ZERO,
        }
    }
}

impl Edge {
    /// The same position in every row.
    pub fn at(offset: Id) -> Self {
        Self {
            array: ZERO,
            offset,
        }
    }
}

/// The rows that a search for the nearest piece looks at, from each row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Among {
    /// The row itself, and those that face it with the side that is sought.
    OwnAndBeyond,
    Beyond,
    All,
}

/// A number that each trace has of a window's `View`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measure {
    /// 1 if the window is void, and else 0.
    Void,
    Rounding(Side),
    /// How much further the leading side moves than the other.
    Width,
    /// How far the other side moves.
    Delay,
    /// The whole rows in that, or all of them if the window is void.
    RowsOfDelay,
    /// The leading side of the moments at which it is void, or its near end is off the trace.
    Blind,
    /// A side of the range from which time 0 is seen.
    Pulse(Side),
}

impl Measure {
    /// `view` is that of the window on the clock.
    #[inline]
    pub fn of(self, view: View, window: &Window, clock: &Clock) -> i32 {
        let lead = Side::leading(window.direction);
        let delay = view.distance[lead.other()];
        match self {
            Self::Void => view.is_void.into(),
            Self::Rounding(side) => view.rounding[side],
            Self::Width => view.distance[lead] - delay,
            Self::Delay => delay,
            Self::RowsOfDelay if view.is_void => clock.rows() as i32,
            Self::RowsOfDelay => delay.abs() / clock.step.unwrap_or(1),
            Self::Blind => {
                let length = if view.is_void {
                    clock.end()
                } else {
                    delay.abs()
                };
                if lead == Side::Start {
                    clock.end() - length
                } else {
                    length
                }
            }
            Self::Pulse(_) if view.is_void => 0,
            Self::Pulse(side) => view.moved(side, side as i32),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Operation {
    Zero,
    Row(Side),
    /// A side of the row where an atom holds, and its other side where that fails.
    Atom(usize, Side),
    /// The same for whether one edge is less than another.
    Less([Edge; 2], Side),
    /// The greater of two starts, or the lesser of two ends.
    Inner(Side, [Edge; 2]),
    /// The least start or the greatest end of the ranges that are not empty.
    Nearest(Side, Among, [Id; 2]),
    /// A start made odd or an end made even, in the traces whose number is 1.
    Rounded(Side, Id, Id),
    /// An array whose rows have moved toward a side, by each trace's number. Zeros come in.
    Shifted(Side, Id, Id),

    // The rest have only one row.
    One,
    Measure(Window, Measure),
    /// A mask of the traces in which some range is not empty.
    Any([Id; 2]),
    /// Over the ranges that are not empty, the most by which an array can move inward, as one side of a
    /// range, before it reaches the other. That is the greatest `end - array`, or `array - start`.
    Slack(Side, Id, [Id; 2]),
    /// A mask of the traces in which a slack is not used up by an offset to that side.
    Fits(Side, Id, Id),
    Not(Id),
    Or(Id, Id),
}

impl Operation {
    fn inputs(&self) -> Vec<Id> {
        match *self {
            Self::Zero | Self::One | Self::Measure(..) | Self::Row(_) => Vec::new(),
            Self::Atom(..) => ROW.to_vec(),
            Self::Less([a, b], _) => [[a.array, a.offset], [b.array, b.offset], ROW].concat(),
            Self::Inner(_, [a, b]) => vec![a.array, a.offset, b.array, b.offset],
            Self::Nearest(_, _, [a, b]) | Self::Any([a, b]) => vec![a, b],
            Self::Rounded(_, a, b) | Self::Shifted(_, a, b) | Self::Or(a, b) => vec![a, b],
            Self::Slack(_, array, [start, end]) => vec![array, start, end],
            Self::Fits(_, slack, offset) => vec![slack, offset],
            Self::Not(input) => vec![input],
        }
    }

    /// About how many passes over the rows it takes.
    #[inline]
    pub fn passes(&self) -> usize {
        match self {
            Self::Shifted(..) => 5,
            Self::Any(_) | Self::Slack(..) => 1,
            _ => usize::from(!self.has_one_row()),
        }
    }

    #[inline]
    pub fn has_one_row(&self) -> bool {
        matches!(
            self,
            Self::One
                | Self::Measure(..)
                | Self::Any(_)
                | Self::Slack(..)
                | Self::Fits(..)
                | Self::Not(_)
                | Self::Or(..)
        )
    }
}

/// A set of what may change: a bit for each axis, and these two.
pub type Changes = u64;
pub const TRACES: Changes = 1 << 62;
pub const CLOCK: Changes = 1 << 63;

pub struct Gate {
    pub operation: Operation,
    pub depends_on: Changes,
    /// For each side, whether its positions are known never to lie beyond that side of their row.
    is_within: [bool; 2],
}

/// Gates come after their inputs, and no two are equal.
pub struct Circuit {
    pub gates: Vec<Gate>,
    ids: FxHashMap<Operation, Id>,
}

impl Circuit {
    pub fn new() -> Self {
        let mut circuit = Self {
            gates: Vec::new(),
            ids: FxHashMap::default(),
        };
        circuit.add(Operation::Zero);
        for side in Side::BOTH {
            circuit.add(Operation::Row(side));
        }
        circuit
    }

    pub fn add(&mut self, operation: Operation) -> Id {
        self.add_depending(operation, 0)
    }

    /// `axis` is that of the atom's parameter.
    pub fn atom(&mut self, atom: usize, side: Side, axis: Option<usize>) -> Id {
        let changes = TRACES | axis.map_or(0, |axis| 1 << axis);
        self.add_depending(Operation::Atom(atom, side), changes)
    }

    pub fn measure(&mut self, window: &Window, measure: Measure) -> Id {
        let changes = window.axes().fold(0, |changes, axis| changes | 1 << axis);
        self.add_depending(Operation::Measure(window.clone(), measure), changes)
    }

    fn add_depending(&mut self, operation: Operation, changes: Changes) -> Id {
        if let Some(id) = self.ids.get(&operation) {
            return *id;
        }

        let mut depends_on = changes | CLOCK;
        for input in operation.inputs() {
            depends_on |= self.gates[input].depends_on;
        }
        let is_within = Side::BOTH.map(|side| match operation {
            Operation::Row(_) | Operation::Atom(..) | Operation::Less(..) => true,
            Operation::Inner(own, [a, b]) if own == side => {
                self.is_within(a, side) || self.is_within(b, side)
            }
            Operation::Inner(_, [a, b]) => self.is_within(a, side) && self.is_within(b, side),
            _ => false,
        });

        self.ids.insert(operation.clone(), self.gates.len());
        self.gates.push(Gate {
            operation,
            depends_on,
            is_within,
        });
        self.gates.len() - 1
    }

    pub fn is_within(&self, edge: Edge, side: Side) -> bool {
        edge.offset == ZERO && self.gates[edge.array].is_within[side]
    }

    pub fn inner(&mut self, side: Side, a: Edge, b: Edge) -> Edge {
        if a == b {
            return a;
        }
        self.add(Operation::Inner(side, [a, b])).into()
    }

    /// An edge that is brought back to a side of its row, wherever it lies beyond that.
    pub fn confined(&mut self, side: Side, edge: Edge) -> Id {
        if self.is_within(edge, side) {
            return edge.array;
        }
        self.add(Operation::Inner(side, [edge, ROW[side].into()]))
    }

    /// The gates that one needs, itself the last, in an order in which they can be computed.
    pub fn schedule(&self, output: Id) -> Vec<Id> {
        let mut needed = BTreeSet::from([output]);
        for id in (0..=output).rev() {
            if needed.contains(&id) {
                needed.extend(self.gates[id].operation.inputs());
            }
        }
        needed.into_iter().collect()
    }
}
