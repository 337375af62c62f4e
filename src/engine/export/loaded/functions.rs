//! The machine code of a routine, and its functions by name.
#![allow(unsafe_code)]

use std::sync::Arc;

use crate::base::context::Context;
use crate::engine::export::abi::{Exported, Status};
use crate::engine::export::cells::Cells;
use crate::engine::export::library::define;
use crate::engine::export::routine::Routine;
use crate::engine::stream::SPARE_ROWS;
use crate::ir::{CompileError, Executable, Machine, Module};

/// Clones share the code, which lasts as long as any of them or of their streams.
#[derive(Clone)]
pub struct Loaded {
    code: Arc<Executable>,
    functions: Arc<[Exported]>,
    /// The lengths of the arrays that its functions read.
    pub(super) signals: usize,
    pub(super) parameters: usize,
    pub(super) takes_jumps: bool,
    /// For `Cells::Watched`, the rows for which a new stream can wait if nothing bounds the wait.
    pub(super) spare_rows: Option<usize>,
}

impl Loaded {
    pub fn new(context: &Context, routine: &Routine) -> Result<Self, CompileError> {
        let mut module = Module::new(Machine::HOST);
        let functions = define(&mut module, routine);
        Ok(Self {
            code: Arc::new(Executable::new(context, &module)?),
            functions: functions.into(),
            signals: routine.signals.len(),
            takes_jumps: routine.takes_jumps(),
            parameters: routine.parameters + 2 * routine.starts(),
            spare_rows: matches!(routine.cells, Cells::Watched { .. }).then_some(SPARE_ROWS),
        })
    }

    /// The least bytes for a trace. The routine must take whole traces.
    pub fn workspace_size(&self, samples: usize) -> usize {
        // SAFETY: this is its declaration.
        unsafe { self.function::<unsafe extern "C" fn(usize) -> usize>("workspace_size")(samples) }
    }

    /// The routine must have a function of this name.
    ///
    /// # Safety
    /// `F` must be the pointer type of the function's declaration in the header.
    pub(super) unsafe fn function<F>(&self, name: &str) -> F {
        let found = self.functions.iter().find(|each| each.name == name);
        let function = found.expect("the routine has this function");
        let address = self.code.address(function.id);

        // SAFETY: a function pointer has the size of an address, and the caller vouches for its type.
        unsafe { std::mem::transmute_copy(&address) }
    }
}

/// What a function's status says.
pub fn outcome(status: i32) -> Result<(), Status> {
    match Status::ALL[status as usize] {
        Status::Ok => Ok(()),
        fault => Err(fault),
    }
}
