//! Picks a kernel for each node, and writes the entry points that call them in order.
//!
//! A node whose trace and arguments have not changed keeps its result. That hoists whatever does not
//! depend on the parameter being searched, for any search and with no help from it.
//!
//! ```text
//! F[0, tau] x > a, as a search moves tau
//!
//!     scan x > a        stamped with the trace and a       kept
//!     pulse [0, tau]    stamped with the trace and tau     computed again
//!     reduce            stamped with all three             computed again
//! ```

use std::collections::HashMap;

use super::frame::{FrameRef, SlotRef, field};
use super::kernel::Kernel;
use super::samples::Thinner;
use super::{apply, linear, samples, scan};
use crate::engine::operators::{Operator, Reach, View};
use crate::engine::plan::{Application, Graph, Id, Node, Pass, Plan, Shape};
use crate::ir::{Float, FunctionId, Int, Module, Sense, Type};
use crate::logic::{CoreTerm, CoreTermKind};

/// Adds an entry point for each of the plan's answers, and all that they call.
///
/// An entry point takes the address of a `Frame`, and gives the bits of its node's value.
pub fn define(module: &mut Module, plan: &Plan) -> Vec<FunctionId> {
    define_around(module, plan, None)
}

/// A function that computes some nodes in memory of its own. It takes the frame and a node's id.
#[derive(Clone, Copy)]
pub struct Prebuilt<'p> {
    pub function: FunctionId,
    pub computes: &'p dyn Fn(Id) -> bool,
}

/// The same where some nodes need no kernel to be written.
pub fn define_around(
    module: &mut Module,
    plan: &Plan,
    prebuilt: Option<Prebuilt>,
) -> Vec<FunctionId> {
    // With one answer and no argument, a node is asked for only once on each trace.
    let is_asked_once =
        matches!(plan.answers[..], [only] if plan.graph.arguments(only.node).is_empty());
    let mut linker = Linker {
        module,
        graph: &plan.graph,
        prebuilt,
        hoists: Pass::Hoisting.is_on() && !is_asked_once,
        kernels: HashMap::new(),
        methods: HashMap::new(),
        entries: HashMap::new(),
    };
    let answers = plan.answers.iter();
    answers.map(|answer| linker.entry(answer.node)).collect()
}

/// How a node is computed.
#[derive(Clone, Copy)]
enum Method {
    Prebuilt(FunctionId),
    /// By a function of its own, which takes only the frame.
    Own(FunctionId),
    /// By a kernel that takes its slot and those of its inputs.
    OnSlots(FunctionId),
    /// By a kernel that takes its slot and a sense's top.
    OfTop(FunctionId, Sense),
    /// In place, as the better of its two inputs.
    Better(Sense),
}

/// What an entry point does for one node.
struct Task {
    id: Id,
    /// The kernel that sets the frame's view, if the node looks through an interval.
    aim: Option<FunctionId>,
    method: Method,
}

/// Adds each function to the module once, when it is first needed.
struct Linker<'l> {
    module: &'l mut Module,
    graph: &'l Graph,
    prebuilt: Option<Prebuilt<'l>>,
    hoists: bool,
    kernels: HashMap<Kernel, FunctionId>,
    methods: HashMap<Id, Method>,
    entries: HashMap<Id, FunctionId>,
}

impl Linker<'_> {
    fn entry(&mut self, answer: Id) -> FunctionId {
        // A verdict and a robustness are one node where no atom has a margin.
        if let Some(known) = self.entries.get(&answer) {
            return *known;
        }

        let graph = self.graph;
        let mut schedule = graph.schedule(answer);
        // A prebuilt window thins its own samples.
        if self.prebuilt.is_some() {
            schedule.retain(|id| !matches!(graph[*id], Node::Sample(_, Some(_))));
        }

        // A function can call only those before it, so every kernel is added first.
        let tasks: Vec<Task> = schedule.into_iter().map(|id| self.task(id)).collect();

        let name = format!("Answer({answer})");
        let entry = self.module.add(&name, &[Type::Address], Type::Int, |code| {
            let frame = FrameRef::new(code);
            for task in &tasks {
                if self.hoists {
                    task.run_if_stale(frame, graph);
                } else {
                    task.run(frame, graph);
                }
            }
            frame.slot(answer).0.load(field!(Slot.value))
        });
        self.entries.insert(answer, entry);
        entry
    }

    fn task(&mut self, id: Id) -> Task {
        if let Some(function) = self
            .prebuilt
            .filter(|it| (it.computes)(id))
            .map(|it| it.function)
        {
            return Task {
                id,
                aim: None,
                method: Method::Prebuilt(function),
            };
        }

        let aim = match self.graph[id].reach() {
            Some(Reach::Interval(interval, direction)) => {
                Some(self.kernel(Kernel::Aim(interval.open, *direction)))
            }
            Some(Reach::Adjacent(_)) | None => None,
        };

        let method = match self.methods.get(&id) {
            Some(known) => *known,
            None => self.method(id),
        };
        self.methods.insert(id, method);
        Task { id, aim, method }
    }

    fn method(&mut self, id: Id) -> Method {
        let slopes = self.graph.shape(id) == Shape::Linear;

        match &self.graph[id] {
            Node::Crossings(margin, relation) => {
                self.own(id, |frame, out| linear::scan(frame, out, margin, *relation))
            }
            Node::Sample(term, _) if slopes => {
                self.own(id, |frame, out| linear::sample(frame, out, term))
            }
            Node::Apply(application) if slopes => self.application_to_lines(id, application),
            Node::Reduce {
                sense,
                input,
                demand,
            } if slopes => self.reduction_of_lines(id, *sense, *input, *demand),

            Node::Constant(sense) => Method::OfTop(self.kernel(Kernel::Constant), *sense),
            Node::Pulse(sense, _) => Method::OfTop(self.kernel(Kernel::Pulse), *sense),
            Node::Scan(condition) => self.own(id, |frame, out| scan::scan(frame, out, condition)),
            Node::Sample(term, thinning) => {
                let all_rows = self.kernel(Kernel::AllRows);
                let thinner = thinning.as_ref().map(|thinning| Thinner {
                    sense: thinning.sense,
                    records: self.kernel(Kernel::Records(thinning.sense)),
                });
                self.own(id, |frame, out| {
                    samples::sample(frame, out, term, all_rows, thinner)
                })
            }

            Node::Apply(application) => self.application(id, application),
            Node::Reduce {
                sense,
                input,
                demand,
            } => self.reduction(id, *sense, *input, *demand),
            Node::Gap { gap, .. } => Method::OnSlots(self.kernel(Kernel::Gap(*gap))),
            Node::Combine(sense, ..) => Method::Better(*sense),
            Node::Term(_) | Node::Trailing(_) | Node::Negation(_) => {
                unreachable!("no answer schedules these")
            }
        }
    }

    fn application(&mut self, id: Id, application: &Application) -> Method {
        let graph = self.graph;
        let operator = application.operator;
        let inputs = &application.inputs;

        let terms: Option<Vec<&CoreTerm>> = inputs.iter().map(|it| graph.as_term(*it)).collect();
        if let Some(terms) = terms {
            return self.own(id, |frame, out| {
                apply::on_terms(frame, operator, out, &terms)
            });
        }

        let kernel = match (operator, &graph[inputs[0]]) {
            // No other node reads a sample that was made for this window, so it may be overwritten.
            (Operator::Window(sense), Node::Sample(_, Some(_))) if Pass::Sliding.is_on() => {
                Kernel::Slide(sense)
            }
            _ => Kernel::Apply(operator),
        };
        Method::OnSlots(self.kernel(kernel))
    }

    fn reduction(&mut self, id: Id, sense: Sense, input: Id, demand: Id) -> Method {
        let graph = self.graph;
        if let Some(term) = graph.as_term(input) {
            let locate = self.kernel(Kernel::Locate);
            return self.own(id, |frame, out| {
                let demand = frame.slot(demand);
                out.set_value(samples::reduce(frame, sense, term, demand, locate));
            });
        }

        // A Boolean signal has few pieces, and a real one may have a piece for each sample.
        let kernel = if graph.is_boolean(demand) && !graph.is_boolean(input) {
            Kernel::ReduceWhere(sense)
        } else {
            Kernel::Reduce(sense)
        };
        Method::OnSlots(self.kernel(kernel))
    }

    fn application_to_lines(&mut self, id: Id, application: &Application) -> Method {
        let graph = self.graph;
        let operator = application.operator;
        let inputs = &application.inputs;

        let terms: Option<Vec<&CoreTerm>> = inputs.iter().map(|it| graph.as_term(*it)).collect();
        match (operator, terms) {
            (Operator::Window(sense), Some(terms)) if Pass::Thinning.is_on() => {
                let records = self.kernel(Kernel::RecordLines(sense));
                self.own(id, |frame, out| {
                    linear::window_on_term(frame, sense, out, terms[0], records)
                })
            }
            (_, Some(terms)) => self.own(id, |frame, out| {
                linear::on_terms(frame, operator, out, &terms)
            }),
            (_, None) => {
                let shapes = [inputs[0], inputs[inputs.len() - 1]].map(|it| graph.shape(it));
                Method::OnSlots(self.kernel(Kernel::ApplyToLines(operator, shapes)))
            }
        }
    }

    fn reduction_of_lines(&mut self, id: Id, sense: Sense, input: Id, demand: Id) -> Method {
        let graph = self.graph;
        let shapes = [input, demand].map(|it| graph.shape(it));
        let Some(term) = graph.as_term(input) else {
            return Method::OnSlots(self.kernel(Kernel::ReduceLines(sense, shapes)));
        };

        let locate = self.kernel(Kernel::Locate);
        self.own(id, |frame, out| {
            let demand = linear::Signal {
                slot: frame.slot(demand),
                shape: shapes[1],
            };
            out.set_value(linear::reduce_term(frame, sense, term, demand, locate));
        })
    }

    fn kernel(&mut self, kernel: Kernel) -> FunctionId {
        *self.kernels.entry(kernel).or_insert_with(|| {
            let name = format!("{kernel:?}");
            let parameters = vec![Type::Int; kernel.arity()];
            self.module
                .add_common(&name, &parameters, Type::Int, |code| {
                    kernel.write(FrameRef::new(code))
                })
        })
    }

    /// Adds the function of a node that has terms to compile. `write` fills the node's slot.
    fn own(&mut self, id: Id, write: impl for<'a> FnOnce(FrameRef<'a>, SlotRef<'a>)) -> Method {
        let name = format!("OnSamples({id})");
        Method::Own(self.module.add(&name, &[Type::Address], Type::Int, |code| {
            let frame = FrameRef::new(code);
            write(frame, frame.slot(id));
            code.int(1)
        }))
    }
}

impl Task {
    fn run_if_stale(&self, frame: FrameRef, graph: &Graph) {
        // All stamps come from one rising clock, so the latest changes if any does.
        let mut latest = frame.address.load(field!(Frame.stamp));
        for argument in graph.arguments(self.id) {
            latest = latest.max(frame.argument_stamp(*argument));
        }

        let stamp = frame.slot(self.id).0.load(field!(Slot.stamp));
        frame.code.when(stamp.ne(latest), || {
            self.run(frame, graph);
            // This comes last, so that a node which ran out of room stays stale.
            frame.slot(self.id).0.store(field!(Slot.stamp), latest);
        });
    }

    /// Returns from the entry point if the workspace is too small.
    fn run(&self, frame: FrameRef, graph: &Graph) {
        let code = frame.code;
        if let Method::Prebuilt(function) = self.method {
            code.call(function, &[frame.address, code.int(self.id as i64)]);
            return;
        }

        let node = &graph[self.id];
        if let Some(reach) = node.reach() {
            self.set_view(frame, reach);
        }

        let out = frame.slot(self.id);
        let inputs: Vec<SlotRef> = node.inputs().iter().map(|id| frame.slot(*id)).collect();
        let fits = match self.method {
            Method::Prebuilt(_) => unreachable!("it has been called"),
            Method::Own(function) => code.call(function, &[frame.address]),
            Method::OnSlots(kernel) => {
                let mut arguments: Vec<Int> = vec![frame.address, out.0];
                arguments.extend(inputs.iter().map(|input| input.0));
                code.call(kernel, &arguments)
            }
            Method::OfTop(kernel, sense) => {
                let top = code.float(sense.top()).bits();
                code.call(kernel, &[frame.address, out.0, top])
            }
            Method::Better(sense) => {
                return out.set_value(inputs[0].value().best(inputs[1].value(), sense));
            }
        };
        code.return_if(fits.eq(0), 0);
    }

    fn set_view(&self, frame: FrameRef, reach: &Reach) {
        match reach.interval().zip(self.aim) {
            Some((interval, aim)) => {
                let low = bound(frame, &interval.low).bits();
                let high = bound(frame, &interval.high).bits();
                frame.code.call(aim, &[frame.address, low, high]);
            }
            // This view has no bounds to convert, so it is not worth a call.
            None => frame.set_view(View::adjacent(frame.code, reach.direction())),
        }
    }
}

fn bound<'a>(frame: FrameRef<'a>, bound: &CoreTerm) -> Float<'a> {
    match bound.kind() {
        CoreTermKind::Parameter(argument) => frame.argument(*argument),
        _ => frame.code.float(bound.value(&[])),
    }
}
