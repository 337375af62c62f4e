//! Places in the unit cube that are worth a simulation.
//!
//! Controllers break at the ends of their ranges, and under inputs that stay at one level for a
//! while. Uniform draws in many dimensions give neither. So axes come in *blocks*, such as the pieces
//! of one input, and a move often treats a run of a block as one:
//!
//! ```text
//! from        0.3  0.6  0.2  0.5  0.4
//! nudge       0.3  0.7  0.2  0.4  0.4
//! slide       0.3  0.8  0.4  0.7  0.4
//! flatten     0.3  1    1    1    0.4
//! ```
//!
//! That corners pay is the finding of Ramezani, Claessen, Smallbone, Fabian and Åkesson, "Testing
//! cyber-physical systems using a line-search falsification method", 2022.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// After each move of a neighbour.
const CHANCE_TO_STOP: f64 = 0.7;
/// For the level of a flattened run.
const CHANCE_OF_END: f64 = 0.7;

pub type Place = Vec<f64>;

pub struct Moves {
    /// They cover the axes in order.
    blocks: Vec<Range<usize>>,
    random: Xoshiro256PlusPlus,
}

impl Moves {
    pub fn new(blocks: Vec<Range<usize>>, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { blocks, random }
    }

    pub fn dimensions(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.end)
    }

    pub fn uniform(&mut self) -> Place {
        let axes = 0..self.dimensions();
        axes.map(|_| self.random.random()).collect()
    }

    /// A place where each block has a few levels, with this chance for each to be an end.
    pub fn stepped(&mut self, chance_of_end: f64) -> Place {
        let mut place = Vec::new();
        for block in self.blocks.clone() {
            let switches = self.length_up_to(block.len()) - 1;
            let mut level = self.level(chance_of_end);
            for _ in block.clone() {
                if self.random.random_range(0..block.len()) < switches {
                    level = self.level(chance_of_end);
                }
                place.push(level);
            }
        }
        place
    }

    /// A neighbour, by one or more moves of about `radius`.
    pub fn near(&mut self, centre: &[f64], radius: f64) -> Place {
        let mut place = centre.to_vec();
        loop {
            match self.random.random_range(0..4) {
                0 | 1 => self.nudge(&mut place, radius),
                2 => self.slide(&mut place, radius),
                _ => self.flatten(&mut place),
            }
            if self.random.random_bool(CHANCE_TO_STOP) {
                break;
            }
        }

        // Clamping, unlike reflecting, lands on the ends.
        place.iter().map(|it| it.clamp(0.0, 1.0)).collect()
    }

    fn nudge(&mut self, place: &mut [f64], radius: f64) {
        for _ in 0..self.length_up_to(2 * place.len()) {
            let axis = self.random.random_range(0..place.len());
            place[axis] += self.stride(radius);
        }
    }

    fn slide(&mut self, place: &mut [f64], radius: f64) {
        let stride = self.stride(radius);
        for axis in self.run() {
            place[axis] += stride;
        }
    }

    fn flatten(&mut self, place: &mut [f64]) {
        let level = self.level(CHANCE_OF_END);
        place[self.run()].fill(level);
    }

    /// Some neighbouring axes of one block.
    fn run(&mut self) -> Range<usize> {
        let index = self.random.random_range(0..self.blocks.len());
        let block = self.blocks[index].clone();
        let length = self.length_up_to(block.len());

        // A run may hang over either end, so that the ends are covered as often as the middle.
        let end = self
            .random
            .random_range(block.start + 1..block.end + length);
        end.saturating_sub(length).max(block.start)..end.min(block.end)
    }

    /// From 1 to `most`, even on a log scale.
    fn length_up_to(&mut self, most: usize) -> usize {
        let length = (most as f64 + 1.0).powf(self.random.random());
        (length as usize).clamp(1, most)
    }

    fn level(&mut self, chance_of_end: f64) -> f64 {
        let level: f64 = self.random.random();
        match self.random.random_bool(chance_of_end) {
            true => level.round(),
            false => level,
        }
    }

    /// Up to twice the radius either way, and more often little.
    fn stride(&mut self, radius: f64) -> f64 {
        let difference = self.random.random::<f64>() - self.random.random::<f64>();
        2.0 * radius * difference
    }
}
