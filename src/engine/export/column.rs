//! The caller's samples of one signal, over a whole trace.

use super::abi::Status;
use super::intake::check_column;
use super::sampled::{Cell, LATE, PUNCTUAL};
use super::series::Ticks;
use crate::ir::Int;

/// A column whose cells may be empty.
#[derive(Clone, Copy)]
pub struct SparseColumn<'a> {
    cells: Int<'a>,
    /// A copy with the last sample in each empty cell, or the first in those before it.
    pub filled: Int<'a>,
    /// `LATE` or `PUNCTUAL`.
    start: Int<'a>,
}

impl<'a> SparseColumn<'a> {
    /// `filled` is an array to write in. It returns from the function if there is no sample.
    pub fn new(base: Int<'a>, ticks: &Ticks<'a>, cells: Int<'a>, filled: Int<'a>) -> Self {
        let code = base.code();
        let first = first_sample(ticks, cells);

        // Where the signal is unknown its gaps say so, but the kernels still need a number there.
        let held = code.var(cells.at(first).load_float(0));
        code.each(code.int(0), ticks.rows, |row| {
            let cell = cells.at(row).load_float(0);
            held.set(cell.is_nan().choose(held.get(), cell));
            filled.at(row).store(0, held.get());
        });
        check_column(base, filled, ticks.rows);

        Self {
            cells,
            filled,
            start: start(ticks, cells, first),
        }
    }

    pub fn each_cell(self, ticks: &Ticks<'a>, visit: impl FnOnce(Int<'a>, Cell<'a>)) {
        let latest = ticks.rows.code().var(self.start);
        each_full_cell(ticks, Some(self.filled), |row, full| {
            let cell = Cell {
                before: latest.get(),
                is_sample: self.cells.at(row).load_float(0).is_nan().negated(),
                ..full
            };
            visit(row, cell);
            latest.set(cell.latest());
        });
    }
}

/// Visits each row, with the cell of a signal that has a sample in all of them.
pub fn each_full_cell<'a>(
    ticks: &Ticks<'a>,
    values: Option<Int<'a>>,
    visit: impl FnOnce(Int<'a>, Cell<'a>),
) {
    let code = ticks.rows.code();
    let previous = code.var(code.int(-1));
    code.each(code.int(0), ticks.rows, |row| {
        let value = values.map_or(code.float(0.0), |it| it.at(row).load_float(0));
        let cell = Cell::full(previous.get(), ticks.at(row), value);
        visit(row, cell);
        previous.set(cell.now);
    });
}

fn first_sample<'a>(ticks: &Ticks<'a>, cells: Int<'a>) -> Int<'a> {
    let code = cells.code();
    let row = code.var(code.int(0));
    code.while_(
        || cells.at(row.get()).load_float(0).is_nan(),
        || {
            row.advance(1);
            code.return_if(row.get().eq(ticks.rows), Status::NoSamples);
        },
    );
    row.get()
}

/// `LATE` if the wait for the first sample is longer than the median step.
fn start<'a>(ticks: &Ticks<'a>, cells: Int<'a>, first: Int<'a>) -> Int<'a> {
    let code = cells.code();
    let wait = ticks.at(first);

    // Counting the steps that are shorter than the wait, less the others, spares sorting them.
    let lead = code.var(code.int(0));
    let latest = code.var(wait);
    code.each(first + 1, ticks.rows, |row| {
        code.when(cells.at(row).load_float(0).is_nan().negated(), || {
            let tick = ticks.at(row);
            lead.advance((tick - latest.get()).lt(wait).bits() * 2 - 1);
            latest.set(tick);
        });
    });
    lead.get().ge(0).choose(code.int(LATE), code.int(PUNCTUAL))
}
