//! A heat map: values on a grid, cut into a few levels at round numbers.

use super::Spot;
use crate::base::decimal::{nearest_f64, shortest};

/// The edges of the levels, rising evenly.
#[derive(Clone, Debug)]
pub struct Levels(Vec<f64>);

#[derive(Clone, Debug)]
pub(super) struct Heat {
    pub side: usize,
    pub values: Vec<f64>,
    pub levels: Levels,
}

impl Levels {
    pub(super) const MOST: usize = 10;

    /// The finest levels that cover some finite values.
    pub fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let span = (values.fold(low, f64::max) - low)
            .max(low.abs() * 1e-6)
            .max(1e-12);
        let finest = (span / 10.0).log10().floor() as i32;
        let edges = |(step, exponent): (i128, i32)| {
            let size = nearest_f64(step, exponent);
            let first = (low / size).floor() as i128;
            let last = (((low + span) / size).ceil() as i128).max(first + 1);
            let edges = (first..=last).map(|count| nearest_f64(count * step, exponent));
            (last - first <= Self::MOST as i128).then(|| edges.collect())
        };
        let mut steps =
            (finest..finest + 2).flat_map(|exponent| [1, 2, 5].map(|by| (by, exponent)));
        Self(steps.find_map(edges).unwrap_or(vec![0.0, 1.0]))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len() - 1
    }

    /// One for each edge.
    pub(super) fn labels(&self) -> Vec<String> {
        self.0.iter().map(|edge| shortest(*edge)).collect()
    }

    /// From pale yellow to dark blue. Each is darker than the last, so the order shows without hue.
    pub(super) fn colour(&self, level: usize) -> u32 {
        const STOPS: [[f32; 3]; 5] = [
            [253.0, 250.0, 215.0],
            [175.0, 222.0, 175.0],
            [70.0, 180.0, 190.0],
            [35.0, 105.0, 170.0],
            [20.0, 35.0, 100.0],
        ];
        let along = 4.0 * level as f32 / (self.len() - 1).max(1) as f32;
        let stop = (along as usize).min(3);
        let channel = |at: usize| {
            STOPS[stop][at] + (STOPS[stop + 1][at] - STOPS[stop][at]) * (along - stop as f32)
        };
        (0..3).fold(0, |colour, at| colour << 8 | channel(at) as u32)
    }
}

impl Heat {
    fn node(&self, x: usize, y: usize) -> (Spot, f64) {
        (
            [x, y].map(|at| at as f32 / (self.side - 1) as f32),
            self.values[x * self.side + y],
        )
    }

    /// The level at the node nearest to a spot.
    pub fn level(&self, spot: Spot) -> usize {
        let [x, y] = spot.map(|at| (at * (self.side - 1) as f32).round() as usize);
        self.levels.0[1..self.levels.len()].partition_point(|edge| *edge <= self.node(x, y).1)
    }

    /// Each level's colour, and where the values reach it. Painted in order, they leave no seams.
    pub fn regions(&self) -> impl Iterator<Item = (u32, Vec<Vec<Spot>>)> {
        let whole = vec![vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]];
        let higher = (1..self.levels.len()).map(|level| self.above(self.levels.0[level]));
        let regions = std::iter::once(whole).chain(higher).enumerate();
        regions.map(|(level, region)| (self.levels.colour(level), region))
    }

    /// Marching squares: each cell is cut where its sides cross the edge, and whole cells are joined.
    fn above(&self, edge: f64) -> Vec<Vec<Spot>> {
        let mut polygons: Vec<Vec<Spot>> = Vec::new();
        for x in 0..self.side - 1 {
            let mut was_whole = false;
            for y in 0..self.side - 1 {
                let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
                let corners = corners.map(|(x, y)| self.node(x, y));
                let mut kept = Vec::new();
                for (index, (from, start)) in corners.into_iter().enumerate() {
                    let (to, end) = corners[(index + 1) % 4];
                    kept.extend((start >= edge).then_some(from));
                    if (start >= edge) != (end >= edge) {
                        let share = ((edge - start) / (end - start)) as f32;
                        kept.push([0, 1].map(|side| from[side] + (to[side] - from[side]) * share));
                    }
                }
                let is_whole = corners.iter().all(|(_, value)| *value >= edge);
                match polygons.last_mut() {
                    Some(below) if was_whole && is_whole => below[2..].copy_from_slice(&kept[2..]),
                    _ => polygons.extend((!kept.is_empty()).then_some(kept)),
                }
                was_whole = is_whole;
            }
        }
        polygons
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_round_and_cover_the_values() {
        let labels = |values: [f64; 2]| Levels::over(values.into_iter()).labels().join(" ");
        assert_eq!(labels([0.0, 0.33]), "0 0.05 0.1 0.15 0.2 0.25 0.3 0.35");
        assert_eq!(labels([-290.0, 325.0]), "-300 -200 -100 0 100 200 300 400");
        for flat in [0.0, 1.0, -7e200] {
            let Levels(edges) = Levels::over([flat].into_iter());
            assert!(
                edges[0] <= flat && flat < edges[edges.len() - 1],
                "{edges:?}"
            );
        }
    }

    #[test]
    fn a_region_has_the_area_where_the_values_reach_its_level() {
        let values: Vec<f64> = (0..49).map(|at| f64::from(at / 7 + at % 7) / 6.0).collect();
        let heat = Heat {
            side: 7,
            levels: Levels::over(values.iter().copied()),
            values,
        };
        let area = |corners: &Vec<Spot>| -> f32 {
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            sides.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum()
        };
        for (edge, exact) in [(0.6, 0.82), (1.0, 0.5), (1.6, 0.08)] {
            assert!((heat.above(edge).iter().map(area).sum::<f32>() - exact).abs() < 1e-5);
        }
        assert_eq!(
            [[0.0, 0.0], [0.5, 0.0], [1.0, 1.0]].map(|spot| heat.level(spot)),
            [0, 2, 9]
        );
    }
}
