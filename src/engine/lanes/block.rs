//! One thread's block of traces on one clock, and what a search can ask of it.

use super::ahead::Ahead;
use super::arrays::{Arrays, Goal};
use super::bisection::Bisection;
use super::brackets::Brackets;
use super::levels::Levels;
use super::loops::Inputs;
use super::members::Members;
use super::prepared::Lanes;
use super::row::{Aligned, Integer, LANES, Row, each};
use super::values::{Member, Values};
use super::windows::Clock;
use super::words::{group_len, transpose};
use crate::base::simd::vectorized;
use crate::engine::search::Known;
use crate::logic::Samples;

/// The most rows of all of a block's arrays together, which bounds its memory.
const MAX_CELLS: usize = 1 << 18;

/// Like an `Oracle`, for `LANES` traces at once. `points` has a row of ranks for each axis, and `core`
/// is the number of one of those that the lanes were made for. Lanes with no trace give any answer.
pub trait Block<'a>: Send {
    /// Turns to some traces on its clock. `next` are those that will follow.
    fn load(&mut self, traces: Members<'_, 'a>, next: Members<'_, 'a>);

    fn holds(&mut self, core: usize, points: &[Row<i32>]) -> Row<bool>;

    /// Lowers each trace's rank on one axis as far as it holds. A trace that does not hold to begin with
    /// keeps its rank, and gives false unless it was said to hold.
    fn tighten(
        &mut self,
        core: usize,
        points: &mut [Row<i32>],
        axis: usize,
        known: Known,
    ) -> Row<bool>;
}

/// A block for traces with the clock of this one, if that suits.
pub fn on_clock_of<'a>(lanes: &'a Lanes, samples: &Samples) -> Option<Box<dyn Block<'a> + 'a>> {
    let rows = Clock::rows_read(samples, lanes.horizon);
    if rows > lanes.max_rows() || rows * lanes.arrays() > MAX_CELLS {
        return None;
    }

    let clock = Clock::new(samples, rows, &lanes.leaves.bounds, i32::HALF)?;
    if clock.step.is_none() && lanes.needs_even_clock() {
        return None;
    }

    if clock.end() < i16::HALF.into() && lanes.max_rank < i16::MAX as usize {
        Some(Box::new(BlockOf::<i16>::new(lanes, clock)))
    } else if lanes.max_rank < i32::HALF as usize {
        Some(Box::new(BlockOf::<i32>::new(lanes, clock)))
    } else {
        None
    }
}

/// The list that solves for a core's thresholds, while its bounds are at some ranks.
struct Solver<T> {
    point: Vec<i32>,
    levels: Levels<T>,
}

/// A block whose ranks and positions are of one type.
struct BlockOf<'a, T> {
    lanes: &'a Lanes,
    clock: Clock,
    values: Values<'a>,
    brackets: Brackets,
    /// For each atom, its ranks: the words of one group after another, and the same in rows.
    words: Vec<Aligned<u64>>,
    ranks: Vec<Aligned<T>>,
    /// For each core.
    arrays: Vec<Arrays<'a, T>>,
    solvers: Vec<Option<Solver<T>>>,
    ahead: Ahead,
}

impl<'a, T: Integer> BlockOf<'a, T> {
    fn new(lanes: &'a Lanes, clock: Clock) -> Self {
        let rows = clock.rows();
        let atoms = lanes.leaves.atoms.iter();
        let cores = lanes.cores.iter();
        let arrays = cores.map(|core| Arrays::new(&core.circuit, &core.schedule, &clock));
        let arrays = arrays.collect();

        Self {
            lanes,
            clock,
            values: Values::new(&lanes.leaves.terms, rows),
            brackets: Brackets::new(rows),
            words: atoms
                .clone()
                .map(|_| Aligned::zeros(rows * LANES / group_len::<T>()))
                .collect(),
            ranks: atoms.map(|_| Aligned::zeros(rows * LANES)).collect(),
            arrays,
            solvers: lanes.cores.iter().map(|_| None).collect(),
            ahead: Ahead::default(),
        }
    }

    #[inline(always)]
    fn rank_samples(&mut self, traces: Members) {
        let rows = self.clock.rows();
        for lane in 0..traces.count.next_multiple_of(group_len::<T>()) {
            // The last trace fills up its group.
            let member = Member {
                columns: traces.of(lane.min(traces.count - 1)),
                samples: rows,
            };
            self.values.compute(&self.lanes.steps, member);

            for (atom, words) in self.lanes.leaves.atoms.iter().zip(&mut self.words) {
                self.ahead.fetch();
                let words = &mut words[lane / group_len::<T>() * rows..][..rows];
                atom.ranks::<T>(member, &mut self.values, &mut self.brackets, words);
            }
        }

        for (words, ranks) in self.words.iter().zip(&mut self.ranks) {
            self.ahead.fetch();
            transpose(words, ranks);
        }
    }

    /// Each trace's least rank on an axis, if one pass can find it.
    fn solve(&mut self, core: usize, points: &[Row<i32>], axis: usize) -> Option<Row<T>> {
        let prepared = &self.lanes.cores[core];
        let time_axes = &prepared.time_axes;
        let are_alike = time_axes
            .iter()
            .all(|time| points[*time] == [points[*time][0]; LANES]);
        if !are_alike || time_axes.contains(&axis) {
            return None;
        }

        // A list takes longer to make than a block to bisect, so only the first is made.
        let solver = self.solvers[core].get_or_insert_with(|| {
            let point = Vec::from_iter(points.iter().map(|ranks| ranks[0]));
            let levels = Levels::new(&prepared.formula, &self.clock, &point);
            Solver { point, levels }
        });
        if time_axes
            .iter()
            .any(|time| points[*time][0] != solver.point[*time])
        {
            return None;
        }

        let atoms = &self.lanes.leaves.atoms;
        Some(vectorized(
            #[inline(always)]
            || {
                solver
                    .levels
                    .least(atoms, &self.ranks, points, axis, &mut self.ahead)
            },
        ))
    }

    /// As `Arrays::run`, whose loops are many and so are compiled only here.
    #[inline(never)]
    fn run(&mut self, core: usize, points: &[Row<i32>], goal: Goal) -> Row<i32> {
        let inputs = Inputs {
            clock: &self.clock,
            atoms: &self.lanes.leaves.atoms,
            ranks: &self.ranks,
        };
        vectorized(
            #[inline(always)]
            || self.arrays[core].run(&inputs, points, goal, &mut self.ahead),
        )
    }
}

impl<'a, T: Integer> Block<'a> for BlockOf<'a, T> {
    fn load(&mut self, traces: Members<'_, 'a>, next: Members<'_, 'a>) {
        self.ahead.expect(next, self.clock.rows());
        for arrays in &mut self.arrays {
            arrays.note_new_traces();
        }

        vectorized(
            #[inline(always)]
            || self.rank_samples(traces),
        );
    }

    fn holds(&mut self, core: usize, points: &[Row<i32>]) -> Row<bool> {
        self.run(core, points, Goal::Verdicts).map(|mask| mask != 0)
    }

    fn tighten(
        &mut self,
        core: usize,
        points: &mut [Row<i32>],
        axis: usize,
        known: Known,
    ) -> Row<bool> {
        let own = points[axis];
        let least = match self.solve(core, points, axis) {
            // A rank may lie beyond either end of its grid.
            Some(least) => each(|lane| least[lane].into().max(0)),
            None if self.arrays[core].can_look_up(axis) => self.run(core, points, Goal::LookUp),
            None => {
                let ends = own.map(|rank| rank + i32::from(known == Known::Nothing));
                let mut bisection = Bisection::new(axis, own, ends);
                self.run(core, points, Goal::Bisect(&mut bisection))
            }
        };

        points[axis] = each(|lane| least[lane].min(own[lane]));
        each(|lane| least[lane] <= own[lane])
    }
}
