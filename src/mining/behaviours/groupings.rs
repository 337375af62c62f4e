//! Groups of traces together with the rules that name them.
//!
//! The graphs propose partitions of a sample, and each is given rules. Then every trace goes to the
//! cluster whose rule it satisfies most robustly, so a cluster is what its rule says, and traces
//! outside the sample need no distances. A partition that short rules cannot follow loses its rank.

use rayon::prelude::*;

use super::curves::Curves;
use super::cuts::{Cut, Cutter};
use super::margins::{by_extreme_value, clarity};
use super::valleys::{MIN_TRACES_FOR_ONE_VIEW, distinct_cuts, favouring_valleys};
use crate::base::context::{Cancelled, Context};
use crate::mining::clusterers::{Contingency, Partition, even_sample, groups_of};
use crate::mining::grammar::{Panel, Rule};
use crate::mining::induction::{Describer, Options};

/// The most traces in the graphs, whose eigenvectors have a cubic cost.
pub const MAX_TRACES: usize = 500;

/// The most clusters that are tried when their number is not given, and the number expected.
const MAX_CHOSEN_K: usize = 10;
const USUAL_K: usize = 3;

/// The fewest partitions that are named, so that the names have a say in which comes first.
const MIN_NAMED: usize = 3;

/// Partitions whose adjusted Rand index is above this are the same to a reader.
const MAX_LIKENESS: f64 = 0.9;

/// Partitions whose index is below this go by different things.
const MAX_UNRELATED_LIKENESS: f64 = 0.1;

/// The clarity that a small cluster needs besides its valleys, and that which needs no valley.
const MIN_CLARITY: f64 = 1.0;
const SUFFICIENT_CLARITY: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Grouping {
    /// Each trace's cluster. The largest is 0, and none is empty.
    pub labels: Vec<usize>,
    /// One for each cluster, or none if there is only one cluster.
    pub rules: Vec<Rule>,
    /// From 0 to 1: how far apart the clusters are, and how well the rules follow them.
    pub score: f64,
}

/// Gives rules to partitions of a sample.
struct Namer<'a> {
    context: &'a Context,
    sample: &'a Panel,
    describer: Describer,
}

/// From 1 to `count` groupings, best first.
///
/// With no `k`, the first has as many clusters as there are distinct behaviours, which may be one,
/// and the others offer other numbers or another principle. There are fewer than `k` clusters if no rules tell more apart.
pub fn groupings(
    context: &Context,
    panel: &Panel,
    k: Option<usize>,
    count: usize,
    seed: u64,
) -> Result<Vec<Grouping>, Cancelled> {
    if panel.len() < 2 || panel.signals().is_empty() || k.is_some_and(|k| k < 2) {
        return Ok(vec![Grouping::whole(panel)]);
    }

    let sample = panel.select(&even_sample(panel.len(), MAX_TRACES).collect::<Vec<_>>());
    let namer = Namer::new(context, &sample, seed)?;
    let mut found = match k {
        Some(k) => of_given_size(&namer, k.min(sample.len()), count, seed)?,
        None => of_any_size(&namer, count, seed)?,
    };
    found.truncate(count.max(1));

    (found.into_iter())
        .map(|it| Grouping::by_rules(context, panel, it.rules, it.score))
        .collect()
}

fn of_given_size(
    namer: &Namer,
    k: usize,
    count: usize,
    seed: u64,
) -> Result<Vec<Grouping>, Cancelled> {
    let cutter = Cutter::new(namer.context, &Curves::new(namer.sample), k, k)?;
    let cuts = cutter.cuts(namer.context, k, seed)?;
    let cuts = favouring_valleys(namer.context, &cutter, cuts)?;
    namer.ranked(&cuts, count.max(MIN_NAMED))
}

fn of_any_size(namer: &Namer, count: usize, seed: u64) -> Result<Vec<Grouping>, Cancelled> {
    let context = namer.context;
    let max_k = (namer.sample.len() / 2).clamp(2, MAX_CHOSEN_K);
    let cutter = Cutter::new(context, &Curves::new(namer.sample), USUAL_K, max_k)?;
    let by_size: Vec<Vec<Cut>> = (2..=max_k)
        .into_par_iter()
        .map(|k| cutter.cuts(context, k, seed))
        .collect::<Result<_, _>>()?;

    let mut found = vec![settled(namer, &cutter, &by_size)?];

    let mut others: Vec<Cut> = by_size
        .iter()
        .filter_map(|it| it.first())
        .cloned()
        .collect();
    others.retain(|cut| cut.partition.clusters != found[0].rules.len());
    let mut others = favouring_valleys(context, &cutter, others)?;

    // Other sizes mostly refine or coarsen the first, so one place goes to another principle.
    let unrelated = (by_size.iter().flatten())
        .filter(|cut| likeness(&cut.partition.labels, &found[0].labels) < MAX_UNRELATED_LIKENESS)
        .max_by(|a, b| a.separation.total_cmp(&b.separation));
    let unrelated = favouring_valleys(context, &cutter, Vec::from_iter(unrelated.cloned()))?;
    let place = others.len().min(1);
    others.splice(place..place, unrelated);

    found.extend(namer.ranked(&others, count.saturating_sub(1))?);
    Ok(without_repeats(found))
}

/// The finest grouping whose clusters are distinct, which may be a single cluster.
fn settled(namer: &Namer, cutter: &Cutter, by_size: &[Vec<Cut>]) -> Result<Grouping, Cancelled> {
    let context = namer.context;
    let distinct = distinct_cuts(context, cutter, by_size)?;

    // A small cluster is weak evidence, so its rule must bear it out.
    let sizes = distinct.chunk_by(|a, b| a.partition.clusters == b.partition.clusters);
    for cuts in sizes.rev() {
        let cuts = favouring_valleys(context, cutter, cuts.to_vec())?;
        let mut named = namer.ranked(&cuts, MIN_NAMED)?.into_iter();
        let clear = named.find(|it| namer.is_clear(it, MIN_TRACES_FOR_ONE_VIEW, MIN_CLARITY));
        if let Some(grouping) = clear {
            return Ok(grouping);
        }
    }

    // Brief glitches at different times are not alike, but one rule names them by a wide margin.
    let parted = by_extreme_value(&Curves::new(namer.sample)).map(|it| cutter.judge(it));
    let mut named = namer.ranked(parted.as_slice(), 1)?.into_iter();
    let clear = named.find(|it| namer.is_clear(it, usize::MAX, SUFFICIENT_CLARITY));
    Ok(clear.unwrap_or_else(|| Grouping::whole(namer.sample)))
}

impl<'a> Namer<'a> {
    fn new(context: &'a Context, sample: &'a Panel, seed: u64) -> Result<Self, Cancelled> {
        let options = Options {
            seed,
            ..Options::default()
        };
        Ok(Self {
            context,
            sample,
            describer: Describer::new(context, sample, &options)?,
        })
    }

    /// Names the first `count` cuts that differ, and ranks them. With none it gives one cluster.
    fn ranked(&self, cuts: &[Cut], count: usize) -> Result<Vec<Grouping>, Cancelled> {
        let mut chosen: Vec<&Cut> = Vec::new();
        for cut in cuts {
            let mut earlier = chosen.iter().map(|it| &it.partition.labels);
            if !earlier.any(|labels| are_alike(labels, &cut.partition.labels)) {
                chosen.push(cut);
            }
        }
        chosen.truncate(count);

        let mut named: Vec<Grouping> = (chosen.par_iter())
            .map(|cut| self.name(cut))
            .collect::<Result<_, _>>()?;
        named.retain(|grouping| !grouping.rules.is_empty());
        named.sort_by(|a, b| b.score.total_cmp(&a.score));

        if named.is_empty() {
            named.push(Grouping::whole(self.sample));
        }
        Ok(without_repeats(named))
    }

    /// Whether the rules have this clarity on the clusters below `max_size`. A trace by itself has
    /// no spread to judge by.
    fn is_clear(&self, grouping: &Grouping, max_size: usize, min_clarity: f64) -> bool {
        let Grouping { labels, rules, .. } = grouping;
        !rules.is_empty()
            && groups_of(labels).iter().all(|group| group.len() > 1)
            && clarity(self.sample, rules, labels, max_size) >= min_clarity
    }

    fn name(&self, cut: &Cut) -> Result<Grouping, Cancelled> {
        let proposed = &cut.partition.labels;
        let mut grouping = self.describe(proposed)?;

        // The rules that are left were made to exclude the traces of one that was dropped.
        if (2..cut.partition.clusters).contains(&grouping.rules.len()) {
            grouping = self.describe(&grouping.labels)?;
        }

        grouping.score = cut.separation * likeness(proposed, &grouping.labels).max(0.0);
        Ok(grouping)
    }

    fn describe(&self, labels: &[usize]) -> Result<Grouping, Cancelled> {
        let labels: Vec<Option<usize>> = labels.iter().copied().map(Some).collect();
        let rules = self.describer.describe(self.context, &labels)?;
        Grouping::by_rules(self.context, self.sample, rules, 0.0)
    }
}

impl Grouping {
    fn whole(panel: &Panel) -> Self {
        Self {
            labels: vec![0; panel.len()],
            rules: Vec::new(),
            score: 0.0,
        }
    }

    /// Gives each trace to its most robust rule. A rule that gets no trace is dropped.
    fn by_rules(
        context: &Context,
        panel: &Panel,
        rules: Vec<Rule>,
        score: f64,
    ) -> Result<Self, Cancelled> {
        let winners: Vec<usize> = (0..panel.len())
            .into_par_iter()
            .map(|it| {
                context
                    .checkpoint()
                    .map(|()| most_robust(&rules, panel, it))
            })
            .collect::<Result<_, _>>()?;

        let partition = Partition::by_size(winners.clone());
        if partition.clusters < 2 {
            return Ok(Self::whole(panel));
        }

        let groups = groups_of(&partition.labels);
        Ok(Self {
            rules: groups
                .iter()
                .map(|it| rules[winners[it[0]]].clone())
                .collect(),
            labels: partition.labels,
            score,
        })
    }
}

/// The first of the rules with the greatest robustness.
fn most_robust(rules: &[Rule], panel: &Panel, trace: usize) -> usize {
    let margins = rules.iter().map(|rule| rule.robustness(panel, trace));
    let best = margins.enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
    best.map_or(0, |(index, _)| index)
}

fn likeness(a: &[usize], b: &[usize]) -> f64 {
    Contingency::new(a, b).adjusted_rand_index()
}

fn are_alike(a: &[usize], b: &[usize]) -> bool {
    a.iter().max() == b.iter().max() && likeness(a, b) > MAX_LIKENESS
}

/// Drops each grouping that is like an earlier one, and a single cluster unless it is first.
fn without_repeats(groupings: Vec<Grouping>) -> Vec<Grouping> {
    let mut kept: Vec<Grouping> = Vec::new();
    for grouping in groupings {
        let is_repeat = kept
            .iter()
            .any(|it| are_alike(&it.labels, &grouping.labels));
        if kept.is_empty() || !(is_repeat || grouping.rules.is_empty()) {
            kept.push(grouping);
        }
    }
    kept
}
