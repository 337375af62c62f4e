//! One pair of axes, and the marks on it.

use super::axis::Axis;
use super::clip::clipped;
use super::heat::{Cover, Heat, Levels};
use super::ink::Ink;
use super::mark::{Mark, Spot, Weight};
use super::thin::{Cells, simplified};

/// An x and a y, in the units of the data.
pub type Point = [f64; 2];
/// Two opposite corners of a box, or the two ends of an edge.
pub type Corners = [Point; 2];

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

/// The pixels across a whole row of panels, and those of them that each panel's labels take.
const ROW_WIDTH: f32 = 840.0;
const LABELS_WIDTH: f32 = 64.0;

/// Beyond this many points, they are thinned to a coarser grid.
const CROWD: usize = 5000;

/// The multiples of an irrational number fall evenly between whole ones, in no visible pattern.
const GOLDEN: f64 = 0.618_033_989;
const SILVER: f64 = 0.414_213_562;

impl Panel {
    /// A panel for a figure that has `columns` of them in a row.
    pub fn new(mut x: Axis, mut y: Axis, columns: usize, height: f32) -> Self {
        let width = (ROW_WIDTH / columns as f32).floor() - LABELS_WIDTH;

        // A margin must have room for its name.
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
        Group: ExactSizeIterator<Item = Point>,
    {
        let crowd = groups.iter().map(|(_, group)| group.len()).sum();
        let is_crowded = crowd > CROWD;
        let mut cells = Cells::new(self.size, if is_crowded { 3.0 } else { 1.0 });

        // The top group is the first to claim its cells.
        let mut layers = Vec::new();
        let mut count = 0;
        for (ink, group) in groups.into_iter().rev() {
            let mut spots = Vec::new();
            for [x, y] in group.filter(|point| self.shows([*point; 2])) {
                count += 1;
                let spot = [
                    self.x.place(x, depth_in_margin(count, GOLDEN)),
                    self.y.place(y, depth_in_margin(count, SILVER)),
                ];
                if cells.claim(spot) {
                    // Dots at the centres of full cells leave no holes between them.
                    spots.push(if is_crowded { cells.centre(spot) } else { spot });
                }
            }
            layers.push((ink, Mark::Points { spots, crowd }));
        }
        self.layers.extend(layers.into_iter().rev());
    }

    /// Adds one heavy line.
    pub fn line(&mut self, ink: Ink, points: Vec<Point>) {
        let mut points = Some(points);
        self.lines(ink, Weight::Heavy, 1, |_| points.take().unwrap_or_default());
    }

    /// Adds `count` lines. An even sample of them is drawn whole. Of the others only the stretches
    /// are drawn that go where no line has gone, so every outlier and every spike shows.
    /// A line is broken where it is NaN.
    pub fn lines(
        &mut self,
        ink: Ink,
        weight: Weight,
        count: usize,
        mut points: impl FnMut(usize) -> Vec<Point>,
    ) {
        let mut cells = Cells::new(self.size, 2.0);
        // What is drawn whole is bounded by the panel's area, and not by the data.
        let mut budget = self.size[0] * self.size[1] / 8.0;

        let mut lines = Vec::new();
        for index in evenly_shuffled(count) {
            let points = points(index);
            for line in points
                .split(|point| !is_given(point))
                .flat_map(|known| self.visible(known))
            {
                // Whole lines claim their cells too, so that later ones add only what is new.
                let fresh = cells.claim_line(&line);
                if budget <= 0.0 {
                    lines.extend(fresh.into_iter().map(|stretch| line[stretch].to_vec()));
                } else if !line.is_empty() {
                    budget -= self.cost(&line);
                    lines.push(line);
                }
            }
        }
        self.layers.push((ink, Mark::Lines { lines, weight }));
    }

    /// The pieces of a line that lie in the frame, with few vertices.
    fn visible(&self, line: &[Point]) -> Vec<Vec<Spot>> {
        const FRAME: [f64; 2] = [0.0, 1.0];

        let places = line
            .iter()
            .map(|[x, y]| [self.x.reach(*x), self.y.reach(*y)]);
        if !self.x.is_limited && !self.y.is_limited {
            return vec![simplified(places.map(to_spot), self.size)];
        }

        // Noise may cross the top many times in one pixel, so it is cut only once it has been thinned.
        let mut pieces = Vec::new();
        for across in clipped(&Vec::from_iter(places), 0, FRAME) {
            let thinned = simplified(across.into_iter().map(to_spot), self.size);
            let thinned: Vec<Point> = thinned
                .into_iter()
                .map(|spot| spot.map(f64::from))
                .collect();
            for piece in clipped(&thinned, 1, FRAME) {
                pieces.push(piece.into_iter().map(to_spot).collect());
            }
        }
        pieces
    }

    fn shows(&self, [a, b]: Corners) -> bool {
        is_given(&a) && is_given(&b) && self.x.shows(a[0], b[0]) && self.y.shows(a[1], b[1])
    }

    pub fn set_label(&mut self, label: &str) {
        self.y.label = label.into();
    }

    /// A vertex costs bytes, and a long stroke costs time.
    fn cost(&self, line: &[Spot]) -> f32 {
        let rises = line.windows(2).map(|pair| (pair[1][1] - pair[0][1]).abs());
        let travel: f32 = rises.sum();
        8.0 + line.len() as f32 + travel * self.size[1] / 20.0
    }

    /// Shades some boxes. One that has no width still shows, and neighbours that a pixel cannot part
    /// are joined.
    pub fn shade(&mut self, ink: Ink, weight: Weight, given: impl Iterator<Item = Corners>) {
        let [width, height] = self.size;

        let mut boxes: Vec<[Spot; 2]> = Vec::new();
        for [a, b] in given.filter(|corners| self.shows(*corners)) {
            let [left, right] = in_whole_pixels(&self.x, width, a[0], b[0]);
            let [bottom, top] = in_whole_pixels(&self.y, height, a[1], b[1]);
            match boxes.last_mut() {
                Some([low, high])
                    if [low[1], high[1]] == [bottom, top] && left <= high[0] && low[0] <= right =>
                {
                    low[0] = low[0].min(left);
                    high[0] = high[0].max(right);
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
        let edges = edges.map(|[x, low, high]| [self.corner([x, low]), self.corner([x, high])]);
        self.layers.push((ink, Mark::Band(edges.collect())));
    }

    /// Colours the whole panel by the values on a square grid from corner to corner, y fastest.
    pub fn heat(&mut self, values: Vec<f64>, levels: &Levels) {
        self.heat = Some(Heat {
            side: values.len().isqrt(),
            values,
            levels: levels.clone(),
            cover: Cover::Nodes,
        });
    }

    /// Fills the whole panel with a tile for each value, column by column. NaN leaves one blank.
    pub fn tiles(&mut self, values: Vec<f64>, rows: usize, levels: &Levels) {
        self.heat = Some(Heat {
            side: rows,
            values,
            levels: levels.clone(),
            cover: Cover::Tiles,
        });
    }

    /// Marks one value of y, right across.
    pub fn rule(&mut self, y: f64) {
        if self.y.shows(y, y) {
            self.layers.push((Ink::Guide, Mark::Rule(self.y.edge(y))));
        }
    }

    /// Adds a few straight edges. Those that run along the frame or have no length are left out.
    pub fn outline(&mut self, ink: Ink, edges: impl IntoIterator<Item = Corners>) {
        let mut shown = Vec::new();
        for ends in edges {
            let [a, b] = ends.map(|end| self.corner(end));
            if a != b && !is_on_frame(a[0], b[0]) && !is_on_frame(a[1], b[1]) {
                shown.push(vec![a, b]);
            }
        }
        self.layers.push((ink, Mark::Outline(shown)));
    }

    /// Where a corner of a shape lies.
    fn corner(&self, [x, y]: Point) -> Spot {
        [self.x.edge(x), self.y.edge(y)]
    }
}

fn is_given([x, y]: &Point) -> bool {
    !x.is_nan() && !y.is_nan()
}

fn to_spot(place: Point) -> Spot {
    place.map(|side| side as f32)
}

fn is_on_frame(from: f32, to: f32) -> bool {
    from == to && (from <= 0.0 || from >= 1.0)
}

/// Points in a margin would hide each other, so they are spread across the middle of it.
fn depth_in_margin(count: usize, step: f64) -> f32 {
    0.22 + 0.56 * (0.5 + count as f64 * step).fract() as f32
}

/// Each index below `count` once, in an order of which any start is an even sample.
fn evenly_shuffled(count: usize) -> impl Iterator<Item = usize> {
    // An odd stride visits all of a power of two. One near the golden ratio does not fall in step with
    // traces that take turns.
    let cycle = count.next_power_of_two();
    let stride = (cycle as f64 * GOLDEN) as usize | 1;

    let order = (0..cycle).map(move |step| step.wrapping_mul(stride) % cycle);
    order.filter(move |index| *index < count)
}

/// The places of one side of a box, rounded to pixels and at least one apart.
fn in_whole_pixels(axis: &Axis, pixels: f32, a: f64, b: f64) -> [f32; 2] {
    // A box on the far edge grows inward, so that it stays in the frame.
    let low = (axis.edge(a.min(b)) * pixels).round().min(pixels - 1.0);
    let high = (axis.edge(a.max(b)) * pixels).round().max(low + 1.0);
    [low / pixels, high / pixels]
}
