//! Where the run in each lane stands, and the arithmetic of its next event.

use pulp::bytemuck::cast_slice;
use pulp::{Scalar, Simd};

use super::history::History;
use super::lanes::{LANES, LaneSet, Lanes, evaluate, vectors};
use super::wiring::{Shift, Wiring};
use crate::base::simd::TWO_TO_52;
use crate::stochastic::model::Setup;
use crate::stochastic::model::random::{Draws, Stream};
use crate::stochastic::simulation::circuit::{Gate, Slot};

pub struct States<'a> {
    wiring: &'a Wiring,
    setup: &'a Setup,
    slots: Vec<Lanes>,
    draws: Draws<LANES>,
    now: Moments,
    next: Moments,
    /// One for each of the wiring's assignments, which all read the counts from before.
    assigned: Vec<Lanes>,
}

/// Those of `State`. Ticks are floats here, which hold them exactly.
#[derive(Clone, Copy)]
struct Moments {
    times: Lanes,
    ticks: Lanes,
}

/// A `State` but for its counts and its events.
#[derive(Clone, Copy)]
pub struct Position {
    pub stream: Stream,
    pub time: f64,
    pub tick: i64,
}

impl<'a> States<'a> {
    pub fn new(wiring: &'a Wiring, setup: &'a Setup) -> Self {
        let parameters = &setup.values.parameters;
        let mut slots = vec![Lanes::ZERO; wiring.slot_count()];
        update(Scalar, &wiring.fixed, parameters, LaneSet::ALL, &mut slots);

        let start = Moments {
            times: Lanes::ZERO,
            ticks: Lanes::ZERO,
        };
        Self {
            wiring,
            setup,
            slots,
            draws: Draws::new(),
            now: start,
            next: start,
            assigned: vec![Lanes::ZERO; wiring.assignments.len()],
        }
    }

    /// Puts a new run in a lane.
    #[inline]
    pub fn start(&mut self, lane: usize, stream: Stream) {
        for (slot, count) in self.slots.iter_mut().zip(&self.setup.values.initial) {
            slot.0[lane] = *count;
        }
        self.draws.streams[lane] = stream.0;
        self.now.times.0[lane] = 0.0;
        self.now.ticks.0[lane] = 0.0;
    }

    /// Where the run in a lane stands, with its counts put in a slice.
    #[inline]
    pub fn read(&self, lane: usize, counts: &mut [f64]) -> Position {
        for (count, slot) in counts.iter_mut().zip(&self.slots) {
            *count = slot.0[lane];
        }
        Position {
            stream: Stream(self.draws.streams[lane]),
            time: self.now.times.0[lane],
            tick: self.now.ticks.0[lane] as i64,
        }
    }

    /// Records each state and draws its next event. Gives the lanes where `plain::step` would take that.
    #[inline(always)]
    pub fn propose<S: Simd>(&mut self, simd: S, busy: LaneSet, history: &mut History) -> LaneSet {
        let wiring = self.wiring;
        let parameters = &self.setup.values.parameters;
        self.draws.draw(&mut self.slots[wiring.species].0);
        update(simd, &wiring.varying, parameters, busy, &mut self.slots);

        let slots = &self.slots[..];
        let recorded = wiring.recorded.iter().map(|slot| &slots[*slot as usize]);
        history.push(&self.now.ticks, recorded);

        let zero = simd.splat_f64s(0.0);
        let end = simd.splat_f64s(self.setup.clock.end as f64);
        let ticks_per_unit = simd.splat_f64s(self.setup.clock.ticks_per_unit);
        let rounder = simd.splat_f64s(TWO_TO_52);
        let totals = &slots[wiring.total as usize];
        let exponentials: &[S::f64s] = cast_slice(&self.draws.exponentials);

        // Only one for each vector is used, and those stay in registers.
        let mut moves = [simd.equal_f64s(zero, zero); LANES];
        for index in vectors::<S>() {
            let total = totals.vector::<S>(index);
            let wait = simd.div_f64s(simd.mul_f64s(exponentials[index], ticks_per_unit), total);
            let time = simd.add_f64s(self.now.times.vector::<S>(index), wait);
            let nearest = simd.sub_f64s(simd.add_f64s(time, rounder), rounder);
            let after = simd.add_f64s(self.now.ticks.vector::<S>(index), simd.splat_f64s(1.0));
            let tick = simd.max_f64s(nearest, after);
            *self.next.times.vector_mut::<S>(index) = time;
            *self.next.ticks.vector_mut::<S>(index) = tick;

            let has_rate = simd.and_m64s(
                simd.greater_than_f64s(total, zero),
                simd.less_than_f64s(total, simd.splat_f64s(f64::INFINITY)),
            );
            let is_in_time = simd.less_than_or_equal_f64s(simd.max_f64s(time, after), end);
            moves[index] = simd.and_m64s(has_rate, is_in_time);
        }

        for check in &wiring.checks {
            let values = &slots[*check as usize];
            for index in vectors::<S>() {
                let passes = simd.greater_than_or_equal_f64s(values.vector::<S>(index), zero);
                moves[index] = simd.and_m64s(moves[index], passes);
            }
        }
        LaneSet::of_masks(simd, &moves)
    }

    /// Whether the state in a lane is in order, and its proposed event comes too late or never.
    #[inline]
    pub fn has_ended(&self, lane: usize) -> bool {
        let total = self.slots[self.wiring.total as usize].0[lane];
        let moment = self.next.times.0[lane].max(self.next.ticks.0[lane]);
        let is_over = total == 0.0 || (total.is_finite() && moment > self.setup.clock.end as f64);

        let mut checks = self.wiring.checks.iter();
        is_over && checks.all(|check| self.slots[*check as usize].0[lane] >= 0.0)
    }

    /// Takes the proposed event in every lane. One where it cannot be taken holds no run from here on.
    #[inline(always)]
    pub fn commit<S: Simd>(&mut self, simd: S) {
        let wiring = self.wiring;
        self.now.times = self.next.times;
        self.now.ticks = self.next.ticks;
        self.draws.advance();

        for (count, assignment) in self.assigned.iter_mut().zip(&wiring.assignments) {
            *count = self.slots[assignment.count as usize];
        }
        for (count, assignment) in self.assigned.iter().zip(&wiring.assignments) {
            self.slots[assignment.species] = *count;
        }
        for shift in &wiring.shifts {
            add_shift(simd, shift, &mut self.slots);
        }
    }
}

#[inline(always)]
fn update<S: Simd>(
    simd: S,
    gates: &[(Slot, Gate)],
    parameters: &[f64],
    busy: LaneSet,
    slots: &mut [Lanes],
) {
    for &(slot, gate) in gates {
        let (earlier, later) = slots.split_at_mut(slot as usize);
        evaluate(simd, gate, parameters, earlier, busy, &mut later[0]);
    }
}

/// The sums are of small whole numbers, so they are exact whether or not they are fused.
#[inline(always)]
fn add_shift<S: Simd>(simd: S, shift: &Shift, slots: &mut [Lanes]) {
    let mut changes = [simd.splat_f64s(shift.last); LANES];
    for term in &shift.terms {
        let truths = &slots[term.truth as usize];
        let weight = simd.splat_f64s(term.weight);
        for index in vectors::<S>() {
            changes[index] = simd.mul_add_e_f64s(truths.vector::<S>(index), weight, changes[index]);
        }
    }

    let counts = &mut slots[shift.species];
    for index in vectors::<S>() {
        let count = counts.vector_mut::<S>(index);
        *count = simd.add_f64s(*count, changes[index]);
    }
}
