//! Sorts the rows of a delimited file into traces, each in time order.

use std::ops::Range;

use rayon::prelude::*;

use super::clock::{Instants, Timeline};
use super::columns::{Cells, Columns, Keys};
use super::dataset::{Block, LoadedFile, Part, Placement, Trace};
use super::dialect::Dialect;
use super::files::TextFile;
use super::header::Wanted;
use super::sheet::{Roles, Sheet};
use super::time::{Form, Times};
use super::{ColumnRef, DataError, LoadOptions, names, quoted, scan};
use crate::decimal::Decimal;

/// Floats this close, for their size, are a few roundings apart.
const FLOAT_NOISE: f64 = 5e-16;

/// The rows of one trace, in the order of the file.
type Rows = Vec<Range<usize>>;

pub fn read(file: TextFile, options: &LoadOptions, unit: Decimal) -> Result<LoadedFile, DataError> {
    let sheet = open(file, options)?;
    let lines = Sheet::count_lines(sheet.body());
    sheet.file.check_padding(lines, sheet.width())?;
    let scanned = scan::can_read(&sheet).then(|| scan::read(&sheet, lines, scan::pieces(&sheet)));
    let columns = match scanned.flatten() {
        Some(columns) => columns,
        None => Columns::read(&sheet)?,
    };
    sheet.refuse_totals()?;
    arrange(sheet, columns, unit)
}

pub fn open(file: TextFile, options: &LoadOptions) -> Result<Sheet, DataError> {
    let mut wanted = Wanted { names: Vec::new(), has_time: options.dt.is_none() };
    for column in [&options.id, &options.time, &options.label] {
        if let Some(ColumnRef::Name(name)) = column.as_ref().filter(|c| !c.to_string().is_empty()) {
            wanted.names.push(name);
        }
    }
    if wanted.has_time && options.time.is_none() {
        wanted.names.extend(names::TIME_NAMES);
    }
    let dialect = Dialect::of(&file.text, &wanted);
    if dialect.body.is_empty() || dialect.names.is_empty() {
        return Err(file.no_rows());
    }
    let find = |column: &Option<ColumnRef>| {
        column.as_ref().map(|column| names::find(&file.name, &dialect.names, column)).transpose()
    };
    let mut roles =
        Roles { id: find(&options.id)?, time: find(&options.time)?, label: find(&options.label)? };
    if wanted.has_time && roles.time.is_none() {
        roles.time = Some(names::find_time(&file.name, &dialect.names)?);
    }
    if let Some(time) = roles.time.filter(|_| roles.time == roles.id || roles.time == roles.label) {
        let column = names::describe(&dialect.names, time);
        return Err(DataError::new(
            &file.name,
            format!("{column} is the time, so it cannot be the id or label"),
        ));
    }
    Ok(Sheet { file, dialect, roles, keeps_empty_rows: roles.time.is_none() && roles.id.is_none() })
}

fn arrange(sheet: Sheet, columns: Columns, unit: Decimal) -> Result<LoadedFile, DataError> {
    if columns.rows == 0 {
        return Err(sheet.file.no_rows());
    }
    let keys = |role: Option<usize>| match &columns.cells[role?] {
        Cells::Keys { keys, .. } => Some(keys),
        _ => None,
    };
    let ids = keys(sheet.roles.id);
    let mut groups = vec![Rows::new(); ids.map_or(1, |ids| ids.texts.len())];
    match ids {
        Some(ids) => ids.runs.iter().for_each(|(id, rows)| groups[*id].push(rows.clone())),
        None => groups[0].push(0..columns.rows),
    }
    let timer = sheet.roles.time.and_then(|column| Timer::new(&sheet, column, &columns, unit));

    let mut traces: Vec<Trace> = Vec::with_capacity(groups.len());
    let mut placement = Placement::in_order(columns.rows);
    let mut start = 0;
    for (index, rows) in groups.iter().enumerate() {
        let previous = traces.last().map(|trace| &trace.timeline);
        let (timeline, samples) = match &timer {
            Some(timer) => timer.timeline(rows, previous)?,
            None => (Timeline::even(rows.iter().map(Range::len).sum(), unit, previous), None),
        };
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
        let label = keys(sheet.roles.label).map(|labels| label(&sheet, labels, rows));
        traces.push(Trace { name, label: label.transpose()?.flatten(), timeline });
    }
    placement.samples = start;

    let block = |cells| match cells {
        Cells::Numbers { values, has_truth_words } => {
            Some(Block::new(placement.apply(values), has_truth_words))
        }
        _ => None,
    };
    let blocks = columns.cells.into_par_iter().map(block).collect();
    Ok(LoadedFile { traces, part: Part::Sheet { sheet, blocks, placement } })
}

fn each(rows: &Rows) -> impl Iterator<Item = usize> {
    rows.iter().cloned().flatten()
}

/// The one label that a trace's rows carry. Some of them may leave it out.
fn label(sheet: &Sheet, labels: &Keys, rows: &Rows) -> Result<Option<String>, DataError> {
    let mut found: Option<&String> = None;
    for rows in rows {
        let first = labels.runs.partition_point(|(_, run)| run.end <= rows.start);
        for (key, run) in labels.runs[first..].iter().take_while(|(_, run)| run.start < rows.end) {
            let text = &labels.texts[*key];
            if text.is_empty() || *found.get_or_insert(text) == text {
                continue;
            }
            let earlier = quoted(found.unwrap_or(text));
            return Err(sheet.error_at(run.start.max(rows.start), sheet.roles.label.unwrap_or(0), |cell| {
                DataError::unplaced(format!("the label {} differs from the trace's earlier {earlier}", quoted(cell)))
                    .with_hint("a label belongs to a whole trace; `id:` names the column that tells traces apart")
            }));
        }
    }
    Ok(found.cloned())
}

/// Makes each trace's clock from a time column.
struct Timer<'a> {
    sheet: &'a Sheet,
    column: usize,
    times: &'a Times,
    form: Form,
    are_long_floats: bool,
    unit: Decimal,
}

impl<'a> Timer<'a> {
    fn new(sheet: &'a Sheet, column: usize, columns: &'a Columns, unit: Decimal) -> Option<Self> {
        let Cells::Times { times, form: Some(form) } = &columns.cells[column] else { return None };
        let are_long_floats = *form == Form::Number && times.are_long_floats();
        Some(Self { sheet, column, times, form: *form, are_long_floats, unit })
    }

    /// A trace's clock, and the sample that each row becomes unless they are one for one in order.
    fn timeline(
        &self,
        rows: &Rows,
        previous: Option<&Timeline>,
    ) -> Result<(Timeline, Option<Vec<usize>>), DataError> {
        if let (Times::Scaled { units, exponent }, false) = (self.times, self.are_long_floats) {
            let unit = Decimal::new(self.unit.mantissa(), self.unit.exponent() + exponent);
            let timeline = match &rows[..] {
                [only] => Timeline::without_rounding(&units[only.clone()], unit, previous),
                _ => Timeline::without_rounding(
                    &Vec::from_iter(each(rows).map(|row| units[row])),
                    unit,
                    previous,
                ),
            };
            if let Some(timeline) = timeline {
                return Ok((timeline, None));
            }
        }
        let instants = self.instants(rows);
        if !instants.units.is_sorted() {
            self.check_order(rows, &instants)?;
        }
        let (timeline, samples) = Timeline::of_unsorted(&instants, self.unit, FLOAT_NOISE);
        Ok((timeline, Some(samples)))
    }

    fn instants(&self, rows: &Rows) -> Instants {
        let times = || each(rows).map(|row| self.times.get(row));
        let written = match self.times {
            Times::Scaled { units, exponent } => Instants {
                units: each(rows).map(|row| units[row].into()).collect(),
                exponent: *exponent,
            },
            Times::Wide(_) => Instants::of(&times().collect::<Vec<_>>()),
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
            Err(self.sheet.error_at(row, self.column, |cell| {
                DataError::unplaced(format!("time steps back to {}, {problem}", quoted(cell)))
                    .with_hint(hint)
            }))
        };
        let revisits = order.windows(2).filter(|p| units[p[0]] == units[p[1]] && p[1] != p[0] + 1);
        if let Some(index) = revisits.map(|pair| pair[1]).min() {
            let hint = match self.sheet.roles.id {
                None => {
                    "if the file holds several runs, name the column that tells them apart with `id:`"
                }
                Some(_) => {
                    "two runs seem to share one id; `id:` needs a column that tells them apart"
                }
            };
            return refuse(index, "which this trace has already passed", hint);
        }
        if self.form == Form::HoursMinutesSeconds {
            let half_a_day =
                Decimal::new(12 * 3600, 0).floor_in(instants.exponent).unwrap_or(i128::MAX);
            if let Some(index) = units.windows(2).position(|pair| pair[0] - pair[1] > half_a_day) {
                return refuse(index + 1, "as if past midnight", "write the date with each time");
            }
        }
        Ok(())
    }
}
