//! Puts a module's functions into a Cranelift module of any kind.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use cranelift::codegen::ir::{self as clif, AbiParam, FuncRef, Signature};
use cranelift::codegen::{CompiledCode, Context as CodegenContext};
use cranelift::module::{self as output, FuncId};
use cranelift::prelude::isa::OwnedTargetIsa;
use cranelift::prelude::{Configurable, FunctionBuilder, FunctionBuilderContext, settings};

use super::translate::{Callee, Imports, PART_LANES, clif_type, translate};
use crate::base::context::Context;
use crate::ir::error::CompileError;
use crate::ir::function::{Function, Linkage, Type};
use crate::ir::machine::Machine;
use crate::ir::module::Module;

/// What every target of this back end is like.
pub const MACHINE: Machine = Machine {
    lanes: PART_LANES,
    address_bytes: 8,
};

impl Machine {
    /// For code that runs in this process.
    pub const HOST: Self = MACHINE;
}

/// Where code may be put.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// Shared libraries need this, and the JIT cannot use it.
    PositionIndependent,
    Relocated,
}

pub fn flags(placement: Placement) -> Result<settings::Builder, settings::SetError> {
    let is_pic = placement == Placement::PositionIndependent;

    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("is_pic", &is_pic.to_string())?;
    // Compiling is much of a small query's time, so only tests pay for the verifier.
    flags.set("enable_verifier", &cfg!(debug_assertions).to_string())?;

    // A frame of many pages touches each in turn, or it could step over the one that guards the stack.
    flags.enable("enable_probestack")?;
    flags.set("probestack_strategy", "inline")?;
    Ok(flags)
}

/// This machine, with every feature of its processor.
pub fn host_isa() -> Result<OwnedTargetIsa, CompileError> {
    let mut flags = flags(Placement::Relocated).map_err(CompileError::refused)?;
    // Generated code calls nothing that unwinds.
    (flags.set("unwind_info", "false")).map_err(CompileError::refused)?;

    let flags = settings::Flags::new(flags);
    let builder = cranelift::native::builder().map_err(CompileError::refused)?;
    builder.finish(flags).map_err(CompileError::refused)
}

struct Compiled {
    source: Function,
    alignment: u64,
    bytes: Vec<u8>,
}

/// The machine code of `Linkage::Common` functions, by name, for one target.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<String, Arc<Compiled>>>);

impl Cache {
    fn get(&self, function: &Function) -> Option<Arc<Compiled>> {
        // Waiting could last for ever in a forked child, and compiling again is always right.
        let named = self.0.try_lock().ok()?.get(&function.name).cloned();
        // The same name may have been written for another number of lanes.
        named.filter(|compiled| compiled.source == *function)
    }

    fn keep(&self, function: &Function, compiled: &CompiledCode) {
        // Code that calls anything is right only in its own module.
        if compiled.buffer.relocs().is_empty()
            && let Ok(mut kept) = self.0.try_lock()
        {
            let code = Compiled {
                source: function.clone(),
                alignment: compiled.buffer.alignment.into(),
                bytes: compiled.code_buffer().to_vec(),
            };
            kept.insert(function.name.clone(), Arc::new(code));
        }
    }
}

/// A Cranelift module in which each function of one of ours is declared.
pub struct Linker<'m> {
    module: &'m Module,
    output: &'m mut dyn output::Module,
    ids: Vec<FuncId>,
}

impl<'m> Linker<'m> {
    pub fn new(
        module: &'m Module,
        output: &'m mut dyn output::Module,
    ) -> Result<Self, CompileError> {
        let mut ids = Vec::new();
        for (index, function) in module.functions().iter().enumerate() {
            let (name, linkage) = match function.linkage {
                Linkage::Exported => (function.name.clone(), output::Linkage::Export),
                Linkage::Prebuilt(_) => (function.name.clone(), output::Linkage::Import),
                Linkage::Local | Linkage::Common => {
                    (local_symbol(&function.name, index), output::Linkage::Local)
                }
            };
            let signature = signature(output, &function.parameters, function.result);
            let declared = output.declare_function(&name, linkage, &signature);
            ids.push(declared.map_err(CompileError::refused)?);
        }

        Ok(Self {
            module,
            output,
            ids,
        })
    }

    /// Leaves a function's Cranelift IR in `codegen`.
    pub fn translate(
        &mut self,
        function: &Function,
        codegen: &mut CodegenContext,
        scratch: &mut FunctionBuilderContext,
    ) {
        codegen.clear();
        codegen.func.signature = signature(self.output, &function.parameters, function.result);

        let builder = FunctionBuilder::new(&mut codegen.func, scratch);
        let target = self.output.target_config();
        translate(function, self.module.machine(), builder, self, target);
    }

    /// Compiles every function, and gives their ids in order.
    pub fn compile(
        mut self,
        context: &Context,
        cache: &Cache,
    ) -> Result<Vec<FuncId>, CompileError> {
        // Both keep their allocations from one function to the next.
        let mut codegen = self.output.make_context();
        let mut scratch = FunctionBuilderContext::new();

        for (index, function) in self.module.functions().iter().enumerate() {
            // Cranelift cannot be stopped within a function, so this is asked between them.
            context.checkpoint()?;
            let id = self.ids[index];
            let is_common = match function.linkage {
                Linkage::Prebuilt(_) => continue,
                linkage => linkage == Linkage::Common,
            };

            if is_common && let Some(code) = cache.get(function) {
                self.output
                    .define_function_bytes(id, code.alignment, &code.bytes, &[])
                    .map_err(CompileError::refused)?;
                continue;
            }

            let compiled = self.define(index, &mut codegen, &mut scratch)?;
            if is_common {
                cache.keep(function, compiled);
            }
        }
        Ok(self.ids)
    }

    /// The same with no cache, which gives each function's code too.
    pub fn compile_afresh(
        mut self,
        context: &Context,
    ) -> Result<Vec<(FuncId, CompiledCode)>, CompileError> {
        let mut codegen = self.output.make_context();
        let mut scratch = FunctionBuilderContext::new();

        let mut functions = Vec::new();
        for index in 0..self.ids.len() {
            context.checkpoint()?;
            let compiled = self.define(index, &mut codegen, &mut scratch)?;
            functions.push((self.ids[index], compiled.clone()));
        }
        Ok(functions)
    }

    fn define<'c>(
        &mut self,
        index: usize,
        codegen: &'c mut CodegenContext,
        scratch: &mut FunctionBuilderContext,
    ) -> Result<&'c CompiledCode, CompileError> {
        self.translate(&self.module.functions()[index], codegen, scratch);
        self.output
            .define_function(self.ids[index], codegen)
            .map_err(CompileError::refused)?;
        Ok(codegen.compiled_code().expect("it has just been compiled"))
    }
}

impl Imports for Linker<'_> {
    fn import(&mut self, callee: Callee, caller: &mut clif::Function) -> FuncRef {
        let id = match callee {
            Callee::Function(function) => self.ids[function.0],
            Callee::Math { function, arity } => {
                // Declaring it on first use keeps libm out of an object that does not need it.
                let signature = signature(self.output, &vec![Type::Float; arity], Type::Float);
                self.output
                    .declare_function(function.symbol(), output::Linkage::Import, &signature)
                    .expect("a libm function has one signature, and no export has its name")
            }
        };
        self.output.declare_func_in_func(id, caller)
    }
}

fn signature(output: &dyn output::Module, parameters: &[Type], result: Type) -> Signature {
    let parameters = parameters.iter().copied().map(clif_type);
    Signature {
        params: parameters.map(AbiParam::new).collect(),
        returns: vec![AbiParam::new(clif_type(result))],
        ..output.make_signature()
    }
}

/// What a profiler shows. The number keeps it apart from others of the same name.
fn local_symbol(name: &str, index: usize) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
    format!("{name}.{index}")
}
