//! The verdicts of projected traces at other points of their grid, mostly with no monitoring.
//!
//! A trace's own point settles most of them. Every weaker point holds, since the template is
//! monotone. No point that a `lex` order puts before it holds, or the search would have found it.
//!
//! ```text
//! own point [2, 5], by lex       [3, 5]   holds: it is nowhere stronger
//!                                [1, 9]   fails: it comes before [2, 5]
//!                                [3, 4]   must be monitored
//! ```

use rayon::prelude::*;

use super::ranks::Projection;
use crate::base::diagnostic::Result;
use crate::engine::search::{Oracle, Ranking};

const POINTS_PER_WORD: usize = u64::BITS as usize;

/// Whether each trace holds at each of some points.
pub struct Verdicts {
    /// For each 64 points, a word for each trace.
    words: Vec<Vec<u64>>,
}

impl Verdicts {
    pub fn new(projection: &Projection, points: &[&[usize]]) -> Result<Self> {
        let inference = Inference::new(projection);
        let words = points
            .chunks(POINTS_PER_WORD)
            .map(|points| inference.words(points))
            .collect::<Result<_>>()?;
        Ok(Self { words })
    }

    /// Each trace's verdict at the point with this index.
    pub fn at(&self, point: usize) -> impl Iterator<Item = bool> {
        let bit = point % POINTS_PER_WORD;
        let words = &self.words[point / POINTS_PER_WORD];
        words.iter().map(move |word| word >> bit & 1 == 1)
    }
}

/// What the traces' own points imply.
struct Inference<'a> {
    projection: &'a Projection,
    /// False if some traces may have been searched again under `whole`, and so hold earlier too.
    are_points_first: bool,
    /// The axes of a `lex` order, or none if the order implies nothing.
    lex_axes: Vec<usize>,
}

impl<'a> Inference<'a> {
    fn new(projection: &'a Projection) -> Self {
        let are_points_first = !projection.job.may_search_again();
        let lex_axes = match Ranking::new(&projection.space, &projection.order) {
            Ok(ranking) if are_points_first && ranking.costs.is_none() => ranking.sequence,
            _ => Vec::new(),
        };
        Self {
            projection,
            are_points_first,
            lex_axes,
        }
    }

    fn verdict(&self, trace: usize, point: &[usize]) -> Option<bool> {
        let Some(own) = self.projection.found(trace) else {
            // A trace with no point fails at the weakest, and so everywhere.
            return self.are_points_first.then_some(false);
        };

        // In a `lex` order, the first axis on which two points differ says which comes first.
        let deciding_axis = self.lex_axes.iter().find(|&&axis| point[axis] != own[axis]);
        if deciding_axis.is_some_and(|&axis| point[axis] < own[axis]) {
            return Some(false);
        }

        let is_weaker = point.iter().zip(own).all(|(rank, own)| rank >= own);
        is_weaker.then_some(true)
    }

    /// A trace's bits, if its own point settles them all.
    fn word(&self, trace: usize, points: &[&[usize]]) -> Option<u64> {
        let mut word = 0;
        for (bit, point) in points.iter().enumerate() {
            word |= u64::from(self.verdict(trace, point)?) << bit;
        }
        Some(word)
    }

    /// For each trace, a bit for each of up to 64 points.
    fn words(&self, points: &[&[usize]]) -> Result<Vec<u64>> {
        let mut words = vec![0; self.projection.len()];

        // A trace that is settled is never loaded, which may spare reading its file.
        let unsettled = words
            .par_iter_mut()
            .enumerate()
            .filter_map(|(trace, word)| {
                let Some(settled) = self.word(trace, points) else {
                    return Some((trace, (trace, word)));
                };
                *word = settled;
                None
            });

        let unsettled: Vec<_> = unsettled.collect();

        let job = &self.projection.job;
        job.verdicts_at(points, unsettled.into_par_iter(), |probe, (trace, word)| {
            for (bit, point) in points.iter().enumerate() {
                let holds = match self.verdict(trace, point) {
                    Some(holds) => holds,
                    None => probe.holds(point)?,
                };
                *word |= u64::from(holds) << bit;
            }
            Ok(())
        })?;
        Ok(words)
    }
}
