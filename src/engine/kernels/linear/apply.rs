//! Runs an operator over a whole trace that slopes, from signals in memory or from the samples.

use super::buffer::{Buffer, Signal, walk};
use super::stretches::Stretches;
use super::thinning::Thinner;
use crate::engine::kernels::apply::each_row;
use crate::engine::kernels::frame::{FrameRef, SlotRef};
use crate::engine::operators::linear::{LinearWorkings, SegmentSink, max_spans, uncrossed};
use crate::engine::operators::{Operator, Order};
use crate::ir::{FunctionId, Int, Sense};
use crate::logic::CoreTerm;

/// This knows nothing of terms, so one copy serves every node with the same operator and shapes.
pub fn on_pieces<'a>(
    frame: FrameRef<'a>,
    operator: Operator,
    out: SlotRef<'a>,
    inputs: &[Signal<'a>],
) {
    let none = frame.code.int(0);
    let overlaps = inputs.iter().fold(none, |sum, input| sum + input.pieces());
    let order = operator.order();

    run(
        frame,
        operator,
        out,
        overlaps * max_spans(inputs.len()),
        |workings| {
            walk(frame, inputs, order, |overlap| {
                uncrossed(&overlap.parts(), order, |span| {
                    operator.advance_linear(workings, span);
                });
            });
        },
    );
}

/// The terms are compiled into a loop over the rows.
pub fn on_terms<'a>(
    frame: FrameRef<'a>,
    operator: Operator,
    out: SlotRef<'a>,
    inputs: &[&CoreTerm],
) {
    let stretches = Stretches::new(frame, inputs);
    let order = operator.order();

    run(frame, operator, out, spans(frame, &stretches), |workings| {
        each_row(frame, order, |row| {
            uncrossed(&stretches.lines_at(row), order, |span| {
                operator.advance_linear(workings, &stretches.terms_in(span));
            });
        });
    });
}

/// The same for a window, which is not shown the rows that cannot show through it. `records` is
/// `thinning::records`.
pub fn window_on_term<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    out: SlotRef<'a>,
    term: &CoreTerm,
    records: FunctionId,
) {
    let operator = Operator::Window(sense);
    let stretches = Stretches::new(frame, &[term]);
    let thinner = Thinner::new(frame, sense, term, records);

    run(frame, operator, out, spans(frame, &stretches), |workings| {
        thinner.each_row(&stretches, |row| {
            uncrossed(&stretches.lines_at(row), Order::Forward, |span| {
                operator.advance_linear(workings, &stretches.terms_in(span));
            });
        });
    });
}

/// A term as segments.
pub fn sample<'a>(frame: FrameRef<'a>, out: SlotRef<'a>, term: &CoreTerm) {
    let stretches = Stretches::new(frame, &[term]);
    let sink = Buffer::new(frame, out, spans(frame, &stretches), Order::Forward);

    each_row(frame, Order::Forward, |row| {
        uncrossed(&stretches.lines_at(row), Order::Forward, |span| {
            sink.write(stretches.terms_in(span)[0]);
        });
    });
    sink.publish();
}

/// The most spans that the rows can be parted into.
fn spans<'a>(frame: FrameRef<'a>, stretches: &Stretches) -> Int<'a> {
    frame.count() * max_spans(stretches.line_count())
}

/// All that surrounds the loop over some spans.
fn run<'a>(
    frame: FrameRef<'a>,
    operator: Operator,
    out: SlotRef<'a>,
    spans: Int<'a>,
    each_span: impl FnOnce(&LinearWorkings<'_, 'a, Buffer<'a>>),
) {
    let code = frame.code;
    let segments = spans * operator.segments_per_span() + operator.extra_pieces();
    let sink = Buffer::new(frame, out, segments, operator.order());

    let mut memory = Vec::new();
    for sense in operator.memory() {
        memory.push(code.var(code.float(sense.bottom())));
    }
    let workings = LinearWorkings {
        sink: &sink,
        memory: &memory,
        view: operator.has_reach().then(|| frame.view()),
    };

    operator.start_linear(&workings);
    each_span(&workings);
    operator.finish_linear(&workings);

    if operator.has_reach() {
        sink.publish_trimmed();
    } else {
        sink.publish();
    }
}
