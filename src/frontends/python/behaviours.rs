//! What the estimators of `stlc/_estimators.py` ask of `mining`.
//!
//! Their traces are one whole load, and answers come in its order. A fitted estimator keeps the text
//! of a `.clusters` file, which outlives the session and pickles.

use std::sync::Arc;

use pyo3::prelude::*;

use super::call::{Call, Reported};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Column;
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::language::build::{SignalKind, named_signal};
use crate::logic::Term;
use crate::mining::{self, Clusters, DiscoverOptions, LearnOptions, NamedTerm, sentence};

/// `Subject` of `stlc/_arguments.py`: some traces, and what is known of them.
#[derive(FromPyObject)]
pub struct Subject {
    /// Their name in the session.
    traces: String,
    signals: Vec<String>,
    /// Those of the signals that are Boolean.
    flags: Vec<String>,
    /// One for each trace, empty if it is not known.
    labels: Option<Vec<String>>,
}

#[derive(IntoPyObject)]
pub struct Fitted {
    saved: String,
    /// These have one for each cluster. Only `learn` gives classes.
    formulas: Vec<String>,
    sentences: Vec<String>,
    classes: Vec<String>,
    /// The cluster of each member.
    labels: Vec<usize>,
}

/// One of each for each trace.
#[derive(IntoPyObject)]
pub struct Strangeness {
    scores: Vec<f64>,
    formulas: Vec<String>,
    sentences: Vec<String>,
}

struct Study {
    traces: Arc<Traces>,
    signals: Vec<NamedTerm>,
}

impl Study {
    fn new(call: &mut Call, subject: &Subject) -> Reported<Self> {
        let mut traces = call.traces(&subject.traces)?;
        if let Some(labels) = &subject.labels {
            traces = Arc::new(call.attempt(|runner| labelled(runner, &traces, labels))?);
        }

        let mut signals = Vec::new();
        for name in &subject.signals {
            let kind = match subject.flags.contains(name) {
                true => SignalKind::Bool,
                false => SignalKind::Real,
            };
            signals.push(NamedTerm {
                name: name.clone(),
                term: Term::signal(named_signal(name, kind), Span::default()),
            });
        }
        Ok(Self { traces, signals })
    }
}

impl Fitted {
    fn new(runner: Runner, clusters: &Clusters) -> Result<Self> {
        let formulas = clusters.formulas.iter();
        let classes = (0..clusters.len()).filter_map(|cluster| clusters.class_name(cluster));
        Ok(Self {
            saved: String::from_utf8_lossy(&clusters.to_json(runner.context)?).into(),
            formulas: formulas.clone().map(|it| it.text.clone()).collect(),
            sentences: formulas.filter_map(|it| it.sentence.clone()).collect(),
            classes: classes.map(String::from).collect(),
            labels: clusters.labels(),
        })
    }
}

fn labelled(runner: Runner, traces: &Traces, labels: &[String]) -> Result<Traces> {
    if labels.len() != traces.len() {
        let needed = traces.len();
        let given = labels.len();
        let message = format!("y needs a label for each of {needed} traces, but has {given}");
        return Err(Diagnostic::unplaced(message));
    }

    let table = traces.table(runner.context)?;
    let table = table.with("label", Column::texts(labels));
    traces.labelled(runner.context, &table, Span::default())
}

pub fn learn(call: &mut Call, subject: &Subject, options: &LearnOptions) -> Reported<Fitted> {
    let Study { traces, signals } = Study::new(call, subject)?;
    call.attempt(|runner| {
        let span = Span::default();
        let clusters = mining::learn(runner, &traces, &signals, options, span, &mut |_, _| {})?;
        Fitted::new(runner, &clusters)
    })
}

/// The first candidate.
pub fn discover(call: &mut Call, subject: &Subject, options: &DiscoverOptions) -> Reported<Fitted> {
    let Study { traces, signals } = Study::new(call, subject)?;
    call.attempt(|runner| {
        let span = Span::default();
        let found = mining::discover(runner, &traces, &signals, options, span, &mut |_, _| {})?;
        Fitted::new(runner, &found.ranked[0].clusters)
    })
}

pub fn label_next(
    call: &mut Call,
    subject: &Subject,
    count: usize,
    seed: u64,
) -> Reported<Vec<usize>> {
    let Study { traces, signals } = Study::new(call, subject)?;
    let asked = call.attempt(|runner| {
        let span = Span::default();
        mining::label_next(runner, &traces, &signals, count, seed, span, &mut |_, _| {})
    })?;
    Ok((0..asked.len()).map(|index| asked.source(index)).collect())
}

pub fn anomalies(call: &mut Call, subject: &Subject) -> Reported<Strangeness> {
    let Study { traces, signals } = Study::new(call, subject)?;
    let mut found = call.attempt(|runner| {
        mining::anomalies(runner, &traces, &signals, Span::default(), &mut |_, _| {})
    })?;
    found.ranked.sort_by_key(|anomaly| anomaly.trace);

    let broken = found.ranked.iter().map(|anomaly| anomaly.broken.as_ref());
    let formulas = broken.clone().map(|it| it.map(|it| it.text.clone()));
    let sentences = broken.map(|it| it.map(|it| sentence(&it.formula)));
    Ok(Strangeness {
        scores: found.ranked.iter().map(|anomaly| anomaly.score).collect(),
        formulas: formulas.map(Option::unwrap_or_default).collect(),
        sentences: sentences.map(Option::unwrap_or_default).collect(),
    })
}

/// The cluster of each trace.
pub fn predict(call: &mut Call, traces: &str, saved: &str) -> Reported<Vec<usize>> {
    let traces = call.traces(traces)?;
    let clusters = call.open_clusters(saved)?;
    call.attempt(|runner| Ok(clusters.predict(runner, &traces, Span::default())?.clusters))
}

/// For each cluster, the robustness of its formula on each trace.
pub fn robustness(call: &mut Call, traces: &str, saved: &str) -> Reported<Vec<Vec<f64>>> {
    let traces = call.traces(traces)?;
    let clusters = call.open_clusters(saved)?;
    call.attempt(|runner| {
        let formulas = clusters.formulas.iter();
        formulas
            .map(|it| Ok(runner.monitor(&traces, &it.formula)?.robustness))
            .collect()
    })
}
