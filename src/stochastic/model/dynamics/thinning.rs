//! Rates that drift with time, simulated exactly by thinning (Lewis and Shedler, Simulation of
//! Nonhomogeneous Poisson Processes by Thinning, 1979).
//!
//! Such a reaction is proposed at a constant rate that is never below its own, and a proposal is
//! taken with the chance that is the one rate over the other. The factors that do not read the time
//! stay in the rate. The rest is bounded over a window of time, by interval arithmetic:
//!
//! ```text
//! X -> 0 @ k * X * exp(-time)     in the window [1, 2], exp(-time) is at most 0.368
//! X -> 0 @ k * X * 0.368          proposed at time 1.5, and taken with the chance 0.223 / 0.368
//! ```
//!
//! Any window is exact, and its width only sets the cost. It is doubled when it runs out, and halved
//! until few proposals in it can be rejected. If the bounded part reads a count, the bound holds for
//! a band around that count, and is made anew when the count leaves it.

use super::halt::Halt;
use super::interval::{Region, point};
use super::lowering::{Lowering, input, number, reads};
use crate::base::decimal::shortest;
use crate::logic::{CoreFormula, CoreTerm, CoreTermKind, Extent, Function, Relation};
use crate::stochastic::model::network::Role;
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::reaction::{Reaction, Update};
use crate::stochastic::model::state::{Setup, State};

/// The most rejections that a new window may be expected to have. About as many cost what it does.
const MAX_WASTE: f64 = 16.0;
/// After so many, the counts have outgrown the window.
const MAX_REJECTIONS: f64 = 64.0;
/// It stands for infinity in the bound of a reaction that cannot fire. If the reaction comes alive,
/// its proposals are rejected in no time, and it gets a new window.
const NO_BOUND: f64 = 1e150;
/// Half the width of a band, as a share of its count.
const BAND: f64 = 0.2;

pub struct Thinning {
    time: usize,
    reactions: Vec<Thinned>,
    bands: Vec<Band>,
    /// The slot that counts the rejections in this window. It turns NaN if a rate is negative or NaN.
    pub rejections: usize,
    width: usize,
    /// The slot with the window's last tick.
    end: usize,
}

/// A reaction whose rate is `steady * drifting`.
struct Thinned {
    original: Reaction,
    steady: CoreTerm,
    drifting: CoreTerm,
    bound: usize,
}

/// The slots with the least and greatest value of another for which the bounds hold.
struct Band {
    slot: usize,
    low: usize,
    high: usize,
}

/// Sums over the thinned reactions, in a region.
struct Totals {
    /// The rate of proposals.
    proposed: f64,
    /// The greatest possible rate of rejections.
    wasted: f64,
}

impl Thinning {
    /// There is none if no rate drifts.
    pub fn lower(lowering: &mut Lowering, time: usize) -> Option<Self> {
        let mut rates = lowering.model.reactions.iter().map(|it| &it.rate);
        let span = rates.find(|rate| reads(rate.as_part(), time))?.span();

        let uniform = input(lowering.model.add_hidden(Role::Uniform, span));
        let mut thinning = Self {
            time,
            reactions: Vec::new(),
            bands: Vec::new(),
            rejections: lowering.slot(),
            width: lowering.slot(),
            end: lowering.slot(),
        };
        for index in 0..lowering.model.reactions.len() {
            if reads(lowering.model.reactions[index].rate.as_part(), time) {
                let bound = lowering.slot();
                thinning.thin(&mut lowering.model.reactions[index], bound, &uniform);
            }
        }

        let is_fresh =
            number(MAX_REJECTIONS).compare(Relation::Greater, &input(thinning.rejections));
        lowering.stops.push(is_fresh.not());
        let drifting = thinning.reactions.iter().map(|it| it.drifting.as_part());
        for slot in lowering.moving_slots(drifting) {
            let band = Band {
                slot,
                low: lowering.slot(),
                high: lowering.slot(),
            };
            lowering.stops.push(band.holds().not());
            thinning.bands.push(band);
        }
        Some(thinning)
    }

    fn thin(&mut self, reaction: &mut Reaction, bound: usize, uniform: &CoreTerm) {
        let original = reaction.clone();
        let Factors { steady, drifting } = Factors::of(&original.rate, self.time);

        // With absolute values a negative rate is proposed too, and so is found out.
        let steady = steady.unwrap_or(number(1.0)).unary(Function::Abs);
        reaction.rate = steady.binary(Function::Multiply, &input(bound));

        let level = uniform.binary(Function::Multiply, &reaction.rate);
        let is_taken = original.rate.compare(Relation::Greater, &level);
        for update in &mut reaction.updates {
            update.count = CoreTerm::choice(&is_taken, &update.count, &input(update.species));
        }

        let rejections = input(self.rejections);
        let is_rate = original.rate.compare(Relation::AtLeast, &number(0.0));
        let one_more = CoreTerm::choice(&is_rate, &number(1.0), &number(f64::NAN));
        let added = CoreTerm::choice(&is_taken, &number(0.0), &one_more);
        reaction.updates.push(Update {
            species: self.rejections,
            count: rejections.binary(Function::Add, &added),
        });

        self.reactions.push(Thinned {
            original,
            steady,
            drifting: drifting.unwrap_or(number(1.0)),
            bound,
        });
    }

    /// Fails if a rate is wrong at the time that a state holds.
    pub fn check_rates(&self, state: Valuation) -> Result<(), Halt> {
        for Thinned { original, .. } in &self.reactions {
            let rate = state.rate(original);
            if !(0.0..f64::INFINITY).contains(&rate) {
                let problem = format!("the rate of `{}` is {}", original.name, shortest(rate));
                return Err(Halt::new(original.span, problem, Reaction::RATE_HINT));
            }
        }
        Ok(())
    }

    /// Opens a window at the present moment, sets the bounds for it, and gives its last tick.
    pub fn renew(&self, setup: &Setup, state: &mut State) -> Result<i64, Halt> {
        let counts = &mut state.counts;
        self.check_rates(Valuation::of(setup, counts))?;

        let clock = setup.clock;
        let start = state.time.min(state.tick as f64) / clock.ticks_per_unit;
        let mut width = match counts[self.width] {
            0.0 => 1.0,
            width if state.tick as f64 >= counts[self.end] => 2.0 * width,
            width => width,
        };

        // The window does not depend on the end of the run, so a longer run starts as a shorter does.
        let mut ranges = Vec::with_capacity(1 + self.bands.len());
        let (end, at_centre) = loop {
            let end = state.tick + clock.ticks(width).max(1);
            ranges.clear();
            ranges.push((
                self.time,
                Extent::new(start, end as f64 / clock.ticks_per_unit),
            ));

            let totals = self.set_bounds(setup, counts, &ranges);
            if totals.wasted * width <= MAX_WASTE {
                break (end, totals);
            }
            if end == state.tick + 1 {
                return Err(self.unbounded(Valuation::of(setup, counts)));
            }
            width /= 2.0;
        };

        self.set_bands(
            setup,
            counts,
            ranges,
            2.0 * at_centre.proposed + MAX_WASTE / width,
        );
        counts[self.rejections] = 0.0;
        counts[self.width] = width;
        counts[self.end] = end as f64;
        Ok(end)
    }

    /// Widens the bounds to bands of the counts, unless that takes the proposals past some rate.
    fn set_bands(
        &self,
        setup: &Setup,
        counts: &mut [f64],
        mut ranges: Vec<(usize, Extent)>,
        max_proposed: f64,
    ) {
        if self.bands.is_empty() {
            return;
        }

        for band in &self.bands {
            let count = counts[band.slot];
            let radius = (BAND * count.abs()).ceil();
            ranges.push((band.slot, Extent::new(count - radius, count + radius)));
        }
        if self.set_bounds(setup, counts, &ranges).proposed > max_proposed {
            for (slot, range) in &mut ranges[1..] {
                *range = point(counts[*slot]);
            }
            self.set_bounds(setup, counts, &ranges);
        }

        for (band, (_, range)) in self.bands.iter().zip(&ranges[1..]) {
            counts[band.low] = range.low;
            counts[band.high] = range.high;
        }
    }

    fn set_bounds(&self, setup: &Setup, counts: &mut [f64], ranges: &[(usize, Extent)]) -> Totals {
        let mut totals = Totals {
            proposed: 0.0,
            wasted: 0.0,
        };
        for reaction in &self.reactions {
            let centre = Valuation::of(setup, counts);
            let values = Region { centre, ranges }.extent(&reaction.drifting);
            // `min` drops a NaN.
            let bound = values.low.abs().max(values.high.abs()).min(NO_BOUND);
            let least = if values.low > 0.0 && bound < NO_BOUND {
                values.low
            } else {
                0.0
            };

            let weight = reaction.weight(centre);
            totals.proposed += weight * bound;
            totals.wasted += weight * (bound - least);
            counts[reaction.bound] = bound;
        }
        totals
    }

    fn unbounded(&self, state: Valuation) -> Halt {
        let proposals = self
            .reactions
            .iter()
            .map(|it| (it, it.weight(state) * state.counts[it.bound]));
        let steepest = proposals.max_by(|(_, a), (_, b)| a.total_cmp(b));
        let reaction = &steepest.expect("some rate drifts").0.original;
        Halt::new(
            reaction.span,
            format!("the rate of `{}` has no bound", reaction.name),
            "it grows without limit near this time; `min(..., largest)` can cap it",
        )
    }
}

impl Thinned {
    /// The rate of its proposals, over its bound.
    fn weight(&self, state: Valuation) -> f64 {
        match state.holds(&self.original.guard) {
            true => state.value(&self.steady),
            false => 0.0,
        }
    }
}

impl Band {
    fn holds(&self) -> CoreFormula {
        let count = input(self.slot);
        let is_above = count.compare(Relation::AtLeast, &input(self.low));
        is_above.and(&input(self.high).compare(Relation::AtLeast, &count))
    }
}

/// A term as a product. A factor that is missing is 1.
struct Factors {
    steady: Option<CoreTerm>,
    drifting: Option<CoreTerm>,
}

impl Factors {
    fn of(term: &CoreTerm, time: usize) -> Self {
        match term.kind() {
            _ if !reads(term.as_part(), time) => Self {
                steady: Some(term.clone()),
                drifting: None,
            },
            CoreTermKind::Binary(
                function @ (Function::Multiply | Function::Divide),
                left,
                right,
            ) => {
                let left = Self::of(left, time);
                let right = Self::of(right, time);
                Self {
                    steady: combine(*function, left.steady, right.steady),
                    drifting: combine(*function, left.drifting, right.drifting),
                }
            }
            _ => Self {
                steady: None,
                drifting: Some(term.clone()),
            },
        }
    }
}

fn combine(
    function: Function,
    left: Option<CoreTerm>,
    right: Option<CoreTerm>,
) -> Option<CoreTerm> {
    match (left, right) {
        (left, None) => left,
        (None, right) if function == Function::Multiply => right,
        (left, Some(right)) => Some(left.unwrap_or(number(1.0)).binary(function, &right)),
    }
}
