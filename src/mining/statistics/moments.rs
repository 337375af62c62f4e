//! `moments`: the mean and standard deviation of some terms over time, across traces.

use super::welford::Welford;
use crate::base::decimal::{nearest_f64, shortest};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::{Function, Samples, Term, ticks};
use crate::mining::named_term::NamedTerm;

const MAX_CELLS: usize = 10_000_000;

/// With no step given, the traces' own is taken if it makes no more steps than this.
const MAX_OWN_STEPS: f64 = 1000.0;

/// Otherwise it is the finest round step that makes no more than this.
const MAX_ROUND_STEPS: f64 = 200.0;

pub struct Moments {
    pub times: Vec<f64>,
    /// For each time, the number of traces that last so long.
    pub counts: Vec<usize>,
    pub terms: Vec<TermMoments>,
}

/// NaN at a time when too few traces know the term.
pub struct TermMoments {
    pub name: String,
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
}

/// The moments at each multiple of `every`. `span` is where that is written.
pub fn moments(
    runner: Runner,
    traces: &Traces,
    named_terms: &[NamedTerm],
    every: Option<f64>,
    span: Span,
) -> Result<Moments> {
    let mut times = times(traces, every, named_terms.len(), span)?;
    let terms: Vec<Term> = named_terms.iter().map(|named| named.term.clone()).collect();
    let (terms, batch) = runner.terms(traces, &terms)?;

    // Traces are added in turn, so that the last digits do not depend on the threads.
    let mut counts = vec![0; times.len()];
    let mut running = vec![vec![Welford::EMPTY; times.len()]; terms.len()];
    batch.for_each_in_turn(|_, samples| {
        let ticks = ticks_reached(samples, &times);
        for count in &mut counts[..ticks.len()] {
            *count += 1;
        }

        for (term, running) in terms.iter().zip(&mut running) {
            for (running, value) in running.iter_mut().zip(term.values_at(samples, &ticks)) {
                running.add(value);
            }
        }
        Ok(())
    })?;

    // The last time may be past the end of every trace.
    counts.retain(|&count| count > 0);
    times.truncate(counts.len());

    let mut terms = Vec::new();
    for (named, running) in named_terms.iter().zip(&running) {
        let running = &running[..times.len()];
        terms.push(TermMoments {
            name: named.name.clone(),
            means: running.iter().map(Welford::mean).collect(),
            deviations: running.iter().map(Welford::deviation).collect(),
        });
    }
    Ok(Moments {
        times,
        counts,
        terms,
    })
}

impl Moments {
    pub fn table(&self) -> Table {
        let mut columns = Vec::new();
        for term in &self.terms {
            let name = &term.name;
            let means = Column::Numbers(term.means.clone());
            let deviations = Column::Numbers(term.deviations.clone());
            columns.push((format!("{name}.mean"), means));
            columns.push((format!("{name}.deviation"), deviations));
        }

        Table::default()
            .with("time", Column::Numbers(self.times.clone()))
            .with("traces", Column::counts(self.counts.iter().copied()))
            .with_all(columns)
    }
}

/// The multiples of the step, through the end of the longest trace.
fn times(traces: &Traces, every: Option<f64>, terms: usize, span: Span) -> Result<Vec<f64>> {
    let longest = traces.longest();
    let every = match every {
        Some(every) if every > 0.0 => every,
        Some(_) => return Err(Diagnostic::error(span, "`every` must be above 0")),
        None => default_step(traces, longest),
    };

    // One is for time 0, and one in case the division rounds down.
    let rows = (longest / every + 2.0).floor();
    if rows * (terms + 1) as f64 > MAX_CELLS as f64 {
        let every = shortest(every);
        let message =
            format!("a row every {every} is past the limit of {MAX_CELLS} times and means");
        return Err(Diagnostic::error(span, message).hint("raise `every:`"));
    }

    // In decimals, 3 × 0.1 is the 0.3 that a sample may have.
    let multiples = 0..rows as usize;
    Ok(multiples
        .map(|row| Function::Multiply.apply_in_decimals(row as f64, every))
        .collect())
}

fn default_step(traces: &Traces, longest: f64) -> f64 {
    if let Some(step) = traces.sampling_step()
        && longest / step <= MAX_OWN_STEPS
    {
        return step;
    }

    // Traces of one sample have no length to take a logarithm of.
    let exponent = if longest > 0.0 {
        (longest / MAX_ROUND_STEPS).log10().floor() as i32
    } else {
        0
    };
    [1, 2, 5]
        .into_iter()
        .map(|digit| nearest_f64(digit, exponent))
        .find(|step| longest / step <= MAX_ROUND_STEPS)
        .unwrap_or_else(|| nearest_f64(10, exponent))
}

/// The tick of each of the `times` that the trace reaches.
fn ticks_reached(samples: &Samples, times: &[f64]) -> Vec<i64> {
    let ticks_per_unit = samples.tick.per_unit();
    let all = times
        .iter()
        .map(|time| samples.origin + ticks(*time, ticks_per_unit));
    all.take_while(|tick| *tick <= samples.end).collect()
}
