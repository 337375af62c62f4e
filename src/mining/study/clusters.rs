//! Clusters of traces, each with a formula that has been measured against it.

use std::rc::Rc;

use ndarray::Array2;
use rayon::prelude::*;

use super::coordinates::{Coordinates, Trial, grouped, labels};
use super::naming::describable;
use super::subjects::Subjects;
use super::{Points, Projection};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Context;
use crate::engine::search::Space;
use crate::logic::Expr;
use crate::mining::cluster::{self, Dtw, Method, Scaling, TooLarge};
use crate::mining::describe::{Description, Hyperbox, Scores};

#[derive(Clone)]
pub struct Named {
    pub description: Description,
    pub scores: Scores,
}

#[derive(Clone)]
pub struct Clusters {
    pub(super) subjects: Subjects,
    /// The members of each cluster, in order; the largest cluster first.
    pub groups: Vec<Vec<usize>>,
    pub coordinates: Option<Coordinates>,
    pub points: Option<Rc<Points>>,
    /// The terms that `dtw` compared.
    pub(super) compared: Vec<Expr>,
    /// The templates of the formulas, and the prefixes of their columns.
    pub spaces: Vec<Space>,
    pub(super) prefixes: Vec<String>,
    /// One for each cluster, or none.
    pub formulas: Vec<Named>,
    /// The traces that satisfy more than one formula.
    pub(super) ambiguous: usize,
    pub(super) trials: Vec<Trial>,
    /// For clusters that are known classes: their names, and how many traces were held out.
    pub learned: Option<(Vec<String>, usize)>,
}

/// The ways to describe a cluster with a formula.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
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
}

impl TooLarge {
    pub fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(span, self.0)
    }
}

impl Clusters {
    pub(super) fn new(subjects: Subjects, mut groups: Vec<Vec<usize>>) -> Self {
        groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group.first().copied()));
        let (coordinates, points, spaces, prefixes, formulas, trials, learned) = Default::default();
        Self {
            subjects,
            groups,
            coordinates,
            points,
            compared: Vec::new(),
            spaces,
            prefixes,
            formulas,
            ambiguous: 0,
            trials,
            learned,
        }
    }

    fn of_coordinates(
        subjects: Subjects,
        coordinates: Coordinates,
        method: &Method,
        span: Span,
    ) -> Result<Self> {
        let rows = (0..coordinates.values.nrows()).collect();
        let (groups, trials) = coordinates
            .partition(rows, method)
            .map_err(|refusal| refusal.at(span))?;
        Ok(Self {
            coordinates: Some(coordinates),
            trials,
            ..Self::new(subjects, groups)
        })
    }

    /// Clusters that have no formulas yet.
    pub fn of_points(
        points: Rc<Points>,
        method: &Method,
        scaling: Scaling,
        span: Span,
    ) -> Result<Self> {
        let asked = match method {
            Method::Gmm(gmm) => gmm.k.unwrap_or(0),
            Method::KMeans(kmeans) => kmeans.k,
            Method::Spectral(_) | Method::OneClassSvm(_) => 0,
        };
        describable(asked.min(points.traces.len()), span)?;
        let (prefixes, spaces) = points
            .grids()
            .map(|(prefix, space)| (prefix.to_string(), space.clone()))
            .unzip();
        let clusters = Self::of_coordinates(
            Subjects::Traces(points.traces.clone()),
            Coordinates::of_points(&points, scaling),
            method,
            span,
        )?;
        Ok(Self {
            points: Some(points),
            spaces,
            prefixes,
            ..clusters
        })
    }

    pub fn of_table(table: &Table, method: &Method, scaling: Scaling, span: Span) -> Result<Self> {
        let coordinates = Coordinates::of_table(table, scaling)
            .map_err(|problem| Diagnostic::error(span, problem))?;
        let subjects = match table.column("trace") {
            Some(Column::Texts(names)) => Subjects::Named {
                names: names.clone(),
                classes: None,
            },
            Some(Column::Numbers(names)) => Subjects::Named {
                names: names.iter().map(f64::to_string).collect(),
                classes: None,
            },
            _ => Subjects::Rows,
        };
        Self::of_coordinates(subjects, coordinates, method, span)
    }

    /// Groups traces by the shape of some terms, with no template.
    pub fn by_warping(
        context: Context,
        traces: &Traces,
        terms: &[Expr],
        method: &Dtw,
        span: Span,
    ) -> Result<Self> {
        let compared = terms.to_vec();
        let (terms, batch) = context.terms(traces, terms)?;
        let series = batch.each(|_, samples| {
            let columns: Vec<Vec<f64>> = terms
                .iter()
                .map(|term| term.stream(samples, &[]).collect())
                .collect();
            let rows = 0..samples.ticks.len();
            let known: Vec<usize> = rows
                .filter(|row| columns.iter().all(|column| !column[*row].is_nan()))
                .collect();
            Array2::from_shape_fn((known.len(), columns.len()), |(row, column)| {
                columns[column][known[row]]
            })
        });
        let series: Vec<Array2<f64>> = series.collect();
        if let Some(trace) = series
            .iter()
            .position(|series| series.iter().any(|value| value.is_infinite()))
        {
            return Err(Diagnostic::error(
                span,
                format!(
                    "trace `{}` has an infinite value, so it has no distance to the others",
                    traces.name(trace)
                ),
            ));
        }
        if let Some(trace) = series.iter().position(|series| series.is_empty()) {
            let name = traces.name(trace);
            let message = format!("these signals are never all known in trace `{name}`");
            return Err(Diagnostic::error(span, message));
        }
        let partition =
            cluster::partition_series(&series, method).map_err(|refusal| refusal.at(span))?;
        Ok(Self {
            compared,
            ..Self::new(Subjects::Traces(traces.clone()), grouped(&partition.labels))
        })
    }

    /// These clusters with one of them divided. All are numbered and described anew.
    pub fn split(
        &self,
        context: Context,
        cluster: usize,
        method: &Method,
        span: Span,
    ) -> Result<Self> {
        let coordinates = self
            .coordinates
            .as_ref()
            .filter(|_| self.points.is_some() || self.spaces.is_empty());
        let coordinates = coordinates.ok_or_else(|| self.lacks_points(span))?;
        let mut groups = self.groups.clone();
        let (parts, trials) = coordinates
            .partition(groups.remove(cluster), method)
            .map_err(|refusal| refusal.at(span))?;
        let groups = Self::new(Subjects::Rows, [groups, parts].concat()).groups;
        Self {
            groups,
            trials,
            ..self.clone()
        }
        .described(context, span)
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub(super) fn labels(&self) -> Vec<usize> {
        labels(&self.groups)
    }

    pub fn members(&self, cluster: usize, span: Span) -> Result<Traces> {
        match &self.subjects {
            Subjects::Traces(traces) => Ok(traces.subset(self.groups[cluster].iter().copied())),
            _ => Err(Diagnostic::error(
                span,
                "these clusters come from a file or a table, so they have no traces",
            )
            .hint("`labels` names their members")),
        }
    }

    pub(super) fn lacks_points(&self, span: Span) -> Diagnostic {
        Diagnostic::error(
            span,
            "this needs clusters that this script made from a projection",
        )
        .hint("those from `open`, `learn`, `dtw` or a plain table have no projected traces")
    }

    pub(super) fn projected(&self, span: Span) -> Result<&Points> {
        self.points
            .as_deref()
            .ok_or_else(|| self.lacks_points(span))
    }

    /// A cluster's box in each template.
    pub(super) fn boxes(&self, points: &Points, cluster: usize) -> Vec<Hyperbox> {
        let around = |(index, each): (usize, &Projection)| {
            Hyperbox::around(
                index,
                &each.space,
                self.groups[cluster]
                    .par_iter()
                    .map(|trace| each.point(*trace)),
            )
        };
        points.projections.iter().enumerate().map(around).collect()
    }

    /// A cluster's formula and its text.
    pub fn formula(&self, cluster: usize, shape: Shape, span: Span) -> Result<(Expr, String)> {
        let description = self.description(cluster, shape, span)?;
        Ok((
            description.formula(&self.spaces),
            description.text(&self.spaces),
        ))
    }

    /// The clusters whose formula each trace satisfies.
    pub(super) fn claims(
        &self,
        context: Context,
        traces: &Traces,
        shape: Shape,
        span: Span,
    ) -> Result<Vec<Vec<usize>>> {
        let mut claims = vec![Vec::new(); traces.len()];
        for cluster in 0..self.len() {
            let accepted = context.verdicts(traces, &self.formula(cluster, shape, span)?.0)?;
            claims
                .iter_mut()
                .zip(accepted)
                .filter(|(_, accepted)| *accepted)
                .for_each(|(claims, _)| claims.push(cluster));
        }
        Ok(claims)
    }

    pub fn classify(
        &self,
        context: Context,
        traces: &Traces,
        shape: Shape,
        span: Span,
    ) -> Result<Table> {
        let claims = self.claims(context, traces, shape, span)?;
        let only = |claims: &Vec<usize>| {
            if let [cluster] = claims[..] {
                Some(cluster)
            } else {
                None
            }
        };
        let cluster = Column::Numbers(
            claims
                .iter()
                .map(|claims| only(claims).map_or(f64::NAN, |cluster| cluster as f64))
                .collect(),
        );
        let classes = self.learned.as_ref().map(|(classes, _)| {
            (
                "class".to_string(),
                Column::texts(
                    claims
                        .iter()
                        .map(|claims| only(claims).map_or("", |cluster| &classes[cluster])),
                ),
            )
        });
        Ok(traces
            .table()
            .with("cluster", cluster)
            .with("clusters", Column::Lists(claims))
            .with_all(classes)
            .with_all(traces.labels()))
    }
}
