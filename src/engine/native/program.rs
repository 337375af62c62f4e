//! Compiles a core formula for some questions.
#![allow(unsafe_code)]

use super::instance::{Compiled, CompiledAnswer, Entry, Instance};
use crate::base::context::Context;
use crate::engine::kernels;
use crate::engine::monitor::{Monitor, Program, Question, Request};
use crate::engine::plan::{Pass, Plan};
use crate::ir::{self, CompileError, Executable, Machine, Module};
use crate::logic::{Core, Leaf};

pub struct Native {
    /// Every monitor borrows `self`, so the entry points outlast their callers.
    _code: Executable,
    compiled: Compiled,
}

/// What `:ir` shows.
pub struct Listing {
    pub plan: String,
    pub code: String,
}

impl Native {
    /// A monitor of the result must be asked only these questions. There is at least one request.
    pub fn compile(context: &Context, requests: &[Request]) -> Result<Self, CompileError> {
        Self::compile_for(context, Machine::HOST, requests)
    }

    /// The same with the kernels written for another number of lanes.
    pub fn compile_for(
        context: &Context,
        machine: Machine,
        requests: &[Request],
    ) -> Result<Self, CompileError> {
        let plan = Plan::of_all(requests);
        let mut module = Module::new(machine);
        let functions = kernels::define(&mut module, &plan);
        let code = Executable::new(context, &module)?;

        let mut compiled = Compiled::new(requests, plan.graph.node_count());
        for (answer, function) in plan.answers.iter().zip(functions) {
            // SAFETY: `kernels::define` gave it this signature, in the host's convention.
            let entry = unsafe { std::mem::transmute::<*const u8, Entry>(code.address(function)) };
            compiled.add(CompiledAnswer {
                answer: *answer,
                entry,
            });
        }

        // A question over time needs every sample, however near the formula looks.
        let mut questions = requests.iter().flat_map(|request| request.questions);
        let is_over_time = questions.any(|question| question.is_over_time());
        if !is_over_time && Pass::Horizon.is_on() {
            let horizons = requests.iter().map(|request| request.core.horizon());
            compiled.horizon = horizons.fold(0.0, f64::max);
        }
        Ok(Self {
            _code: code,
            compiled,
        })
    }

    /// `name` spells the inputs and the arguments.
    pub fn listing(
        core: &Core,
        questions: &[Question],
        name: &impl Fn(Leaf) -> String,
    ) -> Result<Listing, CompileError> {
        let plan = Plan::new(core, questions);
        let mut module = Module::new(Machine::HOST);
        kernels::define(&mut module, &plan);

        Ok(Listing {
            plan: plan.listing(name),
            code: ir::listing(&module)?,
        })
    }
}

impl Program for Native {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a> {
        Box::new(Instance::new(&self.compiled))
    }
}
