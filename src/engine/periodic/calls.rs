//! The C functions of a periodic monitor. `docs/firmware.md` describes them.

use super::bits::{Helpers, State};
use super::circuit::Source;
use super::state::{COUNT, Monitor, PHASE};
use super::{atoms, margins, report, verdicts};
use crate::engine::export::abi::refuse_null;
use crate::engine::export::{Routine, Status};
use crate::ir::Type::{Address, CInt};
use crate::ir::{FunctionId, Int, Module, Operand, Type};
use crate::logic::Direction;

/// The phases of a state. Memory that `init` has not filled in is unlikely to have either.
const OPEN: i64 = 0x57c1;
const ENDED: i64 = 0x57c2;

pub fn define(module: &mut Module, routine: &Routine, monitor: &Monitor) {
    let helpers = Helpers::define(module, monitor.period);
    let advance = define_advance(module, monitor, helpers);

    module.export(&routine.name("init"), &[Address; 2], CInt, |code| {
        init(State::new(monitor, helpers, code), routine)
    });
    module.export(&routine.name("step"), &[Address; 3], CInt, |code| {
        step(State::new(monitor, helpers, code), routine, advance)
    });
    module.export(&routine.name("finish"), &[Address; 2], CInt, |code| {
        finish(State::new(monitor, helpers, code), advance)
    });

    let mut parameters = vec![Address, CInt];
    parameters.extend(monitor.fields.least.map(|_| Address));
    module.export(&routine.name("verdict"), &parameters, CInt, |code| {
        verdict(State::new(monitor, helpers, code))
    });
}

/// A function of the state, the cells that have been added, and the report. It gives `Status::Ok`.
fn define_advance(module: &mut Module, monitor: &Monitor, helpers: Helpers) -> FunctionId {
    let mut searches = Vec::new();
    for register in &monitor.registers {
        let Source::Search(search) = &register.source else {
            continue;
        };
        let name = match (search.direction, &search.path) {
            (Direction::Future, None) => "eventually",
            (Direction::Future, Some(_)) => "until",
            (Direction::Past, None) => "once",
            (Direction::Past, Some(_)) => "since",
        };

        searches.push(module.add(name, &[Type::Int; 2], Type::Int, |code| {
            let state = State::new(monitor, helpers, code);
            let fresh = code.parameter(1).named("fresh");
            verdicts::advance(state, register, search, fresh);
            margins::advance(state, register, search, fresh);
            code.int(0)
        }));
    }

    module.add("advance", &[Type::Int; 3], Type::Int, |code| {
        let state = State::new(monitor, helpers, code);
        let fresh = code.parameter(1).named("fresh");
        for search in searches {
            code.call(search, &[state.address, fresh]);
        }
        report::report(state, fresh, code.parameter(2).named("report"));
        Status::Ok.int(code)
    })
}

fn init<'a>(state: State<'_, 'a>, routine: &Routine) -> Int<'a> {
    let code = state.code;
    let monitor = state.monitor;
    let fields = &monitor.fields;
    refuse_null(code, [state.address]);
    let parameters = state.read_reals(code.parameter(1), routine.parameters);

    // A plain loop of zeros would become a call of `memset`.
    let bits = code.int(8 * monitor.state_bytes);
    state.fill(state.address, [code.int(0), bits], code.int(0));
    state.store_reals(fields.parameters, &parameters);
    if let Some(least) = fields.least {
        state.address.store(least, code.float(f64::INFINITY));
    }

    for register in &monitor.registers {
        if let Source::Search(search) = &register.source {
            verdicts::start(state, register, search);
            if let Some(queue) = &register.queue {
                margins::start(state, queue, search);
            }
        }
    }

    // The first sample adds only its instant.
    state.set(COUNT, code.int(1 - monitor.period));
    state.set(PHASE, code.int(OPEN));
    Status::Ok.int(code)
}

fn step<'a>(state: State<'_, 'a>, routine: &Routine, advance: FunctionId) -> Int<'a> {
    let code = state.code;
    let monitor = state.monitor;
    let report = code.parameter(2);
    check_open(state, report);

    for reading in atoms::read(state, routine, code.parameter(1)) {
        state.add_sample(reading.register.bits, reading.holds.bits());
        if let Some(ring) = reading.register.margins {
            state.add_margin(ring, reading.margin);
        }
    }

    for register in &monitor.registers {
        if let Source::Search(_) = register.source {
            state.add_unknown(register.bits);
            let fronts = register.queue.iter().flat_map(|queue| &queue.front);
            for ring in register.margins.iter().chain(fronts) {
                state.turn(*ring);
            }
        }
    }

    state.add_sample(monitor.fields.alarms, code.int(0));
    report::count_period(state);
    code.call(advance, &[state.address, code.int(monitor.period), report])
}

fn finish<'a>(state: State<'_, 'a>, advance: FunctionId) -> Int<'a> {
    let code = state.code;
    let report = code.parameter(1);
    check_open(state, report);
    code.return_if(state.count().le(0), Status::NoSamples);

    state.set(PHASE, code.int(ENDED));
    code.call(advance, &[state.address, code.int(0), report])
}

fn verdict<'a>(state: State<'_, 'a>) -> Int<'a> {
    let code = state.code;
    code.return_if(state.address.eq(0), -1);
    let phase = state.get(PHASE).named("phase");
    code.return_if(phase.ne(OPEN) & phase.ne(ENDED), -1);

    report::verdict(state, code.parameter(1), phase.eq(ENDED))
}

fn check_open<'a>(state: State<'_, 'a>, report: Int<'a>) {
    refuse_null(state.code, [state.address, report]);
    let phase = state.get(PHASE);
    state.code.return_if(phase.ne(OPEN), Status::NotOpen);
}
