//! A formula on whole traces.

use super::error::Result;
use super::formula::Formula;
use super::session::Session;
use super::traces::Traces;
use crate::engine::campaign::monitor_all;
use crate::engine::job::short_traces_warning;

/// What a formula says at the start of one trace.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the trace satisfies the formula.
    pub holds: bool,
    /// By how much it does, or fails to if this is negative.
    pub robustness: f64,
    /// Whether the verdict rests on a window that the trace's end cuts, or on an unknown value.
    pub pending: bool,
}

impl Session {
    /// The verdict of each trace.
    pub fn monitor(&mut self, traces: &Traces, formula: &Formula) -> Result<Vec<Verdict>> {
        let traces = traces.claim(self.id)?;
        let formula = formula.claim(self.id)?;

        self.query(|runner, warnings| {
            let monitored = runner.monitor(traces, formula)?;
            warnings.extend(short_traces_warning(formula.span(), monitored.too_short));

            let verdicts = (0..traces.len()).map(|trace| Verdict {
                holds: monitored.holds[trace],
                robustness: monitored.robustness[trace],
                pending: monitored.pending[trace],
            });
            Ok(verdicts.collect())
        })
    }

    /// For each formula, the verdict of each trace. The data is read once, and what the formulas
    /// have in common is computed once.
    pub fn monitor_all(
        &mut self,
        traces: &Traces,
        formulas: &[Formula],
    ) -> Result<Vec<Vec<Verdict>>> {
        let traces = traces.claim(self.id)?;
        let formulas = formulas.iter().map(|formula| formula.claim(self.id));
        let formulas: Vec<_> = formulas.collect::<Result<_>>()?;
        if formulas.is_empty() {
            return Ok(Vec::new());
        }

        self.query(|runner, warnings| {
            let by_trace = monitor_all(runner, traces, &formulas)?;

            let mut by_formula = Vec::new();
            for (index, formula) in formulas.iter().enumerate() {
                warnings.extend(short_traces_warning(
                    formula.span(),
                    by_trace.too_short(index),
                ));
                let verdicts = by_trace.0.iter().map(|own| Verdict {
                    holds: own[index].holds,
                    robustness: own[index].robustness,
                    pending: own[index].pending,
                });
                by_formula.push(verdicts.collect());
            }
            Ok(by_formula)
        })
    }
}
