//! The places within some distance of each place, found by Dijkstra's algorithm and then kept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::edges::{Adjacency, Distance, UNBOUNDED};

/// Past this, a ball is found again each time that it is needed.
const MAX_KEPT_BYTES: usize = 256 << 20;

/// The places around one, the nearest first.
#[derive(Debug)]
pub struct Ball {
    /// No place within this distance is left out.
    radius: Distance,
    places: Vec<u32>,
    shells: Vec<Shell>,
}

/// The places at one distance.
#[derive(Debug)]
struct Shell {
    distance: Distance,
    /// Where they end, among the places of the ball.
    end: usize,
}

#[derive(Debug)]
pub struct Balls {
    kept: Vec<Mutex<Option<Arc<Ball>>>>,
    bytes: AtomicUsize,
}

impl Ball {
    fn new(edges: &Adjacency, centre: usize, radius: Distance) -> Self {
        let mut ball = Self {
            radius: UNBOUNDED,
            places: Vec::new(),
            shells: Vec::new(),
        };
        let mut shortest = FxHashMap::from_iter([(centre, 0)]);
        let mut frontier = BinaryHeap::from([Reverse((0, centre))]);

        while let Some(Reverse((distance, place))) = frontier.pop() {
            if shortest[&place] < distance {
                continue;
            }
            ball.push(place, distance);

            for edge in edges.from(place) {
                let further = distance + edge.length;
                if shortest
                    .get(&edge.to)
                    .is_some_and(|known| *known <= further)
                {
                    continue;
                }
                if further > radius {
                    ball.radius = radius;
                    continue;
                }
                shortest.insert(edge.to, further);
                frontier.push(Reverse((further, edge.to)));
            }
        }
        ball
    }

    fn push(&mut self, place: usize, distance: Distance) {
        self.places.push(place as u32);
        self.shells.pop_if(|last| last.distance == distance);
        let end = self.places.len();
        self.shells.push(Shell { distance, end });
    }

    /// The places at distances from `low` to `high`, which is within the radius that was asked for.
    pub fn between(&self, low: Distance, high: Distance) -> &[u32] {
        let end = self.count_within(high);
        &self.places[self.count_within(low - 1).min(end)..end]
    }

    fn count_within(&self, distance: Distance) -> usize {
        let shells = self.shells.partition_point(|it| it.distance <= distance);
        self.shells[..shells].last().map_or(0, |shell| shell.end)
    }

    /// Each place with its distance. Some may lie beyond the radius that was asked for.
    pub fn distances(&self) -> impl Iterator<Item = (usize, Distance)> {
        self.places.iter().enumerate().map(|(index, place)| {
            let shell = self.shells.partition_point(|shell| shell.end <= index);
            (*place as usize, self.shells[shell].distance)
        })
    }

    /// The distance of its last place.
    pub fn farthest(&self) -> Distance {
        self.shells.last().map_or(0, |shell| shell.distance)
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.places[..]) + size_of_val(&self.shells[..])
    }
}

impl Balls {
    pub fn new(places: usize) -> Self {
        Self {
            kept: (0..places).map(|_| Mutex::default()).collect(),
            bytes: AtomicUsize::new(0),
        }
    }

    pub fn get(&self, edges: &Adjacency, centre: usize, radius: Distance) -> Arc<Ball> {
        let mut kept = self.kept[centre]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(ball) = kept.as_ref().filter(|ball| ball.radius >= radius) {
            return ball.clone();
        }

        let ball = Arc::new(Ball::new(edges, centre, radius));
        if self.bytes.load(Relaxed) < MAX_KEPT_BYTES {
            self.bytes.fetch_add(ball.bytes(), Relaxed);
            let smaller = kept.replace(ball.clone());
            self.bytes
                .fetch_sub(smaller.map_or(0, |it| it.bytes()), Relaxed);
        }
        ball
    }
}
