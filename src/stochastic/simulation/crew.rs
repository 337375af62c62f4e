//! Runs that other processes make.
//!
//! A run depends only on the seed, its index and the parameters. So another process that starts the
//! same query can make any of them. The query still counts them one by one and in order, and its
//! result is the same to the last digit.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;

/// Enough runs to keep a large cluster busy, and few enough to hold their numbers.
pub const MAX_ORDERED: u64 = 1 << 22;

/// Some runs at a value of each axis.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub values: Vec<f64>,
    pub seed: u64,
    pub runs: Range<u64>,
}

impl Order {
    pub fn new(values: &[f64], seed: u64, runs: Range<u64>) -> Self {
        Self {
            values: values.into(),
            seed,
            runs,
        }
    }
}

/// Gives the numbers of an order's first run, then of its second, and so on.
pub type Maker<'a> = dyn Fn(&Order) -> Result<Vec<f64>> + Sync + 'a;

pub trait Crew: Send + Sync {
    /// A query has some work, which it does by itself unless it is given a number for it. In a
    /// process that is to do a part of this work, the call does that part and ends the query.
    fn offer(&self, maker: &Maker) -> Result<Option<usize>>;

    /// What the maker of some work gives for each order, end to end.
    fn make(&self, work: usize, orders: &[Order]) -> Result<Vec<f64>>;
}

/// Work that a crew has taken on.
#[derive(Clone, Copy)]
pub struct Commission<'a> {
    crew: &'a dyn Crew,
    work: usize,
}

impl<'a> Commission<'a> {
    pub fn offer(crew: Option<&'a dyn Crew>, maker: &Maker) -> Result<Option<Self>> {
        let Some(crew) = crew else {
            return Ok(None);
        };
        Ok(crew.offer(maker)?.map(|work| Self { crew, work }))
    }

    pub fn make(self, order: Order) -> Result<Vec<f64>> {
        self.crew.make(self.work, &[order])
    }

    /// Calls `visit` with the index of each order and the numbers of each of its runs, in turn.
    /// Every run must have as many numbers as the next.
    pub fn for_each_run(
        self,
        orders: impl IntoIterator<Item = Order>,
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<()> {
        let mut batch = Batch::default();
        for (index, order) in orders.into_iter().enumerate() {
            for start in order.runs.clone().step_by(MAX_ORDERED as usize) {
                let runs = start..order.runs.end.min(start + MAX_ORDERED);
                batch.runs += runs.end - runs.start;
                batch.indices.push(index);
                batch
                    .orders
                    .push(Order::new(&order.values, order.seed, runs));

                if batch.runs >= MAX_ORDERED {
                    self.visit_batch(std::mem::take(&mut batch), &mut visit)?;
                }
            }
        }
        self.visit_batch(batch, &mut visit)
    }

    fn visit_batch(self, batch: Batch, visit: &mut impl FnMut(usize, &[f64])) -> Result<()> {
        if batch.runs == 0 {
            return Ok(());
        }

        let numbers = self.crew.make(self.work, &batch.orders)?;
        let mut runs = numbers.chunks((numbers.len() / batch.runs as usize).max(1));
        for (index, order) in batch.indices.into_iter().zip(&batch.orders) {
            let count = (order.runs.end - order.runs.start) as usize;
            runs.by_ref().take(count).for_each(|run| visit(index, run));
        }
        Ok(())
    }
}

/// Orders that are sent together.
#[derive(Default)]
struct Batch {
    orders: Vec<Order>,
    /// For each, the index of the whole order that it is a part of.
    indices: Vec<usize>,
    runs: u64,
}
