//! What `stlc build` is asked to write.

use std::path::PathBuf;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::export::Cells;
use crate::engine::periodic;
use crate::ir::Target;
use crate::logic::{TimeUnit, Timescale};
use crate::ship::units::Unit;

#[derive(Clone, Copy, PartialEq)]
pub enum Emit {
    Object,
    C,
}

pub struct BuildOptions {
    /// The folder to write into.
    pub out: PathBuf,
    pub emit: Emit,
    /// An architecture or a whole triple. `None` is this machine.
    pub target: Option<String>,
    /// One of `Target::CPUS`.
    pub cpu: String,
    pub linker: Option<PathBuf>,
    /// Whether a formula or a template that cannot be streamed is an error.
    pub requires_streams: bool,
    /// With this NaN is an empty cell, and a signal is unknown from so long after each sample.
    pub max_gap: Option<f64>,
    /// What the times that callers pass count in.
    pub time_unit: Option<TimeUnit>,
    /// The rate of streams, for which the header then gives the sizes.
    pub rate: Option<f64>,
    /// With this each export is a periodic monitor, and no more.
    pub periodic: Option<periodic::Options>,
}

impl BuildOptions {
    /// The machine of the object code, or `None` for C.
    pub fn target(&self) -> Result<Option<Target>> {
        let names_a_machine =
            self.target.is_some() || self.linker.is_some() || self.cpu != Target::CPUS[0];

        match self.emit {
            Emit::C if names_a_machine => Err(Diagnostic::unplaced(
                "C is the same for every machine, so it takes no `--target`, `--cpu` or `--linker`",
            )
            .hint("tell your C compiler of the machine")),
            Emit::C => Ok(None),
            Emit::Object if self.periodic.is_some() => {
                Err(Diagnostic::unplaced("`--period` goes only with `--emit c`"))
            }
            Emit::Object => match Target::new(self.target.as_deref(), &self.cpu) {
                Ok(target) => Ok(Some(target)),
                Err(error) => Err(Diagnostic::unplaced(error.to_string())
                    .hint("`--emit c` writes C for any machine that has a compiler")),
            },
        }
    }

    pub(super) fn unit(&self) -> Unit {
        let hint = "say what they count in, as in `stlc build --time-unit s`";
        Unit::new(self.time_unit.map(Timescale::from), hint)
    }

    pub(super) fn cells(&self) -> Cells {
        match self.max_gap {
            Some(max_gap) => Cells::Sparse { max_gap },
            None => Cells::Full,
        }
    }
}
