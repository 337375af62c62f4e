//! Some formulas on one run, which are shown its rows as they come.

use super::plan::Plan;
use super::rows::mark_extremes;
use super::standing::{Ruler, Standing};
use crate::base::context::Cancelled;
use crate::engine::monitor::{Monitor, Step};
use crate::logic::{Samples, Tick};
use crate::stochastic::model::{Clock, Paths};
use crate::stochastic::outcome::Outcome;

/// A formula at one value of its parameters.
#[derive(Clone, Copy)]
pub struct Watched<'a> {
    pub plan: &'a Plan,
    pub arguments: &'a [f64],
    /// The recorded column of each of its inputs.
    pub columns: &'a [usize],
}

pub struct Watch<'a> {
    clock: Clock,
    formulas: Vec<Formula<'a>>,
}

struct Formula<'a> {
    watched: Watched<'a>,
    ruler: Ruler<'a>,
    /// One for each part of its plan.
    standings: Vec<Standing>,
}

impl<'a> Watch<'a> {
    pub fn new(clock: Clock, formulas: &[Watched<'a>]) -> Self {
        let formulas = formulas.iter().map(|it| Formula::new(clock, *it));
        Self {
            clock,
            formulas: formulas.collect(),
        }
    }

    /// Reads the rows of the run, which are final before the tick `known_before`. With none, it has
    /// ended. Gives each formula's outcome, if no more rows could change any.
    pub fn read(
        &mut self,
        paths: &Paths,
        known_before: Option<i64>,
    ) -> Result<Option<Vec<Outcome>>, Cancelled> {
        for formula in &mut self.formulas {
            formula.read(paths, known_before)?;
        }
        Ok(self.formulas.iter().map(Formula::outcome).collect())
    }

    /// Drops the rows that no formula needs any more. The first and the last stay.
    pub fn forget(&self, paths: &mut Paths) -> Result<(), Cancelled> {
        let open = self.formulas.iter().filter(|it| it.outcome().is_none());

        // A row holds until the next, so the one at or before a tick is needed too.
        let ticks = &paths.ticks[..paths.rows];
        let [needed, needed_whole] = [Need::Any, Need::Whole].map(|need| {
            let from = open.clone().filter_map(|it| it.needs_from(need)).min();
            let from = from.unwrap_or(self.clock.end);
            ticks
                .partition_point(|tick| *tick <= from)
                .saturating_sub(1)
        });

        let mut is_kept = vec![false; paths.rows];
        is_kept[0] = true;
        is_kept[needed_whole..].fill(true);
        if needed < needed_whole {
            for formula in open {
                let rows = needed..needed_whole;
                formula.mark_extremes(paths, &ticks[rows.clone()], &mut is_kept[rows])?;
            }
        }

        paths.retain(|row| is_kept[row]);
        Ok(())
    }
}

/// What a part can need of some rows.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Any,
    /// Every one, and not only those that show through its filters.
    Whole,
}

impl<'a> Formula<'a> {
    fn new(clock: Clock, watched: Watched<'a>) -> Self {
        let ruler = Ruler {
            clock,
            arguments: watched.arguments,
        };
        let parts = watched.plan.parts.iter();
        let standings = parts.map(|part| Standing::new(watched.plan, part, ruler));
        Self {
            watched,
            ruler,
            standings: standings.collect(),
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let plan = self.watched.plan;
        let mut answers = [f64::NAN; 2];
        for (question, answer) in answers[..plan.questions.len()].iter_mut().enumerate() {
            let bounds = plan.connective.bounds(&self.standings, question);
            *answer = (bounds.low == bounds.high).then_some(bounds.low)?;
        }

        let [verdict, robustness] = answers;
        Some(Outcome {
            holds: verdict > 0.0,
            robustness,
        })
    }

    /// The last row is taken to hold to the end. That is wrong only where nothing is read yet.
    fn monitor<'p>(&self, paths: &'p Paths) -> Box<dyn Monitor<'p> + 'p>
    where
        'a: 'p,
    {
        let mut monitor = self.watched.plan.program.monitor();
        for (argument, value) in self.watched.arguments.iter().enumerate() {
            monitor.set(argument, *value);
        }

        let columns = self.watched.columns.iter();
        monitor.load(&Samples {
            ticks: &paths.ticks[..paths.rows],
            end: self.ruler.clock.end,
            tick: Tick::decimal(self.ruler.clock.exponent),
            columns: columns
                .map(|it| &paths.columns[*it][..paths.rows])
                .collect(),
            ..Samples::default()
        });
        monitor
    }

    fn read(&mut self, paths: &Paths, known_before: Option<i64>) -> Result<(), Cancelled> {
        if self.outcome().is_some() {
            return Ok(());
        }

        let plan = self.watched.plan;
        let mut monitor = self.monitor(paths);
        for (part, standing) in plan.parts.iter().zip(&mut self.standings) {
            let Some(positions) = standing.take_settled(known_before) else {
                continue;
            };

            for (index, question) in plan.questions.iter().enumerate() {
                let mut left = vec![Step::level(0, f64::INFINITY)];
                if let Some(operand) = part.left {
                    monitor.select(operand);
                    left = monitor.steps(*question)?;
                }
                monitor.select(part.right);
                standing.read(index, positions.clone(), &left, &monitor.steps(*question)?);
            }
        }
        Ok(())
    }

    /// The first tick of whose rows some part has this need.
    fn needs_from(&self, need: Need) -> Option<i64> {
        let parts = self.watched.plan.parts.iter().zip(&self.standings);
        let needy = parts.filter(|(part, _)| need == Need::Any || part.filters.is_none());
        needy
            .filter_map(|(_, standing)| standing.needs_from())
            .min()
    }

    /// `ticks` are those of some of the rows.
    fn mark_extremes(
        &self,
        paths: &Paths,
        ticks: &[i64],
        is_kept: &mut [bool],
    ) -> Result<(), Cancelled> {
        let plan = self.watched.plan;
        let mut monitor = self.monitor(paths);
        for filter in plan.parts.iter().flat_map(|part| &part.filters).flatten() {
            let window = self.ruler.positions(&filter.interval);
            let block = ((window.end - window.start) / 2 - 1).max(1);

            monitor.select(filter.operand);
            for question in plan.questions {
                let operand = monitor.steps(*question)?;
                mark_extremes(ticks, &operand, filter.quantifier, block, is_kept);
            }
        }
        Ok(())
    }
}
