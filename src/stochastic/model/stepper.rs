//! Compiles a model's simulation loop into this process and calls it.
#![allow(unsafe_code)]

use std::error::Error;

use cranelift::prelude::types::I64;

use super::gillespie::{self, Frame};
use super::random::{LOGARITHMS, Stream};
use super::{Paths, Recipe, Setup, State, Stop};
use crate::engine::codegen::executable::Executable;
use crate::engine::codegen::link;

type Entry = unsafe extern "C" fn(*mut Frame) -> i64;

pub struct Stepper {
    _code: Executable,
    entry: Entry,
    /// The parameters, species and recorded columns that the code was written for.
    sizes: [usize; 3],
}

impl Stepper {
    pub fn compile(recipe: &Recipe) -> Result<Self, Box<dyn Error>> {
        let (code, function) = Executable::new(|module| {
            link::function(module, None, (&[I64], I64), |code| {
                gillespie::write(code, recipe)
            })
        })?;
        // SAFETY: the function was declared with this signature, in the host's convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(code.address(function)) };
        let model = &recipe.model;
        let sizes = [
            model.parameters.len(),
            model.species.len(),
            recipe.recorded.len(),
        ];
        Ok(Self {
            _code: code,
            entry,
            sizes,
        })
    }

    /// Takes up to some events. The last row of `paths` is that of `state`.
    pub fn advance(
        &self,
        setup: &Setup,
        state: &mut State,
        paths: &mut Paths,
        steps: usize,
    ) -> Stop {
        let parameters = &setup.values.parameters;
        assert_eq!(
            self.sizes,
            [parameters.len(), state.counts.len(), paths.columns.len()]
        );
        assert!(steps > 0 && paths.rows > 0, "a run starts with a row");
        paths.make_room(steps);
        let columns: Vec<usize> = paths
            .columns
            .iter_mut()
            .map(|it| it.as_mut_ptr().expose_provenance())
            .collect();
        let mut frame = Frame {
            parameters: parameters.as_ptr().expose_provenance(),
            counts: state.counts.as_mut_ptr().expose_provenance(),
            logarithms: LOGARITHMS.as_ptr().expose_provenance(),
            ticks: paths.ticks.as_mut_ptr().expose_provenance(),
            columns: columns.as_ptr().expose_provenance(),
            rows: paths.rows,
            steps,
            stream: state.stream.0,
            time: state.time,
            tick: state.tick,
            ticks_per_unit: setup.clock.ticks_per_unit,
            end: setup.clock.end,
        };
        // SAFETY: the frame points at live memory of the sizes checked above, with room for a row
        // at each step, and `self` keeps the code alive.
        let stop = unsafe { (self.entry)(&mut frame) };
        (state.stream, state.time, state.tick) = (Stream(frame.stream), frame.time, frame.tick);
        paths.rows = frame.rows;
        [Stop::Paused, Stop::Ended, Stop::Faulted][stop as usize]
    }
}
