//! Checks the row that a `push` brings. A row that is refused leaves the stream as it was.

use super::state::State;
use crate::engine::export::abi::{Status, refuse_null};
use crate::engine::export::layout::Doubles;
use crate::engine::export::sampled::{Cell, Source};
use crate::ir::{Float, Int};

pub struct Row<'a> {
    /// One for each signal.
    pub cells: Vec<Cell<'a>>,
    /// The cell of a signal that has a sample in every row, with no value.
    pub full: Cell<'a>,
}

impl<'a> Row<'a> {
    pub fn cell(&self, source: &Source) -> Cell<'a> {
        source
            .signal()
            .map_or(self.full, |signal| self.cells[signal])
    }

    /// That of a source which has one value in each row.
    pub fn value(&self, source: &Source) -> Float<'a> {
        match source {
            Source::Lateness(_) => self.cell(source).lateness(),
            _ => self.cell(source).value,
        }
    }
}

impl State<'_> {
    /// Takes in a row, or returns with an error.
    pub fn take_row<'a>(&self, state: Int<'a>, time: Float<'a>, array: Int<'a>) -> Row<'a> {
        let code = state.code();
        let count = self.routine.signals.len();
        refuse_null(code, (count > 0).then_some(array));
        let given = Doubles { offset: 0, count }.values(array);

        // Where cells may be empty, NaN stands for the last sample.
        let mut values = given.clone();
        for (value, held) in values.iter_mut().zip(&self.held) {
            *value = value.is_nan().choose(state.load_float(held.value), *value);
        }
        for value in &values {
            code.return_if(value.is_nan(), Status::Nan);
        }

        // Before the first row the end is 0, which gives -1.
        let previous = (state.load(self.header.end) - 1).signed_shift(1);
        let full = Cell::full(previous, self.admit(state, time), code.float(0.0));
        let cells = values
            .iter()
            .map(|&value| Cell::full(previous, full.now, value));
        let mut cells: Vec<Cell> = cells.collect();

        // Nothing can be refused from here on, so the state may change.
        for (signal, held) in self.held.iter().enumerate() {
            let cell = &mut cells[signal];
            cell.before = state.load(held.tick);
            cell.is_sample = given[signal].is_nan().negated();
            state.store(held.tick, cell.latest());
            state.store(held.value, cell.value);
        }
        Row { cells, full }
    }

    /// Refuses a time that comes too early or too fast. Otherwise it moves the end up to it, and gives
    /// its tick.
    fn admit<'a>(&self, state: Int<'a>, time: Float<'a>) -> Int<'a> {
        let code = state.code();
        let header = self.header;
        let pushed = state.load(header.pushed);
        let tick = self.clock.tick(state, time, pushed.eq(0));
        code.return_if((tick * 2).lt(state.load(header.end)), Status::TimeOrder);

        // The rings are safe just if the sample that is so many back has left the window.
        let turn = state.load(header.turn);
        let max_samples = state.load(header.max_samples);
        let oldest = (state + state.load(header.recent)).at(turn);
        code.when(pushed.ge(max_samples), || {
            let is_in_window = (tick - oldest.load(0)).le(state.load(header.window));
            code.return_if(is_in_window, Status::TooFast);
        });

        oldest.store(0, tick);
        let next_turn = (turn + 1).lt(max_samples).choose(turn + 1, code.int(0));
        state.store(header.turn, next_turn);
        state.store(header.pushed, pushed + 1);
        state.store(header.end, tick * 2 + 1);
        tick
    }
}
