//! The runs that go side by side: their steps, their rows, and their parting.

use std::ops::Range;

use pulp::bytemuck::{cast_ref, cast_slice};
use pulp::{Arch, Scalar, Simd, WithSimd};

use super::lanes::{LANES, Lanes, evaluate, truth, vectors};
use super::wiring::Wiring;
use crate::stochastic::model::random::{Draws, Stream};
use crate::stochastic::model::{Paths, Setup, State};
use crate::stochastic::simulation::circuit::{Gate, Slot};

/// The states that are gathered, in the nearest cache, before each run takes its own.
const TILE_ROWS: usize = 32;

/// With fewer lanes that still move, those runs are faster alone.
const MIN_MOVING: f64 = 0.4 * LANES as f64;

/// Adding this leaves the nearest whole number in the low bits.
const ROUNDER: f64 = (1u64 << 52) as f64;

pub struct Flock<'a> {
    wiring: &'a Wiring,
    setup: &'a Setup,
    slots: Vec<Lanes>,

    /// These are those of `State`. Whole numbers are floats here, which hold them exactly, and
    /// a stream is the bits of one.
    streams: Lanes,
    times: Lanes,
    ticks: Lanes,
    events: Lanes,
    /// 1 where the last step has been taken.
    moves: Lanes,

    /// The ticks of the latest states, and then each recorded term in them.
    tiles: Vec<[Lanes; TILE_ROWS]>,
    /// The rows of each run.
    paths: Vec<Paths>,
}

impl<'a> Flock<'a> {
    pub fn new(wiring: &'a Wiring, setup: &'a Setup) -> Self {
        let inputs = wiring.species + 1;
        let mut slots = vec![Lanes::ZERO; inputs + wiring.fixed.len() + wiring.varying.len()];
        update(Scalar, &wiring.fixed, &setup.values.parameters, &mut slots);

        Self {
            wiring,
            setup,
            slots,
            streams: Lanes::ZERO,
            times: Lanes::ZERO,
            ticks: Lanes::ZERO,
            events: Lanes::ZERO,
            moves: Lanes::ZERO,
            tiles: vec![[Lanes::ZERO; TILE_ROWS]; wiring.recorded.len() + 1],
            paths: vec![Paths::new(wiring.recorded.len()); LANES],
        }
    }

    /// Takes the runs from `first` on through at most `steps` events each.
    pub fn fly(&mut self, seed: u64, first: u64, steps: usize) {
        for (slot, count) in self.slots.iter_mut().zip(&self.setup.values.initial) {
            *slot = Lanes([*count; LANES]);
        }
        let streams = std::array::from_fn(|lane| Stream::new(seed, first + lane as u64).0);
        self.streams = Lanes(streams.map(f64::from_bits));
        self.times = Lanes::ZERO;
        self.ticks = Lanes::ZERO;
        self.events = Lanes::ZERO;
        self.paths.iter_mut().for_each(|paths| paths.rows = 0);

        let mut states = 0..0;
        let mut is_last = false;
        while !is_last {
            states = states.end..states.end;
            is_last = Arch::new().dispatch(FillTile {
                flock: self,
                states: &mut states,
                steps,
            });
            (0..LANES).for_each(|lane| self.take_rows(lane, states.clone()));
        }

        if !self.wiring.every_event {
            self.paths.iter_mut().for_each(Paths::drop_repeats);
        }
    }

    /// Puts a run, which has only its first row, where its lane has stopped.
    pub fn hand_over(&self, lane: usize, state: &mut State, paths: &mut Paths) {
        for (count, slot) in state.counts.iter_mut().zip(&self.slots) {
            *count = slot.0[lane];
        }
        state.stream = Stream(self.streams.0[lane].to_bits());
        state.time = self.times.0[lane];
        state.tick = self.ticks.0[lane] as i64;
        state.events = self.events.0[lane] as usize;

        paths.rows -= 1;
        paths.append(&self.paths[lane]);
    }

    /// Takes an event in each lane where `plain::step` would, and gives how many those are.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, draws: &Draws<LANES>) -> f64 {
        let wiring = self.wiring;
        let zero = simd.splat_f64s(0.0);
        let end = simd.splat_f64s(self.setup.clock.end as f64);
        let ticks_per_unit = simd.splat_f64s(self.setup.clock.ticks_per_unit);
        let rounder = simd.splat_f64s(ROUNDER);

        let (counts, gates) = self.slots.split_at_mut(wiring.species);
        let gate = |slot: Slot| &gates[slot as usize - wiring.species];
        let totals = gate(wiring.total);
        let exponentials: &[S::f64s] = cast_slice(&draws.exponentials);
        let streams: &[S::f64s] = cast_slice(&draws.streams);

        let mut moving = zero;
        for index in vectors::<S>() {
            let total = totals.vector::<S>(index);
            let wait = simd.div_f64s(simd.mul_f64s(exponentials[index], ticks_per_unit), total);
            let time = simd.add_f64s(self.times.vector::<S>(index), wait);
            let nearest = simd.sub_f64s(simd.add_f64s(time, rounder), rounder);
            let next = simd.add_f64s(self.ticks.vector::<S>(index), simd.splat_f64s(1.0));
            let tick = simd.max_f64s(nearest, next);

            let mut moves = simd.less_than_f64s(total, simd.splat_f64s(f64::INFINITY));
            moves = simd.and_m64s(moves, simd.greater_than_f64s(total, zero));
            moves = simd.and_m64s(moves, simd.less_than_or_equal_f64s(time, end));
            moves = simd.and_m64s(moves, simd.less_than_or_equal_f64s(tick, end));
            for check in &wiring.checks {
                let value = gate(*check).vector::<S>(index);
                moves = simd.and_m64s(moves, simd.greater_than_or_equal_f64s(value, zero));
            }

            self.streams.set_where(simd, index, moves, streams[index]);
            self.times.set_where(simd, index, moves, time);
            self.ticks.set_where(simd, index, moves, tick);

            let taken = truth(simd, moves);
            let events = self.events.vector_mut::<S>(index);
            *events = simd.add_f64s(*events, taken);
            *self.moves.vector_mut::<S>(index) = taken;
            moving = simd.add_f64s(moving, taken);
        }

        for &(species, new) in &wiring.changes {
            let count = &mut counts[species];
            let new = gate(new);
            for index in vectors::<S>() {
                let moves = simd.greater_than_f64s(self.moves.vector::<S>(index), zero);
                count.set_where(simd, index, moves, new.vector::<S>(index));
            }
        }
        simd.reduce_sum_f64s(moving)
    }

    /// Records those of the tile's states that one lane has reached.
    fn take_rows(&mut self, lane: usize, states: Range<usize>) {
        let reached = states.end.min(self.events.0[lane] as usize + 1);
        let count = reached.saturating_sub(states.start);

        // Whole tiles make loops of a fixed length. What lies past the count is only room.
        let paths = &mut self.paths[lane];
        let first = paths.rows;
        paths.make_room(TILE_ROWS);
        paths.rows += count;

        let ticks = &mut paths.ticks[first..first + TILE_ROWS];
        for (tick, row) in ticks.iter_mut().zip(&self.tiles[0]) {
            // This is quicker than a cast, which must allow for any float.
            *tick = ((row.0[lane] + ROUNDER).to_bits() - ROUNDER.to_bits()) as i64;
        }
        for (cells, tile) in paths.columns.iter_mut().zip(&self.tiles[1..]) {
            for (cell, row) in cells[first..first + TILE_ROWS].iter_mut().zip(tile) {
                *cell = row.0[lane];
            }
        }
    }
}

/// Extends `states` by those that it puts in the tile, and says whether they are the last.
struct FillTile<'f, 'a> {
    flock: &'f mut Flock<'a>,
    states: &'f mut Range<usize>,
    steps: usize,
}

impl WithSimd for FillTile<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self {
            flock,
            states,
            steps,
        } = self;
        let wiring = flock.wiring;
        let parameters = &flock.setup.values.parameters;

        let mut draws = Draws::new();
        let mut moving = LANES as f64;
        while states.len() < TILE_ROWS {
            draws.draw(cast_ref(&flock.streams.0));
            flock.slots[wiring.species].0 = draws.uniforms;
            update(simd, &wiring.varying, parameters, &mut flock.slots);

            flock.tiles[0][states.len()] = flock.ticks;
            for (tile, slot) in flock.tiles[1..].iter_mut().zip(&wiring.recorded) {
                tile[states.len()] = flock.slots[*slot as usize];
            }
            states.end += 1;
            if states.end > steps || moving < MIN_MOVING {
                return true;
            }

            moving = flock.step(simd, &draws);
        }
        false
    }
}

#[inline(always)]
fn update<S: Simd>(simd: S, gates: &[(Slot, Gate)], parameters: &[f64], slots: &mut [Lanes]) {
    for &(slot, gate) in gates {
        let (earlier, later) = slots.split_at_mut(slot as usize);
        evaluate(simd, gate, parameters, earlier, &mut later[0]);
    }
}
