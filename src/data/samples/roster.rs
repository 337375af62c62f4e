//! The traces of a load that is not in memory, in as little room as is practical.

use super::file::Trace;
use crate::data::time::timeline::Timeline;

#[derive(Default)]
pub struct Roster {
    pub names: Vec<String>,
    /// It may end early, if the later traces have none.
    pub labels: Vec<Option<String>>,
    /// They have only their ends. Neighbours that start and end alike share one.
    pub timelines: Vec<Timeline>,
    /// For each trace, the index of its timeline.
    indices: Vec<u32>,
}

impl Roster {
    pub fn of(traces: Vec<Trace>) -> Self {
        let mut roster = Self::default();
        for trace in traces {
            roster.names.push(trace.name);
            roster.labels.push(trace.label);
            roster.push_timeline(trace.timeline);
        }
        roster
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Adds a trace whose name and label are given apart.
    pub fn push_timeline(&mut self, mut timeline: Timeline) {
        timeline.keep_ends();
        if !self
            .timelines
            .last()
            .is_some_and(|it| it.is_like(&timeline))
        {
            self.timelines.push(timeline);
        }
        self.indices.push(self.timelines.len() as u32 - 1);
    }

    pub fn append(&mut self, later: Self) {
        if self.len() == 0 {
            *self = later;
            return;
        }

        if !later.labels.is_empty() {
            self.labels.resize(self.len(), None);
            self.labels.extend(later.labels);
        }
        let earlier = self.timelines.len() as u32;
        let indices = later.indices.into_iter();
        self.indices.extend(indices.map(|index| earlier + index));
        self.timelines.extend(later.timelines);
        self.names.extend(later.names);
    }

    pub fn label(&self, trace: usize) -> Option<&str> {
        self.labels.get(trace)?.as_deref()
    }

    pub fn timeline(&self, trace: usize) -> &Timeline {
        &self.timelines[self.indices[trace] as usize]
    }

    pub fn trace(&self, trace: usize) -> Trace {
        Trace {
            name: self.names[trace].clone(),
            label: self.label(trace).map(String::from),
            timeline: self.timeline(trace).clone(),
        }
    }
}
