//! One pair of axes, and the marks on it.

use super::heat::Heat;
use super::thin::{Cells, simplified};
use super::{Axis, Ink, Levels, Spot};

#[derive(Clone, Debug)]
pub struct Panel {
    pub title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// In pixels, inside the frame.
    pub(super) size: [f32; 2],
    /// Under everything else.
    pub(super) heat: Option<Heat>,
    /// From the bottom up.
    pub(super) layers: Vec<(Ink, Mark)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    Light,
    Heavy,
}

#[derive(Clone, Debug)]
pub(super) enum Mark {
    /// `crowd` counts the points of the whole panel.
    Points {
        spots: Vec<Spot>,
        crowd: usize,
    },
    Lines {
        lines: Vec<Vec<Spot>>,
        weight: Weight,
    },
    /// The lower left and upper right corners of each box.
    Shade {
        boxes: Vec<[Spot; 2]>,
        weight: Weight,
    },
    /// The lower and the upper edge at each of some places, from left to right.
    Band(Vec<[Spot; 2]>),
    Outline(Vec<Vec<Spot>>),
    /// A level to read the other marks against.
    Rule(f32),
}

/// Beyond this many points, they are thinned to a coarser grid.
const CROWD: usize = 5000;
const GOLDEN: f64 = 0.618_033_989;

impl Panel {
    /// A panel for a figure that has `columns` of them in a row.
    pub fn new(mut x: Axis, mut y: Axis, columns: usize, height: f32) -> Self {
        let width = (840.0 / columns as f32).floor() - 64.0;
        x.margin = (40.0 / width).max(0.08);
        y.margin = (28.0 / height).max(0.08);
        Self {
            title: String::new(),
            x,
            y,
            size: [width, height],
            heat: None,
            layers: Vec::new(),
        }
    }

    /// Adds groups of points, the last on top. Of the points in one small cell, one is kept.
    pub fn scatter<Group>(&mut self, groups: Vec<(Ink, Group)>)
    where
        Group: ExactSizeIterator<Item = [f64; 2]>,
    {
        let crowd = groups.iter().map(|(_, group)| group.len()).sum();
        let mut cells = Cells::new(self.size, if crowd > CROWD { 3.0 } else { 1.0 });
        // Points in a margin would hide each other, so irrational steps spread them across it.
        let depth =
            |count: usize, step: f64| 0.22 + 0.56 * (0.5 + count as f64 * step).fract() as f32;
        let (mut layers, mut count) = (Vec::new(), 0);
        for (ink, group) in groups.into_iter().rev() {
            let spots = group
                .filter(|[x, y]| !x.is_nan() && !y.is_nan())
                .map(|[x, y]| {
                    count += 1;
                    [
                        self.x.place(x, depth(count, GOLDEN)),
                        self.y.place(y, depth(count, 0.414_213_562)),
                    ]
                });
            let mut spots: Vec<Spot> = spots.filter(|spot| cells.claim(*spot)).collect();
            // Dots at the centres of full cells leave no holes between them.
            if crowd > CROWD {
                spots
                    .iter_mut()
                    .for_each(|spot| *spot = cells.centre(*spot));
            }
            layers.push((ink, Mark::Points { spots, crowd }));
        }
        self.layers.extend(layers.into_iter().rev());
    }

    /// Adds `count` lines. An even sample of them is drawn whole. Of the others only the stretches
    /// are drawn that go where no line has gone, so every outlier and every spike shows.
    pub fn lines(
        &mut self,
        ink: Ink,
        weight: Weight,
        count: usize,
        line: impl Fn(usize) -> Vec<[f64; 2]>,
    ) {
        let (mut cells, mut lines) = (Cells::new(self.size, 2.0), Vec::new());
        let mut budget = self.size[0] * self.size[1] / 8.0;
        // An odd stride of about the golden ratio visits each line once, evenly from the start, and
        // does not fall in step with traces that take turns.
        let cycle = count.next_power_of_two();
        let stride = (cycle as f64 * GOLDEN) as usize | 1;
        let order = (0..cycle).map(|step| step.wrapping_mul(stride) % cycle);
        for index in order.filter(|index| *index < count) {
            let spots = line(index)
                .into_iter()
                .filter(|[x, y]| !x.is_nan() && !y.is_nan());
            let spots = spots.map(|[x, y]| [self.x.place(x, 0.5), self.y.place(y, 0.5)]);
            let line = simplified(spots, self.size);
            let fresh = cells.claim_line(&line);
            if budget <= 0.0 {
                lines.extend(fresh.into_iter().map(|stretch| line[stretch].to_vec()));
            } else if !line.is_empty() {
                // A vertex costs bytes, and a long stroke costs time.
                let travel: f32 = line
                    .windows(2)
                    .map(|pair| (pair[1][1] - pair[0][1]).abs())
                    .sum();
                budget -= 8.0 + line.len() as f32 + travel * self.size[1] / 20.0;
                lines.push(line);
            }
        }
        self.layers.push((ink, Mark::Lines { lines, weight }));
    }

    /// Shades some boxes, each given by two opposite corners. One that has no width still shows.
    /// Neighbours that a pixel cannot part are joined.
    pub fn shade(&mut self, ink: Ink, weight: Weight, given: impl Iterator<Item = [[f64; 2]; 2]>) {
        let side = |axis: &Axis, pixels: f32, a: f64, b: f64| {
            let [low, high] = [a.min(b), a.max(b)].map(|value| (axis.edge(value) * pixels).round());
            let low = low.min(pixels - 1.0);
            [low / pixels, high.max(low + 1.0) / pixels]
        };
        let mut boxes: Vec<[Spot; 2]> = Vec::new();
        for [a, b] in given.filter(|corners| !corners.as_flattened().iter().any(|at| at.is_nan())) {
            let [left, right] = side(&self.x, self.size[0], a[0], b[0]);
            let [bottom, top] = side(&self.y, self.size[1], a[1], b[1]);
            match boxes.last_mut() {
                Some([low, high])
                    if [low[1], high[1]] == [bottom, top] && left <= high[0] && low[0] <= right =>
                {
                    (low[0], high[0]) = (low[0].min(left), high[0].max(right));
                }
                _ => boxes.push([[left, bottom], [right, top]]),
            }
        }
        // Rows in no order join with nothing, but they can only repeat each other.
        boxes.sort_by_key(|corners| corners.map(|corner| corner.map(f32::to_bits)));
        boxes.dedup();
        self.layers.push((ink, Mark::Shade { boxes, weight }));
    }

    /// Shades what lies between two curves. Each item is an x, and the lower and upper y there.
    pub fn band(&mut self, ink: Ink, edges: impl Iterator<Item = [f64; 3]>) {
        let edges =
            edges.map(|[x, low, high]| [low, high].map(|y| [self.x.edge(x), self.y.edge(y)]));
        self.layers.push((ink, Mark::Band(edges.collect())));
    }

    /// Colours the whole panel by the values on a square grid from corner to corner, y fastest.
    pub fn heat(&mut self, values: Vec<f64>, levels: &Levels) {
        self.heat = Some(Heat {
            side: values.len().isqrt(),
            values,
            levels: levels.clone(),
        });
    }

    /// Marks one value of y, right across.
    pub fn rule(&mut self, y: f64) {
        self.layers.push((Ink::Guide, Mark::Rule(self.y.edge(y))));
    }

    /// Adds a few straight edges. Those that run along the frame or have no length are left out.
    pub fn outline(&mut self, ink: Ink, edges: impl IntoIterator<Item = [[f64; 2]; 2]>) {
        let edges = edges
            .into_iter()
            .map(|ends| ends.map(|[x, y]| [self.x.edge(x), self.y.edge(y)]));
        let on_frame = |a: f32, b: f32| a == b && (a <= 0.0 || a >= 1.0);
        let shown = edges.filter(|[a, b]| a != b && !on_frame(a[0], b[0]) && !on_frame(a[1], b[1]));
        let edges = shown.map(Vec::from).collect();
        self.layers.push((ink, Mark::Outline(edges)));
    }
}
