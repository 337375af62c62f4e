//! A sampler at one value of each axis, and the outcomes of its formulas on any runs.

use std::ops::Range;

use super::checker::{Checker, described};
use super::fields::Fields;
use super::sampler::{Runs, Sampler};
use super::trials::Trials;
use crate::base::decimal::shortest;
use crate::base::diagnostic::Result;
use crate::engine::job::Programs;
use crate::stochastic::model::{Paths, Setup};
use crate::stochastic::outcome::Outcome;
use crate::stochastic::simulation::{Recorded, in_blocks, in_blocks_of};

pub struct Point<'a> {
    setup: Setup,
    judge: Judge<'a>,
}

enum Judge<'a> {
    Traces(Checker<'a>),
    Fields(Fields<'a>),
}

impl<'a> Point<'a> {
    /// `values` has a number for each axis.
    pub fn new(sampler: &'a Sampler<'a>, values: &[f64]) -> Result<Self> {
        let mut description = String::new();
        for (axis, value) in sampler.axes.iter().zip(values) {
            let lead = if description.is_empty() { " with" } else { "" };
            description += &format!(",{lead} {} = {}", axis.name, shortest(*value));
        }

        match Self::undescribed(sampler, values) {
            Ok(mut point) => {
                point.setup.description = description;
                Ok(point)
            }
            Err(error) => Err(described(error, &description)),
        }
    }

    fn undescribed(sampler: &'a Sampler<'a>, values: &[f64]) -> Result<Self> {
        let judge = match &sampler.runs {
            Runs::Traces(recorder) => Judge::Traces(Checker::new(sampler, recorder, values)?),
            Runs::Fields(snapshots) => {
                let bodies = sampler.bodies.iter();
                let formulas = bodies.map(|it| it.formula.with_values(&it.arguments(values)));
                let places = sampler.instance.model.places.as_ref();
                Judge::Fields(Fields {
                    runner: sampler.runner,
                    snapshots,
                    places: places.expect("only a model with places has fields"),
                    formulas: formulas.collect(),
                    asked: sampler.asked,
                    programs: Programs::default(),
                })
            }
        };

        let setup = Setup {
            values: sampler.instance.values(values)?,
            clock: sampler.clock(values)?,
            description: String::new(),
        };
        Ok(Self { setup, judge })
    }

    /// Each formula's outcome on the first of some runs, then on the second, and so on. A run
    /// depends only on the seed, its index and the parameters.
    pub fn outcomes(&self, seed: u64, runs: Range<u64>) -> Result<Vec<Outcome>> {
        let setup = &self.setup;
        let blocks = match &self.judge {
            Judge::Traces(checker) => in_blocks_of(
                checker.recorder.simulator.blocks(),
                runs,
                || Trials::new(checker, setup),
                |trials, runs| trials.outcomes(seed, runs),
            ),
            Judge::Fields(fields) => {
                in_blocks(runs, || (), |(), runs| fields.outcomes(setup, seed, runs))
            }
        };
        Ok(blocks?.concat())
    }

    /// Whether the first formula holds on a run that was made elsewhere. Its first columns are those
    /// of the sampler's signals, and the model is on no graph.
    pub fn holds_on(&self, run: &Paths) -> Result<bool> {
        let Judge::Traces(checker) = &self.judge else {
            unreachable!("only a model on a graph has fields");
        };

        let whole = Recorded {
            index: 0,
            rows: 0..run.rows,
            end: self.setup.clock.end,
        };
        let mut outcomes = Vec::new();
        checker.check(&self.setup, run, &[whole], &mut outcomes)?;
        Ok(outcomes[0].holds)
    }
}
