//! The box of parameter values that is explored, and points that fill it.
//!
//! The numerics work on places in the unit cube. Only the ranges know their values.

use super::stairs::Stairs;
use crate::base::decimal::{nearest_f64, shortest};
use crate::logic::Grid;

/// From 0 to 1 along each range.
pub type Place = Vec<f64>;

pub const MOST_DIMENSIONS: usize = 8;

/// How the places of a range are spread over its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Linear,
    Log,
    /// The log of the value plus this offset: like `Log` well above the offset, and it reaches 0.
    ShiftedLog(f64),
}

impl Scale {
    /// Rates act by their ratios, and an even spread over several decades sees only the top one.
    pub fn suited_to([low, high]: [f64; 2], step: Option<f64>) -> Self {
        // Two decades, though the ends are not exact in binary.
        const MIN_RATIO: f64 = 100.0 * (1.0 - 1e-9);
        // A range from 0 does not say how small a value still matters.
        const RATIO_FROM_ZERO: f64 = 1e4;

        let step = step.unwrap_or(0.0);
        let smallest = low.max(step);
        if low < 0.0 || high < MIN_RATIO * smallest {
            Self::Linear
        } else if smallest < 1e-100 {
            Self::ShiftedLog(high / RATIO_FROM_ZERO)
        } else if low < step {
            Self::ShiftedLog(step)
        } else {
            Self::Log
        }
    }

    /// What is added to a value before its log is taken, if one is.
    pub fn offset(self) -> Option<f64> {
        match self {
            Self::Linear => None,
            Self::Log => Some(0.0),
            Self::ShiftedLog(offset) => Some(offset),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Range {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub scale: Scale,
    /// With one, only its values are simulated.
    pub grid: Option<Grid>,
    /// With them, all values on one step share a place.
    pub stairs: Option<Stairs>,
}

impl Range {
    /// Fails with the reason why the range cannot be explored.
    pub fn new(
        name: &str,
        [low, high]: [f64; 2],
        scale: Scale,
        step: Option<f64>,
    ) -> Result<Self, String> {
        let width = high - low;
        let size = low.abs().max(high.abs());
        let log = scale == Scale::Log;
        if log && low <= 0.0 {
            let low = shortest(low);
            return Err(format!(
                "a log scale needs values above 0, but `{name}` starts at {low}"
            ));
        } else if width <= size * 1e-9 {
            return Err(format!("the range of `{name}` has no width to explore"));
        } else if !(1e-100..=1e100).contains(&width) || (log && low < 1e-100) {
            return Err(format!(
                "the range of `{name}` is past the limits of 1e-100 and 1e100"
            ));
        }
        let grid = step.map(|step| Grid::new(low, high, step)).transpose()?;
        Ok(Self {
            name: name.into(),
            low,
            high,
            scale,
            grid,
            stairs: None,
        })
    }

    /// The range as plots, even grids and flat priors take it: the offset is no concern of theirs.
    pub fn as_shown(&self) -> Self {
        let scale = if self.scale == Scale::Log {
            Scale::Log
        } else {
            Scale::Linear
        };
        Self {
            scale,
            ..self.clone()
        }
    }

    fn scaled(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear => value,
            // The lowest of some stairs may start at 0.
            Scale::Log if value <= 0.0 => (self.low / 2.0).ln(),
            Scale::Log => value.ln(),
            Scale::ShiftedLog(offset) if value < 0.0 => offset.ln() + value / offset,
            Scale::ShiftedLog(offset) => (value + offset).ln(),
        }
    }

    pub fn place(&self, value: f64) -> f64 {
        let value = self.stairs.map_or(value, |stairs| stairs.rounded(value));
        let start = self.scaled(self.low);
        // Long before this distance a process has forgotten its runs, and past it squares overflow.
        ((self.scaled(value) - start) / (self.scaled(self.high) - start)).clamp(-1e6, 1e6)
    }

    /// The value at a place, whatever the grid.
    pub fn between(&self, place: f64) -> f64 {
        let scaled = (1.0 - place) * self.scaled(self.low) + place * self.scaled(self.high);
        let value = self
            .scale
            .offset()
            .map_or(scaled, |offset| scaled.exp() - offset);
        value.clamp(self.low, self.high)
    }

    /// The nearest value to a place that may be simulated: one of the grid, or else a short decimal.
    pub fn value(&self, place: f64) -> f64 {
        let value = self.between(place);
        let Some(grid) = &self.grid else {
            return match (place, self.stairs) {
                (..=0.0, _) => self.low,
                (1.0.., _) => self.high,
                (_, Some(stairs)) => stairs.nearest(value).clamp(self.low, self.high),
                (_, None) => self.shortened(value),
            };
        };
        let near = grid.near(value);
        let around = near.saturating_sub(1)..grid.len().min(near + 2);
        let distance = |other: &f64| (other - value).abs();
        let values = around.map(|index| grid.value(index));
        values
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(value)
    }

    /// A value with no more digits than set it apart on this scale.
    fn shortened(&self, value: f64) -> f64 {
        let width = self.scaled(self.high) - self.scaled(self.low);
        let reach = self
            .scale
            .offset()
            .map_or(width, |offset| (value + offset) * width.min(1.0));
        let exponent = reach.log10().floor() as i32 - 4;
        let units = (value / nearest_f64(1, exponent)).round() as i128;
        nearest_f64(units, exponent).clamp(self.low, self.high)
    }
}

pub fn values(ranges: &[Range], place: &[f64]) -> Vec<f64> {
    ranges
        .iter()
        .zip(place)
        .map(|(range, place)| range.value(*place))
        .collect()
}

pub fn place(ranges: &[Range], values: &[f64]) -> Place {
    ranges
        .iter()
        .zip(values)
        .map(|(range, value)| range.place(*value))
        .collect()
}

/// The nearest place that may be simulated.
pub fn snapped(ranges: &[Range], near: &[f64]) -> Place {
    place(ranges, &values(ranges, near))
}

/// An endless sequence that fills the cube evenly however much of it is taken: Halton's.
pub fn scattered(dimensions: usize) -> impl Iterator<Item = Place> {
    const PRIMES: [usize; MOST_DIMENSIONS] = [2, 3, 5, 7, 11, 13, 17, 19];
    let mirrored = |mut index: usize, base: usize| {
        let (mut sum, mut unit) = (0.0, 1.0);
        while index > 0 {
            unit /= base as f64;
            sum += unit * (index % base) as f64;
            index /= base;
        }
        sum
    };
    (1..).map(move |index| {
        PRIMES[..dimensions]
            .iter()
            .map(|base| mirrored(index, *base))
            .collect()
    })
}

/// `side` places along each dimension, ends included. The last dimension runs fastest.
pub fn grid(dimensions: usize, side: usize) -> impl Iterator<Item = Place> {
    (0..side.pow(dimensions as u32)).map(move |index| {
        let digits = (0..dimensions as u32)
            .rev()
            .map(|digit| index / side.pow(digit) % side);
        digits
            .map(|digit| digit as f64 / (side - 1) as f64)
            .collect()
    })
}

/// `count` places that cover the cube: the largest grid that fits, and the rest scattered.
pub fn design(dimensions: usize, count: usize) -> Vec<Place> {
    // A coarse grid in many dimensions spends all of its points on the faces.
    let least = if dimensions <= 2 { 2 } else { 4 };
    let side = Some(side(dimensions, count)).filter(|side| *side >= least);
    let regular = side.into_iter().flat_map(|side| grid(dimensions, side));
    regular.chain(scattered(dimensions)).take(count).collect()
}

/// The number of values along each side of the largest grid of at most `count` places.
pub fn side(dimensions: usize, count: usize) -> usize {
    (2..)
        .take_while(|side: &usize| side.pow(dimensions as u32) <= count)
        .last()
        .unwrap_or(1)
}

/// Where a function of many places at once is greatest: the best of some places, then refined.
pub fn summit(starts: Vec<Place>, heights: impl Fn(&[Place]) -> Vec<f64>) -> Place {
    let best = |mut places: Vec<Place>| {
        let heights = heights(&places);
        // Of equals, the first.
        let best = (0..places.len())
            .rev()
            .max_by(|a, b| heights[*a].total_cmp(&heights[*b]));
        places.swap_remove(best.unwrap_or(0))
    };
    let (mut top, mut stride) = (best(starts), 1.0 / 16.0);
    for _ in 0..200 {
        let moves = (0..top.len()).flat_map(|along| [(along, -stride), (along, stride)]);
        let moved = moves.map(|(along, by)| {
            let mut place = top.clone();
            place[along] = (place[along] + by).clamp(0.0, 1.0);
            place
        });
        let next = best(std::iter::once(top.clone()).chain(moved).collect());
        stride /= if next == top { 2.0 } else { 1.0 };
        top = next;
        if stride < 1e-4 {
            break;
        }
    }
    top
}
