//! The best value of a signal that slopes, in a sliding window.
//!
//! Seen through the window, one segment is a climb to its best value, a plateau as long as the window,
//! and a descent. It has only the climb if it rises, and only the descent if it falls. What has been
//! written so far can only fall from where the new segment comes into view, so the two cross once at
//! most. As for held signals, the tail of the output is then the queue of what may yet be best.
//!
//! ```text
//! F[0, 2] of a signal that falls from 4 to 0 on [4, 6], and rises to 4 on [6, 8]
//!
//!     the fall comes     4 until 4, falling to 0 at 6
//!     the rise comes     4 until 4, falling to 2 at 5, climbing to 4 at 6, and 4 until 8
//! ```
//!
//! The idea is that of Donzé, Ferrère and Maler, "Efficient robust monitoring for STL" (2013).
//!
//! Segments that cannot show may be left out, for no longer than the window at a time. The output may
//! start before the signal does and end after it, and its runner trims it.

use super::crossing::{meeting_value, ticks_to_zero};
use super::segment::{Segment, SegmentSink, tick};
use crate::engine::operators::view::View;
use crate::ir::{Float, Int, Sense};
use crate::logic::FARTHEST;

/// Until the window meets the signal it is empty, and the best of nothing is the bottom.
pub fn start<'a>(sink: &impl SegmentSink<'a>, sense: Sense, view: View<'a>) {
    let code = sink.begin().code();
    // No window sees so far back, so this segment is never taken back.
    let long_ago = code.int(-4 * FARTHEST);
    let bottom = code.float(sense.bottom());
    sink.write(Segment::level(
        long_ago,
        view.seen_from(sink.begin()),
        bottom,
    ));
}

pub fn advance<'a>(sink: &impl SegmentSink<'a>, sense: Sense, view: View<'a>, new: Segment<'a>) {
    let code = new.start.code();
    let climb = Segment {
        start: view.seen_from(new.start),
        end: view.seen_from(new.end),
        ..new
    };
    let descent = Segment {
        start: view.seen_until(new.start),
        end: view.seen_until(new.end),
        ..new
    };

    let peak = new.best(sense);
    let rises = new.to.beats(new.from, sense);
    let plateau_start = rises.choose(climb.end, climb.start);
    let plateau_end = rises.choose(descent.end, descent.start);

    flood(sink, sense, plateau_start, peak);
    // If any of the tail is left on the plateau, it hides all of the climb.
    code.when(rises & sink.last().end.le(plateau_start), || {
        overtake(sink, sense, climb);
    });

    append(sink, Segment::level(sink.last().end, plateau_end, peak));
    let start = plateau_end;
    append(sink, Segment { start, ..descent });
}

/// Once the window has left the signal, it is empty again.
pub fn finish<'a>(sink: &impl SegmentSink<'a>, sense: Sense) {
    let bottom = sink.limit().code().float(sense.bottom());
    append(sink, Segment::level(sink.last().end, sink.limit(), bottom));
}

/// The window is at its top from some position on.
pub fn finish_with_witness<'a>(sink: &impl SegmentSink<'a>, sense: Sense, from: Int<'a>) {
    let top = from.code().float(sense.top());
    flood(sink, sense, from, top);
    append(sink, Segment::level(sink.last().end, sink.limit(), top));
}

fn append<'a>(sink: &impl SegmentSink<'a>, segment: Segment<'a>) {
    let shows = segment.start.lt(segment.end.min(sink.limit()));
    shows.code().when(shows, || sink.write(segment));
}

/// Takes back what a level beats, from some position on.
fn flood<'a>(sink: &impl SegmentSink<'a>, sense: Sense, from: Int<'a>, level: Float<'a>) {
    let code = from.code();
    code.while_(
        || sink.last().start.ge(from) & sink.last().from.beats(level, sense).negated(),
        || sink.retract(),
    );

    let tail = sink.last();
    code.when(tail.end.gt(from) & level.beats(tail.to, sense), || {
        let head = tail.at(from);
        code.either(
            head.beats(level, sense),
            || {
                let elapsed = ticks_to_zero(tail.from - level, tail.to - level, tail.ticks());
                let end = ((tick(tail.start) + elapsed) * 2).max(from);
                cut(sink, tail, end, level);
            },
            || sink.cut(from, head),
        );
    });
}

/// Writes a rising line in place of what it beats. The tail ends no later than the line does.
fn overtake<'a>(sink: &impl SegmentSink<'a>, sense: Sense, line: Segment<'a>) {
    let code = line.start.code();
    code.while_(
        || {
            let tail = sink.last();
            tail.start.ge(line.start) & tail.from.beats(line.at(tail.start), sense).negated()
        },
        || sink.retract(),
    );

    let tail = sink.last();
    let from = code.var(line.at(tail.end));
    code.when(
        tail.end.gt(line.start) & from.get().beats(tail.to, sense),
        || {
            // The two overlap from here to the end of the tail.
            let start = tail.start.max(line.start);
            let old = [tail.at(start), tail.to];
            let new = [line.at(start), from.get()];

            code.either(
                old[0].beats(new[0], sense),
                || {
                    let length = tick(tail.end) - tick(start);
                    let elapsed = ticks_to_zero(old[0] - new[0], old[1] - new[1], length);
                    from.set(meeting_value(old, new));
                    cut(
                        sink,
                        tail,
                        ((tick(start) + elapsed) * 2).max(start),
                        from.get(),
                    );
                },
                || {
                    from.set(new[0]);
                    sink.cut(start, old[0]);
                },
            );
        },
    );

    let shown = Segment {
        start: sink.last().end,
        from: from.get(),
        ..line
    };
    append(sink, shown);
}

/// Ends the tail at a crossing, which rounding must not move off it.
fn cut<'a>(sink: &impl SegmentSink<'a>, tail: Segment<'a>, end: Int<'a>, value: Float<'a>) {
    sink.cut(end.max(tail.start + 1).min(tail.end), value);
}
