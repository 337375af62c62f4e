//! Runs of a model, seen as some observed traces were: for as long, and at the same times.
//!
//! A peak between two samples is missing from sampled data. If the runs that it is compared with
//! showed every peak, the model would seem to peak too often, and its rates would come out wrong.
//!
//! ```text
//! events of a run     0: 5    1.2: 9    1.7: 6    3.4: 2
//! times of a trace    0       1         2         3         4
//! what is seen        5       5         6         6         2      the peak of 9 is lost
//! ```

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::logs::Recording;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::data::batch::{Batch, Traces};
use crate::logic::{Samples, Term};
use crate::stochastic::model::{Clock, Paths};

/// The schedules of some traces, which the runs take in turn.
pub struct Observation {
    /// That of the longest trace. All schedules are in its ticks.
    pub clock: Clock,
    pub recording: Recording,
    /// Whether some row lacks a sample of some signal, or a sample can grow too old to count.
    pub has_gaps: bool,
    /// How long a sample stays known.
    pub max_gap: f64,
    schedules: Vec<Schedule>,
}

/// When one trace was looked at.
#[derive(Clone)]
pub struct Schedule {
    pub end: i64,
    /// The sample times of each recorded signal. With none, every event is seen.
    times: Vec<Arc<[i64]>>,
}

/// What becomes of a sample that shows the same state as the one before.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    Keep,
    /// A held signal is the same without them, and a dense clock then costs no more than the events.
    Skip,
}

impl Observation {
    /// `signals` has one for each recorded column. The traces that `stopped_early` take the
    /// schedule of the longest other, and if there is none, the runs are left as they are.
    pub fn of(
        context: &Context,
        traces: &Traces,
        signals: &[Term],
        recording: Recording,
        stopped_early: &[usize],
        span: Span,
    ) -> Result<Option<Self>> {
        let planned = (0..traces.len()).filter(|it| stopped_early.binary_search(it).is_err());
        let longest = planned.max_by(|a, b| traces.duration(*a).total_cmp(&traces.duration(*b)));
        let Some(longest) = longest else {
            return Ok(None);
        };
        let clock = Clock::new(traces.duration(longest), span)?;

        let mut schedules: Vec<Schedule> = (0..traces.len())
            .map(|trace| Schedule {
                end: clock.ticks(traces.duration(trace)),
                times: Vec::new(),
            })
            .collect();
        if recording == Recording::Samples {
            for signal in signals {
                let times = sample_times(context, traces, signal, clock)?;
                for (schedule, times) in schedules.iter_mut().zip(times) {
                    schedule.times.push(times);
                }
            }
        }
        for trace in stopped_early {
            schedules[*trace] = schedules[longest].clone();
        }

        let max_gaps = signals
            .iter()
            .filter_map(|signal| traces.column(signal).ok()?.max_gap());
        let max_gap = max_gaps.fold(f64::INFINITY, f64::min);
        // A column that could not be read may only have been cancelled.
        context.checkpoint()?;

        Ok(Some(Self {
            clock,
            recording,
            has_gaps: max_gap.is_finite() || schedules.iter().any(Schedule::has_gaps),
            max_gap,
            schedules,
        }))
    }

    /// Steps of the golden ratio spread any stretch of runs evenly over the traces, in whatever
    /// order those are.
    pub fn schedule(&self, run: u64) -> &Schedule {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

        // The product wraps to the fractional part of the run times the ratio.
        let fraction = u128::from(run.wrapping_mul(GOLDEN_RATIO));
        &self.schedules[((fraction * self.schedules.len() as u128) >> 64) as usize]
    }
}

/// When a signal was sampled in each trace, in the ticks of `clock`.
fn sample_times(
    context: &Context,
    traces: &Traces,
    signal: &Term,
    clock: Clock,
) -> Result<Vec<Arc<[i64]>>> {
    let age = signal.age();
    let batch = Batch::new(context, traces, &[age.clone(), age.gaps()])?;

    // Many traces often have the same times, which are then held once.
    let distinct = Mutex::new(HashSet::<Arc<[i64]>>::new());
    batch.map(|_, samples| {
        let ticks = sampled_ticks(samples, clock);
        let mut distinct = distinct.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = distinct.get(&ticks[..]) {
            return Ok(known.clone());
        }

        let ticks: Arc<[i64]> = ticks.into();
        distinct.insert(ticks.clone());
        Ok(ticks)
    })
}

/// The columns are a signal's age and the gaps of that, so both are 0 where it has a sample.
fn sampled_ticks(samples: &Samples, clock: Clock) -> Vec<i64> {
    // A window may start between two samples, with the value of the first.
    let starts_held = samples.ticks[0] < samples.origin || samples.columns[0][0] > 0.0;

    let mut ticks = Vec::new();
    for (row, tick) in samples.ticks.iter().enumerate() {
        let is_sample = samples.columns.iter().all(|column| column[row] == 0.0);
        if is_sample || (row == 0 && starts_held) {
            let elapsed = (tick - samples.origin).max(0);
            ticks.push(clock.ticks(samples.tick.time(elapsed)));
        }
    }
    ticks.dedup();
    ticks
}

impl Schedule {
    fn has_gaps(&self) -> bool {
        self.times
            .iter()
            .any(|times| times.first() != Some(&0) || *times != self.times[0])
    }

    /// When the first signal is sampled.
    pub fn first_times(&self) -> &[i64] {
        self.times.first().map_or(&[], |times| times)
    }

    /// Drops the rows of a run's `events` so far that no sample can show.
    pub fn drop_unseen(&self, events: &mut Paths) {
        if self.times.is_empty() {
            return;
        }

        let ticks = &events.ticks[..events.rows];
        let mut is_seen = vec![false; ticks.len()];
        is_seen[0] = true;
        is_seen[ticks.len() - 1] = true;
        for time in self.times.iter().flat_map(|times| times.iter()) {
            is_seen[ticks.partition_point(|tick| tick <= time) - 1] = true;
        }
        events.retain(|row| is_seen[row]);
    }

    /// Adds what is seen of a run's `events` up to the tick `end`, and gives the new rows. A signal
    /// that is not sampled in a row is NaN there, as an empty cell is.
    pub fn observe(
        &self,
        events: &Paths,
        end: i64,
        repeats: Repeats,
        seen: &mut Paths,
    ) -> Range<usize> {
        let first = seen.rows;
        let event_ticks = &events.ticks[..events.rows];
        if self.times.is_empty() {
            let count = event_ticks.partition_point(|tick| *tick <= end);
            for (row, tick) in event_ticks[..count].iter().enumerate() {
                seen.push(*tick, |column| events.columns[column][row]);
            }
            return first..seen.rows;
        }

        let mut to_come: Vec<&[i64]> = self.times.iter().map(|times| &times[..]).collect();
        let mut tick = 0;
        while tick <= end {
            // Every run has a row at tick 0, so there is always one at or before this.
            let row = event_ticks.partition_point(|event| *event <= tick) - 1;
            seen.push(tick, |column| match to_come[column].first() {
                Some(next) if *next == tick => events.columns[column][row],
                _ => f64::NAN,
            });

            let earliest = match repeats {
                Repeats::Keep => tick + 1,
                // No sample shows anything new before the next event.
                Repeats::Skip => event_ticks.get(row + 1).copied().unwrap_or(i64::MAX),
            };
            for times in &mut to_come {
                *times = &times[times.partition_point(|time| *time < earliest)..];
            }
            let next = to_come.iter().filter_map(|times| times.first()).min();
            tick = next.copied().unwrap_or(i64::MAX);
        }
        first..seen.rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stochastic::model::random::Stream;

    fn random_ticks(stream: &mut Stream) -> Vec<i64> {
        let density = stream.uniform();
        (0..40)
            .filter(|tick| *tick == 0 || stream.uniform() < density)
            .collect()
    }

    fn held_at(paths: &Paths, tick: i64) -> f64 {
        paths.columns[0][paths.ticks[..paths.rows].partition_point(|it| *it <= tick) - 1]
    }

    #[test]
    fn an_observed_run_holds_the_state_at_the_last_sample() {
        for round in 0..200 {
            let mut stream = Stream::new(1, round);
            let mut events = Paths::new(1);
            for tick in random_ticks(&mut stream) {
                events.push(tick, |_| tick as f64);
            }
            let times = random_ticks(&mut stream);
            let schedule = Schedule {
                end: 30,
                times: vec![times.clone().into()],
            };

            let mut kept = events.clone();
            schedule.drop_unseen(&mut kept);

            for repeats in [Repeats::Keep, Repeats::Skip] {
                let mut seen = Paths::new(1);
                schedule.observe(&kept, 30, repeats, &mut seen);
                for tick in 0..=30 {
                    let sampled = times[times.partition_point(|time| *time <= tick) - 1];
                    assert_eq!(held_at(&seen, tick), held_at(&events, sampled));
                }
            }
        }
    }
}
