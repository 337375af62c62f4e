//! Reading and writing whole signals as segments.

use crate::engine::kernels::frame::{FrameRef, PIECE, SlotRef};
use crate::engine::operators::Order;
use crate::engine::operators::linear::{Segment, SegmentSink};
use crate::engine::plan::Shape;
use crate::ir::{Float, Int, Var, WORD};

/// The bytes of a segment: its start, and then its two values. It ends where the next starts.
pub const SEGMENT: i64 = 3 * WORD as i64;

/// A signal in memory, of either shape.
#[derive(Clone, Copy)]
pub struct Signal<'a> {
    pub slot: SlotRef<'a>,
    pub shape: Shape,
}

impl<'a> Signal<'a> {
    /// The bytes of one of its pieces.
    pub fn stride(self) -> i64 {
        match self.shape {
            Shape::Held => PIECE,
            Shape::Linear => SEGMENT,
        }
    }

    pub fn pieces(self) -> Int<'a> {
        self.slot.bytes() / self.stride()
    }

    pub fn segment(self, piece: Int<'a>) -> Segment<'a> {
        match self.shape {
            Shape::Held => {
                let end = piece.load(PIECE as i32);
                Segment::level(piece.load(0), end, piece.load_float(WORD))
            }
            Shape::Linear => load(piece),
        }
    }

    /// A segment of this signal on some of its positions.
    pub fn part(self, segment: Segment<'a>, start: Int<'a>, end: Int<'a>) -> Segment<'a> {
        match self.shape {
            Shape::Held => Segment::level(start, end, segment.from),
            Shape::Linear => segment.within(start, end),
        }
    }
}

fn load(piece: Int) -> Segment {
    Segment {
        start: piece.load(0),
        end: piece.load(SEGMENT as i32),
        from: piece.load_float(WORD),
        to: piece.load_float(2 * WORD),
    }
}

fn store<'a>(piece: Int<'a>, segment: Segment<'a>) {
    piece.store(0, segment.start);
    piece.store(WORD, segment.from);
    piece.store(2 * WORD, segment.to);
}

/// A range of positions in which each of some signals is one line.
pub struct Overlap<'s, 'a> {
    start: Int<'a>,
    end: Int<'a>,
    signals: &'s [Signal<'a>],
    /// The whole segment of each signal, which may reach further.
    pub segments: Vec<Segment<'a>>,
}

impl<'a> Overlap<'_, 'a> {
    /// Each signal on just these positions.
    pub fn parts(&self) -> Vec<Segment<'a>> {
        if self.signals.len() == 1 {
            return self.segments.clone();
        }

        let pairs = self.signals.iter().zip(&self.segments);
        let parts = pairs.map(|(signal, segment)| signal.part(*segment, self.start, self.end));
        parts.collect()
    }
}

/// Walks some signals side by side, from one end of the trace to the other.
pub fn walk<'a>(
    frame: FrameRef<'a>,
    signals: &[Signal<'a>],
    order: Order,
    visit: impl FnOnce(&Overlap<'_, 'a>),
) {
    let code = frame.code;
    let mut pieces = Vec::new();
    for signal in signals {
        pieces.push(code.var(match order {
            Order::Forward => signal.slot.first(),
            Order::Backward => signal.slot.last() - signal.stride(),
        }));
    }

    code.repeat(|| {
        let pairs = signals.iter().zip(&pieces);
        let segments: Vec<Segment> = pairs.map(|(it, piece)| it.segment(piece.get())).collect();
        let start = segments[1..]
            .iter()
            .fold(segments[0].start, |all, it| all.max(it.start));
        let end = segments[1..]
            .iter()
            .fold(segments[0].end, |all, it| all.min(it.end));

        // Each signal whose segment ends here moves on.
        for ((signal, piece), segment) in signals.iter().zip(&pieces).zip(&segments) {
            let is_done = match order {
                Order::Forward => segment.end.eq(end),
                Order::Backward => segment.start.eq(start),
            };
            piece.set(order.step(piece.get(), is_done.bits() * signal.stride()));
        }

        visit(&Overlap {
            start,
            end,
            signals,
            segments,
        });
        match order {
            Order::Forward => end.lt(frame.end()),
            Order::Backward => start.gt(frame.begin()),
        }
    });
}

/// Writes segments into a slot, in either order of time.
pub struct Buffer<'a> {
    frame: FrameRef<'a>,
    slot: SlotRef<'a>,
    order: Order,
    guard: Int<'a>,
    /// The segment that was written last.
    top: Var<'a, i64>,
}

impl<'a> Buffer<'a> {
    /// Makes room for some segments, or returns 0 from the kernel.
    pub fn new(frame: FrameRef<'a>, slot: SlotRef<'a>, segments: Int<'a>, order: Order) -> Self {
        let code = frame.code;
        // The guard takes one more. What `reserve` adds has room for the end of the last.
        let bytes = (segments + 1) * SEGMENT;
        let region = frame.reserve(slot, bytes);
        let guard = match order {
            Order::Forward => region,
            Order::Backward => region + bytes,
        };

        // It is not level, so nothing is joined to it. Going backward, it is the end of the signal.
        let sloping = Segment {
            start: frame.end(),
            end: frame.end(),
            from: code.float(0.0),
            to: code.float(1.0),
        };
        store(guard, sloping);
        Self {
            frame,
            slot,
            order,
            guard,
            top: code.var(guard),
        }
    }

    pub fn publish(self) {
        let top = self.top.get();
        match self.order {
            Order::Forward => self
                .slot
                .publish(self.frame, self.guard + SEGMENT, top + SEGMENT),
            Order::Backward => self.slot.publish(self.frame, top, self.guard),
        }
    }

    /// The same for a signal that was written forward, and may reach outside the trace.
    pub fn publish_trimmed(self) {
        let frame = self.frame;
        let first = frame.code.var(self.guard + SEGMENT);
        frame.code.while_(
            || load(first.get()).end.le(frame.begin()),
            || first.advance(SEGMENT),
        );

        // No segment starts at the end of the trace or later.
        let from = load(first.get()).at(frame.begin());
        let to = self.last().at(frame.end());
        first.get().store(WORD, from);
        self.top.get().store(2 * WORD, to);
        self.slot
            .publish(frame, first.get(), self.top.get() + SEGMENT);
    }
}

impl<'a> SegmentSink<'a> for Buffer<'a> {
    fn begin(&self) -> Int<'a> {
        self.frame.begin()
    }

    fn limit(&self) -> Int<'a> {
        self.frame.end()
    }

    fn write(&self, segment: Segment<'a>) {
        // Comparing bits needs no branch, which noise would make costly.
        let old_top = self.top.get();
        let level = segment.from.bits();
        let others = [
            segment.to.bits(),
            old_top.load(WORD),
            old_top.load(2 * WORD),
        ];
        let [own, first, second] = others.map(|bits| bits ^ level);
        let is_new = (own | first | second).ne(0);
        let new_top = self.order.step(old_top, is_new.bits() * SEGMENT);

        // Going forward a joined segment keeps its start, and going backward it takes the new one.
        match self.order {
            Order::Forward => {
                store(old_top + SEGMENT, segment);
                new_top.store(SEGMENT as i32, segment.end);
            }
            Order::Backward => store(new_top, segment),
        }
        self.top.set(new_top);
    }

    fn last(&self) -> Segment<'a> {
        load(self.top.get())
    }

    fn retract(&self) {
        self.top.advance(-SEGMENT);
    }

    fn cut(&self, end: Int<'a>, to: Float<'a>) {
        self.top.get().store(SEGMENT as i32, end);
        self.top.get().store(2 * WORD, to);
    }
}
