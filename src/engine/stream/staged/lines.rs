//! The atoms that slope: each row ends a stretch of their lines, and has an instant of its own.
//!
//! ```text
//! x > 0, where x is -1 at time 0 and 3 at time 4
//!
//!     the row at 0      fails at 0                          -1 at 0
//!     the row at 4      fails up to 1, holds up to 4        -1 rising to 3 on (0, 4]
//! ```

use super::ring::Writer;
use super::stage::Computation;
use crate::engine::export::sampled::{Row, Sample, Stretch};
use crate::engine::operators::linear::{Segment, SegmentSink, turn, uncrossed};
use crate::engine::operators::{Order, Sink};
use crate::engine::stream::atoms::keep_firsts;
use crate::engine::stream::inputs::Atom;
use crate::engine::stream::key::{BOTTOM, TOP};
use crate::engine::stream::state::State;
use crate::engine::terms::Terms;
use crate::ir::{Bool, Float, Int};
use crate::logic::{CoreTerm, Relation};

/// One line at a row, and the stretch that led there. Before the first row that is NaN.
#[derive(Clone, Copy)]
struct Arrival<'a> {
    stretch: Stretch<'a>,
    sample: Sample<'a>,
}

impl State<'_> {
    /// Adds what a row settles of an atom that slopes.
    pub fn compute_lines<'a>(
        &self,
        state: Int<'a>,
        computation: &Computation,
        sink: &Writer<'a>,
        row: &Row<'a>,
    ) {
        let befores: Vec<Float> = row.operands.iter().map(|it| it.before).collect();
        let values: Vec<Float> = row.operands.iter().map(|it| it.value).collect();
        keep_firsts(state, computation.atom, row.tick, &values);

        let mut arrivals = Vec::new();
        for (line, previous) in &computation.lines {
            let [before, value] = [&befores, &values].map(|operands| {
                let mut terms = self.terms(state, computation.atom, line.as_part(), operands);
                terms.term_or_nan(line)
            });
            let sample = Sample {
                tick: row.tick,
                before,
                value,
            };

            self.end_on_nan(state, value);
            let stretch = previous.advance(state, sample);
            arrivals.push(Arrival { stretch, sample });
        }

        match computation.atom.atom {
            Atom::Crossings(_, relation) => write_verdicts(sink, *relation, arrivals[0]),
            Atom::Lines(term) => write_segments(sink, term, &arrivals),
            Atom::Condition(_) => unreachable!("a held atom has no lines"),
        }
    }
}

/// Writes the verdict of a line that is compared with zero.
fn write_verdicts<'a>(sink: &Writer<'a>, relation: Relation, line: Arrival<'a>) {
    let Arrival { stretch, sample } = line;
    let instant = sample.tick * 2;

    let last = verdict(stretch.to, relation);
    instant
        .code()
        .when(verdict(stretch.from, relation).ne(last), || {
            let margin = Segment {
                start: stretch.start * 2,
                end: instant,
                from: stretch.from,
                to: stretch.to,
            };
            let position = turn(margin, relation);
            instant.code().when(position.lt(instant), || {
                Sink::write(sink, position, last);
            });
        });
    Sink::write(sink, instant, verdict(sample.value, relation));
}

fn verdict(margin: Float, relation: Relation) -> Int {
    let code = margin.code();
    let holds = match relation {
        Relation::Greater => code.float(0.0).lt(margin),
        Relation::AtLeast | Relation::Equal => code.float(0.0).le(margin),
    };
    holds.choose(code.int(TOP), code.int(BOTTOM))
}

/// Writes a nest of `min` and `max`, given each of its `CoreTerm::lines`.
fn write_segments<'a>(sink: &Writer<'a>, term: &CoreTerm, lines: &[Arrival<'a>]) {
    let tick = lines[0].sample.tick;
    let code = tick.code();
    let instant = tick * 2;

    // The stretch takes in the instant, unless a line jumps there.
    let meetings = lines.iter().map(|it| it.stretch.to.eq(it.sample.value));
    let is_continuous = meetings.fold(tick.gt(0), |all: Bool, meets| all & meets);
    let segments = lines.iter().map(|Arrival { stretch, .. }| Segment {
        start: stretch.start * 2 + 1,
        end: instant + is_continuous.bits(),
        from: stretch.from,
        to: stretch.to,
    });
    let segments: Vec<Segment> = segments.collect();

    code.when(tick.gt(0), || {
        uncrossed(&segments, Order::Forward, |span| {
            let segment = Segment {
                from: nest(term, span.iter().map(|line| line.from)),
                to: nest(term, span.iter().map(|line| line.to)),
                ..span[0]
            };
            SegmentSink::write(sink, segment);
        });
    });
    code.when(is_continuous.negated(), || {
        let value = nest(term, lines.iter().map(|line| line.sample.value));
        SegmentSink::write(sink, Segment::level(instant, instant + 1, value));
    });
}

/// The term, where its lines have some values.
fn nest<'a>(term: &CoreTerm, values: impl Iterator<Item = Float<'a>>) -> Float<'a> {
    let values: Vec<Float> = values.collect();
    let mut terms = Terms::unbound(values[0].code());
    for (line, value) in term.lines().iter().zip(values) {
        terms.bind(line, value);
    }
    terms.term(term)
}
