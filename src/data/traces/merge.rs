//! Joins two datasets on their own clocks.
//!
//! A joined trace has a row wherever either side has one, and a column has gaps at the other side's
//! rows. Time is moved to 0 only afterwards:
//!
//! ```text
//! t      x        t    y           t    x  y
//! 100.5  1        100  3           0       3
//! 102    2        102  4     ->    0.5  1
//!                                  2    2  4
//! ```

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::dataset::Dataset;
use super::retimed::{Retiming, retimed};
use crate::base::decimal::Decimal;
use crate::data::error::{DataError, Result, in_order, quoted};
use crate::data::options::{ColumnRef, LoadOptions, Reading};
use crate::data::samples::{Block, ChannelOutline, FileColumns, LoadedFile, Trace};
use crate::data::table::names;
use crate::data::time::clock::Clock;
use crate::data::time::digits::are_distinct;
use crate::data::time::instants::Instants;
use crate::data::time::timeline::Alignment;
use crate::logic::Timescale;

/// Two programs reach one instant by different sums, so their floats stray further than one
/// program's do. Those that land on the same tick are taken as equal.
pub(super) const FLOAT_NOISE: f64 = 1e-12;

/// Joins two single traces, or traces of the same name. The result has the context of the `first`.
pub fn merge(first: Arc<Dataset>, second: Arc<Dataset>) -> Result<Dataset> {
    let partners = if first.len() == 1 && second.len() == 1 {
        vec![0]
    } else {
        // No trace of either side may be left over.
        partners(&second, &first)?;
        partners(&first, &second)?
    };

    let pairs = partners.into_par_iter().enumerate();
    let joined = in_order(pairs.map(|(left, right)| join(&first, left, &second, right)))?;
    let (traces, joins) = joined.into_iter().unzip();

    let origin = format!("{} and {}", first.origin, second.origin);
    let columns = Box::new(MergedColumns {
        origin: origin.clone(),
        names: [first.column_names(), second.column_names()].concat(),
        sides: [first.clone(), second.clone()],
        joins,
    });
    let files = vec![LoadedFile { traces, columns }];
    let mut merged = Dataset::of_files(&first.context, &origin, files, &LoadOptions::default());

    // The joined times no longer show whether each side was given a scale.
    merged.epoch_unit = first.epoch_unit().or(second.epoch_unit());
    Ok(merged)
}

/// For each trace of `own`, the trace of `other` with its name.
fn partners(own: &Dataset, other: &Dataset) -> Result<Vec<usize>> {
    let by_name: HashMap<&str, usize> = (0..other.len())
        .map(|trace| (other.name(trace), trace))
        .collect();

    let mut partners = Vec::with_capacity(own.len());
    for trace in &own.traces {
        let Some(partner) = by_name.get(trace.name.as_str()) else {
            let problem = format!(
                "there is no trace {} to merge with that of {}",
                quoted(&trace.name),
                own.origin
            );
            return Err(DataError::new(&other.origin, problem)
                .with_hint("`merge` joins two single traces, or pairs traces by their names"));
        };
        partners.push(*partner);
    }
    Ok(partners)
}

/// What a joined trace was made from.
struct Join {
    clock: Clock,
    /// One for each side.
    sources: [Source; 2],
}

/// Where a trace of one side went.
pub(super) struct Source {
    pub trace: usize,
    /// The joined sample that each of its samples became.
    pub samples: Vec<usize>,
}

/// Two traces that are joined on their clocks count alike, so one that gives no unit has the other's.
fn shared_timescale(
    first: &Dataset,
    left: usize,
    second: &Dataset,
    right: usize,
) -> Result<Option<Timescale>> {
    match (first.timescale(left), second.timescale(right)) {
        (Some(own), Some(other)) if own != other => {
            let problem = format!(
                "its times count in {other}, and those of {} in {own}",
                first.origin
            );
            Err(DataError::new(&second.origin, problem)
                .with_hint("give each `load` the same `time_unit:`, which converts them"))
        }
        (own, other) => Ok(own.or(other)),
    }
}

/// Joins the trace `left` of the first dataset with the trace `right` of the second.
fn join(first: &Dataset, left: usize, second: &Dataset, right: usize) -> Result<(Trace, Join)> {
    first.context.checkpoint()?;
    let left_trace = &first.traces[left];
    let right_trace = &second.traces[right];

    // Each side's ticks count from its own first time, so the written times are joined.
    let times: Vec<Decimal> = left_trace
        .timeline
        .times()
        .chain(right_trace.timeline.times())
        .collect();
    let Alignment {
        mut timeline,
        mut samples,
    } = Alignment::new(&Instants::of(&times), Decimal::new(1, 0), FLOAT_NOISE);
    timeline.timescale = shared_timescale(first, left, second, right)?;
    timeline.style.clone_from(&left_trace.timeline.style);
    let right_samples = samples.split_off(left_trace.timeline.len());

    let sources = [
        Source {
            trace: left,
            samples,
        },
        Source {
            trace: right,
            samples: right_samples,
        },
    ];
    check_apart(first, &sources[0], &second.origin)?;
    check_apart(second, &sources[1], &first.origin)?;

    let join = Join {
        clock: timeline.clock.clone(),
        sources,
    };
    let trace = Trace {
        name: left_trace.name.clone(),
        label: left_trace
            .label
            .clone()
            .or_else(|| right_trace.label.clone()),
        timeline,
    };
    Ok((trace, join))
}

/// Refuses a join so long that the samples of one side's trace have fallen together.
pub(super) fn check_apart(own: &Dataset, source: &Source, other: &str) -> Result<()> {
    let samples = &source.samples;
    if samples.is_sorted_by(|earlier, later| earlier < later) {
        return Ok(());
    }

    // Two floats that were apart only by noise may rightly become one.
    let times: Vec<Decimal> = own.traces[source.trace].timeline.times().collect();
    let Some(later) = (1..samples.len()).find(|&index| {
        samples[index - 1] == samples[index]
            && are_distinct(times[index - 1], times[index], FLOAT_NOISE)
    }) else {
        return Ok(());
    };

    let problem = format!(
        "the times of {} are so far off that {} and {} would be one instant",
        other,
        times[later - 1],
        times[later]
    );
    Err(DataError::new(&own.origin, problem)
        .with_hint("both clocks need the same origin and unit; see `time_scale:`"))
}

/// The columns of the first side, and then those of the second.
struct MergedColumns {
    origin: String,
    names: Vec<String>,
    sides: [Arc<Dataset>; 2],
    /// One for each joined trace.
    joins: Vec<Join>,
}

/// A column as the side that has it knows it.
struct SideColumn {
    side: usize,
    column: ColumnRef,
}

impl MergedColumns {
    fn first_width(&self) -> usize {
        self.sides[0].column_names().len()
    }

    fn locate(&self, column: &ColumnRef) -> Result<SideColumn> {
        // A name that no column has goes to a side that answers to it, unless both do.
        let is_unknown = column
            .name()
            .is_some_and(|name| !self.names.iter().any(|own| names::same(own, name)));
        let side = match self.sides.each_ref().map(|side| {
            is_unknown && (side.answers_to_any_name() || side.outline(column).is_some())
        }) {
            [true, false] => 0,
            [false, true] => 1,
            _ => usize::from(names::find(&self.origin, &self.names, column)? >= self.first_width()),
        };

        // A name is passed on as it is, since the files of a glob may order their columns freely.
        let column = match column {
            ColumnRef::Name(_) => column.clone(),
            ColumnRef::Number(number) => ColumnRef::Number(number - side * self.first_width()),
        };
        Ok(SideColumn { side, column })
    }
}

impl FileColumns for MergedColumns {
    fn file(&self) -> &str {
        &self.origin
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>> {
        let SideColumn { side, column } = self.locate(column)?;
        let own = self.sides[side].column(&column, reading.clone())?;
        let traces = self.joins.iter().map(|join| Retiming {
            trace: join.sources[side].trace,
            own: self.sides[side].clock(join.sources[side].trace),
            joined: &join.clock,
            samples: &join.sources[side].samples,
        });
        Ok(retimed(&own, traces))
    }

    fn is_signal(&self, index: usize) -> bool {
        match index.checked_sub(self.first_width()) {
            Some(index) => self.sides[1].is_signal(index),
            None => self.sides[0].is_signal(index),
        }
    }

    fn outline(&self, index: usize) -> Option<ChannelOutline<'_>> {
        let SideColumn { side, column } = self.locate(&ColumnRef::Number(index + 1)).ok()?;
        self.sides[side].outline(&column)
    }

    fn unit(&self, column: &ColumnRef) -> Option<String> {
        let SideColumn { side, column } = self.locate(column).ok()?;
        self.sides[side].unit(&column)
    }

    fn has_fixed_order(&self) -> bool {
        false
    }

    fn is_continuous(&self, column: &ColumnRef) -> bool {
        let found = self.locate(column);
        let answer = found.and_then(|it| self.sides[it.side].is_continuous(&it.column));
        answer.unwrap_or(false)
    }

    fn max_gap(&self, column: &ColumnRef) -> Option<f64> {
        let SideColumn { side, column } = self.locate(column).ok()?;
        self.sides[side].max_gap(&column)
    }
}
