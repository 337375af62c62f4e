//! A graph, and the ways to make one.

use std::collections::HashMap;
use std::sync::Arc;

use super::balls::{Ball, Balls};
use super::edges::{Adjacency, Distance, Edge, UNBOUNDED};
use crate::base::decimal::{Decimal, nearest_f64, shortest};
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::base::table::{Column, Table};

/// No edge is longer than this many units, so no route's length overflows.
const MAX_EDGE_UNITS: Distance = 10i128.pow(30);

const MAX_GRID_PLACES: usize = 1_000_000;

/// An edge as it is given. Its length is finite and above 0.
#[derive(Clone, Copy, Debug)]
struct Link {
    from: usize,
    to: usize,
    length: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    Directed,
    /// Each link is an edge in both directions.
    Undirected,
}

/// A rectangle of places, which are numbered row by row. Each is joined to the four beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub width: usize,
    pub height: usize,
    /// The number of the first column and of the first row, in the names of places.
    pub first: usize,
    pub spacing: f64,
    /// Whether each side is joined to the opposite one.
    pub wraps: bool,
}

#[derive(Debug)]
pub struct Graph {
    names: Vec<String>,
    outgoing: Adjacency,
    /// The same edges, reversed.
    incoming: Adjacency,
    balls: Balls,
    longest_edge: Distance,
    common_length: Distance,
    /// A unit of length is ten to this power.
    exponent: i32,
    orientation: Orientation,
}

impl Graph {
    /// Links number their places as `names` does.
    fn new(names: Vec<String>, links: &[Link], orientation: Orientation) -> Result<Self> {
        let lengths = decimal_lengths(&names, links)?;
        let exponent = lengths.iter().map(|it| it.exponent()).min().unwrap_or(0);

        let mut edges = Vec::new();
        for (link, decimal) in links.iter().zip(lengths) {
            let Link { from, to, .. } = *link;
            let units = decimal.floor_in(exponent);
            let Some(length) = units.filter(|units| *units <= MAX_EDGE_UNITS) else {
                return Err(too_many_digits(decimal, exponent));
            };

            edges.push(Edge { from, to, length });
            if orientation == Orientation::Undirected {
                edges.push(Edge {
                    from: to,
                    to: from,
                    length,
                });
            }
        }
        Ok(Self::of_edges(names, edges, exponent, orientation))
    }

    fn of_edges(
        names: Vec<String>,
        edges: Vec<Edge>,
        exponent: i32,
        orientation: Orientation,
    ) -> Self {
        let lengths = edges.iter().map(|edge| edge.length);
        let reversed = edges.iter().map(|edge| edge.reversed());
        Self {
            longest_edge: lengths.clone().max().unwrap_or(0),
            common_length: lengths.fold(0, greatest_common_divisor).max(1),
            incoming: Adjacency::new(names.len(), reversed.collect()),
            outgoing: Adjacency::new(names.len(), edges),
            balls: Balls::new(names.len()),
            names,
            exponent,
            orientation,
        }
    }

    /// Edges given by the names of their ends. Places are numbered as they first appear.
    pub fn of_named<'a>(
        edges: impl IntoIterator<Item = (&'a str, &'a str, f64)>,
        orientation: Orientation,
    ) -> Result<Self> {
        let mut names = Vec::new();
        let mut places = HashMap::new();
        let mut links = Vec::new();

        for (from, to, length) in edges {
            let [from, to] = [from, to].map(|name| {
                *places.entry(name).or_insert_with(|| {
                    names.push(name.to_owned());
                    names.len() - 1
                })
            });
            links.push(Link { from, to, length });
        }
        Self::new(names, &links, orientation)
    }

    /// The place in column x and row y is named `x/y`, as `load(id: ["x", "y"])` would name its trace.
    pub fn grid(lattice: Lattice) -> Result<Self> {
        let Lattice {
            width,
            height,
            first,
            ..
        } = lattice;
        if !(1..=MAX_GRID_PLACES).contains(&width.saturating_mul(height)) {
            return Err(Diagnostic::unplaced(format!(
                "a grid has from 1 to {MAX_GRID_PLACES} places, and not {width} by {height}"
            )));
        }

        let mut names = Vec::new();
        let mut links = Vec::new();
        for y in 0..height {
            for x in 0..width {
                names.push(format!("{}/{}", first + x, first + y));

                let right = lattice.next(x, width).map(|x| y * width + x);
                let below = lattice.next(y, height).map(|y| y * width + x);
                links.extend(right.into_iter().chain(below).map(|to| Link {
                    from: y * width + x,
                    to,
                    length: lattice.spacing,
                }));
            }
        }

        Self::new(names, &links, Orientation::Undirected)
    }

    /// The same graph with more places, which have no edges.
    pub fn with_islands(&self, names: Vec<String>) -> Self {
        let names = [&self.names[..], &names].concat();
        Self::of_edges(
            names,
            self.edges().to_vec(),
            self.exponent,
            self.orientation,
        )
    }

    /// The number of places.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Every edge, in the order of their ends. An undirected link is two of them. There may be loops,
    /// and edges of different lengths between the same places.
    pub fn edges(&self) -> &[Edge] {
        &self.outgoing.edges
    }

    #[inline]
    pub fn edges_from(&self, place: usize) -> &[Edge] {
        self.outgoing.from(place)
    }

    /// The edges to a place, each reversed so that it starts there.
    #[inline]
    pub fn edges_into(&self, place: usize) -> &[Edge] {
        self.incoming.from(place)
    }

    /// The places within a distance of one, and perhaps more.
    pub fn ball(&self, centre: usize, radius: Distance) -> Arc<Ball> {
        self.balls.get(&self.outgoing, centre, radius)
    }

    pub fn longest_edge(&self) -> Distance {
        self.longest_edge
    }

    /// The greatest length that every edge is a multiple of.
    pub fn common_length(&self) -> Distance {
        self.common_length
    }

    /// The greatest distance that is at most a length as a script writes it.
    pub fn units_within(&self, length: f64) -> Distance {
        let units = Decimal::from_f64(length).and_then(|it| it.floor_in(self.exponent));
        let beyond = if length < 0.0 { -UNBOUNDED } else { UNBOUNDED };
        units.map_or(beyond, |units| units.clamp(-UNBOUNDED, UNBOUNDED))
    }

    /// The shortest edge from a place to each other place that it has one to.
    pub fn neighbours(&self, place: usize) -> impl Iterator<Item = Edge> {
        let parallel = self.edges_from(place).chunk_by(|a, b| a.to == b.to);
        parallel.map(|edges| edges[0]).filter(|it| it.from != it.to)
    }

    /// A distance as a script writes it.
    pub fn length(&self, distance: Distance) -> f64 {
        nearest_f64(distance, self.exponent)
    }

    /// A row for each link.
    pub fn table(&self) -> Table {
        let is_directed = self.orientation == Orientation::Directed;
        let links = self
            .edges()
            .iter()
            .filter(|it| is_directed || it.from <= it.to);
        let lengths = links.clone().map(|edge| self.length(edge.length));

        let mut table = Table::default()
            .with(
                "from",
                Column::texts(links.clone().map(|it| &self.names[it.from])),
            )
            .with("to", Column::texts(links.map(|it| &self.names[it.to])))
            .with("length", Column::Numbers(lengths.collect()));

        let kind = if is_directed { "directed edge" } else { "edge" };
        let places = counted(self.len(), "place");
        table
            .notes
            .push(format!("{places} and {}", counted(table.len(), kind)));
        table
    }
}

impl Lattice {
    /// The column or row after one of so many, if it has one.
    fn next(self, index: usize, count: usize) -> Option<usize> {
        if index + 1 < count {
            Some(index + 1)
        } else {
            (self.wraps && count > 1).then_some(0)
        }
    }
}

fn greatest_common_divisor(a: Distance, b: Distance) -> Distance {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

fn decimal_lengths(names: &[String], links: &[Link]) -> Result<Vec<Decimal>> {
    let mut lengths: Vec<Decimal> = Vec::with_capacity(links.len());
    for (index, link) in links.iter().enumerate() {
        // Most edges are as long as the one before, and finding a float's digits is slow.
        if index > 0 && links[index - 1].length == link.length {
            lengths.push(lengths[index - 1]);
            continue;
        }

        let Some(length) = Decimal::from_f64(link.length).filter(|_| link.length > 0.0) else {
            let problem = if link.length.is_nan() {
                "has no length".into()
            } else {
                format!("has the length {}", shortest(link.length))
            };
            let message = format!(
                "the edge from `{}` to `{}` {problem}",
                names[link.from], names[link.to]
            );
            return Err(Diagnostic::unplaced(message).hint("a length is a finite number above 0"));
        };
        lengths.push(length);
    }
    Ok(lengths)
}

fn too_many_digits(length: Decimal, exponent: i32) -> Diagnostic {
    let message = format!(
        "the length {length} cannot be added exactly to another that has a digit at 1e{exponent}"
    );
    Diagnostic::unplaced(message).hint("round the lengths, so that they span at most 30 digits")
}
