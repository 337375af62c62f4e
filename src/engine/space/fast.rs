//! A spatial operator over time, by whichever lattice suits its operands' signals.
//!
//! Places that change at the same moments are packed into blocks: 128 verdicts to a word, or 16 margins
//! to a few vectors. Where each place has moments of its own, blocks would be mostly repeats, and where
//! margins slope they would miss the crossings. Whole signals are then merged instead.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::curve::Curve;
use super::lattice::{Block, Margins, Verdicts};
use super::operation::{Operation, Signal};
use super::solver::{Solver, Task};
use crate::base::context::{Cancelled, Context};
use crate::engine::monitor::{Question, Step};

/// Blocks are used until there are this many of them for each step of an average signal.
const MAX_BLOCKS_PER_STEP: usize = 2;

type Answers = Result<Vec<Vec<Step>>, Cancelled>;

/// One thread's memory. Each solver is made when it is first needed.
#[derive(Default)]
pub struct Solvers {
    verdicts: Option<Solver<Verdicts>>,
    margins: Option<Solver<Margins>>,
}

/// A task on operands whose values change only at some moments.
struct InBlocks<'a, B> {
    context: &'a Context,
    task: &'a Task<'a>,
    sides: &'a [Vec<Signal>],
    moments: &'a [i64],
    solver: &'a mut Solver<B>,
}

impl Solvers {
    /// The signal at each target. Each of the `sides` has a signal for each place of the support.
    pub fn apply(
        &mut self,
        context: &Context,
        task: &Task,
        question: Question,
        sides: &[Vec<Signal>],
    ) -> Answers {
        let mut signals = match question {
            Question::Verdict | Question::VerdictOverTime => {
                apply(context, task, sides, &mut self.verdicts)?
            }
            _ => apply(context, task, sides, &mut self.margins)?,
        };

        for steps in &mut signals {
            start_at(steps, task.operation.begin);
        }
        Ok(signals)
    }
}

/// Gives a signal some value before the positions that were asked about.
fn start_at(steps: &mut Vec<Step>, begin: i64) {
    let first = steps[0];
    if first.value == first.end_value {
        steps[0].start = begin;
    } else if first.start > begin {
        steps.insert(0, Step::level(begin, first.value));
    }
}

fn apply<B: Block>(
    context: &Context,
    task: &Task,
    sides: &[Vec<Signal>],
    solver: &mut Option<Solver<B>>,
) -> Answers {
    let Operation {
        graph, positions, ..
    } = task.operation;
    let signals: Vec<&[Step]> = sides
        .iter()
        .flatten()
        .map(|it| during(it, positions))
        .collect();
    let Some(moments) = shared_moments(&signals, positions.start, B::MOMENTS) else {
        return as_curves(context, task, sides);
    };

    solver.take_if(|solver| solver.len() != graph.len());
    Arch::new().dispatch(InBlocks {
        context,
        task,
        sides,
        moments: &moments,
        solver: solver.get_or_insert_with(|| Solver::new(graph.len())),
    })
}

/// The steps that hold at some positions.
fn during<'a>(steps: &'a [Step], positions: &Range<i64>) -> &'a [Step] {
    let first = steps.partition_point(|step| step.start <= positions.start) - 1;
    &steps[first..steps.partition_point(|step| step.start < positions.end)]
}

/// The positions at which any signal changes, from the first on. `None` if blocks would not do.
fn shared_moments(signals: &[&[Step]], first: i64, per_block: usize) -> Option<Vec<i64>> {
    let steps: usize = signals.iter().map(|signal| signal.len()).sum();
    let limit = steps.div_ceil(signals.len()) * MAX_BLOCKS_PER_STEP * per_block;

    let mut moments = vec![first];
    let mut new = Vec::new();
    for signal in signals {
        let mut known = 0;
        for (index, step) in signal.iter().enumerate() {
            if step.value != step.end_value {
                return None;
            }
            while moments
                .get(known)
                .is_some_and(|moment| *moment < step.start)
            {
                known += 1;
            }
            if index > 0 && moments.get(known) != Some(&step.start) {
                new.push(step.start);
            }
        }

        if !new.is_empty() {
            // This sort finds the two runs, and merges them.
            moments.append(&mut new);
            moments.sort();
        }
        if moments.len() > limit {
            return None;
        }
    }
    Some(moments)
}

fn as_curves(context: &Context, task: &Task, sides: &[Vec<Signal>]) -> Answers {
    let Operation {
        graph, positions, ..
    } = task.operation;
    let mut solver = Solver::new(graph.len());
    for (side, signals) in sides.iter().enumerate() {
        for (place, signal) in task.support.iter().zip(signals) {
            solver.set(task, side, *place, Curve::new(signal, positions));
        }
    }

    solver.solve(context, task)?;
    Ok(solver
        .answers
        .iter()
        .map(|it| it.steps(positions))
        .collect())
}

// All that this calls is inlined, so that it is compiled for the widest vectors that the machine has.
impl<B: Block> WithSimd for InBlocks<'_, B> {
    type Output = Answers;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Answers {
        let Self { task, solver, .. } = self;
        let Operation {
            targets, positions, ..
        } = task.operation;

        let mut unread: Vec<Vec<&[Step]>> = Vec::new();
        for signals in self.sides {
            unread.push(signals.iter().map(|it| during(it, positions)).collect());
        }
        let mut answers = vec![Vec::new(); targets.len()];

        for moments in self.moments.chunks(B::MOMENTS) {
            for (side, signals) in unread.iter_mut().enumerate() {
                for (place, steps) in task.support.iter().zip(signals) {
                    solver.set(task, side, *place, read(steps, moments));
                }
            }

            solver.solve(self.context, task)?;
            for (steps, block) in answers.iter_mut().zip(&solver.answers) {
                write(steps, block, moments);
            }
        }
        Ok(answers)
    }
}

/// A signal's values at some moments. The steps that are over by the last of them are dropped.
#[inline(always)]
fn read<B: Block>(steps: &mut &[Step], moments: &[i64]) -> B {
    let all = *steps;
    let last = moments[moments.len() - 1];
    if all.get(1).is_none_or(|next| next.start > last) {
        return B::constant(all[0].value);
    }

    // Every step starts at one of the moments, so at most one is passed at each.
    let mut index = 0;
    let block = B::from_fn(moments.len(), |moment| {
        index += usize::from(
            all.get(index + 1)
                .is_some_and(|next| next.start <= moments[moment]),
        );
        all[index].value
    });
    *steps = &all[index..];
    block
}

#[inline(always)]
fn write<B: Block>(steps: &mut Vec<Step>, block: &B, moments: &[i64]) {
    let mut latest = steps.last().map_or(f64::NAN, |step| step.value);
    if block.is_all(latest) {
        return;
    }

    for (moment, start) in moments.iter().enumerate() {
        let value = block.get(moment);
        if value != latest {
            steps.push(Step::level(*start, value));
            latest = value;
        }
    }
}
