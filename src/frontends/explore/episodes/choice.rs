//! Which way of cutting suits a log.

use super::cut::Cut;
use super::series::{MIN_EPISODES, MIN_SAMPLES, Series, rounded};
use super::{activity, cycles, gaps};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;
use crate::data::batch::{PIECE_ROWS, merged};
use crate::data::traces::Dataset;
use crate::frontends::explore::columns::{Chosen, Samples};
use crate::logic::Tick;

const MAX_WINDOWS: usize = 200;

/// Goes by the longest trace. `None` if even that is too short to cut.
///
/// `sample` has the first rows of each trace, if the dataset is on disk. What is too slow to show there
/// is sought in as many rows again, spread over the whole trace.
pub fn choose(
    context: &Context,
    dataset: &Dataset,
    sample: &Dataset,
    signals: &[Chosen],
) -> Result<Option<Cut>> {
    let trace = (0..dataset.len()).max_by_key(|it| dataset.rows(*it));
    let trace = trace.unwrap_or(0);
    let tick = dataset.clock(trace).tick;

    let mut all = series(
        signals,
        signals.iter().map(|it| it.samples(sample, trace)),
        tick,
    );
    if fullest(&all).is_none_or(|it| it.times.len() < MIN_EPISODES * MIN_SAMPLES) {
        return Ok(None);
    }
    let mut cut = find(context, &all)?;

    let stride = dataset.rows(trace).div_ceil(sample.rows(trace));
    if cut.is_none() && stride > 1 {
        all.clear();
        let thinned = thinned(context, dataset, signals, trace, stride)?;
        all = series(signals, thinned.into_iter(), tick);
        cut = find(context, &all)?;
    }
    Ok(cut.or_else(|| Some(windows(fullest(&all)?, stride))))
}

fn find(context: &Context, all: &[Series]) -> Result<Option<Cut>, Cancelled> {
    let fullest = fullest(all).filter(|it| it.times.len() >= MIN_EPISODES * MIN_SAMPLES);
    if let Some(cut) = fullest.and_then(gaps::cut) {
        return Ok(Some(cut));
    }

    let running = all.iter().rev().take_while(|_| !context.is_cancelled());
    let bursts = running.clone().filter_map(activity::find);
    if let Some(best) = bursts.max_by(|a, b| a.regularity.total_cmp(&b.regularity)) {
        return Ok(Some(best.cut));
    }
    let cycles = running.filter_map(cycles::find);
    let best = cycles.max_by(|a, b| a.regularity.total_cmp(&b.regularity));

    context.checkpoint()?;
    Ok(best.map(|best| best.cut))
}

/// Of equals, the first is taken, here and in `find`.
fn fullest(all: &[Series]) -> Option<&Series> {
    all.iter().rev().max_by_key(|series| series.times.len())
}

fn series(
    signals: &[Chosen],
    mut samples: impl Iterator<Item = Samples>,
    tick: Tick,
) -> Vec<Series> {
    let ticks_per_unit = tick.per_unit();

    // The words of one column are neighbours.
    let mut all = Vec::new();
    for words in signals.chunk_by(|a, b| a.signal.name == b.signal.name) {
        for (chosen, samples) in words.iter().zip(samples.by_ref()) {
            let times = samples.ticks.iter().map(|it| *it as f64 / ticks_per_unit);
            all.push(Series {
                term: chosen.term(),
                is_boolean: chosen.signal.boolean,
                is_state: words.len() > 1,
                times: times.collect(),
                values: samples.values,
            });
        }
    }
    all
}

/// One in so many samples of each signal, in a trace that is on disk.
fn thinned(
    context: &Context,
    dataset: &Dataset,
    signals: &[Chosen],
    trace: usize,
    stride: usize,
) -> Result<Vec<Samples>> {
    let rows = dataset.rows(trace);
    let rows_at_once = rows.div_ceil(stride).min(PIECE_ROWS);

    let mut all: Vec<Samples> = signals.iter().map(|_| Samples::default()).collect();
    let mut counts = vec![0; signals.len()];
    for first in (0..rows).step_by(rows_at_once) {
        // The first row of the trace must come with any others.
        context.checkpoint()?;
        let part = dataset.read_rows(
            trace,
            &merged(vec![0..1, first..rows.min(first + rows_at_once)]),
        )?;

        for ((chosen, kept), count) in signals.iter().zip(&mut all).zip(&mut counts) {
            let (column, reading) = chosen.signal.source();
            let column = part.column(&column, reading)?;
            let cells = part.clock(0).ticks.iter().zip(column.values(0));

            for (tick, value) in cells
                .skip(usize::from(first > 0))
                .filter(|it| !it.1.is_nan())
            {
                if *count == 0 {
                    kept.ticks.push(*tick);
                    kept.values.push(*value);
                    *count = stride;
                }
                *count -= 1;
            }
        }
    }
    Ok(all)
}

/// A longer log gets both more windows and longer ones, with about four samples in each for each window.
/// The series has one in `stride` of its samples.
fn windows(series: &Series, stride: usize) -> Cut {
    let count = ((series.times.len() * stride).isqrt() / 2).clamp(MIN_EPISODES, MAX_WINDOWS);
    let size = series.times[series.times.len() - 1] / count as f64;
    Cut::Windows {
        size: rounded(size, size / 2.0),
    }
}
