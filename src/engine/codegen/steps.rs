//! Kernels on step signals. They know nothing of terms, so one copy serves every node of its kind.
//!
//! Each is linear in the pieces that it reads, whatever its window.

use super::builder::{Code, Float, Int, Var};
use super::frame::{FrameRef, PIECE, Piece, Writer, field, piece_if};
use super::plan::Sense;
use crate::logic::{Direction, FARTHEST, Openness};

fn first(slot: Int) -> Int {
    slot.load(field!(Slot.first))
}

fn last(slot: Int) -> Int {
    slot.load(field!(Slot.last))
}

fn bytes(slot: Int) -> Int {
    last(slot) - first(slot)
}

/// The generated twin of `logic::ticks`.
pub fn in_ticks<'a>(duration: Float<'a>, ticks_per_unit: Float<'a>) -> Int<'a> {
    (duration * ticks_per_unit)
        .nearest()
        .to_int()
        .max(-FARTHEST)
        .min(FARTHEST)
}

/// Sets the frame's window from an interval's bounds, given as the bits of two durations.
pub fn reach<'a>(frame: FrameRef<'a>, open: Openness, direction: Direction, bounds: [Int<'a>; 2]) {
    let scale = frame.address.load_float(field!(Frame.ticks_per_unit));
    set_window(
        frame,
        window_of(scale, open, direction, bounds.map(Int::bits_as_float)),
    );
}

/// The mask and the offset that move a piece's start, then those that move its end.
///
/// A piece is seen from its start less the far bound to its end less the near one. An open bound
/// moves that edge by one position, but only where the edge is an instant, hence the masks.
pub fn window_of<'a>(
    ticks_per_unit: Float<'a>,
    open: Openness,
    direction: Direction,
    bounds: [Float<'a>; 2],
) -> [Int<'a>; 4] {
    let (code, [low, high]) = (
        ticks_per_unit.code(),
        bounds.map(|bound| in_ticks(bound, ticks_per_unit)),
    );
    let low_open = if open.low {
        low.ge(0).bits()
    } else {
        code.int(0)
    };
    let (low, high_open) = (low.max(0), code.int(open.high.into()));
    let empty = (high - low).lt(low_open | high_open);
    let (start_open, start, end_open, end) = match direction {
        Direction::Future => (high_open, high * -2, low_open, low * -2),
        Direction::Past => (low_open, low * 2, high_open, high * 2),
    };
    let nowhere = code.int(4 * FARTHEST);
    let (start, end) = (
        empty.choose(nowhere, start + start_open),
        empty.choose(nowhere, end),
    );
    [start_open ^ -1, start, end_open ^ -1, end]
}

/// The window in which an instant takes the value of the stretch after it, or before it.
pub fn adjacent<'a>(code: &'a Code<'a>, direction: Direction) -> [Int<'a>; 4] {
    let offset = i64::from(direction == Direction::Past);
    [!1, offset, !1, offset].map(|value| code.int(value))
}

pub fn set_window<'a>(frame: FrameRef<'a>, window: [Int<'a>; 4]) {
    let fields = [
        field!(Frame.start_mask),
        field!(Frame.start_offset),
        field!(Frame.end_mask),
        field!(Frame.end_offset),
    ];
    fields
        .into_iter()
        .zip(window)
        .for_each(|(field, value)| frame.address.store(field, value));
}

fn moved_start<'a>(frame: FrameRef<'a>, start: Int<'a>) -> Int<'a> {
    (start & frame.get(field!(Frame.start_mask))) + frame.get(field!(Frame.start_offset))
}

fn moved_end<'a>(frame: FrameRef<'a>, end: Int<'a>) -> Int<'a> {
    (end & frame.get(field!(Frame.end_mask))) + frame.get(field!(Frame.end_offset))
}

fn seen_from<'a>(frame: FrameRef<'a>, start: Int<'a>) -> Int<'a> {
    moved_start(frame, start).max(frame.begin())
}

fn seen_until<'a>(frame: FrameRef<'a>, end: Int<'a>) -> Int<'a> {
    moved_end(frame, end).min(frame.end())
}

pub fn constant<'a>(frame: FrameRef<'a>, out: Int<'a>, value: Float<'a>) {
    let region = frame.reserve(out, 0);
    region.put(frame.begin(), value);
    frame.publish(out, region, region + PIECE);
}

/// `value` where the window sees time 0, and its negation elsewhere.
pub fn pulse<'a>(frame: FrameRef<'a>, out: Int<'a>, value: Float<'a>) {
    let (from, to) = (
        seen_from(frame, frame.begin()),
        seen_until(frame, frame.begin() + 1),
    );
    let region = frame.reserve(out, PIECE);
    let cursor = frame.code.var(region + PIECE);
    region.put(frame.begin(), value.negated());
    frame.code.when(from.lt(to), || {
        let piece = region + piece_if(from.gt(frame.begin()));
        piece.put(from, value);
        (piece + PIECE).put(to, value.negated());
        cursor.set(piece + PIECE + piece_if(to.lt(frame.end())));
    });
    frame.publish(out, region, cursor.get());
}

/// The best value in a sliding window.
///
/// The ranges from which successive pieces are seen start and end in order. So each piece takes
/// over whatever it beats at the end of the output, which thereby doubles as the monotone queue
/// of Lemire's streaming maximum. A piece is written once and removed at most once.
pub fn window<'a>(frame: FrameRef<'a>, sense: Sense, out: Int<'a>, input: Int<'a>) {
    let code = frame.code;
    let (guard, bottom) = (
        frame.reserve(out, bytes(input) + PIECE),
        code.float(-sense.top()),
    );
    guard.put(code.int(-1), code.float(f64::NAN));
    // The last piece's value stays in a register, since reading it back would stall each push.
    let (top, last_value) = (code.var(guard), code.var(code.float(f64::NAN)));
    let push = |start: Int<'a>, value: Float<'a>| {
        (top.get() + PIECE).put(start, value);
        top.advance(piece_if(last_value.get().ne(value)));
        last_value.set(value);
    };
    let covered = code.var(seen_from(frame, frame.begin()).min(frame.end()));
    code.when(covered.get().gt(frame.begin()), || {
        push(frame.begin(), bottom)
    });
    let (piece, stop) = (code.var(first(input)), last(input));
    code.repeat(|| {
        let (from, to, value) = (
            seen_from(frame, piece.get().start()),
            seen_until(frame, piece.get().end()),
            piece.get().value(),
        );
        let start = code.var(covered.get());
        code.while_(
            || start.get().gt(from) & last_value.get().beats(value, sense).negated(),
            || {
                let beaten = top.get().start();
                start.set(beaten.max(from));
                top.set(top.get() - piece_if(beaten.ge(from)));
                last_value.set(top.get().value());
            },
        );
        code.when(start.get().lt(to), || {
            push(start.get(), value);
            covered.set(to);
        });
        piece.advance(PIECE);
        piece.get().lt(stop)
    });
    code.when(covered.get().lt(frame.end()), || {
        push(covered.get(), bottom)
    });
    frame.publish(out, guard + PIECE, top.get() + PIECE);
}

/// `window`, with no branch that depends on a value. It overwrites the values of its input.
///
/// The pieces in view are `oldest..next`. Each before `middle` holds the best from itself to there,
/// and `rest` is the best of the others. When the first kind run out, all become of that kind.
pub fn slide<'a>(frame: FrameRef<'a>, sense: Sense, out: Int<'a>, input: Int<'a>) {
    let (code, bottom) = (frame.code, frame.code.float(-sense.top()));
    let (writer, stop) = (
        Writer::new(frame, out, bytes(input) + PIECE, false),
        last(input),
    );
    let [oldest, middle, next] = [(); 3].map(|_| code.var(first(input)));
    let (now, rest) = (code.var(frame.begin()), code.var(bottom));
    let arrival = code.var(moved_start(frame, frame.begin()));
    let departure = code.var(moved_end(frame, oldest.get().end()));
    code.repeat(|| {
        code.while_(
            || arrival.get().le(now.get()),
            || {
                rest.set(rest.get().best(next.get().value(), sense));
                next.advance(PIECE);
                let start = moved_start(frame, next.get().start());
                arrival.set(next.get().lt(stop).choose(start, frame.end()));
            },
        );
        code.while_(
            || departure.get().le(now.get()) & oldest.get().lt(next.get()),
            || {
                oldest.advance(PIECE);
                departure.set(moved_end(frame, oldest.get().min(stop - PIECE).end()));
            },
        );
        let change = code.var(departure.get());
        let value = code.var(oldest.get().value().best(rest.get(), sense));
        code.when(oldest.get().ge(middle.get()), || {
            let piece = code.var(next.get());
            value.set(bottom);
            code.while_(
                || piece.get().gt(oldest.get()),
                || {
                    piece.advance(-PIECE);
                    value.set(value.get().best(piece.get().value(), sense));
                    piece.get().store(8, value.get());
                },
            );
            middle.set(next.get());
            rest.set(bottom);
            change.set(
                oldest
                    .get()
                    .lt(next.get())
                    .choose(change.get(), frame.end()),
            );
        });
        writer.write(now.get(), value.get());
        now.set(arrival.get().min(change.get()));
        now.get().lt(frame.end())
    });
    writer.finish();
}

/// Calls `visit(start, end, values)` for each range in which two signals are both constant.
fn walk<'a>(
    frame: FrameRef<'a>,
    slots: [Int<'a>; 2],
    backward: bool,
    visit: impl FnOnce(Int<'a>, Int<'a>, [Float<'a>; 2]),
) {
    let code = frame.code;
    let pieces = slots.map(|slot| {
        code.var(if backward {
            last(slot) - PIECE
        } else {
            first(slot)
        })
    });
    let edge = code.var(if backward { frame.end() } else { frame.begin() });
    code.repeat(|| {
        let edges = pieces.each_ref().map(|piece| {
            if backward {
                piece.get().start()
            } else {
                piece.get().end()
            }
        });
        let next = if backward {
            edges[0].max(edges[1])
        } else {
            edges[0].min(edges[1])
        };
        let (start, end) = if backward {
            (next, edge.get())
        } else {
            (edge.get(), next)
        };
        visit(
            start,
            end,
            pieces.each_ref().map(|piece| piece.get().value()),
        );
        for (piece, own) in pieces.iter().zip(edges) {
            let step = piece_if(own.eq(next));
            piece.set(if backward {
                piece.get() - step
            } else {
                piece.get() + step
            });
        }
        edge.set(next);
        if backward {
            next.gt(frame.begin())
        } else {
            next.lt(frame.end())
        }
    });
}

pub fn merge<'a>(frame: FrameRef<'a>, sense: Sense, out: Int<'a>, inputs: [Int<'a>; 2]) {
    let writer = Writer::new(frame, out, bytes(inputs[0]) + bytes(inputs[1]), false);
    walk(frame, inputs, false, |start, _, [a, b]| {
        writer.write(start, a.best(b, sense))
    });
    writer.finish();
}

/// One step of an unbounded until, walking from the far end of time. `carry` is its value beyond
/// the piece, and `edge` the piece's position nearest to what is walked next.
pub fn until_step<'a>(
    sense: Sense,
    carry: &Var<'a, f64>,
    [p, q]: [Float<'a>; 2],
    edge: Edge<'a>,
) -> Float<'a> {
    let value = q.best(p.best(carry.get(), sense.dual()), sense);
    // A witness inside an open stretch needs the left side on part of that same stretch.
    let through = p.best(value, sense.dual());
    carry.set(match edge {
        Edge::Instant => value,
        Edge::Stretch => through,
        Edge::At(position) => (position & 1).ne(0).choose(through, value),
    });
    value
}

#[derive(Clone, Copy)]
pub enum Edge<'a> {
    Instant,
    Stretch,
    At(Int<'a>),
}

pub fn until<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    direction: Direction,
    out: Int<'a>,
    inputs: [Int<'a>; 2],
) {
    let backward = direction == Direction::Future;
    let writer = Writer::new(frame, out, bytes(inputs[0]) + bytes(inputs[1]), backward);
    let carry = frame.code.var(frame.code.float(-sense.top()));
    walk(frame, inputs, backward, |start, end, sides| {
        let edge = Edge::At(if backward { start } else { end - 1 });
        writer.write(start, until_step(sense, &carry, sides, edge));
    });
    writer.finish();
}

pub fn reduce<'a>(frame: FrameRef<'a>, sense: Sense, out: Int<'a>, inputs: [Int<'a>; 2]) {
    let best = frame.code.var(frame.code.float(-sense.top()));
    walk(frame, inputs, false, |_, _, [a, b]| {
        best.set(best.get().best(a.best(b, sense.dual()), sense))
    });
    out.store(field!(Slot.value), best.get());
}

/// `reduce` for a demand of few pieces, which leaves a short loop over the many.
pub fn reduce_where<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    out: Int<'a>,
    [input, demand]: [Int<'a>; 2],
) {
    let (code, bottom) = (frame.code, frame.code.float(-sense.top()));
    let (best, piece, wanted) = (
        code.var(bottom),
        code.var(first(input)),
        code.var(first(demand)),
    );
    code.repeat(|| {
        let (found, end) = (code.var(piece.get().value()), wanted.get().end());
        code.while_(
            || piece.get().end().lt(end),
            || {
                piece.advance(PIECE);
                found.set(found.get().best(piece.get().value(), sense));
            },
        );
        piece.advance(piece_if(piece.get().end().eq(end)));
        best.set(
            best.get()
                .best(found.get().best(wanted.get().value(), sense.dual()), sense),
        );
        wanted.advance(PIECE);
        end.lt(frame.end())
    });
    out.store(field!(Slot.value), best.get());
}

/// The distance that `Node::Gap` describes, as the bits of a count of ticks. It is past `FARTHEST`
/// if no window will do.
pub fn gap<'a>(
    frame: FrameRef<'a>,
    (sense, direction, widest): (Sense, Direction, bool),
    or_cut: bool,
    out: Int<'a>,
    inputs: [Int<'a>; 2],
) {
    let (code, backward) = (frame.code, direction == Direction::Future);
    // Positions are negated on a backward walk, so that they always rise.
    let gap = code.var(code.int(if widest { -1 } else { 4 * FARTHEST }));
    let source_seen = code.var(if or_cut {
        frame.end() * -1
    } else {
        code.int(-4 * FARTHEST)
    });
    walk(frame, inputs, backward, |start, end, [source, target]| {
        let source = source.beats(code.float(0.0), sense.flipped_if(widest));
        let target = target.beats(code.float(0.0), sense);
        let (near, far) = if backward {
            (code.int(1) - end, start * -1)
        } else {
            (start, end - 1)
        };
        source_seen.set(source.choose(far, source_seen.get()));
        let next = if widest {
            gap.get().max(far - source_seen.get())
        } else {
            gap.get().min(near - source_seen.get())
        };
        gap.set(target.choose(next, gap.get()));
    });
    let ticks = (gap.get().max(0) + 1) >> 1;
    // With nothing demanded, even a backwards window will do.
    out.store(
        field!(Slot.value),
        if widest {
            gap.get().lt(0).choose(code.int(-FARTHEST), ticks)
        } else {
            ticks
        },
    );
}
