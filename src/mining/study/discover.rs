//! Finds templates that separate the traces, without looking at any label.
//!
//! Every view of the pool is clustered on a sample of the traces, and then every pair of the best
//! views side by side. The best distinct groupings are redone on all the traces and given formulas.

use std::rc::Rc;

use rayon::prelude::*;

use super::pool::prepare;
use super::separation::Evidence;
use super::views::{self, View};
use super::{Clusters, Coordinates, Points};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Context;
use crate::logic::{Search, Template};
use crate::mining::cluster::{Contingency, Gmm, Method, Scaling, even_sample};

const SAMPLE: usize = 300;
const PAIRED_VIEWS: usize = 40;
const FINALISTS: usize = 10;
/// The numbers of clusters to try when none is given.
const SIZES: [usize; 5] = [2, 3, 4, 5, 6];
/// Groupings that agree this well, by the adjusted Rand index, are one finding.
const ALIKE: f64 = 0.9;
/// A pair must beat a single template by this factor, since it is twice as much to read.
const PAIR_HANDICAP: f64 = 1.02;

pub struct Candidates {
    pub ranked: Vec<Candidate>,
}

pub struct Candidate {
    /// What `project` takes to give these points.
    text: String,
    separation: f64,
    fidelity: f64,
    pub clusters: Rc<Clusters>,
}

/// Some views side by side, and how they group the sample.
struct Trial {
    views: Vec<usize>,
    k: usize,
    labels: Vec<usize>,
    separation: f64,
}

pub struct Discovery {
    pub k: Option<usize>,
    pub seed: u64,
    pub span: Span,
}

/// Keeps the first of each set of alike groupings.
fn distinct<T>(ranked: Vec<T>, labels: impl Fn(&T) -> Vec<usize>) -> Vec<T> {
    let mut kept: Vec<(Vec<usize>, T)> = Vec::new();
    for item in ranked {
        let own = labels(&item);
        if kept.len() < FINALISTS
            && kept
                .iter()
                .all(|(other, _)| Contingency::new(&own, other).adjusted_rand_index() < ALIKE)
        {
            kept.push((own, item));
        }
    }
    kept.into_iter().map(|(_, item)| item).collect()
}

impl Discovery {
    fn mixture(&self, k: usize, restarts: usize) -> Method {
        Method::Gmm(Gmm {
            k: Some(k),
            restarts,
            seed: self.seed,
            ..Gmm::default()
        })
    }

    /// The best grouping by some views into a wanted number of clusters.
    fn attempt(&self, all: &[View], views: Vec<usize>, evidence: &Evidence) -> Option<Trial> {
        let projections: Vec<_> = views
            .iter()
            .map(|view| all[*view].projection.clone())
            .collect();
        let coordinates = Coordinates::of_points(
            &Points {
                traces: projections[0].job.batch.traces.clone(),
                projections,
            },
            Scaling::MinMax,
        );
        // Traces that are `never` make a cluster beside the mixture's own.
        let spare = usize::from(coordinates.values.iter().any(|value| value.is_nan()));
        let grouping = |&wanted: &usize| {
            let k = wanted.checked_sub(spare).filter(|k| *k > 0)?;
            let (groups, _) = coordinates
                .partition(
                    (0..coordinates.values.nrows()).collect(),
                    &self.mixture(k, 3),
                )
                .ok()?;
            let labels = super::coordinates::labels(&groups);
            let separation =
                (groups.len() == wanted).then(|| evidence.separation(&coordinates, &labels))?;
            Some(Trial {
                views: views.clone(),
                k,
                labels,
                separation: separation / PAIR_HANDICAP.powi(views.len() as i32 - 1),
            })
        };
        let sizes = if self.k.is_some() {
            self.k.as_slice()
        } else {
            &SIZES
        };
        sizes
            .iter()
            .filter_map(grouping)
            .max_by(|a, b| a.separation.total_cmp(&b.separation))
    }

    /// The sample's groupings, best first.
    fn screen(
        &self,
        views: &[View],
        evidence: &Evidence,
        mut advance: impl FnMut(f64),
    ) -> Vec<Trial> {
        let mut attempt_all = |choices: Vec<Vec<usize>>, share: f64| {
            let mut trials = Vec::new();
            for chunk in choices.chunks(32) {
                trials.par_extend(
                    chunk
                        .par_iter()
                        .filter_map(|choice| self.attempt(views, choice.clone(), evidence)),
                );
                advance(share * chunk.len() as f64 / choices.len() as f64);
            }
            trials.sort_by(|a: &Trial, b| b.separation.total_cmp(&a.separation));
            trials
        };
        let mut trials = attempt_all((0..views.len()).map(|view| vec![view]).collect(), 0.1);
        let best: Vec<usize> = trials
            .iter()
            .take(PAIRED_VIEWS)
            .map(|trial| trial.views[0])
            .collect();
        let pairs =
            (0..best.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        trials.extend(attempt_all(
            pairs
                .map(|pair| pair.map(|index| best[index]).into())
                .collect(),
            0.2,
        ));
        trials.sort_by(|a, b| b.separation.total_cmp(&a.separation));
        trials
    }

    pub fn run(
        &self,
        context: Context,
        traces: &Traces,
        pool: &[Template],
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Candidates> {
        let (span, mut done) = (self.span, 0.0);
        let mut advance = |share: f64| {
            done += share;
            progress(((done * 100.0) as usize).min(99), 100);
        };
        if !self
            .k
            .is_none_or(|k| (2..=traces.len().min(SAMPLE / 10)).contains(&k))
            || traces.len() < 2
        {
            let message = format!(
                "`discover` needs a `k` from 2 to {}, and at least that many traces",
                SAMPLE / 10
            );
            return Err(Diagnostic::error(span, message));
        }
        let sample: Vec<usize> = even_sample(traces.len(), SAMPLE).collect();
        let searches = prepare(
            context,
            &traces.subset(sample.iter().copied()),
            pool,
            span,
            || advance(0.1 / pool.len() as f64),
        )?;
        let share = 0.4 / searches.len() as f64;
        let mut views = Vec::new();
        for (space, job) in searches {
            views.extend(views::of(context, space, job));
            advance(share);
        }
        let (views, evidence) = Evidence::gather(views);
        let mut ranked = Vec::new();
        for trial in distinct(self.screen(&views, &evidence, &mut advance), |trial| {
            trial.labels.clone()
        }) {
            let (searches, text) =
                views::side_by_side(trial.views.iter().map(|view| &views[*view]), span);
            ranked.extend(
                self.finish(context, traces, &searches, trial.k)
                    .ok()
                    .and_then(|clusters| {
                        let labels = clusters.labels();
                        let coordinates = clusters.coordinates.as_ref()?.rows(&sample);
                        let separation = evidence.separation(
                            &coordinates,
                            &sample
                                .iter()
                                .map(|trace| labels[*trace])
                                .collect::<Vec<_>>(),
                        );
                        let fidelity = clusters
                            .formulas
                            .iter()
                            .map(|named| named.scores.f1())
                            .sum::<f64>()
                            / clusters.len() as f64;
                        self.k
                            .is_none_or(|k| k == clusters.len())
                            .then(|| Candidate {
                                text,
                                separation,
                                fidelity,
                                clusters: Rc::new(clusters),
                            })
                    }),
            );
            advance(0.2 / FINALISTS as f64);
        }
        progress(100, 100);
        ranked.sort_by(|a, b| b.score().total_cmp(&a.score()));
        if ranked.is_empty() {
            return Err(Diagnostic::error(
                span,
                "no template of the pool tells these traces apart",
            )
            .hint("try other signals, or a smaller `k`"));
        }
        Ok(Candidates {
            ranked: distinct(ranked, |candidate| candidate.clusters.labels()),
        })
    }

    /// Does what a script would do with the searches. It fails on a term that is NaN outside the sample.
    fn finish(
        &self,
        context: Context,
        traces: &Traces,
        searches: &[Search],
        k: usize,
    ) -> Result<Clusters> {
        let points = Points::project(context, traces, &searches.iter().collect::<Vec<_>>())?;
        Clusters::of_points(
            Rc::new(points),
            &self.mixture(k, Gmm::default().restarts),
            Scaling::MinMax,
            self.span,
        )?
        .described(context, self.span)
    }
}

impl Candidate {
    fn score(&self) -> f64 {
        self.separation * self.fidelity
    }
}

impl Candidates {
    pub fn table(&self) -> Table {
        let shares =
            |share: fn(&Candidate) -> f64| Column::Shares(self.ranked.iter().map(share).collect());
        Table::default()
            .with("rank", Column::counts(0..self.ranked.len()))
            .with(
                "template",
                Column::texts(self.ranked.iter().map(|candidate| &candidate.text)),
            )
            .with(
                "clusters",
                Column::counts(self.ranked.iter().map(|candidate| candidate.clusters.len())),
            )
            .with("separation", shares(|candidate| candidate.separation))
            .with("fidelity", shares(|candidate| candidate.fidelity))
            .with("score", shares(Candidate::score))
    }
}
