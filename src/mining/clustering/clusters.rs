//! The value that every way of clustering gives.

use std::cmp::Reverse;
use std::sync::Arc;

use super::coordinates::{BicTrial, Coordinates};
use super::subjects::Subjects;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::data::batch::Traces;
use crate::engine::search::Space;
use crate::logic::{Formula, Term, TermKind, Timescale, WrittenPart};
use crate::mining::clusterers::labels_of;
use crate::mining::naming::{Description, Scores};
use crate::mining::projection::Points;
use crate::mining::sentence::sentence;

/// What it has depends on how it was made:
///
/// | From | traces | `coordinates` | `points` | `formulas` |
/// |---|---|---|---|---|
/// | a projection | yes | yes | yes | yes |
/// | a table | no | yes | no | no |
/// | DTW | yes | no | no | no |
/// | `discover` | yes | of its thresholds | of its thresholds | yes |
/// | `learn` | yes | no | no | yes |
/// | a file | no | as saved | no | as saved |
#[derive(Clone)]
pub struct Clusters {
    pub(in crate::mining) subjects: Subjects,
    /// The members of each cluster, in order; the largest cluster first.
    pub groups: Vec<Vec<usize>>,
    pub coordinates: Option<Coordinates>,
    pub points: Option<Arc<Points>>,
    /// The terms that DTW compared, or that `discover` or `learn` was given.
    pub(in crate::mining) compared: Vec<Term>,
    /// The templates of the points and of the descriptions.
    pub spaces: Vec<Space>,
    /// For each space, what goes before its columns' names.
    pub(in crate::mining) prefixes: Vec<String>,
    /// One for each cluster, or none.
    pub formulas: Vec<ScoredFormula>,
    /// The number of traces that satisfy more than one formula.
    pub(in crate::mining) ambiguous: usize,
    pub(in crate::mining) trials: Vec<BicTrial>,
    pub(in crate::mining) learned: Option<Learned>,
    /// What the clustered traces counted in, and so the plain numbers of the formulas do.
    pub(in crate::mining) timescale: Option<Timescale>,
}

#[derive(Clone)]
pub struct ScoredFormula {
    pub formula: Formula,
    /// Source text that gives the formula when pasted into the script.
    pub text: String,
    /// The formula in English, if it comes from `discover` or `learn`.
    pub sentence: Option<String>,
    /// Its instances of the clusters' templates, if it is made of any.
    pub description: Option<Description>,
    pub scores: Scores,
}

/// What is known of clusters that are known classes.
#[derive(Clone)]
pub struct Learned {
    /// The name of each cluster's class.
    pub classes: Vec<String>,
    /// The number of traces that the scores were measured on, by a fit that never saw them.
    pub held_out: usize,
    /// The share of those that `predict` gave their own class. Old files do not have it.
    pub accuracy: Option<f64>,
}

impl ScoredFormula {
    pub(in crate::mining) fn plain(formula: Formula, scores: Scores) -> Self {
        Self {
            text: formula.reading(),
            sentence: Some(sentence(&formula)),
            formula,
            description: None,
            scores,
        }
    }

    pub(in crate::mining) fn described(
        description: Description,
        spaces: &[Space],
        scores: Scores,
    ) -> Self {
        Self {
            formula: description.formula(spaces),
            text: description.text(spaces),
            sentence: None,
            description: Some(description),
            scores,
        }
    }

    pub(in crate::mining) fn add_sentence(&mut self) {
        // An instance of a template has arithmetic on its arguments, such as `8 - 1`.
        let folded = self.formula.replace_terms(|term| {
            let value = term.is_constant().then(|| term.decimal_value(&[]))?;
            Some(Term::number(value, term.span()))
        });
        self.sentence = Some(sentence(&folded));
    }
}

impl Clusters {
    /// Bare groups, numbered by their size.
    pub(in crate::mining) fn new(subjects: Subjects, mut groups: Vec<Vec<usize>>) -> Self {
        sort_by_size(&mut groups);
        Self {
            timescale: subjects.traces().and_then(Traces::timescale),
            subjects,
            groups,
            coordinates: None,
            points: None,
            compared: Vec::new(),
            spaces: Vec::new(),
            prefixes: Vec::new(),
            formulas: Vec::new(),
            ambiguous: 0,
            trials: Vec::new(),
            learned: None,
        }
    }

    /// Refuses traces on which a plain bound of one of these formulas would mean another length.
    pub(super) fn check_timescale(
        &self,
        formula: &Formula,
        traces: &Traces,
        span: Span,
    ) -> Result<()> {
        let Some(own) = self.timescale else {
            return Ok(());
        };
        let Some(other) = traces.timescales().find(|other| *other != own) else {
            return Ok(());
        };
        if !formula.counts_in_own_unit() {
            return Ok(());
        }

        let message =
            format!("the formulas of these clusters count in {own}, but these traces in {other}");
        let hint = match own.unit() {
            Some(unit) => format!("load them with `time_unit: \"{unit}\"`, which converts them"),
            None => "load them with the `time_scale` that the clustered traces had".into(),
        };
        Err(Diagnostic::error(span, message).hint(hint))
    }

    /// What the clustered traces counted in, if that is known.
    pub fn timescale(&self) -> Option<Timescale> {
        self.timescale
    }

    /// The number of clusters.
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// The cluster of each trace or row.
    pub fn labels(&self) -> Vec<usize> {
        labels_of(&self.groups)
    }

    pub fn traces(&self) -> Option<&Traces> {
        self.subjects.traces()
    }

    /// The traces of one cluster.
    pub fn members(&self, cluster: usize, span: Span) -> Result<Traces> {
        self.check_exists(cluster, span)?;
        let Some(traces) = self.traces() else {
            let message = "these clusters come from a file or a table, so they have no traces";
            return Err(Diagnostic::error(span, message).hint("`labels` names their members"));
        };
        Ok(traces.subset(self.groups[cluster].iter().copied()))
    }

    /// What a message calls one member.
    pub fn member_noun(&self) -> &'static str {
        match self.subjects {
            Subjects::Traces(_) | Subjects::Named { .. } => "trace",
            Subjects::Rows => "row",
        }
    }

    /// Whether the clusters are known classes, whose formulas were learned.
    pub fn is_learned(&self) -> bool {
        self.learned.is_some()
    }

    pub fn class_name(&self, cluster: usize) -> Option<&str> {
        Some(self.learned.as_ref()?.classes.get(cluster)?)
    }

    /// The derived terms that the clusters were found by, and then the signals, in the order of their first use.
    pub fn signals(&self) -> Vec<Term> {
        let bodies = self.spaces.iter().map(|space| space.template.body());
        let formulas = bodies.chain(self.formulas.iter().map(|scored| &scored.formula));
        let mut used = Vec::new();
        for formula in formulas.clone() {
            add_derived(formula.as_part(), &mut used);
        }
        used.extend(formulas.flat_map(Formula::signals));

        if used.is_empty() {
            used.extend(&self.compared);
            used.extend(self.compared.iter().flat_map(Term::signals));
        }

        let mut signals: Vec<Term> = Vec::new();
        for signal in used {
            if !signals.contains(signal) {
                signals.push(signal.clone());
            }
        }
        signals
    }

    pub(super) fn check_exists(&self, cluster: usize, span: Span) -> Result<()> {
        if cluster < self.len() {
            return Ok(());
        }
        let clusters = counted(self.len(), "cluster");
        let message = format!("there is no cluster {cluster} among {clusters}, counted from 0");
        Err(Diagnostic::error(span, message))
    }

    pub(super) fn check_has_formulas(&self, span: Span) -> Result<()> {
        if self.formulas.is_empty() {
            let error = Diagnostic::error(span, "these clusters have no formulas");
            return Err(error.hint("formulas come from clustering a projection"));
        }
        Ok(())
    }

    pub(super) fn projected(&self, span: Span) -> Result<&Points> {
        self.points.as_deref().ok_or_else(|| not_projected(span))
    }
}

/// The largest group first, and groups of one size by their first members.
pub(super) fn sort_by_size(groups: &mut [Vec<usize>]) {
    groups.sort_by_key(|group| (Reverse(group.len()), group.first().copied()));
}

pub(super) fn not_projected(span: Span) -> Diagnostic {
    let message = "this needs clusters that this script made from a projection";
    let hint = "those from `open`, `learn`, `dtw` or a plain table have no projected traces";
    Diagnostic::error(span, message).hint(hint)
}

/// Adds the largest terms of a part that vary in time and have no parameter, unless they are plain signals.
fn add_derived<'a>(part: WrittenPart<'a>, derived: &mut Vec<&'a Term>) {
    match part.term() {
        Some(term) if !term.has_signal() || term.as_signal().is_some() => {}
        Some(term)
            if matches!(
                term.kind(),
                TermKind::Initial(_) | TermKind::Final(_) | TermKind::Time
            ) => {}
        Some(term) if !term.has_parameter() => derived.push(term),
        _ => {
            for operand in part.operands() {
                add_derived(operand, derived);
            }
        }
    }
}
