//! Traces as the places of a graph.
//!
//! `on` settles who the neighbours are. A later `where` or `windows` only chooses the rows that a
//! query gives: a place still sees every other, over its own stretch of time.

use std::collections::HashMap;
use std::sync::Arc;

use super::selection::{Places, Traces};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, first_few};
use crate::base::graph::Graph;
use crate::data::traces::on_shared_clock;

/// How many names a message lists.
const MAX_LISTED: usize = 5;

impl Traces {
    /// Makes each trace the place of its name, on a clock that they share. One that the graph does
    /// not name is an island.
    pub fn on(&self, graph: &Arc<Graph>) -> Result<Self> {
        self.check_in_memory()?;
        if self.parts.iter().any(|part| part.window.is_some()) {
            let error = Diagnostic::unplaced("these are windows, and a place is a whole trace");
            return Err(error.hint("put the traces on the graph first, then cut windows"));
        }

        let mut sources = self.sources_at(graph)?;
        let mut is_placed = vec![false; self.dataset.len()];
        for source in &sources {
            if std::mem::replace(&mut is_placed[*source], true) {
                let name = self.dataset.name(*source);
                let message = format!("the graph spells the place `{name}` in two ways");
                return Err(Diagnostic::unplaced(message));
            }
        }

        let mut islands = Vec::new();
        for part in self.parts.iter() {
            if !std::mem::replace(&mut is_placed[part.source], true) {
                sources.push(part.source);
                islands.push(self.dataset.name(part.source).to_owned());
            }
        }

        let graph = if islands.is_empty() {
            graph.clone()
        } else {
            Arc::new(graph.with_islands(islands))
        };
        let shared = Self {
            dataset: on_shared_clock(&self.dataset, &sources)?,
            ..self.clone()
        };
        Ok(shared.with_places(graph, sources))
    }

    /// Takes whole traces as one field after another, each with a trace for every place in the graph's
    /// order. Those of a field have the same tick and the same end.
    pub fn in_fields(&self, graph: &Arc<Graph>) -> Self {
        let sources = self.parts.iter().map(|part| part.source);
        self.with_places(graph.clone(), sources.collect())
    }

    fn with_places(&self, graph: Arc<Graph>, sources: Vec<usize>) -> Self {
        let mut indices = vec![None; self.dataset.len()];
        for (index, source) in sources.iter().enumerate() {
            indices[*source] = Some(index);
        }

        let places = Places {
            graph,
            sources,
            indices,
        };
        Self {
            places: Some(Arc::new(places)),
            ..self.clone()
        }
    }

    /// The graph that they are on, with any islands.
    pub fn graph(&self) -> Option<&Arc<Graph>> {
        Some(&self.places.as_ref()?.graph)
    }

    /// The trace of the dataset at each place of a graph.
    fn sources_at(&self, graph: &Graph) -> Result<Vec<usize>> {
        let mut by_name = HashMap::new();
        let mut by_number = HashMap::new();
        for part in self.parts.iter() {
            let name = self.dataset.name(part.source);
            by_name.insert(name, part.source);
            by_number.extend(as_number(name).map(|number| (number, part.source)));
        }

        let mut sources = Vec::with_capacity(graph.len());
        let mut absent = Vec::new();
        for name in graph.names() {
            // One program writes an id as `7`, and the next as `7.0`.
            let found = by_name.get(name.as_str());
            match found.or_else(|| by_number.get(&as_number(name)?)) {
                Some(source) => sources.push(*source),
                None => absent.push(name.as_str()),
            }
        }

        if absent.is_empty() {
            Ok(sources)
        } else {
            Err(self.no_trace_for(&absent))
        }
    }

    fn no_trace_for(&self, places: &[&str]) -> Diagnostic {
        let noun = if places.len() == 1 { "place" } else { "places" };
        let listed = first_few(places.iter().map(|name| format!("`{name}`")), MAX_LISTED);
        let error = Diagnostic::unplaced(format!("there is no trace for the {noun} {listed}"));

        let mut loaded = (0..self.dataset.len()).map(|source| self.dataset.name(source));
        if loaded.any(|name| name == places[0]) {
            return error.hint("put the traces on the graph first, then filter them");
        }

        let names = (0..self.len()).map(|trace| format!("`{}`", self.name(trace)));
        error.hint(format!(
            "each place is the trace of its name, and the traces are {}",
            first_few(names, MAX_LISTED)
        ))
    }
}

fn as_number(name: &str) -> Option<String> {
    // Past 15 digits, different numbers have the same float.
    let number: f64 = name.parse().ok()?;
    (number.abs() < 1e15).then(|| shortest(number))
}
