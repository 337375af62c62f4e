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
//! Signals often change at the same times, and a stage that reads both then has one piece and not two.
//! So each stage has a set of *causes*, such as the caller's rows or the crossings of two lines, and
//! a cause counts once however many of its operands share it.
//!
//! The rate does not bound how long a signal may be silent, while other rows pile up. And each operator
//! on lines may double their pieces, though not again and again, since the same lines can cross only so
//! often. Such a stream gets room for a long wait and for one doubling, and checks its rings.

use std::collections::{BTreeSet, HashMap};

use super::stage::{Computation, Following, Stage, Stages, Work};
use crate::engine::export::sampled::{KEPT_WORDS, Source, Step};
use crate::engine::operators::linear::max_spans;
use crate::engine::plan::Shape;
use crate::engine::stream::inputs::{Atom, Supply};
use crate::engine::stream::sizer::Sizer;
use crate::engine::stream::state::State;
use crate::ir::{Float, Int, Sense, WORD};
use crate::logic::Term;

/// The room for what a mean keeps of each row, rounded up to a power of two.
pub const KEPT_BYTES: i64 = (KEPT_WORDS as u64 * WORD as u64).next_power_of_two() as i64;

/// The rows that a ring needs if it is read as soon as it is written: the new one, and two before.
const ROWS_IN_PASSING: usize = 3;

/// Indices into `Capacity::sizes`.
type Causes = BTreeSet<usize>;

/// The cause that is the caller's rows.
const ROWS: usize = 0;

#[derive(Clone, Copy)]
pub struct Room<'a> {
    /// The most pieces of a stage that can matter at once.
    pub pieces: Float<'a>,
    /// Those that its ring holds.
    pub ring: Float<'a>,
}

pub struct Capacity<'s, 'a> {
    stages: &'s [Stage<'s>],
    /// The most rows of the caller that a stage keeps anything of.
    samples: Float<'a>,
    window: Float<'a>,
    /// How many such windows those may lie in.
    windows: f64,
    /// How many of those rows may lie outside the windows, and be far apart, if some term is linear.
    long_steps: Option<f64>,
    /// The most pieces that each cause starts.
    sizes: Vec<Float<'a>>,
    /// The cause that is the rows of a stage as they leave a moving window of some width.
    departures: HashMap<(usize, &'s Term), usize>,
}

impl<'s, 'a> Capacity<'s, 'a> {
    /// No more than `max_samples` lie within a `window` of ticks, and `waited` rows may come while
    /// the stream waits for a sample.
    pub fn new(
        stream: &State,
        stages: &'s Stages<'s>,
        max_samples: Int<'a>,
        window: Int<'a>,
        waited: Float<'a>,
    ) -> Self {
        let waits = &stream.waits;
        // A wait for a sample may have a whole window on either side of it.
        let windows = (1 + waits.late_rows) as f64;
        // The samples of each window, the one before it, and the one that is arriving.
        let mut samples = (max_samples + 2).to_float() * windows;

        // A stage that reads a line may wait for one more sample.
        let waiting = stages.list.iter().filter(|it| waits_a_row(&it.work));
        let waiting = waiting.count() as f64;
        if stream.overflow().is_some() {
            samples = samples + waiting + waited;
        }
        Self {
            stages: &stages.list,
            samples,
            window: window.to_float(),
            windows,
            long_steps: waits.has_lines.then_some(waiting + 1.0),
            sizes: vec![samples],
            departures: HashMap::new(),
        }
    }

    /// The room of each stage.
    pub fn rooms(mut self, sizer: &mut Sizer<'a>) -> Vec<Room<'a>> {
        let code = sizer.code;
        let mut causes: Vec<Causes> = Vec::new();
        let mut bursts: Vec<f64> = Vec::new();
        let mut rooms = Vec::new();

        for (index, stage) in self.stages.iter().enumerate() {
            let read = stage.readers.iter().flat_map(|it| &causes[it.source]);
            let read = read.copied().collect();
            let burst = stage.readers.iter().map(|it| bursts[it.source]).sum();
            bursts.push(rows_in_one_step(stage, burst));

            let spare = spare_pieces(&stage.work) as f64;
            let own = self.causes(stage, read, burst, sizer);
            let own = self.with(own, code.float(spare));
            let pieces = self.count(&own);
            causes.push(own);

            let is_operator = matches!(stage.work, Work::Apply(_) | Work::SlopingUntil(..));
            let ring = match pieces_of_each_row(&stage.work) {
                Some(each) if self.is_read_at_once(index) => {
                    code.float((each * ROWS_IN_PASSING) as f64 + spare)
                }
                _ if is_operator && stage.ring.shape == Shape::Linear => pieces * 2.0,
                _ => pieces,
            };
            rooms.push(Room { pieces, ring });
        }
        rooms
    }

    /// Whether no reader of a stage has another operand to wait for.
    fn is_read_at_once(&self, index: usize) -> bool {
        let stages = self.stages.iter();
        let readers = stages.filter(|stage| stage.readers.iter().any(|it| it.source == index));
        let mut operands = readers.flat_map(|stage| &stage.readers).peekable();

        // One that no stage reads is the subject, whose verdict may wait for its robustness.
        operands.peek().is_some()
            && operands.all(|it| pieces_of_each_row(&self.stages[it.source].work).is_some())
    }

    fn count(&self, causes: &Causes) -> Float<'a> {
        let none = self.samples.code().float(0.0);
        causes
            .iter()
            .fold(none, |sum, cause| sum + self.sizes[*cause])
    }

    /// Some causes, and a new one that starts so many pieces.
    fn with(&mut self, mut causes: Causes, pieces: Float<'a>) -> Causes {
        causes.insert(self.sizes.len());
        self.sizes.push(pieces);
        causes
    }

    /// A cause that is like no other.
    fn only(&mut self, pieces: Float<'a>) -> Causes {
        self.with(Causes::new(), pieces)
    }

    /// Those of a stage whose operands have some, and up to `burst` rows in one step of the caller's.
    fn causes(
        &mut self,
        stage: &'s Stage,
        read: Causes,
        burst: f64,
        sizer: &mut Sizer<'a>,
    ) -> Causes {
        let samples = self.samples;
        let count = self.count(&read);
        match &stage.work {
            Work::Read(Source::Constant(_), _) => self.only(sizer.code.float(1.0)),
            // A gap may also start between two rows.
            Work::Read(source, _) if source.reads_max_gap() => self.with([ROWS].into(), samples),
            Work::Read(..) => [ROWS].into(),
            Work::Follow(following) => match following.step {
                Step::Pointwise(_) => read,
                // Two lines may cross once between rows.
                Step::Better(..) | Step::Magnitude(_) => self.with(read, count),
                Step::Oldest(width) | Step::BestRow(_, width) => {
                    self.with_departures(read, stage.readers[0].source, width)
                }
                _ => {
                    let rows = self.followed(following, stage.ring.shape, count, burst, sizer);
                    self.only(rows)
                }
            },
            Work::Compute(computation) => self.computed(computation, read),

            // These can change wherever a sample has settled them.
            Work::LookAhead(..) | Work::SlopingUntil(..) => self.only(count + samples),
            Work::Apply(_) if stage.ring.shape == Shape::Linear => self.only(count + samples),
            Work::Apply(applying) if applying.sight.is_none() => read,
            Work::Constant(_) | Work::Apply(_) | Work::Since(..) => self.only(count),
        }
    }

    /// The causes of a stage's rows, and of the same rows a width later.
    fn with_departures(&mut self, mut read: Causes, operand: usize, width: &'s Term) -> Causes {
        let count = self.count(&read);
        let cause = self.departures.entry((operand, width)).or_insert_with(|| {
            self.sizes.push(count);
            self.sizes.len() - 1
        });
        read.insert(*cause);
        read
    }

    fn followed(
        &self,
        following: &Following,
        shape: Shape,
        read: Float<'a>,
        burst: f64,
        sizer: &mut Sizer<'a>,
    ) -> Float<'a> {
        let step = following.step;
        let at_rows = read * step.rows_per_row(shape) as f64;
        let (Some(added), Some(width)) = (step.rows_in_long_step(), following.length) else {
            return at_rows;
        };

        // It adds so many at most in a step, and in a width.
        let width = sizer.length(width.term).max(1).to_float();
        let widths = (self.window / width + 2.0) * self.windows;
        let steps = widths + self.long_steps.map_or(0.0, |steps| steps * burst);
        at_rows + steps.best(read, Sense::Min) * added as f64
    }

    fn computed(&mut self, computation: &Computation, read: Causes) -> Causes {
        let rows = match computation.atom.operands.from {
            Supply::Cells(_) => [ROWS].into(),
            Supply::Rings(_) if computation.follows_frontier => self.with(read, self.samples),
            Supply::Rings(_) => read,
        };

        match pieces_of_atom(computation) {
            1 => rows,
            each => self.only(self.count(&rows) * each as f64),
        }
    }
}

/// The most pieces that an atom writes for each row that it reads.
fn pieces_of_atom(computation: &Computation) -> usize {
    // A row of a line has an instant, and before that a stretch in which lines may cross.
    match computation.atom.atom {
        Atom::Condition(_) => 1,
        Atom::Crossings(..) => 2,
        Atom::Lines(_) => 1 + max_spans(computation.lines.len()) as usize,
    }
}

/// The most pieces that a stage writes for each of the caller's rows, if it reads only that row and
/// is then settled up to it.
fn pieces_of_each_row(work: &Work) -> Option<usize> {
    match work {
        Work::Read(Source::Column(_) | Source::Lateness(_), _) => Some(1),
        Work::Compute(computation)
            if matches!(computation.atom.operands.from, Supply::Cells(_)) =>
        {
            Some(pieces_of_atom(computation))
        }
        _ => None,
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
