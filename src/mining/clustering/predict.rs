//! `predict`: the one cluster whose formula each trace satisfies most robustly.
//!
//! ```text
//! robustness of   formula 0   formula 1   formula 2       cluster   margin
//! a                  -3           2          -1              1         3
//! b                  -4          -5          -0.5            2         3.5
//! ```
//!
//! No formula holds for `b`, which gets the one that it comes nearest to.

use serde_json::json;

use super::clusters::Clusters;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::engine::monitor::Question;
use crate::logic::Formula;

pub struct Predictions {
    pub traces: Traces,
    /// One for each trace.
    pub clusters: Vec<usize>,
    /// How far the robustness of each trace's cluster is above that of the next best.
    pub margins: Vec<f64>,
    /// The name of each cluster's class, if they were learned.
    classes: Option<Vec<String>>,
}

/// One formula on each of some traces.
pub struct Evaluation {
    pub robustness: Vec<f64>,
    pub holds: Vec<bool>,
}

/// The winner among some formulas on one trace.
pub struct Choice {
    pub formula: usize,
    pub margin: f64,
}

impl Evaluation {
    pub fn new(runner: Runner, traces: &Traces, formula: &Formula) -> Result<Self> {
        let job = runner.job(traces, formula, Question::Robustness)?;
        let robustness = job.robustness()?;
        let holds = job.verdicts_given(&robustness)?;
        Ok(Self { robustness, holds })
    }

    pub fn of_each<'a>(
        runner: Runner,
        traces: &Traces,
        formulas: impl IntoIterator<Item = &'a Formula>,
    ) -> Result<Vec<Self>> {
        let formulas = formulas.into_iter();
        formulas.map(|it| Self::new(runner, traces, it)).collect()
    }

    /// A robustness of 0 goes with both verdicts, so the verdict settles a tie.
    fn strength(&self, trace: usize) -> (f64, bool) {
        (self.robustness[trace], self.holds[trace])
    }
}

impl Choice {
    /// Of formulas that are level, the first wins. There must be at least one.
    pub fn among(evaluations: &[Evaluation], trace: usize) -> Self {
        let mut winner = 0;
        let mut next_best = f64::NEG_INFINITY;
        for (index, evaluation) in evaluations.iter().enumerate().skip(1) {
            let mut loser = evaluation;
            if evaluation.strength(trace) > evaluations[winner].strength(trace) {
                loser = &evaluations[winner];
                winner = index;
            }
            next_best = next_best.max(loser.robustness[trace]);
        }

        // Two like infinities are level, though their difference is NaN.
        let best = evaluations[winner].robustness[trace];
        Self {
            formula: winner,
            margin: if best == next_best {
                0.0
            } else {
                best - next_best
            },
        }
    }
}

impl Clusters {
    pub fn predict(&self, runner: Runner, traces: &Traces, span: Span) -> Result<Predictions> {
        self.check_has_formulas(span)?;
        let formulas = self.formulas.iter().map(|scored| &scored.formula);
        for formula in formulas.clone() {
            self.check_timescale(formula, traces, span)?;
        }
        let evaluations = Evaluation::of_each(runner, traces, formulas)?;

        let choices = (0..traces.len()).map(|trace| Choice::among(&evaluations, trace));
        let (clusters, margins) = choices.map(|it| (it.formula, it.margin)).unzip();
        Ok(self.predictions(traces, clusters, margins))
    }

    /// From the cluster and the margin of each trace.
    pub fn predictions(
        &self,
        traces: &Traces,
        clusters: Vec<usize>,
        margins: Vec<f64>,
    ) -> Predictions {
        Predictions {
            traces: traces.clone(),
            clusters,
            margins,
            classes: self.learned.as_ref().map(|it| it.classes.clone()),
        }
    }
}

impl Predictions {
    pub fn table(&self, context: &Context) -> Result<Table> {
        let clusters = self.clusters.iter().copied();
        let mut table = self.traces.table(context)?;
        table = table.with("cluster", Column::counts(clusters.clone()));

        if let Some(classes) = &self.classes {
            let names = clusters.map(|cluster| &classes[cluster]);
            table = table.with("class", Column::texts(names));
            self.note_accuracy(&mut table, classes);
        }
        Ok(table.with("margin", Column::Numbers(self.margins.clone())))
    }

    /// Says how often the class is the known label, if any trace has one.
    fn note_accuracy(&self, table: &mut Table, classes: &[String]) {
        let mut labelled = 0;
        let mut right = 0;
        for (trace, &cluster) in self.clusters.iter().enumerate() {
            if let Some(label) = self.traces.known_class(trace) {
                labelled += 1;
                right += usize::from(label == classes[cluster]);
            }
        }

        if labelled > 0 {
            let traces = counted(labelled, "labelled trace");
            let accuracy = right as f64 / labelled as f64;
            table.notes.push(format!("right for {right} of {traces}"));
            table.extras.insert("accuracy".into(), json!(accuracy));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INF: f64 = f64::INFINITY;

    fn choose(readings: &[(f64, bool)]) -> (usize, f64) {
        let evaluations = readings.iter().map(|&(robustness, holds)| Evaluation {
            robustness: vec![robustness],
            holds: vec![holds],
        });
        let choice = Choice::among(&Vec::from_iter(evaluations), 0);
        (choice.formula, choice.margin)
    }

    #[test]
    fn the_most_robust_formula_wins_by_its_lead() {
        assert_eq!(
            choose(&[(-3.0, false), (2.0, true), (-1.0, false)]),
            (1, 3.0)
        );
        assert_eq!(
            choose(&[(-4.0, false), (-5.0, false), (-0.5, false)]),
            (2, 3.5)
        );
        assert_eq!(choose(&[(-4.0, false)]), (0, INF));
    }

    #[test]
    fn a_tie_goes_to_the_formula_that_holds_and_then_to_the_first() {
        assert_eq!(choose(&[(0.0, false), (-0.0, true)]), (1, 0.0));
        assert_eq!(choose(&[(-INF, false), (INF, true), (INF, true)]), (1, 0.0));
        assert_eq!(choose(&[(-INF, false), (-INF, false)]), (0, 0.0));
    }
}
