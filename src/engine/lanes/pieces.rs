//! Writes a formula as a circuit, in which each trace may have bounds of its own.
//!
//! An `F` is one search for the nearest piece of its operand, whatever its width, and a `G` is `not F not`.

use std::collections::HashMap;

use super::algebra::{Algebra, Piece, Signal};
use super::circuit::{Among, Circuit, Edge, Measure, Operation, ZERO};
use super::formula::{Formula, Leaves, Node};
use super::windows::{Side, Window};
use crate::engine::plan::Id;
use crate::ir::Sense;

/// The gate with the verdict of a formula. `None` if it needs too many pieces.
pub fn write(circuit: &mut Circuit, formula: &Formula, leaves: &Leaves) -> Option<Id> {
    let mut writer = Writer {
        algebra: Algebra(circuit),
        formula,
        leaves,
        known: HashMap::new(),
    };
    writer.verdict(formula.verdict(), Sense::Max)
}

/// As in a plan's lowering, `or` is `Sense::Max` for a node itself, and `Sense::Min` asks for its negation.
struct Writer<'w> {
    algebra: Algebra<'w>,
    formula: &'w Formula,
    leaves: &'w Leaves,
    known: HashMap<(Id, Sense), Signal>,
}

impl Writer<'_> {
    fn verdict(&mut self, id: Id, or: Sense) -> Option<Id> {
        let (sense, alternatives) = match self.formula.nodes[id] {
            Node::Combine(sense, left, right) => (
                sense,
                vec![self.verdict(left, sense)?, self.verdict(right, sense)?],
            ),
            Node::Reduce(sense, input, demand) => {
                let input = self.signal(input, sense)?;
                let demand = self.signal(demand, sense)?;

                let mut alternatives = Vec::new();
                for piece in self.algebra.and(&input, &demand)? {
                    alternatives.push(self.algebra.any(piece));
                }
                (sense, alternatives)
            }
            _ => return None,
        };

        let circuit = &mut *self.algebra.0;
        let any = alternatives
            .into_iter()
            .reduce(|a, b| circuit.add(Operation::Or(a, b)));
        let any = any.unwrap_or(ZERO);
        Some(if sense == or {
            any
        } else {
            circuit.add(Operation::Not(any))
        })
    }

    fn signal(&mut self, id: Id, or: Sense) -> Option<Signal> {
        if let Some(known) = self.known.get(&(id, or)) {
            return Some(known.clone());
        }

        // The dual of an operator is the negation of that operator on negations.
        let (sense, signal) = match self.formula.nodes[id] {
            Node::Atom(atom) => {
                let axis = self.leaves.atoms[atom].axis();
                let guard = Side::BOTH.map(|side| self.algebra.0.atom(atom, side, axis));
                (Sense::Max, vec![Piece::guarded(guard)])
            }
            Node::Constant(sense) => (sense, vec![Piece::default()]),
            Node::Merge(sense, left, right) => {
                let left = self.signal(left, or)?;
                let right = self.signal(right, or)?;
                if sense == or {
                    (or, self.algebra.or([left, right].concat())?)
                } else {
                    (or, self.algebra.and(&left, &right)?)
                }
            }
            Node::Window(sense, ref window, input) => {
                let input = self.signal(input, sense)?;
                (
                    or,
                    self.window(window, &input, sense.flipped_if(or == Sense::Min))?,
                )
            }
            Node::Until(sense, direction, p, q) => {
                let failures = self.signal(p, sense.dual())?;
                let witnesses = self.signal(q, sense)?;
                (
                    sense,
                    self.algebra
                        .until(Side::leading(direction), &failures, &witnesses)?,
                )
            }
            Node::Pulse(sense, ref window) => (sense, vec![self.pulse(window)]),
            Node::Reduce(..) | Node::Combine(..) => return None,
        };

        let signal = if sense == or {
            signal
        } else {
            self.algebra.not(&signal)?
        };
        self.known.insert((id, or), signal.clone());
        Some(signal)
    }

    fn pulse(&mut self, window: &Window) -> Piece {
        let mut piece = Piece::default();
        for side in Side::BOTH {
            let starts_at_zero =
                side == Side::Start && self.is_at_once(window) && !window.is_open(side);
            if !starts_at_zero {
                piece = piece.with(
                    side,
                    Edge::at(self.algebra.0.measure(window, Measure::Pulse(side))),
                );
            }
        }
        piece
    }

    /// Whether a window's near end is now, at every point.
    fn is_at_once(&self, window: &Window) -> bool {
        let mut intervals = window.interval.iter();
        intervals.all(|it| self.leaves.bounds.all(it.low, |low| low <= 0.0))
    }

    fn rounded(&mut self, window: &Window, side: Side, array: Id) -> Id {
        if !window.is_open(side) {
            return array;
        }
        let rounding = self.algebra.0.measure(window, Measure::Rounding(side));
        self.algebra
            .0
            .add(Operation::Rounded(side, array, rounding))
    }

    /// `F` of a signal, or with `Sense::Min` the negation of that.
    fn window(&mut self, window: &Window, input: &[Piece], or: Sense) -> Option<Signal> {
        let bounds = &self.leaves.bounds;
        let far = window.interval.as_ref().map(|interval| interval.high);
        let is_endless = far.is_some_and(|far| bounds.all(far, |far| far == f64::INFINITY));
        let is_delayed = !is_endless && !self.is_at_once(window);

        let mut signal = if is_endless {
            self.ever(window, input)?
        } else {
            self.widened(window, input)?
        };

        let is_closed = !window.is_open(Side::Start) && !window.is_open(Side::End);
        let may_be_void = far.is_some_and(|far| !is_closed || !bounds.all(far, |far| far >= 0.0));
        if may_be_void && !is_endless && !is_delayed {
            let void = self.algebra.0.measure(window, Measure::Void);
            let one = self.algebra.0.add(Operation::One);
            let sees = self.algebra.less(Edge::at(void), Edge::at(one));
            signal = self.algebra.and(&signal, &[sees])?;
        }

        // A delay doubles the pieces, so a negation is cheaper before it.
        if or == Sense::Min {
            signal = self.algebra.not(&signal)?;
        }
        if is_delayed {
            signal = self.delayed(window, &signal)?;
        }
        if is_delayed && or == Sense::Min {
            let blind = Edge::at(self.algebra.0.measure(window, Measure::Blind));
            signal.push(Piece::half(Side::leading(window.direction), blind));
        }
        Some(signal)
    }

    /// A window with no far end holds until the last piece has passed its near end.
    fn ever(&mut self, window: &Window, input: &[Piece]) -> Option<Signal> {
        let side = Side::leading(window.direction).other();
        let offset = self.algebra.0.measure(window, Measure::Delay);

        let mut pieces = Vec::new();
        for piece in input {
            let farthest = self.algebra.nearest(side, Among::All, *piece);
            let array = self.rounded(window, side, farthest);
            pieces.push(Piece::half(side, Edge { array, offset }));
        }
        self.algebra.or(pieces)
    }

    /// A window of the same width, whose near end is now.
    fn widened(&mut self, window: &Window, input: &[Piece]) -> Option<Signal> {
        let lead = Side::leading(window.direction);
        let trail = lead.other();

        let mut pieces = Vec::new();
        for piece in input {
            let own = self.in_reach(window, Among::OwnAndBeyond, *piece);
            if piece.edges[trail].is_none() && !window.is_open(trail) {
                pieces.push(own);
                continue;
            }

            // Once a row's own piece has passed, only those beyond it count.
            pieces.push(self.in_reach(window, Among::Beyond, *piece));
            if piece.edges[lead].is_none() && !window.is_open(trail) && !window.is_open(lead) {
                pieces.push(*piece);
            } else {
                let passed = self.algebra.range(*piece)[trail];
                pieces.push(own.with(trail, self.rounded(window, trail, passed)));
            }
        }
        self.algebra.or(pieces)
    }

    /// The moments from which the nearest piece is within a window's width.
    fn in_reach(&mut self, window: &Window, among: Among, piece: Piece) -> Piece {
        let side = Side::leading(window.direction);
        let nearest = self.algebra.nearest(side, among, piece);
        let array = self.rounded(window, side, nearest);
        let offset = self.algebra.0.measure(window, Measure::Width);
        Piece::half(side, Edge { array, offset })
    }

    /// A signal as it is at a window's near end. On an even clock, each row sees parts of two others.
    fn delayed(&mut self, window: &Window, input: &[Piece]) -> Option<Signal> {
        let toward = Side::leading(window.direction);
        let offset = self.algebra.0.measure(window, Measure::Delay);
        let rows = self.algebra.0.measure(window, Measure::RowsOfDelay);
        let one = self.algebra.0.add(Operation::One);

        let mut pieces = Vec::new();
        for piece in input {
            let range = self.algebra.range(*piece);
            let circuit = &mut *self.algebra.0;

            // The edges of an empty range may lie so far out that the offset would overflow.
            let mut range =
                Side::BOTH.map(|side| circuit.confined(side.other(), range[side].into()));
            for by in [rows, one] {
                range = range.map(|array| circuit.add(Operation::Shifted(toward, array, by)));
                let edges = range.map(|array| Some(Edge { array, offset }));
                pieces.push(Piece { guard: None, edges });
            }
        }
        self.algebra.or(pieces)
    }
}
