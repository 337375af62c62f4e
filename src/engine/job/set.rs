//! A search over all traces at once. A point holds for a set when it holds for every trace: the
//! validity domain of the paper's Definition 4.

use rayon::prelude::*;

use super::Job;
use super::evidence::EndCheck;
use crate::base::diagnostic::Result;
use crate::engine::search::{Oracle, Probe};

/// Some traces, and the job that they are asked through.
struct Group {
    job: Job,
    traces: Vec<usize>,
}

impl Group {
    fn ask<T: Send>(
        &self,
        ask: impl Fn(&mut Probe, usize) -> T + Send + Sync,
    ) -> impl ParallelIterator<Item = T> {
        self.job
            .each(self.traces.par_iter().map(|trace| (*trace, *trace)), ask)
    }

    fn holds(&self, point: &[usize]) -> bool {
        self.ask(|probe, _| probe.holds(point)).all(|holds| holds)
    }
}

/// The traces of a job, of which some are searched under `whole`.
pub struct Set {
    plain: Group,
    whole: Option<Group>,
}

impl Set {
    /// Runs a search that gives some points. While a point owes its place to the ends of some traces,
    /// those are put under `whole` and it runs again.
    pub fn search(
        job: &Job,
        search: impl Fn(&mut Self) -> Result<Vec<Vec<usize>>>,
    ) -> Result<Vec<Vec<usize>>> {
        let plain = Group {
            job: job.clone(),
            traces: (0..job.batch.len()).collect(),
        };
        let mut set = Self { plain, whole: None };
        let Some(check) = job.end_check()? else {
            return search(&mut set);
        };

        loop {
            let points = search(&mut set)?;
            let mut owing: Vec<usize> = points
                .iter()
                .flat_map(|point| set.owing(&check, point))
                .collect();
            if owing.is_empty() {
                return Ok(points);
            }

            owing.sort_unstable();
            set.plain
                .traces
                .retain(|trace| owing.binary_search(trace).is_err());
            let mut whole = match set.whole.take() {
                Some(whole) => whole,
                None => Group {
                    job: job.under_whole()?,
                    traces: Vec::new(),
                },
            };
            whole.traces.append(&mut owing);
            whole.traces.sort_unstable();
            whole.traces.dedup();
            set.whole = Some(whole);
        }
    }

    /// The traces whose ends are all that keeps the set from a point one step stronger.
    fn owing(&self, check: &EndCheck, point: &[usize]) -> Vec<usize> {
        let cut_alike = Group {
            job: check.job.clone(),
            traces: self.plain.traces.clone(),
        };

        let mut owing = Vec::new();
        for neighbour in check.neighbours(point) {
            let stronger = &neighbour[..point.len()];
            if cut_alike.holds(&neighbour) && self.whole.iter().all(|whole| whole.holds(stronger)) {
                let failing = self
                    .plain
                    .ask(|probe, trace| (!probe.holds(stronger)).then_some(trace));
                owing.par_extend(failing.flatten_iter());
            }
        }
        owing
    }

    fn groups(&self) -> impl Iterator<Item = &Group> {
        [&self.plain].into_iter().chain(&self.whole)
    }
}

impl Oracle for Set {
    fn holds(&mut self, point: &[usize]) -> bool {
        self.groups().all(|group| group.holds(point))
    }

    fn tighten(&mut self, point: &[usize], axis: usize, known: bool) -> Option<usize> {
        self.groups().try_fold(0, |weakest: usize, group| {
            let ranks = group.ask(|probe, _| probe.tighten(point, axis, known));
            ranks.try_reduce(|| weakest, |a, b| Some(a.max(b)))
        })
    }
}
