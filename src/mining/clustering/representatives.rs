//! `representatives`: each cluster's most typical member, and those on its edges.

use ndarray::Axis;

use super::clusters::{Clusters, not_projected};
use super::coordinates::Coordinates;
use crate::base::diagnostic::{Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::logic::Term;

pub struct Representatives {
    /// `None` for clusters from a file or a table.
    pub traces: Option<Traces>,
    /// The signals that the clusters were found by.
    pub signals: Vec<Term>,
    /// For each cluster, its typical member and then its extremes.
    pub members: Vec<Vec<usize>>,
    /// These three have a row for each of `members`, end to end.
    roles: Vec<String>,
    names: Vec<String>,
    coordinates: Coordinates,
}

pub struct Representative {
    /// `typical`, or the end of a column, as in `least height`.
    role: String,
    pub member: usize,
}

impl Clusters {
    pub fn representatives(&self, span: Span) -> Result<Representatives> {
        let Some(coordinates) = &self.coordinates else {
            return Err(not_projected(span));
        };

        let mut members = Vec::new();
        let mut roles = Vec::new();
        for group in &self.groups {
            let mut chosen = vec![typical(coordinates, group)];
            chosen.extend(extremes(coordinates, group));
            members.push(Vec::from_iter(chosen.iter().map(|each| each.member)));
            roles.extend(chosen.into_iter().map(|each| each.role));
        }

        let rows = members.concat();
        Ok(Representatives {
            traces: self.traces().cloned(),
            signals: self.signals(),
            members,
            roles,
            names: rows.iter().map(|&row| self.subjects.name(row)).collect(),
            coordinates: coordinates.select(&rows),
        })
    }
}

impl Representatives {
    pub fn table(&self) -> Table {
        let members = self.members.iter().enumerate();
        let clusters = members.flat_map(|(cluster, members)| vec![cluster; members.len()]);

        let Coordinates { names, values, .. } = &self.coordinates;
        let columns = values.columns().into_iter();
        let columns = columns.map(|column| Column::Numbers(column.to_vec()));

        Table::default()
            .with("cluster", Column::counts(clusters))
            .with("role", Column::texts(&self.roles))
            .with("trace", Column::texts(&self.names))
            .with_all(names.iter().cloned().zip(columns))
    }
}

/// The member nearest to a group's mean, on scaled columns.
fn typical(coordinates: &Coordinates, group: &[usize]) -> Representative {
    // A cluster lies within one pattern of `never`, so any member shows its columns.
    let scaled = coordinates.scaled(group, &coordinates.pattern(group[0]));
    let mean = scaled.sum_axis(Axis(0)) / group.len() as f64;
    let distances = (scaled - mean).pow2().sum_axis(Axis(1));

    let nearest = (0..group.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    Representative {
        role: "typical".into(),
        member: group[nearest.unwrap_or(0)],
    }
}

/// The first member with the least and with the greatest value of each column.
pub fn extremes(coordinates: &Coordinates, group: &[usize]) -> Vec<Representative> {
    let mut extremes = Vec::new();
    for column in coordinates.pattern(group[0]) {
        let values = coordinates.values.column(column);
        let mut least = group[0];
        let mut greatest = group[0];
        for &member in group {
            if values[member] < values[least] {
                least = member;
            }
            if values[member] > values[greatest] {
                greatest = member;
            }
        }

        for (end, member) in [("least", least), ("greatest", greatest)] {
            extremes.push(Representative {
                role: format!("{end} {}", coordinates.names[column]),
                member,
            });
        }
    }
    extremes
}
