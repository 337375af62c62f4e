//! Gathers neighbours that share a clock into blocks, and sets the other traces aside.

use std::ops::Range;

use super::block::{self, Block};
use super::members::Members;
use super::prepared::Lanes;
use super::row::LANES;
use crate::base::context::Cancelled;
use crate::base::progress::Pass;
use crate::data::batch::Batch;
use crate::logic::Samples;

/// Setting up for a clock costs about as much as searching this many traces one at a time.
pub const MIN_RUN: usize = 8 * LANES;
/// One more block waits behind those that are searched, so that it can be fetched ahead.
const MAX_WAITING: usize = MIN_RUN + LANES;
/// The places at which a batch is looked at, to tell whether gathering it is worth a try.
const SPOT_CHECKS: usize = 16;

/// What to do with a block, given an item for each of its traces.
pub type AskBlock<'a, Item> = &'a (dyn Fn(&mut dyn Block, &mut [(usize, Item)]) + Sync);

/// One thread's traces, each with an item.
pub struct Gathering<'a, Item> {
    lanes: &'a Lanes,
    batch: &'a Batch,
    pass: Pass<'a>,
    ask: AskBlock<'a, Item>,
    /// Traces on one clock.
    waiting: Vec<(usize, Item)>,
    /// The columns of one after another.
    columns: Vec<&'a [f64]>,
    /// A trace with their clock.
    example: Samples<'a>,
    /// The last trace that was viewed by itself.
    viewed: Samples<'a>,
    following: Following<'a>,
    current: Option<Setup<'a>>,
    others: Vec<(usize, Item)>,
}

/// Traces with the clock of those that wait, which lie end to end. They need no view each.
#[derive(Default)]
struct Following<'a> {
    traces: Range<usize>,
    columns: Vec<&'a [f64]>,
}

struct Setup<'a> {
    /// A trace with its clock.
    example: Samples<'a>,
    /// `None` if that clock does not suit.
    block: Option<Box<dyn Block<'a> + 'a>>,
}

impl<'a, Item> Gathering<'a, Item> {
    /// The batch is in memory.
    pub fn new(
        lanes: &'a Lanes,
        batch: &'a Batch,
        pass: Pass<'a>,
        ask: AskBlock<'a, Item>,
    ) -> Self {
        Self {
            lanes,
            batch,
            pass,
            ask,
            waiting: Vec::new(),
            columns: Vec::new(),
            example: Samples::default(),
            viewed: Samples::default(),
            following: Following::default(),
            current: None,
            others: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, trace: usize, item: Item) -> Result<(), Cancelled> {
        let Following { traces, columns } = &mut self.following;
        if traces.start == trace && traces.next().is_some() {
            for column in columns {
                let (own, later) = column.split_at(self.example.ticks.len());
                self.columns.push(own);
                *column = later;
            }
        } else {
            self.view(trace)?;
        }

        self.waiting.push((trace, item));
        if self.waiting.len() == MAX_WAITING {
            self.search(MIN_RUN)?;
        }
        Ok(())
    }

    fn view(&mut self, trace: usize) -> Result<(), Cancelled> {
        self.batch.view(trace, &mut self.viewed);
        if self.waiting.is_empty() || !have_one_clock(&self.example, &self.viewed) {
            self.search(self.waiting.len())?;
            self.example.clone_from(&self.viewed);
        }
        self.columns.extend(&self.viewed.columns);

        // Where a look ahead finds nothing, the next ones will most often fare no better.
        let Following { traces, columns } = &mut self.following;
        let count = if traces.start == trace && self.waiting.len().is_multiple_of(LANES) {
            self.batch.view_following(trace, MIN_RUN - 1, columns)
        } else {
            0
        };
        *traces = trace + 1..trace + 1 + count;
        Ok(())
    }

    /// Gives the traces that no block took, in their order.
    pub fn finish(mut self) -> Result<Vec<(usize, Item)>, Cancelled> {
        self.search(self.waiting.len())?;
        Ok(self.others)
    }

    /// Searches so many of the traces that wait, or sets them aside.
    fn search(&mut self, count: usize) -> Result<(), Cancelled> {
        self.batch.context().checkpoint()?;

        let example = &self.example;
        let current = self.current.as_ref();
        let mut is_set_up =
            count > 0 && current.is_some_and(|it| have_one_clock(&it.example, example));
        if !is_set_up && count >= self.batch.len().clamp(LANES, MIN_RUN) {
            self.current = Some(Setup {
                example: example.clone(),
                block: block::on_clock_of(self.lanes, example),
            });
            is_set_up = true;
        }

        let current = self.current.as_mut().filter(|_| is_set_up);
        let inputs = example.columns.len();
        if let Some(block) = current.and_then(|it| it.block.as_mut()) {
            let mut members = Members {
                columns: &self.columns,
                inputs,
                count: self.waiting.len(),
            };
            for items in self.waiting[..count].chunks_mut(LANES) {
                let [own, later] = members.split_at(items.len());
                block.load(own, later.split_at(LANES)[0]);
                items.iter().for_each(|(trace, _)| self.pass.visit(*trace));
                (self.ask)(&mut **block, items);
                members = later;
            }
            self.waiting.drain(..count);
        } else {
            self.others.extend(self.waiting.drain(..count));
        }

        self.columns.drain(..count * inputs);
        Ok(())
    }
}

/// Whether some neighbours in a batch share a clock. One that is not in memory may.
pub fn are_clocks_shared(batch: &Batch) -> bool {
    if batch.len() < LANES || !batch.is_in_memory() {
        return batch.len() >= LANES;
    }

    let mut first = Samples::default();
    let mut last = Samples::default();
    (0..SPOT_CHECKS).any(|spot| {
        let trace = spot * (batch.len() - LANES) / SPOT_CHECKS;
        (1..LANES).all(|next| {
            batch.view(trace, &mut first);
            batch.view(trace + next, &mut last);
            have_one_clock(&first, &last)
        })
    })
}

#[inline]
fn have_one_clock(a: &Samples, b: &Samples) -> bool {
    if a.tick != b.tick || a.end - a.origin != b.end - b.origin || a.ticks.len() != b.ticks.len() {
        return false;
    }
    if std::ptr::eq(a.ticks, b.ticks) && a.origin == b.origin {
        return true;
    }

    // The first row counts from time 0, wherever it lies. With no early exit, the loop runs on vectors.
    let lead = b.origin - a.origin;
    let pairs = a.ticks[1..].iter().zip(&b.ticks[1..]);
    pairs.fold(true, |are_alike, (a, b)| are_alike & (b - a == lead))
}
