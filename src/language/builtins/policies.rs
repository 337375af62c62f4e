//! Built-ins that find and keep policies.

use super::declare::builtins;
use super::models::ScriptCaller;
use super::parameters::{
    Count, Model, ModelWithActions, OutputPath, Positive, RunCount, Seed, choice,
};
use super::results::Controlled;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::language::host::{Content, Runtime};
use crate::language::value::{Saved, Type};
use crate::logic::{Formula, one_line};
use crate::stochastic::{self, PolicyMethod, PolicyOptions, RunOptions};

choice!(PolicyMethod {
    "auto" => PolicyMethod::Auto,
    "exact" => PolicyMethod::Exact,
    "learn" => PolicyMethod::Learn,
});

builtins! {
    /// The model under a policy that chooses its action from the state and the time, to make a formula
    /// most likely. The `method` is "exact" where the states can be listed, and otherwise it is to "learn"
    /// from some `runs`.
    "policy"(
        model: ModelWithActions, formula: Formula;
        method: PolicyMethod = "auto",
        runs: RunCount,
        duration: Positive,
        max_events: Count,
        seed: Seed = 0,
    ) -> Controlled = policy;

    /// Writes a model's policy to a `.policy` file, for `open`.
    "save"(model: Model, path: OutputPath) -> () = save;
}

fn policy(runtime: &mut Runtime, call: policy::Call) -> Result<Controlled> {
    let options = PolicyOptions {
        method: call.method,
        runs: call.runs,
        run: RunOptions {
            duration: call.duration,
            max_events: call.max_events,
            seed: call.seed,
            ..RunOptions::default()
        },
    };

    let text = one_line(&runtime.text(call.spans.formula));
    let caller = ScriptCaller::new(runtime, &call.site);
    let runner = runtime.runner();
    stochastic::policy(runner, &caller, &call.model, &call.formula, &text, &options).map(Controlled)
}

fn save(runtime: &mut Runtime, call: save::Call) -> Result<()> {
    let model = &call.model.model;
    let Some(control) = &model.control else {
        let error = Diagnostic::error(call.spans.model, "this model has no policy to save");
        return Err(error.hint("`simulate(model, duration: ...)` gives its runs as traces"));
    };
    if Type::saved_in(&call.path) != Type::Model {
        let message = format!("`{}` must end in `.policy`", call.path);
        return Err(Diagnostic::error(call.spans.path, message));
    }

    let json = control.to_json(model);
    let saved = Saved::Policy(call.model.clone());
    runtime.write(
        &call.path,
        call.spans.path,
        Content::Saved(&saved),
        |file| file.write_all(&json?),
    )
}
