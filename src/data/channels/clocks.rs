//! The clocks of one log. Loading reads one, for the rows of the trace, and only the ends of the others.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::axis::{self, Axis};
use super::catalog::{Decoder, check_size};
use super::instants::{self, Instants};
use super::times::Times;
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::error::{DataError, Result, in_order};
use crate::data::options::{LoadRequest, Repeats};
use crate::data::time::timeline::Timeline;

pub const TIMES_HINT: &str =
    "give the time between samples with `dt:`, or name their times with `time:`";

pub struct Clocks {
    file: String,
    request: LoadRequest,
    /// How many records each has.
    pub counts: Vec<usize>,
    /// Those that have records and times for them, in order, and then those that `dt:` spaces.
    timed: Vec<usize>,
    axis: Axis,
    /// The log's last tick.
    end: i64,
    read: Vec<OnceLock<Arc<Instants>>>,
    union: OnceLock<Arc<[i64]>>,
    /// Whether `dt:` spaces the samples of any.
    pub uses_dt: bool,
    /// How many records, at the ends of the clocks, were never given a time.
    pub unwritten: usize,
}

impl Clocks {
    /// Also gives the timeline of the log's trace.
    pub fn new(
        file: &str,
        request: &LoadRequest,
        counts: Vec<usize>,
        decoder: &dyn Decoder,
    ) -> Result<(Self, Timeline)> {
        let mut outline = Outline::read(file, request, &counts, decoder)?;
        let place = leading(&outline.timed, &counts);
        let place = place.ok_or_else(|| no_times(file, &counts))?;
        let clock = outline.timed[place];

        let start = axis::earliest(&outline.ends).ok_or_else(|| out_of_range(file))?;
        let times = match outline.kept.take() {
            Some(kept) if kept.clock == clock => kept.times,
            _ => {
                let times = spaced(decoder.times(clock)?.written(), start, request);
                outline.ends[place] = times.ends();
                times
            }
        };
        let scale = request.options.time_scale.and_then(Decimal::from_f64);
        let scale = scale.unwrap_or(Decimal::new(1, 0));
        let axis = Axis::new(&outline.ends, &times, scale).ok_or_else(|| out_of_range(file))?;
        let lasts = outline.ends.iter().filter_map(|ends| axis.last_tick(ends));

        let mut clocks = Self {
            file: file.into(),
            request: request.clone(),
            read: counts.iter().map(|_| OnceLock::new()).collect(),
            counts,
            timed: outline.timed,
            end: lasts.max().unwrap_or(0),
            axis,
            union: OnceLock::new(),
            uses_dt: outline.uses_dt,
            unwritten: outline.unwritten,
        };

        // Spreading the last instant makes the log longer.
        let instants = Instants::new(clocks.ticks(&times)?);
        clocks.end = clocks.end.max(instants.ticks.last().copied().unwrap_or(0));

        let rows = with_ends(&instants.ticks, clocks.end);
        let mut timeline = Timeline::of_ticks(rows, clocks.axis.tick);
        timeline.origin = clocks
            .axis
            .origin
            .times(scale)
            .ok_or_else(|| out_of_range(file))?;
        clocks.read[clock] = Arc::new(instants).into();
        Ok((clocks, timeline))
    }

    pub fn context(&self) -> &Context {
        &self.request.context
    }

    /// Whether all the channels that have samples have them at the same times.
    pub fn is_single(&self) -> bool {
        self.timed.len() == 1
    }

    /// Whether it has records, but no times for them.
    pub fn is_untimed(&self, clock: usize) -> bool {
        self.counts[clock] > 0 && !self.uses_dt && self.timed.binary_search(&clock).is_err()
    }

    /// The time of a tick, from the start of the log.
    pub fn time(&self, tick: i64) -> f64 {
        self.axis.tick.time(tick)
    }

    pub fn instants(&self, clock: usize, decoder: &dyn Decoder) -> Result<Arc<Instants>> {
        if let Some(known) = self.read[clock].get() {
            return Ok(known.clone());
        }
        if self.counts[clock] == 0 {
            return Ok(Arc::new(Instants::new(Arc::default())));
        }

        let times = spaced(
            decoder.times(clock)?.written(),
            self.axis.origin,
            &self.request,
        );
        let mut ticks = self.ticks(&times)?;
        for tick in Arc::make_mut(&mut ticks) {
            *tick = self.end.min(*tick);
        }
        let instants = Arc::new(Instants::new(ticks));
        Ok(self.read[clock].get_or_init(|| instants).clone())
    }

    /// The ticks at which any channel has a sample.
    pub fn union(&self, decoder: &dyn Decoder) -> Result<Arc<[i64]>> {
        if let Some(known) = self.union.get() {
            return Ok(known.clone());
        }

        let mut ticks = Vec::new();
        for clock in &self.timed {
            self.context().checkpoint()?;
            // A fault in a clock that no query reads is not this query's.
            if let Ok(instants) = self.instants(*clock, decoder) {
                ticks.extend_from_slice(&instants.ticks);
            }
        }
        self.context().checkpoint()?;

        // The stable sort merges runs that are in order already.
        ticks.sort();
        ticks.dedup();
        Ok(self.union.get_or_init(|| ticks.into()).clone())
    }

    /// One for each record.
    fn ticks(&self, times: &Times) -> Result<Arc<[i64]>> {
        if let Times::Absent { count } = times {
            return Err(no_times(&self.file, &[*count]));
        }

        let ticks = self.axis.ticks(times);
        let mut ticks = ticks.ok_or_else(|| out_of_range(&self.file))?;
        // A format may have taken the first and the last record for the ends.
        if !ticks.iter().all(|tick| (0..=self.end).contains(tick)) {
            return Err(DataError::new(&self.file, "a channel's times go backwards"));
        }

        if self.request.options.repeats == Some(Repeats::Spread) {
            instants::spread(Arc::make_mut(&mut ticks));
        }
        Ok(ticks)
    }
}

/// The clocks that have times, and the ends of those.
struct Outline {
    timed: Vec<usize>,
    ends: Vec<Times>,
    uses_dt: bool,
    unwritten: usize,
    kept: Option<Kept>,
}

/// What loading sees of a clock.
struct Glance {
    times: Times,
    unwritten: usize,
}

impl Glance {
    fn of(times: Times) -> Self {
        let records = times.len();
        let times = times.written();
        Self {
            unwritten: records - times.len(),
            times,
        }
    }
}

/// All the times of the clock that is likely to give the rows, so that they are read only once.
struct Kept {
    clock: usize,
    times: Times,
}

impl Outline {
    fn read(
        file: &str,
        request: &LoadRequest,
        counts: &[usize],
        decoder: &dyn Decoder,
    ) -> Result<Self> {
        let filled: Vec<usize> = (0..counts.len()).filter(|it| counts[*it] > 0).collect();
        let likely = leading(&filled, counts).map(|place| filled[place]);
        let all = in_order(filled.par_iter().map(|clock| {
            request.context.checkpoint()?;
            check_size(&request.context, file, counts[*clock])?;
            if Some(*clock) == likely {
                return Ok(Glance::of(decoder.times(*clock)?));
            }
            let mut glance = Glance::of(decoder.ends(*clock)?);
            glance.times = glance.times.ends();
            Ok(glance)
        }))?;

        let mut outline = Self {
            timed: Vec::new(),
            ends: Vec::new(),
            uses_dt: false,
            unwritten: 0,
            kept: None,
        };
        let mut absent = Vec::new();
        for (clock, Glance { times, unwritten }) in filled.into_iter().zip(all) {
            outline.unwritten += unwritten;
            match times {
                Times::Absent { .. } => absent.push(clock),
                Times::Even { step, .. } if step.mantissa() < 0 => return Err(out_of_range(file)),
                _ if times.len() == 0 => {}
                _ => {
                    outline.timed.push(clock);
                    outline.ends.push(times.ends());
                    if Some(clock) == likely {
                        outline.kept = Some(Kept { clock, times });
                    }
                }
            }
        }

        if request.options.dt.is_some() {
            let origin = axis::earliest(&outline.ends).unwrap_or(Decimal::new(0, 0));
            for clock in absent {
                let count = counts[clock];
                let ends = spaced(Times::Absent { count }, origin, request);
                outline.timed.push(clock);
                outline.ends.push(ends);
                outline.uses_dt = true;
            }
        }
        Ok(outline)
    }
}

/// The place of the clock that gives the trace its rows: the densest, unless a shorter one is enough.
fn leading(timed: &[usize], counts: &[usize]) -> Option<usize> {
    // No signal is read at the rows. They guide estimates, such as that of a step to search by.
    const ENOUGH_ROWS: usize = 20_000;

    let places = 0..timed.len();
    let long = places
        .clone()
        .filter(|it| counts[timed[*it]] >= ENOUGH_ROWS);
    long.min_by_key(|place| counts[timed[*place]])
        .or_else(|| places.rev().max_by_key(|place| counts[timed[*place]]))
}

/// Gives samples that have no times those of `dt:`, from the start of the log.
fn spaced(times: Times, start: Decimal, request: &LoadRequest) -> Times {
    match (&times, request.options.dt.and_then(Decimal::from_f64)) {
        (&Times::Absent { count }, Some(step)) => Times::Even { start, step, count },
        _ => times,
    }
}

fn with_ends(ticks: &Arc<[i64]>, end: i64) -> Arc<[i64]> {
    if ticks.first() == Some(&0) && ticks.last() == Some(&end) {
        return ticks.clone();
    }
    let mut rows = [&[0], &ticks[..], &[end]].concat();
    rows.dedup();
    rows.into()
}

fn no_times(file: &str, counts: &[usize]) -> DataError {
    if counts.iter().all(|count| *count == 0) {
        return DataError::new(file, "the file has no samples");
    }
    DataError::new(file, "the file gives no times for its samples").with_hint(TIMES_HINT)
}

fn out_of_range(file: &str) -> DataError {
    DataError::new(
        file,
        "a channel's times are not finite, or are out of range",
    )
}
