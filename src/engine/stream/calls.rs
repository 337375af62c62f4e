//! The C functions of a stream. `docs/shipping.md` describes them.

use super::dimensions::{Dimensions, Request};
use super::graph::Graph;
use super::growth::carry_over;
use super::intake::Event;
use super::sizer::Area;
use super::state::{ENDED, Machinery, OPEN, State};
use super::waits::SPARE_ROWS;
use super::{early, fused, staged};
use crate::engine::export::Cells;
use crate::engine::export::abi::{Exported, Status, read_doubles, refuse_null};
use crate::engine::export::interface::Interface;
use crate::engine::export::layout::{Doubles, clear};
use crate::engine::export::routine::Routine;
use crate::ir::{Code, FunctionId, Int, Module, Operand, Type, WORD};

/// What `measure` is called for.
#[derive(Clone, Copy)]
enum Purpose {
    StateSize,
    EarlySize,
    Init,
}

pub fn define(module: &mut Module, routine: &Routine, graph: &Graph) -> Vec<Exported> {
    use Type::{Address, CInt, Float, Int, Size};

    let stream = &State::new(graph, routine);
    let measure = module.add("measure", &[Int; 6], Int, |code| measure(stream, code));
    let start = module.add("start", &[Int], Int, |code| start(stream, code));
    let read_time = module.add("read_time", &[Int; 2], Int, |code| stream.read_time(code));
    let growers = stream.early.as_ref().map(|it| it.define(module));

    let mut interface = Interface::new(module, routine);
    interface.add("state_size", &[Address, Float, Float], Size, |code| {
        size(stream, code, measure, Purpose::StateSize)
    });
    let arguments = [Address, Size, Address, Float, Float];
    interface.add("init", &arguments, CInt, |code| {
        init(stream, code, measure, start)
    });
    interface.add("push", &[Address, Float, Address, Address], CInt, |code| {
        push(stream, code, read_time)
    });
    interface.add("finish", &[Address, Address], CInt, |code| {
        finish(stream, code)
    });

    if let Some(growers) = &growers {
        interface.add("early_size", &[Address, Float, Float], Size, |code| {
            size(stream, code, measure, Purpose::EarlySize)
        });
        interface.add("early", &[Address, Address], CInt, |code| {
            early::call(stream, growers, code)
        });
    }
    if matches!(routine.cells, Cells::Watched { .. }) {
        interface.add_call("carry_over", &[Address, Address], |code| {
            carry_over(stream, code.parameter(0), code.parameter(1));
        });
    }
    interface.functions
}

/// The code that the sizes and `init` share. It gives the bytes of a state, or minus a status. For
/// `init` it also clears the fixed fields, and sets those that depend on the arguments.
fn measure<'a>(stream: &State, code: &'a Code) -> Int<'a> {
    let purpose = code.parameter(0).named("purpose");
    let state = code.parameter(1).named("state");
    let size = code.parameter(2).named("size");
    let array = code.parameter(3).named("array");

    let routine = stream.routine;
    let count = routine.parameters;
    let request = Request {
        parameters: Doubles { offset: 0, count }.values(array),
        rate: code.parameter(4).bits_as_float(),
        tick: code.parameter(5).bits_as_float(),
        spare_rows: match routine.cells {
            Cells::Watched { .. } => array.load_float(WORD * (count + 2 * routine.starts()) as i32),
            Cells::Full | Cells::Sparse { .. } => code.float(SPARE_ROWS as f64),
        },
    };
    let dimensions = Dimensions::new(stream, &request);
    code.return_unless(dimensions.is_defined, Status::Undefined.negated());
    code.return_unless(dimensions.is_valid, Status::BadRate.negated());

    let bytes = dimensions.main.bytes;
    let early_bytes = dimensions
        .early_fits
        .choose(bytes + dimensions.early.bytes, code.int(0));
    code.return_if(purpose.eq(Purpose::StateSize as i64), bytes);
    code.return_if(purpose.eq(Purpose::EarlySize as i64), early_bytes);

    // A size that looks negative here is larger than any state.
    let size = size.lt(0).choose(code.int(i64::MAX), size);
    code.return_if(state.eq(0), Status::NullPointer.negated());
    code.return_if(size.lt(bytes), Status::TooSmall.negated());

    fill(state, stream.fixed_bytes, &dimensions.main);
    stream.clock.start(state, dimensions.exponent);
    if let Some(network) = &stream.early {
        code.when(dimensions.early_fits & size.ge(early_bytes), || {
            state.store(stream.header.early, bytes);
            fill(state + bytes, network.fixed_bytes, &dimensions.early);
            network.start(state + bytes);
        });
    }
    bytes
}

/// Only the fixed fields are cleared, so memory that no sample reaches costs nothing.
fn fill<'a>(base: Int<'a>, fixed_bytes: i64, area: &Area<'a>) {
    clear(base, fixed_bytes);
    for setting in &area.settings {
        base.store(setting.field, setting.value);
    }
}

/// Gives 0 for arguments that `init` would refuse.
fn size<'a>(stream: &State, code: &'a Code, measure: FunctionId, purpose: Purpose) -> Int<'a> {
    let array = code.parameter(0).named("array");
    let rate = code.float_parameter(1).bits();
    let tick = code.float_parameter(2).bits();

    // An empty array may be null.
    if stream.routine.parameters > 0 {
        code.return_if(array.eq(0), 0);
    }
    let none = code.int(0);
    let arguments = [code.int(purpose as i64), none, none, array, rate, tick];
    code.call(measure, &arguments).max(0)
}

fn init<'a>(stream: &State, code: &'a Code, measure: FunctionId, start: FunctionId) -> Int<'a> {
    let state = code.parameter(0).named("state");
    let size = code.parameter(1).named("size");
    let array = code.parameter(2).named("array");
    let rate = code.float_parameter(3).bits();
    let tick = code.float_parameter(4).bits();

    // A null array and a NaN in it each have a status of their own.
    let count = stream.routine.parameters;
    read_doubles(array, count);

    let arguments = [
        code.int(Purpose::Init as i64),
        state,
        size,
        array,
        rate,
        tick,
    ];
    let bytes = code.call(measure, &arguments);
    code.return_if(bytes.lt(0), bytes * -1);

    code.call(start, &[state]);
    stream.foresee(state, array + i64::from(WORD) * count as i64);
    Status::Ok.int(code)
}

/// Rings take their places as fixed, so this cannot share a function with what sets those.
fn start<'a>(stream: &State, code: &'a Code) -> Int<'a> {
    let state = code.parameter(0).named("state");
    stream.start_fields(state);
    match &stream.machinery {
        Machinery::Staged(stages) => staged::start(stages, state),
        Machinery::Fused(circuit) => circuit.start(state),
    }
    code.int(0)
}

fn push<'a>(stream: &State, code: &'a Code, read_time: FunctionId) -> Int<'a> {
    let state = code.parameter(0).named("state");
    let time = code.float_parameter(1);
    let values = code.parameter(2).named("values");
    let update = code.parameter(3).named("update");
    check_open(stream, state, update);

    let row = stream.take_row(state, time, values, read_time);
    settle(stream, state, update, Event::Row(&row));
    Status::Ok.int(code)
}

fn finish<'a>(stream: &State, code: &'a Code) -> Int<'a> {
    let state = code.parameter(0).named("state");
    let update = code.parameter(1).named("update");
    check_open(stream, state, update);
    code.return_if(state.load(stream.header.pushed).eq(0), Status::NoSamples);

    // What follows takes the end as certain, so no later sample may be let in.
    state.store(stream.header.phase, code.int(ENDED));
    settle(stream, state, update, Event::End);
    Status::Ok.int(code)
}

fn settle<'a>(stream: &State, state: Int<'a>, update: Int<'a>, event: Event<'_, 'a>) {
    match &stream.machinery {
        Machinery::Staged(stages) => {
            staged::advance(stream, stages, state, event);
            staged::report(stream, stages, state, update, event);
        }
        Machinery::Fused(circuit) => fused::settle(stream, circuit, state, update, event),
    }
}

fn check_open<'a>(stream: &State, state: Int<'a>, update: Int<'a>) {
    let code = state.code();
    refuse_null(code, [state, update]);
    code.return_if(state.load(stream.header.phase).ne(OPEN), Status::NotOpen);
}
