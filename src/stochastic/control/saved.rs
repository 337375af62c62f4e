//! The `.policy` file. It holds the tree by the names of species and actions, and not the model.
//!
//! `docs/formats.md` describes it. These types are the format: change them only with its version.

use serde::{Deserialize, Serialize};

use crate::base::stored::Format;
use crate::stochastic::model::{Chart, Control, Decision, Feature, Model, Policy, Provenance};

const FORMAT: Format = Format {
    name: "stlc-policy",
    version: 1,
    noun: "a saved policy",
};

#[derive(Serialize, Deserialize)]
struct File {
    model: String,
    parameters: Vec<Parameter>,
    formula: String,
    duration: f64,
    runs: u64,
    satisfied: u64,
    actions: Vec<String>,
    nodes: Vec<Node>,
    charts: Vec<SavedChart>,
}

#[derive(Serialize, Deserialize)]
struct Parameter {
    name: String,
    value: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Node {
    Take {
        take: String,
    },
    Test {
        /// With none, it is the time that is tested.
        species: Option<String>,
        threshold: f64,
        below: usize,
        above: usize,
    },
}

#[derive(Serialize, Deserialize)]
struct SavedChart {
    species: String,
    low: f64,
    step: f64,
    /// The cells of a row are set apart by spaces. Each is the index of an action, or a dot.
    rows: Vec<String>,
}

impl Control {
    /// `model` is the one that it controls.
    pub fn to_json(&self, model: &Model) -> serde_json::Result<Vec<u8>> {
        let actions = model.action_names();
        let provenance = &self.provenance;
        let parameters = provenance.parameters.iter().cloned();

        FORMAT.write(&File {
            model: model.name.clone(),
            parameters: parameters
                .map(|(name, value)| Parameter { name, value })
                .collect(),
            formula: provenance.formula.clone(),
            duration: provenance.duration,
            runs: provenance.runs,
            satisfied: provenance.satisfied,
            actions: actions.iter().map(|it| it.to_string()).collect(),
            nodes: self
                .policy
                .nodes
                .iter()
                .map(|it| Node::of(*it, model))
                .collect(),
            charts: provenance.charts.iter().map(SavedChart::of).collect(),
        })
    }

    /// A policy for a model that has the species and the actions that it names. Fails with what is wrong.
    pub fn from_json(text: &str, model: &Model) -> Result<Self, String> {
        let file: File = FORMAT.read(text)?.contents;
        file.check()
            .map_err(|fault| format!("it is damaged: {fault}"))?;

        let actions = file.actions.iter().map(|name| action(model, name));
        let actions: Vec<usize> = actions.collect::<Result<_, _>>()?;
        let nodes = file.nodes.iter().map(|node| node.decision(model));
        let charts = file.charts.iter().map(|it| it.chart(&actions));
        let charts = charts.collect::<Option<_>>();
        let parameters = file.parameters.iter().map(|it| (it.name.clone(), it.value));

        Ok(Self {
            policy: Policy {
                nodes: nodes.collect::<Result<_, _>>()?,
            },
            provenance: Provenance {
                model: file.model,
                parameters: parameters.collect(),
                formula: file.formula,
                duration: file.duration,
                runs: file.runs,
                satisfied: file.satisfied,
                charts: charts.ok_or("it is damaged: a chart has an impossible size or cell")?,
            },
        })
    }
}

impl File {
    fn check(&self) -> Result<(), String> {
        if self.nodes.is_empty() {
            return Err("it has no nodes".into());
        }
        if !(self.satisfied.max(1)..=u32::MAX.into()).contains(&self.runs) {
            return Err("its counts of runs are impossible".into());
        }
        if !(0.0..=1e100).contains(&self.duration) {
            return Err("its duration is impossible".into());
        }

        // A branch that led back would make a run hang.
        for (index, node) in self.nodes.iter().enumerate() {
            let later = index + 1..self.nodes.len();
            if let Node::Test { below, above, .. } = node
                && !(later.contains(below) && later.contains(above))
            {
                return Err(format!("the branches of node {index} are not later nodes"));
            }
        }
        Ok(())
    }
}

impl Node {
    fn of(decision: Decision, model: &Model) -> Self {
        match decision {
            Decision::Take(action) => Self::Take {
                take: model.action_names()[action].into(),
            },
            Decision::Test {
                feature,
                threshold,
                below,
                above,
            } => Self::Test {
                species: match feature {
                    Feature::Time => None,
                    Feature::Species(slot) => Some(model.species[slot].name.clone()),
                },
                threshold,
                below,
                above,
            },
        }
    }

    fn decision(&self, model: &Model) -> Result<Decision, String> {
        Ok(match self {
            Self::Take { take } => Decision::Take(action(model, take)?),
            Self::Test {
                species,
                threshold,
                below,
                above,
            } => Decision::Test {
                feature: match species {
                    None => Feature::Time,
                    Some(name) => Feature::Species(slot(model, name)?),
                },
                threshold: *threshold,
                below: *below,
                above: *above,
            },
        })
    }
}

fn action(model: &Model, name: &str) -> Result<usize, String> {
    let found = model.action_names().iter().position(|it| *it == name);
    found.ok_or_else(|| format!("it takes the action `{name}`, which `{}` lacks", model.name))
}

fn slot(model: &Model, name: &str) -> Result<usize, String> {
    let found = model
        .visible_species()
        .iter()
        .position(|it| it.name == name);
    // A policy that tested its own action could change its mind for ever.
    let found = found.filter(|slot| !model.actions.contains(slot));
    found.ok_or_else(|| {
        format!(
            "it tests the species `{name}`, which `{}` lacks",
            model.name
        )
    })
}

impl SavedChart {
    fn of(chart: &Chart) -> Self {
        let rows = chart.rows.iter().map(|row| {
            let cells = row
                .iter()
                .map(|it| it.map_or(".".into(), |it| it.to_string()));
            cells.collect::<Vec<String>>().join(" ")
        });
        Self {
            species: chart.species.clone(),
            low: chart.low,
            step: chart.step,
            rows: rows.collect(),
        }
    }

    /// `actions` has the model's index of each action of the file.
    fn chart(&self, actions: &[usize]) -> Option<Chart> {
        let mut rows = Vec::new();
        for row in &self.rows {
            let cells = row.split_whitespace().map(|cell| match cell {
                "." => Some(None),
                _ => actions.get(cell.parse::<usize>().ok()?).copied().map(Some),
            });
            rows.push(cells.collect::<Option<_>>()?);
        }

        let is_sound = self.step > 0.0 && self.step < 1e100 && self.low.abs() < 1e100;
        is_sound.then(|| Chart {
            species: self.species.clone(),
            low: self.low,
            step: self.step,
            rows,
        })
    }
}
