//! These types are the format: change them only with its version.
//!
//! Templates and plain formulas are stored as source text, which every release reads, and points as
//! values, not ranks.

use serde::{Deserialize, Serialize};

use crate::base::stored::Format;
use crate::logic::Timescale;
use crate::mining::clustering::BicTrial;
use crate::mining::naming::Scores;

pub const FORMAT: Format = Format {
    name: "stlc-clusters",
    version: 3,
    noun: "a file of saved clusters",
};

#[derive(Serialize, Deserialize)]
pub struct File {
    pub templates: Vec<SavedTemplate>,
    pub clusters: Vec<SavedCluster>,
    pub columns: Vec<SavedColumn>,
    pub traces: Vec<SavedTrace>,
    pub ambiguous: usize,
    pub trials: Vec<BicTrial>,
    pub held_out: Option<usize>,
    pub held_out_accuracy: Option<f64>,
    /// The seconds that 1 stood for on the clock of the traces, if that was known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_unit: Option<Timescale>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedTemplate {
    pub name: String,
    pub arguments: Vec<String>,
    pub prefix: String,
    /// A whole script: the signals, then the template with its polarities and grids.
    pub source: String,
    /// Whether its formulas call it inside `clipped`, which `source` then has too.
    #[serde(default)]
    pub clipped: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SavedCluster {
    pub class: Option<String>,
    pub formula: Option<SavedFormula>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedFormula {
    /// As it is printed, with the names that the script gave. Versions 1 and 2 do not have it.
    pub text: Option<String>,
    pub sentence: Option<String>,
    /// A whole script, whose template is the formula. With it there are no `instances`.
    pub source: Option<String>,
    pub disjunctive: bool,
    pub instances: Vec<SavedInstance>,
    #[serde(flatten)]
    pub scores: Scores,
}

#[derive(Serialize, Deserialize)]
pub struct SavedInstance {
    pub template: usize,
    pub values: Vec<f64>,
    pub negated: bool,
    #[serde(default)]
    pub whole: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SavedColumn {
    pub name: String,
    pub step: f64,
    pub offset: f64,
    pub scale: f64,
}

#[derive(Serialize, Deserialize)]
pub struct SavedTrace {
    pub name: String,
    pub cluster: usize,
    pub label: Option<String>,
    /// One for each column. `None` is `never`.
    pub point: Vec<Option<f64>>,
}
