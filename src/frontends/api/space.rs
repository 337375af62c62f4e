//! Graphs, traces on them, and the spatial operators.

use std::fmt;
use std::sync::Arc;

use super::error::{Error, Result};
use super::formula::{Formula, Interval};
use super::session::Session;
use super::traces::Traces;
use crate::base::graph::{self, Lattice, Orientation};
use crate::logic::SpatialOperator;

/// Named places, and the edges between them. It belongs to no session, and cloning is cheap.
#[derive(Clone)]
pub struct Graph(Arc<graph::Graph>);

impl Graph {
    /// Each edge is the names of its two ends and its length, which is finite and above 0.
    pub fn undirected(edges: &[(&str, &str, f64)]) -> Result<Self> {
        Self::new(graph::Graph::of_named(
            edges.iter().copied(),
            Orientation::Undirected,
        ))
    }

    /// The same, where each edge leads only from its first end to its second.
    pub fn directed(edges: &[(&str, &str, f64)]) -> Result<Self> {
        Self::new(graph::Graph::of_named(
            edges.iter().copied(),
            Orientation::Directed,
        ))
    }

    /// A rectangle of places, each 1 from the four beside it. They are named `x/y`, from `0/0`.
    pub fn grid(width: usize, height: usize) -> Result<Self> {
        Self::new(graph::Graph::grid(Lattice {
            width,
            height,
            first: 0,
            spacing: 1.0,
            wraps: false,
        }))
    }

    fn new(graph: crate::base::diagnostic::Result<graph::Graph>) -> Result<Self> {
        Ok(Self(Arc::new(graph.map_err(Error::unplaced)?)))
    }

    /// The name of each place.
    pub fn places(&self) -> &[String] {
        self.0.names()
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Graph")
            .field("places", &self.0.len())
            .finish_non_exhaustive()
    }
}

impl Session {
    /// `traces |> on(graph)`: makes each trace the place of its name, on a shared clock. A trace that
    /// no edge names is an island.
    pub fn on(&mut self, traces: &Traces, graph: &Graph) -> Result<Traces> {
        let traces = traces.claim(self.id)?;
        let places = self.query(|_, _| traces.on(&graph.0))?;
        Ok(self.own_traces(places.into()))
    }
}

impl Formula {
    /// `somewhere self`: it holds at some place at one of the distances.
    #[track_caller]
    pub fn somewhere(&self, distances: impl Into<Interval>) -> Self {
        distances
            .into()
            .spatial(SpatialOperator::Somewhere, &[&self.0])
    }

    /// `everywhere self`: it holds at every place at one of the distances.
    #[track_caller]
    pub fn everywhere(&self, distances: impl Into<Interval>) -> Self {
        distances
            .into()
            .spatial(SpatialOperator::Everywhere, &[&self.0])
    }

    /// `escape self`: it holds all along some route to a place at one of the distances.
    #[track_caller]
    pub fn escape(&self, distances: impl Into<Interval>) -> Self {
        distances
            .into()
            .spatial(SpatialOperator::Escape, &[&self.0])
    }

    /// `self reach goal`: a route of one of the lengths leads to the goal, and this holds on the way.
    #[track_caller]
    pub fn reach(&self, lengths: impl Into<Interval>, goal: &Formula) -> Self {
        lengths
            .into()
            .spatial(SpatialOperator::Reach, &[&self.0, &goal.0])
    }

    /// `self surround border`: this holds in a region, whose border lies at the distances.
    #[track_caller]
    pub fn surround(&self, distances: impl Into<Interval>, border: &Formula) -> Self {
        distances
            .into()
            .spatial(SpatialOperator::Surround, &[&self.0, &border.0])
    }
}
