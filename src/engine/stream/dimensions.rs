//! What the arguments of `init` come to: the tick, each window in ticks, and where each ring lies.

use super::capacity::{Capacity, KEPT_BYTES};
use super::look_ahead::{Ends, ROW_BYTES};
use super::ring::{NEVER, Region};
use super::stage::{Following, Length, Sight, Work};
use super::state::State;
use crate::engine::export::abi::VerdictFields;
use crate::engine::export::clock::ticks_per_unit;
use crate::engine::export::decimal::{Wide, decade};
use crate::engine::export::layout::max_bytes;
use crate::engine::export::sampled::Step;
use crate::engine::export::values::{duration, written_duration};
use crate::engine::operators::{Reach, View, in_ticks};
use crate::ir::{Bool, Code, Float, Int, Sense, WORD};
use crate::logic::{CoreTerm, Direction, FARTHEST, Interval};

pub struct Dimensions<'a> {
    /// Whether the rate and the tick will do.
    pub is_valid: Bool<'a>,
    /// Whether no bound or length is NaN.
    pub is_defined: Bool<'a>,
    pub bytes: Int<'a>,
    /// The tick is ten to this power.
    pub exponent: Int<'a>,
    /// The fields that depend on the arguments.
    pub settings: Vec<Setting<'a>>,
}

pub struct Setting<'a> {
    pub field: i32,
    pub value: Int<'a>,
}

/// How far something looks from now, in ticks.
#[derive(Clone, Copy)]
struct Range<'a> {
    ahead: Int<'a>,
    back: Int<'a>,
}

impl<'a> Range<'a> {
    fn none(code: &'a Code) -> Self {
        Self {
            ahead: code.int(0),
            back: code.int(0),
        }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            ahead: self.ahead.max(other.ahead),
            back: self.back.max(other.back),
        }
    }

    /// Looking this far at something that looks as far as `inner`.
    fn through(self, inner: Self) -> Self {
        Self {
            ahead: (self.ahead + inner.ahead).min(FARTHEST),
            back: (self.back + inner.back).min(FARTHEST),
        }
    }
}

/// The ends of an interval in ticks, in order and from 0.
fn near_and_far([low, high]: [Int; 2]) -> [Int; 2] {
    [low.max(0), high.max(low).max(0)]
}

impl<'a> Dimensions<'a> {
    /// A `tick` of 0 asks for the usual one.
    pub fn new(stream: &State, parameters: &[Float<'a>], rate: Float<'a>, tick: Float<'a>) -> Self {
        let code = rate.code();

        // The usual tick is a millionth of the shortest step, or the power of ten below that.
        let is_usual = tick.eq(code.float(0.0));
        let tick = is_usual.choose(code.float(1.000001e-6) / rate, tick);
        let exponent = decade(tick).min(0);
        let is_tick_valid =
            code.float(1e-30).le(tick) & (is_usual | Wide::power_of_ten(exponent).high.eq(tick));

        let mut sizer = Sizer::new(stream, parameters, ticks_per_unit(exponent));
        let window = sizer.aim_stages();
        sizer.aim_outer();

        // The factor makes up for rounding, and the sum for the samples at both ends.
        let limit = code.float(max_bytes(code.machine()));
        let samples = window.to_float() / sizer.ticks_per_unit * rate * 1.000001;
        let max_samples = samples.best(limit, Sense::Min).to_int() + 2;
        sizer.set(stream.header.window, window);
        sizer.set(stream.header.max_samples, max_samples);

        let capacity = Capacity::new(stream, max_samples, window, rate);
        let pieces = capacity.pieces(stream, &mut |width| sizer.length(width));
        sizer.place_memory(max_samples, &pieces);
        let fits = window.lt(FARTHEST) & sizer.rough_bytes.lt(limit);

        Self {
            is_valid: code.float(0.0).lt(rate) & is_tick_valid & fits,
            is_defined: sizer.has_nan.eq(0),
            bytes: sizer.bytes,
            exponent,
            settings: sizer.settings,
        }
    }
}

struct Sizer<'s, 'a> {
    stream: &'s State<'s>,
    code: &'a Code,
    arguments: Vec<Float<'a>>,
    ticks_per_unit: Float<'a>,
    /// 1 if some argument or length is NaN.
    has_nan: Int<'a>,
    settings: Vec<Setting<'a>>,
    /// The size of the state so far, and an upper bound of what has been placed that cannot overflow.
    bytes: Int<'a>,
    rough_bytes: Float<'a>,
}

impl<'s, 'a> Sizer<'s, 'a> {
    fn new(stream: &'s State<'s>, parameters: &[Float<'a>], ticks_per_unit: Float<'a>) -> Self {
        let code = ticks_per_unit.code();
        let mut arguments = parameters.to_vec();
        for bound in stream.routine.formulas[0].bounds() {
            arguments.push(duration(code, parameters, bound));
        }

        let mut sizer = Self {
            stream,
            code,
            arguments: arguments.clone(),
            ticks_per_unit,
            has_nan: code.int(0),
            settings: Vec::new(),
            bytes: code.int(stream.fixed_bytes),
            rough_bytes: code.float(0.0),
        };
        for (index, argument) in arguments.into_iter().enumerate() {
            sizer.note_nan(argument);
            sizer.set(stream.arguments.field(index), argument.bits());
        }
        sizer
    }

    fn set(&mut self, field: i32, value: Int<'a>) {
        self.settings.push(Setting { field, value });
    }

    fn note_nan(&mut self, value: Float<'a>) {
        self.has_nan = self.has_nan | value.is_nan().bits();
    }

    fn ticks(&mut self, duration: Float<'a>) -> Int<'a> {
        self.note_nan(duration);
        in_ticks(duration, self.ticks_per_unit)
    }

    fn bounds(&mut self, interval: &Interval<CoreTerm>) -> [Int<'a>; 2] {
        [&interval.low, &interval.high]
            .map(|bound| self.ticks(duration(self.code, &self.arguments, bound)))
    }

    fn length(&mut self, length: Length) -> Int<'a> {
        self.ticks(written_duration(self.code, &self.arguments, length.term))
    }

    fn set_length(&mut self, length: Length) -> Int<'a> {
        let ticks = self.length(length);
        self.set(length.field, ticks);
        ticks
    }

    /// Sets every window and length, and gives how far the stream looks ahead and back together.
    fn aim_stages(&mut self) -> Int<'a> {
        let mut ranges: Vec<Range> = Vec::new();
        for stage in &self.stream.stages {
            let read = stage.readers.iter().map(|reader| ranges[reader.source]);
            let inner = read.fold(Range::none(self.code), Range::hull);
            ranges.push(self.aim(&stage.work).through(inner));
        }

        // The subject looks furthest, unless the plan has folded away an atom that is still computed.
        let whole = ranges.into_iter().fold(Range::none(self.code), Range::hull);
        whole.ahead + whole.back
    }

    /// Sets the fields of one stage, and gives how far it looks by itself.
    fn aim(&mut self, work: &Work) -> Range<'a> {
        match work {
            Work::Follow(following) => return self.aim_follower(following),
            Work::LookAhead(interval, fields) => {
                return self.aim_until(interval, Direction::Future, fields.ends);
            }
            Work::SlopingUntil(interval, fields) => {
                return self.aim_until(interval, Direction::Future, fields.queue.ends);
            }
            Work::Since(interval, fields) => {
                return self.aim_until(interval, Direction::Past, fields.ends);
            }
            Work::Apply(applying) if let Some(sight) = applying.sight => {
                return self.aim_window(sight);
            }

            Work::Read(_, Some(max_gap)) => {
                let length = self.stream.routine.cells.max_gap();
                let ticks = self.ticks(self.code.float(length.unwrap_or(f64::INFINITY)));
                self.set(*max_gap, ticks);
            }
            Work::Read(..) | Work::Apply(_) | Work::Compute(_) | Work::Constant(_) => {}
        }
        Range::none(self.code)
    }

    fn aim_follower(&mut self, following: &Following) -> Range<'a> {
        let Some(length) = following.length else {
            return Range::none(self.code);
        };

        let ticks = self.set_length(length);
        let ahead = match following.step {
            // A shift looks either way by its sign, and a window looks back.
            Step::Shift(_) => ticks,
            // A filter has all of the past in one value.
            Step::Lowpass(_) => self.code.int(0),
            _ => ticks.max(1) * -1,
        };
        Range {
            ahead: ahead.max(0),
            back: (ahead * -1).max(0),
        }
    }

    fn aim_until(
        &mut self,
        interval: &Interval<CoreTerm>,
        direction: Direction,
        ends: Ends,
    ) -> Range<'a> {
        let bounds = self.bounds(interval);
        let [near, far] = near_and_far(bounds);
        self.set(ends.is_open, View::is_low_open(bounds[0], interval.open));
        self.set(ends.near, near * 2);
        self.set(ends.far, far * 2);

        // A since carries all that lies beyond its near end in one value.
        let none = Range::none(self.code);
        match direction {
            Direction::Future => Range { ahead: far, ..none },
            Direction::Past => Range { back: near, ..none },
        }
    }

    fn aim_window(&mut self, sight: Sight) -> Range<'a> {
        let mut range = Range::none(self.code);
        let view = match sight.reach {
            Reach::Adjacent(direction) => View::adjacent(self.code, *direction),
            Reach::Interval(interval, direction) => {
                let bounds = self.bounds(interval);
                let [near, far] = near_and_far(bounds);
                match direction {
                    Direction::Future => range.ahead = far,
                    // Nothing leaves a window with no far end, so nothing waits for its turn.
                    Direction::Past => range.back = far.lt(FARTHEST).choose(far, near),
                }
                View::of_interval(bounds, interval.open, *direction)
            }
        };

        for (field, value) in sight.fields.into_iter().zip(view.fields()) {
            self.set(field, value);
        }
        range
    }

    /// Sets the positions that the answer is about. With no outer operator, that is time 0.
    fn aim_outer(&mut self) {
        let stream = self.stream;
        let mut from = self.code.int(0);
        let mut to = self.code.int(1);

        if let Some(outer) = &stream.graph.outer {
            // They are the positions that see time 0 if they look back through the same interval.
            let bounds = self.bounds(&outer.interval);
            let view = View::of_interval(bounds, outer.interval.open, Direction::Past);
            from = view.seen_from(from).min(NEVER);
            to = view.seen_until(to).min(NEVER);
        }
        self.set(stream.header.from, from);
        self.set(stream.header.to, to);
    }

    /// Places all that grows with the rate, given the pieces of each stage.
    fn place_memory(&mut self, max_samples: Int<'a>, pieces: &[Float<'a>]) {
        let stream = self.stream;
        let recent = (max_samples + 2).to_float();
        self.place_array(stream.header.recent, recent, WORD.into());
        // One call may settle all that the subject holds. Where rings are checked, that is all that
        // fits in its ring.
        let fullness = if stream.overflow().is_some() {
            2.0
        } else {
            1.0
        };
        let verdicts = pieces[stream.body.verdict.source] * fullness;
        self.place_array(stream.header.verdicts, verdicts, VerdictFields::BYTES);

        for (stage, &count) in stream.stages.iter().zip(pieces) {
            match stage.work {
                Work::LookAhead(_, fields) => self.place_region(fields.rows, count, ROW_BYTES),
                Work::SlopingUntil(_, fields) => {
                    self.place_region(fields.queue.rows, count * 2.0, ROW_BYTES);
                }
                Work::Follow(Following {
                    kept: Some(kept), ..
                }) => self.place_region(kept, count, KEPT_BYTES),
                _ => {}
            }
            self.place_region(stage.ring.region, count, stage.ring.piece_bytes());
        }
    }

    fn place_array(&mut self, field: i32, count: Float<'a>, size: i64) {
        self.place(field, count.to_int() * size, count, size);
    }

    fn place_region(&mut self, region: Region, count: Float<'a>, size: i64) {
        // With such a length, wrapping around is one `and`.
        let needed = count.to_int() * size;
        let power_of_two = self.code.int(i64::MIN) >> ((needed - 1).leading_zeros() - 1);
        self.place(region.offset, power_of_two, count, size);
        self.set(region.mask, power_of_two - 1);
    }

    /// `bytes` is at most twice what the items take.
    fn place(&mut self, field: i32, bytes: Int<'a>, count: Float<'a>, size: i64) {
        self.set(field, self.bytes);
        self.bytes = self.bytes + bytes;
        self.rough_bytes = self.rough_bytes + count * (2.0 * size as f64);
    }
}
