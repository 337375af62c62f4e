//! Puts generated functions into a Cranelift module of any kind.

use std::collections::HashMap;
use std::sync::Mutex;

use cranelift::codegen::CompiledCode;
use cranelift::codegen::ir::{self, FuncRef};
use cranelift::module::{FuncId, Linkage, Module, ModuleError};
use cranelift::prelude::*;

use super::builder::{Code, Int};
use super::entry;
use super::frame::FrameRef;
use super::plan::{Id, Plan, Sense};
use crate::logic::{Direction, Function, Openness};

/// A generated function. Each takes the frame and a few more integers, and gives an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// An entry point, which takes only the frame.
    Answer(Id),
    /// A node that reads the samples.
    OnSamples(Id),
    Locate,
    Pieces,
    Records(Sense),
    Reach(Openness, Direction),
    Constant,
    Pulse,
    Window(Sense),
    Slide(Sense),
    Merge(Sense),
    Until(Sense, Direction),
    Reduce(Sense),
    /// Under a demand of few pieces.
    ReduceWhere(Sense),
    Gap {
        sense: Sense,
        direction: Direction,
        widest: bool,
        or_cut: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Kernel(Kernel),
    /// A function of libm.
    Math(Function),
    /// A function that is in the module already.
    Written(FuncId),
}

/// The machine code, and its alignment, of kernels that are the same in every plan. All the modules
/// that share one must have the same target.
#[derive(Default)]
pub struct Compiled(Mutex<HashMap<Kernel, (u64, Vec<u8>)>>);

impl Compiled {
    fn get(&self, kernel: Kernel) -> Option<(u64, Vec<u8>)> {
        // Waiting could last for ever in a forked child, and compiling again is always right.
        self.0.try_lock().ok()?.get(&kernel).cloned()
    }

    fn keep(&self, kernel: Kernel, code: &CompiledCode) {
        if !matches!(kernel, Kernel::Answer(_) | Kernel::OnSamples(_))
            && code.buffer.relocs().is_empty()
            && let Ok(mut kept) = self.0.try_lock()
        {
            kept.insert(
                kernel,
                (code.buffer.alignment.into(), code.code_buffer().to_vec()),
            );
        }
    }
}

pub type Linked<T> = Result<T, Box<ModuleError>>;

/// Object files need code that works at any address, and the JIT cannot use it.
pub fn flags(position_independent: bool) -> Result<settings::Flags, settings::SetError> {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("is_pic", &position_independent.to_string())?;
    flags.set("enable_verifier", &cfg!(debug_assertions).to_string())?;
    flags.set("unwind_info", "false")?;
    Ok(settings::Flags::new(flags))
}

pub fn libm_name(function: Function) -> &'static str {
    if function == Function::Power {
        "pow"
    } else {
        function.spelling()
    }
}

pub trait Linker {
    /// Lets `caller` call a function, which will be generated if it has not been.
    fn refer(&mut self, callee: Callee, arity: usize, caller: &mut ir::Function) -> FuncRef;
}

struct Worklist<'a> {
    module: &'a mut dyn Module,
    declared: HashMap<Callee, FuncId>,
    unwritten: Vec<(Kernel, FuncId)>,
}

impl Worklist<'_> {
    fn declare(&mut self, callee: Callee, arity: usize) -> FuncId {
        *self.declared.entry(callee).or_insert_with(|| {
            let kind = AbiParam::new(if matches!(callee, Callee::Math(_)) {
                types::F64
            } else {
                types::I64
            });
            let signature = Signature {
                params: vec![kind; arity],
                returns: vec![kind],
                ..self.module.make_signature()
            };
            let declared = match callee {
                Callee::Math(function) => {
                    self.module
                        .declare_function(libm_name(function), Linkage::Import, &signature)
                }
                // A profiler shows the name, which the number keeps apart from other formulas'.
                Callee::Kernel(kernel) => {
                    let number = self.module.declarations().get_functions().size_hint().0;
                    let name = format!("{kernel:?}.{number}")
                        .replace(|c: char| c != '.' && !c.is_alphanumeric(), "_");
                    self.module
                        .declare_function(&name, Linkage::Local, &signature)
                }
                Callee::Written(id) => Ok(id),
            };
            let id = declared.expect("a libm function has one signature");
            if let Callee::Kernel(kernel) = callee {
                self.unwritten.push((kernel, id));
            }
            id
        })
    }
}

impl Linker for Worklist<'_> {
    fn refer(&mut self, callee: Callee, arity: usize, caller: &mut ir::Function) -> FuncRef {
        let id = self.declare(callee, arity);
        self.module.declare_func_in_func(id, caller)
    }
}

/// Defines an entry point for each of the plan's answers, and everything that they call.
/// `written` sees each function before it is compiled.
pub fn define(
    module: &mut dyn Module,
    plan: &Plan,
    compiled: &Compiled,
    mut written: impl FnMut(Kernel, &ir::Function),
) -> Linked<Vec<FuncId>> {
    let (mut context, target) = (module.make_context(), module.target_config());
    let mut builder_context = FunctionBuilderContext::new();
    let mut worklist = Worklist {
        module,
        declared: HashMap::new(),
        unwritten: Vec::new(),
    };
    let entries = plan
        .answers
        .iter()
        .map(|(_, id, _)| worklist.declare(Callee::Kernel(Kernel::Answer(*id)), 1))
        .collect();
    while let Some((kernel, id)) = worklist.unwritten.pop() {
        if let Some((alignment, bytes)) = compiled.get(kernel) {
            worklist
                .module
                .define_function_bytes(id, alignment, &bytes, &[])?;
            continue;
        }
        context.clear();
        context.func.signature = worklist
            .module
            .declarations()
            .get_function_decl(id)
            .signature
            .clone();
        let code = Code::new(&mut context.func, &mut builder_context, &mut worklist);
        code.finish(entry::write(FrameRef::new(&code), plan, kernel), target);
        written(kernel, &context.func);
        worklist.module.define_function(id, &mut context)?;
        context
            .compiled_code()
            .inspect(|code| compiled.keep(kernel, code));
    }
    Ok(entries)
}

/// Defines one function, which may call libm and what has been written before it. A `name` makes
/// it visible outside the module.
pub fn function(
    module: &mut dyn Module,
    name: Option<&str>,
    (parameters, result): (&[Type], Type),
    write: impl for<'a> FnOnce(&'a Code<'a>) -> Int<'a>,
) -> Linked<FuncId> {
    let (mut context, target) = (module.make_context(), module.target_config());
    context.func.signature.params = parameters.iter().copied().map(AbiParam::new).collect();
    context.func.signature.returns = vec![AbiParam::new(result)];
    let id = match name {
        Some(name) => module.declare_function(name, Linkage::Export, &context.func.signature),
        None => module.declare_anonymous_function(&context.func.signature),
    }?;
    let mut builder_context = FunctionBuilderContext::new();
    let mut worklist = Worklist {
        module,
        declared: HashMap::new(),
        unwritten: Vec::new(),
    };
    let code = Code::new(&mut context.func, &mut builder_context, &mut worklist);
    code.finish(write(&code), target);
    worklist.module.define_function(id, &mut context)?;
    Ok(id)
}
