//! How many pieces each ring has room for.
//!
//! A piece is kept until the slowest stage has read it. That is no longer after the sample that caused
//! it than the formula looks ahead and back together, and the rate bounds the samples in that time.
//!
//! ```text
//! once[0, 1] p and F[0, 2] q, at a rate of 10
//!
//!     it looks back 1 and ahead 2, so at most 32 samples matter
//!     p and q may each have a piece for every one of them, and so may their windows
//!     the merge may have the pieces of both
//! ```
//!
//! The rate does not bound how long a signal may be silent, while other rows pile up. And each operator
//! on lines may double their pieces, though not again and again, since the same lines can cross only so
//! often. Such a stream gets room for a long wait and for one doubling, and checks its rings.

use super::inputs::{Atom, Supply};
use super::stage::{Computation, Following, Length, Stage, Work};
use super::state::State;
use crate::engine::export::sampled::{KEPT_WORDS, Source};
use crate::engine::operators::linear::max_spans;
use crate::engine::plan::Shape;
use crate::ir::{Float, Int, Sense, WORD};

/// The room for what a mean keeps of each row, rounded up to a power of two.
pub const KEPT_BYTES: i64 = (KEPT_WORDS as u64 * WORD as u64).next_power_of_two() as i64;

pub struct Capacity<'a> {
    /// The most rows of the caller that a stage keeps anything of.
    samples: Float<'a>,
    window: Float<'a>,
    /// How many such windows those may lie in.
    windows: f64,
    /// How many of those rows may lie outside the windows, and be far apart, if some term is linear.
    long_steps: Option<f64>,
}

impl<'a> Capacity<'a> {
    /// No more than `max_samples` lie within a `window` of ticks.
    pub fn new(stream: &State, max_samples: Int<'a>, window: Int<'a>, rate: Float<'a>) -> Self {
        let waits = &stream.waits;
        // A wait for a sample may have a whole window on either side of it.
        let windows = (1 + waits.late_rows) as f64;
        // The samples of each window, the one before it, and the one that is arriving.
        let mut samples = (max_samples + 2).to_float() * windows;

        // A stage that reads a line may wait for one more sample.
        let waiting = stream.stages.iter().filter(|it| waits_a_row(&it.work));
        let waiting = waiting.count() as f64;
        if stream.overflow().is_some() {
            samples = samples + waiting + waits.rows(stream.routine.cells, rate);
        }
        Self {
            samples,
            window: window.to_float(),
            windows,
            long_steps: waits.has_lines.then_some(waiting + 1.0),
        }
    }

    /// The room of each stage. `ticks` gives those of a length.
    pub fn pieces(
        &self,
        stream: &State,
        ticks: &mut dyn FnMut(Length) -> Int<'a>,
    ) -> Vec<Float<'a>> {
        let none = self.samples.code().float(0.0);
        let mut counts: Vec<Float> = Vec::new();
        let mut bursts: Vec<f64> = Vec::new();
        let mut rooms = Vec::new();

        for stage in &stream.stages {
            let read = stage.readers.iter().map(|reader| counts[reader.source]);
            let read = read.fold(none, |sum, count| sum + count);
            let burst = stage.readers.iter().map(|it| bursts[it.source]).sum();
            bursts.push(rows_in_one_step(stage, burst));

            let count = self.caused(stage, read, burst, ticks) + spare_pieces(&stage.work) as f64;
            counts.push(count);

            let is_operator = matches!(stage.work, Work::Apply(_) | Work::SlopingUntil(..));
            let may_double = is_operator && stage.ring.shape == Shape::Linear;
            rooms.push(if may_double { count * 2.0 } else { count });
        }
        rooms
    }

    /// The pieces of a stage that reads so many, and up to `burst` in one step of the caller's.
    fn caused(
        &self,
        stage: &Stage,
        read: Float<'a>,
        burst: f64,
        ticks: &mut dyn FnMut(Length) -> Int<'a>,
    ) -> Float<'a> {
        let samples = self.samples;
        match &stage.work {
            Work::Read(Source::Constant(_), _) => samples.code().float(1.0),
            // A gap may also start between two rows.
            Work::Read(source, _) if source.reads_max_gap() => samples * 2.0,
            Work::Read(..) => samples,
            Work::Follow(following) => {
                self.followed(following, stage.ring.shape, read, burst, ticks)
            }
            Work::Compute(computation) => self.computed(computation, read),

            // These can change wherever a sample has settled them.
            Work::LookAhead(..) | Work::SlopingUntil(..) => read + samples,
            Work::Apply(_) if stage.ring.shape == Shape::Linear => read + samples,
            Work::Constant(_) | Work::Apply(_) | Work::Since(..) => read,
        }
    }

    fn followed(
        &self,
        following: &Following,
        shape: Shape,
        read: Float<'a>,
        burst: f64,
        ticks: &mut dyn FnMut(Length) -> Int<'a>,
    ) -> Float<'a> {
        let step = following.step;
        let at_rows = read * step.rows_per_row(shape) as f64;
        let (Some(added), Some(width)) = (step.rows_in_long_step(), following.length) else {
            return at_rows;
        };

        // It adds so many at most in a step, and in a width.
        let width = ticks(width).max(1).to_float();
        let widths = (self.window / width + 2.0) * self.windows;
        let steps = widths + self.long_steps.map_or(0.0, |steps| steps * burst);
        at_rows + steps.best(read, Sense::Min) * added as f64
    }

    fn computed(&self, computation: &Computation, read: Float<'a>) -> Float<'a> {
        let rows = match computation.operands.from {
            Supply::Cells(_) => self.samples,
            Supply::Rings(_) if computation.follows_frontier => read + self.samples,
            Supply::Rings(_) => read,
        };

        // A row of a line has an instant, and before that a stretch in which lines may cross.
        let per_row = match computation.atom {
            Atom::Condition(_) => 1,
            Atom::Crossings(..) => 2,
            Atom::Lines(_) => 1 + max_spans(computation.lines.len()),
        };
        rows * per_row as f64
    }
}

/// The most rows of a term in one step of the caller's, if its operands have so many together.
fn rows_in_one_step(stage: &Stage, read: f64) -> f64 {
    match &stage.work {
        Work::Read(source, _) if source.reads_max_gap() => 2.0,
        Work::Follow(Following { step, .. }) => {
            let added = step.rows_in_long_step().unwrap_or(0);
            read * (step.rows_per_row(stage.ring.shape) + added) as f64
        }
        _ => 1.0,
    }
}

/// Whether a stage may be a row behind those that it reads.
fn waits_a_row(work: &Work) -> bool {
    match work {
        Work::Follow(_) => true,
        Work::Apply(applying) => applying
            .sight
            .is_some_and(|sight| sight.reach.interval().is_none()),
        _ => false,
    }
}

/// The pieces that a ring holds besides those that samples cause.
fn spare_pieces(work: &Work) -> i64 {
    // Any signal may have one at each end, and an operator may ask for more.
    let at_ends = match work {
        Work::Apply(applying) => applying.operator.extra_pieces().max(2),
        _ => 2,
    };
    // The others are the guard and the piece that is being read.
    at_ends + 2
}
