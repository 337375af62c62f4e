//! What a stream remembers, and where each part of that lies in the memory that its caller lends.
//!
//! The fixed fields come first. After them lies all that grows with the rate: the latest ticks, the
//! verdicts of one call, and the rings.

use super::graph::Graph;
use super::ring::{Failure, RoomCheck, earliest};
use super::stage::{Body, Stage, lay_out};
use super::waits::Waits;
use crate::engine::export::abi::Status;
use crate::engine::export::clock::StreamClock;
use crate::engine::export::layout::{Doubles, Layout, record};
use crate::engine::export::routine::Routine;
use crate::ir::Int;

record!(Header {
    /// `OPEN` from `init` until the end or a fault.
    phase,
    pushed,
    /// The position after the last sample's instant.
    end,
    /// No more than `max_samples` may lie within `window` ticks. The ticks of the latest are kept
    /// from the offset `recent`, the oldest of them at the index `turn`.
    window,
    max_samples,
    recent,
    turn,
    /// The offset of the last call's verdicts, and the position and the time up to which there are any.
    verdicts,
    reported,
    reported_time,
    /// The positions that the outer operator ranges over.
    from,
    to,
    /// The least key there so far, of the body under a `G` and of its negation under an `F`.
    least,
});

pub const OPEN: i64 = i64::from_le_bytes(*b"stlc1run");

record!(
    /// A signal's latest sample.
    Held { tick, value }
);

pub struct State<'g> {
    pub graph: &'g Graph,
    pub routine: &'g Routine,
    pub header: Header,
    pub clock: StreamClock,
    pub arguments: Doubles,
    /// One for each signal if cells may be empty, and else none.
    pub held: Vec<Held>,
    pub stages: Vec<Stage<'g>>,
    pub body: Body,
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
        let (stages, body) = lay_out(graph, layout);

        Self {
            graph,
            routine,
            header,
            clock,
            arguments,
            held,
            stages,
            body,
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

    /// The check that a stage leaves what its readers still need.
    pub fn room_check<'a>(&self, state: Int<'a>, stage: usize) -> Option<RoomCheck<'a>> {
        let failure = self.overflow()?;
        let readers = self.stages.iter().flat_map(|each| &each.readers);
        let readers = readers
            .chain([&self.body.verdict])
            .chain(&self.body.robustness);

        let own = readers.filter(|reader| reader.source == stage);
        let cursors: Vec<Int> = own.map(|reader| state.load(reader.cursor)).collect();
        (!cursors.is_empty()).then(|| RoomCheck {
            oldest: earliest(cursors.into_iter()),
            failure,
        })
    }
}
