//! The code of a library: as a module for a back end, and as C.

use crate::base::context::{Cancelled, Context};
use crate::engine::{export, periodic};
use crate::ir::c::{self, Dialect};
use crate::ir::{CompileError, Machine, Module};
use crate::ship::export::Export;

pub struct Code<'a> {
    pub library: &'a str,
    pub fingerprint: u32,
    pub exports: &'a [Export],
}

impl Code<'_> {
    pub fn module(&self, context: &Context, machine: Machine) -> Result<Module, Cancelled> {
        let mut module = export::new_module(machine, self.library, self.fingerprint);

        for export in self.exports {
            context.checkpoint()?;
            for formula in export.labelled_formulas() {
                module.add_heading(formula);
            }
            match &export.periodic {
                Some(monitor) => periodic::define(&mut module, &export.routine, monitor),
                None => _ = export::define(&mut module, &export.routine),
            }
        }
        Ok(module)
    }

    pub fn in_c(
        &self,
        context: &Context,
        header: &str,
        dialect: Dialect,
    ) -> Result<String, CompileError> {
        let [narrow, wide] = Machine::C.map(|machine| self.module(context, machine));
        let functions = c::source(context, &[narrow?, wide?], dialect, header)?;

        let library = self.library;
        // A target may pad a struct less than the code counts on, or have a narrower `int`.
        let layout = match dialect {
            Dialect::Exact => {
                "typedef char the_abi_has_its_layout[sizeof(int) == 4 && sizeof(stlc_verdict) == 40 ? 1 : -1];\n\n"
            }
            Dialect::Small(_) => "",
        };
        Ok(format!(
            "/* Monitors written by `stlc build`. This is C99, and {library}.h says how to call it. */\n\
             #include \"{library}.h\"\n\n{layout}{functions}"
        ))
    }
}
