//! Puts some traces of a dataset on one clock, so that a tick is the same moment in each.
//!
//! Each keeps its own rows, and gains an empty one at the first and at the last time of any of them:
//!
//! ```text
//! a: t  x      b: t  x         a: t  x      b: t  x
//!    10 1         11 5    ->      0  1         0
//!    12 2         13 6            2  2         1  5
//!                                 3            3  6
//! ```

use std::sync::Arc;

use super::dataset::Dataset;
use super::merge::{FLOAT_NOISE, Source, check_apart};
use super::retimed::{Retiming, retimed};
use crate::base::decimal::Decimal;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnRef, LoadOptions, Reading};
use crate::data::samples::{Block, ChannelOutline, FileColumns, LoadedFile};
use crate::data::time::clock::Clock;
use crate::data::time::instants::Instants;
use crate::data::time::timeline::{Alignment, Timeline};

/// The dataset, with its `members` on one clock. Every trace keeps its number.
pub fn on_shared_clock(dataset: &Arc<Dataset>, members: &[usize]) -> Result<Arc<Dataset>> {
    check_units(dataset, members)?;
    let timelines: Vec<&Timeline> = members
        .iter()
        .map(|it| &dataset.traces[*it].timeline)
        .collect();
    if timelines
        .windows(2)
        .all(|pair| have_same_ends(pair[0], pair[1]))
    {
        return Ok(dataset.clone());
    }

    let times: Vec<Decimal> = timelines.iter().flat_map(|it| it.times()).collect();
    let mut shared = Alignment::new(&Instants::of(&times), Decimal::new(1, 0), FLOAT_NOISE);
    shared.timeline.timescale = timelines[0].timescale;
    shared.timeline.style.clone_from(&timelines[0].style);

    let mut traces = dataset.traces.clone();
    let mut moved: Vec<Vec<usize>> = traces
        .iter()
        .map(|it| (0..it.timeline.len()).collect())
        .collect();
    let mut samples = shared.samples.into_iter();
    for member in members {
        dataset.context.checkpoint()?;
        let source = Source {
            trace: *member,
            samples: samples.by_ref().take(dataset.rows(*member)).collect(),
        };
        check_apart(dataset, &source, "the other places")?;

        let mut rows = [&[0], &source.samples[..], &[shared.timeline.len() - 1]].concat();
        rows.dedup();
        traces[*member].timeline = shared.timeline.select(&rows);

        let own = source.samples.iter();
        moved[*member] = own.map(|it| rows.partition_point(|row| row < it)).collect();
    }

    let columns = Box::new(MovedColumns {
        original: dataset.clone(),
        clocks: traces.iter().map(|it| it.timeline.clock.clone()).collect(),
        moved,
    });
    let files = vec![LoadedFile { traces, columns }];
    let options = LoadOptions::default();
    let mut result = Dataset::of_files(&dataset.context, &dataset.origin, files, &options);
    result.epoch_unit = dataset.epoch_unit();
    Ok(Arc::new(result))
}

fn have_same_ends(one: &Timeline, other: &Timeline) -> bool {
    one.origin == other.origin
        && one.clock.tick == other.clock.tick
        && one.clock.ticks.last() == other.clock.ticks.last()
}

fn check_units(dataset: &Dataset, members: &[usize]) -> Result<()> {
    let mut pairs = members.windows(2);
    let Some(pair) = pairs.find(|it| dataset.timescale(it[0]) != dataset.timescale(it[1])) else {
        return Ok(());
    };

    let [one, other] = [pair[0], pair[1]].map(|trace| quoted(dataset.name(trace)));
    let problem = format!("the times of {one} and {other} count in different units");
    Err(DataError::new(&dataset.origin, problem)
        .with_hint("give `load` a `time_unit:`, which converts them"))
}

/// The columns of a dataset, on new clocks.
struct MovedColumns {
    original: Arc<Dataset>,
    /// One for each trace.
    clocks: Vec<Clock>,
    /// For each trace, the row that each of its samples became.
    moved: Vec<Vec<usize>>,
}

impl FileColumns for MovedColumns {
    fn file(&self) -> &str {
        &self.original.origin
    }

    fn names(&self) -> &[String] {
        self.original.column_names()
    }

    fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>> {
        let own = self.original.column(column, reading.clone())?;
        let traces = (0..self.clocks.len()).map(|trace| Retiming {
            trace,
            own: self.original.clock(trace),
            joined: &self.clocks[trace],
            samples: &self.moved[trace],
        });
        Ok(retimed(&own, traces))
    }

    fn is_signal(&self, index: usize) -> bool {
        self.original.is_signal(index)
    }

    fn answers_to_any_name(&self) -> bool {
        self.original.answers_to_any_name()
    }

    fn has_fixed_order(&self) -> bool {
        false
    }

    fn max_gap(&self, column: &ColumnRef) -> Option<f64> {
        self.original.max_gap(column)
    }

    fn outline(&self, index: usize) -> Option<ChannelOutline<'_>> {
        self.original.outline(&ColumnRef::Number(index + 1))
    }

    fn unit(&self, column: &ColumnRef) -> Option<String> {
        self.original.unit(column)
    }

    fn is_continuous(&self, column: &ColumnRef) -> bool {
        self.original.is_continuous(column).unwrap_or(false)
    }

    fn check_unchanged(&self, column: Option<&ColumnRef>) -> Result<()> {
        self.original.check_unchanged(column)
    }
}
