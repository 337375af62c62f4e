//! The `.clusters` file. Its templates are stored as source text, which every release reads.
//!
//! `docs/formats.md` describes it. These types are the format: change them only with its version.

use std::collections::HashMap;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::clusters::{Clusters, Named};
use super::coordinates::{Coordinates, Trial, grouped};
use super::subjects::Subjects;
use super::version1;
use crate::base::stored::{Format, Stored};
use crate::engine::search::{Axis, Space};
use crate::logic::{Grid, Op, Signal, Template, spelled};
use crate::mining::cluster::Scaler;
use crate::mining::describe::{Description, Instance, Scores};

const FORMAT: Format = Format {
    name: "stlc-clusters",
    version: 2,
    noun: "a file of saved clusters",
};

#[derive(Serialize, Deserialize)]
struct File {
    templates: Vec<SavedTemplate>,
    clusters: Vec<SavedCluster>,
    columns: Vec<SavedColumn>,
    traces: Vec<SavedTrace>,
    ambiguous: usize,
    trials: Vec<Trial>,
    held_out: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct SavedTemplate {
    name: String,
    arguments: Vec<String>,
    prefix: String,
    /// A whole script: the signals, then the template with its polarities and grids.
    source: String,
    /// Whether its formulas call it inside `clipped`, which `source` then has too.
    #[serde(default)]
    clipped: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedCluster {
    class: Option<String>,
    formula: Option<SavedFormula>,
}

#[derive(Serialize, Deserialize)]
struct SavedFormula {
    disjunctive: bool,
    instances: Vec<SavedInstance>,
    #[serde(flatten)]
    scores: Scores,
}

#[derive(Serialize, Deserialize)]
struct SavedInstance {
    template: usize,
    values: Vec<f64>,
    negated: bool,
    #[serde(default)]
    whole: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedColumn {
    name: String,
    step: f64,
    offset: f64,
    scale: f64,
}

#[derive(Serialize, Deserialize)]
struct SavedTrace {
    name: String,
    cluster: usize,
    label: Option<String>,
    point: Vec<Option<f64>>,
}

/// A script that defines a space's template and needs nothing else.
fn source(space: &Space) -> String {
    let parameters: Vec<String> = space.axes.iter().map(|axis| axis.name.clone()).collect();
    let (mut script, mut names, mut declarations) = (String::new(), HashMap::new(), HashMap::new());
    let mut taken: Vec<String> = parameters.iter().cloned().chain(["inf".into()]).collect();
    for expr in space
        .template
        .body
        .find(|expr| matches!(expr.op(), Op::Signal(_)))
    {
        let Op::Signal(signal) = expr.op() else {
            continue;
        };
        // The words of one `text` signal share its declaration.
        let declared = Signal {
            word: signal.word.as_ref().map(|_| String::new()),
            ..Signal::clone(signal)
        };
        if let Some(name) = declarations.get(&declared) {
            names.insert(expr.op(), String::clone(name));
            continue;
        }
        let mut name = signal.name.clone();
        while taken.contains(&name) {
            name.push('_');
        }
        let column = signal.column_number.map_or_else(
            || format!("\"{}\"", signal.column_name.replace('"', "\"\"")),
            |number| number.to_string(),
        );
        script += &format!(
            "signal {}: {} from {column}\n",
            spelled(&name),
            match signal.word {
                Some(_) => "text",
                None if signal.boolean => "bool",
                None => "real",
            }
        );
        names.insert(expr.op(), spelled(&name));
        declarations.insert(declared, spelled(&name));
        taken.push(name);
    }
    let body = space.template.body.source(&|op| match op {
        Op::Parameter(index, _) => spelled(&parameters[*index]),
        _ => names.get(op).cloned().unwrap_or_default(),
    });
    let head: Vec<String> = space
        .axes
        .iter()
        .map(|axis| {
            format!(
                "{}{} in {}",
                axis.polarity.symbol(),
                spelled(&axis.name),
                axis.grid
            )
        })
        .collect();
    script + &format!("template saved({}) = {body}\n", head.join(", "))
}

fn space(saved: &SavedTemplate, template: Template) -> Option<Space> {
    let axis = |(parameter, polarity): (&crate::logic::Parameter, Option<_>)| {
        let ((low, high), step) = parameter.range.ends.zip(parameter.range.step)?;
        Some(Axis {
            name: parameter.name.clone(),
            grid: Grid::new(low, high, step).ok()?,
            polarity: polarity?,
        })
    };
    let axes = template
        .parameters
        .iter()
        .zip(template.polarities())
        .map(axis)
        .collect::<Option<_>>()?;
    Some(Space {
        template: Template {
            name: saved.name.clone(),
            bound: saved.arguments.clone(),
            ..template
        },
        axes,
        is_clipped: saved.clipped,
    })
}

fn formula(saved: &SavedFormula, spaces: &[Space]) -> Option<Named> {
    let instance = |saved: &SavedInstance| {
        let axes = &spaces
            .get(saved.template)
            .filter(|space| space.axes.len() == saved.values.len())?
            .axes;
        let point = axes
            .iter()
            .zip(&saved.values)
            .map(|(axis, value)| axis.rank_of(*value))
            .collect::<Option<_>>()?;
        Some(Instance {
            space: saved.template,
            point,
            negated: saved.negated,
            is_whole: saved.whole,
        })
    };
    let instances = saved
        .instances
        .iter()
        .map(instance)
        .collect::<Option<Vec<_>>>()
        .filter(|instances| instances.len() <= 1000)?;
    Some(Named {
        description: Description {
            instances,
            disjunctive: saved.disjunctive,
        },
        scores: saved.scores,
    })
}

impl Clusters {
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        let template = |(space, prefix): (&Space, &String)| SavedTemplate {
            name: space.template.name.clone(),
            arguments: space.template.bound.clone(),
            prefix: prefix.clone(),
            source: source(space),
            clipped: space.is_clipped,
        };
        let instance = |each: &Instance| SavedInstance {
            template: each.space,
            values: self.spaces[each.space].values(&each.point),
            negated: each.negated,
            whole: each.is_whole,
        };
        let cluster = |cluster: usize| SavedCluster {
            class: self
                .learned
                .as_ref()
                .map(|(classes, _)| classes[cluster].clone()),
            formula: self.formulas.get(cluster).map(
                |Named {
                     description,
                     scores,
                 }| SavedFormula {
                    disjunctive: description.disjunctive,
                    instances: description.instances.iter().map(instance).collect(),
                    scores: *scores,
                },
            ),
        };
        let columns = self.coordinates.iter().flat_map(
            |Coordinates {
                 names,
                 steps,
                 scaler,
                 ..
             }| {
                (0..names.len()).map(|at| SavedColumn {
                    name: names[at].clone(),
                    step: steps[at],
                    offset: scaler.offset[at],
                    scale: scaler.scale[at],
                })
            },
        );
        let trace = |(index, cluster): (usize, usize)| SavedTrace {
            name: self.subjects.name(index),
            cluster,
            label: self.subjects.class(index).map(String::from),
            point: self
                .coordinates
                .iter()
                .flat_map(|each| each.values.row(index))
                .map(|value| Some(*value).filter(|value| !value.is_nan()))
                .collect(),
        };
        FORMAT.write(&File {
            templates: self
                .spaces
                .iter()
                .zip(&self.prefixes)
                .map(template)
                .collect(),
            clusters: (0..self.len()).map(cluster).collect(),
            columns: columns.collect(),
            traces: self.labels().into_iter().enumerate().map(trace).collect(),
            ambiguous: self.ambiguous,
            trials: self.trials.clone(),
            held_out: self.learned.as_ref().map(|(_, held_out)| *held_out),
        })
    }

    /// `define` checks a template's source and gives the template.
    pub fn from_json(
        text: &str,
        mut define: impl FnMut(&str) -> Result<Template, String>,
    ) -> Result<Self, String> {
        let Stored::<File> {
            version,
            contents: mut file,
        } = FORMAT.read(text)?;
        let templates = file
            .templates
            .iter()
            .map(|saved| define(&saved.source))
            .collect::<Result<Vec<_>, _>>();
        let mut templates =
            templates.map_err(|error| format!("a template in it is damaged: {error}"))?;

        if version == 1 {
            for (saved, template) in file.templates.iter_mut().zip(&mut templates) {
                saved.clipped = true;
                template.body = version1::migrated(&template.body);
            }
        }
        restore(file, templates)
            .ok_or_else(|| "it is damaged: its clusters, traces and templates do not agree".into())
    }
}

fn restore(file: File, templates: Vec<Template>) -> Option<Clusters> {
    let spaces: Vec<Space> = file
        .templates
        .iter()
        .zip(templates)
        .map(|(saved, template)| space(saved, template))
        .collect::<Option<_>>()?;
    let formulas: Vec<Named> = file
        .clusters
        .iter()
        .flat_map(|cluster| &cluster.formula)
        .map(|saved| formula(saved, &spaces))
        .collect::<Option<_>>()?;
    let labels: Vec<usize> = file
        .traces
        .iter()
        .map(|trace| Some(trace.cluster).filter(|cluster| *cluster < file.clusters.len()))
        .collect::<Option<_>>()?;
    let groups = grouped(&labels);
    let whole = groups.len() == file.clusters.len()
        && groups.iter().all(|group| !group.is_empty())
        && [0, groups.len()].contains(&formulas.len())
        && file
            .traces
            .iter()
            .all(|trace| trace.point.len() == file.columns.len());
    whole.then_some(())?;
    let column = |field: fn(&SavedColumn) -> f64| file.columns.iter().map(field).collect();
    let coordinates = (!file.columns.is_empty()).then(|| Coordinates {
        names: file
            .columns
            .iter()
            .map(|column| column.name.clone())
            .collect(),
        values: Array2::from_shape_fn((labels.len(), file.columns.len()), |(row, column)| {
            file.traces[row].point[column].unwrap_or(f64::NAN)
        }),
        steps: column(|column| column.step),
        scaler: Scaler {
            offset: column(|column| column.offset),
            scale: column(|column| column.scale),
        },
    });
    let classes: Option<Vec<String>> = file
        .clusters
        .iter()
        .map(|cluster| cluster.class.clone())
        .collect();
    Some(Clusters {
        subjects: Subjects::Named {
            names: file.traces.iter().map(|trace| trace.name.clone()).collect(),
            classes: file
                .traces
                .iter()
                .map(|trace| trace.label.clone())
                .collect(),
        },
        groups,
        coordinates,
        points: None,
        compared: Vec::new(),
        spaces,
        prefixes: file
            .templates
            .into_iter()
            .map(|template| template.prefix)
            .collect(),
        formulas,
        ambiguous: file.ambiguous,
        trials: file.trials,
        learned: classes.zip(file.held_out),
    })
}
