//! Makes each trace's clock from a time column, and refuses times that would give a wrong trace.
//!
//! Rows that rise strictly become samples as they are. Any others are sorted, and those at one
//! instant are joined, unless that would hide a fault in the file:
//!
//! ```text
//! 0 2 1 3              sorted
//! 0 1 1 2              joined, as at a solver's event
//! 0 1 2 0 1 2          refused: two runs
//! 0 0 0 1 1 1 2 2 2    refused: a clock that is coarser than the rows
//! 0 1 2 1e36           refused: no tick keeps the first three apart
//! ```

use std::collections::BTreeMap;

use super::placement::TraceRows;
use super::readings_hints;
use super::repeats::{self, Loss, RowComparer};
use crate::base::decimal::Decimal;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{LoadRequest, Repeats};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::time::cycle::Cycle;
use crate::data::time::digits::are_distinct;
use crate::data::time::epoch;
use crate::data::time::instants::Instants;
use crate::data::time::parse::Form;
use crate::data::time::restart::{self, Origin};
use crate::data::time::timeline::{Alignment, Timeline};
use crate::data::time::times::Times;
use crate::logic::FLOAT_NOISE;

pub enum TraceClock {
    /// Each row is a sample, in the order of the file.
    InOrder(Box<Timeline>),
    Rearranged(Box<Alignment>),
}

impl TraceClock {
    pub fn is_in_order(&self) -> bool {
        matches!(self, Self::InOrder(_))
    }

    pub fn timeline(&self) -> &Timeline {
        match self {
            Self::InOrder(timeline) => timeline,
            Self::Rearranged(alignment) => &alignment.timeline,
        }
    }
}

pub struct ClockBuilder<'a> {
    table: &'a OpenTable,
    column: usize,
    pub times: &'a Times,
    form: Form,
    cycle: Option<Cycle>,
    pub are_long_floats: bool,
    pub unit: Decimal,
    repeats: Option<Repeats>,
    comparer: RowComparer<'a>,
}

impl<'a> ClockBuilder<'a> {
    /// `None` if the table has no time column.
    pub fn new(table: &'a OpenTable, request: &LoadRequest) -> Option<Self> {
        let column = *table.roles.time.last()?;
        let ParsedColumn::Times {
            times,
            form: Some(form),
            calendar,
        } = &table.parsed.columns[column]
        else {
            return None;
        };

        Some(Self {
            table,
            column,
            times,
            form: *form,
            cycle: calendar.cycle(*form),
            are_long_floats: *form == Form::Number && table.raw.are_long_floats(times),
            unit: request.unit,
            repeats: request.options.repeats,
            comparer: RowComparer::new(table),
        })
    }

    pub fn build(&self, rows: &TraceRows) -> Result<TraceClock> {
        let rows: Vec<usize> = rows.iter().collect();
        let mut instants = instants(self.times, rows.iter().copied(), self.are_long_floats);
        let mut alignment = Alignment::new(&instants, self.unit, FLOAT_NOISE);
        if alignment.is_one_to_one() {
            return Ok(TraceClock::InOrder(alignment.timeline.into()));
        }

        // Channels may overlap and share instants, so each is checked by itself.
        self.check_span(&rows, &alignment)?;
        let channels = self.channels(&rows);
        for channel in &channels {
            self.check_order(&rows, channel, &instants)?;
            if self.repeats.is_none() {
                self.check_repeats(&rows, channel, &alignment.samples)?;
            }
        }

        if self.repeats == Some(Repeats::Spread) {
            // Spread times lie between the written ones, and so need more digits and a new clock.
            repeats::refine(&mut instants);
            for channel in channels {
                self.spread(&rows, channel, &mut instants)?;
            }
            alignment = Alignment::new(&instants, self.unit, FLOAT_NOISE);
        }
        Ok(TraceClock::Rearranged(alignment.into()))
    }

    /// The indices into `rows` of each channel that keeps its own time. Most files have one.
    fn channels(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let Some(channel_of) = self.table.raw.channels() else {
            return vec![(0..rows.len()).collect()];
        };

        // The map is ordered, so that the same fault is reported each time.
        let mut channels: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            channels.entry(channel_of[*row]).or_default().push(index);
        }
        channels.into_values().collect()
    }

    /// An error about the time in a row. `problem` gets that time as the file writes it.
    fn error(&self, row: usize, hint: &str, problem: impl Fn(&str) -> String) -> DataError {
        self.table.raw.error_at(row, self.column, &|cell| {
            DataError::unplaced(problem(&quoted(cell))).with_hint(hint)
        })
    }

    /// A hint, followed by one about readings if the file may hold them.
    fn or_readings(&self, hint: &str) -> String {
        match readings_hints::suggestion(&*self.table.raw, &self.table.roles, None) {
            Some(suggestion) => format!("{hint}; {suggestion}"),
            None => hint.into(),
        }
    }

    /// Refuses a span so long that no tick can keep its other times apart.
    fn check_span(&self, rows: &[usize], alignment: &Alignment) -> Result<()> {
        let collapsed = self.collapsed_pairs(rows, alignment);
        let Some(pair) = collapsed.first() else {
            return Ok(());
        };
        // A circuit solver's first steps may be far shorter than the rest.
        let are_few = collapsed.len() * 10 < rows.len();
        if are_few && self.repeats == Some(Repeats::Last) {
            return Ok(());
        }

        // The row to mend is the one that stretches the span, not the two that suffer for it.
        let [near, next] = pair.map(|row| self.times.get(row));
        let farthest = self.farthest_from(near, rows).unwrap_or(pair[1]);
        let hint = if are_few {
            "mend or remove this row, or add `repeats: \"last\"` to make such close times one"
        } else {
            "mend or remove this row; a trace's times are kept to 17 digits of its span"
        };
        Err(self.error(farthest, hint, |time| {
            format!("the time {time} is so far off that {near} and {next} would be one instant")
        }))
    }

    /// The pairs of rows that have distinct times and yet became one sample.
    fn collapsed_pairs(&self, rows: &[usize], alignment: &Alignment) -> Vec<[usize; 2]> {
        let mut first_rows = vec![None; alignment.timeline.len()];
        let mut pairs = Vec::new();
        for (&row, &sample) in rows.iter().zip(&alignment.samples) {
            let first = *first_rows[sample].get_or_insert(row);
            if first != row && are_distinct(self.times.get(first), self.times.get(row), FLOAT_NOISE)
            {
                pairs.push([first, row]);
            }
        }
        pairs
    }

    fn farthest_from(&self, time: Decimal, rows: &[usize]) -> Option<usize> {
        let distances = rows
            .iter()
            .map(|row| (self.times.get(*row).to_f64() - time.to_f64()).abs());
        let farthest = rows
            .iter()
            .zip(distances)
            .max_by(|(_, a), (_, b)| a.total_cmp(b));
        farthest.map(|(row, _)| *row)
    }

    /// Refuses the steps back in time that sorting would turn into a wrong trace.
    fn check_order(&self, rows: &[usize], channel: &[usize], all: &Instants) -> Result<()> {
        if channel.is_sorted_by_key(|index| all.units[*index]) {
            return Ok(());
        }
        let own = all.select(channel);

        if let Some(cycle) = self.cycle
            && let Some(position) = cycle.first_wrap(&own.units, own.exponent)
        {
            let row = rows[channel[position]];
            return Err(self
                .table
                .raw
                .error_at(row, self.column, &|cell| cycle.refusal(cell)));
        }
        if let Some(position) = own.first_revisit() {
            return Err(self.step_back(
                rows[channel[position]],
                "which this trace has already passed",
            ));
        }
        if let Some(position) = restart::find(&own.units, self.origin(rows)) {
            return Err(self.step_back(rows[channel[position]], "as if the clock started again"));
        }
        Ok(())
    }

    fn step_back(&self, row: usize, reason: &str) -> DataError {
        let hint = if self.table.roles.id.is_empty() {
            "if the file holds several runs, name the column that tells them apart with `id:`"
        } else {
            "two runs seem to share one id; add a column that tells them apart, \
             as in `id: [\"run\", \"day\"]`"
        };
        self.error(row, &self.or_readings(hint), |time| {
            format!("time steps back to {time}, {reason}")
        })
    }

    fn origin(&self, rows: &[usize]) -> Origin {
        let are_dates = match self.form {
            Form::Zoned | Form::Local => true,
            Form::Number => rows
                .iter()
                .all(|row| epoch::may_be_date(self.times.get(*row))),
            Form::HoursMinutesSeconds => false,
        };
        if are_dates {
            Origin::Calendar
        } else {
            Origin::Arbitrary
        }
    }

    /// Refuses to drop many rows because they share their instants.
    fn check_repeats(&self, rows: &[usize], channel: &[usize], samples: &[usize]) -> Result<()> {
        // The order has been checked, so the rows of an instant are neighbours.
        let instants = channel.chunk_by(|a, b| samples[*a] == samples[*b]);
        let count = instants.clone().count();
        let repeated: Vec<Vec<usize>> = instants
            .filter(|group| group.len() > 1)
            .map(|group| group.iter().map(|index| rows[*index]).collect())
            .collect();
        let Some(loss) = self.comparer.large_loss(&repeated, count, channel.len()) else {
            return Ok(());
        };

        Err(self.refuse_loss(&loss, count))
    }

    /// The error for a loss that is too large, in a trace of so many instants.
    pub fn refuse_loss(&self, loss: &Loss, count: usize) -> DataError {
        const HINT: &str = "add `repeats: \"spread\"` to space such rows evenly up to the next instant, \
            or `repeats: \"last\"` to keep only the last; if they are of different traces, give `id:`";

        self.error(loss.first_row, &self.or_readings(HINT), |time| {
            format!(
                "rows that differ share the time {time}; this is so at {} of {count} instants",
                loss.instants
            )
        })
    }

    fn spread(
        &self,
        rows: &[usize],
        mut channel: Vec<usize>,
        instants: &mut Instants,
    ) -> Result<()> {
        // With the newest row first, the rows within an instant run backwards too.
        if restart::is_reversed(&instants.select(&channel).units) {
            channel.reverse();
        }
        channel.sort_by_key(|index| instants.units[*index]);

        repeats::spread(&mut instants.units, &channel).ok_or_else(|| {
            self.error(
                rows[channel[0]],
                "give the time between rows with `dt:`",
                |time| format!("every row has the time {time}, so there is no step to spread over"),
            )
        })
    }
}

/// The times that some rows stand for.
pub fn instants(
    times: &Times,
    rows: impl Iterator<Item = usize> + Clone,
    are_long_floats: bool,
) -> Instants {
    let decimals = rows.clone().map(|row| times.get(row));
    let written = match times {
        Times::Scaled { units, exponent } => Instants {
            units: rows.map(|row| units[row].into()).collect(),
            exponent: *exponent,
        },
        _ => Instants::of(&decimals.clone().collect::<Vec<_>>()),
    };

    let earliest = *written.units.iter().min().unwrap_or(&0);
    let span = written.units.iter().max().unwrap_or(&0) - earliest;
    if !are_long_floats || is_near_zero(earliest, span) {
        return written;
    }

    let shortest = decimals.map(|time| Decimal::from_f64(time.to_f64()).unwrap_or(time));
    Instants::of(&shortest.collect::<Vec<_>>())
}

/// Near 0, rounding to ticks drops a float's spurious digits anyway, and far sooner.
pub fn is_near_zero(earliest: i128, span: i128) -> bool {
    earliest.abs() / 10 < span
}
