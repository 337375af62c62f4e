//! A module as Cranelift's text, for `:ir`.

use cranelift::module::{Module as _, default_libcall_names};
use cranelift::prelude::FunctionBuilderContext;
use cranelift_object::{ObjectBuilder, ObjectModule};

use super::link::{Linker, host_isa};
use crate::ir::error::CompileError;
use crate::ir::function::Linkage;
use crate::ir::module::Module;

/// Each function as it is handed to Cranelift, under a comment with its name.
pub fn listing(module: &Module) -> Result<String, CompileError> {
    // Calls need a module to be declared in, and this kind asks for no executable memory.
    let builder = ObjectBuilder::new(host_isa()?, "listing", default_libcall_names());
    let mut output = ObjectModule::new(builder.map_err(CompileError::refused)?);
    let mut codegen = output.make_context();
    let mut scratch = FunctionBuilderContext::new();
    let mut linker = Linker::new(module, &mut output)?;

    let mut text = String::new();
    for function in module.functions() {
        if let Linkage::Prebuilt(_) = function.linkage {
            text += &format!("; {}, which is prebuilt\n\n", function.name);
            continue;
        }
        linker.translate(function, &mut codegen, &mut scratch);
        text += &format!("; {}\n{}\n", function.name, codegen.func);
    }
    Ok(text)
}
