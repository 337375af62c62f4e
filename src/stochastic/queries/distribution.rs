//! `histogram` of a term: how its value at one time is spread over some runs, or any traces.

use super::caller::{Argument, Caller};
use super::probability::histogram;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::ticks;
use crate::mining::NamedTerm;
use crate::stochastic::outcome::Outcome;
use crate::stochastic::statistics::{Bin, Histogram};

pub struct Frequencies {
    pub name: String,
    /// With none, each trace was read at its end.
    pub time: Option<f64>,
    /// Every trace counts as a true one.
    pub bins: Vec<Bin>,
}

pub fn frequencies(
    runner: Runner,
    caller: &dyn Caller,
    traces: &Traces,
    named: &NamedTerm,
    time: Option<f64>,
    max_bins: usize,
) -> Result<Frequencies> {
    let (terms, batch) = runner.terms(traces, std::slice::from_ref(&named.term))?;
    let mut counts = Histogram::default();
    let mut missing = 0;
    batch.for_each_in_turn(|_, samples| {
        let tick = match time {
            Some(time) => samples.origin + ticks(time, samples.tick.per_unit()),
            None => samples.end,
        };

        let value = (tick <= samples.end).then(|| terms[0].value_at(samples, &[], tick));
        match value.filter(|value| !value.is_nan()) {
            Some(robustness) => counts.add(Outcome {
                holds: true,
                robustness,
            }),
            None => missing += 1,
        }
        Ok(())
    })?;

    let name = &named.name;
    let when = time.map_or("the end".into(), |time| format!("time {}", shortest(time)));
    if missing == traces.len() {
        let message = format!("no trace has a value of `{name}` at {when}");
        return Err(caller.error(Argument::At, message));
    }
    if missing > 0 {
        let traces = counted(missing, "trace");
        let message = format!("this leaves out {traces} with no value of `{name}` at {when}");
        caller.warn(Diagnostic::warning(caller.span_of(Argument::At), message));
    }

    Ok(Frequencies {
        name: name.clone(),
        time,
        bins: histogram(caller, &counts, max_bins)?,
    })
}

impl Frequencies {
    pub fn table(&self) -> Table {
        let lows = self.bins.iter().map(|bin| bin.low).collect();
        let highs = self.bins.iter().map(|bin| bin.high).collect();
        let counts: Vec<usize> = self.bins.iter().map(|bin| bin.runs[1] as usize).collect();
        let total: usize = counts.iter().sum();
        let shares = counts
            .iter()
            .map(|count| *count as f64 / total as f64)
            .collect();

        Table::default()
            .with("low", Column::Numbers(lows))
            .with("high", Column::Numbers(highs))
            .with("traces", Column::counts(counts))
            .with("share", Column::Rounded(shares, 4))
    }
}
