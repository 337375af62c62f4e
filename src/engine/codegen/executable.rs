//! Machine code in this process, which is freed with its handle.
#![allow(unsafe_code)]

use std::error::Error;
use std::sync::Mutex;

use cranelift::module::{FuncId, Module, default_libcall_names};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};

use super::link::{self, Linked};
use crate::logic::Function;

/// Address space for one program's code. The limit on a formula's size keeps it far below this.
const CODE_SPACE: usize = 64 << 20;

/// The lock lets threads share the code.
pub struct Executable(Mutex<Option<JITModule>>);

macro_rules! libm {
    ($function:ident($a:ident $(, $b:ident)?)) => {{
        extern "C" fn call($a: f64 $(, $b: f64)?) -> f64 {
            Function::$function.apply($a, [$($b,)? 0.0][0])
        }
        (link::libm_name(Function::$function), call as *const u8)
    }};
}

impl Executable {
    /// `fill` writes the functions, with `link::define` or `link::function`. What it gives is passed on.
    pub fn new<T>(
        fill: impl FnOnce(&mut dyn Module) -> Linked<T>,
    ) -> Result<(Self, T), Box<dyn Error>> {
        // The arena panics where this is refused, so the system is asked first.
        (memmap2::MmapMut::map_anon(1)?.make_exec())
            .map_err(|error| format!("the system refuses executable memory ({error})"))?;
        let isa = cranelift::native::builder()?.finish(link::flags(false)?)?;
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        builder.symbols([
            libm!(Power(a, b)),
            libm!(Exp(a)),
            libm!(Log(a)),
            libm!(Sin(a)),
            libm!(Cos(a)),
        ]);
        // One arena keeps every call within the 2 GiB that a relative jump can cross.
        builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_SPACE)?));
        // Memory that was never finalized is freed with its module.
        let mut module = JITModule::new(builder);
        let filled = fill(&mut module)?;
        module.finalize_definitions()?;
        Ok((Self(Mutex::new(Some(module))), filled))
    }

    /// Where a function starts. It follows the host's C convention, and lasts as long as `self`.
    pub fn address(&self, function: FuncId) -> *const u8 {
        let module = self.0.lock().expect("nothing panics under the lock");
        module
            .as_ref()
            .expect("only `drop` takes the module")
            .get_finalized_function(function)
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: whoever calls an address keeps this handle alive meanwhile.
            unsafe { module.free_memory() };
        }
    }
}
