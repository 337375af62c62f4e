//! Gives each cluster a formula, and measures it on every trace.

use rayon::prelude::*;

use super::boxes::BoundingBox;
use super::clusters::{Clusters, ScoredFormula};
use super::representatives::extremes;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::mining::naming::{Acceptance, Description, FitOptions, Fitter, Sample, Scores};
use crate::mining::projection::Points;

/// Each cluster's formula is fitted and measured, which takes longer than finding the cluster.
const MAX_DESCRIBED: usize = 200;

/// A conjunction reads more easily, so a disjunction is tried only below this F1.
const SUFFICIENT_F1: f64 = 0.9;

/// The ways to describe a cluster with a formula. `naming/hyperbox.rs` draws the last three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    #[default]
    Fitted,
    EssentialCorners,
    OpenSided,
    L,
}

impl Shape {
    pub const ALL: [Self; 4] = [
        Self::Fitted,
        Self::EssentialCorners,
        Self::OpenSided,
        Self::L,
    ];
    pub const NAMES: &[&str] = &["fitted", "eq13", "open_sided", "l_shaped"];

    pub fn from_name(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|each| *each == name)?;
        Some(Self::ALL[index])
    }
}

#[derive(Clone)]
pub struct ClusterFormula {
    pub formula: Formula,
    /// Source text that gives the formula when pasted into the script.
    pub text: String,
}

pub fn check_describable(clusters: usize, span: Span) -> Result<()> {
    if clusters <= MAX_DESCRIBED {
        return Ok(());
    }
    let message = format!(
        "that makes {clusters} clusters, and formulas are fitted to at most {MAX_DESCRIBED}"
    );
    Err(Diagnostic::error(span, message).hint("ask for a smaller `k`"))
}

impl Clusters {
    pub fn formula(&self, cluster: usize, shape: Shape, span: Span) -> Result<ClusterFormula> {
        let description = match shape {
            Shape::Fitted => return self.fitted_formula(cluster, span),
            Shape::EssentialCorners => self.bounding_box(cluster, span)?.essential_corners(),
            Shape::OpenSided => self.bounding_box(cluster, span)?.open_sided()?,
            Shape::L => self.bounding_box(cluster, span)?.l_shape(),
        };
        Ok(ClusterFormula {
            formula: description.formula(&self.spaces),
            text: description.text(&self.spaces),
        })
    }

    fn fitted_formula(&self, cluster: usize, span: Span) -> Result<ClusterFormula> {
        self.check_has_formulas(span)?;
        self.check_exists(cluster, span)?;

        let fitted = &self.formulas[cluster];
        Ok(ClusterFormula {
            formula: fitted.formula.clone(),
            text: fitted.text.clone(),
        })
    }

    pub(super) fn bounding_box(&self, cluster: usize, span: Span) -> Result<BoundingBox<'_>> {
        let points = self.projected(span)?;
        self.check_exists(cluster, span)?;
        Ok(BoundingBox::around(points, &self.groups[cluster]))
    }

    /// Fits a formula to each cluster of a projection. Other clusters are left as they are.
    pub(super) fn fit_formulas(&mut self, runner: Runner, span: Span) -> Result<()> {
        let Some(points) = self.points.clone() else {
            return Ok(());
        };
        check_describable(self.len(), span)?;

        let labels = self.labels();
        let descriptions = self.fit_descriptions(&points, &labels)?;

        // The fit saw only a sample, so the scores come from every trace.
        let acceptance = Acceptance::new(runner, &points, &descriptions)?;
        // A byte is enough, since there are at most 200 formulas.
        let mut formulas_satisfied = vec![0u8; labels.len()];
        self.formulas.clear();
        for (cluster, description) in descriptions.iter().enumerate() {
            let accepted = acceptance.of(cluster)?;
            for (count, &is_accepted) in formulas_satisfied.iter_mut().zip(&accepted) {
                *count += u8::from(is_accepted);
            }
            let scores = Scores::measure(&accepted, |trace| labels[trace] == cluster);
            let scored = ScoredFormula::described(description.clone(), &self.spaces, scores);
            self.formulas.push(scored);
        }

        let counts = formulas_satisfied.into_iter();
        self.ambiguous = counts.filter(|&count| count > 1).count();
        Ok(())
    }

    fn fit_descriptions(&self, points: &Points, labels: &[usize]) -> Result<Vec<Description>> {
        // A threshold must clear the members on a cluster's edges, so the sample has them all.
        let mut on_edges = Vec::new();
        if let Some(coordinates) = &self.coordinates {
            let groups = self.groups.par_iter();
            let extremes = groups.flat_map_iter(|group| extremes(coordinates, group));
            on_edges.par_extend(extremes.map(|it| it.member));
        }
        let sample = Sample::stratified(&self.groups, &on_edges);

        // This allows as many instances as Equation 13 takes for one template.
        let parameters: usize = self.spaces.iter().map(|space| space.axes.len()).sum();
        let options = FitOptions {
            max_instances: 1 + parameters,
            sufficient_f1: SUFFICIENT_F1,
        };

        let projections = points.projections.iter();
        let searches = Vec::from_iter(projections.map(|each| (&each.space, &*each.job)));
        let fitter = Fitter::new(&searches, sample, options)?;

        let descriptions = self.groups.par_iter().enumerate().map(|(cluster, group)| {
            // The paper's formula is often nearly right, so the ascent starts from it too.
            let start = BoundingBox::around(points, group).essential_corners();
            fitter.describe(|trace| labels[trace] == cluster, &start.instances)
        });

        // Every result is collected first, so that the error is the same on any number of threads.
        let descriptions: Vec<Result<Description>> = descriptions.collect();
        descriptions.into_iter().collect()
    }
}
