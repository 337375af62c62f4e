//! Where lines cross zero, or each other.
//!
//! A difference that runs from d0 to d1, of opposite signs, is zero after the share d0 / (d0 - d1)
//! of its length.

use super::segment::{Segment, tick};
use crate::engine::operators::order::Order;
use crate::ir::{Float, Int, Sense, Var};
use crate::logic::Relation;

/// The ticks after which a line from one value to another of the opposite sign is nearest to zero.
pub fn ticks_to_zero<'a>(from: Float<'a>, to: Float<'a>, length: Int<'a>) -> Int<'a> {
    (from / (from - to) * length.to_float()).nearest().to_int()
}

/// The position from which a comparison has the verdict of a margin's end, where that of its start is
/// another. It is past the margin's start, and at most the instant at which it ends.
///
/// The margin is zero at one instant, where `>` fails and `>=` holds. That instant is an end only if
/// the margin is exactly zero there, so a row keeps the verdict of its own values.
pub fn turn(margin: Segment<'_>, relation: Relation) -> Int<'_> {
    let Segment { from, to, .. } = margin;
    let zero = from.code().float(0.0);
    let length = margin.ticks();

    let latest = length - to.ne(zero).bits();
    let earliest = from.ne(zero).bits();
    let elapsed = ticks_to_zero(from, to, length).min(latest).max(earliest);

    let is_zero_like_start = match relation {
        Relation::Greater => from.le(zero),
        Relation::AtLeast | Relation::Equal => zero.le(from),
    };
    let position = (tick(margin.start) + elapsed) * 2 + is_zero_like_start.bits();
    position.min(tick(margin.end) * 2)
}

/// The value at which two lines cross, each given by its values at the two ends.
pub fn meeting_value<'a>(one: [Float<'a>; 2], other: [Float<'a>; 2]) -> Float<'a> {
    let first_lead = one[0] - other[0];
    let last_lead = one[1] - other[1];

    // This form gives exactly 0 for the two sides of an `abs`.
    let mut value = (other[1] * first_lead - other[0] * last_lead) / (first_lead - last_lead);
    // A level line then gives exactly its own value.
    for [first, last] in [one, other] {
        let at_least = first.best(last, Sense::Min).best(value, Sense::Max);
        value = first.best(last, Sense::Max).best(at_least, Sense::Min);
    }
    value
}

/// The most spans that `uncrossed` makes of some lines.
pub fn max_spans(lines: usize) -> i64 {
    (lines * (lines - 1) / 2 + 1) as i64
}

/// Parts some segments, which span the same positions, wherever two cross, and visits each span.
pub fn uncrossed<'a>(lines: &[Segment<'a>], order: Order, visit: impl FnOnce(&[Segment<'a>])) {
    if lines.len() == 1 {
        return visit(lines);
    }

    let code = lines[0].start.code();
    let entry = Edge::new(lines, order);
    // Rounding could make lines that are nearly one cross again, and a buffer has room for only so many.
    let spans_left = code.var(code.int(max_spans(lines.len())));

    code.repeat(|| {
        let exit = Edge::new(lines, order.reversed());
        let last_position = exit.position.get();
        spans_left.advance(-1);

        // Lines that do not cross in a span do not in a part of it, so one look at each pair will do.
        for one in 0..lines.len() {
            for other in 0..one {
                exit.draw_back(&entry, [one, other], order, spans_left.get());
            }
        }

        visit(&match order {
            Order::Forward => entry.up_to(&exit),
            Order::Backward => exit.up_to(&entry),
        });
        entry.move_to(&exit);
        exit.position.get().ne(last_position)
    });
}

/// One end of a span, with the value of each line there.
struct Edge<'a> {
    position: Var<'a, i64>,
    values: Vec<Var<'a, f64>>,
}

impl<'a> Edge<'a> {
    /// The end that a walk meets first.
    fn new(lines: &[Segment<'a>], order: Order) -> Self {
        let code = lines[0].start.code();
        let values = lines.iter().map(|line| code.var(line.ends(order)[0]));
        Self {
            position: code.var(match order {
                Order::Forward => lines[0].start,
                Order::Backward => lines[0].end,
            }),
            values: values.collect(),
        }
    }

    fn up_to(&self, later: &Self) -> Vec<Segment<'a>> {
        let pairs = self.values.iter().zip(&later.values);
        let segments = pairs.map(|(from, to)| Segment {
            start: self.position.get(),
            end: later.position.get(),
            from: from.get(),
            to: to.get(),
        });
        segments.collect()
    }

    fn move_to(&self, other: &Self) {
        self.position.set(other.position.get());
        for (own, value) in self.values.iter().zip(&other.values) {
            own.set(value.get());
        }
    }

    /// Moves toward the entry of its span, as far as the crossing of a pair of lines if they have one.
    fn draw_back(&self, entry: &Self, pair: [usize; 2], order: Order, spans_left: Int<'a>) {
        let code = spans_left.code();
        let [one, other] = pair.map(|line| [entry.values[line].get(), self.values[line].get()]);
        let first_lead = one[0] - other[0];
        let last_lead = one[1] - other[1];

        code.when((first_lead * last_lead).lt(code.float(0.0)), || {
            let first_tick = tick(entry.position.get());
            let length = (tick(self.position.get()) - first_tick) * order.sign();
            let elapsed = ticks_to_zero(first_lead, last_lead, length);

            code.when(
                elapsed.gt(0) & elapsed.lt(length) & spans_left.gt(0),
                || {
                    self.position.set((first_tick + elapsed * order.sign()) * 2);

                    let share = first_lead / (first_lead - last_lead);
                    let meeting = meeting_value(one, other);
                    for (line, value) in self.values.iter().enumerate() {
                        if pair.contains(&line) {
                            value.set(meeting);
                            continue;
                        }
                        let first = entry.values[line].get();
                        let partway = first + (value.get() - first) * share;
                        value.set(first.eq(value.get()).choose(first, partway));
                    }
                },
            );
        });
    }
}
