//! What a stream judges from its first samples, where a script would judge it from a whole trace.

use super::fault::{Fault, MAX_HELD};
use super::lane::{FIRST_SPARE_ROWS, Setup};
use super::program::Program;
use super::sample::Held;
use crate::base::decimal::nearest_f64;
use crate::data::batch::lengths;
use crate::data::batch::sampling::{median_step, starts_late};
use crate::logic::Tick;

/// How many steps a usual one is judged from.
const STEPS_SEEN: usize = 8;
/// How far below the first step the default tick is, at most and at least.
const MAX_TICK_DIGITS: i32 = 8;
const MIN_TICK_DIGITS: i32 = 6;
/// With this tick, a stream that counts in seconds lasts for fifteen years.
const USUAL_TICK_EXPONENT: i32 = -9;
const MIN_TICK_EXPONENT: i32 = -30;

pub fn can_start(program: &Program, held: &[Held]) -> bool {
    // The step matters only for refusing lengths on a clock that counts from 1970.
    let knows_step = program.rows.is_none_or(|it| it.epoch.is_none()) || held.len() > STEPS_SEEN;

    // Whether a signal that the first sample lacks starts late depends on its own step.
    let knows_starts = program.columns.iter().enumerate().all(|(index, column)| {
        column.operator.is_some()
            || !held[0].values[index].is_nan()
            || with_value(held, index).count() > STEPS_SEEN
    });

    held.len() >= MAX_HELD || (knows_step && knows_starts)
}

/// There must be a sample.
pub fn setup(program: &Program, held: &[Held]) -> Result<Setup, Fault> {
    let given = program.options.tick;
    let length = given.unwrap_or_else(|| default_tick(program, held));
    let tick = tick_of(length);
    check_lengths(program, held, tick)?;

    // For each signal, its first value and whether it starts late.
    let mut starts = Vec::new();
    for index in 0..program.columns.len() {
        let first = with_value(held, index).next();
        let ticks: Vec<i64> = with_value(held, index)
            .map(|sample| tick.count(sample.time - held[0].time))
            .collect();

        starts.push(first.map_or(f64::NAN, |first| first.values[index]));
        starts.push(f64::from(ticks.is_empty() || starts_late(&ticks)));
    }

    Ok(Setup {
        starts,
        rate: program.options.rate,
        tick: length,
        spare_rows: FIRST_SPARE_ROWS,
    })
}

pub fn tick_of(length: f64) -> Tick {
    Tick::decimal((length.log10().round() as i32).clamp(MIN_TICK_EXPONENT, 0))
}

fn default_tick(program: &Program, held: &[Held]) -> f64 {
    let step = held.get(1).map(|second| second.time - held[0].time);
    // With one sample, or a second that is about to be refused, any tick will do.
    let step = decade(step.filter(|step| *step > 0.0).unwrap_or(1.0));

    // A first step that happens to be short must not cut short the time that ticks can count.
    let finest = match program.rows.and_then(|rows| rows.nanosecond) {
        Some(nanosecond) => decade(nanosecond).min(step),
        None => USUAL_TICK_EXPONENT.min(step.saturating_sub(MIN_TICK_DIGITS)),
    };
    let exponent = step.saturating_sub(MAX_TICK_DIGITS).max(finest);
    nearest_f64(1, exponent.clamp(MIN_TICK_EXPONENT, 0))
}

fn decade(length: f64) -> i32 {
    // A step of 0.1 must not fall into the decade below by rounding.
    (length * 1.000001).log10().floor() as i32
}

/// Refuses a length that was surely meant in seconds, as `Traces::check_lengths` does.
fn check_lengths(program: &Program, held: &[Held], tick: Tick) -> Result<(), Fault> {
    let Some(unit) = program.rows.and_then(|rows| rows.epoch) else {
        return Ok(());
    };
    let elapsed = held.iter().map(|sample| sample.time - held[0].time);
    let ticks: Vec<i64> = elapsed.map(|time| tick.count(time)).collect();
    let Some(step) = median_step(&ticks).map(|step| tick.time(step)) else {
        return Ok(());
    };

    let core = program.core();
    for length in lengths(core) {
        let length = length.extent(&core.parameters).high;
        if length != 0.0 && length.abs() < step {
            return Err(Fault::Epoch { unit, length, step });
        }
    }
    Ok(())
}

/// The samples in which a signal has a value.
fn with_value(held: &[Held], signal: usize) -> impl Iterator<Item = &Held> {
    held.iter()
        .filter(move |sample| !sample.values[signal].is_nan())
}
