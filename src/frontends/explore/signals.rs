//! Sorts the columns of some traces into signals, and those that say nothing of behaviour.

use std::collections::HashSet;

use super::columns::{Chosen, Data, Names, Samples, heading, read};
use super::files::LeftOut;
use super::headings::{
    names_a_clock, names_a_counter, names_a_covariance, names_a_label, names_a_stamp,
    names_a_transform, names_an_id,
};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::sampling::{SILENT_STEPS, median_step, silence};
use crate::data::traces::{ColumnRef, Dataset};
use crate::mining::MAX_SIGNALS;

/// The share of its steps that are alike in a counter. It may wrap around in the others.
const EVEN_STEPS: f64 = 0.95;
/// How far a clock strays from a straight line, as a share of its range.
const CLOCK_JITTER: f64 = 0.002;

pub struct Selection {
    pub signals: Vec<Chosen>,
    pub left_out: Vec<LeftOut>,
}

/// Why a column of numbers is no signal.
#[derive(Clone, Copy, PartialEq)]
enum Objection {
    Constant,
    Id,
    Label,
    Counter,
    Clock,
    Transform,
    Covariance,
    /// It may only be a ramp.
    InStepWithTime,
    ConstantInEachTrace,
}

impl Objection {
    fn reason(self) -> &'static str {
        match self {
            Self::Constant => "constant",
            Self::Id => "an id",
            Self::Label => "a label",
            Self::Counter => "a counter",
            Self::Clock => "a clock",
            Self::Transform => "of several frames in turn",
            Self::Covariance => "a covariance",
            Self::InStepWithTime => "a counter or a clock",
            Self::ConstantInEachTrace => "constant in each trace",
        }
    }

    /// Whether the column is better than none.
    fn is_weak(self) -> bool {
        matches!(
            self,
            Self::Transform | Self::Covariance | Self::InStepWithTime | Self::ConstantInEachTrace
        )
    }
}

impl Chosen {
    fn objection(&self, whole: &Dataset) -> Result<Option<Objection>> {
        let (low, high) = self.column.range();
        if low == high {
            return Ok(Some(Objection::Constant));
        }

        let name = &self.heading;
        let by_name = if names_an_id(name) && !self.signal.boolean {
            Some(Objection::Id)
        } else if names_a_label(name) {
            Some(Objection::Label)
        } else {
            names_a_counter(name).then_some(Objection::Counter)
        };
        if by_name.is_some()
            && self.always(whole, |values| values.iter().all(|it| it.fract() == 0.0))?
        {
            return Ok(by_name);
        }

        Ok(
            if names_a_stamp(name)
                || (names_a_clock(name) && self.always(whole, <[f64]>::is_sorted)?)
            {
                Some(Objection::Clock)
            } else if names_a_transform(name) {
                Some(Objection::Transform)
            } else if names_a_covariance(name) {
                Some(Objection::Covariance)
            } else if whole.len() > 1
                && self.always(whole, |values| values.iter().all(|it| *it == values[0]))?
            {
                Some(Objection::ConstantInEachTrace)
            } else if counts_rows(self, whole)? || follows_the_clock(self, whole)? {
                Some(Objection::InStepWithTime)
            } else {
                None
            },
        )
    }

    /// Whether its values pass a test in every trace.
    fn always(&self, whole: &Dataset, test: impl Fn(&[f64]) -> bool) -> Result<bool> {
        self.all_traces(whole, |samples, _, _| test(&samples.values))
    }
}

/// `wanted` has the columns that the user has named, which are then the only signals.
pub fn select(context: &Context, data: Data, wanted: &[ColumnRef]) -> Result<Selection> {
    let mut names = Names::new(data.sample);
    let mut signals = Vec::new();
    let mut left_out = Vec::new();
    if !wanted.is_empty() {
        for column in wanted {
            signals.extend(read(
                data,
                heading(data.sample, column),
                column,
                &mut names,
            )?);
        }
        return Ok(Selection { signals, left_out });
    }

    let mut doubtful = Vec::new();
    for (heading, column) in data.sample.signal_columns() {
        let read = read(data, heading.clone(), &column, &mut names);
        context.checkpoint()?;
        if let Err(error) = &read {
            left_out.push(LeftOut::new(&heading, &error.message));
        }

        for chosen in read.unwrap_or_default() {
            match chosen.objection(data.whole)? {
                None => signals.push(chosen),
                Some(objection) if objection.is_weak() => doubtful.push((chosen, objection)),
                Some(objection) => left_out.push(LeftOut::new(&heading, objection.reason())),
            }
        }

        // Each further column would be read from the file, only to be refused with the rest.
        if signals.len() > MAX_SIGNALS && data.whole.is_on_disk() {
            let message = format!("this needs from 1 to {MAX_SIGNALS} signals, but has more");
            return Err(Diagnostic::unplaced(message).hint("`--signal` names a column to use"));
        }
    }

    let is_short_of_signals = signals.is_empty();
    for (chosen, objection) in doubtful {
        if is_short_of_signals {
            signals.push(chosen);
        } else {
            left_out.push(LeftOut::new(&chosen.heading, objection.reason()));
        }
    }

    // A column of words has been judged once for each.
    left_out.dedup_by(|a, b| a.name == b.name);
    let used: HashSet<&String> = signals.iter().map(|chosen| &chosen.heading).collect();
    left_out.retain(|it| !used.contains(&it.name));
    Ok(Selection { signals, left_out })
}

fn counts_rows(chosen: &Chosen, whole: &Dataset) -> Result<bool> {
    let rows: usize = (0..whole.len()).map(|trace| whole.rows(trace)).sum();
    let mut steps = 0;
    let mut increments = 0;

    chosen.all_traces(whole, |Samples { values, .. }, _, _| {
        steps += values.len() - 1;
        increments += values.windows(2).filter(|it| it[1] - it[0] == 1.0).count();
        // The rest cannot make up for more. A channel of a log may have more samples than it has rows.
        chosen.column.is_channel()
            || (steps - increments) as f64 <= (1.0 - EVEN_STEPS) * rows as f64
    })?;
    Ok(increments as f64 >= EVEN_STEPS * steps as f64)
}

/// Whether it rises in a straight line, at the same rate in every trace.
fn follows_the_clock(chosen: &Chosen, whole: &Dataset) -> Result<bool> {
    let mut shared_rate = None;
    chosen.all_traces(whole, |Samples { ticks, values }, part, trace| {
        let last = values.len() - 1;
        if last == 0 {
            return true;
        }

        let rise = values[last] - values[0];
        let per_tick = rise / (ticks[last] - ticks[0]) as f64;
        let is_straight = ticks.iter().zip(&values).all(|(tick, value)| {
            let expected = values[0] + per_tick * (tick - ticks[0]) as f64;
            (value - expected).abs() < CLOCK_JITTER * rise
        });
        let rate = per_tick * part.clock(trace).tick.per_unit();
        is_straight && (rate / *shared_rate.get_or_insert(rate) - 1.0).abs() <= CLOCK_JITTER
    })
}

/// If some signal falls silent, how long a sample should stay known: many steps of the slowest.
pub fn max_gap(whole: &Dataset, signals: &[Chosen]) -> Result<Option<f64>> {
    if !signals.iter().any(|chosen| chosen.column.has_gaps()) {
        return Ok(None);
    }

    let mut longest_step: f64 = 0.0;
    let mut falls_silent = false;
    for chosen in signals {
        chosen.all_traces(whole, |Samples { ticks, .. }, part, trace| {
            let clock = part.clock(trace);
            let rows = part.all_ticks(trace).unwrap_or(clock.ticks.clone());
            if let Some(silence) = silence(&ticks, &rows, &(0..i64::MAX)) {
                falls_silent = true;
                longest_step = longest_step.max(clock.tick.time(silence.step));
            } else if ticks.len() > SILENT_STEPS as usize {
                let step = median_step(&ticks).unwrap_or(0);
                longest_step = longest_step.max(clock.tick.time(step));
            }
            true
        })?;
    }
    Ok(falls_silent.then_some(longest_step * SILENT_STEPS as f64))
}
