//! The text of a file to clusters. Nothing in it is trusted: `None` means that its parts disagree.

use ndarray::Array2;

use super::format::{FORMAT, File, SavedFormula, SavedInstance, SavedTemplate};
use super::version1;
use crate::base::stored::Stored;
use crate::engine::search::{Axis, Space};
use crate::logic::{Formula, Grid, Template};
use crate::mining::clusterers::{ColumnScale, groups_of};
use crate::mining::clustering::{Clusters, Coordinates, Learned, ScoredFormula, Subjects};
use crate::mining::naming::{Description, Instance};

/// No fit gives so many, and more would nest the formula too deeply.
const MAX_INSTANCES: usize = 1000;

impl Clusters {
    /// Fails with what is wrong with the file.
    ///
    /// `define` checks a template's source and gives the template, since this layer has no parser.
    pub fn from_json(
        text: &str,
        mut define: impl FnMut(&str) -> Result<Template, String>,
    ) -> Result<Self, String> {
        let stored: Stored<File> = FORMAT.read(text)?;
        let mut file = stored.contents;

        let mut templates = Vec::new();
        for saved in &mut file.templates {
            let mut template = define(&saved.source)
                .map_err(|error| format!("a template in it is damaged: {error}"))?;
            if stored.version == 1 {
                saved.clipped = true;
                template = template.with_body(version1::migrated(template.body()));
            }
            templates.push(template);
        }

        let mut plain = Vec::new();
        for saved in file.clusters.iter().flat_map(|cluster| &cluster.formula) {
            let template = saved.source.as_deref().map(&mut define).transpose();
            plain.push(template.map_err(|error| format!("a formula in it is damaged: {error}"))?);
        }

        clusters(file, templates, plain)
            .ok_or_else(|| "it is damaged: its clusters, traces and templates do not agree".into())
    }
}

/// `plain` has what the `source` of each formula defines, if it has one.
fn clusters(
    file: File,
    templates: Vec<Template>,
    plain: Vec<Option<Template>>,
) -> Option<Clusters> {
    let mut spaces = Vec::new();
    for (saved, template) in file.templates.iter().zip(templates) {
        spaces.push(space(saved, template)?);
    }

    // Every cluster has a formula, or none has, and likewise a sentence.
    let mut formulas = Vec::new();
    let saved_formulas = file.clusters.iter().flat_map(|cluster| &cluster.formula);
    for (saved, plain) in saved_formulas.zip(plain) {
        formulas.push(formula(saved, plain, &spaces)?);
    }
    let sentences = formulas.iter().flat_map(|it| &it.sentence).count();
    let allowed = [0, file.clusters.len()];
    if !allowed.contains(&formulas.len()) || !allowed.contains(&sentences) {
        return None;
    }

    let columns = file.columns.len();
    if file.traces.iter().any(|trace| trace.point.len() != columns) {
        return None;
    }

    Some(Clusters {
        subjects: subjects(&file),
        groups: groups(&file)?,
        coordinates: (columns > 0).then(|| coordinates(&file)),
        points: None,
        compared: Vec::new(),
        spaces,
        formulas,
        learned: learned(&file),
        timescale: file.time_unit,
        ambiguous: file.ambiguous,
        trials: file.trials,
        prefixes: file.templates.into_iter().map(|it| it.prefix).collect(),
    })
}

fn space(saved: &SavedTemplate, mut template: Template) -> Option<Space> {
    let mut axes = Vec::new();
    for (parameter, polarity) in template.parameters.iter().zip(template.polarities()) {
        // There are no traces to take a range from, so each must be written out.
        let (low, high) = parameter.range.ends?;
        axes.push(Axis {
            name: parameter.name.clone(),
            grid: Grid::new(low, high, parameter.range.step?).ok()?,
            polarity: polarity?,
        });
    }

    // The source calls every template `saved`, but its formulas print as the user's calls.
    template.name.clone_from(&saved.name);
    template.bound.clone_from(&saved.arguments);
    Some(Space {
        template,
        axes,
        is_clipped: saved.clipped,
    })
}

fn formula(
    saved: &SavedFormula,
    plain: Option<Template>,
    spaces: &[Space],
) -> Option<ScoredFormula> {
    let mut scored = match plain {
        Some(template) => ScoredFormula::plain(closed_body(&template)?, saved.scores),
        None => ScoredFormula::described(description(saved, spaces)?, spaces, saved.scores),
    };

    // The source writes derived signals out, where the saved words call them by their names.
    scored.text = saved.text.clone().unwrap_or(scored.text);
    scored.sentence.clone_from(&saved.sentence);
    Some(scored)
}

fn closed_body(template: &Template) -> Option<Formula> {
    template
        .parameters
        .is_empty()
        .then(|| template.body().clone())
}

fn description(saved: &SavedFormula, spaces: &[Space]) -> Option<Description> {
    if saved.instances.len() > MAX_INSTANCES {
        return None;
    }

    let instances = saved.instances.iter().map(|saved| instance(saved, spaces));
    Some(Description {
        instances: instances.collect::<Option<_>>()?,
        disjunctive: saved.disjunctive,
    })
}

fn instance(saved: &SavedInstance, spaces: &[Space]) -> Option<Instance> {
    let axes = &spaces.get(saved.template)?.axes;
    if axes.len() != saved.values.len() {
        return None;
    }

    // A value that is off its grid has no rank.
    let values = axes.iter().zip(&saved.values);
    let ranks = values.map(|(axis, &value)| axis.rank_of(value));
    Some(Instance {
        space: saved.template,
        point: ranks.collect::<Option<_>>()?,
        negated: saved.negated,
        is_whole: saved.whole,
    })
}

/// Every trace must be in one of the file's clusters, and every cluster must have a trace.
fn groups(file: &File) -> Option<Vec<Vec<usize>>> {
    // Checked first, since `groups_of` allocates by the greatest label.
    let labels: Vec<usize> = file.traces.iter().map(|trace| trace.cluster).collect();
    if labels.iter().any(|&label| label >= file.clusters.len()) {
        return None;
    }

    let groups = groups_of(&labels);
    let are_all_used = groups.len() == file.clusters.len() && !groups.iter().any(Vec::is_empty);
    are_all_used.then_some(groups)
}

fn subjects(file: &File) -> Subjects {
    let traces = file.traces.iter();
    Subjects::Named {
        names: traces.clone().map(|trace| trace.name.clone()).collect(),
        classes: traces.map(|trace| trace.label.clone()).collect(),
    }
}

fn coordinates(file: &File) -> Coordinates {
    let shape = (file.traces.len(), file.columns.len());
    let values = Array2::from_shape_fn(shape, |(row, column)| {
        file.traces[row].point[column].unwrap_or(f64::NAN)
    });

    let columns = file.columns.iter();
    let scales = columns.clone().map(|column| ColumnScale {
        offset: column.offset,
        scale: column.scale,
    });
    Coordinates {
        names: columns.clone().map(|column| column.name.clone()).collect(),
        values,
        steps: columns.map(|column| column.step).collect(),
        scales: scales.collect(),
    }
}

fn learned(file: &File) -> Option<Learned> {
    let classes = file.clusters.iter().map(|cluster| cluster.class.clone());
    Some(Learned {
        classes: classes.collect::<Option<_>>()?,
        held_out: file.held_out?,
        accuracy: file.held_out_accuracy,
    })
}
