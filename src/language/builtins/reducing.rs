//! Built-ins that make a model cheaper to run.

use super::declare::builtins;
use super::parameters::{Chance, RangedModel};
use crate::base::diagnostic::Result;
use crate::language::host::Runtime;
use crate::stochastic::{self, model::Instance};

builtins! {
    /// The model with its fast reactions taken to be always at their equilibrium, so that a run takes
    /// only the slow events. A query on it fails if that would put a slow rate off by more than the
    /// share `tolerance`.
    "abstract"(model: RangedModel; tolerance: Chance = 0.01) -> Instance = abstracted;
}

fn abstracted(runtime: &mut Runtime, call: abstracted::Call) -> Result<Instance> {
    stochastic::abstracted(runtime.context, &call.model, call.tolerance, call.span)
}
