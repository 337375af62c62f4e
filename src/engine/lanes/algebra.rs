//! Signals in which each trace of a block may change at positions of its own.
//!
//! An atom changes only between rows, but a window moves its changes into them. So within each row, a
//! signal is the union of a few *pieces*, each from a start to an end. How many follows from the formula
//! alone, and so every trace takes the same steps, with no branch on its values.
//!
//! ```text
//! row                   [0, 10)   [10, 20)   [20, 30)   [30, 40)
//! q                     no        no         no         yes
//! the nearest start     30        30         30         30
//! F[0, 14] q  from      16        16         16         16          that is: never, from 16, all, all
//! ```
//!
//! `and` takes the inner edges of two pieces, and `not` turns starts into ends. Nothing is computed here:
//! each operation only adds gates to a circuit.

use super::circuit::{Among, Circuit, Edge, Operation, ROW, ZERO};
use super::windows::Side;
use crate::engine::plan::Id;

/// A formula that needs more pieces in a row than this is quicker one trace at a time.
const MAX_PIECES: usize = 8;

/// A condition on whole rows, as a start and as an end.
type Guard = [Id; 2];

/// What is missing rules out nothing, so the default is the whole row. Edges may lie outside it.
#[derive(Clone, Copy, Default)]
pub struct Piece {
    pub guard: Option<Guard>,
    pub edges: [Option<Edge>; 2],
}

pub type Signal = Vec<Piece>;

impl Piece {
    pub fn guarded(guard: Guard) -> Self {
        Self {
            guard: Some(guard),
            edges: [None; 2],
        }
    }

    pub fn with(mut self, side: Side, edge: impl Into<Edge>) -> Self {
        self.edges[side] = Some(edge.into());
        self
    }

    /// All from a start, or all before an end.
    pub fn half(side: Side, edge: impl Into<Edge>) -> Self {
        Self::default().with(side, edge)
    }
}

/// `and`, `or` and `not` of signals. Each gives up if its result has too many pieces.
pub struct Algebra<'c>(pub &'c mut Circuit);

impl Algebra<'_> {
    fn inner(&mut self, side: Side, a: Option<Edge>, b: Option<Edge>) -> Option<Edge> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.0.inner(side, a, b)),
            _ => a.or(b),
        }
    }

    /// One side of a piece, which also stands for its guard.
    fn guarding(&mut self, piece: Piece, side: Side) -> Option<Edge> {
        let guard = piece.guard.map(|guard| guard[side].into());
        self.inner(side, piece.edges[side], guard)
    }

    /// A piece as a range that lies within its row, unless it is empty.
    pub fn range(&mut self, mut piece: Piece) -> [Id; 2] {
        // The guard confines an edge too, so it goes where it spares the most work.
        let side = Side::BOTH
            .into_iter()
            .max_by_key(|side| match piece.edges[*side] {
                Some(edge) if self.0.is_within(edge, *side) => 0,
                Some(_) => 2,
                None => 1,
            });
        if let Some(side) = side {
            piece.edges[side] = self.guarding(piece, side);
        }
        Side::BOTH.map(|side| {
            self.0
                .confined(side, piece.edges[side].unwrap_or(ROW[side].into()))
        })
    }

    pub fn less(&mut self, a: impl Into<Edge>, b: impl Into<Edge>) -> Piece {
        let edges = [a.into(), b.into()];
        Piece::guarded(Side::BOTH.map(|side| self.0.add(Operation::Less(edges, side))))
    }

    fn intersection(&mut self, a: Piece, b: Piece) -> Piece {
        let guard = match (a.guard, b.guard) {
            (Some(a), Some(b)) => Some(
                Side::BOTH.map(|side| self.0.inner(side, a[side].into(), b[side].into()).array),
            ),
            (a, b) => a.or(b),
        };
        let edges = Side::BOTH.map(|side| self.inner(side, a.edges[side], b.edges[side]));
        Piece { guard, edges }
    }

    /// The union of two pieces, if they share an edge and so make one.
    fn union(&mut self, a: Piece, b: Piece) -> Option<Piece> {
        if a.edges == b.edges {
            let guard = a.guard.zip(b.guard).map(|(a, b)| {
                Side::BOTH.map(|side| {
                    self.0
                        .inner(side.other(), a[side].into(), b[side].into())
                        .array
                })
            });
            return Some(Piece { guard, ..a });
        }

        let shared = Side::BOTH
            .into_iter()
            .find(|side| a.edges[*side] == b.edges[*side])?;
        let side = shared.other();
        let edges = self.guarding(a, side).zip(self.guarding(b, side));

        let mut union = Piece { guard: None, ..a };
        union.edges[side] = edges.map(|(a, b)| self.0.inner(shared, a, b));
        Some(union)
    }

    pub fn or(&mut self, pieces: impl IntoIterator<Item = Piece>) -> Option<Signal> {
        let mut signal = Signal::new();
        for piece in pieces {
            let mut known = signal.iter().enumerate();
            match known.find_map(|(index, known)| Some((index, self.union(*known, piece)?))) {
                Some((index, union)) => signal[index] = union,
                None => signal.push(piece),
            }
        }
        (signal.len() <= MAX_PIECES).then_some(signal)
    }

    pub fn and(&mut self, left: &[Piece], right: &[Piece]) -> Option<Signal> {
        let mut pieces = Vec::new();
        for a in left {
            pieces.extend(right.iter().map(|b| self.intersection(*a, *b)));
        }
        self.or(pieces)
    }

    pub fn not(&mut self, signal: &[Piece]) -> Option<Signal> {
        let mut negation = vec![Piece::default()];
        for piece in signal {
            let mut outside = Vec::new();
            for side in Side::BOTH {
                outside.extend(piece.edges[side].map(|edge| Piece::half(side.other(), edge)));
            }
            outside.extend(piece.guard.map(|[start, end]| Piece::guarded([end, start])));

            let outside = self.or(outside)?;
            negation = self.and(&negation, &outside)?;
        }
        Some(negation)
    }

    /// A mask of the traces that have a piece in some row.
    pub fn any(&mut self, mut piece: Piece) -> Id {
        // An offset is often all that a probe changes, so it is left to the last.
        let offsets = piece
            .edges
            .map(|edge| edge.map_or(ZERO, |edge| edge.offset));
        let sides = Side::BOTH.into_iter().filter(|side| offsets[*side] != ZERO);
        let side = sides.max_by_key(|side| self.0.gates[offsets[*side]].depends_on.count_ones());
        let moving = side.and_then(|side| Some((side, piece.edges[side].take()?)));

        let range = self.range(piece);
        let Some((side, edge)) = moving else {
            return self.0.add(Operation::Any(range));
        };
        let slack = self.0.add(Operation::Slack(side, edge.array, range));
        self.0.add(Operation::Fits(side, slack, edge.offset))
    }

    pub fn nearest(&mut self, side: Side, among: Among, piece: Piece) -> Id {
        let range = self.range(piece);
        self.0.add(Operation::Nearest(side, among, range))
    }

    /// `p U q` holds where `q` does, or where `p` does and a witness comes no later than a failure of `p`.
    pub fn until(&mut self, lead: Side, failures: &[Piece], witnesses: &[Piece]) -> Option<Signal> {
        let never = [Piece::half(Side::Start, ROW[Side::End])];
        let failures = if failures.is_empty() {
            &never
        } else {
            failures
        };

        let mut waits = self.not(failures)?;
        for failure in failures {
            let mut in_time = Vec::new();
            for witness in witnesses {
                in_time.extend(self.comes_first(lead, *witness, *failure));
            }
            let in_time = self.or(in_time)?;
            waits = self.and(&waits, &in_time)?;
        }
        self.or([witnesses, &waits].concat())
    }

    /// Of the moments in neither of two pieces, those that meet the witness no later than the failure.
    fn comes_first(&mut self, lead: Side, witness: Piece, failure: Piece) -> Vec<Piece> {
        let trail = lead.other();

        // Which is the nearest depends on whether a row's own piece has passed.
        let mut witnesses = vec![(Among::OwnAndBeyond, Piece::default())];
        if witness.edges[trail].is_some() {
            witnesses[0].1 = Piece::half(trail, self.range(witness)[trail]);
            witnesses.push((Among::Beyond, Piece::default()));
        }
        let mut failures = vec![(Among::OwnAndBeyond, Piece::default())];
        if failure.edges[trail].is_some() {
            failures.push((Among::Beyond, Piece::half(lead, self.range(failure)[trail])));
        }

        let one = self.0.add(Operation::One);
        let mut pieces = Vec::new();
        for (among, before_witness) in witnesses {
            let met = self.nearest(lead, among, witness);
            for &(among, after_failure) in &failures {
                // The left side need not hold at the witness, if that is an instant.
                let failed = self.nearest(lead, among, failure);
                let limit = self.0.add(Operation::Rounded(lead, failed, one));
                let is_first = match lead {
                    Side::Start => self.less(met, limit),
                    Side::End => self.less(limit, met),
                };

                let moments = self.intersection(before_witness, after_failure);
                pieces.push(self.intersection(moments, is_first));
            }
        }
        pieces
    }
}
