//! A figure with a panel for each pair of some parameters, or with one panel for one parameter.

use super::captions::shown;
use crate::render::plot::{Axis, Figure, Panel, Ranges};

/// Six parameters make fifteen panels.
const MAX_PARAMETERS: usize = 6;

/// The parameters along the two sides of a panel.
#[derive(Clone, Copy)]
pub struct Pair {
    pub x: usize,
    /// `None` if there is only one parameter.
    pub y: Option<usize>,
}

pub struct PairGrid {
    pub figure: Figure,
    parameters: usize,
    ranges: Ranges,
    height: f32,
}

impl PairGrid {
    /// A grid with no panels yet.
    pub fn new(parameters: usize, ranges: Ranges) -> Self {
        let mut figure = Figure::default();
        let parameters = shown(parameters, MAX_PARAMETERS, "parameters", &mut figure.notes);

        figure.columns = if (1..=2).contains(&parameters) { 1 } else { 3 };
        let height = match parameters {
            1 => 280.0,
            2 => 440.0,
            _ => 216.0,
        };
        Self {
            figure,
            parameters,
            ranges,
            height,
        }
    }

    /// The pairs that are to have a panel, in order.
    pub fn pairs(&self) -> Vec<Pair> {
        if self.parameters == 1 {
            return vec![Pair { x: 0, y: None }];
        }

        let mut pairs = Vec::new();
        for y in 1..self.parameters {
            pairs.extend((0..y).map(|x| Pair { x, y: Some(y) }));
        }
        pairs
    }

    /// Adds the next panel, to be drawn on.
    pub fn add(&mut self, x: Axis, y: Axis) -> &mut Panel {
        let x = x.within(self.ranges.x);
        let y = y.within(self.ranges.y);
        let panel = Panel::new(x, y, self.figure.columns, self.height);
        self.figure.panels.push_mut(panel)
    }
}
