//! Runs a task on a trace.

use std::ops::Range;

use super::even::{self, Cadence};
use super::extreme::{Extreme, Max, Min};
use super::merge::merge;
use super::pieces::{Piece, Pieces, piece};
use super::scan::{self, Cutoff};
use super::task::{Kind, Task};
use super::terms::{CHUNK, Inputs, Term};
use super::view::View;
use super::{reduce, samples, until, windows};
use crate::engine::plan::{Id, Pass};
use crate::ir::Sense;

/// What one thread's kernels work in.
#[derive(Default)]
pub struct Scratch {
    /// If there is one, each term that would become pieces becomes only its verdict under this test.
    /// That keeps on which side of the cutoff each answer lies, and costs much less.
    pub cutoff: Option<Cutoff>,
    /// One for each term that a kernel reads.
    chunks: [Vec<f64>; 2],
    words: [Vec<u64>; 2],
    /// These two are for a window on a term.
    samples: Pieces,
    runs: [Vec<f64>; 2],
}

impl Scratch {
    #[inline]
    pub fn fit(&mut self, rows: usize) {
        if self.chunks[0].len() < rows.min(CHUNK) {
            self.chunks = [(); 2].map(|()| vec![0.0; rows.next_power_of_two().min(CHUNK)]);
        }
    }
}

pub enum Outcome {
    Number(f64),
    /// Where the pieces lie in the node's memory, for `Pieces::spanning`.
    Signal(Range<usize>),
}

impl Task {
    #[inline(always)]
    pub fn run(&self, inputs: &impl Inputs, scratch: &mut Scratch, out: &mut Pieces) -> Outcome {
        match self.sense {
            Sense::Max => run::<Max>(&self.kind, inputs, scratch, out),
            Sense::Min => run::<Min>(&self.kind, inputs, scratch, out),
        }
    }
}

#[inline(always)]
fn run<E: Extreme>(
    kind: &Kind,
    inputs: &impl Inputs,
    scratch: &mut Scratch,
    out: &mut Pieces,
) -> Outcome {
    let frame = inputs.frame();
    let [chunk, other_chunk] = &mut scratch.chunks;
    let [words, other_words] = &mut scratch.words;

    Outcome::Signal(match (kind, scratch.cutoff) {
        (Kind::Constant, _) => {
            out.room(1)[0] = piece(frame.begin, E::TOP);
            0..1
        }
        (Kind::Pulse(bounds), _) => {
            windows::pulse::<E>(frame.begin..frame.end, bounds.view(inputs), out)
        }
        (Kind::Scan(condition), _) => {
            let margin = condition.margin.reader(inputs, chunk);
            scan::test(margin, condition.cutoff, words);
            let if_set = Sense::Max.flipped_if(condition.is_negated).top();
            scan::to_pieces(words, inputs.ticks(), if_set, out)
        }

        (Kind::Sample(term), Some(cutoff)) => {
            scan::test(term.reader(inputs, chunk), cutoff, words);
            scan::to_pieces(words, inputs.ticks(), f64::INFINITY, out)
        }
        (Kind::Sample(term), None) => samples::all(term.reader(inputs, chunk), out),
        (Kind::Merge(sides), _) => merge::<E>(signals(inputs, sides), out),

        (Kind::WindowOnVerdicts(bounds, input), _) | (Kind::Window(bounds, input), Some(_)) => {
            windows::widen::<E>(inputs.signal(*input), bounds.view(inputs), out)
        }
        (Kind::Window(bounds, input), None) => match bounds.view(inputs) {
            view if view.is_shift() => windows::shift::<E>(inputs.signal(*input), view, out),
            view => windows::queue::<E>(inputs.signal(*input), view, out),
        },
        (Kind::WindowOnTerm(bounds, term), _) => {
            window_on_term::<E>(term, bounds.view(inputs), inputs, scratch, out)
        }

        (Kind::Until(direction, sides), _) => {
            until::on_pieces::<E>(*direction, signals(inputs, sides), out)
        }
        (Kind::UntilOnTerms(direction, [p, q], wanted), None) => {
            let first_row = wanted.as_ref().map_or(0, |pulse| {
                let start = pulse.view(inputs).seen_from(frame.begin) >> 1;
                inputs.ticks()[1..].partition_point(|tick| *tick <= start)
            });
            let sides = [p.reader(inputs, chunk), q.reader(inputs, other_chunk)];
            until::on_terms::<E, _>(*direction, sides, first_row, out)
        }
        (Kind::UntilOnTerms(direction, [p, q], _), Some(cutoff)) => {
            let ticks = inputs.ticks();
            scan::test(p.reader(inputs, chunk), cutoff, other_words);
            scan::test(q.reader(inputs, chunk), cutoff, words);
            until::on_words(E::SENSE, *direction, [other_words, words], ticks.len());
            scan::to_pieces(words, ticks, E::TOP, out)
        }

        (Kind::Reduce(sides), _) => {
            return Outcome::Number(reduce::of_pieces::<E>(signals(inputs, sides)));
        }
        (Kind::ReduceUnderFewPieces(sides), _) => {
            return Outcome::Number(reduce::under_few_pieces::<E>(signals(inputs, sides)));
        }
        (Kind::ReduceTerm(term, demand), _) => {
            let term = term.reader(inputs, chunk);
            return Outcome::Number(reduce::of_term::<E>(term, inputs.signal(*demand)));
        }
        (Kind::Gap(gap, sides), _) => {
            return Outcome::Number(reduce::gap::<E>(*gap, signals(inputs, sides), frame.end));
        }
    })
}

#[inline(always)]
fn signals<'i>(inputs: &'i impl Inputs, [left, right]: &[Id; 2]) -> [&'i [Piece]; 2] {
    [inputs.signal(*left), inputs.signal(*right)]
}

#[inline(never)]
fn window_on_term<E: Extreme>(
    term: &Term,
    view: View,
    inputs: &impl Inputs,
    scratch: &mut Scratch,
    out: &mut Pieces,
) -> Range<usize> {
    let trace = inputs.frame().begin..inputs.frame().end;
    let term = term.reader(inputs, &mut scratch.chunks[0]);
    let samples = &mut scratch.samples;

    if let Some(cutoff) = scratch.cutoff {
        let words = &mut scratch.words[0];
        scan::test(term, cutoff, words);
        let written = scan::to_pieces(words, inputs.ticks(), f64::INFINITY, samples);
        return windows::widen::<E>(samples.spanning(written, trace), view, out);
    }

    if Pass::Doubling.is_on()
        && let Some(cadence) = Cadence::of(inputs, view)
    {
        return even::window::<E>(term, view, cadence, &mut scratch.runs, out);
    }

    let written = samples::thinned::<E>(term, view, samples);
    let samples = samples.spanning(written, trace);
    if view.is_shift() {
        windows::shift::<E>(samples, view, out)
    } else if Pass::Sliding.is_on() {
        windows::slide::<E>(samples, view, out)
    } else {
        windows::queue::<E>(samples, view, out)
    }
}
