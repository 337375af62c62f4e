//! Clustering whole series by shape, with dynamic time warping (DTW).
//!
//! DTW pairs the samples of two series in order, letting either one wait for the other, and takes
//! the pairing of least total squared distance. The best cost of reaching the pair (i, j) is its
//! own cost plus the least of those of (i - 1, j), (i, j - 1) and (i - 1, j - 1), so one row of the
//! table is enough. A Sakoe-Chiba band keeps the pairing near the diagonal.

use ndarray::Array2;
use rayon::prelude::*;

use super::{Partition, Spectral, TooLarge, squared_distance};
use crate::progress::checkpoint;

const NEIGHBORS: usize = 10;

#[derive(Clone, Debug)]
pub struct Dtw {
    pub k: usize,
    /// How far a pairing may stray from the diagonal, as a share of the length.
    pub band: Option<f64>,
    pub seed: u64,
}

/// Spectral clustering on the DTW distances between series, each of samples × channels.
pub fn partition_series(series: &[Array2<f64>], method: &Dtw) -> Result<Partition, TooLarge> {
    let spectral = Spectral { k: method.k, neighbors: NEIGHBORS, seed: method.seed };
    let band = method.band.filter(|band| *band < 1.0).map_or(1.0, |band| band.max(0.0));
    TooLarge::check_count(series.len(), 2000, "series", "DTW compares every pair, so take fewer")?;
    spectral.check_size(series.len())?;
    // Channels are compared by position, as far as every series has them.
    let channels = series.iter().map(Array2::ncols).min().unwrap_or(0);
    if channels == 0 {
        return Ok(Partition::by_size(vec![0; series.len()]));
    }
    let pairs = || (0..series.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let cells = pairs().map(|(i, j)| cells(series[i].nrows(), series[j].nrows(), band));
    // A cell waits for the one before it, so it costs as much as about ten vector steps.
    TooLarge::check_work(
        &[cells.fold(0, usize::saturating_add), 9 + channels],
        "give a narrow `band`, or take fewer or shorter series",
    )?;

    let unit = series.iter().flatten().fold(f64::MIN_POSITIVE, |unit, x| unit.max(x.abs()));
    let normalize = |series: &Array2<f64>| -> Vec<f64> {
        if series.is_empty() {
            return vec![0.0; channels];
        }
        series.slice(ndarray::s![.., ..channels]).iter().map(|x| x / unit).collect()
    };
    let series: Vec<Vec<f64>> = series.iter().map(normalize).collect();
    let row = |i: usize| -> Vec<f64> {
        series[..i].iter().map(|other| distance(&series[i], other, channels, band)).collect()
    };

    // Series at no distance from each other are one node of the graph.
    let triangle: Vec<Vec<f64>> = (0..series.len()).into_par_iter().map(row).collect();
    let (mut firsts, mut nodes) = (Vec::<usize>::new(), Vec::new());
    for (index, row) in triangle.iter().enumerate() {
        nodes.push(firsts.iter().position(|&first| row[first] == 0.0).unwrap_or_else(|| {
            firsts.push(index);
            firsts.len() - 1
        }));
    }
    let distances = Array2::from_shape_fn((firsts.len(), firsts.len()), |(i, j)| {
        if i == j { 0.0 } else { triangle[firsts[i.max(j)]][firsts[i.min(j)]] }
    });
    spectral.cut(&distances, &nodes)
}

/// The band's half-width, in samples of the shorter series.
fn radius(shorter: usize, band: f64) -> usize {
    (band * shorter as f64).round() as usize
}

fn cells(a: usize, b: usize, band: f64) -> usize {
    let shorter = a.min(b).max(1);
    a.max(b).saturating_mul(shorter.min(2 * radius(shorter, band) + 1))
}

/// The root of the least total squared distance, for series that are not empty.
fn distance(a: &[f64], b: &[f64], channels: usize, band: f64) -> f64 {
    // With the longer series down the rows, the diagonal moves at most one column a row, so even
    // the narrowest band is connected.
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let (rows, columns) = (long.len() / channels, short.len() / channels);
    let radius = radius(columns, band);
    // Entry j + 1 is column j, and entry 0 is the corner where every pairing starts.
    let mut costs = vec![f64::INFINITY; columns + 1];
    costs[0] = 0.0;
    for (row, sample) in long.chunks_exact(channels).enumerate() {
        checkpoint();
        let middle = row * columns / rows;
        let (start, end) = (middle.saturating_sub(radius), columns.min(middle + radius + 1));
        let mut diagonal = std::mem::replace(&mut costs[start], f64::INFINITY);
        let mut left = f64::INFINITY;
        let others = short[start * channels..].chunks_exact(channels);
        for (cost, other) in costs[start + 1..=end].iter_mut().zip(others) {
            let above = if diagonal < *cost { diagonal } else { *cost };
            left = squared_distance(sample, other) + if above < left { above } else { left };
            diagonal = std::mem::replace(cost, left);
        }
    }
    costs[columns].sqrt()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn warping_absorbs_a_delay_unless_the_band_forbids_it() {
        let (early, late) = ([0.0, 3.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 4.0, 0.0]);
        assert_eq!(distance(&early, &late, 1, 1.0), 1.0);
        assert_eq!(distance(&early, &late, 1, 0.4), 1.0);
        assert_eq!(distance(&early, &late, 1, 0.2), 5.0);
        assert_eq!(distance(&[0.0, 0.0], &[3.0, 0.0, 0.0, 4.0], 2, 0.0), 5.0);
    }

    #[test]
    fn one_row_agrees_with_the_whole_table() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..500 {
            let rows = rng.random_range(1..20);
            let (columns, band) = (rng.random_range(1..=rows), rng.random::<f64>().powi(2));
            let values: Vec<f64> = (0..rows + columns).map(|_| rng.random()).collect();
            let (a, b) = values.split_at(rows);
            let mut table = Array2::from_elem((rows + 1, columns + 1), f64::INFINITY);
            table[[0, 0]] = 0.0;
            for (i, j) in ndarray::indices((rows, columns)) {
                if j.abs_diff(i * columns / rows) <= radius(columns, band) {
                    let before = table[[i, j]].min(table[[i + 1, j]]).min(table[[i, j + 1]]);
                    table[[i + 1, j + 1]] = (a[i] - b[j]).powi(2) + before;
                }
            }
            assert!(table[[rows, columns]].is_finite());
            assert_eq!(distance(a, b, 1, band), table[[rows, columns]].sqrt());
        }
    }
}
