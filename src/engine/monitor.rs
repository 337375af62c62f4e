//! What a search needs of an engine.

use std::ops::Range;
use std::sync::Arc;

use crate::base::context::Cancelled;
use crate::data::batch::{Batch, Fields, Spot};
use crate::logic::{Core, Samples, interpolate};

pub type Positions = Range<i64>;

/// All the arguments of a core at each rank of one axis.
pub type ArgumentsAt<'a> = &'a dyn Fn(usize) -> Vec<f64>;

/// A question that a monitor is built to answer. All but the last two are about time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Verdict,
    Robustness,
    /// The limit of a parameter, where one pass can find it.
    Limit(usize),
    VerdictOverTime,
    RobustnessOverTime,
}

impl Question {
    /// What a search over some parameters asks.
    pub fn of_search(parameters: usize) -> Vec<Self> {
        let limits = (0..parameters).map(Self::Limit);
        limits.chain([Self::Verdict]).collect()
    }

    pub fn is_over_time(self) -> bool {
        matches!(self, Self::VerdictOverTime | Self::RobustnessOverTime)
    }
}

/// A core, and what will be asked of it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub core: &'a Core,
    pub questions: &'a [Question],
}

/// A signal from a position until the next step's. The instant at tick t is position 2t, and the open
/// stretch after it is 2t + 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub start: i64,
    pub value: f64,
    /// What it reaches, in a straight line, at the tick of the next step. Only a robustness slopes,
    /// and never in its last step.
    pub end_value: f64,
}

impl Step {
    pub fn level(start: i64, value: f64) -> Self {
        Self {
            start,
            value,
            end_value: value,
        }
    }
}

/// The value of one of some steps at the tick of a position, or at its end that is nearer to that.
pub fn value_in(steps: &[Step], index: usize, position: i64) -> f64 {
    let step = steps[index];
    let end = steps.get(index + 1).unwrap_or(&step).start;
    let first_tick = step.start / 2;
    interpolate(
        step.value,
        step.end_value,
        position / 2 - first_tick,
        end / 2 - first_tick,
    )
}

/// The least value that a robustness over time takes, or approaches, at some positions of its trace.
pub fn least(steps: &[Step], positions: Range<i64>) -> f64 {
    let first = steps.partition_point(|step| step.start <= positions.start) - 1;
    let end = steps.partition_point(|step| step.start < positions.end);

    let values = (first..end)
        .flat_map(|index| [positions.start, positions.end].map(|at| value_in(steps, index, at)));
    values.fold(f64::INFINITY, f64::min)
}

/// The separate stretches of time on which a formula has some verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: usize,
    /// The position at which the first starts.
    pub first: Option<i64>,
}

impl Tally {
    /// Those within some positions of a verdict over time.
    pub fn of(steps: &[Step], positions: Range<i64>, verdict: bool) -> Self {
        if positions.is_empty() {
            return Self::default();
        }

        let first = steps.partition_point(|step| step.start <= positions.start) - 1;
        let at_once = Self::at((steps[first].value > 0.0) == verdict, positions.start);
        at_once.then(Self::after_first(steps, positions, verdict))
    }

    /// The same without one that has begun by the first position.
    pub fn after_first(steps: &[Step], positions: Range<i64>, verdict: bool) -> Self {
        let starts = steps.windows(2).map(|pair| {
            let turns = (pair[0].value > 0.0) != verdict && (pair[1].value > 0.0) == verdict;
            let start = pair[1].start;
            Self::at(
                turns && positions.start < start && start < positions.end,
                start,
            )
        });
        starts.fold(Self::default(), Self::then)
    }

    fn at(starts: bool, position: i64) -> Self {
        Self {
            count: starts.into(),
            first: starts.then_some(position),
        }
    }

    pub fn then(self, later: Self) -> Self {
        Self {
            count: self.count + later.count,
            first: self.first.or(later.first),
        }
    }
}

/// A robustness, or 0 if the rounding of a crossing has left it on the wrong side for its verdict.
pub fn on_side_of(holds: bool, robustness: f64) -> f64 {
    if holds == (robustness > 0.0) {
        robustness
    } else {
        0.0
    }
}

/// Where a formula stops holding as one parameter moves and the rest stay.
///
/// In an export's search, its numbers are values of the generated code.
#[derive(Clone, Copy, Debug)]
pub struct Limit<Float = f64, Int = i64> {
    pub turn: Turn<Float, Int>,
    pub precision: Precision,
}

/// How far a turn can be trusted, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Guess,
    /// It is right but for rounding, and may be wrong about the turn itself.
    Close,
    Exact,
}

#[derive(Clone, Copy, Debug)]
pub enum Turn<Float = f64, Int = i64> {
    /// The formula holds on the weak side of a threshold, and perhaps at it.
    Threshold { value: Float, inclusive: bool },
    /// A window of this many ticks or more sees what decides the formula.
    Reach { ticks: Int, ticks_per_unit: Float },
}

/// One thread's evaluator of a `Core`, on one trace at a time.
///
/// An engine whose single answer can take long holds a `Context`, and fails once that is cancelled.
pub trait Monitor<'a>: Send {
    fn load(&mut self, samples: &Samples<'a>);

    /// Says where the loaded trace lies among others. Only a spatial formula needs that.
    fn locate(&mut self, _fields: &'a Arc<Fields>, _spot: Spot) {}

    /// Turns to a trace of a batch in memory, and leaves its rows in `samples`.
    #[inline]
    fn visit(&mut self, batch: &'a Batch, trace: usize, samples: &mut Samples<'a>) {
        batch.view(trace, samples);
        self.load(samples);
        if let Some((fields, spot)) = batch.spot(trace) {
            self.locate(fields, spot);
        }
    }

    /// Turns to another of the cores that the program was made for. A new monitor is on the first.
    fn select(&mut self, core: usize);

    fn set(&mut self, argument: usize, value: f64);

    fn holds(&mut self) -> Result<bool, Cancelled>;

    fn robustness(&mut self) -> Result<f64, Cancelled>;

    /// The answer to a question over time, with `±inf` for a verdict. Neighbours may be equal.
    fn steps(&mut self, question: Question) -> Result<Vec<Step>, Cancelled>;

    /// Some positions, in parts whose steps fit in memory.
    fn parts(&self, within: Positions) -> Vec<Positions> {
        vec![within]
    }

    /// Steps that cover at least one of those parts.
    fn steps_within(
        &mut self,
        question: Question,
        _part: &Positions,
    ) -> Result<Vec<Step>, Cancelled> {
        self.steps(question)
    }

    /// The ticks from time 0 at which the formula turns from false to true, at the instant or just
    /// after it.
    fn onsets(&mut self) -> Result<Vec<i64>, Cancelled> {
        let steps = self.steps(Question::VerdictOverTime)?;
        let rises = steps
            .windows(2)
            .filter(|pair| pair[0].value < pair[1].value);
        Ok(rises
            .map(|pair| pair[1].start / 2 - steps[0].start / 2)
            .collect())
    }

    /// The stretches within some positions on which the verdict over time is this one.
    fn tally(&mut self, within: Range<i64>, verdict: bool) -> Result<Tally, Cancelled> {
        let steps = self.steps(Question::VerdictOverTime)?;
        Ok(Tally::of(&steps, within, verdict))
    }

    /// The limit of a parameter, if the engine can find it in one pass.
    fn limit(&mut self, _parameter: usize) -> Option<Limit> {
        None
    }

    /// The least rank below `end` that holds, or `end`, if the monitor has a search of its own.
    fn least_rank(
        &mut self,
        _arguments: ArgumentsAt,
        _end: usize,
    ) -> Result<Option<usize>, Cancelled> {
        Ok(None)
    }
}

/// A `Core` that an engine has made ready for some questions, or several on the same inputs.
pub trait Program: Sync {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a>;
}
