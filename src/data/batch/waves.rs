//! Traces that are too large to hold are read for each pass, in waves of a few at a time. So are
//! windows computed again, if they have inputs of their own and are too many to hold.
//!
//! A wave is small enough to stay in cache. One thread reads it, uses it and drops it, while the other
//! threads have waves of their own.

use super::long::excerpt::Reader;
use super::long::runs::Run;
use super::selection::Traces;
use super::{copied, windowed};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::logic::Term;

/// Items of work, each with the trace that it is about.
type Items<Item> = Vec<(usize, Item)>;

/// What `visit` gives for the traces of each wave, and for their items. They are in memory, but
/// for a trace or window that is too long, which is a wave by itself.
///
/// Only the traces that have items are read, and each of them once. So the items come in the order of
/// the files, and so does the first error.
pub fn map_waves<Item: Send, T: Send>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    items: Items<Item>,
    visit: impl Fn(&Traces, Vec<Item>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (mut waves, max_bytes) = waves(context, traces, inputs, items)?;
    let visit_wave = |items| -> Result<Vec<T>> {
        let mut answers = Vec::new();
        read(context, traces, inputs, items, &mut |wave, items| {
            answers.push(visit(wave, items)?);
            Ok(())
        })?;
        Ok(answers)
    };

    // The first decodes columns and compiles on all the threads, and the others find that done.
    let mut answers = waves.next().map_or(Ok(Vec::new()), visit_wave)?;
    let bytes = if windowed::is_needed(traces, inputs) {
        max_bytes + room(context)
    } else {
        max_bytes
    };
    let later = context.memory().side_by_side(waves, bytes, visit_wave)?;
    answers.extend(later.into_iter().flatten());
    Ok(answers)
}

/// The same, with one wave after another.
pub fn for_each_wave<Item: Send>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    items: Items<Item>,
    mut visit: impl FnMut(&Traces, Vec<Item>) -> Result<()>,
) -> Result<()> {
    let (mut waves, _) = waves(context, traces, inputs, items)?;
    waves.try_for_each(|items| read(context, traces, inputs, items, &mut visit))
}

/// Joins the answers of waves, each of which comes with the traces that it is about.
pub fn in_order_of_traces<T>(waves: Vec<(Vec<usize>, Vec<T>)>) -> Vec<T> {
    let mut answers = Vec::with_capacity(waves.iter().map(|(traces, _)| traces.len()).sum());
    if waves.iter().flat_map(|(traces, _)| traces).is_sorted() {
        answers.extend(waves.into_iter().flat_map(|(_, answers)| answers));
        return answers;
    }

    let pairs = waves.into_iter();
    let pairs = pairs.flat_map(|(traces, answers)| traces.into_iter().zip(answers));
    let mut pairs: Vec<(usize, T)> = pairs.collect();
    pairs.sort_by_key(|(trace, _)| *trace);
    answers.extend(pairs.into_iter().map(|(_, answer)| answer));
    answers
}

/// The items of each wave, and the bytes of the largest.
fn waves<Item: Send>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    mut items: Items<Item>,
) -> Result<(impl Iterator<Item = Items<Item>> + Send + use<Item>, usize)> {
    // Sorting would take memory even if they are in order, as they nearly always are.
    if !items.is_sorted_by_key(|(trace, _)| traces.source(*trace)) {
        items.sort_by_key(|(trace, _)| traces.source(*trace));
    }

    let mut counts = vec![items.len()];
    let mut max_bytes = 0;
    if !traces.is_in_memory() {
        counts.clear();
        let groups = items.chunk_by_mut(|(one, _), (other, _)| {
            let [one, other] = [*one, *other].map(|trace| traces.source(trace));
            one == other || !(traces.dataset.is_long(one) || traces.dataset.is_long(other))
        });
        for run in groups.map(|items| runs(context, traces, inputs, items)) {
            for Run { windows, bytes } in run? {
                counts.push(windows);
                max_bytes = max_bytes.max(bytes);
            }
        }
    }

    let mut waiting = items.into_iter();
    let waves = counts.into_iter();
    let waves = waves.map(move |count| waiting.by_ref().take(count).collect());
    Ok((waves, max_bytes))
}

/// Splits items that are all about one long trace, or else about none.
fn runs<Item>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    items: &mut [(usize, Item)],
) -> Result<Vec<Run>> {
    let source = traces.source(items[0].0);
    if !traces.dataset.is_long(source) {
        let sources = items.iter().map(|(trace, _)| traces.source(*trace));
        let waves = traces.dataset.waves(sources).into_iter();
        let runs = waves.map(|wave| Run {
            windows: wave.places.len(),
            bytes: wave.bytes,
        });
        return Ok(runs.collect());
    }

    if !items.is_sorted_by_key(|(trace, _)| traces.span(*trace).0) {
        items.sort_by_key(|(trace, _)| traces.span(*trace).0);
    }
    let windows: Vec<usize> = items.iter().map(|(trace, _)| *trace).collect();
    Ok(Reader::new(context, traces, source)?.runs(inputs, &windows))
}

fn read<Item>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    items: Items<Item>,
    visit: &mut impl FnMut(&Traces, Vec<Item>) -> Result<()>,
) -> Result<()> {
    context.checkpoint()?;
    let (indices, items): (Vec<usize>, Vec<Item>) = items.into_iter().unzip();
    if traces.is_in_memory() {
        return split(context, &traces.subset(indices), inputs, items, visit);
    }

    let mut sources: Vec<usize> = indices.iter().map(|it| traces.source(*it)).collect();
    sources.dedup();
    let wave = if traces.dataset.is_long(sources[0]) {
        Reader::new(context, traces, sources[0])?.read_run(inputs, &indices)?
    } else {
        traces.within(traces.dataset.reread(&sources)?, &indices)
    };
    split(context, &wave, inputs, items, visit)
}

/// The bytes that the inputs of some windows may take at a time.
fn room(context: &Context) -> usize {
    context.memory().max_at_once() / 2
}

/// Visits traces that are in memory, as many at a time as there is room for the inputs of.
fn split<Item>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    items: Vec<Item>,
    visit: &mut impl FnMut(&Traces, Vec<Item>) -> Result<()>,
) -> Result<()> {
    if !windowed::is_needed(traces, inputs) {
        return visit(traces, items);
    }

    let mut waiting = items.into_iter();
    let mut first = 0;
    let mut bytes = 0;
    for trace in 0..traces.len() {
        bytes += copied::bytes(traces, trace, inputs.len());
        if bytes >= room(context) || trace + 1 == traces.len() {
            let items = waiting.by_ref().take(trace + 1 - first).collect();
            visit(&traces.subset(first..=trace), items)?;
            first = trace + 1;
            bytes = 0;
        }
    }
    Ok(())
}
