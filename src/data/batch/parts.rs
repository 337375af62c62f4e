//! Traces taken apart: into what is in memory at one time, and into their files.

use std::collections::BTreeMap;

use super::selection::Traces;
use super::waves::{in_order_of_traces, map_waves};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::traces::FileTime;
use crate::logic::{Core, Term};

impl Traces {
    /// An answer for each trace. `answer` is given traces in memory, and each is read once. If
    /// any is too long to hold it is given them all, since the rows to read depend on its formula.
    pub fn map_in_memory<T: Send>(
        &self,
        context: &Context,
        answer: impl Fn(&Self) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        if self.is_in_memory() || self.has_long_source() {
            return answer(self);
        }

        let all = (0..self.len()).map(|trace| (trace, trace)).collect();
        let waves = map_waves(context, self, &[], all, |wave, traces| {
            Ok((traces, answer(wave)?))
        })?;
        Ok(in_order_of_traces(waves))
    }

    /// The same for an `answer` that reads only one term. It is never given a trace on disk.
    pub fn map_for_term<T: Send>(
        &self,
        context: &Context,
        term: &Term,
        answer: impl Fn(&Self) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        if self.is_in_memory() {
            return answer(self);
        }

        let core = Core::of_terms(&[self.bind(term)?]);
        let all = (0..self.len()).map(|trace| (trace, trace)).collect();
        let waves = map_waves(context, self, core.inputs(), all, |wave, traces| {
            wave.check_not_long()?;
            Ok((traces, answer(wave)?))
        })?;
        Ok(in_order_of_traces(waves))
    }

    /// The traces of each file in memory, with their places among these. What is wrong with a column
    /// of one file is then no error for the others.
    pub fn by_file(&self) -> Vec<(Self, Vec<usize>)> {
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for trace in 0..self.len() {
            let file = self.dataset.file_of(self.source(trace));
            members.entry(file).or_default().push(trace);
        }

        let files = members.into_iter();
        files
            .map(|(file, traces)| (self.in_file(file, &traces), traces))
            .collect()
    }

    /// One trace, which no fault of another file can touch.
    pub fn alone(&self, trace: usize) -> Self {
        self.in_file(self.dataset.file_of(self.source(trace)), &[trace])
    }

    fn in_file(&self, file: usize, traces: &[usize]) -> Self {
        // A place needs its neighbours, whichever files they are in.
        match self
            .dataset
            .only_file(file)
            .filter(|_| self.places.is_none())
        {
            Some(group) => self.within(group, traces),
            None => self.subset(traces.iter().copied()),
        }
    }

    /// The moment so many ticks into a trace or window, as its file would write it.
    pub fn file_time(&self, trace: usize, elapsed: i64) -> FileTime {
        let (start, _) = self.span(trace);
        self.dataset.file_time(self.source(trace), start + elapsed)
    }
}
