//! Runs an until whose sides slope on a stream.
//!
//! Between crossings, a span acts on the carry as two held rows would: one with its first values, and
//! one with its last. So `look_ahead` queues those, and its carry is all that a span needs to be
//! answered.
//!
//! ```text
//! p          3 falling to 1      4
//! q          0 rising to 1       2
//! rows       (3, 0)  (1, 1)      (4, 2)  (4, 2)
//! ```

use super::look_ahead::{LookAheadState, ROW_BYTES};
use super::ring::{Reader, RoomCheck, Writer, all_settled};
use super::segments::read_segments;
use crate::engine::export::layout::Layout;
use crate::engine::operators::linear::{Segment, SegmentSink, advance_until, uncrossed};
use crate::engine::operators::{Boundary, Order};
use crate::engine::stream::failure::Failure;
use crate::engine::stream::key;
use crate::ir::{Code, Float, Int, Sense, Var};

/// The fields of a `plan::Trailing` that slopes, and looks ahead.
#[derive(Clone, Copy)]
pub struct SlopingUntil {
    pub queue: LookAheadState,
    /// The position up to which its sides have been queued.
    known: i32,
}

impl SlopingUntil {
    pub fn new(layout: &mut Layout, sense: Sense) -> Self {
        Self {
            queue: LookAheadState::new(layout, sense),
            known: layout.take(1),
        }
    }

    /// Queues what is new, and gives the position up to which enough of the future is known.
    pub fn take_in<'a>(self, state: Int<'a>, readers: &[Reader], failure: Failure) -> Int<'a> {
        let check = Some(self.queue.room_check(state, failure));
        let known = all_settled(state, readers);

        read_segments(state, readers, [state.load(self.known), known], |sides| {
            uncrossed(sides, Order::Forward, |span| {
                self.enqueue(state, check, span)
            });
        });
        state.store(self.known, known);
        (known - state.load_fixed(self.queue.ends.far)).max(0)
    }

    /// The second row has the span's end as its start.
    fn enqueue<'a>(self, state: Int<'a>, check: Option<RoomCheck<'a>>, span: &[Segment<'a>]) {
        let [p, q] = [span[0], span[1]];
        let firsts = [p.from, q.from].map(key::at_least_zero);
        let lasts = [p.to, q.to].map(key::at_least_zero);

        let queue = self.queue;
        queue.enqueue(state, check, p.start, Boundary::after(p.start), firsts);
        queue.enqueue(state, check, p.end, Boundary::Stretch, lasts);
    }

    /// Writes the segments of the positions `from..to`.
    pub fn answer<'a>(self, state: Int<'a>, sink: &Writer<'a>, from: Int<'a>, to: Int<'a>) {
        let code = state.code();
        let queue = self.queue;
        let tail = queue.tail(state);
        let head = code.var(queue.head(state));
        let position = code.var(from);

        code.while_(
            || position.get().lt(to),
            || {
                code.while_(
                    || {
                        let is_passed = self.seen_span(state, head.get())[0].end.le(position.get());
                        is_passed & (head.get() + ROW_BYTES).lt(tail)
                    },
                    || head.advance(2 * ROW_BYTES),
                );
                queue.bring_to_front(state, head.get(), tail);

                let span = self.seen_span(state, head.get());
                let end = span[0].end.min(to);
                code.either(
                    position.get().lt(end),
                    || {
                        let carry = key::robustness(queue.carry(state, head.get()));
                        self.write_span(sink, span, carry, [position.get(), end]);
                        position.set(end);
                    },
                    || {
                        // The near end has left the trace, where there is no witness.
                        let bottom = code.float(queue.sense.bottom());
                        sink.write(Segment::level(position.get(), to, bottom));
                        position.set(to);
                    },
                );
            },
        );
        queue.set_head(state, head.get());
    }

    /// The sides of the span that starts with a row, at the positions whose near end lies in it.
    fn seen_span<'a>(self, state: Int<'a>, row: Int<'a>) -> [Segment<'a>; 2] {
        let queue = self.queue;
        let (start, firsts) = queue.row(state, row);
        let (end, lasts) = queue.row(state, row + ROW_BYTES);

        let [p, q] = [0, 1].map(|side| Segment {
            start: queue.ends.seen_from(state, start),
            end: queue.ends.seen_from(state, end),
            from: key::robustness(firsts[side]),
            to: key::robustness(lasts[side]),
        });

        // An open end meets the span in a stretch, where a witness needs the left side too.
        let is_open = state.load_fixed(queue.ends.is_open).ne(0);
        let both = p.merged(q, queue.sense.dual());
        let q = Segment {
            from: is_open.choose(both.from, q.from),
            to: is_open.choose(both.to, q.to),
            ..q
        };
        [p, q]
    }

    /// Writes the positions `from..to` of a span.
    fn write_span<'a>(
        self,
        sink: &Writer<'a>,
        span: [Segment<'a>; 2],
        carry: Float<'a>,
        [from, to]: [Int<'a>; 2],
    ) {
        let code = carry.code();
        let earliest = Earliest::new(code);
        advance_until(
            &|it| earliest.write(it),
            self.queue.sense,
            Order::Backward,
            span,
            carry,
        );

        // The rest of the span is level.
        let sloping = earliest.last();
        let turn = sloping.end.max(from).min(to);
        code.when(from.lt(turn), || sink.write(sloping.within(from, turn)));
        code.when(turn.lt(to), || {
            sink.write(Segment::level(turn, to, sloping.to));
        });
    }
}

/// Keeps the segment that a backward walk writes last.
struct Earliest<'a> {
    positions: [Var<'a, i64>; 2],
    values: [Var<'a, f64>; 2],
}

impl<'a> Earliest<'a> {
    fn new(code: &'a Code) -> Self {
        Self {
            positions: [0; 2].map(|position| code.var(code.int(position))),
            values: [0.0; 2].map(|value| code.var(code.float(value))),
        }
    }

    fn write(&self, segment: Segment<'a>) {
        self.positions[0].set(segment.start);
        self.positions[1].set(segment.end);
        self.values[0].set(segment.from);
        self.values[1].set(segment.to);
    }

    fn last(&self) -> Segment<'a> {
        Segment {
            start: self.positions[0].get(),
            end: self.positions[1].get(),
            from: self.values[0].get(),
            to: self.values[1].get(),
        }
    }
}
