//! Puts routines into a module, as the functions of a library.

use super::abi::{ABI_VERSION, Exported};
use super::calls;
use super::cells::Cells;
use super::routine::Routine;
use crate::engine::stream;
use crate::ir::{Machine, Module, Type};

/// Defines every function of a routine.
pub fn define(module: &mut Module, routine: &Routine) -> Vec<Exported> {
    let mut functions = match routine.cells {
        Cells::Full | Cells::Sparse { .. } => calls::define(module, routine),
        Cells::Watched { .. } => Vec::new(),
    };

    if let Some(graph) = &routine.stream {
        functions.extend(stream::define(module, routine, graph));
    }
    functions
}

/// The start of a library: two functions that say which build it is.
pub fn new_module(machine: Machine, library: &str, fingerprint: u32) -> Module {
    let mut module = Module::new(machine);

    let constants = [
        ("abi_version", ABI_VERSION),
        ("fingerprint", fingerprint.into()),
    ];
    for (name, value) in constants {
        let symbol = format!("{library}_{name}");
        module.export(&symbol, &[], Type::CInt, |code| code.int(value));
    }
    module
}
