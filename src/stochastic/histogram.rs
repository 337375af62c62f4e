//! The distribution of robustness over any number of runs, in bounded memory.

use std::collections::BTreeMap;

use super::sampler::Outcome;
use crate::base::decimal::nearest_f64;

/// The false and true runs in narrow bins, which widen tenfold whenever they become too many.
#[derive(Clone, Debug)]
pub struct Histogram {
    /// A narrow bin is `10^exponent` wide, and `scale` of them make 1.
    exponent: i32,
    scale: f64,
    narrow: BTreeMap<i64, [u64; 2]>,
    infinite: [[u64; 2]; 2],
    all_whole: bool,
}

/// The runs whose robustness is from `low` up to, and without, `high`.
#[derive(Debug, PartialEq)]
pub struct Bin {
    pub low: f64,
    pub high: f64,
    /// False first.
    pub runs: [u64; 2],
}

impl Default for Histogram {
    fn default() -> Self {
        let (narrow, infinite) = Default::default();
        Self {
            exponent: -100,
            scale: 1e100,
            narrow,
            infinite,
            all_whole: true,
        }
    }
}

impl Histogram {
    pub const BINS: usize = 30;
    pub const MOST_BINS: usize = 200;

    pub fn add(&mut self, Outcome { holds, robustness }: Outcome) {
        if !robustness.is_finite() {
            self.infinite[usize::from(robustness > 0.0)][usize::from(holds)] += 1;
            return;
        }
        self.all_whole &= robustness as i64 as f64 == robustness;
        while (robustness * self.scale).abs() > 1e11 {
            self.widen();
        }
        // A decimal that rounding left just short of an edge belongs on it.
        let place = robustness * self.scale;
        let bin = (place + place.abs() * 1e-13).floor() as i64;
        self.narrow.entry(bin).or_default()[usize::from(holds)] += 1;
        while self
            .ends()
            .is_some_and(|[first, last]| last - first > 10 * Self::MOST_BINS as i64)
        {
            self.widen();
        }
    }

    fn ends(&self) -> Option<[i64; 2]> {
        Some([
            *self.narrow.first_key_value()?.0,
            *self.narrow.last_key_value()?.0,
        ])
    }

    fn joined(&self, width: i64) -> BTreeMap<i64, [u64; 2]> {
        let mut joined = BTreeMap::<i64, [u64; 2]>::new();
        for (bin, runs) in &self.narrow {
            let sum = joined.entry(bin.div_euclid(width)).or_default();
            *sum = [sum[0] + runs[0], sum[1] + runs[1]];
        }
        joined
    }

    fn widen(&mut self) {
        (self.narrow, self.exponent) = (self.joined(10), self.exponent + 1);
        self.scale = nearest_f64(1, -self.exponent);
    }

    /// At most `most` bins, from 2, of a round width. Each infinity that occurs has one more.
    pub fn bins(&self, most: usize) -> Vec<Bin> {
        let mut wide = self.clone();
        while wide.all_whole && wide.exponent < 0 {
            wide.widen();
        }
        let [first, last] = wide.ends().unwrap_or([0, -1]);
        let mut widths = (0..13).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
        let fits = |width: &i64| last.div_euclid(*width) - first.div_euclid(*width) < most as i64;
        let width = widths.find(fits).unwrap_or(1);
        let (joined, edge) = (wide.joined(width), |bin: i64| {
            nearest_f64((bin * width).into(), wide.exponent)
        });
        let finite = (first.div_euclid(width)..=last.div_euclid(width)).map(|bin| Bin {
            low: edge(bin),
            high: edge(bin + 1),
            runs: joined.get(&bin).copied().unwrap_or_default(),
        });
        let infinite = |end: f64| {
            let runs = self.infinite[usize::from(end > 0.0)];
            (runs != [0, 0]).then_some(Bin {
                low: end,
                high: end,
                runs,
            })
        };
        infinite(f64::NEG_INFINITY)
            .into_iter()
            .chain(finite)
            .chain(infinite(f64::INFINITY))
            .collect()
    }
}

#[test]
fn each_run_is_in_the_bin_whose_edges_hold_it() {
    for round in 0..300 {
        let (mut stream, mut histogram) = (
            crate::stochastic::model::random::Stream::new(3, round),
            Histogram::default(),
        );
        let (exponent, spread) = (round as i32 % 25 * 8 - 96, 10f64.powi(round as i32 % 6));
        let draw = |_| match stream.uniform() {
            ..0.02 => f64::NEG_INFINITY,
            share => nearest_f64(
                ((share - 0.3) * spread) as i128 + i128::from(round % 7),
                exponent,
            ),
        };
        let (values, most): (Vec<f64>, _) = (
            (0..round % 90 + 1).map(draw).collect(),
            round as usize % 40 + 2,
        );
        values.iter().for_each(|&robustness| {
            histogram.add(Outcome {
                holds: robustness > 0.0,
                robustness,
            })
        });
        let bins = histogram.bins(most);
        for Bin { low, high, runs } in &bins {
            let inside = values
                .iter()
                .filter(|value| *value == low || (low..high).contains(value));
            let count = |holds| {
                inside
                    .clone()
                    .filter(|value| (**value > 0.0) == holds)
                    .count() as u64
            };
            assert_eq!(
                *runs,
                [count(false), count(true)],
                "round {round}: {low} to {high}"
            );
        }
        assert_eq!(
            bins.iter().flat_map(|bin| bin.runs).sum::<u64>(),
            values.len() as u64
        );
        assert!(bins.iter().filter(|bin| bin.low.is_finite()).count() <= most);
    }
}
