//! Finds the place that decides a spatial operator at one moment.
//!
//! The operator's truth is that of one of its sides at some place. Many may share it, as all do where a
//! `bool` signal is false. So the search spreads from the place that is asked, only along the routes
//! that the operator could take, and the nearest place of the most telling kind is the one shown.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::piece::Truth;
use crate::base::graph::{Distance, Graph, UNBOUNDED};
use crate::engine::space::Distances;
use crate::logic::SpatialOperator;

const P: usize = 0;
const Q: usize = 1;

/// One side of the operator, at one place.
#[derive(Clone, Copy)]
pub struct Decider {
    pub side: usize,
    pub place: usize,
}

pub struct Scene<'a> {
    pub graph: &'a Graph,
    pub operator: SpatialOperator,
    pub distances: Distances,
    pub centre: usize,
    /// That of the operator at the centre.
    pub truth: Truth,
    /// That of each side at each place.
    pub sides: Vec<Vec<Truth>>,
    /// As `Case::rounding`.
    pub rounding: f64,
}

/// A place that a route has led to.
struct Stop {
    place: usize,
    /// Whether the route's length, or else the place's distance, is one that the operator asks for.
    is_in_range: bool,
}

impl Scene<'_> {
    /// `None` if the shape of the graph alone decides.
    pub fn decider(&self) -> Option<Decider> {
        use SpatialOperator::*;

        let stops = self.stops();
        let in_range = stops.iter().filter(|stop| stop.is_in_range);
        match (self.operator, self.truth.holds) {
            (Somewhere | Everywhere, _) => self.first_alike(P, in_range),
            (Escape, _) => self.first_alike(P, in_range.chain(&stops)),
            (Reach | Surround, true) => self
                .first_alike(Q, in_range)
                .or(self.first_alike(P, &stops)),
            (Reach | Surround, false) => self
                .first_alike(P, &stops)
                .or(self.first_alike(Q, in_range)),
        }
    }

    fn first_alike<'s>(
        &self,
        side: usize,
        stops: impl IntoIterator<Item = &'s Stop>,
    ) -> Option<Decider> {
        let mut places = stops.into_iter().map(|stop| stop.place);
        let place = places.find(|place| self.is_alike(self.sides[side][*place]))?;
        Some(Decider { side, place })
    }

    fn is_alike(&self, other: Truth) -> bool {
        let is_near = (other.robustness - self.truth.robustness).abs() < self.rounding;
        other == self.truth || (is_near && other.holds == self.truth.holds)
    }

    /// Whether a side is true enough at a place to play no part in a failure, or to allow a success.
    fn is_ample(&self, side: usize, place: usize) -> bool {
        let own = self.sides[side][place];
        match self.is_alike(own) {
            true => self.truth.holds,
            false => own > self.truth,
        }
    }

    /// The places that the operator comes to, the nearest first.
    fn stops(&self) -> Vec<Stop> {
        let shortest: HashMap<usize, Distance> = self
            .graph
            .ball(self.centre, UNBOUNDED)
            .distances()
            .collect();
        let mut is_seen = vec![false; self.graph.len()];
        let mut frontier = BinaryHeap::from([Reverse((0, self.centre))]);
        let mut stops = Vec::new();

        while let Some(Reverse((length, place))) = frontier.pop() {
            let distance = match self.operator {
                SpatialOperator::Reach => length,
                _ => shortest[&place],
            };
            let is_too_far =
                distance > self.distances.high && self.operator != SpatialOperator::Escape;
            if is_too_far || std::mem::replace(&mut is_seen[place], true) {
                continue;
            }

            let is_in_range = match self.operator {
                // A route that is too short may yet wander.
                SpatialOperator::Reach => true,
                SpatialOperator::Surround if place == self.centre => false,
                _ => self.distances.contains(distance),
            };
            let stop = Stop { place, is_in_range };
            if self.goes_on_from(&stop) {
                let edges = self.graph.edges_from(place).iter();
                frontier.extend(edges.map(|edge| Reverse((length + edge.length, edge.to))));
            }
            stops.push(stop);
        }
        stops
    }

    fn goes_on_from(&self, stop: &Stop) -> bool {
        match self.operator {
            SpatialOperator::Somewhere | SpatialOperator::Everywhere => true,
            SpatialOperator::Escape | SpatialOperator::Reach => self.is_ample(P, stop.place),
            SpatialOperator::Surround => !(stop.is_in_range && self.is_ample(Q, stop.place)),
        }
    }
}
