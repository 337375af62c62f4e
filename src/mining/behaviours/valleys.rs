//! Whether clusters are distinct, and so how many behaviours there are.
//!
//! A small leak does not show that clusters are real: traces that vary smoothly in one way form a
//! chain, which is cheap to cut anywhere. Two clusters are distinct if there is a *valley* between
//! them: fewer links cross their border than cross a parallel cut through the middle of either.
//!
//! ```text
//!                  middle  border  middle
//! one behaviour    o o|o o o|o o o|o o       as many links cross each: the ratio is about 1
//! two behaviours   ooo|ooo  |  ooo|ooo       few cross the border: the ratio is near 0
//! ```
//!
//! A handful of traces has too few links for that, so a gap much wider than both clusters counts
//! as a ratio of 0.
//!
//! The answer is the finest partition in which every two clusters have a deep valley between them.
//! Failing that it is one with the deepest valleys, and with only shallow ones it is one cluster.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::cuts::{Cut, Cutter};
use super::graph::{Graph, Link};
use crate::base::context::{Cancelled, Context};
use crate::mining::clusterers::{Contingency, groups_of};

/// A ratio below this needs no other evidence.
const CERTAIN: f64 = 0.07;

/// A ratio below this is a deep valley.
const DEEP: f64 = 0.15;

/// A ratio above this is within what chance gives to one behaviour.
const SHALLOW: f64 = 0.4;

/// Ratios within this factor of the least are as good as it.
const TOLERANCE: f64 = 1.3;

/// A cut with less than this share of both the best tightness and the best separation may only
/// divide the variety of one behaviour.
const MIN_SHARE: f64 = 0.92;

/// A cut refines another if it has this purity against it, and then needs this share of its
/// separation.
const MIN_PURITY: f64 = 0.9;
const MIN_REFINED_SHARE: f64 = 0.6;

/// The share of its separation that a cut with no valley loses.
const NO_VALLEY_PENALTY: f64 = 0.35;

/// A smaller cluster must stand apart in most views.
pub const MIN_TRACES_FOR_ONE_VIEW: usize = 10;

/// Clusters are far apart if each is at most this share of the gap wide, when they have this many
/// traces together, and the gap is at least this share of the mean distance.
const MAX_WIDTH: f64 = 0.8;
const FULL_EVIDENCE: f64 = 16.0;
const MIN_GAP: f64 = 0.25;

/// The cuts of each size that are examined, by separation and again by tightness.
const SHORTLIST: usize = 2;

/// Only the pairs of clusters with the most links between them are examined.
const MAX_PAIRS: usize = 4;

/// More neighbours than judge a cut, since a short reach finds gaps by chance.
const MAX_REACH: usize = 40;

/// The rounds of averaging that order a cluster's traces by their distance from the border.
const DIFFUSION_ROUNDS: usize = 10;

struct Rated<'a> {
    cut: &'a Cut,
    ratio: f64,
}

/// The cuts in a new order, with less separation for those that have no valley. So a real gap that
/// parts off a few traces can beat an even cut through one behaviour.
pub fn favouring_valleys(
    context: &Context,
    cutter: &Cutter,
    mut cuts: Vec<Cut>,
) -> Result<Vec<Cut>, Cancelled> {
    cuts.par_iter_mut().try_for_each(|cut| {
        context.checkpoint()?;
        cut.separation *= 1.0 - NO_VALLEY_PENALTY * worst_ratio(cutter, cut, 1.0).min(1.0);
        Ok(())
    })?;

    cuts.sort_by(|a, b| b.separation.total_cmp(&a.separation));
    Ok(cuts)
}

/// The cuts whose clusters are all distinct, from few clusters to many.
///
/// `by_size` has the cuts of each size, from few clusters to many, the best separated first.
pub fn distinct_cuts(
    context: &Context,
    cutter: &Cutter,
    by_size: &[Vec<Cut>],
) -> Result<Vec<Cut>, Cancelled> {
    let cuts: Vec<&Cut> = by_size.iter().flat_map(|cuts| shortlist(cuts)).collect();
    let mut rated: Vec<Rated> = (cuts.into_par_iter())
        .map(|cut| {
            context.checkpoint()?;
            let ratio = worst_ratio(cutter, cut, SHALLOW);
            Ok(Rated { cut, ratio })
        })
        .collect::<Result<_, _>>()?;

    let least = rated.iter().map(|it| it.ratio).fold(f64::MAX, f64::min);
    rated.retain(|it| it.ratio <= (TOLERANCE * least).clamp(DEEP, SHALLOW));

    let tightest = rated.iter().map(|it| it.cut.tightness).fold(0.0, f64::max);
    let best = rated.iter().map(|it| it.cut.separation).fold(0.0, f64::max);
    rated.retain(|it| {
        it.ratio <= CERTAIN
            || it.cut.tightness >= MIN_SHARE * tightest
            || it.cut.separation >= MIN_SHARE * best
    });

    let cuts = rated.iter().map(|it| it.cut);
    let unbeaten = cuts
        .clone()
        .filter(|cut| !cuts.clone().any(|other| beats(other, cut)));
    Ok(unbeaten.cloned().collect())
}

/// Whether a cut with fewer clusters is the better one. A finer cut that only divides its clusters
/// may be less well separated, but one that goes across them must be as good.
fn beats(coarse: &Cut, fine: &Cut) -> bool {
    let purity = Contingency::new(&fine.partition.labels, &coarse.partition.labels).purity();
    let share = if purity >= MIN_PURITY {
        MIN_REFINED_SHARE
    } else {
        1.0
    };
    coarse.partition.clusters < fine.partition.clusters
        && fine.separation < share * coarse.separation
}

/// A rare behaviour gives a tight cut of uneven sizes, which separation alone would pass over.
fn shortlist(cuts: &[Cut]) -> Vec<&Cut> {
    let mut shortlist: Vec<&Cut> = cuts.iter().collect();
    if let Some(others) = shortlist.get_mut(SHORTLIST..) {
        others.sort_by(|a, b| b.tightness.total_cmp(&a.tightness));
    }
    shortlist.truncate(2 * SHORTLIST);
    shortlist
}

/// The ratio of the two clusters that are least distinct, or else of the first two above `limit`.
fn worst_ratio(cutter: &Cutter, cut: &Cut, limit: f64) -> f64 {
    let groups = groups_of(&cut.partition.labels);
    let mut worst: f64 = 0.0;

    let in_doubt = closest_pairs(cutter, cut).into_iter().filter(|&[a, b]| {
        let mut graphs = cutter.graphs.iter();
        !graphs.any(|graph| are_far_apart(graph, &groups[a], &groups[b]))
    });

    for pair in in_doubt.take(MAX_PAIRS) {
        let mut ratios: Vec<f64> = (cutter.graphs.iter())
            .map(|graph| ratio(graph, &cut.partition.labels, pair, &groups))
            .collect();
        ratios.sort_by(f64::total_cmp);

        // One view among many may show a valley by chance, so the next best has a say. Among a
        // handful of traces that is so common that most views must agree.
        let combined = if pair
            .iter()
            .any(|&it| groups[it].len() < MIN_TRACES_FOR_ONE_VIEW)
        {
            ratios[ratios.len() / 2]
        } else {
            let second = ratios.get(1).unwrap_or(&ratios[0]).min(1.0);
            (ratios[0] * ratios[0] * second).cbrt()
        };
        worst = worst.max(combined);
        if worst > limit {
            break;
        }
    }
    worst
}

/// Whether two clusters are much further from each other than either is wide. That is evidence
/// enough in one view, even where there are too few links to count.
fn are_far_apart(graph: &Graph, a: &[usize], b: &[usize]) -> bool {
    // One trace has no width to go by. If it is remote, it is an anomaly.
    if a.len().min(b.len()) < 2 {
        return false;
    }

    let gap = distances(graph, a, b).fold(f64::MAX, f64::min);

    // The fewer the traces, the wider the gaps that chance leaves. Copies have no width at all, so
    // the gap must also matter beside the distances of other traces.
    let max_share = MAX_WIDTH * ((a.len() + b.len()) as f64 / FULL_EVIDENCE).min(1.0);
    let mut widths = distances(graph, a, a).chain(distances(graph, b, b));
    gap > MIN_GAP * graph.mean_distance && widths.all(|width| width < max_share * gap)
}

fn distances(graph: &Graph, from: &[usize], to: &[usize]) -> impl Iterator<Item = f64> {
    (from.iter()).flat_map(move |&a| to.iter().map(move |&b| graph.distances[[a, b]]))
}

/// All pairs of clusters, with first those that are most linked in the view that best parts them.
fn closest_pairs(cutter: &Cutter, cut: &Cut) -> Vec<[usize; 2]> {
    let k = cut.partition.clusters;
    let mut closeness = Array2::from_elem((k, k), f64::INFINITY);
    for graph in &cutter.graphs {
        let flows = graph.flows(2 * cutter.reach, &cut.partition.labels, k);
        let volumes = flows.sum_axis(Axis(1));
        for ((a, b), least) in closeness.indexed_iter_mut() {
            *least = least.min(flows[[a, b]] / volumes[a].min(volumes[b]));
        }
    }

    let mut pairs: Vec<[usize; 2]> = (0..k).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    pairs.sort_by(|&a, &b| closeness[b].total_cmp(&closeness[a]));
    pairs
}

/// The weight across the border of two clusters, over the lesser of those across their middles.
fn ratio(graph: &Graph, labels: &[usize], pair: [usize; 2], groups: &[Vec<usize>]) -> f64 {
    let members = pair.map(|cluster| &groups[cluster]);
    let reach = (members[0].len().min(members[1].len()) * 2 / 3).clamp(2, MAX_REACH);
    let links: Vec<Link> = (graph.links(reach))
        .filter(|link| pair.contains(&labels[link.from]) && pair.contains(&labels[link.to]))
        .collect();

    let border = weight_across(&links, members[0], labels.len());

    // The far half of the first cluster is the deepest in it, and that of the second the least deep.
    let depths = depths(&links, members[0], labels.len());
    let mut middle = f64::INFINITY;
    for (cluster, sign) in members.into_iter().zip([-1.0, 1.0]) {
        let mut cluster = cluster.clone();
        cluster.sort_by(|&a, &b| (sign * depths[a]).total_cmp(&(sign * depths[b])));

        let far_half = &cluster[..cluster.len().div_ceil(2)];
        middle = middle.min(weight_across(&links, far_half, labels.len()));
    }

    border / middle
}

fn indicator(members: &[usize], nodes: usize) -> Vec<f64> {
    let mut indicator = vec![0.0; nodes];
    for &member in members {
        indicator[member] = 1.0;
    }
    indicator
}

/// Counts the geometric mean of the two directions. The traces of a diffuse cluster may have their
/// neighbours in a dense one, but it is still apart if that is not returned.
fn weight_across(links: &[Link], members: &[usize], nodes: usize) -> f64 {
    let inside = indicator(members, nodes);

    // Half a link each way keeps a handful of traces from showing a deep valley.
    let mut outward: f64 = 0.5;
    let mut inward = 0.5;
    for link in links {
        let change = inside[link.to] - inside[link.from];
        outward += link.weight * (-change).max(0.0);
        inward += link.weight * change.max(0.0);
    }
    (outward * inward).sqrt()
}

/// For each node, the chance that a short walk from it ends among the members.
fn depths(links: &[Link], members: &[usize], nodes: usize) -> Vec<f64> {
    let mut degrees = vec![f64::MIN_POSITIVE; nodes];
    for link in links {
        degrees[link.from] += link.weight;
        degrees[link.to] += link.weight;
    }

    let mut depths = indicator(members, nodes);
    for _ in 0..DIFFUSION_ROUNDS {
        let mut totals = vec![0.0; nodes];
        for link in links {
            totals[link.from] += link.weight * depths[link.to];
            totals[link.to] += link.weight * depths[link.from];
        }
        for (node, depth) in depths.iter_mut().enumerate() {
            *depth = depth.midpoint(totals[node] / degrees[node]);
        }
    }
    depths
}
