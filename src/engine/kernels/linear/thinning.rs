//! Picks the rows of a term that can show through a window.
//!
//! As for held signals, a window that meets a chunk no longer than itself holds the chunk's start or
//! its end. So a row counts only if its stretch may beat all before it, or all after it.
//!
//! ```text
//! values              2   1   5   3   9   4   7   0   6
//! best of a stretch     2   5   5   9   9   7   7   6
//! kept                  2   5   .   9   9   .   7   6
//! ```

use super::stretches::{Bounds, Stretches};
use crate::engine::kernels::frame::{CHUNK, FrameRef};
use crate::engine::kernels::thinning::{Chunks, group_beats, group_rows};
use crate::engine::operators::Order;
use crate::ir::{Bool, Float, FunctionId, Int, Sense, Var, WORD};
use crate::logic::CoreTerm;

/// A segment costs more than a held piece, so thinning pays for a narrower window.
const MIN_ROWS: i64 = 12;

/// Scratch memory has three arrays: the two `Bounds` of each row, and the rows that are kept.
const ARRAY: i64 = CHUNK * WORD as i64;

pub struct Thinner<'a> {
    frame: FrameRef<'a>,
    sense: Sense,
    bounds: Bounds,
    records: FunctionId,
}

impl<'a> Thinner<'a> {
    pub fn new(frame: FrameRef<'a>, sense: Sense, term: &CoreTerm, records: FunctionId) -> Self {
        Self {
            frame,
            sense,
            bounds: Bounds::tight(term, sense),
            records,
        }
    }

    /// Visits the rows that count for the frame's window, in order.
    pub fn each_row(&self, stretches: &Stretches<'a>, visit: impl FnOnce(Int<'a>)) {
        let frame = self.frame;
        let code = frame.code;
        let chunks = Chunks::of_at_least(frame, MIN_ROWS);
        let from = code.var(code.int(0));

        code.repeat(|| {
            // A chunk's last row only ends its last stretch. The trace may cut its own first and last
            // stretch short, so each of those is a chunk by itself.
            let chunk = chunks.starting(from.get());
            let to = from.get().eq(0).choose(from.get(), chunk.end - 1);
            let to = to.max(from.get() + 1);
            let is_thinned = chunk.can_be_thinned & from.get().gt(0);

            let kept = code.var(to - from.get());
            code.when(is_thinned, || {
                kept.set(self.thin(stretches, from.get(), to))
            });
            code.each(code.int(0), kept.get(), |index| {
                let listed = kept_rows(frame).at(index).load(0);
                visit(from.get() + is_thinned.choose(listed, index));
            });

            from.set(to);
            to.lt(frame.count())
        });
    }

    /// Lists the rows of a chunk that count, and gives their number.
    fn thin(&self, stretches: &Stretches<'a>, from: Int<'a>, to: Int<'a>) -> Int<'a> {
        let frame = self.frame;
        let attained = frame.scratch();
        let peak = stretches.best(
            &self.bounds.attained,
            self.sense,
            [from, to],
            Some(attained),
        );

        let mut utmost = attained;
        if let Some(bound) = &self.bounds.utmost {
            utmost = attained + ARRAY;
            stretches.best(bound, self.sense, [from, to], Some(utmost));
        }
        let arguments = [frame.address, to - from, peak.bits(), utmost];
        frame.code.call(self.records, &arguments)
    }
}

fn kept_rows(frame: FrameRef) -> Int {
    frame.scratch() + 2 * ARRAY
}

/// Lists the rows that count, from the first of a chunk, and gives their number. `peak` is the best
/// value that they attain, and `utmost` the address of what each may reach.
pub fn records<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    rows: Int<'a>,
    peak: Float<'a>,
    utmost: Int<'a>,
) -> Int<'a> {
    let code = frame.code;
    let chunk = Chunk {
        frame,
        sense,
        rows,
        utmost,
    };

    let left = Climb::new(chunk, Order::Forward, code.int(0));
    left.while_(rows - 1, || peak.beats(left.best.get(), sense));

    // From the right the list grows down from its end, and then joins the part from the left.
    let count = code.var(left.slot.get());
    code.when(left.row.get().lt(rows - 1), || {
        let right = Climb::new(chunk, Order::Backward, rows - 1);
        right.while_(left.row.get() + 1, || rows.gt(0));

        code.each(right.slot.get() + 1, rows, |slot| {
            let row = kept_rows(frame).at(slot).load(0);
            kept_rows(frame).at(count.get()).store(0, row);
            count.advance(1);
        });
    });
    count.get()
}

#[derive(Clone, Copy)]
struct Chunk<'a> {
    frame: FrameRef<'a>,
    sense: Sense,
    rows: Int<'a>,
    utmost: Int<'a>,
}

/// A walk inward from one end of a chunk, whose row is always kept.
struct Climb<'a> {
    chunk: Chunk<'a>,
    order: Order,
    row: Var<'a, i64>,
    /// Where in the list the next row that is kept goes.
    slot: Var<'a, i64>,
    /// The best value that is attained from the end of the chunk to `row`.
    best: Var<'a, f64>,
}

impl<'a> Climb<'a> {
    fn new(chunk: Chunk<'a>, order: Order, row: Int<'a>) -> Self {
        let frame = chunk.frame;
        kept_rows(frame).at(row).store(0, row);
        Self {
            chunk,
            order,
            row: frame.code.var(row),
            slot: frame.code.var(row + order.sign()),
            best: frame.code.var(frame.scratch().at(row).load_float(0)),
        }
    }

    /// Moves on as far as the row `end`, for as long as a condition holds.
    fn while_(&self, end: Int<'a>, goes_on: impl Fn() -> Bool<'a>) {
        let Chunk { frame, sense, .. } = self.chunk;
        let code = frame.code;
        let group = group_rows(frame);
        let sign = self.order.sign();

        code.while_(
            || goes_on() & self.row.get().ne(end),
            || {
                let rows_left = (end - self.row.get()) * sign;
                let stop = self.row.get() + rows_left.min(group) * sign;

                // A short group overlaps rows that are already seen, to stay in the chunk.
                let group_start = match self.order {
                    Order::Forward => (stop - (group - 1)).max(0),
                    Order::Backward => stop.min(self.chunk.rows - group),
                };
                let values = self.chunk.utmost.at(group_start);
                code.either(
                    group_beats(values, self.best.get(), sense),
                    || {
                        code.repeat(|| {
                            self.step();
                            goes_on() & self.row.get().ne(stop)
                        });
                    },
                    || self.row.set(stop),
                );
            },
        );
    }

    fn step(&self) {
        let Chunk { frame, sense, .. } = self.chunk;
        self.row.advance(self.order.sign());
        let row = self.row.get();

        // Each row is stored, and kept only if it may be a record, so no branch depends on it.
        let utmost = self.chunk.utmost.at(row).load_float(0);
        let is_kept = utmost.beats(self.best.get(), sense);
        kept_rows(frame).at(self.slot.get()).store(0, row);
        self.slot
            .set(self.order.step(self.slot.get(), is_kept.bits()));

        let attained = frame.scratch().at(row).load_float(0);
        self.best.set(self.best.get().best(attained, sense));
    }
}
