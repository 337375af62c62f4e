//! Inputs that differ from one window of a trace to the next.
//!
//! `time`, `integral`, `initial` and `final` are those of the window, and so is what is computed from
//! them, as in `integral(time * abs(x - final(x)))`. For such inputs each window stands as a trace of
//! its own. What it shares with its trace, here `x`, is computed once and cut to it.

use std::collections::HashMap;

use rayon::prelude::*;

use super::copied::Copied;
use super::gaps::joined;
use super::resampled::{Raw, Resampled, owner};
use super::resident::{InputSummary, asked_ticks};
use super::selection::Traces;
use super::series::{Series, extent_of};
use super::signals::{Signals, Trace};
use super::terms::Terms;
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::logic::{Part, Samples, Term, TermKind, WrittenPart};

/// The inputs of one window.
pub struct Windowed {
    pub copy: Copied,
    pub summaries: Vec<InputSummary>,
}

pub fn is_needed(traces: &Traces, inputs: &[Term]) -> bool {
    inputs.iter().any(|input| differs(input.as_part()))
        && traces.parts.iter().any(|part| part.window.is_some())
}

/// Whether a part depends on where its window starts or ends.
fn differs(part: WrittenPart) -> bool {
    match part.term().map(Term::kind) {
        Some(
            TermKind::Time | TermKind::Integral(_) | TermKind::Initial(_) | TermKind::Final(_),
        ) => true,
        // These look back before the window, so all that is in them is the whole trace's.
        Some(TermKind::Deriv(_) | TermKind::Moving { .. } | TermKind::Age(_)) => false,
        _ => part.operands().into_iter().any(differs),
    }
}

/// The greatest terms that read a signal and are the same in every window.
fn collect_shared(part: WrittenPart, shared: &mut Vec<Term>) {
    match part {
        Part::Term(term)
            if !differs(part)
                && !matches!(term.kind(), TermKind::Gaps(_) | TermKind::Approached(_)) =>
        {
            if term.has_signal() && !shared.contains(term) {
                shared.push(term.clone());
            }
        }
        // Its branches are computed with their guards.
        Part::Term(term) if let TermKind::If(choice) = term.kind() => {
            collect_shared(choice.condition.as_part(), shared);
            for branch in choice.guarded_branches() {
                collect_shared(branch.as_part(), shared);
            }
        }
        _ => {
            for operand in part.operands() {
                collect_shared(operand, shared);
            }
        }
    }
}

/// The inputs of each window, of traces that are in memory.
pub fn compute(context: &Context, traces: &Traces, inputs: &[Term]) -> Result<Vec<Windowed>> {
    let signals = Signals::read(context, traces, inputs)?;
    let asked = asked_ticks(traces);
    let mut shared = Vec::new();
    for input in inputs {
        collect_shared(input.as_part(), &mut shared);
    }

    let indices: Vec<usize> = (0..traces.len()).collect();
    let groups = indices.par_chunk_by(|one, other| traces.source(*one) == traces.source(*other));
    let groups = groups.map(|windows| {
        let source = traces.source(windows[0]);
        let trace = signals.in_trace(source);
        if let Some(asked) = &asked[source] {
            trace.check_no_silence(asked)?;
        }
        of_trace(&trace, windows, &shared, inputs)
    });

    // Every result is collected first, so that the error is the same on any number of threads.
    let groups: Vec<Result<Vec<Windowed>>> = groups.collect();
    let groups: Vec<Vec<Windowed>> = groups.into_iter().collect::<Result<_>>()?;
    Ok(groups.into_iter().flatten().collect())
}

fn of_trace(
    trace: &Trace,
    windows: &[usize],
    shared: &[Term],
    inputs: &[Term],
) -> Result<Vec<Windowed>> {
    let mut wholes = Vec::with_capacity(shared.len());
    for term in shared {
        wholes.push(Terms::of_trace(trace).series(term)?.filled(trace.end()));
    }

    let mut all = Vec::with_capacity(windows.len());
    for index in windows {
        let (start, end) = trace.signals.traces.span(*index);
        let rows = &trace.clock.ticks[trace.signals.traces.rows(*index)];
        let mut ticks = [&[start], rows, &[end]].concat();
        ticks.dedup();
        for tick in &mut ticks {
            *tick -= start;
        }

        let given = shared
            .iter()
            .zip(wholes.iter().map(|whole| cut(whole, start, end)));
        let given: HashMap<&Term, Series> = given.collect();
        let raw = Raw {
            ticks: &[],
            columns: Vec::new(),
        };
        let resampled = Resampled::new(&Terms::of_window(trace, &ticks, &given), &raw, inputs, 0)?;

        let samples = Samples {
            end: end - start,
            tick: trace.clock.tick,
            ..samples_of(&resampled, inputs)
        };
        let summaries = samples
            .columns
            .iter()
            .enumerate()
            .map(|(input, values)| InputSummary {
                extent: extent_of(values),
                has_gaps: !resampled.gaps_of(input).is_empty(),
            });
        all.push(Windowed {
            copy: Copied::new(&samples),
            summaries: summaries.collect(),
        });
    }
    Ok(all)
}

/// The part of a series in a window, counted from its start. It is unknown before the trace starts.
fn cut<'a>(whole: &Series, start: i64, end: i64) -> Series<'a> {
    let mut part = whole.cropped(start, end);
    for tick in part.ticks.to_mut() {
        *tick -= start;
    }

    let later = &whole.gaps[whole.gaps.partition_point(|gap| gap.end <= start)..];
    let inside = later.iter().take_while(|gap| gap.start <= end);
    let mut gaps: Vec<_> = inside
        .map(|gap| (gap.start - start).max(0)..gap.end.saturating_sub(start))
        .collect();
    gaps.push(0..-start);
    Series {
        gaps: joined(gaps, end - start),
        ..part
    }
}

/// The rows of inputs that borrow nothing from a dataset.
fn samples_of<'a>(resampled: &'a Resampled, inputs: &[Term]) -> Samples<'a> {
    let columns = (0..inputs.len()).filter_map(|input| {
        let own = resampled.columns[input].as_deref();
        own.or_else(|| Some(&resampled.columns[owner(inputs, input)?].as_deref()?[1..]))
    });
    Samples {
        ticks: resampled.ticks.as_deref().unwrap_or_default(),
        columns: columns.collect(),
        ..Samples::default()
    }
}
