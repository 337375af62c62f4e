//! The tables that show clusters from each side.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Axis;
use rayon::prelude::*;
use serde_json::json;

use super::clusters::{Clusters, Shape};
use super::naming::acceptances;
use super::points::with_grids;
use super::subjects::Subjects;
use super::{Coordinates, Points};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, Span, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Context;
use crate::logic::{Expr, Op, Polarity};
use crate::mining::cluster::Contingency;
use crate::mining::describe::{Hyperbox, Scores};

fn with_scores(table: Table, texts: Vec<String>, scores: &[Scores]) -> Table {
    let shares = |share: fn(&Scores) -> f64| Column::Shares(scores.iter().map(share).collect());
    let columns = [
        ("formula", Column::Texts(texts)),
        ("precision", shares(|s| s.precision)),
        ("recall", shares(|s| s.recall)),
    ];
    table.with_all(columns.map(|(name, column)| {
        (
            name.into(),
            if scores.is_empty() {
                Column::Absent
            } else {
                column
            },
        )
    }))
}

/// The traces behind a table of representatives.
pub struct Representatives {
    pub traces: Option<Traces>,
    pub signals: Vec<Expr>,
    /// For each cluster, its typical member and then its extremes.
    pub members: Vec<Vec<usize>>,
}

impl Clusters {
    pub fn traces(&self) -> Option<&Traces> {
        if let Subjects::Traces(traces) = &self.subjects {
            Some(traces)
        } else {
            None
        }
    }

    pub fn member_noun(&self) -> &'static str {
        if let Subjects::Rows = self.subjects {
            "row"
        } else {
            "trace"
        }
    }

    /// The signals that the clusters were found by.
    pub fn signals(&self) -> Vec<Expr> {
        let read = self
            .spaces
            .iter()
            .map(|space| &space.template.body)
            .chain(&self.compared);
        let all = Expr::new(Op::And, read.cloned().collect(), Span::default());
        all.find(|part| matches!(part.op(), Op::Signal(_)))
            .into_iter()
            .cloned()
            .collect()
    }

    pub fn table(&self) -> Table {
        let mut table = Table::default()
            .with("cluster", Column::counts(0..self.len()))
            .with("size", Column::counts(self.groups.iter().map(Vec::len)));
        let scores: Vec<Scores> = self.formulas.iter().map(|named| named.scores).collect();
        table = with_scores(
            table,
            self.formulas
                .iter()
                .map(|named| named.description.text(&self.spaces))
                .collect(),
            &scores,
        );
        if let Some((classes, held_out)) = &self.learned {
            table = table
                .with(
                    "accuracy",
                    Column::Shares(scores.iter().map(|scores| scores.accuracy).collect()),
                )
                .with("class", Column::texts(classes));
            table.notes.push(format!(
                "measured on {} held out from the fit",
                counted(*held_out, "trace")
            ));
            table.extras.insert("held_out".into(), json!(held_out));
        }
        if let Some(Coordinates { names, values, .. }) = &self.coordinates {
            let range = |column: usize, group: &[usize]| {
                let values = group
                    .par_iter()
                    .map(|member| [values[(*member, column)]; 2]);
                let [low, high] =
                    values.reduce(|| [f64::NAN; 2], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
                if low.is_nan() {
                    "never".into()
                } else {
                    format!("[{}, {}]", shortest(low), shortest(high))
                }
            };
            let ranges = |(column, name): (usize, &String)| {
                (
                    name.clone(),
                    Column::texts(self.groups.iter().map(|group| range(column, group))),
                )
            };
            table = table.with_all(names.iter().enumerate().map(ranges));
        }
        table = with_grids(
            table,
            self.prefixes.iter().map(String::as_str).zip(&self.spaces),
        );
        for trial in &self.trials {
            let best = trial
                .scores
                .iter()
                .min_by(|a, b| a.bic.total_cmp(&b.bic))
                .map_or(1, |score| score.k);
            let scores: Vec<String> = trial
                .scores
                .iter()
                .map(|score| format!("{}: {:.0}", score.k, score.bic))
                .collect();
            table.notes.push(format!(
                "k = {best} has the least BIC on {} ({})",
                counted(trial.traces, "trace"),
                scores.join(", ")
            ));
            table.extras.insert("trials".into(), json!(self.trials));
        }
        if self.ambiguous > 0 {
            table.notes.push(format!(
                "more than one formula holds for {}; see `overlaps`",
                counted(self.ambiguous, "trace")
            ));
        }
        table
    }

    pub fn label_table(&self) -> Table {
        let labels = self.labels();
        let classes: Option<Vec<&str>> = (0..labels.len())
            .map(|index| self.subjects.class(index))
            .collect();
        let table = Table::default().with(
            "trace",
            Column::texts((0..labels.len()).map(|index| self.subjects.name(index))),
        );
        table
            .with("cluster", Column::counts(labels))
            .with_all(classes.map(|classes| ("label".into(), Column::texts(classes))))
    }

    /// The first member with the least and with the greatest value of each column.
    pub(super) fn extremes(&self, cluster: usize) -> Vec<(String, usize)> {
        let (Some(coordinates), group) = (&self.coordinates, &self.groups[cluster]) else {
            return Vec::new();
        };
        let ends = coordinates
            .present(group[0])
            .into_iter()
            .flat_map(|column| {
                [("least", 1.0), ("greatest", -1.0)].map(|(word, sign)| {
                    let value = |member: &&usize| sign * coordinates.values[(**member, column)];
                    let member = group
                        .par_iter()
                        .min_by(|a, b| value(a).total_cmp(&value(b)));
                    (
                        format!("{word} {}", coordinates.names[column]),
                        member.copied().unwrap_or(group[0]),
                    )
                })
            });
        ends.collect()
    }

    /// The most typical member of each cluster is the nearest to its mean, on scaled columns.
    pub fn representatives(&self, span: Span) -> Result<Table> {
        let coordinates = self
            .coordinates
            .as_ref()
            .ok_or_else(|| self.lacks_points(span))?;
        let mut rows: Vec<(usize, String, usize)> = Vec::new();
        for (cluster, group) in self.groups.iter().enumerate() {
            let scaled = coordinates.scaled(group, &coordinates.present(group[0]));
            let mean = scaled.sum_axis(Axis(0)) / group.len() as f64;
            let distances = (scaled - mean).pow2().sum_axis(Axis(1));
            let typical = (0..group.len())
                .min_by(|a, b| distances[*a].total_cmp(&distances[*b]))
                .unwrap_or(0);
            rows.push((cluster, "typical".into(), group[typical]));
            rows.extend(
                self.extremes(cluster)
                    .into_iter()
                    .map(|(role, member)| (cluster, role, member)),
            );
        }
        let values = |(column, name): (usize, &String)| {
            (
                name.clone(),
                Column::Numbers(
                    rows.iter()
                        .map(|row| coordinates.values[(row.2, column)])
                        .collect(),
                ),
            )
        };
        let members = rows
            .chunk_by(|a, b| a.0 == b.0)
            .map(|own| own.iter().map(|row| row.2).collect());
        let origin = Representatives {
            traces: self.traces().cloned(),
            signals: self.signals(),
            members: members.collect(),
        };
        Ok(Table {
            origin: Some(Arc::new(origin)),
            ..Table::default()
        }
        .with("cluster", Column::counts(rows.iter().map(|row| row.0)))
        .with("role", Column::texts(rows.iter().map(|row| &row.1)))
        .with(
            "trace",
            Column::texts(rows.iter().map(|row| self.subjects.name(row.2))),
        )
        .with_all(coordinates.names.iter().enumerate().map(values)))
    }

    /// The clusters whose box each trace's point is in.
    fn is_in_box<'p>(&self, points: &'p Points) -> impl Fn(usize, usize) -> bool + use<'p> {
        let boxes: Vec<Vec<Hyperbox>> = (0..self.len())
            .map(|cluster| self.boxes(points, cluster))
            .collect();
        move |trace: usize, cluster: usize| {
            boxes[cluster]
                .iter()
                .zip(&points.projections)
                .all(|(hyperbox, each)| hyperbox.contains(each.point(trace)))
        }
    }

    fn box_claims(&self, points: &Points) -> Vec<Vec<usize>> {
        let inside = self.is_in_box(points);
        (0..points.traces.len())
            .map(|trace| {
                (0..self.len())
                    .filter(|cluster| inside(trace, *cluster))
                    .collect()
            })
            .collect()
    }

    fn box_text(&self, points: &Points, cluster: usize) -> String {
        let mut texts = Vec::new();
        for (hyperbox, projection) in self.boxes(points, cluster).iter().zip(&points.projections) {
            if hyperbox.is_never() {
                texts.push(format!("{}status is never", projection.prefix));
                continue;
            }
            for (axis, (least, greatest)) in projection.space.axes.iter().zip(&hyperbox.sides) {
                let [strong, weak] =
                    [least.saturating_sub(1), *greatest].map(|rank| shortest(axis.value(rank)));
                let range = match axis.polarity {
                    Polarity::Positive => {
                        format!("{}{strong}, {weak}]", if *least > 0 { '(' } else { '[' })
                    }
                    Polarity::Negative => {
                        format!("[{weak}, {strong}{}", if *least > 0 { ')' } else { ']' })
                    }
                };
                texts.push(format!("{}{} in {range}", projection.prefix, axis.name));
            }
        }
        texts.join(", ")
    }

    /// Every description of every cluster, each measured.
    pub fn descriptions(&self, context: Context, span: Span) -> Result<Table> {
        let (points, labels) = (self.projected(span)?, self.labels());
        let measure = |claims: &[Vec<usize>], cluster: usize| {
            Scores::measure(
                claims
                    .iter()
                    .zip(&labels)
                    .map(|(claims, label)| (claims.contains(&cluster), *label == cluster)),
            )
        };
        let mut rows: Vec<(usize, &str, String, Scores)> = Vec::new();
        for (shape, name) in Shape::ALL.into_iter().zip(Shape::NAMES) {
            let claims = self.claims(context, &points.traces, shape, span)?;
            for cluster in 0..self.len() {
                rows.push((
                    cluster,
                    name,
                    self.formula(cluster, shape, span)?.1,
                    measure(&claims, cluster),
                ));
            }
        }
        let claims = self.box_claims(points);
        rows.extend((0..self.len()).map(|cluster| {
            (
                cluster,
                "box",
                self.box_text(points, cluster),
                measure(&claims, cluster),
            )
        }));
        rows.sort_by_key(|row| row.0);
        let table = Table::default()
            .with("cluster", Column::counts(rows.iter().map(|row| row.0)))
            .with("description", Column::texts(rows.iter().map(|row| row.1)));
        let (texts, scores): (Vec<String>, Vec<Scores>) =
            rows.into_iter().map(|row| (row.2, row.3)).unzip();
        Ok(with_scores(table, texts, &scores).with(
            "f1",
            Column::Shares(scores.iter().map(|scores| scores.f1()).collect()),
        ))
    }

    /// The pairs of clusters that claim the same traces, by their boxes or by their formulas.
    pub fn overlaps(&self, context: Context, span: Span) -> Result<Table> {
        let points = self.projected(span)?;
        let mut pairs: BTreeMap<(usize, usize), [usize; 2]> = BTreeMap::new();
        let mut count = |kind: usize, clusters: &[usize]| {
            for (index, second) in clusters.iter().enumerate() {
                clusters[..index]
                    .iter()
                    .for_each(|first| pairs.entry((*first, *second)).or_default()[kind] += 1);
            }
        };
        let fitted = (0..self.len()).map(|cluster| self.description(cluster, Shape::Fitted, span));
        let fitted: Vec<_> = fitted.collect::<Result<_>>()?;
        let accepted: Vec<Vec<bool>> =
            acceptances(context, points, &fitted).collect::<Result<_>>()?;
        let (inside, mut claims) = (self.is_in_box(points), Vec::new());
        let satisfies = |trace: usize, cluster: usize| accepted[cluster][trace];
        for trace in 0..points.traces.len() {
            let tests: [&dyn Fn(&usize) -> bool; 2] =
                [&|cluster| inside(trace, *cluster), &|cluster| {
                    satisfies(trace, *cluster)
                }];
            for (kind, test) in tests.into_iter().enumerate() {
                claims.clear();
                claims.extend((0..self.len()).filter(test));
                count(kind, &claims);
            }
        }
        Ok(Table::default()
            .with("first", Column::counts(pairs.keys().map(|pair| pair.0)))
            .with("second", Column::counts(pairs.keys().map(|pair| pair.1)))
            .with(
                "boxes",
                Column::counts(pairs.values().map(|counts| counts[0])),
            )
            .with(
                "formulas",
                Column::counts(pairs.values().map(|counts| counts[1])),
            ))
    }

    fn against_classes(&self, span: Span) -> Result<(Vec<String>, Contingency)> {
        let labels = self.labels();
        let (names, classes) = self.subjects.classes(labels.len(), span)?;
        Ok((names, Contingency::new(&labels, &classes)))
    }

    pub fn contingency(&self, span: Span) -> Result<Table> {
        let (names, contingency) = self.against_classes(span)?;
        let counts = contingency
            .counts
            .columns()
            .into_iter()
            .map(|counts| Column::counts(counts.iter().copied()));
        Ok(Table::default()
            .with("cluster", Column::counts(0..self.len()))
            .with_all(names.into_iter().zip(counts)))
    }

    pub fn agreement(&self, span: Span) -> Result<Table> {
        let (_, contingency) = self.against_classes(span)?;
        Ok(Table::default()
            .with("purity", Column::Shares(vec![contingency.purity()]))
            .with(
                "adjusted_rand_index",
                Column::Shares(vec![contingency.adjusted_rand_index()]),
            ))
    }
}
