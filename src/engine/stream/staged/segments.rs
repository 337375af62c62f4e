//! A robustness that slopes, in rings. A piece has its start, its two values and its end.

use super::ring::{Reader, Writer};
use crate::engine::operators::linear::{Segment, SegmentSink};
use crate::engine::plan::Shape;
use crate::engine::stream::key;
use crate::engine::stream::position::{NEVER, earliest};
use crate::ir::{Float, Int, Var, WORD};

const FROM: i32 = WORD;
const TO: i32 = 2 * WORD;
const END: i32 = 3 * WORD;

fn load_segment(address: Int) -> Segment {
    Segment {
        start: address.load(0),
        end: address.load(END),
        from: address.load_float(FROM),
        to: address.load_float(TO),
    }
}

impl<'a> SegmentSink<'a> for Writer<'a> {
    fn begin(&self) -> Int<'a> {
        self.state.code().int(0)
    }

    fn limit(&self) -> Int<'a> {
        self.state.code().int(NEVER)
    }

    fn write(&self, segment: Segment<'a>) {
        let last = self.last();
        let is_same_level =
            segment.from.eq(segment.to) & last.to.eq(segment.to) & last.from.eq(segment.to);

        // It is stored either way, so that no branch depends on a value.
        let next = self.next_address();
        next.store(0, segment.start);
        next.store(FROM, segment.from);
        next.store(TO, segment.to);
        self.advance(is_same_level.negated().bits());
        self.last_address().store(END, segment.end);
    }

    fn last(&self) -> Segment<'a> {
        load_segment(self.last_address())
    }

    fn retract(&self) {
        self.top.advance(-self.ring.piece_bytes());
    }

    fn cut(&self, end: Int<'a>, to: Float<'a>) {
        let last = self.last_address();
        last.store(END, end);
        last.store(TO, to);
    }
}

impl Reader {
    /// A piece of a held signal is a level one.
    fn segment<'a>(self, state: Int<'a>, piece: Int<'a>) -> Segment<'a> {
        if self.ring.shape == Shape::Held {
            let robustness = key::robustness(self.value(state, piece));
            let start = self.ring.start_of(state, piece);
            return Segment::level(start, self.next_start(state, piece), robustness);
        }

        let segment = load_segment(self.ring.region.at(state, piece));
        if !self.is_negated {
            return segment;
        }
        Segment {
            from: segment.from.negated(),
            to: segment.to.negated(),
            ..segment
        }
    }

    /// Moves on to the piece that has a position, which must be settled.
    pub fn move_to<'a>(self, state: Int<'a>, piece: &Var<'a, i64>, position: Int<'a>) {
        state.code().while_(
            || self.segment(state, piece.get()).end.le(position),
            || piece.advance(self.ring.piece_bytes()),
        );
    }
}

/// Parts the positions `from..to`, which are settled, wherever one of some signals changes. `visit`
/// gets a segment of each for each part.
pub fn read_segments<'a>(
    state: Int<'a>,
    readers: &[Reader],
    [from, to]: [Int<'a>; 2],
    visit: impl FnOnce(&[Segment<'a>]),
) {
    let code = state.code();
    let position = code.var(from);

    code.while_(
        || position.get().lt(to),
        || {
            let start = position.get();
            let mut segments = Vec::new();
            for reader in readers {
                let piece = code.var(state.load(reader.cursor));
                reader.move_to(state, &piece, start);
                state.store(reader.cursor, piece.get());
                segments.push(reader.segment(state, piece.get()));
            }

            let end = earliest(segments.iter().map(|segment| segment.end)).min(to);
            position.set(end);
            let parts = segments.iter().zip(readers);
            let parts = parts.map(|(segment, reader)| match reader.ring.shape {
                Shape::Held => Segment::level(start, end, segment.from),
                Shape::Linear => segment.within(start, end),
            });
            visit(&parts.collect::<Vec<_>>());
        },
    );
}
