//! The best, over time, of the worse of a signal and a demand, where either slopes.
//!
//! A bound rules out most of the trace, and only the rest is followed through its crossings.

use super::buffer::{Signal, walk};
use super::stretches::{Bounds, Stretches};
use crate::engine::kernels::frame::FrameRef;
use crate::engine::operators::Order;
use crate::engine::operators::linear::{Segment, uncrossed};
use crate::engine::plan::Shape;
use crate::ir::{Float, FunctionId, Int, Sense, Var};
use crate::logic::CoreTerm;

/// The rows that are bounded at once, and are followed one by one if that does not rule them out.
const BLOCK_ROWS: i64 = 32;

pub fn reduce_pieces<'a>(frame: FrameRef<'a>, sense: Sense, signals: [Signal<'a>; 2]) -> Float<'a> {
    let code = frame.code;
    let best = code.var(code.float(sense.bottom()));

    walk(frame, &signals, Order::Forward, |overlap| {
        let [input, demand] = [0, 1].map(|signal| overlap.segments[signal].best(sense));
        let bound = input.best(demand, sense.dual());

        code.rarely(bound.beats(best.get(), sense), || {
            uncrossed(&overlap.parts(), Order::Forward, |span| {
                let worse = span[0].merged(span[1], sense.dual());
                best.set(best.get().best(worse.best(sense), sense));
            });
        });
    });
    best.get()
}

/// The same for a term, which is read only where it is in demand. `locate` is `locate::locate`.
pub fn reduce_term<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    term: &CoreTerm,
    demand: Signal<'a>,
    locate: FunctionId,
) -> Float<'a> {
    let code = frame.code;
    let reduction = Reduction {
        sense,
        shape: demand.shape,
        stretches: Stretches::new(frame, &[term]),
        bounds: Bounds::new(term, sense),
        best: code.var(code.float(sense.bottom())),
    };

    let last_row = code.var(code.int(0));
    let piece = code.var(demand.slot.first());
    let stop = demand.slot.last();
    code.repeat(|| {
        let wanted = demand.segment(piece.get());
        code.when(
            wanted.best(sense).beats(reduction.best.get(), sense),
            || {
                // Pieces come in order, so each search starts where the last one ended.
                let first_row = code.call(locate, &[frame.address, last_row.get(), wanted.start]);
                last_row.set(code.call(locate, &[frame.address, first_row, wanted.end - 1]));
                reduction.take_rows(wanted, first_row, last_row.get());
            },
        );

        piece.advance(demand.stride());
        piece.get().lt(stop)
    });
    reduction.best.get()
}

struct Reduction<'a> {
    sense: Sense,
    /// That of the demand.
    shape: Shape,
    stretches: Stretches<'a>,
    bounds: Bounds,
    best: Var<'a, f64>,
}

impl<'a> Reduction<'a> {
    /// Takes in one piece of the demand, which may start and end inside its first and last row.
    fn take_rows(&self, wanted: Segment<'a>, first_row: Int<'a>, last_row: Int<'a>) {
        let code = first_row.code();
        let row = code.var(first_row);
        // The rows before this one could not be ruled out.
        let suspects_end = code.var(first_row);

        code.repeat(|| {
            self.take_row(wanted, row.get());
            row.advance(1);

            code.while_(
                || row.get().ge(suspects_end.get()) & row.get().lt(last_row),
                || self.take_block(wanted, &row, last_row, &suspects_end),
            );
            row.get().le(last_row)
        });
    }

    /// Passes over some rows that lie wholly in the demand's piece, or else marks them as suspects.
    fn take_block(
        &self,
        wanted: Segment<'a>,
        row: &Var<'a, i64>,
        last_row: Int<'a>,
        suspects_end: &Var<'a, i64>,
    ) {
        let code = last_row.code();
        let sense = self.sense;
        let at_worst = wanted.best(sense.dual());
        let at_best = wanted.best(sense);

        // Under a level demand, a term that is best at an end of each stretch needs no second look.
        let attained = &self.bounds.attained;
        if self.bounds.utmost.is_none() && self.shape == Shape::Held {
            let found = self
                .stretches
                .best(attained, sense, [row.get(), last_row], None);
            self.take(found.best(at_worst, sense.dual()));
            return row.set(last_row);
        }

        let rows = [row.get(), (row.get() + BLOCK_ROWS).min(last_row)];
        let utmost = self.bounds.utmost.as_ref().unwrap_or(attained);
        let found = self.stretches.best(utmost, sense, rows, None);
        let bound = found.best(at_best, sense.dual());
        row.set(rows[1]);

        code.rarely(bound.beats(self.best.get(), sense), || {
            let found = match self.bounds.utmost {
                Some(_) => self.stretches.best(attained, sense, rows, None),
                None => found,
            };
            self.take(found.best(at_worst, sense.dual()));

            code.when(bound.beats(self.best.get(), sense), || {
                row.set(rows[0]);
                suspects_end.set(rows[1]);
            });
        });
    }

    fn take_row(&self, wanted: Segment<'a>, row: Int<'a>) {
        let sense = self.sense;
        let whole = self.stretches.lines_at(row);
        let start = whole[0].start.max(wanted.start);
        let end = whole[0].end.min(wanted.end);
        let mut lines: Vec<Segment> = whole.iter().map(|line| line.within(start, end)).collect();

        if self.shape == Shape::Linear {
            lines.push(wanted.within(start, end));
        } else if self.bounds.utmost.is_none() {
            let found = self.stretches.terms_in(&lines)[0].best(sense);
            return self.take(found.best(wanted.from, sense.dual()));
        }

        uncrossed(&lines, Order::Forward, |span| {
            let demand = match self.shape {
                Shape::Linear => span[span.len() - 1],
                Shape::Held => wanted,
            };
            let term = self.stretches.terms_in(span)[0];
            self.take(term.merged(demand, sense.dual()).best(sense));
        });
    }

    fn take(&self, value: Float<'a>) {
        self.best.set(self.best.get().best(value, self.sense));
    }
}
