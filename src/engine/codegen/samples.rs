//! Kernels that read the samples. Each has its terms compiled into its loops.

use super::builder::{Code, Float, Int};
use super::frame::{CHUNK, FrameRef, PIECE, Piece, Writer, field, piece_if};
use super::link::Kernel;
use super::plan::Sense;
use super::steps::{Edge, until_step};
use super::terms::Terms;
use super::thinning::Chunks;
use crate::logic::{Direction, Expr};

/// Covers the rows `from..to`: `VECTORS` vectors at a time, then the rest one by one.
pub fn unrolled<'a, const VECTORS: usize>(
    code: &'a Code<'a>,
    (from, to): (Int<'a>, Int<'a>),
    vectors: impl FnOnce(Int<'a>, [i32; VECTORS]),
    single: impl FnOnce(Int<'a>),
) {
    let stride = 2 * VECTORS as i64;
    let (row, last_group) = (code.var(from), to - stride);
    code.while_(
        || row.get().le(last_group),
        || {
            vectors(row.get(), std::array::from_fn(|vector| 2 * vector as i32));
            row.advance(stride);
        },
    );
    code.while_(
        || row.get().lt(to),
        || {
            single(row.get());
            row.advance(1);
        },
    );
}

/// The best value of a term over some rows, each value also left at `copy` if that is given.
fn best_of<'a>(
    terms: &Terms<'a>,
    frame: FrameRef<'a>,
    term: &Expr,
    sense: Sense,
    rows: (Int<'a>, Int<'a>),
    copy: Option<Int<'a>>,
) -> Float<'a> {
    let (code, bottom) = (frame.code, frame.code.float(-sense.top()));
    let (lanes, rest) = (code.var(bottom.splat()), code.var(bottom));
    let keep = |row: Int<'a>, ahead: i32, value: Float<'a>| {
        if let Some(copy) = copy {
            (copy + ((row - rows.0) << 3)).store(8 * ahead, value);
        }
        value
    };
    unrolled(
        code,
        rows,
        |row, aheads: [i32; 4]| {
            // Pairing first leaves one short dependency from each round to the next.
            let [a, b, c, d] =
                aheads.map(|ahead| keep(row, ahead, terms.two(row, ahead).term(term)));
            lanes.set(
                lanes
                    .get()
                    .best(a.best(b, sense).best(c.best(d, sense), sense), sense),
            );
        },
        |row| {
            rest.set(
                rest.get()
                    .best(keep(row, 0, terms.one(row).term(term)), sense),
            )
        },
    );
    rest.get()
        .best(lanes.get().lane(0), sense)
        .best(lanes.get().lane(1), sense)
}

/// A condition as steps. Verdicts are packed 64 to a word, and only the changes are visited.
pub fn scan<'a>(frame: FrameRef<'a>, out: Int<'a>, condition: &Expr) {
    let (code, terms) = (frame.code, Terms::new(frame, &[condition]));
    let region = frame.reserve(out, frame.count() * PIECE);
    let (cursor, value) = (
        code.var(region),
        code.var(code.int(f64::NEG_INFINITY.to_bits() as i64)),
    );
    region.store(8, value.get());
    let (from, previous) = (code.var(code.int(0)), code.var(code.int(0)));
    code.repeat(|| {
        let (to, word) = ((from.get() + 64).min(frame.count()), code.var(code.int(0)));
        // A shift counts modulo 64, and each word starts at a multiple of that.
        let record = |row: Int<'a>, bits: Int<'a>| word.set(word.get() | (bits << row));
        unrolled(
            code,
            (from.get(), to),
            |row, aheads: [i32; 4]| {
                let [a, b, c, d] = aheads.map(|ahead| {
                    terms.two(row, ahead).condition(condition).bits() << i64::from(ahead)
                });
                record(row, (a | b) | (c | d));
            },
            |row| record(row, terms.one(row).condition(condition).bits()),
        );
        let filled = code.int(-1) >> (from.get() - to);
        let changes = code.var((word.get() ^ ((word.get() << 1) | previous.get())) & filled);
        code.while_(
            || changes.get().ne(0),
            || {
                cursor.advance(PIECE);
                value.set(value.get() ^ i64::MIN);
                cursor.get().store(
                    0,
                    frame.position(from.get() + changes.get().trailing_zeros()),
                );
                cursor.get().store(8, value.get());
                changes.set(changes.get() & (changes.get() - 1));
            },
        );
        previous.set(word.get() >> 63);
        from.set(to);
        to.lt(frame.count())
    });
    let last = cursor.get() + PIECE;
    last.store(0, frame.end());
    frame.publish(out, region + piece_if(region.end().le(frame.begin())), last);
}

/// A term as steps, thinned for the frame's window if `sense` is given.
pub fn sample<'a>(frame: FrameRef<'a>, out: Int<'a>, term: &Expr, sense: Option<Sense>) {
    let (code, terms) = (frame.code, Terms::new(frame, &[term]));
    let (region, values) = (
        frame.reserve(out, frame.count() * PIECE),
        frame.get(field!(Frame.scratch)),
    );
    let (cursor, from) = (code.var(region), code.var(code.int(0)));
    let chunks = sense.map(|_| Chunks::new(frame));
    code.repeat(|| {
        let plain = (from.get() + CHUNK).min(frame.count());
        let (thinned, to) = chunks
            .as_ref()
            .map(|chunks| chunks.starting(from.get()))
            .unzip();
        let to = to.unwrap_or(plain);
        let rows = (from.get(), to);
        let peak = best_of(
            &terms,
            frame,
            term,
            sense.unwrap_or(Sense::Max),
            rows,
            Some(values),
        );
        let keep = |kernel: Kernel| {
            cursor.set(frame.call(kernel, &[cursor.get(), from.get(), to, peak.bits()]))
        };
        match thinned.zip(sense) {
            Some((thinned, sense)) => code.either(
                thinned,
                || keep(Kernel::Records(sense)),
                || keep(Kernel::Pieces),
            ),
            None => keep(Kernel::Pieces),
        }
        from.set(to);
        to.lt(frame.count())
    });
    frame.publish(out, region, cursor.get());
}

/// An unbounded until between two terms.
pub fn until<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    direction: Direction,
    out: Int<'a>,
    sides: [&Expr; 2],
) {
    let (code, terms, backward) = (
        frame.code,
        Terms::new(frame, &sides),
        direction == Direction::Future,
    );
    let writer = Writer::new(frame, out, frame.count() * PIECE, backward);
    let carry = code.var(code.float(-sense.top()));
    let row = code.var(if backward {
        frame.count() - 1
    } else {
        code.int(0)
    });
    code.repeat(|| {
        let mut here = terms.one(row.get());
        // A sample starts at an instant and ends in a stretch.
        let edge = if backward {
            Edge::Instant
        } else {
            Edge::Stretch
        };
        writer.write(
            frame.position(row.get()),
            until_step(sense, &carry, sides.map(|side| here.term(side)), edge),
        );
        row.advance(if backward { -1 } else { 1 });
        if backward {
            row.get().ge(0)
        } else {
            row.get().lt(frame.count())
        }
    });
    writer.finish();
}

/// The best of a term under a demand. Pieces of demand that cannot beat the best so far are
/// skipped, with their samples unread.
pub fn reduce<'a>(frame: FrameRef<'a>, sense: Sense, out: Int<'a>, term: &Expr, demand: Int<'a>) {
    let (code, terms) = (frame.code, Terms::new(frame, &[term]));
    let (best, row) = (code.var(code.float(-sense.top())), code.var(code.int(0)));
    let (piece, stop) = (
        code.var(demand.load(field!(Slot.first))),
        demand.load(field!(Slot.last)),
    );
    code.repeat(|| {
        let wanted = piece.get().value();
        code.when(wanted.beats(best.get(), sense), || {
            let from = frame.call(Kernel::Locate, &[row.get(), piece.get().start()]);
            row.set(frame.call(Kernel::Locate, &[from, piece.get().end() - 1]));
            let found = best_of(&terms, frame, term, sense, (from, row.get() + 1), None);
            best.set(best.get().best(found.best(wanted, sense.dual()), sense));
        });
        piece.advance(PIECE);
        piece.get().lt(stop)
    });
    out.store(field!(Slot.value), best.get());
}

/// The row that holds at a position, known to be `from` or later.
///
/// It first tries the row that even sampling would give, then gallops and bisects.
pub fn locate<'a>(frame: FrameRef<'a>, from: Int<'a>, position: Int<'a>) -> Int<'a> {
    let (code, tick, last) = (frame.code, position >> 1, frame.count() - 1);
    code.return_if(frame.tick(last).le(tick), last);
    let first = frame.tick(code.int(0));
    let share = (tick - first).to_float() / (frame.tick(last) - first).to_float();
    let guess = (share * last.to_float() + code.float(1e-6))
        .to_int()
        .max(from)
        .min(last);
    let (low, step) = (
        code.var(frame.tick(guess).le(tick).choose(guess, from)),
        code.var(code.int(1)),
    );
    let high = || (low.get() + step.get()).min(last);
    code.while_(
        || frame.tick(high()).le(tick),
        || {
            low.set(high());
            step.set(step.get() << 1);
        },
    );
    code.while_(
        || step.get().gt(1),
        || {
            step.set(step.get() >> 1);
            low.set(frame.tick(high()).le(tick).choose(high(), low.get()));
        },
    );
    low.get()
}
