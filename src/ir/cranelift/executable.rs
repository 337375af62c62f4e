//! Machine code in this process, which is freed with its handle.
#![allow(unsafe_code)]

use std::sync::{LazyLock, Mutex};

use cranelift::module::{FuncId, default_libcall_names};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};

use super::link::{Cache, Linker, host_isa};
use crate::base::context::Context;
use crate::base::memory::process_limit;
use crate::ir::error::CompileError;
use crate::ir::function::{FunctionId, Linkage, Math};
use crate::ir::module::Module;
use crate::logic::Function;

/// Address space for one module's code. The limit on a formula's size keeps it far below this.
const CODE_SPACE: usize = 64 << 20;

/// This is shared by the whole process, which no session can observe: an entry is immutable, and
/// is used only for the very function that it was compiled from.
static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);

pub struct Executable {
    /// The lock lets threads share the code. Only `drop` takes the module out.
    jit: Mutex<Option<JITModule>>,
    ids: Vec<FuncId>,
}

impl Executable {
    pub fn new(context: &Context, module: &Module) -> Result<Self, CompileError> {
        // The arena panics where this is refused, so the system is asked first.
        let page = memmap2::MmapMut::map_anon(1).map_err(CompileError::refused)?;
        page.make_exec().map_err(|error| {
            CompileError::Refused(format!("the system refuses executable memory ({error})"))
        })?;

        let mut builder = JITBuilder::with_isa(host_isa()?, default_libcall_names());
        builder.symbols([
            (Math::Pow.symbol(), pow as *const u8),
            (Math::Exp.symbol(), exp as *const u8),
            (Math::Expm1.symbol(), expm1 as *const u8),
            (Math::Log.symbol(), log as *const u8),
            (Math::Sin.symbol(), sin as *const u8),
            (Math::Cos.symbol(), cos as *const u8),
            (Math::Tan.symbol(), tan as *const u8),
            (Math::Atan2.symbol(), atan2 as *const u8),
        ]);
        for function in module.functions() {
            if let Linkage::Prebuilt(address) = function.linkage {
                builder.symbol(&function.name, std::ptr::with_exposed_provenance(address));
            }
        }

        // One arena keeps every call within the 2 GiB that a relative jump can cross.
        let arena = ArenaMemoryProvider::new_with_size(code_space(module));
        builder.memory_provider(Box::new(arena.map_err(CompileError::refused)?));

        // Memory that was never finalized is freed with its module, so an error leaks nothing.
        let mut jit = JITModule::new(builder);
        let ids = Linker::new(module, &mut jit)?.compile(context, &CACHE)?;
        jit.finalize_definitions().map_err(CompileError::refused)?;
        Ok(Self {
            jit: Mutex::new(Some(jit)),
            ids,
        })
    }

    /// Where a function starts. It follows the host's C convention, and lasts as long as `self`.
    pub fn address(&self, function: FunctionId) -> *const u8 {
        let jit = self.jit.lock().expect("nothing panics under the lock");
        let jit = jit.as_ref().expect("only `drop` takes the module");
        jit.get_finalized_function(self.ids[function.0])
    }
}

/// Unused addresses cost nothing, unless `ulimit -v` counts them.
fn code_space(module: &Module) -> usize {
    /// Many times what any value's instructions take.
    const VALUE_BYTES: usize = 1 << 10;

    if process_limit().is_none() {
        return CODE_SPACE;
    }
    let values: usize = module.functions().iter().map(|it| it.values.len()).sum();
    CODE_SPACE.min((values * VALUE_BYTES).next_multiple_of(1 << 18) + (1 << 18))
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(jit) = self.jit.get_mut().ok().and_then(Option::take) {
            // SAFETY: whoever calls an address keeps this handle alive meanwhile.
            unsafe { jit.free_memory() };
        }
    }
}

// These stand in for libm, so that compiled terms agree with interpreted ones to the last bit.

extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    Function::Power.apply(base, exponent)
}

extern "C" fn exp(x: f64) -> f64 {
    Function::Exp.apply(x, 0.0)
}

extern "C" fn log(x: f64) -> f64 {
    Function::Log.apply(x, 0.0)
}

extern "C" fn sin(x: f64) -> f64 {
    Function::Sin.apply(x, 0.0)
}

extern "C" fn cos(x: f64) -> f64 {
    Function::Cos.apply(x, 0.0)
}

extern "C" fn expm1(x: f64) -> f64 {
    x.exp_m1()
}

extern "C" fn tan(x: f64) -> f64 {
    Function::Tan.apply(x, 0.0)
}

extern "C" fn atan2(y: f64, x: f64) -> f64 {
    Function::Atan2.apply(y, x)
}
