//! Gives each stage its lengths in ticks, and its memory.

use super::capacity::{KEPT_BYTES, Room};
use super::look_ahead::{Ends, ROW_BYTES};
use super::ring::Region;
use super::stage::{Following, Stages, Work};
use crate::engine::export::Cells;
use crate::engine::export::abi::VerdictFields;
use crate::engine::export::sampled::Step;
use crate::engine::operators::View;
use crate::engine::stream::sizer::{Range, Sizer, near_and_far};
use crate::engine::stream::state::State;
use crate::ir::{Float, Int, WORD};
use crate::logic::{CoreTerm, Direction, Interval};

/// Sets every window and length, and gives how far the stream looks.
pub fn aim<'a>(sizer: &mut Sizer<'a>, stages: &Stages, cells: Cells) -> Range<'a> {
    let none = Range::none(sizer.code);
    let mut ranges: Vec<Range> = Vec::new();
    for stage in &stages.list {
        let read = stage.readers.iter().map(|reader| ranges[reader.source]);
        let inner = read.fold(none, Range::hull);
        ranges.push(aim_stage(sizer, &stage.work, cells).through(inner));
    }

    // The subject looks furthest, unless the plan has folded away an atom that is still computed.
    ranges.into_iter().fold(none, Range::hull)
}

/// Sets the fields of one stage, and gives how far it looks by itself.
fn aim_stage<'a>(sizer: &mut Sizer<'a>, work: &Work, cells: Cells) -> Range<'a> {
    let none = Range::none(sizer.code);
    match work {
        Work::Follow(following) => aim_follower(sizer, following),
        Work::LookAhead(interval, fields) => {
            aim_until(sizer, interval, Direction::Future, fields.ends)
        }
        Work::SlopingUntil(interval, fields) => {
            aim_until(sizer, interval, Direction::Future, fields.queue.ends)
        }
        Work::Since(interval, fields) => aim_until(sizer, interval, Direction::Past, fields.ends),
        Work::Apply(applying) if let Some(sight) = applying.sight => {
            sizer.set_view(sight.fields, sight.reach);
            sizer.range(sight.reach)
        }

        Work::Read(_, Some(max_gap)) => {
            let length = cells.max_gap().unwrap_or(f64::INFINITY);
            let ticks = sizer.ticks(sizer.code.float(length));
            sizer.set(*max_gap, ticks);
            none
        }
        Work::Read(..) | Work::Apply(_) | Work::Compute(_) | Work::Constant(_) => none,
    }
}

fn aim_follower<'a>(sizer: &mut Sizer<'a>, following: &Following) -> Range<'a> {
    let Some(length) = following.length else {
        return Range::none(sizer.code);
    };

    let ticks = sizer.length(length.term);
    sizer.set(length.field, ticks);
    let ahead = match following.step {
        // A shift looks either way by its sign, and a window looks back.
        Step::Shift(_) => ticks,
        // A filter has all of the past in one value.
        Step::Lowpass(_) => sizer.code.int(0),
        _ => ticks.max(1) * -1,
    };
    Range {
        ahead: ahead.max(0),
        back: (ahead * -1).max(0),
    }
}

fn aim_until<'a>(
    sizer: &mut Sizer<'a>,
    interval: &Interval<CoreTerm>,
    direction: Direction,
    ends: Ends,
) -> Range<'a> {
    let bounds = sizer.bounds(interval);
    let [near, far] = near_and_far(bounds);
    sizer.set(ends.is_open, View::is_low_open(bounds[0], interval.open));
    sizer.set(ends.near, near * 2);
    sizer.set(ends.far, far * 2);

    // A since carries all that lies beyond its near end in one value.
    let none = Range::none(sizer.code);
    match direction {
        Direction::Future => Range { ahead: far, ..none },
        Direction::Past => Range { back: near, ..none },
    }
}

/// Places all that grows with the rate, given the room of each stage.
pub fn place<'a>(
    sizer: &mut Sizer<'a>,
    stream: &State,
    stages: &Stages,
    max_samples: Int<'a>,
    rooms: &[Room<'a>],
) {
    sizer.place_array(stages.recent.offset, max_samples.to_float(), WORD.into());

    // One call may settle all that the subject holds.
    let verdicts = rooms[stages.body.verdict.source].pieces;
    sizer.place_array(stream.header.verdicts, verdicts, VerdictFields::BYTES);
    sizer.set(stages.max_verdicts, verdicts.to_int());

    for (stage, room) in stages.list.iter().zip(rooms) {
        if let Some(region) = stage.side_region() {
            match stage.work {
                Work::Follow(_) => place_region(sizer, region, room.ring, KEPT_BYTES),
                // Each span is queued as two rows.
                Work::SlopingUntil(..) => place_region(sizer, region, room.ring * 2.0, ROW_BYTES),
                _ => place_region(sizer, region, room.ring, ROW_BYTES),
            }
        }
        place_region(
            sizer,
            stage.ring.region,
            room.ring,
            stage.ring.piece_bytes(),
        );
    }
}

fn place_region<'a>(sizer: &mut Sizer<'a>, region: Region, count: Float<'a>, size: i64) {
    // With such a length, wrapping around is one `and`.
    let needed = count.to_int() * size;
    let power_of_two = sizer.code.int(i64::MIN) >> ((needed - 1).leading_zeros() - 1);

    let offset = sizer.take(power_of_two, count * (2.0 * size as f64));
    sizer.set(region.offset, offset);
    sizer.set(region.mask, power_of_two - 1);
}
