//! The values of some terms over time, to be drawn or saved.

use rayon::prelude::*;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Runner;
use crate::logic::{CoreTerm, Function, Samples, Term, TermKind};
use crate::mining::named_term::NamedTerm;

/// A jump is written as two rows, which are this many times closer than the step before them.
const JUMP_SHARPNESS: i64 = 1_000_000;

/// Some terms on some traces, with a row wherever any of them turns or jumps.
pub struct Sampler {
    terms: Vec<CoreTerm>,
    batch: Batch,
}

/// A term at one row. Both values are NaN where it is unknown.
#[derive(Clone, Copy)]
pub struct Breakpoint {
    /// From the start of the trace or window.
    pub tick: i64,
    /// What it came to just before.
    pub approached: f64,
    pub taken: f64,
}

impl Sampler {
    /// `span` is where the traces are written.
    pub fn new(runner: Runner, traces: &Traces, terms: &[Term], span: Span) -> Result<Self> {
        let mut exact = Vec::new();
        for term in terms {
            exact.push(with_corners(&traces.bind(term)?));
        }

        let (terms, batch) = runner.terms(traces, &exact)?;
        Ok(Self {
            terms,
            batch: batch.in_memory(span)?,
        })
    }

    pub fn is_linear(&self, term: usize) -> bool {
        self.terms[term].slopes()
    }

    /// The last is at the end of the trace.
    pub fn breakpoints(&self, term: usize, trace: usize) -> Vec<Breakpoint> {
        let samples = self.view(trace);
        let term = &self.terms[term];
        let taken: Vec<f64> = term.stream(&samples, &[]).collect();
        let ends = term.at_end().values(&samples, &[], 0..taken.len() - 1);

        let approached = taken[..1].iter().chain(&ends);
        let rows = samples.ticks.iter().zip(approached).zip(&taken);
        let points = rows.map(|((tick, approached), taken)| Breakpoint {
            // A row from before the start is read at the start.
            tick: (tick - samples.origin).max(0),
            approached: *approached,
            taken: *taken,
        });
        let mut points: Vec<Breakpoint> = points.collect();

        let duration = samples.end - samples.origin;
        if points.last().is_some_and(|last| last.tick < duration) {
            let last = term.value_at(&samples, &[], samples.end);
            points.push(Breakpoint {
                tick: duration,
                approached: last,
                taken: last,
            });
        }
        points
    }

    fn view(&self, trace: usize) -> Samples<'_> {
        let mut samples = Samples::default();
        self.batch.view(trace, &mut samples);
        samples
    }

    /// The times of one trace, and then each term's values. Joining them gives the linear ones back.
    fn columns(&self, trace: usize) -> Vec<Vec<f64>> {
        let samples = self.view(trace);
        let terms = 0..self.terms.len();
        let lines: Vec<Vec<Breakpoint>> = terms
            .clone()
            .map(|term| self.breakpoints(term, trace))
            .collect();
        let linear: Vec<usize> = terms.filter(|term| self.is_linear(*term)).collect();

        let mut columns = vec![Vec::new(); 1 + lines.len()];
        let mut previous = 0;
        for (row, &Breakpoint { tick, .. }) in lines[0].iter().enumerate() {
            let just_before = tick - ((tick - previous) / JUMP_SHARPNESS).max(1);
            if just_before > previous && linear.iter().any(|term| lines[*term][row].jumps()) {
                columns[0].push(samples.tick.time(just_before));
                for (column, term) in columns[1..].iter_mut().zip(&self.terms) {
                    column.push(term.value_at(&samples, &[], samples.origin + just_before));
                }
            }

            columns[0].push(samples.tick.time(tick));
            for (column, line) in columns[1..].iter_mut().zip(&lines) {
                column.push(line[row].taken);
            }
            previous = tick;
        }
        columns
    }
}

impl Breakpoint {
    fn jumps(self) -> bool {
        const ROUNDING: f64 = 1e-12;

        let gap = (self.taken - self.approached).abs();
        let is_unknown_from_here = self.taken.is_nan() && !self.approached.is_nan();
        is_unknown_from_here || gap > ROUNDING * self.taken.abs().max(self.approached.abs())
    }
}

/// An engine finds the corners of `abs`, `min` and `max` as it goes. The operand of `shift` has rows there.
fn with_corners(term: &Term) -> Term {
    if term.find_terms(has_corners).is_empty() {
        return term.clone();
    }

    let kind = TermKind::Shift {
        term: term.clone(),
        by: Term::number(0.0, term.span()),
    };
    Term::new(kind, term.span())
}

fn has_corners(term: &Term) -> bool {
    let can_turn = matches!(
        term.kind(),
        TermKind::Unary(Function::Abs, _) | TermKind::Binary(Function::Min | Function::Max, ..)
    );
    can_turn && term.is_linear()
}

/// A row for each instant of each trace: its `trace`, its `time`, any `label`, and each of one or more terms.
pub fn samples(runner: Runner, traces: &Traces, terms: &[NamedTerm], span: Span) -> Result<Table> {
    // Windows can overlap without limit.
    let rows: usize = (0..traces.len()).map(|trace| traces.size(trace)).sum();
    let bytes = rows.saturating_mul(2 * (terms.len() + 2) * size_of::<f64>());
    if bytes > runner.context.memory().max_resident() {
        let error = Diagnostic::error(span, format!("these {rows} rows do not fit in memory"));
        return Err(error.hint("take fewer traces or signals, or raise `--memory`"));
    }

    let plain: Vec<Term> = terms.iter().map(|named| named.term.clone()).collect();
    let sampler = Sampler::new(runner, traces, &plain, span)?;
    let by_trace = (0..traces.len()).into_par_iter().map(|trace| {
        runner.context.checkpoint()?;
        Ok(sampler.columns(trace))
    });
    let by_trace: Vec<Vec<Vec<f64>>> = by_trace.collect::<Result<_>>()?;

    let mut owners = Vec::new();
    let mut columns = vec![Vec::new(); 1 + terms.len()];
    for (trace, own) in by_trace.into_iter().enumerate() {
        owners.resize(owners.len() + own[0].len(), trace as u32);
        for (column, cells) in columns.iter_mut().zip(own) {
            column.extend(cells);
        }
    }

    let labels = traces.labels().map(|(name, labels)| {
        let texts = (0..traces.len()).map(|trace| labels.word(trace).into());
        (name, Column::Categories(texts.collect(), owners.clone()))
    });
    let mut columns = columns.into_iter().map(Column::Numbers);
    let names = terms.iter().map(|named| named.name.clone());
    Ok(Table::default()
        .with(
            "trace",
            Column::Categories(traces.names(runner.context)?, owners),
        )
        .with_all(columns.next().map(|times| ("time".into(), times)))
        .with_all(labels)
        .with_all(names.zip(columns)))
}
