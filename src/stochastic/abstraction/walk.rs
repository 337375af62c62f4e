//! A run of one group's fast reactions, with everything else held still.

use super::split::{Group, apply};
use crate::base::context::{Cancelled, Context};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::random::Stream;

/// The longest block of `settle`, in events.
const MAX_BLOCK: usize = 1 << 22;

/// Why a group has no equilibrium that can be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unlearned {
    Cancelled,
    /// Among the group's reactions.
    BadRate {
        reaction: usize,
    },
    /// It reaches states from which it does not come back.
    NoReturn,
    /// It drifts, or wanders too slowly for a mean to be measured.
    Unsettled,
}

impl From<Cancelled> for Unlearned {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

pub struct Walk<'a> {
    pub context: &'a Context,
    pub group: &'a Group,
    parameters: &'a [f64],
    /// Of every species of the model.
    pub counts: Vec<f64>,
    /// Of the group's reactions, as `total_rate` left them.
    pub rates: Vec<f64>,
    stream: Stream,
    /// How many states have had their rates computed.
    pub work: usize,
}

impl<'a> Walk<'a> {
    pub fn new(context: &'a Context, group: &'a Group, start: Valuation<'a>) -> Self {
        // What is learned then depends on the start alone, and not on the run that needed it first.
        let mut stream = Stream::new(0, 0);
        for species in group.species.iter().chain(&group.inputs) {
            stream = Stream::new(stream.0, start.counts[*species].to_bits());
        }

        Self {
            context,
            group,
            parameters: start.parameters,
            counts: start.counts.to_vec(),
            rates: vec![0.0; group.reactions.len()],
            stream,
            work: 0,
        }
    }

    fn valuation(&self) -> Valuation<'_> {
        Valuation {
            parameters: self.parameters,
            counts: &self.counts,
        }
    }

    pub fn state(&self) -> Vec<f64> {
        self.group.state(&self.counts).collect()
    }

    /// The group's factors in the present state. One that is negative is no rate, and is NaN.
    pub fn factors(&self) -> impl Iterator<Item = f64> {
        let values = self
            .group
            .factors
            .iter()
            .map(|it| self.valuation().value(it));
        values.map(|value| if value < 0.0 { f64::NAN } else { value })
    }

    pub fn total_rate(&mut self) -> Result<f64, Unlearned> {
        self.context.checkpoint()?;
        self.work += 1;

        let mut total = 0.0;
        for (index, fast) in self.group.reactions.iter().enumerate() {
            let rate = self.valuation().rate(&fast.reaction);
            total += rate;
            if rate < 0.0 || !total.is_finite() {
                return Err(Unlearned::BadRate { reaction: index });
            }
            self.rates[index] = rate;
        }
        Ok(total)
    }

    /// Takes one event, and gives the mean time for which the state before it lasts.
    pub fn step(&mut self) -> Result<f64, Unlearned> {
        let total = self.total_rate()?;
        if total == 0.0 {
            return Err(Unlearned::NoReturn);
        }

        let reaction = choose(&self.rates, total, &mut self.stream);
        apply(&self.group.reactions[reaction].change, &mut self.counts);
        Ok(1.0 / total)
    }

    /// Goes on, in ever longer blocks, until one moves no species farther than chance would.
    pub fn settle(&mut self) -> Result<(), Unlearned> {
        let changes = self.group.reactions.iter().flat_map(|it| &it.change);
        let longest_jump = changes.map(|(_, amount)| amount.abs()).fold(1.0, f64::max);

        let mut block = 32;
        while block <= MAX_BLOCK {
            let before = self.state();
            for _ in 0..block {
                self.step()?;
            }

            let by_chance = longest_jump * (block as f64).sqrt();
            let mut moves = self.group.state(&self.counts).zip(before);
            if moves.all(|(now, then)| (now - then).abs() <= by_chance) {
                return Ok(());
            }
            block *= 2;
        }
        Err(Unlearned::Unsettled)
    }
}

/// The index of a rate, drawn by its share of the `total`.
pub fn choose(rates: &[f64], total: f64, stream: &mut Stream) -> usize {
    let target = stream.uniform() * total;
    let mut sum = 0.0;
    let mut index = 0;
    // Counting takes no branch that depends on the draw. The sum ends at the total, past the target.
    for rate in &rates[..rates.len() - 1] {
        sum += rate;
        index += usize::from(sum <= target);
    }
    index
}
