//! The robustness of every atom of a catalogue on every trace.
//!
//! Moving a threshold moves the robustness by as much on all traces. So one column of robustness
//! stands for the atom with every threshold, and for its negation too.
//!
//! The atoms of a family share their work. The series and its `G[0, lasting]` are computed once,
//! then the maximum in each cell of the lattice, and a window is the maximum of a few cells.

use rayon::prelude::*;

use super::atom::{Atom, Comparison, Side, Window};
use super::batch::{Batch, Margins};
use super::catalogue::{Catalogue, Family};
use super::extremes::{Extreme, slide};
use super::panel::Panel;
use super::round::roundest;
use super::scales::Scales;
use super::spread::Spread;
use super::strip::{LANES, Strip, maximum};
use crate::base::context::{Cancelled, Context};
use crate::base::simd::vectorized;

/// An atom that is not negated, and its robustness on each trace.
#[derive(Clone, Debug)]
pub struct Feature {
    pub atom: Atom,
    /// In multiples of `unit`.
    pub values: Vec<f32>,
    pub unit: f64,
}

impl Feature {
    /// The atom that holds on the traces whose value is above this one.
    pub fn above(&self, value: f32) -> Atom {
        let mut atom = self.atom;
        atom.first.threshold += atom.first.side.sign() * f64::from(value) * self.unit;
        atom
    }

    /// The atom that holds above a round number, which is well inside two values.
    pub fn between(&self, low: f32, high: f32) -> Atom {
        let quarter = (high - low) / 4.0;
        let ends = [low + quarter, high - quarter].map(|it| self.above(it).first.threshold);

        let mut atom = self.atom;
        atom.first.threshold = roundest(ends[0].min(ends[1]), ends[0].max(ends[1]));
        atom
    }

    /// Puts each infinite value one unit beyond the finite ones.
    pub fn make_finite(&mut self) {
        let spread = self.spread();
        for value in &mut self.values {
            *value = value.clamp(spread.min - 1.0, spread.max + 1.0);
        }
    }

    pub fn spread(&self) -> Spread {
        Spread::of(&self.values)
    }

    pub fn varies(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }
}

/// About `max_features` features, simplest first. Their values are finite and not all alike, and
/// their unit is the signal's standard deviation.
pub fn features(
    context: &Context,
    panel: &Panel,
    max_features: usize,
) -> Result<Vec<Feature>, Cancelled> {
    let batch = Batch::new(panel, Scales::of(panel));
    let catalogue = Catalogue::new(panel, max_features);

    catalogue.map_features(context, &batch, |mut feature| {
        feature.make_finite();
        feature.varies().then_some(feature)
    })
}

impl Batch {
    /// The feature of an atom from outside the catalogue. Its unit is that of the first comparison.
    pub fn feature(&self, atom: Atom) -> Feature {
        let mut values = self.robustness(&atom);
        values.truncate(self.traces());

        let unit = self.scales().series(&atom.first.series).unit;
        Feature { atom, values, unit }
    }
}

impl Catalogue {
    /// What `keep` makes of each feature. Only a few families are in memory at a time.
    pub fn map_features<T: Send>(
        &self,
        context: &Context,
        batch: &Batch,
        keep: impl Fn(Feature) -> Option<T> + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let families = self.families.par_iter().map(|family| {
            context.checkpoint()?;

            let sides = [Side::Above, Side::Below].into_iter();
            let features = sides.flat_map(|side| self.features(batch, family, side));
            Ok(features.filter_map(&keep).collect())
        });

        let families: Vec<Vec<T>> = families.collect::<Result<_, _>>()?;
        Ok(families.into_iter().flatten().collect())
    }

    fn features(&self, batch: &Batch, family: &Family, side: Side) -> Vec<Feature> {
        let scale = batch.scales().series(&family.series);
        let comparison = Comparison {
            series: family.series,
            side,
            threshold: scale.centre,
        };

        let capacity = batch.traces().next_multiple_of(LANES);
        let mut features: Vec<Feature> = (self.windows.iter())
            .map(|&window| Feature {
                atom: Atom {
                    lasting: family.lasting,
                    ..Atom::eventually(window, comparison)
                },
                values: Vec::with_capacity(capacity),
                unit: scale.unit,
            })
            .collect();

        let mut body = Margins::default();
        for block in 0..batch.blocks() {
            vectorized(
                #[inline(always)]
                || {
                    let times = 0..batch.length() + family.lasting;
                    batch.margins(&comparison, block, times, &mut body);
                    slide(&mut body.strips, family.lasting, Extreme::Least);
                    self.push_maxima(&body.strips, &mut features);
                },
            );
        }

        for feature in &mut features {
            feature.values.truncate(batch.traces());
        }
        features
    }

    #[inline(always)]
    fn push_maxima(&self, body: &[Strip], features: &mut [Feature]) {
        let mut cells = Vec::with_capacity(self.lattice.len());
        for ends in self.lattice.windows(2) {
            cells.push(maximum(&body[ends[0]..=ends[1]]));
        }

        for feature in features {
            let covered = self.cells_of(feature.atom.window);
            if covered.is_empty() {
                feature.values.extend(body[feature.atom.window.start]);
            } else {
                feature.values.extend(maximum(&cells[covered]));
            }
        }
    }

    /// The cells that a window of the catalogue covers. A point covers none.
    fn cells_of(&self, window: Window) -> std::ops::Range<usize> {
        let end = window.end.unwrap_or(self.lattice[self.lattice.len() - 1]);
        let [first, last] = [window.start, end].map(|it| self.lattice.partition_point(|&t| t < it));
        first..last
    }
}
