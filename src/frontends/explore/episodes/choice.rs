//! Which way of cutting suits a log.

use super::cut::Cut;
use super::series::{MIN_EPISODES, MIN_SAMPLES, Series, rounded};
use super::{activity, cycles, gaps};
use crate::base::context::{Cancelled, Context};
use crate::data::traces::Dataset;
use crate::frontends::explore::columns::Chosen;

const MAX_WINDOWS: usize = 200;

/// Goes by the longest trace. `None` if even that is too short to cut.
pub fn choose(
    context: &Context,
    dataset: &Dataset,
    signals: &[Chosen],
) -> Result<Option<Cut>, Cancelled> {
    let trace = (0..dataset.len()).max_by_key(|it| dataset.rows(*it));
    let trace = trace.unwrap_or(0);

    // The words of one column are neighbours.
    let columns = signals.chunk_by(|a, b| a.signal.name == b.signal.name);
    let all: Vec<Series> = columns
        .flat_map(|words| words.iter().map(|it| series(dataset, it, words, trace)))
        .collect();

    // Of equals, the first is taken, here and below.
    let fullest = all.iter().rev().max_by_key(|series| series.times.len());
    let Some(fullest) = fullest.filter(|it| it.times.len() >= MIN_EPISODES * MIN_SAMPLES) else {
        return Ok(None);
    };
    if let Some(cut) = gaps::cut(fullest) {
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
    Ok(Some(best.map_or_else(|| windows(fullest), |best| best.cut)))
}

/// `words` has all the signals of its column.
fn series(dataset: &Dataset, chosen: &Chosen, words: &[Chosen], trace: usize) -> Series {
    let samples = chosen.samples(dataset, trace);
    let ticks_per_unit = dataset.clock(trace).tick.per_unit();
    let times = samples.ticks.iter().map(|it| *it as f64 / ticks_per_unit);
    Series {
        term: chosen.term(),
        is_boolean: chosen.signal.boolean,
        is_state: words.len() > 1,
        times: times.collect(),
        values: samples.values,
    }
}

/// A longer log gets both more windows and longer ones, with about four samples in each for each window.
fn windows(series: &Series) -> Cut {
    let count = (series.times.len().isqrt() / 2).clamp(MIN_EPISODES, MAX_WINDOWS);
    let size = series.times[series.times.len() - 1] / count as f64;
    Cut::Windows {
        size: rounded(size, size / 2.0),
    }
}
