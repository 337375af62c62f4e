//! Partitions of the neighbour graphs, and how cleanly each cuts them.
//!
//! Each view's graph proposes partitions by spectral clustering, once with few neighbours, which
//! follows thin shapes, and once with many, which resists noise. So does the sum of the graphs.
//! Every proposal is then judged in every view by its *leak*: the share of a cluster's links that
//! leave it. The best view counts most, since behaviours need differ in only one way.
//!
//! ```text
//! leak in the view of    values   shape   texture
//! by when the peak is      2%      30%      45%
//! by whether it rings     20%       1%       0%      wins: no link is cut in one view
//! ```
//!
//! Cutting off a few stray traces leaks little too, so uneven sizes count against a partition.

use ndarray::Array2;
use rayon::prelude::*;

use super::curves::Curves;
use super::graph::{Graph, MAX_NEIGHBOURS, tightness};
use super::relevance::relevant_signals;
use super::views::{Aspect, View};
use crate::base::context::{Cancelled, Context};
use crate::mining::clusterers::{Embedding, Partition, groups_of};

const JOINT_ASPECTS: [Aspect; 5] = [
    Aspect::Values,
    Aspect::Shape,
    Aspect::Slopes,
    Aspect::Texture,
    Aspect::Stretches,
];

/// This many of the most relevant signals are also viewed alone, where no other can blur them.
const MAX_LONE_SIGNALS: usize = 3;
const LONE_ASPECTS: [Aspect; 2] = [Aspect::Values, Aspect::Texture];

/// The neighbours of a trace that judge a partition, unless clusters are too small to have them.
const NEAR_REACH: usize = 10;

/// The weight of the best view in a partition's tightness. The mean of all views has the rest.
const BEST_VIEW_WEIGHT: f64 = 0.8;

#[derive(Clone)]
pub struct Cut {
    pub partition: Partition,
    /// From 0 to 1, as fewer links are cut.
    pub tightness: f64,
    /// The tightness, less for uneven sizes.
    pub separation: f64,
}

/// The graphs of all views of some traces, ready to be cut.
pub struct Cutter {
    pub graphs: Vec<Graph>,
    embeddings: Vec<Embedding>,
    pub reach: usize,
}

/// The sum of some graphs, with a number of neighbours.
struct Blend<'a> {
    graphs: &'a [Graph],
    reach: usize,
}

impl Cutter {
    /// It expects about `usual_k` clusters, and can give `max_k`. There must be two traces.
    pub fn new(
        context: &Context,
        curves: &Curves,
        usual_k: usize,
        max_k: usize,
    ) -> Result<Self, Cancelled> {
        let signals = relevant_signals(context, curves)?;
        let mut graphs = neighbour_graphs(context, curves, &joint_views(&signals))?;
        let joint = graphs.len();
        graphs.extend(neighbour_graphs(context, curves, &lone_views(&signals))?);

        let near = (curves.traces() / usual_k / 2).clamp(2, NEAR_REACH);
        let far = (curves.traces() / 8).clamp(near, MAX_NEIGHBOURS);

        let mut blends: Vec<Blend> = graphs.chunks(1).map(|it| Blend::new(it, near)).collect();
        blends.extend(graphs[..joint].chunks(1).map(|it| Blend::new(it, far)));
        blends.extend([near, far].map(|reach| Blend::new(&graphs[..joint], reach)));

        let embeddings = blends.par_iter().map(|blend| {
            context.checkpoint()?;
            Ok(blend.affinities().and_then(|it| Embedding::new(&it, max_k)))
        });
        let embeddings: Vec<Option<Embedding>> = embeddings.collect::<Result<_, _>>()?;

        Ok(Self {
            graphs,
            embeddings: embeddings.into_iter().flatten().collect(),
            reach: near,
        })
    }

    /// Different partitions into `k` clusters, the best separated first.
    pub fn cuts(&self, context: &Context, k: usize, seed: u64) -> Result<Vec<Cut>, Cancelled> {
        let mut partitions: Vec<Partition> = (self.embeddings.par_iter())
            .map(|embedding| embedding.partition(context, k, seed))
            .collect::<Result<_, _>>()?;
        partitions.retain(|partition| partition.clusters == k);
        partitions.sort_by(|a, b| a.labels.cmp(&b.labels));
        partitions.dedup_by(|a, b| a.labels == b.labels);

        let mut cuts: Vec<Cut> = partitions
            .into_par_iter()
            .map(|it| self.judge(it))
            .collect();
        cuts.sort_by(|a, b| b.separation.total_cmp(&a.separation));
        Ok(cuts)
    }

    pub fn judge(&self, partition: Partition) -> Cut {
        let mut best: f64 = 0.0;
        let mut mean = 0.0;
        for graph in &self.graphs {
            let flows = graph.flows(self.reach, &partition.labels, partition.clusters);
            let in_view = tightness(leak(&flows));
            best = best.max(in_view);
            mean += in_view / self.graphs.len() as f64;
        }

        let tightness = BEST_VIEW_WEIGHT * best + (1.0 - BEST_VIEW_WEIGHT) * mean;
        Cut {
            separation: tightness * evenness(&partition),
            tightness,
            partition,
        }
    }
}

impl<'a> Blend<'a> {
    fn new(graphs: &'a [Graph], reach: usize) -> Self {
        Self { graphs, reach }
    }

    fn affinities(&self) -> Option<Array2<f64>> {
        let each = self.graphs.iter().map(|graph| graph.affinities(self.reach));
        each.reduce(|sum, affinities| sum + affinities)
    }
}

fn joint_views(signals: &[usize]) -> Vec<View> {
    JOINT_ASPECTS.map(|it| View::new(it, signals)).into()
}

fn lone_views(signals: &[usize]) -> Vec<View> {
    if signals.len() == 1 {
        return Vec::new();
    }

    let lone = signals.chunks(1).take(MAX_LONE_SIGNALS);
    lone.flat_map(|signal| LONE_ASPECTS.map(|aspect| View::new(aspect, signal)))
        .collect()
}

fn neighbour_graphs(
    context: &Context,
    curves: &Curves,
    views: &[View],
) -> Result<Vec<Graph>, Cancelled> {
    let traces: Vec<usize> = (0..curves.traces()).collect();
    let graphs: Vec<Option<Graph>> = (views.par_iter())
        .map(|view| Graph::new(context, curves, view, &traces))
        .collect::<Result<_, _>>()?;
    Ok(graphs.into_iter().flatten().collect())
}

/// The normalized cut, scaled so that a partition at random has about 1.
fn leak(flows: &Array2<f64>) -> f64 {
    let clusters = flows.outer_iter().enumerate();
    let leaving = clusters.map(|(cluster, row)| 1.0 - row[cluster] / row.sum());
    leaving.sum::<f64>() / (flows.nrows() - 1) as f64
}

/// The entropy of the clusters' sizes, as a share of that of equal sizes.
fn evenness(partition: &Partition) -> f64 {
    let mut entropy = 0.0;
    for group in groups_of(&partition.labels) {
        let share = group.len() as f64 / partition.labels.len() as f64;
        entropy -= share * share.ln();
    }
    entropy / (partition.clusters as f64).ln()
}
