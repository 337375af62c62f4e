//! Makes each trace's clock from a time column, and refuses times that would give a wrong trace.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::clock::{Instants, Timeline};
use super::columns::Cells;
use super::cycle::Cycle;
use super::repeats::{self, Comparer};
use super::restart::{self, Origin};
use super::store::Opened;
use super::time::{Form, Times};
use super::{DataError, Repeats, epoch, quoted, readings};
use crate::base::decimal::Decimal;
use crate::logic::FLOAT_NOISE;

/// The rows of one trace, in the order of the file.
pub type Rows = Vec<Range<usize>>;

pub fn each(rows: &Rows) -> impl Iterator<Item = usize> {
    rows.iter().cloned().flatten()
}

fn gathered<'a, T: Copy>(all: &'a [T], rows: &Rows) -> Cow<'a, [T]> {
    match &rows[..] {
        [only] => all[only.clone()].into(),
        _ => each(rows).map(|row| all[row]).collect(),
    }
}

/// Whether two times differ by more than `noise` of their size, or are different whole numbers.
pub fn are_distinct(a: Decimal, b: Decimal, noise: f64) -> bool {
    let are_whole = a.exponent() >= 0 && b.exponent() >= 0;
    a != b && (are_whole || (a.to_f64() - b.to_f64()).abs() > 2.0 * noise * a.to_f64().abs())
}

pub struct Timer<'a> {
    opened: &'a Opened,
    column: usize,
    times: &'a Times,
    form: Form,
    cycle: Option<Cycle>,
    are_long_floats: bool,
    unit: Decimal,
    repeats: Option<Repeats>,
    comparer: Comparer<'a>,
}

impl<'a> Timer<'a> {
    pub fn new(opened: &'a Opened, unit: Decimal, repeats: Option<Repeats>) -> Option<Self> {
        let column = *opened.roles.time.last()?;
        let Cells::Times {
            times,
            form: Some(form),
            calendar,
        } = &opened.columns.cells[column]
        else {
            return None;
        };
        Some(Self {
            opened,
            column,
            times,
            form: *form,
            cycle: calendar.cycle(*form),
            are_long_floats: *form == Form::Number && times.are_long_floats(),
            unit,
            repeats,
            comparer: Comparer::new(opened),
        })
    }

    pub fn have_same_times(&self, earlier: &Rows, later: &Rows) -> bool {
        matches!((&earlier[..], &later[..]), ([a], [b]) if self.times.repeats(a.clone(), b.clone()))
    }

    /// A trace's clock, and the sample that each row becomes unless they are one for one in order.
    pub fn timeline(
        &self,
        rows: &Rows,
        previous: Option<&Timeline>,
    ) -> Result<(Timeline, Option<Vec<usize>>), DataError> {
        if let Some(timeline) = self.strictly_rising(rows, previous) {
            return Ok((timeline, None));
        }

        let rows: Vec<usize> = each(rows).collect();
        let mut instants = self.instants(&rows);
        let (mut timeline, mut samples) = Timeline::of_unsorted(&instants, self.unit, FLOAT_NOISE);
        if samples.iter().copied().eq(0..samples.len()) {
            return Ok((timeline, None));
        }

        self.check_span(&rows, &samples, timeline.clock.ticks.len())?;
        let channels = self.channels(&rows);
        for channel in &channels {
            self.check_order(&rows, channel, &instants)?;
            if self.repeats.is_none() {
                self.check_repeats(&rows, channel, &samples)?;
            }
        }

        if self.repeats == Some(Repeats::Spread) {
            repeats::refine(&mut instants);
            for channel in channels {
                self.spread(&rows, channel, &mut instants.units)?;
            }
            (timeline, samples) = Timeline::of_unsorted(&instants, self.unit, FLOAT_NOISE);
        }
        Ok((timeline, Some(samples)))
    }

    /// The short way, for times that need no sorting and no rounding.
    fn strictly_rising(&self, rows: &Rows, previous: Option<&Timeline>) -> Option<Timeline> {
        match self.times {
            Times::Scaled { units, exponent } if !self.are_long_floats => {
                let unit = Decimal::new(self.unit.mantissa(), self.unit.exponent() + exponent);
                Timeline::without_rounding(&gathered(units, rows), unit, previous)
            }
            Times::Floats(all) => Timeline::of_floats(&gathered(all, rows), self.unit, previous),
            _ => None,
        }
    }

    fn instants(&self, rows: &[usize]) -> Instants {
        let times = rows.iter().map(|row| self.times.get(*row));
        let written = match self.times {
            Times::Scaled { units, exponent } => Instants {
                units: rows.iter().map(|row| units[*row].into()).collect(),
                exponent: *exponent,
            },
            _ => Instants::of(&times.clone().collect::<Vec<_>>()),
        };

        let least = written.units.iter().min().unwrap_or(&0);
        let span = written.units.iter().max().unwrap_or(&0) - least;
        // Near 0, rounding to ticks drops a float's spurious digits anyway, and far sooner.
        if !self.are_long_floats || least.abs() / 10 < span {
            return written;
        }
        let shortest = times.map(|time| Decimal::from_f64(time.to_f64()).unwrap_or(time));
        Instants::of(&shortest.collect::<Vec<_>>())
    }

    /// The indices into `rows` of each channel that keeps its own time. Most files have one.
    fn channels(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let Some(channel_of) = self.opened.store.channels() else {
            return vec![(0..rows.len()).collect()];
        };
        let mut channels: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            channels.entry(channel_of[*row]).or_default().push(index);
        }
        channels.into_values().collect()
    }

    /// An error about the time in a row. `problem` gets that time as the file writes it.
    fn error(&self, row: usize, problem: impl Fn(&str) -> String, hint: &str) -> DataError {
        self.opened.store.error_at(row, self.column, &|cell| {
            DataError::unplaced(problem(&quoted(cell))).with_hint(hint)
        })
    }

    /// A hint, followed by one about readings if the file may hold them.
    fn or_readings(&self, hint: &str) -> String {
        match readings::suggestion(&*self.opened.store, &self.opened.roles, None) {
            Some(suggestion) => format!("{hint}; {suggestion}"),
            None => hint.into(),
        }
    }

    /// Refuses a span so long that no tick can keep its other times apart.
    fn check_span(&self, rows: &[usize], samples: &[usize], ticks: usize) -> Result<(), DataError> {
        let mut first_rows = vec![None; ticks];
        let mut merged = Vec::new();
        for (row, sample) in rows.iter().zip(samples) {
            let first = *first_rows[*sample].get_or_insert(*row);
            if first != *row
                && are_distinct(self.times.get(first), self.times.get(*row), FLOAT_NOISE)
            {
                merged.push([first, *row]);
            }
        }

        // A circuit solver's first steps may be far shorter than the rest.
        let are_few = merged.len() * 10 < rows.len();
        let Some(pair) = merged
            .first()
            .filter(|_| !are_few || self.repeats != Some(Repeats::Last))
        else {
            return Ok(());
        };

        let [near, next] = pair.map(|row| self.times.get(row));
        let distance = |row: &usize| (self.times.get(*row).to_f64() - near.to_f64()).abs();
        let farthest = rows
            .iter()
            .copied()
            .max_by(|a, b| distance(a).total_cmp(&distance(b)));
        let hint = if are_few {
            "mend or remove this row, or add `repeats: \"last\"` to make such close times one"
        } else {
            "mend or remove this row; a trace's times are kept to 17 digits of its span"
        };
        Err(self.error(
            farthest.unwrap_or(pair[1]),
            |time| {
                format!("the time {time} is so far off that {near} and {next} would be one instant")
            },
            hint,
        ))
    }

    /// Refuses the steps back in time that sorting would turn into a wrong trace.
    fn check_order(
        &self,
        rows: &[usize],
        channel: &[usize],
        all: &Instants,
    ) -> Result<(), DataError> {
        if channel.is_sorted_by_key(|index| all.units[*index]) {
            return Ok(());
        }
        let units = channel.iter().map(|index| all.units[*index]).collect();
        let own = Instants {
            units,
            exponent: all.exponent,
        };
        let row = |position: usize| rows[channel[position]];

        if let Some(cycle) = self.cycle
            && let Some(position) = cycle.first_wrap(&own.units, own.exponent)
        {
            return Err(self
                .opened
                .store
                .error_at(row(position), self.column, &|cell| cycle.refusal(cell)));
        }

        let (position, reason) = if let Some(position) = first_revisit(&own) {
            (position, "which this trace has already passed")
        } else if let Some(position) = restart::find(&own.units, self.origin(rows)) {
            (position, "as if the clock started again")
        } else {
            return Ok(());
        };
        let hint = if self.opened.roles.id.is_empty() {
            "if the file holds several runs, name the column that tells them apart with `id:`"
        } else {
            "two runs seem to share one id; add a column that tells them apart, as in `id: [\"run\", \"day\"]`"
        };
        let problem = |time: &str| format!("time steps back to {time}, {reason}");
        Err(self.error(row(position), problem, &self.or_readings(hint)))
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
    fn check_repeats(
        &self,
        rows: &[usize],
        channel: &[usize],
        samples: &[usize],
    ) -> Result<(), DataError> {
        // The order has been checked, so the rows of an instant are neighbours.
        let instants = channel.chunk_by(|a, b| samples[*a] == samples[*b]);
        let repeated: Vec<Vec<usize>> = instants
            .clone()
            .filter(|group| group.len() > 1)
            .map(|group| group.iter().map(|index| rows[*index]).collect())
            .collect();
        let count = instants.count();
        let Some(loss) = self.comparer.large_loss(&repeated, count, channel.len()) else {
            return Ok(());
        };

        let problem = |time: &str| {
            format!(
                "rows that differ share the time {time}; this is so at {} of {count} instants",
                loss.instants
            )
        };
        let hint = "add `repeats: \"spread\"` to space such rows evenly up to the next instant, \
            or `repeats: \"last\"` to keep only the last; if they are of different traces, give `id:`";
        Err(self.error(loss.first_row, problem, &self.or_readings(hint)))
    }

    fn spread(
        &self,
        rows: &[usize],
        mut channel: Vec<usize>,
        units: &mut [i128],
    ) -> Result<(), DataError> {
        let own: Vec<i128> = channel.iter().map(|index| units[*index]).collect();
        if restart::is_reversed(&own) {
            channel.reverse();
        }
        channel.sort_by_key(|index| units[*index]);

        repeats::spread(units, &channel).ok_or_else(|| {
            self.error(
                rows[channel[0]],
                |time| format!("every row has the time {time}, so there is no step to spread over"),
                "give the time between rows with `dt:`",
            )
        })
    }
}

/// The first index that comes back to an instant after others.
fn first_revisit(instants: &Instants) -> Option<usize> {
    let order = instants.order();
    let revisits = order.windows(2).filter(|pair| {
        instants.units[pair[0]] == instants.units[pair[1]] && pair[1] != pair[0] + 1
    });
    revisits.map(|pair| pair[1]).min()
}
