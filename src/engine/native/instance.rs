//! One thread's monitor: the memory that compiled kernels work in, and the calls to them.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::workspace::Workspace;
use crate::base::context::Cancelled;
use crate::engine::kernels::{Argument, Frame, PIECE, SCRATCH, SEGMENT, Slot};
use crate::engine::monitor::{Limit, Monitor, Question, Request, Step};
use crate::engine::plan::{Answer, Shape};
use crate::logic::{CoreFormula, Samples, is_approached, ticks};

/// The most bytes that are set aside before the kernels have asked for any.
const MAX_FIRST_WORKSPACE: usize = 1 << 30;

pub type Entry = unsafe extern "C" fn(*mut Frame) -> u64;

#[derive(Clone, Copy)]
pub struct CompiledAnswer {
    pub answer: Answer,
    pub entry: Entry,
}

/// The entry points about one core.
#[derive(Clone, Default)]
struct Answers {
    // A search asks these at every probe, so each has a place of its own.
    verdict: Option<CompiledAnswer>,
    robustness: Option<CompiledAnswer>,
    limits: Vec<Option<CompiledAnswer>>,
    over_time: Vec<CompiledAnswer>,
}

/// A plan's entry points, and the shape of the memory that they expect.
pub struct Compiled {
    cores: Vec<Answers>,
    /// Whether each input is the values that a line approaches.
    are_approached: Vec<bool>,
    arguments: usize,
    nodes: usize,
    has_lines: bool,
    /// Samples after this time are never read.
    pub horizon: f64,
}

impl Compiled {
    pub fn new(requests: &[Request], nodes: usize) -> Self {
        let core = requests[0].core;
        let unanswered = Answers {
            limits: vec![None; core.parameters.len()],
            ..Answers::default()
        };

        Self {
            cores: vec![unanswered; requests.len()],
            are_approached: core.inputs().iter().map(is_approached).collect(),
            arguments: core.arguments(),
            nodes,
            has_lines: core.inputs().iter().any(is_approached),
            horizon: f64::INFINITY,
        }
    }

    pub fn add(&mut self, compiled: CompiledAnswer) {
        let answers = &mut self.cores[compiled.answer.core];
        match compiled.answer.question {
            Question::Verdict => answers.verdict = Some(compiled),
            Question::Robustness => answers.robustness = Some(compiled),
            Question::Limit(parameter) => answers.limits[parameter] = Some(compiled),
            Question::VerdictOverTime | Question::RobustnessOverTime => {
                answers.over_time.push(compiled);
            }
        }
    }
}

fn asked(answer: Option<&CompiledAnswer>) -> &CompiledAnswer {
    answer.expect("a monitor is asked only what it was compiled for")
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// Reads the pieces of a signal whose positions stop at `end`.
fn steps_of(words: &[u64], shape: Shape, end: i64) -> Vec<Step> {
    let bytes = match shape {
        Shape::Held => PIECE,
        Shape::Linear => SEGMENT,
    };
    let pieces = words.chunks_exact(bytes as usize / size_of::<u64>());
    let steps = pieces.map(|piece| Step {
        start: piece[0] as i64,
        value: f64::from_bits(piece[1]),
        end_value: f64::from_bits(piece[piece.len() - 1]),
    });
    let mut steps: Vec<Step> = steps.collect();

    // Nothing tells where the last step ends, so it must be level.
    if let Some(last) = steps.last().copied().filter(|it| it.value != it.end_value) {
        steps.pop_if(|last| last.start == end - 1);
        steps.push(Step::level(end - 1, last.end_value));
    }
    steps
}

pub struct Instance<'a> {
    compiled: &'a Compiled,
    /// Those about the core that is selected.
    answers: &'a Answers,
    frame: Frame,
    columns: Vec<u64>,
    arguments: Vec<Argument>,
    slots: Vec<Slot>,
    workspace: Workspace,
    /// Rises with each change of the trace or of an argument.
    clock: i64,
    /// The frame holds addresses within the samples.
    samples: PhantomData<Samples<'a>>,
}

impl<'a> Instance<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        Self {
            compiled,
            answers: &compiled.cores[0],
            frame: Frame::default(),
            columns: Vec::new(),
            arguments: vec![Argument::default(); compiled.arguments],
            slots: vec![Slot::default(); compiled.nodes],
            workspace: Workspace::default(),
            clock: 0,
            samples: PhantomData,
        }
    }

    /// Starts again with room for some bytes of pieces.
    #[cold]
    fn allocate(&mut self, bytes: usize) {
        let rows = self.frame.count as usize;
        let memory = self.workspace.renew(SCRATCH as usize + bytes, rows);
        // The slots point into the memory that has just been freed.
        self.slots.fill(Slot::default());

        self.frame.scratch = memory.start;
        self.frame.free = memory.start + SCRATCH as u64;
        self.frame.limit = memory.end;
    }

    /// Runs an entry point, in a larger workspace for as long as it asks for one.
    fn call(&mut self, entry: Entry) -> f64 {
        let rows = self.frame.count as usize;
        assert!(rows > 0, "a monitor is loaded before it is asked");
        if self.frame.scratch == 0 {
            // A piece for each row of each node is nearly always enough, or a few for lines.
            let per_row = if self.compiled.has_lines { 4 } else { 1 };
            let pieces = (rows + 8) * self.compiled.nodes * per_row;
            self.allocate((pieces * PIECE as usize).min(MAX_FIRST_WORKSPACE));
        }

        loop {
            self.frame.arguments = address(self.arguments.as_ptr());
            self.frame.slots = address(self.slots.as_mut_ptr());
            // SAFETY: the frame points at live memory of the sizes that the plan needs: `load`
            // checked the samples, and the code itself checks each claim on the workspace.
            let bits = unsafe { entry(&mut self.frame) };

            if self.frame.free <= self.frame.limit {
                return f64::from_bits(bits);
            }
            // `free` says only how far the call got, so doubling keeps the retries few.
            self.allocate(2 * (self.frame.free - self.frame.scratch) as usize);
        }
    }
}

impl<'a> Monitor<'a> for Instance<'a> {
    fn load(&mut self, samples: &Samples<'a>) {
        // Generated code checks no index, so these two checks are what make it safe to call.
        let rows = samples.ticks.len();
        let are_approached = &self.compiled.are_approached;
        assert!(
            rows > 0 && samples.columns.len() == are_approached.len(),
            "the samples are those of this formula"
        );
        let mut columns = samples.columns.iter().zip(are_approached);
        assert!(
            columns.all(|(column, is_approached)| {
                column.len() == rows || (*is_approached && column.len() == samples.stretches())
            }),
            "a column has a value for each row"
        );

        // Each nested window may round its bound up by half a tick.
        let ticks_per_unit = samples.tick.per_unit();
        let reach = ticks(self.compiled.horizon * (1.0 + 1e-9), ticks_per_unit);
        let mut horizon = samples.origin + reach + i64::from(CoreFormula::MAX_DEPTH);
        let mut count = if horizon < samples.end {
            samples.ticks.partition_point(|tick| *tick <= horizon)
        } else {
            rows
        };

        // A line that was cut short would give its values with one more rounding.
        if self.compiled.has_lines {
            horizon = samples.ticks.get(count).copied().unwrap_or(samples.end);
            count = rows.min(count + 1);
        }

        let columns = samples.columns.iter();
        self.columns.clear();
        self.columns
            .extend(columns.map(|column| address(column.as_ptr())));
        self.clock += 1;

        let frame = &mut self.frame;
        frame.ticks = address(samples.ticks.as_ptr());
        frame.columns = address(self.columns.as_ptr());
        frame.rows = rows as i64;
        frame.count = count as i64;
        frame.begin = 2 * samples.origin;
        frame.end = 2 * horizon.min(samples.end) + 1;
        frame.ticks_per_unit = ticks_per_unit;
        frame.last_tick = samples.end;
        frame.next_tick = samples.next_tick;
        frame.stamp = self.clock;
    }

    fn select(&mut self, core: usize) {
        self.answers = &self.compiled.cores[core];
    }

    fn set(&mut self, argument: usize, value: f64) {
        // An argument that keeps its stamp spares every node that depends on it.
        if self.arguments[argument].value.to_bits() != value.to_bits() {
            self.clock += 1;
            self.arguments[argument] = Argument {
                value,
                stamp: self.clock,
            };
        }
    }

    fn holds(&mut self) -> Result<bool, Cancelled> {
        Ok(self.call(asked(self.answers.verdict.as_ref()).entry) > 0.0)
    }

    fn robustness(&mut self) -> Result<f64, Cancelled> {
        Ok(self.call(asked(self.answers.robustness.as_ref()).entry))
    }

    fn steps(&mut self, question: Question) -> Result<Vec<Step>, Cancelled> {
        let mut over_time = self.answers.over_time.iter();
        let compiled = asked(over_time.find(|each| each.answer.question == question));
        self.call(compiled.entry);

        let slot = self.slots[compiled.answer.node];
        let first = std::ptr::with_exposed_provenance::<u64>(slot.first as usize);
        let count = (slot.last - slot.first) as usize / size_of::<u64>();
        // SAFETY: the call has just written these words, in the workspace that `self` owns.
        let words = unsafe { std::slice::from_raw_parts(first, count) };
        Ok(steps_of(words, compiled.answer.shape, self.frame.end))
    }

    fn limit(&mut self, parameter: usize) -> Option<Limit> {
        let compiled = self.answers.limits[parameter].as_ref()?;
        let solved = compiled.answer.solved?;
        let number = self.call(compiled.entry);

        let bits = number.to_bits() as i64;
        Some(solved.limit(number, bits, self.frame.ticks_per_unit))
    }
}
