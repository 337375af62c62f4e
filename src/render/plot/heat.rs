//! A heat map: values on a grid, cut into a few levels at round numbers.
//!
//! The region that reaches a level is found by marching squares. Each square of the grid keeps the
//! corners that reach it, and gains one on each side where a straight line between two values does:
//!
//! ```text
//! 0 ------- 0
//! |         |       For the level 1, the polygon is the corner with the 4
//! * .       |       and the two marks, three quarters of the way from it.
//! |   `  .  |
//! 4 ------* 0
//! ```

use super::mark::Spot;
use super::ticks::RoundStep;
use crate::base::decimal::shortest;

/// From pale yellow to dark blue. Each is darker than the last, so the order shows without hue.
const COLOUR_STOPS: [[f32; 3]; 5] = [
    [253.0, 250.0, 215.0],
    [175.0, 222.0, 175.0],
    [70.0, 180.0, 190.0],
    [35.0, 105.0, 170.0],
    [20.0, 35.0, 100.0],
];

#[derive(Clone, Debug)]
pub struct Levels {
    /// They rise evenly, and there is one more than there are levels.
    edges: Vec<f64>,
    /// What the two ends stand for, if there are just two levels and they are no numbers.
    ends: Option<[&'static str; 2]>,
}

impl Levels {
    pub(super) const MAX: usize = 10;

    /// The finest levels that cover some finite values.
    pub fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let high = values.fold(low, f64::max);
        // A flat map still needs a level of some height.
        let span = (high - low).max(low.abs() * 1e-6).max(1e-12);

        let finest = (span / 10.0).log10().floor() as i32;
        for step in RoundStep::all(finest..finest + 2) {
            let first = (low / step.times(1)).floor() as i128;
            let last = (((low + span) / step.times(1)).ceil() as i128).max(first + 1);
            if last - first <= Self::MAX as i128 {
                let edges = (first..=last).map(|count| step.times(count)).collect();
                return Self { edges, ends: None };
            }
        }
        Self {
            edges: vec![0.0, 1.0],
            ends: None,
        }
    }

    /// For 0 and 1.
    pub fn of_truths() -> Self {
        Self {
            edges: vec![0.0, 0.5, 1.0],
            ends: Some(["false", "true"]),
        }
    }

    pub fn of_infinities() -> Self {
        Self {
            edges: vec![-1.0, 0.0, 1.0],
            ends: Some(["-inf", "inf"]),
        }
    }

    fn level_of(&self, value: f64) -> usize {
        // The outer edges part no two levels.
        self.edges[1..self.len()].partition_point(|edge| *edge <= value)
    }

    pub(super) fn len(&self) -> usize {
        self.edges.len() - 1
    }

    /// One for each edge.
    pub(super) fn labels(&self) -> Vec<String> {
        match self.ends {
            Some([low, high]) => [low, "", high].map(String::from).into(),
            None => self.edges.iter().map(|edge| shortest(*edge)).collect(),
        }
    }

    /// `0xrrggbb`
    pub(super) fn colour(&self, level: usize) -> u32 {
        let last_stop = COLOUR_STOPS.len() - 1;
        let along = last_stop as f32 * level as f32 / (self.len() - 1).max(1) as f32;
        let stop = (along as usize).min(last_stop - 1);

        let mut colour = 0;
        for (from, to) in COLOUR_STOPS[stop].iter().zip(COLOUR_STOPS[stop + 1]) {
            let channel = from + (to - from) * (along - stop as f32);
            colour = colour << 8 | channel as u32;
        }
        colour
    }
}

#[derive(Clone, Debug)]
pub(super) struct Heat {
    /// The values in each column. Nodes have as many columns as that.
    pub side: usize,
    pub values: Vec<f64>,
    pub levels: Levels,
    pub cover: Cover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cover {
    /// Values at points from corner to corner, with a slope between them.
    Nodes,
    /// Each value fills a rectangle. NaN leaves it blank.
    Tiles,
}

#[derive(Clone, Copy)]
struct Node {
    spot: Spot,
    value: f64,
}

impl Heat {
    fn node(&self, x: usize, y: usize) -> Node {
        Node {
            spot: [x, y].map(|at| at as f32 / (self.side - 1) as f32),
            value: self.values[x * self.side + y],
        }
    }

    fn columns(&self) -> usize {
        self.values.len() / self.side
    }

    /// The level of the value nearest to a spot, if it has one.
    pub fn level(&self, spot: Spot) -> Option<usize> {
        let counts = [self.columns(), self.side];
        let [x, y] = [0, 1].map(|side| match self.cover {
            Cover::Nodes => (spot[side] * (counts[side] - 1) as f32).round() as usize,
            Cover::Tiles => ((spot[side] * counts[side] as f32) as usize).min(counts[side] - 1),
        });

        let value = self.values[x * self.side + y];
        (!value.is_nan()).then(|| self.levels.level_of(value))
    }

    /// A rectangle for each run of tiles in a column that reach a level.
    fn tiles_reaching(&self, level: usize) -> Vec<Vec<Spot>> {
        let mut rectangles = Vec::new();
        for (x, column) in self.values.chunks(self.side).enumerate() {
            let [left, right] = [x, x + 1].map(|x| x as f32 / self.columns() as f32);
            let reach = column
                .iter()
                .map(|it| !it.is_nan() && self.levels.level_of(*it) >= level);

            let mut y = 0;
            for run in Vec::from_iter(reach).chunk_by(bool::eq) {
                let [bottom, top] = [y, y + run.len()].map(|y| y as f32 / self.side as f32);
                if run[0] {
                    rectangles.push(vec![
                        [left, bottom],
                        [right, bottom],
                        [right, top],
                        [left, top],
                    ]);
                }
                y += run.len();
            }
        }
        rectangles
    }

    /// The polygons where the values reach a level. Painted from the lowest up, they leave no seams.
    pub fn region(&self, level: usize) -> Vec<Vec<Spot>> {
        match level {
            _ if self.cover == Cover::Tiles => self.tiles_reaching(level),
            0 => vec![vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]],
            _ => self.above(self.levels.edges[level]),
        }
    }

    fn above(&self, edge: f64) -> Vec<Vec<Spot>> {
        let mut polygons: Vec<Vec<Spot>> = Vec::new();
        for x in 0..self.side - 1 {
            let mut was_whole = false;
            for y in 0..self.side - 1 {
                let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
                let corners = corners.map(|(x, y)| self.node(x, y));
                let kept = part_above(corners, edge);

                // A whole square on top of another only raises that one's upper corners.
                let is_whole = corners.iter().all(|corner| corner.value >= edge);
                match polygons.last_mut() {
                    Some(below) if was_whole && is_whole => below[2..].copy_from_slice(&kept[2..]),
                    _ if kept.is_empty() => {}
                    _ => polygons.push(kept),
                }
                was_whole = is_whole;
            }
        }
        polygons
    }
}

/// The polygon within one square where the values reach an edge.
fn part_above(corners: [Node; 4], edge: f64) -> Vec<Spot> {
    let mut kept = Vec::new();
    for (index, from) in corners.into_iter().enumerate() {
        if from.value >= edge {
            kept.push(from.spot);
        }

        let to = corners[(index + 1) % corners.len()];
        if (from.value >= edge) != (to.value >= edge) {
            // The two values lie on either side of the edge, so they differ.
            let share = ((edge - from.value) / (to.value - from.value)) as f32;
            let way = [0, 1].map(|side| to.spot[side] - from.spot[side]);
            kept.push([0, 1].map(|side| from.spot[side] + way[side] * share));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: [f64; 2]) -> String {
        Levels::over(values.into_iter()).labels().join(" ")
    }

    fn area(corners: &[Spot]) -> f32 {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        sides.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum()
    }

    #[test]
    fn levels_are_round_and_cover_the_values() {
        assert_eq!(labels([0.0, 0.33]), "0 0.05 0.1 0.15 0.2 0.25 0.3 0.35");
        assert_eq!(labels([-290.0, 325.0]), "-300 -200 -100 0 100 200 300 400");

        for flat in [0.0, 1.0, -7e200] {
            let Levels { edges, .. } = Levels::over([flat].into_iter());
            let covered = edges[0]..edges[edges.len() - 1];
            assert!(covered.contains(&flat), "{edges:?}");
        }
    }

    #[test]
    fn a_region_has_the_area_where_the_values_reach_its_level() {
        // The value is x + y.
        let values: Vec<f64> = (0..49).map(|at| f64::from(at / 7 + at % 7) / 6.0).collect();
        let heat = Heat {
            side: 7,
            cover: Cover::Nodes,
            levels: Levels::over(values.iter().copied()),
            values,
        };

        for (edge, exact) in [(0.6, 0.82), (1.0, 0.5), (1.6, 0.08)] {
            let total: f32 = heat.above(edge).iter().map(|polygon| area(polygon)).sum();
            assert!((total - exact).abs() < 1e-5);
        }
        let levels = [[0.0, 0.0], [0.5, 0.0], [1.0, 1.0]].map(|spot| heat.level(spot));
        assert_eq!(levels, [0, 2, 9].map(Some));
    }
}
