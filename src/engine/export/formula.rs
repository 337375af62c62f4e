//! One formula of an export: its arguments, its inputs, the check for NaN, and its kernels.
//!
//! Each of its functions takes the workspace, which starts with the kernels' frame. All the formulas
//! of a routine share that frame, so only the one that was started last can be asked.

use super::abi::{Status, pass_on};
use super::defined::refuse_undefined;
use super::layout::{Doubles, clear};
use super::resample::{Aligned, resample};
use super::routine::Routine;
use super::values::duration;
use super::workspace::{HEADER, Workspace, base_of, last_tick};
use crate::engine::kernels::{self, Argument, Slot, field};
use crate::engine::monitor::{Limit, Question};
use crate::engine::plan::{Plan, Solved};
use crate::ir::{Bool, Float, FunctionId, Int, Module, Operand, Type, WORD};
use crate::logic::Core;

pub struct Formula {
    bind: FunctionId,
    load: FunctionId,
    check: FunctionId,
    answers: Vec<Answer>,
}

struct Answer {
    question: Question,
    /// It gives the bits of the answer.
    function: FunctionId,
    solved: Option<Solved>,
}

/// Where one formula's own fields lie in the workspace.
#[derive(Clone, Copy)]
struct Fields {
    slots: i32,
    slot_bytes: i64,
    /// The address of each input's values.
    columns: i32,
    arguments: i32,
    parameters: Doubles,
}

impl Formula {
    pub fn define(
        module: &mut Module,
        routine: &Routine,
        core: &Core,
        questions: &[Question],
        workspace: &mut Workspace,
    ) -> Self {
        let plan = Plan::new(core, questions);
        let entries = kernels::define(module, &plan);
        let fields = Fields::new(workspace, core, &plan);

        // Only one formula is loaded at a time, so each reuses the arrays of the last.
        workspace.free_arrays();

        let bind = with_status(module, "bind", |base| fields.bind(base, core));
        let check = with_status(module, "check", |base| fields.check(base, core));

        // Writing `load` is what finds out how many rows the inputs can have.
        let mut rows_per_sample = 1;
        let load = with_status(module, "load", |base| {
            let parameters = fields.parameters.values(base);
            let inputs = resample(base, workspace, routine, core, &parameters);
            rows_per_sample = inputs.ticks.rows_per_sample();
            fields.load(base, workspace, &inputs);
        });

        workspace.may_overflow |= core.formula().slopes();
        let mut answers = Vec::new();
        for (answer, entry) in plan.answers.iter().zip(entries) {
            workspace.make_room(kernels::max_pieces(&plan, answer.node, rows_per_sample));
            let function = module.add("ask", &[Type::Int], Type::Int, |code| {
                fields.ask(base_of(code), workspace, entry)
            });
            answers.push(Answer {
                question: answer.question,
                function,
                solved: answer.solved,
            });
        }

        Self {
            bind,
            load,
            check,
            answers,
        }
    }

    /// Brings the arguments up to date with the parameters, and gives a status.
    pub fn bind<'a>(&self, base: Int<'a>) -> Int<'a> {
        base.code().call(self.bind, &[base])
    }

    /// Looks for a comparison that is NaN, and gives a status.
    pub fn check<'a>(&self, base: Int<'a>) -> Int<'a> {
        base.code().call(self.check, &[base])
    }

    /// Sets the arguments and takes in the trace, in place of any other formula's.
    pub fn start(&self, base: Int) {
        pass_on(self.bind(base));
        pass_on(base.code().call(self.load, &[base]));
    }

    pub fn holds<'a>(&self, base: Int<'a>) -> Bool<'a> {
        base.code().float(0.0).lt(self.verdict(base))
    }

    /// Positive if it holds, and otherwise negative.
    pub fn verdict<'a>(&self, base: Int<'a>) -> Float<'a> {
        self.number(base, Question::Verdict)
    }

    pub fn robustness<'a>(&self, base: Int<'a>) -> Float<'a> {
        self.number(base, Question::Robustness)
    }

    /// As `Monitor::limit`.
    pub fn limit<'a>(&self, base: Int<'a>, parameter: usize) -> Option<Limit<Float<'a>, Int<'a>>> {
        let answer = self.answer(Question::Limit(parameter))?;
        let solved = answer.solved?;
        let bits = base.code().call(answer.function, &[base]);

        let ticks_per_unit = base.load_float(HEADER.ticks_per_unit);
        Some(solved.limit(bits.bits_as_float(), bits, ticks_per_unit))
    }

    fn answer(&self, question: Question) -> Option<&Answer> {
        self.answers.iter().find(|each| each.question == question)
    }

    fn number<'a>(&self, base: Int<'a>, question: Question) -> Float<'a> {
        let answer = self.answer(question).expect("only a limit is left out");
        base.code().call(answer.function, &[base]).bits_as_float()
    }
}

/// A function of the workspace that gives `Status::Ok`, unless it has returned with another.
fn with_status(module: &mut Module, name: &str, write: impl FnOnce(Int)) -> FunctionId {
    module.add(name, &[Type::Int], Type::Int, |code| {
        write(base_of(code));
        Status::Ok.int(code)
    })
}

impl Fields {
    fn new(workspace: &mut Workspace, core: &Core, plan: &Plan) -> Self {
        let nodes = plan.graph.node_count();
        Self {
            slots: workspace.layout.take_array::<Slot>(nodes),
            slot_bytes: (nodes * size_of::<Slot>()) as i64,
            columns: workspace.layout.take(core.inputs().len()),
            arguments: workspace.arguments,
            parameters: Doubles {
                count: core.parameters.len(),
                ..workspace.parameters
            },
        }
    }

    fn column(self, input: usize) -> i32 {
        self.columns + WORD * input as i32
    }

    fn bind(self, base: Int, core: &Core) {
        let code = base.code();
        let parameters = self.parameters.values(base);
        let bounds = core.bounds().iter();
        let bounds = bounds.map(|bound| duration(code, &parameters, bound));

        for (index, value) in parameters.iter().copied().chain(bounds).enumerate() {
            code.return_if(value.is_nan(), Status::Undefined);

            // A new stamp makes the kernels compute again all that depends on the argument.
            let offset = self.arguments as usize + index * size_of::<Argument>();
            let argument = base + offset as i64;
            let has_changed = argument.load(field!(Argument.value)).ne(value.bits());
            code.when(has_changed, || {
                let stamp = base.load(HEADER.stamp) + 1;
                base.store(HEADER.stamp, stamp);
                argument.store(field!(Argument.value), value);
                argument.store(field!(Argument.stamp), stamp);
            });
        }
    }

    /// Points the frame at the inputs.
    fn load<'a>(self, base: Int<'a>, workspace: &Workspace, inputs: &Aligned<'a>) {
        for (input, column) in inputs.columns.iter().enumerate() {
            base.store(self.column(input), *column);
        }
        base.store(field!(Frame.columns), base + i64::from(self.columns));
        base.store(field!(Frame.arguments), base + i64::from(self.arguments));
        base.store(field!(Frame.slots), base + i64::from(self.slots));

        // A trace starts at tick 0, so `begin` stays as it was cleared. No row is left out.
        base.store(field!(Frame.ticks), inputs.ticks.address);
        base.store(field!(Frame.rows), inputs.ticks.rows);
        base.store(field!(Frame.count), inputs.ticks.rows);
        base.store(field!(Frame.end), last_tick(base) * 2 + 1);

        let ticks_per_unit = base.load_float(HEADER.ticks_per_unit);
        base.store(field!(Frame.ticks_per_unit), ticks_per_unit);

        // A slot that has been cleared has stamp 0, and so is out of date.
        base.store(field!(Frame.stamp), base.code().int(1));
        self.forget(base, workspace);
    }

    fn check(self, base: Int, core: &Core) {
        let inputs: Vec<Int> = (0..core.inputs().len())
            .map(|input| base.load(self.column(input)))
            .collect();
        refuse_undefined(base, core, &inputs, &self.parameters.values(base));
    }

    fn ask<'a>(self, base: Int<'a>, workspace: &Workspace, entry: FunctionId) -> Int<'a> {
        let code = base.code();
        let answer = code.var(code.call(entry, &[base]));

        // Earlier questions may have used up the room. Any one on held signals fits once they are
        // forgotten.
        let free = base.load(field!(Frame.free));
        code.when(free.gt(base.load(field!(Frame.limit))), || {
            self.forget(base, workspace);
            answer.set(code.call(entry, &[base]));

            let free = base.load(field!(Frame.free));
            code.rarely(free.gt(base.load(field!(Frame.limit))), || {
                base.store(HEADER.fault, code.int(Status::TooSmall as i64));
            });
        });
        answer.get()
    }

    /// Drops every node's result.
    fn forget(self, base: Int, workspace: &Workspace) {
        clear(base + i64::from(self.slots), self.slot_bytes);
        base.store(field!(Frame.free), workspace.after_arrays(base));
    }
}
