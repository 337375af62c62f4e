//! What a simulator may be given, and how that maps onto the unit cube.

use std::ops::Range;

use super::moves::Place;
use crate::base::decimal::{Decimal, nearest_f64};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::Grid;

const MAX_AXES: usize = 1000;
/// With no step given, values are rounded to this many digits of the range's width. A point then
/// prints short, and is exactly what was simulated.
const DIGITS: i32 = 7;

/// A number within a range, or several for the pieces of a signal.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub step: Option<f64>,
    pub pieces: usize,
}

/// An index into the grid of each axis.
pub type Indices = Vec<usize>;

/// An axis for each piece of each input.
pub struct Axes {
    grids: Vec<Grid>,
}

impl Input {
    fn grid(&self) -> Result<Grid, String> {
        let width = self.high - self.low;
        let exponent = match width > 0.0 && width.is_finite() {
            true => width.log10().ceil() as i32 - DIGITS,
            false => Decimal::from_f64(self.low).map_or(0, Decimal::exponent),
        };
        let step = self.step.unwrap_or_else(|| nearest_f64(1, exponent));
        Grid::new(self.low, self.high, step)
    }
}

impl Axes {
    pub fn new(inputs: &[Input]) -> Result<Self> {
        let mut grids = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            if inputs[..index].iter().any(|it| it.name == input.name) {
                return Err(refusal(input, "it is given twice"));
            }
            if input.pieces == 0 {
                return Err(refusal(input, "it needs at least one piece"));
            }
            if input.pieces > MAX_AXES - grids.len() {
                let problem = format!("the inputs pass the limit of {MAX_AXES} numbers in all");
                return Err(refusal(input, &problem));
            }

            let grid = input.grid().map_err(|problem| refusal(input, &problem))?;
            grids.resize(grids.len() + input.pieces, grid);
        }

        if grids.is_empty() {
            return Err(Diagnostic::unplaced("there is no range to search"));
        }
        Ok(Self { grids })
    }

    pub fn len(&self) -> usize {
        self.grids.len()
    }

    /// Runs of axes with one range. They are most often the pieces of a signal, also where each is
    /// an input of its own.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for run in self.grids.chunk_by(|a, b| a == b) {
            let start = blocks.last().map_or(0, |block| block.end);
            blocks.push(start..start + run.len());
        }
        blocks
    }

    /// Each value of a grid has an equal share of its axis.
    pub fn indices(&self, place: &[f64]) -> Indices {
        let axes = self.grids.iter().zip(place);
        axes.map(|(grid, share)| ((share * grid.len() as f64) as usize).min(grid.len() - 1))
            .collect()
    }

    pub fn place(&self, indices: &[usize]) -> Place {
        let axes = self.grids.iter().zip(indices);
        axes.map(|(grid, index)| *index as f64 / (grid.len() - 1).max(1) as f64)
            .collect()
    }

    pub fn values(&self, indices: &[usize]) -> Vec<f64> {
        let axes = self.grids.iter().zip(indices);
        axes.map(|(grid, index)| grid.value(*index)).collect()
    }
}

fn refusal(input: &Input, problem: &str) -> Diagnostic {
    Diagnostic::unplaced(format!("the range of `{}`: {problem}", input.name))
}
