//! Edges, listed by the place that they start from.

/// A length, in the units of its graph.
pub type Distance = i128;

/// Longer than any route, yet small enough to add to without overflow.
pub const UNBOUNDED: Distance = Distance::MAX / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub length: Distance,
}

#[derive(Clone, Debug)]
pub struct Adjacency {
    /// In order, with no two alike.
    pub edges: Vec<Edge>,
    /// Where the edges from each place start, and then where the last end.
    starts: Vec<usize>,
}

impl Edge {
    pub fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            ..self
        }
    }
}

impl Adjacency {
    pub fn new(places: usize, mut edges: Vec<Edge>) -> Self {
        edges.sort_unstable();
        edges.dedup();

        let starts = (0..=places).map(|place| edges.partition_point(|it| it.from < place));
        Self {
            starts: starts.collect(),
            edges,
        }
    }

    #[inline]
    pub fn from(&self, place: usize) -> &[Edge] {
        &self.edges[self.starts[place]..self.starts[place + 1]]
    }
}
