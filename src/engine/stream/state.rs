//! What a stream remembers, and where each part of that lies in the memory that its caller lends.
//!
//! The fixed fields come first. After them lies all that grows with the rate: the rings, and the
//! verdicts of one call. What early verdicts need comes last, so that a caller can leave it out.
//! No address is kept, so a state can be copied.

use super::early::Network;
use super::failure::Failure;
use super::fused::Circuit;
use super::graph::Graph;
use super::staged::Stages;
use super::waits::Waits;
use crate::engine::export::abi::Status;
use crate::engine::export::clock::StreamClock;
use crate::engine::export::layout::{Doubles, Layout, record};
use crate::engine::export::routine::Routine;

record!(Header {
    /// `OPEN` from `init`, `ENDED` after `finish`, and 0 after a fault.
    phase,
    pushed,
    /// The position after the last sample's instant.
    end,
    /// No more than `max_samples` may lie within `window` ticks.
    window,
    max_samples,
    /// The offset of the last call's verdicts, and the position and the time up to which there are any.
    verdicts,
    reported,
    reported_time,
    /// The positions that the outer operator ranges over.
    from,
    to,
    /// The least key there so far, of the body under a `G` and of its negation under an `F`.
    least,
    /// The offset of the part for early verdicts, or 0 if there is no room for it.
    early,
});

pub const OPEN: i64 = i64::from_le_bytes(*b"stlc1run");
pub const ENDED: i64 = i64::from_le_bytes(*b"stlc1end");

record!(
    /// A signal's latest sample.
    Held { tick, value }
);

/// What turns rows into verdicts.
pub enum Machinery<'g> {
    Staged(Stages<'g>),
    Fused(Circuit<'g>),
}

pub struct State<'g> {
    pub graph: &'g Graph,
    pub routine: &'g Routine,
    pub header: Header,
    pub clock: StreamClock,
    pub arguments: Doubles,
    /// One for each signal if cells may be empty, and else none.
    pub held: Vec<Held>,
    pub machinery: Machinery<'g>,
    pub early: Option<Network>,
    pub waits: Waits,
    pub fixed_bytes: i64,
}

impl<'g> State<'g> {
    pub fn new(graph: &'g Graph, routine: &'g Routine) -> Self {
        let layout = &mut Layout(0);
        let header = Header::new(layout);
        let clock = StreamClock::new(layout);
        let arguments = Doubles::new(layout, routine.formulas[0].arguments());

        let held = match routine.cells.max_gap() {
            Some(_) => routine.signals.iter().map(|_| Held::new(layout)).collect(),
            None => Vec::new(),
        };

        // A circuit's rows follow its fields, so it is laid out last.
        let machinery = match Circuit::new(graph, layout) {
            Some(circuit) => Machinery::Fused(circuit),
            None => Machinery::Staged(Stages::new(graph, layout)),
        };

        Self {
            graph,
            routine,
            header,
            clock,
            arguments,
            held,
            machinery,
            early: graph.early.map(|root| Network::new(graph, root)),
            waits: Waits::of(graph),
            fixed_bytes: layout.0.into(),
        }
    }

    pub fn failure(&self, status: Status) -> Failure {
        Failure {
            phase: self.header.phase,
            status,
        }
    }

    /// What a full ring comes to. `None` if the rate makes sure that none can be.
    pub fn overflow(&self) -> Option<Failure> {
        if self.waits.may_be_long() {
            Some(self.failure(Status::Overdue))
        } else if self.graph.subject.slopes() || self.waits.has_lines {
            Some(self.failure(Status::TooFast))
        } else {
            None
        }
    }
}
