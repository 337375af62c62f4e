//! `cluster` and `split`: groups from the points of a projection, or from the rows of a table.

use std::sync::Arc;

use super::clusters::{Clusters, not_projected, sort_by_size};
use super::coordinates::Coordinates;
use super::formulas::check_describable;
use super::subjects::Subjects;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::mining::clusterers::{Method, Scaling};
use crate::mining::projection::Points;

/// Groups projected traces, and fits and measures a formula for each cluster.
pub fn cluster(
    runner: Runner,
    points: Arc<Points>,
    method: &Method,
    scaling: Scaling,
    span: Span,
) -> Result<Clusters> {
    // Too many clusters to describe are refused before the work of finding them.
    let requested = match method {
        Method::Gmm(gmm) => gmm.k,
        Method::KMeans(kmeans) => Some(kmeans.k),
        Method::Spectral(_) | Method::OneClassSvm(_) => None,
    };
    if let Some(k) = requested {
        check_describable(k.min(points.traces.len()), span)?;
    }

    let subjects = Subjects::Traces(points.traces.clone());
    let coordinates = Coordinates::of_points(&points, scaling);
    let mut clusters = group(runner.context, subjects, coordinates, method, span)?;

    clusters.spaces = points.spaces();
    clusters.prefixes = points.grids().map(|(prefix, _)| prefix.into()).collect();
    clusters.points = Some(points);
    clusters.fit_formulas(runner, span)?;
    Ok(clusters)
}

/// Groups the rows of a table by its columns of numbers. The clusters have no formulas.
pub fn cluster_table(
    context: &Context,
    table: &Table,
    method: &Method,
    scaling: Scaling,
    span: Span,
) -> Result<Clusters> {
    let coordinates = Coordinates::of_table(table, scaling, span)?;

    // A column of ids that look like numbers is read as numbers.
    let names = match table.column("trace") {
        Some(Column::Texts(names)) => Some(names.to_vec()),
        Some(Column::Numbers(ids)) => Some(ids.iter().map(f64::to_string).collect()),
        _ => None,
    };
    let subjects = names.map_or(Subjects::Rows, |names| Subjects::Named {
        names,
        classes: None,
    });
    group(context, subjects, coordinates, method, span)
}

fn group(
    context: &Context,
    subjects: Subjects,
    coordinates: Coordinates,
    method: &Method,
    span: Span,
) -> Result<Clusters> {
    let grouping = coordinates
        .partition(context, method)
        .map_err(|error| error.at(span))?;
    Ok(Clusters {
        coordinates: Some(coordinates),
        trials: grouping.trials,
        ..Clusters::new(subjects, grouping.groups)
    })
}

impl Clusters {
    /// These clusters with one of them divided. All are numbered and described anew.
    pub fn split(
        &self,
        runner: Runner,
        cluster: usize,
        method: &Method,
        span: Span,
    ) -> Result<Self> {
        self.check_exists(cluster, span)?;

        // Clusters from a file may have formulas, but no traces to fit new ones to.
        let would_lose_formulas = !self.spaces.is_empty() && self.points.is_none();
        let coordinates = match &self.coordinates {
            Some(coordinates) if !would_lose_formulas => coordinates,
            _ => return Err(not_projected(span)),
        };

        let mut divided = self.clone();
        let members = divided.groups.remove(cluster);
        // The scales stay those of all members, so that distances mean what they did.
        let mut parts = coordinates
            .select(&members)
            .partition(runner.context, method)
            .map_err(|error| error.at(span))?;
        parts.renumber(&members);

        divided.groups.extend(parts.groups);
        sort_by_size(&mut divided.groups);
        divided.trials = parts.trials;
        divided.fit_formulas(runner, span)?;
        Ok(divided)
    }
}
