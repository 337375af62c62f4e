//! Runs an operator over a whole trace, from signals in memory or straight from the samples.

use super::buffer::{Buffer, walk};
use super::columns::Columns;
use super::frame::{FrameRef, PIECE, SlotRef};
use crate::engine::operators::{Boundary, Change, Operator, Order, Workings};
use crate::ir::{Float, Int};
use crate::logic::CoreTerm;

/// This knows nothing of terms, so one copy serves every node with the same operator.
pub fn on_pieces<'a>(
    frame: FrameRef<'a>,
    operator: Operator,
    out: SlotRef<'a>,
    inputs: &[SlotRef<'a>],
) {
    // Each change is the start of some piece of an input.
    let none = frame.code.int(0);
    let bytes = inputs.iter().fold(none, |sum, input| sum + input.bytes());
    let order = operator.order();

    run(frame, operator, out, bytes, |workings| {
        walk(frame, inputs, order, |span| {
            let boundary = match order {
                Order::Forward => Boundary::before(span.start),
                Order::Backward => Boundary::after(span.end),
            };
            let change = Change {
                start: span.start,
                boundary,
                values: &span.values,
            };
            operator.advance(workings, &change);
        });
    });
}

/// Each row is a change, and the terms are compiled into the loop.
pub fn on_terms<'a>(
    frame: FrameRef<'a>,
    operator: Operator,
    out: SlotRef<'a>,
    inputs: &[&CoreTerm],
) {
    let columns = Columns::new(frame, inputs.iter().map(|term| term.as_part()));
    let order = operator.order();

    // A sample starts at an instant and ends in a stretch.
    let boundary = match order {
        Order::Forward => Boundary::Stretch,
        Order::Backward => Boundary::Instant,
    };

    run(frame, operator, out, frame.count() * PIECE, |workings| {
        each_row(frame, order, |row| {
            let mut terms = columns.at(row);
            let values: Vec<Float> = inputs.iter().map(|term| terms.term(term)).collect();
            let change = Change {
                start: frame.position(row),
                boundary,
                values: &values,
            };
            operator.advance(workings, &change);
        });
    });
}

pub fn each_row<'a>(frame: FrameRef<'a>, order: Order, visit: impl FnOnce(Int<'a>)) {
    let code = frame.code;
    let row = code.var(match order {
        Order::Forward => code.int(0),
        Order::Backward => frame.count() - 1,
    });

    code.repeat(|| {
        visit(row.get());
        row.advance(order.sign());
        match order {
            Order::Forward => row.get().lt(frame.count()),
            Order::Backward => row.get().ge(0),
        }
    });
}

/// All that surrounds the loop over the changes, which come to some bytes of pieces at most.
fn run<'a>(
    frame: FrameRef<'a>,
    operator: Operator,
    out: SlotRef<'a>,
    bytes: Int<'a>,
    each_change: impl FnOnce(&Workings<'_, 'a, Buffer<'a>>),
) {
    let code = frame.code;
    let bytes = bytes + operator.extra_pieces() * PIECE;
    let sink = Buffer::new(frame, out, bytes, operator.order());

    // One call sees the whole trace, so what the operator keeps can stay in registers.
    let mut memory = Vec::new();
    for sense in operator.memory() {
        memory.push(code.var(code.float(sense.bottom())));
    }
    let workings = Workings {
        sink: &sink,
        memory: &memory,
        view: operator.has_reach().then(|| frame.view()),
    };

    operator.start(&sink);
    each_change(&workings);
    operator.finish(&workings, frame.end());
    sink.publish();
}
