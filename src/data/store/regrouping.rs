//! Brings the rows of each trace together, in a table whose ids take turns or come back.
//!
//! The count of each id's rows gives every row its new place. A column is then moved in two passes, as
//! in a distribution sort. The first sorts each block of rows by the block that they go to, and the
//! second gathers each new block from its share of every old one:
//!
//! ```text
//! ids        a b a b | a b a b
//! places     0 4 1 5 | 2 6 3 7
//! sorted     0 1 4 5 | 2 3 6 7
//! gathered   0 1 2 3 | 4 5 6 7
//! ```

use std::ops::Range;

use pulp::bytemuck::Pod;

use super::words::WordStrip;
use crate::base::context::Context;
use crate::data::error::Result;
use crate::data::files::{Spool, Strip};

/// Runs that are this long on average are read where they are.
const LONG_RUN_ROWS: usize = 1000;

pub enum Regrouping {
    /// The stretches of rows, in their new order.
    Slices(Vec<Range<usize>>),
    Sort(Sort),
}

pub struct Sort {
    /// A power of two.
    block_rows: usize,
    /// For each row, its place in its block once that is sorted.
    sorted_places: Strip<u32>,
    /// For each row of the sorted blocks, its place in its new block.
    final_places: Strip<u32>,
    /// For each sorted block, where its share of each new block starts, and where the last ends.
    shares: Vec<Vec<u32>>,
}

impl Regrouping {
    pub fn none(rows: usize) -> Self {
        Self::Slices(std::iter::once(0..rows).collect())
    }

    /// `starts` has the first new row of each id, and then the count of all rows.
    pub fn new(
        context: &Context,
        spool: &Spool,
        ids: &WordStrip,
        starts: &[usize],
    ) -> Result<Self> {
        let rows = starts[starts.len() - 1];
        if ids.changes < ids.counts.len() {
            return Ok(Self::none(rows));
        }

        // One id that comes back splits few runs, however short they are.
        let returns = ids.changes + 1 - ids.counts.len();
        if returns <= rows / LONG_RUN_ROWS {
            return slices(context, ids, starts).map(Self::Slices);
        }
        Sort::new(context, spool, ids, starts).map(Self::Sort)
    }

    pub fn apply<T: Pod + Send + Sync>(
        &self,
        context: &Context,
        spool: &Spool,
        column: &Strip<T>,
    ) -> Result<Strip<T>> {
        match self {
            Self::Slices(slices) => Ok(column.select(slices)),
            Self::Sort(sort) => sort.apply(context, spool, column),
        }
    }
}

fn slices(context: &Context, ids: &WordStrip, starts: &[usize]) -> Result<Vec<Range<usize>>> {
    // Each stretch that stays together, with its first new row.
    let mut stretches: Vec<(usize, Range<usize>)> = Vec::new();
    let mut next_places = starts.to_vec();
    let mut runs = ids.runs(context);
    let mut row = 0;

    while let Some(run) = runs.next(usize::MAX)? {
        let place = next_places[run.word];
        match stretches.last_mut() {
            Some((first, rows)) if *first + rows.len() == place => rows.end += run.rows,
            _ => stretches.push((place, row..row + run.rows)),
        }
        next_places[run.word] += run.rows;
        row += run.rows;
    }

    stretches.sort_unstable_by_key(|(place, _)| *place);
    Ok(stretches.into_iter().map(|(_, rows)| rows).collect())
}

impl Sort {
    fn new(context: &Context, spool: &Spool, ids: &WordStrip, starts: &[usize]) -> Result<Self> {
        let rows = starts[starts.len() - 1];
        // Each block has a share of each other, and those must be large enough to be worth a read.
        let block_rows = (context.memory().block_bytes() / 8).max(16 * rows.isqrt());
        let mut sort = Self {
            block_rows: 1 << block_rows.ilog2(),
            sorted_places: Strip::default(),
            final_places: Strip::default(),
            shares: Vec::new(),
        };

        let mut next_places = starts.to_vec();
        let mut runs = ids.runs(context);
        let mut places = Vec::new();
        let blocks = rows.div_ceil(sort.block_rows);
        for _ in 0..blocks {
            places.clear();
            while places.len() < sort.block_rows
                && let Some(run) = runs.next(sort.block_rows - places.len())?
            {
                let next = &mut next_places[run.word];
                places.extend(*next..*next + run.rows);
                *next += run.rows;
            }
            sort.add_block(spool, &places, blocks)?;
        }
        Ok(sort)
    }

    /// Takes the new place of each of its rows, among so many `blocks`.
    fn add_block(&mut self, spool: &Spool, places: &[usize], blocks: usize) -> Result<()> {
        let shift = self.block_rows.ilog2();
        let mut shares = vec![0; blocks + 1];
        for place in places {
            shares[(place >> shift) + 1] += 1;
        }
        for block in 0..blocks {
            shares[block + 1] += shares[block];
        }

        let mut next = shares.clone();
        let mut sorted_places = Vec::with_capacity(places.len());
        let mut final_places = vec![0; places.len()];
        for place in places {
            let sorted: &mut u32 = &mut next[place >> shift];
            sorted_places.push(*sorted);
            final_places[*sorted as usize] = (place & (self.block_rows - 1)) as u32;
            *sorted += 1;
        }

        self.sorted_places.append(spool.write(&sorted_places)?);
        self.final_places.append(spool.write(&final_places)?);
        self.shares.push(shares);
        Ok(())
    }

    fn apply<T: Pod + Send + Sync>(
        &self,
        context: &Context,
        spool: &Spool,
        column: &Strip<T>,
    ) -> Result<Strip<T>> {
        // A spool of its own gives the room back afterwards.
        let scratch = Spool::default();
        let sorted = self.each_block(context, &scratch, column, &self.sorted_places, |block| {
            let start = block * self.block_rows;
            std::iter::once(start..start + self.block_rows).collect()
        })?;

        self.each_block(context, spool, &sorted, &self.final_places, |block| {
            let shares = self.shares.iter().enumerate().map(|(source, shares)| {
                let start = source * self.block_rows;
                start + shares[block] as usize..start + shares[block + 1] as usize
            });
            shares.filter(|share| !share.is_empty()).collect()
        })
    }

    /// Makes each block from some `rows` of a column, by moving those to their `places`.
    fn each_block<T: Pod + Send + Sync>(
        &self,
        context: &Context,
        spool: &Spool,
        column: &Strip<T>,
        places: &Strip<u32>,
        rows: impl Fn(usize) -> Vec<Range<usize>> + Sync,
    ) -> Result<Strip<T>> {
        let bytes = self.block_rows * (2 * size_of::<T>() + size_of::<u32>());
        let blocks = 0..self.shares.len();
        let blocks = context.memory().side_by_side(blocks, bytes, |block| {
            context.checkpoint()?;
            let rows = rows(block);
            let values = column.select(&rows).read()?;

            let mut moved = vec![T::zeroed(); values.len()];
            for (value, place) in values.into_iter().zip(places.select(&rows).read()?) {
                moved[place as usize] = value;
            }
            spool.write(&moved)
        })?;
        Ok(blocks.into_iter().collect())
    }
}
