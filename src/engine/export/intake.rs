//! Takes a caller's trace into the workspace: its times as ticks, and one row for each instant.

use super::abi::Status;
use super::clock::{TraceClock, ticks_per_unit};
use super::routine::Routine;
use super::workspace::{
    FIRST_SIGNAL_ARRAY, HEADER, KEPT_ARRAY, MAX_ORDINARY, TICKS_ARRAY, Workspace, array, base_of,
};
use crate::ir::{Float, FunctionId, Int, Module, Operand, Type, WORD};

/// The first three arguments of each call on a whole trace.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    pub times: Int<'a>,
    /// A C pointer for each signal.
    pub columns: Int<'a>,
    pub samples: Int<'a>,
}

/// The function that does this.
#[derive(Clone, Copy)]
pub struct Intake(FunctionId);

impl Intake {
    pub fn define(module: &mut Module, routine: &Routine, workspace: &Workspace) -> Self {
        Self(module.add("intake", &[Type::Int; 4], Type::Int, |code| {
            let trace = Trace {
                times: code.parameter(1).named("times"),
                columns: code.parameter(2).named("columns"),
                samples: code.parameter(3).named("samples"),
            };
            take_in(base_of(code), trace, routine, workspace);
            Status::Ok.int(code)
        }))
    }

    /// Gives a status.
    pub fn call<'a>(self, base: Int<'a>, trace: Trace<'a>) -> Int<'a> {
        let arguments = [base, trace.times, trace.columns, trace.samples];
        base.code().call(self.0, &arguments)
    }
}

fn take_in<'a>(base: Int<'a>, trace: Trace<'a>, routine: &Routine, workspace: &Workspace) {
    let code = base.code();
    let clock = TraceClock {
        times: trace.times,
        samples: trace.samples,
        ticks: array(base, code.int(TICKS_ARRAY)),
        kept: array(base, code.int(KEPT_ARRAY)),
    };

    let counted = clock.count();
    base.store(HEADER.rows, counted.instants);
    base.store(HEADER.exponent, counted.exponent);
    base.store(HEADER.ticks_per_unit, ticks_per_unit(counted.exponent));

    let signals = code.int(routine.signals.len() as i64);
    code.each(code.int(0), signals, |signal| {
        // A column that may have empty cells is checked once they have been filled.
        let column = trace.columns.address_at(signal);
        if routine.cells.max_gap().is_none() {
            check_column(base, column, trace.samples);
        }

        // The caller's own array will do unless some samples share an instant.
        let copy = array(base, signal + FIRST_SIGNAL_ARRAY);
        let has_repeats = counted.instants.lt(trace.samples);
        code.when(has_repeats, || {
            join_cells(column, copy, clock.kept, counted.instants);
        });

        let address = has_repeats.choose(copy, column);
        base.at(signal).store(workspace.signals, address);
    });

    // A line jumps where several of its samples share an instant.
    let count = routine.signals.len();
    let lines = (0..count).filter(|signal| routine.signals[*signal].is_linear());
    for (place, signal) in (count as i64..).zip(lines) {
        let column = trace.columns.address_at(code.int(signal as i64));
        let copy = array(base, code.int(FIRST_SIGNAL_ARRAY + place));
        let has_repeats = counted.instants.lt(trace.samples);
        code.when(has_repeats, || {
            first_cells(base, column, copy, clock.kept, counted.instants);
        });

        let field = workspace.befores + WORD * signal as i32;
        base.store(field, has_repeats.choose(copy, column));
    }
}

/// Of the cells at one instant, the first that is not empty is the one that a line approaches. No
/// line leads to the first instant.
fn first_cells<'a>(
    base: Int<'a>,
    column: Int<'a>,
    copy: Int<'a>,
    kept: Int<'a>,
    instants: Int<'a>,
) {
    let code = column.code();
    let first = code.var(kept.load(0));

    code.each(code.int(0), instants, |row| {
        let end = kept.at(row).load(0) + 1;
        let value = code.var(code.float(f64::NAN));
        code.each(first.get(), end, |sample| {
            let cell = column.at(sample).load_float(0);
            value.set(value.get().is_nan().choose(cell, value.get()));
        });

        copy.at(row).store(0, value.get());
        first.set(end);
        note_size(base, value.get().abs());
    });
}

/// Of the cells at one instant, the last that is not empty counts.
fn join_cells<'a>(column: Int<'a>, copy: Int<'a>, kept: Int<'a>, instants: Int<'a>) {
    let code = column.code();
    let first = code.var(code.int(0));

    code.each(code.int(0), instants, |row| {
        // `kept` has the last sample of each instant, so the next instant starts after it.
        let end = kept.at(row).load(0) + 1;
        let value = code.var(code.float(f64::NAN));
        code.each(first.get(), end, |sample| {
            let cell = column.at(sample).load_float(0);
            value.set(cell.is_nan().choose(value.get(), cell));
        });

        copy.at(row).store(0, value.get());
        first.set(end);
    });
}

/// Refuses a column with a NaN, and notes one with a huge number.
pub fn check_column<'a>(base: Int<'a>, column: Int<'a>, samples: Int<'a>) {
    // The sum of the sizes shows both, with no branch in the loop.
    let code = base.code();
    let sums = code.var(code.float(0.0).splat());
    let rest = code.var(code.float(0.0));

    code.unrolled(
        code.int(0),
        samples,
        |row, aheads: [i32; 4]| {
            let [a, b, c, d] = aheads.map(|ahead| column.at(row).load_vector(WORD * ahead).abs());
            sums.set(sums.get() + ((a + b) + (c + d)));
        },
        |row| rest.set(rest.get() + column.at(row).load_float(0).abs()),
    );
    let total = sums.get().lanes().fold(rest.get(), |sum, lane| sum + lane);

    code.return_if(total.is_nan(), Status::Nan);
    note_size(base, total);
}

fn note_size<'a>(base: Int<'a>, size: Float<'a>) {
    let is_huge = base.code().float(MAX_ORDINARY).lt(size);
    let has_huge_samples = base.load(HEADER.has_huge_samples) | is_huge.bits();
    base.store(HEADER.has_huge_samples, has_huge_samples);
}
