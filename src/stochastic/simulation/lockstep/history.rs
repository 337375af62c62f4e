//! The rows of all lanes, one for each step, for as long as some run may ask for them.

use std::collections::VecDeque;
use std::ops::Range;

use super::lanes::{LANES, Lanes};
use crate::base::simd::TWO_TO_52;
use crate::stochastic::model::Paths;

const TILE_ROWS: usize = 64;

/// So many lanes lie side by side. With more, one run's rows would be spread over more of the cache.
const GROUP: usize = 4;

/// Some steps of one column.
#[derive(Clone)]
#[repr(align(64))]
struct Tile([[[f64; GROUP]; TILE_ROWS]; LANES / GROUP]);

pub struct History {
    /// Each has a tile of ticks, and then one for each recorded term. Those at the back may be spare.
    pages: VecDeque<Vec<Tile>>,
    columns: usize,
    /// The step at which the first page starts.
    first: usize,
    /// How many have been recorded.
    pub steps: usize,
}

impl History {
    pub fn new(columns: usize) -> Self {
        Self {
            pages: VecDeque::new(),
            columns,
            first: 0,
            steps: 0,
        }
    }

    #[inline(always)]
    pub fn push<'l>(&mut self, ticks: &Lanes, values: impl Iterator<Item = &'l Lanes>) {
        let page = (self.steps - self.first) / TILE_ROWS;
        if page == self.pages.len() {
            self.add_page();
        }

        let row = self.steps % TILE_ROWS;
        let tiles = &mut self.pages[page];
        tiles[0].set(row, ticks);
        for (tile, lanes) in tiles[1..].iter_mut().zip(values) {
            tile.set(row, lanes);
        }
        self.steps += 1;
    }

    #[cold]
    fn add_page(&mut self) {
        let blank = Tile([[[0.0; GROUP]; TILE_ROWS]; LANES / GROUP]);
        self.pages.push_back(vec![blank; self.columns + 1]);
    }

    /// The pages that end by a step become spare.
    pub fn forget_before(&mut self, step: usize) {
        while self.first + TILE_ROWS <= step {
            self.pages.rotate_left(1);
            self.first += TILE_ROWS;
        }
    }

    /// Adds the rows of one lane at some steps.
    #[inline(always)]
    pub fn copy(&self, lane: usize, mut steps: Range<usize>, paths: &mut Paths) {
        paths.make_room(steps.len());
        while !steps.is_empty() {
            let tiles = &self.pages[(steps.start - self.first) / TILE_ROWS];
            let first_row = steps.start % TILE_ROWS;
            let rows = first_row..TILE_ROWS.min(first_row + steps.len());

            let ticks = tiles[0].lane(lane, rows.clone());
            for (cell, tick) in paths.ticks[paths.rows..].iter_mut().zip(ticks) {
                // This is quicker than a cast, which must allow for any float.
                *cell = ((tick + TWO_TO_52).to_bits() - TWO_TO_52.to_bits()) as i64;
            }
            for (column, tile) in paths.columns.iter_mut().zip(&tiles[1..]) {
                let values = tile.lane(lane, rows.clone());
                for (cell, value) in column[paths.rows..].iter_mut().zip(values) {
                    *cell = value;
                }
            }

            paths.rows += rows.len();
            steps.start += rows.len();
        }
    }
}

impl Tile {
    #[inline(always)]
    fn set(&mut self, row: usize, lanes: &Lanes) {
        for (group, values) in lanes.0.as_chunks().0.iter().enumerate() {
            self.0[group][row] = *values;
        }
    }

    #[inline(always)]
    fn lane(&self, lane: usize, rows: Range<usize>) -> impl Iterator<Item = f64> {
        let groups = self.0[lane / GROUP][rows].iter();
        groups.map(move |group| group[lane % GROUP])
    }
}
