//! The values of some terms at one time, in every trace.

use crate::base::diagnostic::Result;
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::Term;
use crate::mining::named_term::NamedTerm;

/// A cell is empty where its term is unknown, or its trace has ended.
pub fn snapshot(runner: Runner, traces: &Traces, terms: &[NamedTerm], time: f64) -> Result<Table> {
    let written: Vec<Term> = terms.iter().map(|named| named.term.clone()).collect();
    let (lowered, batch) = runner.terms(traces, &written)?;

    let rows: Vec<Vec<f64>> = batch.map(|_, samples| {
        let tick = samples.origin + samples.tick.count(time);
        if tick > samples.end {
            return Ok(vec![f64::NAN; lowered.len()]);
        }
        Ok(lowered
            .iter()
            .map(|term| term.value_at(samples, &[], tick))
            .collect())
    })?;

    let columns = terms.iter().enumerate().map(|(index, named)| {
        let cells = rows.iter().map(|row| row[index]);
        (named.name.clone(), Column::Numbers(cells.collect()))
    });
    Ok(traces.table(runner.context)?.with_all(columns))
}
