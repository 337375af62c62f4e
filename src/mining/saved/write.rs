//! Clusters to the text of a file.

use super::format::{
    FORMAT, File, SavedCluster, SavedColumn, SavedFormula, SavedInstance, SavedTemplate, SavedTrace,
};
use super::source::{formula_script, script};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::search::Space;
use crate::mining::clustering::{Clusters, Coordinates, ScoredFormula};

impl Clusters {
    pub fn to_json(&self, context: &Context) -> Result<Vec<u8>> {
        let file = File {
            templates: saved_templates(self),
            clusters: saved_clusters(self),
            columns: self.coordinates.iter().flat_map(saved_columns).collect(),
            traces: saved_traces(context, self)?,
            ambiguous: self.ambiguous,
            trials: self.trials.clone(),
            held_out: self.learned.as_ref().map(|learned| learned.held_out),
            held_out_accuracy: self.learned.as_ref().and_then(|learned| learned.accuracy),
            time_unit: self.timescale,
        };
        FORMAT
            .write(&file)
            .map_err(|error| Diagnostic::unplaced(format!("cannot save the clusters: {error}")))
    }
}

fn saved_templates(clusters: &Clusters) -> Vec<SavedTemplate> {
    let spaces = clusters.spaces.iter().zip(&clusters.prefixes);
    spaces
        .map(|(space, prefix)| SavedTemplate {
            name: space.template.name.clone(),
            arguments: space.template.bound.clone(),
            prefix: prefix.clone(),
            source: script(space),
            clipped: space.is_clipped,
        })
        .collect()
}

fn saved_clusters(clusters: &Clusters) -> Vec<SavedCluster> {
    let mut saved = Vec::new();
    for cluster in 0..clusters.len() {
        let formula = clusters.formulas.get(cluster);
        saved.push(SavedCluster {
            class: clusters.class_name(cluster).map(String::from),
            formula: formula.map(|formula| saved_formula(formula, &clusters.spaces)),
        });
    }
    saved
}

fn saved_formula(formula: &ScoredFormula, spaces: &[Space]) -> SavedFormula {
    let description = formula.description.as_ref();
    let instances = description.iter().flat_map(|it| &it.instances);
    let instances = instances.map(|instance| SavedInstance {
        template: instance.space,
        values: spaces[instance.space].values(&instance.point),
        negated: instance.negated,
        whole: instance.is_whole,
    });
    SavedFormula {
        text: Some(formula.text.clone()),
        sentence: formula.sentence.clone(),
        source: description
            .is_none()
            .then(|| formula_script(&formula.formula)),
        disjunctive: description.is_some_and(|it| it.disjunctive),
        instances: instances.collect(),
        scores: formula.scores,
    }
}

fn saved_columns(coordinates: &Coordinates) -> impl Iterator<Item = SavedColumn> {
    (0..coordinates.names.len()).map(|column| SavedColumn {
        name: coordinates.names[column].clone(),
        step: coordinates.steps[column],
        offset: coordinates.scales[column].offset,
        scale: coordinates.scales[column].scale,
    })
}

fn saved_traces(context: &Context, clusters: &Clusters) -> Result<Vec<SavedTrace>> {
    let labels = clusters.labels();
    let names = clusters.subjects.names(context, labels.len())?;

    let mut traces = Vec::with_capacity(labels.len());
    for (row, name) in names.into_iter().enumerate() {
        // JSON has no NaN, so `never` is written as null.
        let values = clusters
            .coordinates
            .iter()
            .flat_map(|it| it.values.row(row));
        let point = values.map(|&value| (!value.is_nan()).then_some(value));

        traces.push(SavedTrace {
            name,
            cluster: labels[row],
            label: clusters.subjects.class(row).map(String::from),
            point: point.collect(),
        });
    }
    Ok(traces)
}
