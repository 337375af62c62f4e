//! Clusters as a table with a row for each cluster, and as one with a row for each member.

use ndarray::ArrayView1;
use rayon::prelude::*;
use serde_json::json;

use super::clusters::{Clusters, Learned};
use super::coordinates::BicTrial;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, counted};
use crate::base::table::{Column, Table};
use crate::engine::search::Space;
use crate::mining::clusterers::Bounds;
use crate::mining::naming::Scores;
use crate::mining::projection::with_grids;

impl Clusters {
    pub fn table(&self) -> Table {
        let mut table = Table::default()
            .with("cluster", Column::counts(0..self.len()))
            .with("size", Column::counts(self.groups.iter().map(Vec::len)));

        let texts = self.formulas.iter().map(|formula| formula.text.clone());
        let scores = self.reported_scores();
        table = with_formulas(table, texts.collect(), &scores);

        if let Some(learned) = &self.learned {
            table = with_classes(table, learned, &scores);
        }
        table = table.with_all(self.range_columns());

        let sentences = self.formulas.iter().flat_map(|formula| &formula.sentence);
        if sentences.clone().next().is_some() {
            table = table.with("sentence", Column::texts(sentences));
        }
        table
            .notes
            .extend(self.spaces.iter().filter_map(threshold_note));

        let prefixes = self.prefixes.iter().map(String::as_str);
        table = with_grids(table, prefixes.zip(&self.spaces));

        if !self.trials.is_empty() {
            table.notes.extend(self.trials.iter().map(trial_note));
            table.extras.insert("trials".into(), json!(self.trials));
        }
        if self.ambiguous > 0 {
            let traces = counted(self.ambiguous, "trace");
            let note = format!("more than one formula holds for {traces}; see `overlaps`");
            table.notes.push(note);
        }
        table
    }

    /// Scores on the very traces that `learn` fitted would flatter it, so those are not shown.
    fn reported_scores(&self) -> Vec<Scores> {
        match &self.learned {
            Some(learned) if learned.held_out == 0 => Vec::new(),
            _ => self.formulas.iter().map(|formula| formula.scores).collect(),
        }
    }

    /// For each coordinate, the values that each cluster spans.
    fn range_columns(&self) -> Vec<(String, Column)> {
        let Some(coordinates) = &self.coordinates else {
            return Vec::new();
        };

        let mut columns = Vec::new();
        for (name, values) in coordinates.names.iter().zip(coordinates.values.columns()) {
            let ranges = self.groups.par_iter().map(|it| range_text(values, it));
            columns.push((name.clone(), Column::texts(ranges.collect::<Vec<_>>())));
        }
        columns
    }

    /// The `cluster` of each trace, and its known `label` if every trace has one.
    pub fn label_table(&self, context: &Context) -> Result<Table> {
        let labels = self.labels();
        let count = labels.len();
        let table = Table::default()
            .with("trace", Column::texts(self.subjects.names(context, count)?))
            .with("cluster", Column::counts(labels));

        let classes: Option<Vec<&str>> = (0..count).map(|row| self.subjects.class(row)).collect();
        Ok(match classes {
            Some(classes) => table.with("label", Column::texts(classes)),
            None => table,
        })
    }
}

/// Adds each formula's text, precision and recall.
pub fn with_formulas(table: Table, texts: Vec<String>, scores: &[Scores]) -> Table {
    // A program may rely on these columns, so clusters with no formulas have them too.
    let formulas = match texts.is_empty() {
        true => Column::Absent,
        false => Column::texts(texts),
    };
    table
        .with("formula", formulas)
        .with("precision", shares(scores, |scores| scores.precision))
        .with("recall", shares(scores, |scores| scores.recall))
}

pub fn shares(scores: &[Scores], share: fn(Scores) -> f64) -> Column {
    if scores.is_empty() {
        return Column::Absent;
    }
    Column::Shares(scores.iter().copied().map(share).collect())
}

fn with_classes(table: Table, learned: &Learned, scores: &[Scores]) -> Table {
    let mut table = table
        .with("accuracy", shares(scores, |scores| scores.accuracy))
        .with("class", Column::texts(&learned.classes));

    table.notes.push(held_out_note(learned));
    table
        .extras
        .insert("held_out".into(), json!(learned.held_out));
    if let Some(accuracy) = learned.accuracy {
        table
            .extras
            .insert("held_out_accuracy".into(), json!(accuracy));
    }
    table
}

fn held_out_note(learned: &Learned) -> String {
    let traces = counted(learned.held_out, "trace");
    match learned.accuracy {
        _ if learned.held_out == 0 => "there are no scores, since no trace was held out".into(),
        Some(accuracy) => {
            let right = (accuracy * learned.held_out as f64).round();
            format!(
                "measured on {traces} held out from a first fit, which predicted {right} rightly"
            )
        }
        None => format!("measured on {traces} held out from the fit"),
    }
}

/// Says what the column of a template with no name measures.
fn threshold_note(space: &Space) -> Option<String> {
    let axis = space
        .axes
        .first()
        .filter(|_| space.template.name.is_empty())?;
    let template = space.partial_call();
    Some(format!("{} is the tightest value in {template}", axis.name))
}

fn range_text(values: ArrayView1<f64>, group: &[usize]) -> String {
    let values = group.iter().map(|&member| values[member]);
    let bounds = values.fold(Bounds::EMPTY, Bounds::including);

    if bounds.is_empty() {
        "never".into()
    } else {
        format!("[{}, {}]", shortest(bounds.low), shortest(bounds.high))
    }
}

fn trial_note(trial: &BicTrial) -> String {
    let best = trial.scores.iter().min_by(|a, b| a.bic.total_cmp(&b.bic));
    let k = best.map_or(1, |score| score.k);
    let traces = counted(trial.traces, "trace");

    let scores: Vec<String> = trial
        .scores
        .iter()
        .map(|score| format!("{}: {:.0}", score.k, score.bic))
        .collect();
    let scores = scores.join(", ");
    format!("k = {k} has the least BIC on {traces} ({scores})")
}
