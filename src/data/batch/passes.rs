//! Passes over the samples of every trace, whether those are in memory or must be read again.
//!
//! A pass fails if it is cancelled, if a file cannot be read again, or if its visitor fails. Of several
//! errors it gives that of the first trace, so a message is the same on any number of threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Batch, Storage, waves};
use crate::base::diagnostic::Result;
use crate::logic::{Samples, Term};

/// A trait object, so that rayon's machinery is not compiled again for each caller.
type Visit<'a, Item> = &'a (dyn Fn(Item, &Samples) -> Result<()> + Sync);

impl Batch {
    /// What `visit` gives for each trace. It runs in parallel.
    pub fn map<T: Send>(
        &self,
        visit: impl Fn(usize, &Samples) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        // Waves come in the order of the files, so each result is written to its own place.
        let mut results: Vec<Option<T>> = (0..self.len()).map(|_| None).collect();
        let slots = results.par_iter_mut().enumerate();
        self.for_each_item(slots, &|(trace, slot), samples| {
            *slot = Some(visit(trace, samples)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Visits each trace, in parallel.
    pub fn for_each(&self, visit: impl Fn(usize, &Samples) -> Result<()> + Sync) -> Result<()> {
        self.for_each_item((0..self.len()).into_par_iter(), &visit)
    }

    /// Visits all the rows of each trace. Those of a long one come in pieces, of which each has some
    /// rows left out.
    pub fn for_each_piece(
        &self,
        visit: impl Fn(usize, &Samples) -> Result<()> + Sync,
    ) -> Result<()> {
        if self.is_in_memory() {
            return self.for_each(visit);
        }

        let all = (0..self.len()).map(|trace| (trace, trace)).collect();
        self.for_each_wave(all, |part, traces| match part.long() {
            Some(long) => long.for_each_piece(|samples| visit(traces[0], samples)),
            None => part.for_each_in_memory(traces.into_par_iter(), &visit),
        })
    }

    /// Whether some rows of some trace pass a test. Once they have, no others are tested.
    pub fn any(&self, test: impl Fn(usize, &Samples) -> Result<bool> + Sync) -> Result<bool> {
        let is_found = AtomicBool::new(false);
        self.for_each_piece(|trace, samples| {
            if !is_found.load(Relaxed) && test(trace, samples)? {
                is_found.store(true, Relaxed);
            }
            Ok(())
        })?;
        Ok(is_found.into_inner())
    }

    /// Visits one trace after another, for sums that must round alike on any number of threads.
    pub fn for_each_in_turn(
        &self,
        mut visit: impl FnMut(usize, &Samples) -> Result<()>,
    ) -> Result<()> {
        if self.is_in_memory() {
            let mut samples = Samples::default();
            for trace in 0..self.len() {
                self.context.checkpoint()?;
                self.view(trace, &mut samples);
                visit(trace, &samples)?;
            }
            return Ok(());
        }

        let all = (0..self.len()).map(|trace| (trace, trace)).collect();
        let inputs = self.inputs_on_disk();
        waves::for_each_wave(&self.context, &self.traces, inputs, all, |wave, traces| {
            wave.check_not_long()?;
            let part = Self::at_once(&self.context, wave, inputs)?;
            let mut samples = Samples::default();
            for (index, trace) in traces.into_iter().enumerate() {
                self.context.checkpoint()?;
                part.view(index, &mut samples);
                visit(trace, &samples)?;
            }
            Ok(())
        })
    }

    /// Reads a batch that is not in memory, as far as some items need it. Each item comes with the
    /// trace that it is about. `visit` is given a batch in memory, and the item of each of its traces.
    /// Several such waves are visited at once.
    pub fn for_each_wave<Item: Send>(
        &self,
        items: Vec<(usize, Item)>,
        visit: impl Fn(&Self, Vec<Item>) -> Result<()> + Sync,
    ) -> Result<()> {
        self.map_waves(items, visit).map(drop)
    }

    /// The same for all the traces, with an answer for each. `answer` is given their numbers.
    pub fn map_in_waves<T: Send>(
        &self,
        answer: impl Fn(&Self, Vec<usize>) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let all = (0..self.len()).map(|trace| (trace, trace)).collect();
        let waves = self.map_waves(all, |part, traces| {
            Ok((traces.clone(), answer(part, traces)?))
        })?;
        Ok(waves::in_order_of_traces(waves))
    }

    fn map_waves<Item: Send, T: Send>(
        &self,
        items: Vec<(usize, Item)>,
        visit: impl Fn(&Self, Vec<Item>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let inputs = self.inputs_on_disk();
        waves::map_waves(&self.context, &self.traces, inputs, items, |wave, items| {
            visit(&Self::at_once(&self.context, wave, inputs)?, items)
        })
    }

    fn inputs_on_disk(&self) -> &[Term] {
        match &self.storage {
            Storage::OnDisk(inputs) => inputs,
            Storage::Long(long) => &long.inputs,
            _ => unreachable!("a batch in memory is not read again"),
        }
    }

    /// There is an item for each trace.
    fn for_each_item<Item: Send>(
        &self,
        items: impl IndexedParallelIterator<Item = Item>,
        visit: Visit<Item>,
    ) -> Result<()> {
        if self.is_in_memory() {
            return self.for_each_in_memory(items, visit);
        }

        self.for_each_wave(items.enumerate().collect(), |part, items| {
            part.traces.check_not_long()?;
            part.for_each_in_memory(items.into_par_iter(), visit)
        })
    }

    fn for_each_in_memory<Item: Send>(
        &self,
        items: impl IndexedParallelIterator<Item = Item>,
        visit: Visit<Item>,
    ) -> Result<()> {
        let outcomes = items
            .enumerate()
            .map_init(Samples::default, |samples, (index, item)| {
                self.context.checkpoint()?;
                self.view(index, samples);
                visit(item, samples)
            });
        // This gives up on the traces after an error, but never on those before it.
        outcomes.find_map_first(Result::err).map_or(Ok(()), Err)
    }
}
