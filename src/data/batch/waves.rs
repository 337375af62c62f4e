//! Files that are too large to hold are read again for each pass, in waves of a few at a time. So are
//! windows computed again, if they have inputs of their own and are too many to hold.

use super::selection::Traces;
use super::{copied, windowed};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::logic::Term;

/// Gives `visit` the traces of each wave, in memory, and the item of work for each. An item comes with
/// the trace that it is about.
///
/// Only the files that hold those traces are read, and each of them once. So the items are visited in
/// the order of the files.
pub fn for_each_wave<Item>(
    context: &Context,
    traces: &Traces,
    inputs: &[Term],
    mut items: Vec<(usize, Item)>,
    mut visit: impl FnMut(&Traces, Vec<Item>) -> Result<()>,
) -> Result<()> {
    items.sort_by_key(|(trace, _)| traces.source(*trace));
    if traces.is_in_memory() {
        let (indices, items): (Vec<usize>, Vec<Item>) = items.into_iter().unzip();
        return split(context, &traces.subset(indices), inputs, items, &mut visit);
    }

    let sources: Vec<usize> = items.iter().map(|item| traces.source(item.0)).collect();

    let mut waiting = items.into_iter();
    let mut done = 0;
    for files in traces.dataset.reread(&sources) {
        let files = files?;
        // The items are sorted, so those of these files are the next ones.
        let end = sources.partition_point(|source| Some(source) <= files.sources.last());
        let (indices, items): (Vec<usize>, Vec<Item>) = waiting.by_ref().take(end - done).unzip();
        done = end;

        split(
            context,
            &traces.within(files, &indices),
            inputs,
            items,
            &mut visit,
        )?;
    }
    Ok(())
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

    let room = context.memory().max_at_once();
    let mut waiting = items.into_iter();
    let mut first = 0;
    let mut bytes = 0;
    for trace in 0..traces.len() {
        bytes += copied::bytes(traces, trace, inputs.len());
        if bytes >= room || trace + 1 == traces.len() {
            let items = waiting.by_ref().take(trace + 1 - first).collect();
            visit(&traces.subset(first..=trace), items)?;
            first = trace + 1;
            bytes = 0;
        }
    }
    Ok(())
}
