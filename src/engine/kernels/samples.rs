//! Kernels that read one term at many samples. Each has its term compiled into a vector loop.

use super::buffer::Piece;
use super::columns::Columns;
use super::frame::{CHUNK, FrameRef, PIECE, SlotRef};
use super::thinning::Chunks;
use crate::ir::{Float, FunctionId, Int, Module, Sense, Type, WORD};
use crate::logic::CoreTerm;

/// How samples are thinned for a window.
#[derive(Clone, Copy)]
pub struct Thinner {
    pub sense: Sense,
    /// `thinning::records`, for that sense.
    pub records: FunctionId,
}

/// A term as pieces, thinned for the frame's window if there is a thinner. `all_rows` is
/// `thinning::all_rows`.
pub fn sample<'a>(
    frame: FrameRef<'a>,
    out: SlotRef<'a>,
    term: &CoreTerm,
    all_rows: FunctionId,
    thinner: Option<Thinner>,
) {
    let code = frame.code;
    // Only thinning uses the peak, so without it either sense will do.
    let sense = thinner.map_or(Sense::Max, |thinner| thinner.sense);
    let columns = Columns::new(frame, [term.as_part()]);
    let reader = Reader::new(&columns, term, sense);
    let chunks = thinner.map(|_| Chunks::new(frame));

    let region = frame.reserve(out, frame.count() * PIECE);
    let cursor = code.var(region);
    let from = code.var(code.int(0));

    code.repeat(|| {
        let chunk = chunks.as_ref().map(|chunks| chunks.starting(from.get()));
        let to = match &chunk {
            Some(chunk) => chunk.end,
            None => (from.get() + CHUNK).min(frame.count()),
        };

        // The values pass through scratch memory, so that the rest is the same for every term.
        let peak = reader.best(from.get(), to, Some(frame.scratch()));
        let arguments = [frame.address, cursor.get(), from.get(), to, peak.bits()];
        match chunk.zip(thinner) {
            Some((chunk, thinner)) => code.either(
                chunk.can_be_thinned,
                || cursor.set(code.call(thinner.records, &arguments)),
                || cursor.set(code.call(all_rows, &arguments[..4])),
            ),
            None => cursor.set(code.call(all_rows, &arguments[..4])),
        }

        from.set(to);
        to.lt(frame.count())
    });
    out.publish(frame, region, cursor.get());
}

/// The best, over time, of the worse of a term and a demand. `locate` is `locate::locate`.
pub fn reduce<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    term: &CoreTerm,
    demand: SlotRef<'a>,
    locate: FunctionId,
) -> Float<'a> {
    let code = frame.code;
    let columns = Columns::new(frame, [term.as_part()]);
    let reader = Reader::new(&columns, term, sense);
    let best = code.var(code.float(sense.bottom()));
    let last_row = code.var(code.int(0));
    let piece = code.var(demand.first());
    let stop = demand.last();

    code.repeat(|| {
        // Where the demand cannot beat the best so far, the samples are left unread.
        let wanted = piece.get().level();
        code.when(wanted.beats(best.get(), sense), || {
            // Pieces come in order, so each search starts where the last one ended.
            let start = piece.get().start();
            let first_row = code.call(locate, &[frame.address, last_row.get(), start]);
            let last_position = piece.get().end() - 1;
            last_row.set(code.call(locate, &[frame.address, first_row, last_position]));

            let found = reader.best(first_row, last_row.get() + 1, None);
            best.set(best.get().best(found.best(wanted, sense.dual()), sense));
        });

        piece.advance(PIECE);
        piece.get().lt(stop)
    });
    best.get()
}

/// Adds a function that takes the frame, a first row, the row after the last, and the address of an
/// array that it fills with a term's values at those rows.
pub fn define_values(module: &mut Module, term: &CoreTerm) -> FunctionId {
    let parameters = [Type::Address, Type::Size, Type::Size, Type::Address];
    module.add("Values", &parameters, Type::Int, |code| {
        let columns = Columns::new(FrameRef::new(code), [term.as_part()]);
        let from = code.parameter(1);
        // Where row 0 would lie, so that the loop needs no subtraction.
        let out = code.parameter(3) - from * i64::from(WORD);

        code.unrolled(
            from,
            code.parameter(2),
            // More vectors in a round would cost more to compile than they save.
            |row, [ahead]| {
                out.at(row)
                    .store(0, columns.vector_at(row, ahead).term(term))
            },
            |row| out.at(row).store(0, columns.at(row).term(term)),
        );
        code.int(0)
    })
}

pub struct Reader<'t, 'a> {
    columns: &'t Columns<'a>,
    term: &'t CoreTerm,
    sense: Sense,
}

impl<'t, 'a> Reader<'t, 'a> {
    pub fn new(columns: &'t Columns<'a>, term: &'t CoreTerm, sense: Sense) -> Self {
        Self {
            columns,
            term,
            sense,
        }
    }

    /// The best value at the rows `from..to`. Each is also left in the array `copy`, if there is one.
    pub fn best(&self, from: Int<'a>, to: Int<'a>, copy: Option<Int<'a>>) -> Float<'a> {
        let code = from.code();
        let sense = self.sense;
        let bottom = code.float(sense.bottom());
        // Lanes are combined only once, after the loop.
        let of_vectors = code.var(bottom.splat());
        let of_singles = code.var(bottom);

        code.unrolled(
            from,
            to,
            |row, aheads: [i32; 4]| {
                let [a, b, c, d] = aheads.map(|ahead| {
                    let values = self.columns.vector_at(row, ahead).term(self.term);
                    if let Some(copy) = copy {
                        copy.at(row - from).store(WORD * ahead, values);
                    }
                    values
                });

                // Pairing first leaves one short dependency from each round to the next.
                let of_round = a.best(b, sense).best(c.best(d, sense), sense);
                of_vectors.set(of_vectors.get().best(of_round, sense));
            },
            |row| {
                let value = self.columns.at(row).term(self.term);
                if let Some(copy) = copy {
                    copy.at(row - from).store(0, value);
                }
                of_singles.set(of_singles.get().best(value, sense));
            },
        );

        let lanes = of_vectors.get().lanes();
        lanes.fold(of_singles.get(), |best, lane| best.best(lane, sense))
    }
}
