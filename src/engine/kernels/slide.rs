//! A fast path for a window over samples, with no branch that depends on a value.
//!
//! On noise, the branches of a monotone queue cannot be predicted. This is a queue made of two
//! stacks instead. Each piece of the *front* holds the best from itself to the end of the front, and
//! one register holds the best of the *back*. When the front runs out, the whole back becomes it.
//!
//! ```text
//! in view        3  1  2 | 0  4         front | back
//! as held        3  2  2 |    4         the best is max(3, 4)
//! two leave            2 |    4         the best is max(2, 4)
//! one more         4  4  |              the back is turned over, from its right
//! ```

use super::buffer::{Buffer, Piece};
use super::frame::{FrameRef, PIECE, SlotRef};
use crate::engine::operators::{Order, Sink, View};
use crate::ir::{Float, Int, Sense, Var};

/// What `Operator::Window` gives. It overwrites the values of its input.
pub fn slide<'a>(frame: FrameRef<'a>, sense: Sense, out: SlotRef<'a>, input: SlotRef<'a>) {
    let code = frame.code;
    let sink = Buffer::new(frame, out, input.bytes() + PIECE, Order::Forward);
    let queue = Queue::new(frame, sense, input);
    let now = code.var(frame.begin());

    code.repeat(|| {
        queue.admit(now.get());
        queue.expel(now.get());

        let next_departure = code.var(queue.departure.get());
        // This is right only while the front has a piece, and is replaced below otherwise.
        let best = code.var(queue.oldest.get().level().best(queue.back.get(), sense));
        // This depends on the times alone, so on an even trace it is predictable.
        code.when(queue.oldest.get().ge(queue.front_end.get()), || {
            best.set(queue.turn_over());

            // With nothing in view, nothing can leave.
            let has_any = queue.oldest.get().lt(queue.next.get());
            next_departure.set(has_any.choose(next_departure.get(), frame.end()));
        });

        sink.write(now.get(), best.get());
        // The best can change only when a piece comes or goes.
        now.set(queue.arrival.get().min(next_departure.get()));
        now.get().lt(frame.end())
    });
    sink.publish();
}

/// The pieces in view are `oldest..next`, and those before `front_end` are the front.
struct Queue<'a> {
    frame: FrameRef<'a>,
    sense: Sense,
    view: View<'a>,
    /// The empty piece at the end of the input.
    stop: Int<'a>,
    oldest: Var<'a, i64>,
    front_end: Var<'a, i64>,
    next: Var<'a, i64>,
    /// The best value of the back.
    back: Var<'a, f64>,
    /// The positions at which `next` comes into view and `oldest` leaves it.
    arrival: Var<'a, i64>,
    departure: Var<'a, i64>,
}

impl<'a> Queue<'a> {
    fn new(frame: FrameRef<'a>, sense: Sense, input: SlotRef<'a>) -> Self {
        let code = frame.code;
        let view = frame.view();
        let first = input.first();

        Self {
            frame,
            sense,
            view,
            stop: input.last(),
            oldest: code.var(first),
            front_end: code.var(first),
            next: code.var(first),
            back: code.var(code.float(sense.bottom())),
            arrival: code.var(view.seen_from(frame.begin())),
            departure: code.var(view.seen_until(first.end())),
        }
    }

    fn admit(&self, now: Int<'a>) {
        self.frame.code.while_(
            || self.arrival.get().le(now),
            || {
                let arriving = self.next.get().level();
                self.back.set(self.back.get().best(arriving, self.sense));
                self.next.advance(PIECE);

                let arrival = self.view.seen_from(self.next.get().start());
                let has_next = self.next.get().lt(self.stop);
                self.arrival.set(has_next.choose(arrival, self.frame.end()));
            },
        );
    }

    fn expel(&self, now: Int<'a>) {
        self.frame.code.while_(
            || self.departure.get().le(now) & self.oldest.get().lt(self.next.get()),
            || {
                self.oldest.advance(PIECE);
                // The empty piece at the end has no end to read.
                let piece = self.oldest.get().min(self.stop - PIECE);
                self.departure.set(self.view.seen_until(piece.end()));
            },
        );
    }

    /// Makes all that is in view the front, and gives its best value.
    fn turn_over(&self) -> Float<'a> {
        let code = self.frame.code;
        let bottom = code.float(self.sense.bottom());
        let best = code.var(bottom);
        let piece = code.var(self.next.get());

        code.while_(
            || piece.get().gt(self.oldest.get()),
            || {
                piece.advance(-PIECE);
                best.set(best.get().best(piece.get().level(), self.sense));
                piece.get().set_level(best.get());
            },
        );

        self.front_end.set(self.next.get());
        self.back.set(bottom);
        best.get()
    }
}
