//! Compiles a core formula for some questions.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::mem::transmute;

use super::compiled::{Compiled, CompiledAnswer, Entry, Values};
use super::instance::{Instance, run_task};
use super::prebuilt::Task;
use crate::base::context::Context;
use crate::engine::kernels::{self, Prebuilt};
use crate::engine::monitor::{Monitor, Program, Question, Request};
use crate::engine::operators::Reach;
use crate::engine::plan::{Id, Node, Pass, Plan};
use crate::ir::{self, CompileError, Executable, FunctionId, Machine, Module, Type};
use crate::logic::{Core, CoreTerm, Leaf, intern};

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

/// Where the kernels for held signals come from.
#[derive(Clone, Copy)]
pub enum Kernels {
    Prebuilt,
    /// As in an export for some machine.
    #[cfg(test)]
    Generated(Machine),
}

/// A plan as IR, and as tasks for the prebuilt kernels that the IR calls.
struct Written {
    module: Module,
    tasks: Vec<Option<Task>>,
    terms: Vec<FunctionId>,
    entries: Vec<FunctionId>,
    generated_nodes: usize,
}

impl Written {
    fn new(plan: &Plan, kernels: Kernels) -> Self {
        let (machine, has_tasks) = match kernels {
            Kernels::Prebuilt => (Machine::HOST, true),
            #[cfg(test)]
            Kernels::Generated(machine) => (machine, false),
        };
        let mut module = Module::new(machine);
        let parameters = [Type::Address, Type::Size];
        let run = module.add_prebuilt("run_task", &parameters, Type::Int, run_task as *const ());

        let mut terms: Vec<CoreTerm> = Vec::new();
        let mut tasks: Vec<Option<Task>> = Vec::new();
        tasks.resize_with(plan.graph.node_count(), || None);
        let mut generated_nodes = 0;
        for id in plan.used_nodes() {
            if has_tasks {
                tasks[id] = Task::of(&plan.graph, id, &mut |term| intern(&mut terms, term));
            }
            let needs_no_room = match plan.graph[id] {
                Node::Combine(..) => true,
                Node::Sample(_, Some(_)) => has_tasks,
                _ => tasks[id].is_some(),
            };
            generated_nodes += usize::from(!needs_no_room);
        }

        for (id, pulse) in read_under_one_pulse(plan) {
            if let Some(task) = &mut tasks[id] {
                task.narrow_to(pulse);
            }
        }

        let terms = terms.iter();
        let terms = terms.map(|term| kernels::define_values(&mut module, term));
        let terms = terms.collect();
        let prebuilt = Prebuilt {
            function: run,
            computes: &|id| tasks[id].is_some(),
        };
        let entries = kernels::define_around(&mut module, plan, has_tasks.then_some(prebuilt));
        Self {
            module,
            tasks,
            terms,
            entries,
            generated_nodes,
        }
    }
}

/// The nodes that are only reduced under one fixed pulse, as `p U q` is in `p U[8, 9] q` at time 0.
fn read_under_one_pulse(plan: &Plan) -> impl Iterator<Item = (Id, &Reach)> {
    let graph = &plan.graph;
    let answers = plan.answers.iter().map(|answer| (answer.node, None));
    let mut demands: BTreeMap<Id, Option<Id>> = answers.collect();
    for reader in plan.used_nodes() {
        for id in graph[reader].inputs() {
            let demand = match graph[reader] {
                Node::Reduce { input, demand, .. } if input == id => Some(demand),
                _ => None,
            };
            let known = demands.entry(id).or_insert(demand);
            *known = known.filter(|known| demand == Some(*known));
        }
    }

    demands
        .into_iter()
        .filter_map(|(id, demand)| match &graph[demand?] {
            Node::Pulse(_, reach) if graph.arguments(demand?).is_empty() => Some((id, reach)),
            _ => None,
        })
}

impl Native {
    /// A monitor of the result must be asked only these questions. There is at least one request.
    pub fn compile(context: &Context, requests: &[Request]) -> Result<Self, CompileError> {
        Self::compile_with(context, Kernels::Prebuilt, requests)
    }

    pub fn compile_with(
        context: &Context,
        kernels: Kernels,
        requests: &[Request],
    ) -> Result<Self, CompileError> {
        let plan = Plan::of_all(requests);
        let written = Written::new(&plan, kernels);
        let code = Executable::new(context, &written.module)?;

        let mut compiled = Compiled::new(requests, written.tasks);
        compiled.generated_nodes = written.generated_nodes;
        // SAFETY: `kernels` gave each function its signature, in the host's convention.
        unsafe {
            for function in written.terms {
                let values = transmute::<*const u8, Values>(code.address(function));
                compiled.terms.push(values);
            }
            for (&answer, function) in plan.answers.iter().zip(written.entries) {
                let entry = transmute::<*const u8, Entry>(code.address(function));
                compiled.add(CompiledAnswer { answer, entry });
            }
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

    pub(super) fn instance(&self) -> Instance<'_> {
        Instance::new(&self.compiled)
    }

    /// `name` spells the inputs and the arguments.
    pub fn listing(
        core: &Core,
        questions: &[Question],
        name: &impl Fn(Leaf) -> String,
    ) -> Result<Listing, CompileError> {
        let plan = Plan::new(core, questions);
        let module = Written::new(&plan, Kernels::Prebuilt).module;

        Ok(Listing {
            plan: plan.listing(name),
            code: ir::listing(&module)?,
        })
    }
}

impl Program for Native {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a> {
        Box::new(self.instance())
    }
}
