//! One thread's monitor: the memory that compiled kernels work in, and the calls to them.
#![allow(unsafe_code)]

use pulp::Arch;

use super::compiled::{Answers, Compiled, CompiledAnswer, Entry};
use super::prebuilt::{Cutoff, Inputs, Outcome, Piece, Pieces, Scratch};
use super::workspace::Workspace;
use crate::base::context::Cancelled;
use crate::engine::kernels::{Argument, Frame, PIECE, SCRATCH, SEGMENT, Slot};
use crate::engine::monitor::{Limit, Monitor, Question, Step};
use crate::engine::plan::{Id, Shape};
use crate::logic::{CoreFormula, Samples, ticks};

/// The most bytes that are set aside before the kernels have asked for any.
const MAX_FIRST_WORKSPACE: usize = 1 << 30;

fn asked(answer: Option<&CompiledAnswer>) -> &CompiledAnswer {
    answer.expect("a monitor is asked only what it was compiled for")
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// Reads the pieces of a signal whose positions stop at `end`.
fn steps_of(words: &[i64], shape: Shape, end: i64) -> Vec<Step> {
    let bytes = match shape {
        Shape::Held => PIECE,
        Shape::Linear => SEGMENT,
    };
    let pieces = words.chunks_exact(bytes as usize / size_of::<i64>());
    let steps = pieces.map(|piece| Step {
        start: piece[0],
        value: f64::from_bits(piece[1] as u64),
        end_value: f64::from_bits(piece[piece.len() - 1] as u64),
    });
    let mut steps: Vec<Step> = steps.collect();

    // Nothing tells where the last step ends, so it must be level.
    if let Some(last) = steps.last().copied().filter(|it| it.value != it.end_value) {
        steps.pop_if(|last| last.start == end - 1);
        steps.push(Step::level(end - 1, last.end_value));
    }
    steps
}

/// All that a kernel reads.
#[repr(C)]
struct Loaded<'a> {
    frame: Frame,
    compiled: &'a Compiled,
    arch: Arch,
    ticks: &'a [i64],
    columns: Vec<&'a [f64]>,
    /// Those of the columns, for the frame.
    addresses: Vec<u64>,
    arguments: Vec<Argument>,
    slots: Vec<Slot>,
}

impl Inputs for Loaded<'_> {
    #[inline]
    fn frame(&self) -> &Frame {
        &self.frame
    }

    #[inline]
    fn arch(&self) -> Arch {
        self.arch
    }

    #[inline]
    fn ticks(&self) -> &[i64] {
        self.ticks
    }

    #[inline]
    fn column(&self, input: usize) -> &[f64] {
        self.columns[input]
    }

    #[inline]
    fn argument(&self, index: usize) -> f64 {
        self.arguments[index].value
    }

    #[inline]
    fn signal(&self, node: Id) -> &[Piece] {
        self.words(node, size_of::<Piece>()).as_chunks().0
    }

    #[inline]
    fn compute(&self, term: usize, first_row: usize, out: &mut [f64]) {
        let end = first_row + out.len();
        assert!(
            end <= self.ticks.len(),
            "a term is read at rows of the trace"
        );
        // SAFETY: `load` checked that each column has these rows, and `out` has room for their values.
        unsafe { self.compiled.terms[term](&self.frame, first_row, end, out.as_mut_ptr()) };
    }
}

impl Loaded<'_> {
    /// The pieces of a node that has run, and some bytes of the empty one after them.
    #[inline]
    fn words(&self, node: Id, bytes_of_last: usize) -> &[i64] {
        let slot = &self.slots[node];
        assert!(slot.first != 0, "a node runs before it is read");
        let first = std::ptr::with_exposed_provenance(slot.first as usize);
        let bytes = (slot.last - slot.first) as usize + bytes_of_last;
        // SAFETY: the node's kernel wrote these words in memory that the instance owns, and only that
        // kernel writes or frees them. No node is its own input.
        unsafe { std::slice::from_raw_parts(first, bytes / size_of::<i64>()) }
    }
}

/// It starts with the frame, so generated code passes on its address as that of the whole.
#[repr(C)]
pub struct Instance<'a> {
    loaded: Loaded<'a>,
    /// Those about the core that is selected.
    answers: &'a Answers,
    /// Prebuilt kernels write to these two, and generated ones to the workspace.
    pieces: Vec<Pieces>,
    scratch: Scratch,
    workspace: Workspace,
    /// Rises with each change of the trace or of an argument.
    clock: i64,
    /// When the ends or the tick of the trace last changed, and the same for each node's result.
    span_stamp: i64,
    span_stamps: Vec<i64>,
}

/// What an entry point calls for a node that has a task.
pub extern "C" fn run_task(instance: &mut Instance, node: Id) -> u64 {
    let loaded = &mut instance.loaded;
    let task = loaded.compiled.tasks[node].as_ref();
    let task = task.expect("other nodes have generated kernels");
    // Traces often share their clock, and about half the nodes of a small formula read no sample.
    if task.needs_only_span
        && std::mem::replace(&mut instance.span_stamps[node], instance.span_stamp)
            == instance.span_stamp
    {
        return 0;
    }

    let out = &mut instance.pieces[node];
    match task.run(loaded, &mut instance.scratch, out) {
        Outcome::Number(value) => loaded.slots[node].value = value,
        Outcome::Signal(written) => {
            let pieces = out.spanning(written, loaded.frame.begin..loaded.frame.end);
            let slot = &mut loaded.slots[node];
            slot.first = address(pieces.as_ptr());
            slot.last = slot.first + (pieces.len() as u64 - 1) * PIECE as u64;
        }
    }
    0
}

impl<'a> Instance<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        let nodes = compiled.tasks.len();
        Self {
            loaded: Loaded {
                frame: Frame::default(),
                compiled,
                arch: Arch::new(),
                ticks: &[],
                columns: Vec::new(),
                addresses: Vec::new(),
                arguments: vec![Argument::default(); compiled.arguments],
                slots: vec![Slot::default(); nodes],
            },
            answers: &compiled.cores[0],
            pieces: (0..nodes).map(|_| Pieces::default()).collect(),
            scratch: Scratch::default(),
            workspace: Workspace::default(),
            clock: 0,
            span_stamp: 0,
            span_stamps: vec![0; nodes],
        }
    }

    /// The robustness, or the verdict as `±inf`. With a cutoff, which only prebuilt kernels heed, it is
    /// some value that passes the cutoff just if that would.
    pub fn value(&mut self, question: Question, cutoff: Option<Cutoff>) -> f64 {
        let answer = match question {
            Question::Verdict => &self.answers.verdict,
            _ => &self.answers.robustness,
        };

        // What a node has kept may be from under another cutoff.
        self.clock += 1;
        self.loaded.frame.stamp = self.clock;
        self.scratch.cutoff = cutoff;
        let value = self.call(asked(answer.as_ref()).entry);
        self.scratch.cutoff = None;
        value
    }

    /// Starts again with room for some bytes of pieces.
    #[cold]
    fn allocate(&mut self, bytes: usize) {
        let rows = self.loaded.frame.count as usize;
        let memory = self.workspace.renew(SCRATCH as usize + bytes, rows);
        // The slots point into the memory that has just been freed.
        self.loaded.slots.fill(Slot::default());
        self.span_stamps.fill(0);

        self.loaded.frame.scratch = memory.start;
        self.loaded.frame.free = memory.start + SCRATCH as u64;
        self.loaded.frame.limit = memory.end;
    }

    /// Runs an entry point, in a larger workspace for as long as it asks for one.
    fn call(&mut self, entry: Entry) -> f64 {
        let rows = self.loaded.frame.count as usize;
        assert!(rows > 0, "a monitor is loaded before it is asked");
        let generated_nodes = self.loaded.compiled.generated_nodes;
        if generated_nodes > 0 && self.loaded.frame.scratch == 0 {
            // A piece for each row of each node is nearly always enough, or a few for lines.
            let per_row = if self.loaded.compiled.has_lines { 4 } else { 1 };
            let pieces = (rows + 8) * generated_nodes * per_row;
            self.allocate((pieces * PIECE as usize).min(MAX_FIRST_WORKSPACE));
        }

        loop {
            self.loaded.frame.arguments = address(self.loaded.arguments.as_ptr());
            self.loaded.frame.slots = address(self.loaded.slots.as_mut_ptr());
            // SAFETY: the frame points at live memory of the sizes that the plan needs: `load`
            // checked the samples, and the code itself checks each claim on the workspace.
            let bits = unsafe { entry(std::ptr::from_mut(self).cast()) };

            if self.loaded.frame.free <= self.loaded.frame.limit {
                return f64::from_bits(bits);
            }
            // `free` says only how far the call got, so doubling keeps the retries few.
            self.allocate(2 * (self.loaded.frame.free - self.loaded.frame.scratch) as usize);
        }
    }
}

impl<'a> Monitor<'a> for Instance<'a> {
    fn load(&mut self, samples: &Samples<'a>) {
        // Generated code checks no index, so these two checks are what make it safe to call.
        let rows = samples.ticks.len();
        let are_approached = &self.loaded.compiled.are_approached;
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
        let reach = ticks(self.loaded.compiled.horizon * (1.0 + 1e-9), ticks_per_unit);
        let mut horizon = samples.origin + reach + i64::from(CoreFormula::MAX_DEPTH);
        let mut count = if horizon < samples.end {
            samples.ticks.partition_point(|tick| *tick <= horizon)
        } else {
            rows
        };

        // A line that was cut short would give its values with one more rounding.
        if self.loaded.compiled.has_lines {
            horizon = samples.ticks.get(count).copied().unwrap_or(samples.end);
            count = rows.min(count + 1);
        }

        let loaded = &mut self.loaded;
        loaded.ticks = &samples.ticks[..count];
        loaded.columns.clear();
        loaded.addresses.clear();
        for column in &samples.columns {
            loaded.columns.push(column);
            loaded.addresses.push(address(column.as_ptr()));
        }
        self.scratch.fit(count);
        self.clock += 1;

        let frame = &mut loaded.frame;
        frame.ticks = address(samples.ticks.as_ptr());
        frame.columns = address(loaded.addresses.as_ptr());
        frame.rows = rows as i64;
        frame.count = count as i64;
        let span = (
            2 * samples.origin,
            2 * horizon.min(samples.end) + 1,
            ticks_per_unit,
        );
        if span != (frame.begin, frame.end, frame.ticks_per_unit) {
            (frame.begin, frame.end, frame.ticks_per_unit) = span;
            self.span_stamp = self.clock;
        }
        frame.last_tick = samples.end;
        frame.next_tick = samples.next_tick;
        frame.stamp = self.clock;
    }

    fn select(&mut self, core: usize) {
        self.answers = &self.loaded.compiled.cores[core];
    }

    fn set(&mut self, argument: usize, value: f64) {
        // An argument that keeps its stamp spares every node that depends on it.
        if self.loaded.arguments[argument].value.to_bits() != value.to_bits() {
            self.clock += 1;
            self.loaded.arguments[argument] = Argument {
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

        let words = self.loaded.words(compiled.answer.node, 0);
        Ok(steps_of(
            words,
            compiled.answer.shape,
            self.loaded.frame.end,
        ))
    }

    fn limit(&mut self, parameter: usize) -> Option<Limit> {
        let compiled = self.answers.limits[parameter].as_ref()?;
        let solved = compiled.answer.solved?;
        let number = self.call(compiled.entry);

        let bits = number.to_bits() as i64;
        Some(solved.limit(number, bits, self.loaded.frame.ticks_per_unit))
    }
}
