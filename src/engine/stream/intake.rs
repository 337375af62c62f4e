//! Checks the row that a `push` brings. A row that is refused leaves the stream as it was.

use super::state::{Machinery, State};
use crate::engine::export::abi::{Status, refuse_null};
use crate::engine::export::layout::Doubles;
use crate::engine::export::sampled::{Cell, Source};
use crate::ir::{Code, Float, FunctionId, Int, WORD};

/// What a call tells a stream.
#[derive(Clone, Copy)]
pub enum Event<'r, 'a> {
    Row(&'r Row<'a>),
    End,
}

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
    /// Writes the function that reads a time which is the first, or is far from zero. It takes the
    /// state and the bits of the time, and gives the tick or else minus a status.
    pub fn read_time<'a>(&self, code: &'a Code) -> Int<'a> {
        let state = code.parameter(0).named("state");
        let time = code.parameter(1).bits_as_float();

        let is_first = state.load(self.header.pushed).eq(0);
        let tick = self.clock.any_tick(state, time, is_first);
        code.rarely(is_first, || {
            let from = state.load(self.header.from);
            state.store(self.header.reported_time, self.clock.time(state, from >> 1));
        });
        tick
    }

    /// Takes in a row, or returns with an error.
    pub fn take_row<'a>(
        &self,
        state: Int<'a>,
        time: Float<'a>,
        array: Int<'a>,
        read_time: FunctionId,
    ) -> Row<'a> {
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
        let tick = self.clock.tick(state, time, read_time);
        self.admit(state, tick);
        let full = Cell::full(previous, tick, code.float(0.0));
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

            if self.routine.takes_jumps() && self.routine.signals[signal].is_linear() {
                let approached = array.load_float(WORD * (count + signal) as i32);
                cell.approached = approached.is_nan().choose(cell.value, approached);
            }
        }
        Row { cells, full }
    }

    /// Refuses a tick that comes too early or too fast. Otherwise it moves the end up to it.
    fn admit<'a>(&self, state: Int<'a>, tick: Int<'a>) {
        let code = state.code();
        let header = self.header;
        let pushed = state.load(header.pushed);
        code.return_if((tick * 2).lt(state.load(header.end)), Status::TimeOrder);

        // The rings are safe just if the sample that is so many back has left the window.
        let max_samples = state.load_fixed(header.max_samples);
        code.when(pushed.ge(max_samples), || {
            let oldest = match &self.machinery {
                Machinery::Staged(stages) => stages.recent.oldest(state).load(0),
                Machinery::Fused(circuit) => circuit.rows.oldest_tick(state),
            };
            code.return_if(
                (tick - oldest).le(state.load(header.window)),
                Status::TooFast,
            );
        });

        if let Machinery::Staged(stages) = &self.machinery {
            stages.recent.replace_oldest(state, tick, max_samples);
        }
        state.store(header.pushed, pushed + 1);
        state.store(header.end, tick * 2 + 1);
    }
}
