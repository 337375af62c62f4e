//! A formula's inputs over a whole trace, on one clock.
//!
//! `sampled` defines the terms that depend on sampling. This feeds each its operand, row by row, and
//! gives it arrays to write in.

use std::collections::HashMap;

use super::abi::Status;
use super::decimal::Wide;
use super::intake::check_column;
use super::routine::Routine;
use super::sampled::{Cell, Follower, KEPT_WORDS, LATE, PUNCTUAL, Site};
use super::series::{Output, Series, TickSet, Ticks};
use super::values::{each_row, written_duration};
use super::workspace::{HEADER, Workspace, last_tick};
use crate::engine::operators::in_ticks;
use crate::ir::{Float, Int, WORD};
use crate::logic::{Term, TermKind};

/// Several series on one clock.
pub struct Aligned<'a> {
    pub ticks: Ticks<'a>,
    pub columns: Vec<Int<'a>>,
}

pub struct Resampler<'w, 'a> {
    base: Int<'a>,
    workspace: &'w mut Workspace,
    parameters: &'w [Float<'a>],
    routine: &'w Routine,
    /// The trace's ticks.
    own: Ticks<'a>,
    known: HashMap<Term, Series<'a>>,
}

impl<'w, 'a> Resampler<'w, 'a> {
    pub fn new(
        base: Int<'a>,
        workspace: &'w mut Workspace,
        routine: &'w Routine,
        parameters: &'w [Float<'a>],
    ) -> Self {
        let own = Ticks {
            address: base.load(HEADER.arrays),
            rows: base.load(HEADER.rows),
            sets: vec![TickSet::new()],
        };
        Self {
            base,
            workspace,
            parameters,
            routine,
            own,
            known: HashMap::new(),
        }
    }

    /// The values of some terms on the union of their clocks.
    pub fn align(&mut self, terms: &[Term]) -> Aligned<'a> {
        let all: Vec<Series> = terms.iter().map(|term| self.series(term)).collect();

        // A formula that reads no signal still needs one row.
        let mut ticks = Ticks {
            address: self.own.address,
            rows: self.base.code().int(1),
            sets: Vec::new(),
        };
        for series in &all {
            ticks = self.union(ticks, &series.ticks);
        }

        let mut columns = Vec::new();
        for series in &all {
            columns.push(if series.ticks.sets.len() == ticks.sets.len() {
                series.values
            } else {
                series.held_at(&ticks, self.arrays(ticks.rows_per_sample()))
            });
        }
        Aligned { ticks, columns }
    }

    fn union(&mut self, first: Ticks<'a>, second: &Ticks<'a>) -> Ticks<'a> {
        let mut sets = first.sets.clone();
        let more = second.sets.iter().filter(|set| !first.sets.contains(set));
        sets.extend(more.cloned());

        // A clock that has all of the other's sets has all of its ticks.
        if sets.len() == first.sets.len() {
            return first;
        }
        if sets.len() == second.sets.len() {
            return second.clone();
        }

        let address = self.arrays(sets.len() as i64);
        Ticks {
            address,
            rows: first.merge(second, address),
            sets,
        }
    }

    fn series(&mut self, term: &Term) -> Series<'a> {
        // A term that is used twice must not take its arrays twice.
        if let Some(known) = self.known.get(term) {
            return known.clone();
        }

        let series = match term.kind() {
            _ if let Some(column) = self.column(term) => Series {
                ticks: self.own.clone(),
                values: self.filled(column),
            },
            TermKind::Gaps(operand) => self.gaps(term, operand),
            TermKind::Age { term: of, limit } => self.age(term, of, limit.as_ref()),
            TermKind::Shift { term: operand, by } => self.shift(operand, by),
            TermKind::Deriv(operand) => self.deriv(term, operand),
            TermKind::Moving {
                term: of, width, ..
            } => self.mean(term, of, width),
            _ => self.pointwise(term),
        };
        self.known.insert(term.clone(), series.clone());
        series
    }

    fn pointwise(&mut self, term: &Term) -> Series<'a> {
        let lowered = term.lower();
        let Aligned { ticks, columns } = self.align(&lowered.inputs);

        let output = self.arrays(ticks.rows_per_sample());
        each_row(&columns, ticks.rows, self.parameters, |row, values| {
            output.at(row).store(0, values.of(&lowered.term));
        });
        Series {
            ticks,
            values: output,
        }
    }

    fn shift(&mut self, operand: &Term, by: &Term) -> Series<'a> {
        let operand = self.series(operand);
        let mut sets = operand.ticks.sets.clone();
        for set in &mut sets {
            set.push(by.clone());
        }

        let output = self.output(sets);
        self.follow(Follower::Shift, &operand, self.ticks_in(by), None, &output);

        // A shift backwards moves the last samples past the end of the trace.
        output.drop_rows_after(last_tick(self.base));
        output.finish()
    }

    fn deriv(&mut self, term: &Term, operand: &Term) -> Series<'a> {
        // Each step may get one more row, where its slope turns stale.
        let operand = self.series(operand);
        let output = self.extended(&operand.ticks, term, operand.ticks.rows_per_sample());

        let follower = Follower::deriv(&mut self.workspace.layout);
        self.follow(follower, &operand, self.base.code().int(0), None, &output);
        output.finish()
    }

    fn mean(&mut self, term: &Term, operand: &Term, width: &Term) -> Series<'a> {
        let operand = self.series(operand);
        let mut output = self.extended(&operand.ticks, term, 1);
        let kept = self.arrays(KEPT_WORDS * output.sets.len() as i64);

        // Room for a hundred rows in every step would seldom be used, so there is one array for them.
        // A row is kept before it is written, so one place stays free.
        self.workspace.can_grow = true;
        let array_rows = self.base.load(HEADER.array_bytes) / i64::from(WORD);
        output.max_rows = Some(operand.ticks.rows + array_rows - 1);

        let follower = Follower::mean(&mut self.workspace.layout);
        self.follow(
            follower,
            &operand,
            self.ticks_in(width),
            Some(kept),
            &output,
        );
        output.finish()
    }

    /// `kept` is the memory for the rows that a mean keeps.
    fn follow(
        &self,
        follower: Follower,
        operand: &Series<'a>,
        length: Int<'a>,
        kept: Option<Int<'a>>,
        output: &Output<'a>,
    ) {
        let site = Site {
            base: self.base,
            length,
            tick_length: self.tick_length(),
            kept: &|row| kept.expect("only a mean keeps rows").at(row * KEPT_WORDS),
            sink: output,
        };

        follower.start(self.base);
        operand.each_sample(|sample| follower.push(site, sample));
        follower.finish(site, last_tick(self.base));
    }

    fn gaps(&mut self, term: &Term, operand: &Term) -> Series<'a> {
        // An `age` is known from its signal's first sample on.
        let (signal, max_gap) = match operand.kind() {
            TermKind::Age { term, .. } => (term, None),
            _ => (operand, self.routine.cells.max_gap()),
        };
        let max_gap = self.base.code().float(max_gap.unwrap_or(f64::INFINITY));
        let max_gap = in_ticks(max_gap, self.base.load_float(HEADER.ticks_per_unit));

        let output = self.extended(&self.own.clone(), term, 1);
        self.each_cell(signal, |cell| cell.gaps(max_gap, &output));
        output.finish()
    }

    fn age(&mut self, term: &Term, operand: &Term, limit: Option<&Term>) -> Series<'a> {
        let limit = limit.map(|limit| self.ticks_in(limit));
        let tick_length = self.tick_length();

        // A step gets a row for its peak, and two more around a limit.
        let added = if limit.is_some() { 3 } else { 1 };
        let output = self.extended(&self.own.clone(), term, added);
        self.each_cell(operand, |cell| cell.ages(limit, tick_length, &output));
        output.finish()
    }

    /// Visits a term's cell in each row of the trace. Only a signal's can be empty.
    fn each_cell(&self, term: &Term, visit: impl FnOnce(Cell<'a>)) {
        let code = self.base.code();
        let column = self.routine.cells.max_gap().and(self.column(term));
        let previous = code.var(code.int(-1));
        let latest = code.var(match column {
            Some(column) => self.start_of(column),
            None => code.int(PUNCTUAL),
        });

        code.each(code.int(0), self.own.rows, |row| {
            let mut cell = Cell::full(previous.get(), self.own.at(row));
            if let Some(column) = column {
                cell.before = latest.get();
                cell.is_sample = column.at(row).load_float(0).is_nan().negated();
            }

            visit(cell);
            previous.set(cell.now);
            latest.set(cell.latest());
        });
    }

    /// The caller's samples of a signal.
    fn column(&self, term: &Term) -> Option<Int<'a>> {
        let signals = &self.routine.signals;
        let index = signals.iter().position(|signal| signal == term)?;
        Some(self.base.load(self.workspace.signals + WORD * index as i32))
    }

    /// A column with the last sample in each empty cell, or the first in those before it.
    fn filled(&mut self, column: Int<'a>) -> Int<'a> {
        if self.routine.cells.max_gap().is_none() {
            return column;
        }

        let code = self.base.code();
        let filled = self.arrays(1);

        // Where the signal is unknown its gaps say so, but the kernels still need a number there.
        let held = code.var(column.at(self.first_sample(column)).load_float(0));
        code.each(code.int(0), self.own.rows, |row| {
            let cell = column.at(row).load_float(0);
            held.set(cell.is_nan().choose(held.get(), cell));
            filled.at(row).store(0, held.get());
        });

        check_column(self.base, filled, self.own.rows);
        filled
    }

    fn first_sample(&self, column: Int<'a>) -> Int<'a> {
        let code = self.base.code();
        let row = code.var(code.int(0));
        code.while_(
            || column.at(row.get()).load_float(0).is_nan(),
            || {
                row.advance(1);
                code.return_if(row.get().eq(self.own.rows), Status::NoSamples);
            },
        );
        row.get()
    }

    /// `LATE` if the wait for a column's first sample is longer than its median step.
    fn start_of(&self, column: Int<'a>) -> Int<'a> {
        let code = self.base.code();
        let first = self.first_sample(column);
        let wait = self.own.at(first);

        // Counting the steps that are shorter than the wait, less the others, spares sorting them.
        let lead = code.var(code.int(0));
        let latest = code.var(wait);
        code.each(first + 1, self.own.rows, |row| {
            code.when(column.at(row).load_float(0).is_nan().negated(), || {
                let tick = self.own.at(row);
                lead.advance((tick - latest.get()).lt(wait).bits() * 2 - 1);
                latest.set(tick);
            });
        });
        lead.get().ge(0).choose(code.int(LATE), code.int(PUNCTUAL))
    }

    fn arrays(&mut self, count: i64) -> Int<'a> {
        self.workspace.take_arrays(self.base, count)
    }

    fn output(&mut self, sets: Vec<TickSet>) -> Output<'a> {
        let code = self.base.code();
        let arrays = sets.len().max(1) as i64;
        Output {
            ticks: self.arrays(arrays),
            values: self.arrays(arrays),
            sets,
            rows: code.var(code.int(0)),
            max_rows: None,
        }
    }

    /// Room for a term that adds some arrays of rows to its operand's ticks.
    fn extended(&mut self, ticks: &Ticks, term: &Term, added: i64) -> Output<'a> {
        // The number of links only tells the new sets apart.
        let mut sets = ticks.sets.clone();
        sets.extend((1..=added as usize).map(|links| vec![term.clone(); links]));
        self.output(sets)
    }

    fn ticks_in(&self, length: &Term) -> Int<'a> {
        let code = self.base.code();
        let length = written_duration(code, self.parameters, length);
        code.return_if(length.is_nan(), Status::Undefined);
        in_ticks(length, self.base.load_float(HEADER.ticks_per_unit))
    }

    fn tick_length(&self) -> Wide<'a> {
        Wide::power_of_ten(self.base.load(HEADER.exponent))
    }
}
