//! Gives each cluster a formula, and measures it on every trace.

use rayon::prelude::*;

use super::clusters::Named;
use super::{Clusters, Points, Shape};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::job::Context;
use crate::engine::search::{Oracle, Space};
use crate::mining::describe::{Description, Fitter, Instance, Scores};

/// Each cluster's formula is fitted and measured, which takes longer than finding the cluster.
const MOST_DESCRIBED: usize = 200;

pub fn describable(clusters: usize, span: Span) -> Result<()> {
    let message = format!(
        "that makes {clusters} clusters, and formulas are fitted to at most {MOST_DESCRIBED}"
    );
    if clusters > MOST_DESCRIBED {
        Err(Diagnostic::error(span, message).hint("ask for a smaller `k`"))
    } else {
        Ok(())
    }
}

/// A conjunction reads more easily, so a disjunction is tried only below this F1.
const GOOD_ENOUGH: f64 = 0.9;

/// The traces that each description accepts, as `monitor` would say.
pub(super) fn acceptances<'a>(
    context: Context<'a>,
    points: &'a Points,
    descriptions: &'a [Description],
) -> Box<dyn Iterator<Item = Result<Vec<bool>>> + 'a> {
    let instances = descriptions.iter().flat_map(|each| &each.instances);
    let has_whole = instances.clone().any(|instance| instance.is_whole);
    let ([projection], false) = (&points.projections[..], has_whole) else {
        let spaces: Vec<Space> = points.grids().map(|(_, space)| space.clone()).collect();
        return Box::new(
            descriptions
                .iter()
                .map(move |each| context.verdicts(&points.traces, &each.formula(&spaces))),
        );
    };
    let mut asked: Vec<&[usize]> = instances.map(|instance| &instance.point[..]).collect();
    asked.sort_unstable();
    asked.dedup();
    let bits: Vec<Vec<u64>> = asked
        .chunks(64)
        .map(|some| projection.holds_at(some))
        .collect();
    Box::new(descriptions.iter().map(
        move |Description {
                  instances,
                  disjunctive,
              }| {
            let mut accepted = vec![!disjunctive; points.traces.len()];
            for instance in instances {
                let index = asked.partition_point(|point| **point < *instance.point);
                for (accepted, bits) in accepted.iter_mut().zip(&bits[index / 64]) {
                    let holds = (bits >> (index % 64) & 1 == 1) != instance.negated;
                    *accepted = if *disjunctive {
                        *accepted | holds
                    } else {
                        *accepted & holds
                    };
                }
            }
            Ok(accepted)
        },
    ))
}

impl Clusters {
    /// Fits a formula to each cluster, and measures it the way `monitor` would.
    pub fn described(mut self, context: Context, span: Span) -> Result<Self> {
        let Some(points) = self.points.clone() else {
            return Ok(self);
        };
        describable(self.len(), span)?;
        let extremes: Vec<usize> = (0..self.len())
            .flat_map(|cluster| self.extremes(cluster))
            .map(|(_, trace)| trace)
            .collect();
        let mut fitter = Fitter::new(
            points
                .projections
                .iter()
                .map(|each| (&each.space, &*each.job))
                .collect(),
            &self.groups,
            &extremes,
        )?;
        let (labels, most) = (
            self.labels(),
            1 + self
                .spaces
                .iter()
                .map(|space| space.axes.len())
                .sum::<usize>(),
        );
        let fit = |cluster: usize| {
            let start = self
                .description(cluster, Shape::EssentialCorners, span)?
                .instances;
            Ok(fitter.describe(|trace| labels[trace] == cluster, &start, most, GOOD_ENOUGH))
        };
        let descriptions: Vec<Description> = (0..self.len()).map(fit).collect::<Result<_>>()?;
        let mut claims = vec![0u8; labels.len()];
        self.formulas.clear();
        for (cluster, accepted) in acceptances(context, &points, &descriptions).enumerate() {
            let accepted = accepted?;
            claims
                .iter_mut()
                .zip(&accepted)
                .for_each(|(claims, accepted)| *claims += u8::from(*accepted));
            let scores = Scores::measure(
                accepted
                    .into_iter()
                    .zip(labels.iter().map(|label| *label == cluster)),
            );
            self.formulas.push(Named {
                description: descriptions[cluster].clone(),
                scores,
            });
        }
        self.ambiguous = claims.into_iter().filter(|claims| *claims > 1).count();
        Ok(self)
    }

    pub(super) fn description(
        &self,
        cluster: usize,
        shape: Shape,
        span: Span,
    ) -> Result<Description> {
        if shape == Shape::Fitted {
            let none = || {
                Diagnostic::error(span, "these clusters have no formulas")
                    .hint("formulas come from clustering a projection")
            };
            return self
                .formulas
                .get(cluster)
                .map(|named| named.description.clone())
                .ok_or_else(none);
        }
        let (points, members) = (self.projected(span)?, &self.groups[cluster]);
        let instances = self
            .boxes(points, cluster)
            .into_iter()
            .zip(&points.projections)
            .flat_map(|(hyperbox, projection)| match shape {
                Shape::L => hyperbox.l_shape(),
                Shape::OpenSided => {
                    let merit = |instances: &[Instance]| {
                        let outcomes =
                            projection
                                .job
                                .each(projection.job.traces(), |probe, trace| {
                                    let accepted = instances
                                        .iter()
                                        .all(|each| probe.holds(&each.point) != each.negated);
                                    (accepted, members.binary_search(&trace).is_ok())
                                });
                        Scores::measure(outcomes.collect::<Vec<_>>()).f1()
                    };
                    hyperbox
                        .opened(&projection.points().collect::<Vec<_>>(), merit)
                        .essential_corners()
                }
                _ => hyperbox.essential_corners(),
            });
        Ok(Description::all_of(instances.collect()))
    }
}
