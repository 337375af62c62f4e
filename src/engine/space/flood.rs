//! `escape` and `surround` at one place. Both ask for the best route out of it, where a route is worth
//! the least of the gates that it passes and of the prize at its end.
//!
//! For `escape`, the gates are p and there is a prize at the distances. A `surround` fails exactly if
//! there is a *leak*: a route that passes no place fit for a border, to a place that cannot be inside.
//!
//! | | Gate | Prize |
//! |---|---|---|
//! | `escape`, at the distances | p | true |
//! | `escape`, elsewhere | p | false |
//! | a leak, nearer than the distances | true | not p |
//! | a leak, at the distances | not q | not p |
//! | a leak, beyond them | true | true |
//!
//! The flood goes on from a place only while, at some moment, it is higher there than the best prize
//! so far. So it seldom covers more than a few places.

use std::collections::VecDeque;

use super::lattice::Lattice;
use super::operation::Distances;
use crate::base::graph::Graph;

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Nearer,
    Ring,
    /// Outside the ball that was marked.
    Unmarked,
}

/// Memory that every flood leaves as it found it.
pub struct Flood<L> {
    /// The best route to each place.
    levels: Vec<L>,
    zones: Vec<Zone>,
    is_queued: Vec<bool>,
    queue: VecDeque<usize>,
    wet: Vec<usize>,
}

/// What the places hold for a route.
trait Terrain<L> {
    fn after_gate(&self, place: usize, zone: Zone, level: &L) -> L;

    /// What a route is worth if it ends at a place.
    fn with_prize(&self, place: usize, zone: Zone, level: &L) -> L;
}

struct Escape<'a, L> {
    p: &'a [L],
    /// Whether the ring goes on past the ball that was marked.
    is_ring_open: bool,
}

struct Leak<'a, L> {
    not_p: &'a [L],
    not_q: &'a [L],
}

impl<L: Lattice> Terrain<L> for Escape<'_, L> {
    #[inline(always)]
    fn after_gate(&self, place: usize, _: Zone, level: &L) -> L {
        level.meet(&self.p[place])
    }

    #[inline(always)]
    fn with_prize(&self, _: usize, zone: Zone, level: &L) -> L {
        match zone {
            Zone::Ring => level.clone(),
            Zone::Unmarked if self.is_ring_open => level.clone(),
            Zone::Nearer | Zone::Unmarked => L::bottom(),
        }
    }
}

impl<L: Lattice> Terrain<L> for Leak<'_, L> {
    #[inline(always)]
    fn after_gate(&self, place: usize, zone: Zone, level: &L) -> L {
        match zone {
            Zone::Ring => level.meet(&self.not_q[place]),
            Zone::Nearer | Zone::Unmarked => level.clone(),
        }
    }

    #[inline(always)]
    fn with_prize(&self, place: usize, zone: Zone, level: &L) -> L {
        match zone {
            Zone::Nearer | Zone::Ring => level.meet(&self.not_p[place]),
            Zone::Unmarked => level.clone(),
        }
    }
}

impl<L: Lattice> Flood<L> {
    pub fn new(places: usize) -> Self {
        Self {
            levels: vec![L::bottom(); places],
            zones: vec![Zone::Unmarked; places],
            is_queued: vec![false; places],
            queue: VecDeque::new(),
            wet: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn escape(&mut self, graph: &Graph, distances: Distances, centre: usize, p: &[L]) -> L {
        if distances.low > distances.high {
            return L::bottom();
        }
        if distances.low == 0 {
            return p[centre].clone();
        }

        let is_ring_open = !distances.is_bounded();
        let marked = Distances {
            high: if is_ring_open {
                distances.low - 1
            } else {
                distances.high
            },
            ..distances
        };
        let terrain = Escape { p, is_ring_open };
        self.run(
            graph,
            marked,
            centre,
            &terrain,
            [p[centre].clone(), L::bottom()],
        )
    }

    /// The negation of a `surround` whose distances are bounded.
    #[inline(always)]
    pub fn leak(
        &mut self,
        graph: &Graph,
        distances: Distances,
        centre: usize,
        sides: [&[L]; 2],
    ) -> L {
        if distances.high < 0 {
            return L::top();
        }

        let [not_p, not_q] = sides;
        let terrain = Leak { not_p, not_q };
        self.run(
            graph,
            distances,
            centre,
            &terrain,
            [L::top(), not_p[centre].clone()],
        )
    }

    /// It starts at some level, and with the worth of the route that goes nowhere.
    #[inline(always)]
    fn run(
        &mut self,
        graph: &Graph,
        marked: Distances,
        centre: usize,
        terrain: &impl Terrain<L>,
        [level, mut best]: [L; 2],
    ) -> L {
        if !level.exceeds(&best) {
            return best;
        }

        let ball = graph.ball(centre, marked.high);
        self.mark(ball.between(0, marked.high), Zone::Nearer);
        self.mark(ball.between(marked.low, marked.high), Zone::Ring);
        self.raise(centre, &level);

        while let Some(place) = self.queue.pop_front() {
            self.is_queued[place] = false;
            let level = self.levels[place].clone();
            if !level.exceeds(&best) {
                continue;
            }

            for edge in graph.edges_from(place) {
                let zone = self.zones[edge.to];
                let next = terrain.after_gate(edge.to, zone, &level);
                if next.exceeds(&best.join(&self.levels[edge.to])) {
                    best = best.join(&terrain.with_prize(edge.to, zone, &next));
                    self.raise(edge.to, &next);
                }
            }
        }

        self.mark(ball.between(0, marked.high), Zone::Unmarked);
        for place in self.wet.drain(..) {
            self.levels[place] = L::bottom();
        }
        best
    }

    fn mark(&mut self, places: &[u32], zone: Zone) {
        for place in places {
            self.zones[*place as usize] = zone;
        }
    }

    #[inline(always)]
    fn raise(&mut self, place: usize, level: &L) {
        self.levels[place] = self.levels[place].join(level);
        if !std::mem::replace(&mut self.is_queued[place], true) {
            self.queue.push_back(place);
            self.wet.push(place);
        }
    }
}
