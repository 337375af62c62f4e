//! Compiles a model's simulation loop into this process and calls it.
#![allow(unsafe_code)]

use super::gillespie::{self, Frame};
use super::random::{LOGARITHMS, Stream};
use super::state::{Goal, Paths, Recipe, Setup, State, Stop};
use crate::base::context::Context;
use crate::ir::{CompileError, Executable, Machine, Module, Type};

type Entry = unsafe extern "C" fn(*mut Frame) -> i64;

pub struct Stepper {
    _code: Executable,
    entry: Entry,
    /// What the code was written for.
    sizes: Sizes,
}

#[derive(Debug, PartialEq)]
struct Sizes {
    parameters: usize,
    species: usize,
    columns: usize,
}

impl Stepper {
    pub fn compile(context: &Context, recipe: &Recipe) -> Result<Self, CompileError> {
        let mut module = Module::new(Machine::HOST);
        let function = module.add("gillespie", &[Type::Address], Type::Int, |code| {
            gillespie::write(code, recipe)
        });
        let code = Executable::new(context, &module)?;

        // SAFETY: the function was declared with this signature, in the host's convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(code.address(function)) };
        Ok(Self {
            _code: code,
            entry,
            sizes: Sizes {
                parameters: recipe.model.parameters.len(),
                species: recipe.model.species.len(),
                columns: recipe.recorded.len(),
            },
        })
    }

    /// Takes events up to a goal within the run. The last row of `paths` is that of `state`.
    pub fn advance(&self, setup: &Setup, state: &mut State, paths: &mut Paths, goal: Goal) -> Stop {
        let steps = goal.events;
        let parameters = &setup.values.parameters;
        let sizes = Sizes {
            parameters: parameters.len(),
            species: state.counts.len(),
            columns: paths.columns.len(),
        };
        // Generated code checks no bounds.
        assert_eq!(sizes, self.sizes);
        assert!(steps > 0 && paths.rows > 0, "a run starts with a row");
        paths.make_room(steps);

        paths.addresses.clear();
        for column in &mut paths.columns {
            paths.addresses.push(address(column.as_mut_ptr()));
        }
        let mut frame = Frame {
            parameters: address(parameters.as_ptr()),
            counts: address(state.counts.as_mut_ptr()),
            logarithms: address(LOGARITHMS.as_ptr()),
            ticks: address(paths.ticks.as_mut_ptr()),
            columns: address(paths.addresses.as_ptr()),
            rows: paths.rows as u64,
            steps: steps as u64,
            stream: state.stream.0,
            time: state.time,
            tick: state.tick,
            ticks_per_unit: setup.clock.ticks_per_unit,
            end: goal.tick,
        };

        // SAFETY: the frame points at live memory of the sizes checked above, with room for a row
        // at each step, and `self` keeps the code alive.
        let stop = unsafe { (self.entry)(&mut frame) };

        state.stream = Stream(frame.stream);
        state.time = frame.time;
        state.tick = frame.tick;
        state.events += steps - frame.steps as usize;
        paths.rows = frame.rows as usize;
        [Stop::Paused, Stop::Ended, Stop::Faulted][stop as usize]
    }
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}
