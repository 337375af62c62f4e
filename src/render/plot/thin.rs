//! Drops what pixels cannot show, and never an extreme.

use std::ops::RangeInclusive;

use super::Spot;

/// Which small squares of a panel have been drawn on.
pub struct Cells {
    counts: [usize; 2],
    taken: Vec<bool>,
}

impl Cells {
    pub fn new(size: [f32; 2], pixels: f32) -> Self {
        let counts = size.map(|length| (length / pixels) as usize);
        Self {
            counts,
            taken: vec![false; (counts[0] + 1) * (counts[1] + 1)],
        }
    }

    /// Takes a spot's cell, and says whether it was free.
    pub fn claim(&mut self, spot: Spot) -> bool {
        let cell = |side: usize| (spot[side].min(1.0) * self.counts[side] as f32) as usize;
        let index = cell(0) * (self.counts[1] + 1) + cell(1);
        !std::mem::replace(&mut self.taken[index], true)
    }

    pub fn centre(&self, spot: Spot) -> Spot {
        let centre = |at: f32, count: f32| ((at * count).floor() + 0.5) / count;
        [0, 1].map(|side| centre(spot[side], self.counts[side] as f32).min(1.0))
    }

    /// Takes the cells under a line, and gives the runs of its vertices that found a free one.
    pub fn claim_line(&mut self, line: &[Spot]) -> Vec<RangeInclusive<usize>> {
        // A line that only crosses another is not broken there.
        const BRIDGED: usize = 3;
        let mut runs: Vec<RangeInclusive<usize>> = Vec::new();
        if let [only] = line {
            runs.extend(self.claim(*only).then_some(0..=0));
        }
        for (start, pair) in line.windows(2).enumerate() {
            let spots = along(pair[0], pair[1], self.counts.map(|count| count as f32));
            if spots.filter(|spot| self.claim(*spot)).count() > 0 {
                let joined = runs.pop_if(|run| start <= run.end() + BRIDGED);
                runs.push(joined.map_or(start, |run| *run.start())..=start + 1);
            }
        }
        runs
    }
}

/// Spots from one to another, at most a cell apart on a grid of `counts` cells.
pub fn along(from: Spot, to: Spot, counts: [f32; 2]) -> impl Iterator<Item = Spot> {
    let way = [to[0] - from[0], to[1] - from[1]];
    let steps = (way[0].abs() * counts[0]).max(way[1].abs() * counts[1]) as usize + 1;
    let stride = way.map(|way| way / steps as f32);
    (0..=steps).map(move |step| [0, 1].map(|side| from[side] + stride[side] * step as f32))
}

/// A line with at most four vertices in a column of pixels: the first, the lowest, the highest and
/// the last, which light the same pixels as all of them do.
pub fn simplified(spots: impl Iterator<Item = Spot>, size: [f32; 2]) -> Vec<Spot> {
    let (mut spots, mut line) = (spots.enumerate().peekable(), Vec::new());
    let column = |spot: &Spot| (spot[0] * size[0]) as usize;
    while let Some(first) = spots.next() {
        let [mut lowest, mut highest, mut last] = [first; 3];
        while let Some(next) = spots.next_if(|next| column(&next.1) == column(&first.1)) {
            lowest = if next.1[1] < lowest.1[1] {
                next
            } else {
                lowest
            };
            highest = if next.1[1] > highest.1[1] {
                next
            } else {
                highest
            };
            last = next;
        }
        let middle = if lowest.0 < highest.0 {
            [lowest, highest]
        } else {
            [highest, lowest]
        };
        line.extend([first.1, middle[0].1, middle[1].1, last.1]);
    }
    line.dedup();
    straightened(&line, size)
}

/// Drops each vertex that lies within a fifth of a pixel of the straight way past it.
fn straightened(line: &[Spot], size: [f32; 2]) -> Vec<Spot> {
    const ANY: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);
    let (tolerance, mut kept) = (0.2 / size[1], Vec::<Spot>::new());
    // The slopes from the last vertex but one that pass near all the vertices since.
    let mut slopes = ANY;
    for spot in line {
        let slope =
            |from: Spot, shift: f32| (spot[1] + shift - from[1]) / (spot[0] - from[0]).abs();
        match kept[..] {
            [.., from, last]
                if (last[0] - from[0]) * (spot[0] - last[0]) > 0.0
                    && (slopes.0..=slopes.1).contains(&slope(from, 0.0)) =>
            {
                kept.pop();
            }
            _ => slopes = ANY,
        }
        if let Some(from) = kept.last() {
            slopes = (
                slopes.0.max(slope(*from, -tolerance)),
                slopes.1.min(slope(*from, tolerance)),
            );
        }
        kept.push(*spot);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_line_keeps_its_ends_and_its_spike() {
        let height = |index: usize| if index == 54_321 { 0.9 } else { 0.1 };
        let spots = (0..=100_000).map(|index| [index as f32 / 1e5, height(index)]);
        let line = simplified(spots, [800.0, 200.0]);
        assert_eq!(
            line.iter().map(|spot| spot[1]).collect::<Vec<_>>(),
            [0.1, 0.1, 0.9, 0.1, 0.1]
        );
        assert_eq!([line[0][0], line[2][0], line[4][0]], [0.0, 0.54321, 1.0]);
    }

    #[test]
    fn only_the_stretch_that_leaves_the_crowd_is_new() {
        let flat: Vec<Spot> = (0..=10).map(|index| [index as f32 / 10.0, 0.5]).collect();
        let (mut cells, mut spiked) = (Cells::new([100.0, 100.0], 2.0), flat.clone());
        spiked[7][1] = 1.0;
        assert_eq!(cells.claim_line(&flat), [0..=10]);
        assert_eq!(cells.claim_line(&flat), []);
        assert_eq!(cells.claim_line(&spiked), [6..=8]);
    }
}
