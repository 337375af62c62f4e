//! Turns lengths into ticks, and hands out the memory that grows with the rate.

use crate::engine::export::layout::Doubles;
use crate::engine::export::values::{duration, written_duration};
use crate::engine::operators::{Reach, View, in_ticks};
use crate::ir::{Bool, Code, Float, Int};
use crate::logic::{CoreTerm, Direction, FARTHEST, Interval, Term};

/// A field that depends on the arguments of `init`.
pub struct Setting<'a> {
    pub field: i32,
    pub value: Int<'a>,
}

/// How far something looks from now, in ticks.
#[derive(Clone, Copy)]
pub struct Range<'a> {
    pub ahead: Int<'a>,
    pub back: Int<'a>,
}

impl<'a> Range<'a> {
    pub fn none(code: &'a Code) -> Self {
        Self {
            ahead: code.int(0),
            back: code.int(0),
        }
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            ahead: self.ahead.max(other.ahead),
            back: self.back.max(other.back),
        }
    }

    /// Looking this far at something that looks as far as `inner`.
    pub fn through(self, inner: Self) -> Self {
        Self {
            ahead: (self.ahead + inner.ahead).min(FARTHEST),
            back: (self.back + inner.back).min(FARTHEST),
        }
    }
}

/// The ends of an interval in ticks, in order and from 0.
pub fn near_and_far([low, high]: [Int; 2]) -> [Int; 2] {
    [low.max(0), high.max(low).max(0)]
}

/// Some memory that has been handed out, with the fields that describe it.
pub struct Area<'a> {
    pub settings: Vec<Setting<'a>>,
    pub bytes: Int<'a>,
    /// An upper bound of what has been placed, which cannot overflow.
    pub rough_bytes: Float<'a>,
}

impl<'a> Area<'a> {
    fn new(code: &'a Code, fixed_bytes: i64) -> Self {
        Self {
            settings: Vec::new(),
            bytes: code.int(fixed_bytes),
            rough_bytes: code.float(0.0),
        }
    }
}

pub struct Sizer<'a> {
    pub code: &'a Code,
    arguments: Vec<Float<'a>>,
    ticks_per_unit: Float<'a>,
    /// 1 if some argument or length is NaN.
    has_nan: Int<'a>,
    pub area: Area<'a>,
}

impl<'a> Sizer<'a> {
    /// The arguments are to be kept in `fields`.
    pub fn new(
        arguments: &[Float<'a>],
        fields: Doubles,
        ticks_per_unit: Float<'a>,
        fixed_bytes: i64,
    ) -> Self {
        let code = ticks_per_unit.code();
        let mut sizer = Self {
            code,
            arguments: arguments.to_vec(),
            ticks_per_unit,
            has_nan: code.int(0),
            area: Area::new(code, fixed_bytes),
        };
        for (index, argument) in arguments.iter().enumerate() {
            sizer.note_nan(*argument);
            sizer.set(fields.field(index), argument.bits());
        }
        sizer
    }

    /// Gives the area so far, and starts another, whose fields and offsets count from its own start.
    pub fn next_area(&mut self, fixed_bytes: i64) -> Area<'a> {
        std::mem::replace(&mut self.area, Area::new(self.code, fixed_bytes))
    }

    pub fn is_defined(&self) -> Bool<'a> {
        self.has_nan.eq(0)
    }

    pub fn set(&mut self, field: i32, value: Int<'a>) {
        self.area.settings.push(Setting { field, value });
    }

    fn note_nan(&mut self, value: Float<'a>) {
        self.has_nan = self.has_nan | value.is_nan().bits();
    }

    pub fn ticks(&mut self, duration: Float<'a>) -> Int<'a> {
        self.note_nan(duration);
        in_ticks(duration, self.ticks_per_unit)
    }

    pub fn bounds(&mut self, interval: &Interval<CoreTerm>) -> [Int<'a>; 2] {
        [&interval.low, &interval.high]
            .map(|bound| self.ticks(duration(self.code, &self.arguments, bound)))
    }

    pub fn length(&mut self, length: &Term) -> Int<'a> {
        self.ticks(written_duration(self.code, &self.arguments, length))
    }

    pub fn view(&mut self, reach: &Reach) -> View<'a> {
        match reach {
            Reach::Adjacent(direction) => View::adjacent(self.code, *direction),
            Reach::Interval(interval, direction) => {
                View::of_interval(self.bounds(interval), interval.open, *direction)
            }
        }
    }

    pub fn set_view(&mut self, fields: [i32; 4], reach: &Reach) {
        for (field, value) in fields.into_iter().zip(self.view(reach).fields()) {
            self.set(field, value);
        }
    }

    /// How far a window looks by itself.
    pub fn range(&mut self, reach: &Reach) -> Range<'a> {
        let mut range = Range::none(self.code);
        if let Reach::Interval(interval, direction) = reach {
            let [near, far] = near_and_far(self.bounds(interval));
            match direction {
                Direction::Future => range.ahead = far,
                // Nothing leaves a window with no far end, so nothing waits for its turn.
                Direction::Past => range.back = far.lt(FARTHEST).choose(far, near),
            }
        }
        range
    }

    /// Gives the offset of some items of `size` bytes.
    pub fn take_array(&mut self, count: Float<'a>, size: i64) -> Int<'a> {
        self.take(count.to_int() * size, count * size as f64)
    }

    pub fn place_array(&mut self, field: i32, count: Float<'a>, size: i64) {
        let offset = self.take_array(count, size);
        self.set(field, offset);
    }

    /// Gives the offset of some bytes, of which `rough_bytes` is an upper bound.
    pub fn take(&mut self, bytes: Int<'a>, rough_bytes: Float<'a>) -> Int<'a> {
        let offset = self.area.bytes;
        self.area.bytes = offset + bytes;
        self.area.rough_bytes = self.area.rough_bytes + rough_bytes;
        offset
    }
}
