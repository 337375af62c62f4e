//! Puts routines into a module, and a library's module into an object file.

use super::abi::{ABI_VERSION, Exported};
use super::calls;
use super::cells::Cells;
use super::routine::Routine;
use crate::base::context::Context;
use crate::engine::stream;
use crate::ir::{CompileError, Module, Target, Type};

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

/// An object file with every routine, and two functions that say which build it is.
pub fn object<'r>(
    context: &Context,
    target: &Target,
    library: &str,
    fingerprint: u32,
    routines: impl IntoIterator<Item = &'r Routine>,
) -> Result<Vec<u8>, CompileError> {
    let mut module = Module::new(target.machine());

    let constants = [
        ("abi_version", ABI_VERSION),
        ("fingerprint", fingerprint.into()),
    ];
    for (name, value) in constants {
        let symbol = format!("{library}_{name}");
        module.export(&symbol, &[], Type::CInt, |code| code.int(value));
    }

    for routine in routines {
        context.checkpoint()?;
        define(&mut module, routine);
    }
    target.object(context, library, &module)
}
