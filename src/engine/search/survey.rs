//! Finds the grids of `Space::new` when no process holds all the traces.
//!
//! Every share of the traces follows the same steps, and reports its part of each fact that was
//! lacking. The caller joins those, and rounds go on until no grid is open: one for plain thresholds
//! and times, and more where a fact rests on another.

use std::collections::HashMap;

use super::ranges::{Ends, Fact, FactSource, grids};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::batch::{Batch, Traces};
use crate::logic::{Core, Extent, Grid, Template};

/// Least and greatest values, by template, parameter and step. They travel to Python as tuples.
pub type Facts = HashMap<(usize, usize, usize), (f64, f64)>;

/// One share's part in one round.
pub struct Survey<'a> {
    context: &'a Context,
    traces: &'a Traces,
    known: &'a Facts,
    /// This share's part of the facts that were lacking.
    pub found: Facts,
}

impl<'a> Survey<'a> {
    pub fn new(context: &'a Context, traces: &'a Traces, known: &'a Facts) -> Self {
        Self {
            context,
            traces,
            known,
            found: Facts::new(),
        }
    }

    /// `None` if another round is needed. `number` tells the templates of one survey apart.
    pub fn grids(&mut self, number: usize, template: &Template) -> Result<Option<Vec<Grid>>> {
        let template = &self.traces.bind(template)?;
        let parameters = &template.parameters;
        let mut core = Core::new(template.body(), vec![Extent::ANY; parameters.len()]);
        core.parameters = template.extents();

        // A range that comes from the data must leave out unknown values, which changes the core.
        let mut batch = None;
        if parameters.iter().any(|each| each.range.ends.is_none()) {
            batch = Some(Batch::of(self.context, self.traces, &mut core)?);
        }

        let context = self.context;
        let mut share = Share {
            survey: self,
            number,
            batch,
        };
        grids(context, template, &mut core, &mut share)
    }
}

/// A survey, while it is on one template.
struct Share<'s, 'a> {
    survey: &'s mut Survey<'a>,
    number: usize,
    /// It is made only once something must be measured.
    batch: Option<Batch>,
}

impl FactSource for Share<'_, '_> {
    fn get(
        &mut self,
        fact: Fact,
        core: &Core,
        measure: impl FnOnce(&Batch) -> Result<Ends>,
    ) -> Result<Option<Ends>> {
        let key = (self.number, fact.parameter, fact.step);
        if let Some(&(low, high)) = self.survey.known.get(&key) {
            return Ok(Some(Ends::new(low, high)));
        }

        let batch = match self.batch.take() {
            Some(batch) => batch,
            None => Batch::new(self.survey.context, self.survey.traces, core.inputs())?,
        };
        let own = measure(self.batch.insert(batch))?;

        // This is only one share's part, so nothing may rest on it yet.
        self.survey.found.insert(key, (own.low, own.high));
        Ok(None)
    }
}
