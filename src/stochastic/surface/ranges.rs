//! The box of parameter values that is explored.
//!
//! The numerics work on places in the unit cube. Only the ranges know their values.
//!
//! ```text
//! place                      0      0.5    1
//! [0.01, 1], linear          0.01   0.505  1
//! [0.01, 1], log             0.01   0.1    1
//! [0, 99], log of value + 1  0      9      99
//! ```

use super::stairs::Stairs;
use crate::base::decimal::{nearest_f64, shortest};
use crate::logic::Grid;

/// From 0 to 1 along each range.
pub type Place = Vec<f64>;

pub const MAX_DIMENSIONS: usize = 8;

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
        let is_log = scale == Scale::Log;

        if is_log && low <= 0.0 {
            let low = shortest(low);
            return Err(format!(
                "a log scale needs values above 0, but `{name}` starts at {low}"
            ));
        }
        // In a narrower range, values would differ only in their rounding errors.
        if width <= size * 1e-9 {
            return Err(format!("the range of `{name}` has no width to explore"));
        }
        if !(1e-100..=1e100).contains(&width) || (is_log && low < 1e-100) {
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
            // Below 0 it goes straight on, so that every value has a place.
            Scale::ShiftedLog(offset) if value < 0.0 => offset.ln() + value / offset,
            Scale::ShiftedLog(offset) => (value + offset).ln(),
        }
    }

    pub fn place(&self, value: f64) -> f64 {
        self.exact_place(self.stairs.map_or(value, |stairs| stairs.rounded(value)))
    }

    /// The place of a value, whatever the stairs.
    pub fn exact_place(&self, value: f64) -> f64 {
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
        match (&self.grid, self.stairs) {
            (Some(grid), _) => nearest_on(grid, value),
            // The ends are simulated as they were written, however many digits they have.
            _ if place <= 0.0 => self.low,
            _ if place >= 1.0 => self.high,
            (None, Some(stairs)) => stairs.nearest(value).clamp(self.low, self.high),
            (None, None) => self.shortened(value),
        }
    }

    /// A value with no more digits than set it apart on this scale.
    fn shortened(&self, value: f64) -> f64 {
        let width = self.scaled(self.high) - self.scaled(self.low);
        let magnitude = match self.scale.offset() {
            // On a log scale, small values need finer digits than large ones.
            Some(offset) => (value + offset) * width.min(1.0),
            None => width,
        };

        let exponent = magnitude.log10().floor() as i32 - 4;
        let units = (value / nearest_f64(1, exponent)).round() as i128;
        nearest_f64(units, exponent).clamp(self.low, self.high)
    }
}

fn nearest_on(grid: &Grid, value: f64) -> f64 {
    let near = grid.near(value);
    let neighbours = near.saturating_sub(1)..grid.len().min(near + 2);
    neighbours
        .map(|index| grid.value(index))
        .min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs()))
        .unwrap_or(value)
}

/// The values that may be simulated nearest to a place.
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

pub fn all_snapped(ranges: &[Range], places: &[Place]) -> Vec<Place> {
    places.iter().map(|near| snapped(ranges, near)).collect()
}

pub fn places(ranges: &[Range], points: &[Vec<f64>]) -> Vec<Place> {
    points.iter().map(|values| place(ranges, values)).collect()
}
