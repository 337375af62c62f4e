//! All the states that a model can reach under any policy, if they are few enough.

use rustc_hash::FxHashMap;

use crate::base::context::{Cancelled, Context};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Model, Setup};

const MAX_STATES: usize = 100_000;

/// Of counts and of rates, each.
const MAX_NUMBERS: usize = 4_000_000;

pub struct Listing {
    /// The first is the initial state. In each, the first action is the one taken.
    pub states: Vec<Vec<f64>>,
    /// The jumps of state `i` are those from `starts[i]` to `starts[i + 1]`.
    pub starts: Vec<usize>,
    /// For each jump, the state that it leads to.
    pub targets: Vec<usize>,
    /// For each jump, its rate under each action.
    pub rates: Vec<f64>,
}

impl Listing {
    /// A state that `is_final` is given no jumps. There is no listing if the states are too many,
    /// or if some rate is faulty, which a run can explain better.
    pub fn new(
        context: &Context,
        model: &Model,
        setup: &Setup,
        is_final: impl Fn(&[f64]) -> bool,
    ) -> Result<Option<Self>, Cancelled> {
        let initial = setup.values.initial.clone();
        let mut indices = FxHashMap::from_iter([(key(&initial), 0)]);
        let mut listing = Self {
            states: vec![initial],
            starts: vec![0],
            targets: Vec::new(),
            rates: Vec::new(),
        };

        while let Some(mut state) = listing.states.get(listing.starts.len() - 1).cloned() {
            context.checkpoint()?;
            let reactions = if is_final(&state) {
                &[][..]
            } else {
                &model.reactions
            };
            for reaction in reactions {
                let mut rates = vec![0.0; model.actions.len()];
                for (action, rate) in rates.iter_mut().enumerate().rev() {
                    model.set_action(&mut state, action);
                    *rate = Valuation::of(setup, &state).rate(reaction);
                }
                if !rates.iter().all(|rate| (0.0..f64::INFINITY).contains(rate)) {
                    return Ok(None);
                }
                if rates.iter().all(|rate| *rate == 0.0) {
                    continue;
                }

                let mut next = state.clone();
                for update in &reaction.updates {
                    next[update.species] = Valuation::of(setup, &state).value(&update.count);
                }
                let target = *indices.entry(key(&next)).or_insert(listing.states.len());
                if target == listing.states.len() {
                    listing.states.push(next);
                }
                listing.targets.push(target);
                listing.rates.extend(rates);
            }

            listing.starts.push(listing.targets.len());
            let numbers = listing.rates.len().max(listing.states.len() * state.len());
            if listing.states.len() > MAX_STATES || numbers > MAX_NUMBERS {
                return Ok(None);
            }
        }
        Ok(Some(listing))
    }

    /// The greatest total rate of any state under any action.
    pub fn fastest(&self, actions: usize) -> f64 {
        let mut fastest: f64 = 0.0;
        for jumps in self.starts.windows(2) {
            let rates = &self.rates[jumps[0] * actions..jumps[1] * actions];
            for action in 0..actions {
                fastest = fastest.max(rates.iter().skip(action).step_by(actions).sum());
            }
        }
        fastest
    }
}

/// The low bits of a whole `f64` are all 0, which would defeat the hash.
fn key(state: &[f64]) -> Vec<u64> {
    state.iter().map(|it| it.to_bits().swap_bytes()).collect()
}
