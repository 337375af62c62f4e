//! Passes that take a block of traces at a time, where `engine::lanes` can.

use rayon::prelude::*;

use super::{Ask, Engine, Job, first_error};
use crate::base::diagnostic::Result;
use crate::base::progress::Pass;
use crate::data::batch::Batch;
use crate::engine::lanes::{
    AskBlock, Block, Gathering, LANES, Lanes, MIN_RUN, Row, are_clocks_shared,
};
use crate::engine::search::{Known, NEVER, Probe, Ranking};
use crate::logic::Core;

/// Longer windows that overlap gain more by sharing their work.
const MAX_OVERLAPPING_ROWS: usize = 1000;

/// What is known of a trace's point, beside that it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// It has yet to be checked against the end of its trace.
    Unchecked,
    /// The trace shows that it holds, or has no point.
    Settled,
    Pending,
}

/// Where a trace's answer goes.
pub struct Found<'a> {
    pub point: &'a mut [usize],
    pub evidence: &'a mut Evidence,
}

/// The numbers of the cores that a projection's lanes are made for. It may need only the first ones.
const PLAIN: usize = 0;
const WHOLE: usize = 1;
const CUTS_APART: usize = 2;

/// All that is done to find a block's points, while its samples are at hand.
struct BlockSearch<'a> {
    job: &'a Job,
    sequence: &'a [usize],
    may_be_pending: bool,
    /// The axes that can move a cut.
    cutting_axes: Vec<usize>,
}

impl Job {
    /// Projects every trace. Blocks also check their points against the ends of their traces, and
    /// `alone` is given each trace that no block takes.
    pub fn project<'f>(
        &self,
        ranking: &Ranking,
        slots: impl IndexedParallelIterator<Item = (usize, Found<'f>)>,
        alone: impl Fn(&mut Probe, Found<'f>) -> Result<()> + Sync,
    ) -> Result<()> {
        if ranking.costs.is_some() || !self.may_use_lanes() {
            return self.for_each(slots, alone);
        }

        let search = BlockSearch {
            job: self,
            sequence: &ranking.sequence,
            may_be_pending: self.core.may_be_pending(true),
            cutting_axes: self.cutting_axes(),
        };
        let mut cores = vec![self.core.clone()];
        if search.may_be_pending {
            cores.push(self.core.showing(true));
        }
        if !search.cutting_axes.is_empty() {
            cores.push(self.core.with_cuts_apart());
        }

        self.for_each_block(
            &cores,
            slots,
            |block, slots| search.run(block, slots),
            alone,
        )
    }

    /// Sets each trace's word to its verdicts at up to 64 points, a bit for each. `alone` does that for a
    /// trace that no block takes.
    pub fn verdicts_at<'w>(
        &self,
        points: &[&[usize]],
        words: impl IndexedParallelIterator<Item = (usize, (usize, &'w mut u64))>,
        alone: impl Fn(&mut Probe, (usize, &'w mut u64)) -> Result<()> + Sync,
    ) -> Result<()> {
        if !self.may_use_lanes() {
            return self.for_each(words, alone);
        }

        let points = Vec::from_iter(points.iter().map(|point| in_every_lane(point)));
        let cores = std::slice::from_ref(&self.core);
        self.for_each_block(
            cores,
            words,
            |block, words| set_bits(block, &points, words),
            alone,
        )
    }

    pub(super) fn may_use_lanes(&self) -> bool {
        if self.engine != Engine::Native || !are_clocks_shared(&self.batch) {
            return false;
        }

        let traces = &self.batch.traces;
        traces.size(0) <= MAX_OVERLAPPING_ROWS || !traces.overlap_much(self.core.horizon())
    }

    /// Like `for_each`, but `together` is given the items of each block that some cores can run on.
    fn for_each_block<Item: Send>(
        &self,
        cores: &[Core],
        items: impl IndexedParallelIterator<Item = (usize, Item)>,
        together: impl Fn(&mut dyn Block, &mut [(usize, Item)]) + Sync,
        alone: impl Fn(&mut Probe, Item) -> Result<()> + Sync,
    ) -> Result<()> {
        let inputs =
            Vec::from_iter((0..self.core.inputs().len()).map(|input| self.batch.extent(input)));
        let Some(lanes) = Lanes::new(cores, &self.axes, &inputs, self.batch.len()) else {
            return self.for_each(items, alone);
        };

        let blocks = Blocks {
            job: self,
            lanes: &lanes,
            pass: self.context().progress().start(self.batch.len()),
            together: &together,
            alone: &alone,
        };
        if self.batch.is_in_memory() {
            return blocks.run(&self.batch, items);
        }
        self.batch.for_each_wave(items.collect(), |part, items| {
            blocks.run(part, items.into_par_iter().enumerate())
        })
    }
}

/// One pass over blocks.
struct Blocks<'a, Item> {
    job: &'a Job,
    lanes: &'a Lanes,
    pass: Pass<'a>,
    together: AskBlock<'a, Item>,
    alone: Ask<'a, Item, ()>,
}

impl<Item: Send> Blocks<'_, Item> {
    /// The items' traces are those of a batch in memory, or one that is long.
    fn run(
        &self,
        batch: &Batch,
        items: impl IndexedParallelIterator<Item = (usize, Item)>,
    ) -> Result<()> {
        if batch.long().is_some() {
            return first_error(self.job.answers(batch, self.pass, items, self.alone)?);
        }

        let gatherings = items.with_min_len(MIN_RUN).try_fold(
            || Box::new(Gathering::new(self.lanes, batch, self.pass, self.together)),
            |mut gathering, (trace, item)| gathering.push(trace, item).map(|()| gathering),
        );
        let others: Vec<Vec<(usize, Item)>> = gatherings
            .map(|it| it?.finish())
            .collect::<Result<_, _>>()?;
        if others.iter().all(Vec::is_empty) {
            return Ok(());
        }

        let others = others.into_par_iter().flatten();
        first_error(self.job.answers(batch, self.pass, others, self.alone)?)
    }
}

fn set_bits(
    block: &mut dyn Block,
    points: &[Vec<Row<i32>>],
    words: &mut [(usize, (usize, &mut u64))],
) {
    for (bit, points) in points.iter().enumerate() {
        for ((_, (_, word)), holds) in words.iter_mut().zip(block.holds(PLAIN, points)) {
            **word |= u64::from(holds) << bit;
        }
    }
}

fn in_every_lane(point: &[usize]) -> Vec<Row<i32>> {
    point.iter().map(|rank| [*rank as i32; LANES]).collect()
}

/// A row of ranks for each axis, and which traces have a point at all.
struct Points {
    ranks: Vec<Row<i32>>,
    are_found: Row<bool>,
}

impl BlockSearch<'_> {
    fn run(&self, block: &mut dyn Block, slots: &mut [(usize, Found)]) {
        let mut points = self.descend(block, PLAIN);

        // A window that wins only because the trace ends inside it measures nothing.
        let are_owing = self.owing(block, &points);
        if are_owing[..slots.len()].contains(&true) {
            let whole = self.descend(block, WHOLE);
            for lane in (0..LANES).filter(|lane| are_owing[*lane]) {
                points.are_found[lane] = whole.are_found[lane];
                for (ranks, whole) in points.ranks.iter_mut().zip(&whole.ranks) {
                    ranks[lane] = whole[lane];
                }
            }
        }

        let are_shown = if self.may_be_pending {
            block.holds(WHOLE, &points.ranks)
        } else {
            [true; LANES]
        };
        for (lane, (_, found)) in slots.iter_mut().enumerate() {
            let is_found = points.are_found[lane];
            for (rank, ranks) in found.point.iter_mut().zip(&points.ranks) {
                *rank = if is_found {
                    ranks[lane] as usize
                } else {
                    NEVER
                };
            }
            *found.evidence = if is_found && !are_shown[lane] {
                Evidence::Pending
            } else {
                Evidence::Settled
            };
        }
    }

    /// As `search::lex` does for one trace.
    fn descend(&self, block: &mut dyn Block, core: usize) -> Points {
        let weakest = self
            .job
            .axes
            .iter()
            .map(|axis| [axis.weakest() as i32; LANES]);
        let mut ranks = Vec::from_iter(weakest);

        let are_found = block.tighten(core, &mut ranks, self.sequence[0], Known::Nothing);
        if are_found.contains(&true) {
            for axis in &self.sequence[1..] {
                block.tighten(core, &mut ranks, *axis, Known::Holds);
            }
        }
        Points { ranks, are_found }
    }

    /// As `Job::owing_to_the_end` does.
    fn owing(&self, block: &mut dyn Block, points: &Points) -> Row<bool> {
        let mut are_owing = [false; LANES];
        for &axis in &self.cutting_axes {
            let own = points.ranks[axis];
            let mut neighbours = points.ranks.repeat(2);
            neighbours[axis] = own.map(|rank| (rank - 1).max(0));

            for (lane, holds) in block.holds(CUTS_APART, &neighbours).into_iter().enumerate() {
                are_owing[lane] |= holds && points.are_found[lane] && own[lane] > 0;
            }
        }
        are_owing
    }
}
