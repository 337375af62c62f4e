//! Reading and writing signals that lie whole in memory.

use super::frame::{FrameRef, PIECE, SlotRef};
use crate::engine::operators::{Order, Sink};
use crate::ir::{Bool, Float, Int, Var, WORD};

/// The address of a piece.
pub trait Piece<'a> {
    fn start(self) -> Int<'a>;
    fn end(self) -> Int<'a>;
    fn level(self) -> Float<'a>;
    fn set_level(self, value: Float<'a>);
    fn put(self, start: Int<'a>, value: Float<'a>);
}

impl<'a> Piece<'a> for Int<'a> {
    fn start(self) -> Int<'a> {
        self.load(0)
    }

    fn end(self) -> Int<'a> {
        self.load(PIECE as i32)
    }

    fn level(self) -> Float<'a> {
        self.load_float(WORD)
    }

    fn set_level(self, value: Float<'a>) {
        self.store(WORD, value);
    }

    fn put(self, start: Int<'a>, value: Float<'a>) {
        self.store(0, start);
        self.set_level(value);
    }
}

/// The bytes of one piece if the condition holds, else none. Noise makes a branch here costly.
pub fn piece_if(condition: Bool) -> Int {
    condition.bits() * PIECE
}

/// A range of positions in which some signals are all constant.
pub struct Span<'a> {
    pub start: Int<'a>,
    pub end: Int<'a>,
    pub values: Vec<Float<'a>>,
}

/// Walks some signals side by side, from one end of the trace to the other.
pub fn walk<'a>(
    frame: FrameRef<'a>,
    signals: &[SlotRef<'a>],
    order: Order,
    visit: impl FnOnce(&Span<'a>),
) {
    let code = frame.code;
    let mut pieces = Vec::new();
    for signal in signals {
        pieces.push(code.var(match order {
            Order::Forward => signal.first(),
            Order::Backward => signal.last() - PIECE,
        }));
    }
    let reached = code.var(match order {
        Order::Forward => frame.begin(),
        Order::Backward => frame.end(),
    });

    // Every signal has a piece, so the first round needs no test.
    code.repeat(|| {
        let far_edges: Vec<Int> = pieces
            .iter()
            .map(|piece| match order {
                Order::Forward => piece.get().end(),
                Order::Backward => piece.get().start(),
            })
            .collect();
        let nearer = match order {
            Order::Forward => Int::min,
            Order::Backward => Int::max,
        };
        let next = far_edges.iter().copied().reduce(nearer);
        let next = next.expect("some signal is walked");

        let (start, end) = match order {
            Order::Forward => (reached.get(), next),
            Order::Backward => (next, reached.get()),
        };
        let values = pieces.iter().map(|piece| piece.get().level()).collect();
        visit(&Span { start, end, values });

        // Each signal whose piece ends here moves on.
        for (piece, edge) in pieces.iter().zip(far_edges) {
            piece.set(order.step(piece.get(), piece_if(edge.eq(next))));
        }
        reached.set(next);
        match order {
            Order::Forward => next.lt(frame.end()),
            Order::Backward => next.gt(frame.begin()),
        }
    });
}

/// Writes a signal into a slot, in either order of time.
pub struct Buffer<'a> {
    frame: FrameRef<'a>,
    slot: SlotRef<'a>,
    order: Order,
    guard: Int<'a>,
    /// The piece that was written last.
    top: Var<'a, i64>,
    /// Its value, since reading that back would stall each write.
    last_value: Var<'a, f64>,
}

impl<'a> Buffer<'a> {
    /// Makes room for some bytes of pieces and one more, or returns 0 from the kernel.
    pub fn new(frame: FrameRef<'a>, slot: SlotRef<'a>, bytes: Int<'a>, order: Order) -> Self {
        let code = frame.code;
        let region = frame.reserve(slot, bytes);
        // Going backward, the guard later becomes the empty piece at the end.
        let guard = match order {
            Order::Forward => region,
            Order::Backward => region + bytes + PIECE,
        };

        // NaN equals nothing, so the first piece is never joined to the guard.
        let like_no_other = code.float(f64::NAN);
        guard.put(code.int(i64::MIN), like_no_other);
        Self {
            frame,
            slot,
            order,
            guard,
            top: code.var(guard),
            last_value: code.var(like_no_other),
        }
    }

    pub fn publish(self) {
        let top = self.top.get();
        match self.order {
            Order::Forward => self
                .slot
                .publish(self.frame, self.guard + PIECE, top + PIECE),
            Order::Backward => self.slot.publish(self.frame, top, self.guard),
        }
    }
}

impl<'a> Sink<'a> for Buffer<'a> {
    type Level = f64;

    fn begin(&self) -> Int<'a> {
        self.frame.begin()
    }

    fn limit(&self) -> Int<'a> {
        self.frame.end()
    }

    fn write(&self, start: Int<'a>, value: Float<'a>) {
        let old_top = self.top.get();
        let is_new = value.ne(self.last_value.get());
        let new_top = self.order.step(old_top, piece_if(is_new));

        // Going forward a joined piece keeps its start, and going backward it takes the new one.
        match self.order {
            Order::Forward => (old_top + PIECE).put(start, value),
            Order::Backward => new_top.put(start, value),
        }
        self.top.set(new_top);
        self.last_value.set(value);
    }

    fn last_start(&self) -> Int<'a> {
        self.top.get().start()
    }

    fn last_value(&self) -> Float<'a> {
        self.last_value.get()
    }

    fn retract(&self, count: Int<'a>) {
        let back = self.order.reversed();
        self.top.set(back.step(self.top.get(), count * PIECE));
        self.last_value.set(self.top.get().level());
    }
}
