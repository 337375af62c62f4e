//! Sorts the rows of a file into traces, each in time order.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::block::{Block, Placement};
use super::clock::{Instants, Timeline};
use super::columns::{Cells, Keys};
use super::cycle::Cycle;
use super::dataset::{LoadedFile, Part, Rowed, Trace};
use super::store::Opened;
use super::time::{Form, Times};
use super::{DataError, quoted};
use crate::decimal::Decimal;
use crate::logic::FLOAT_NOISE;
use crate::progress::checkpoint;

/// The rows of one trace, in the order of the file.
type Rows = Vec<Range<usize>>;

pub fn read(mut opened: Opened, unit: Decimal) -> Result<LoadedFile, DataError> {
    let (traces, placement) = traces(&mut opened, unit)?;
    let block = |cells| match cells {
        Cells::Numbers { values, has_truth_words } => {
            Some(Block::new(placement.apply(values), has_truth_words))
        }
        _ => None,
    };
    let blocks = opened.columns.cells.into_par_iter().map(block).collect();
    let (store, roles, words) = (opened.store, opened.roles, Default::default());
    Ok(LoadedFile { traces, part: Part::Rows(Rowed { store, roles, blocks, words, placement }) })
}

/// The traces of a file, and where among their samples each row goes.
pub fn traces(opened: &mut Opened, unit: Decimal) -> Result<(Vec<Trace>, Placement), DataError> {
    let (labels, ids) = (opened.labels()?, opened.ids()?);
    let (ids, columns) = (ids.as_ref(), &opened.columns);
    let mut groups = vec![Rows::new(); ids.map_or(1, |ids| ids.texts.len())];
    match ids {
        Some(ids) => ids.runs.iter().for_each(|(id, rows)| groups[*id].push(rows.clone())),
        None => groups[0].push(0..columns.rows),
    }
    let timer = Timer::new(opened, unit);

    let mut traces: Vec<Trace> = Vec::with_capacity(groups.len());
    let mut placement = Placement::in_order(columns.rows);
    let (mut start, mut is_in_order) = (0, false);
    for (index, rows) in groups.iter().enumerate() {
        checkpoint();
        let previous = traces.last().map(|trace| &trace.timeline);
        let (timeline, samples) = match &timer {
            Some(timer)
                if let Some(same) = previous.filter(|_| is_in_order)
                    && timer.repeats(&groups[index - 1], rows) =>
            {
                (same.clone(), None)
            }
            Some(timer) => timer.timeline(rows, previous)?,
            None => (Timeline::even(rows.iter().map(Range::len).sum(), unit, previous), None),
        };
        is_in_order = samples.is_none();
        match (samples, &rows[..]) {
            (None, [only]) if only.start == start => {}
            (None, _) => each(rows).zip(start..).for_each(|(row, slot)| placement.set(row, slot)),
            (Some(samples), _) => {
                each(rows)
                    .zip(samples)
                    .for_each(|(row, sample)| placement.set(row, start + sample));
            }
        }
        start += timeline.clock.ticks.len();
        let name = ids.map_or_else(String::new, |ids| ids.texts[index].clone());
        let label = labels.as_ref().map(|labels| label(opened, labels, rows));
        traces.push(Trace { name, label: label.transpose()?.flatten(), timeline });
    }
    placement.samples = start;
    Ok((traces, placement))
}

fn each(rows: &Rows) -> impl Iterator<Item = usize> {
    rows.iter().cloned().flatten()
}

fn gathered<'a, T: Copy>(all: &'a [T], rows: &Rows) -> Cow<'a, [T]> {
    match &rows[..] {
        [only] => all[only.clone()].into(),
        _ => each(rows).map(|row| all[row]).collect(),
    }
}

/// The one label that a trace's rows carry. Some of them may leave it out.
fn label(opened: &Opened, labels: &Keys, rows: &Rows) -> Result<Option<String>, DataError> {
    let mut found: Option<&String> = None;
    for rows in rows {
        let first = labels.runs.partition_point(|(_, run)| run.end <= rows.start);
        for (key, run) in labels.runs[first..].iter().take_while(|(_, run)| run.start < rows.end) {
            let text = &labels.texts[*key];
            if text.is_empty() || *found.get_or_insert(text) == text {
                continue;
            }
            let earlier = quoted(found.unwrap_or(text));
            return Err(opened.store.error_at(run.start.max(rows.start), opened.roles.label.unwrap_or(0), &|cell| {
                DataError::unplaced(format!("the label {} differs from the trace's earlier {earlier}", quoted(cell)))
                    .with_hint("a label belongs to a whole trace; `id:` names the column that tells traces apart")
            }));
        }
    }
    Ok(found.cloned())
}

/// Makes each trace's clock from a time column.
struct Timer<'a> {
    opened: &'a Opened,
    column: usize,
    times: &'a Times,
    cycle: Option<Cycle>,
    are_long_floats: bool,
    unit: Decimal,
}

impl<'a> Timer<'a> {
    fn new(opened: &'a Opened, unit: Decimal) -> Option<Self> {
        let column = *opened.roles.time.last()?;
        let Cells::Times { times, form: Some(form), calendar } = &opened.columns.cells[column]
        else {
            return None;
        };
        let are_long_floats = *form == Form::Number && times.are_long_floats();
        Some(Self { opened, column, times, cycle: calendar.cycle(*form), are_long_floats, unit })
    }

    fn repeats(&self, earlier: &Rows, later: &Rows) -> bool {
        matches!((&earlier[..], &later[..]), ([a], [b]) if self.times.repeats(a.clone(), b.clone()))
    }

    /// A trace's clock, and the sample that each row becomes unless they are one for one in order.
    fn timeline(
        &self,
        rows: &Rows,
        previous: Option<&Timeline>,
    ) -> Result<(Timeline, Option<Vec<usize>>), DataError> {
        let quick = match self.times {
            Times::Scaled { units, exponent } if !self.are_long_floats => {
                let unit = Decimal::new(self.unit.mantissa(), self.unit.exponent() + exponent);
                Timeline::without_rounding(&gathered(units, rows), unit, previous)
            }
            Times::Floats(all) => Timeline::of_floats(&gathered(all, rows), self.unit, previous),
            _ => None,
        };
        if let Some(timeline) = quick {
            return Ok((timeline, None));
        }
        let instants = self.instants(rows);
        if !instants.units.is_sorted() {
            self.check_order(rows, &instants)?;
        }
        let (timeline, samples) = Timeline::of_unsorted(&instants, self.unit, FLOAT_NOISE);
        let is_in_order = samples.iter().copied().eq(0..samples.len());
        Ok((timeline, (!is_in_order).then_some(samples)))
    }

    fn instants(&self, rows: &Rows) -> Instants {
        let times = || each(rows).map(|row| self.times.get(row));
        let written = match self.times {
            Times::Scaled { units, exponent } => Instants {
                units: each(rows).map(|row| units[row].into()).collect(),
                exponent: *exponent,
            },
            _ => Instants::of(&times().collect::<Vec<_>>()),
        };
        let least = written.units.iter().min().unwrap_or(&0);
        let span = written.units.iter().max().unwrap_or(&0) - least;
        // Near 0, rounding to ticks drops a float's spurious digits anyway, and far sooner.
        if !self.are_long_floats || least.abs() / 10 < span {
            return written;
        }
        let shortest = |time: Decimal| Decimal::from_f64(time.to_f64()).unwrap_or(time);
        Instants::of(&times().map(shortest).collect::<Vec<_>>())
    }

    /// Refuses the steps back in time that sorting would turn into a wrong trace.
    fn check_order(&self, rows: &Rows, instants: &Instants) -> Result<(), DataError> {
        let (units, order) = (&instants.units, instants.order());
        let refuse = |index: usize, problem: &str, hint: &str| {
            let row = each(rows).nth(index).unwrap_or(0);
            Err(self.opened.store.error_at(row, self.column, &|cell| {
                DataError::unplaced(format!("time steps back to {}, {problem}", quoted(cell)))
                    .with_hint(hint)
            }))
        };
        if let Some(cycle) = self.cycle
            && let Some(index) = cycle.first_wrap(units, instants.exponent)
        {
            let row = each(rows).nth(index).unwrap_or(0);
            return Err(self.opened.store.error_at(row, self.column, &|cell| cycle.refusal(cell)));
        }
        let revisits = order.windows(2).filter(|p| units[p[0]] == units[p[1]] && p[1] != p[0] + 1);
        if let Some(index) = revisits.map(|pair| pair[1]).min() {
            let hint = match self.opened.roles.id[..] {
                [] => {
                    "if the file holds several runs, name the column that tells them apart with `id:`"
                }
                _ => {
                    "two runs seem to share one id; add a column that tells them apart, as in `id: [\"run\", \"day\"]`"
                }
            };
            return refuse(index, "which this trace has already passed", hint);
        }
        Ok(())
    }
}
