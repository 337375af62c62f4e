//! The times of a whole trace, by the rules that `load` follows.
//!
//! The tick is the power of ten that gives the span `SPAN_DIGITS` digits, or finer if that would join
//! two times that differ by more than noise.
//!
//! ```text
//! times   0.5   0.75            0.75            3
//! ticks   0     250000000000    250000000000    2500000000000     of 1e-12, with 3 instants
//! ```

use super::digits::{LARGEST_TIME, NEAR_TICKS, Reader, Rounding, ticks_per_unit};
use crate::base::simd::TWO_TO_52;
use crate::engine::export::abi::Status;
use crate::engine::export::decimal::{decade, nearest_int};
use crate::ir::{Bool, Float, Int, Sense, WORD};
use crate::logic::{FINEST_SPAN_DIGITS, FLOAT_NOISE, INSTANT_EXPONENT, SPAN_DIGITS};

/// The least span in ticks that has a digit too many.
const SPAN_CEILING: i64 = 10i64.pow(SPAN_DIGITS as u32);

/// A caller's times, and two arrays as long.
#[derive(Clone, Copy)]
pub struct TraceClock<'a> {
    pub times: Int<'a>,
    pub samples: Int<'a>,
    pub ticks: Int<'a>,
    /// If some samples share an instant, it is left with the last sample of each instant.
    pub kept: Int<'a>,
}

pub struct Counted<'a> {
    pub instants: Int<'a>,
    /// A tick is `10^exponent`.
    pub exponent: Int<'a>,
}

impl<'a> TraceClock<'a> {
    /// Fills in the ticks, or returns from the function with an error.
    pub fn count(self) -> Counted<'a> {
        let code = self.times.code();

        // The times are in order or are refused below, so the two ends bound them all.
        let first = self.time(code.int(0));
        let last = self.time(self.samples - 1);
        let span = last - first;
        let largest = first.abs().best(last.abs(), Sense::Max);

        let exponent = code.var(exponent_for(span));
        let instants = code.var(self.samples);
        let scale = ticks_per_unit(exponent.get());

        let is_in_range = largest.le(code.float(LARGEST_TIME));
        let is_resolved = code.float(1.0 / LARGEST_TIME).le(span);
        let is_near = (largest * scale).lt(code.float(NEAR_TICKS));
        let is_done = code.var(is_in_range & is_resolved & is_near);
        code.when(is_done.get(), || is_done.set(self.in_doubles(first, scale)));

        // Faults, repeated times and far epochs all take the slow way.
        code.when(is_done.get().negated(), || {
            self.check_order();
            let is_countable = is_in_range & (is_resolved | first.eq(last));
            code.return_unless(is_countable, Status::TimeRange);

            let finest = self.in_decimals(largest);
            instants.set(self.join_instants());

            // A single instant has no span to choose a tick from.
            let is_instant = instants.get().eq(1);
            exponent.set(is_instant.choose(code.int(INSTANT_EXPONENT.into()), finest));
        });

        Counted {
            instants: instants.get(),
            exponent: exponent.get(),
        }
    }

    fn time(self, row: Int<'a>) -> Float<'a> {
        self.times.at(row).load_float(0)
    }

    /// The quick way, for times near zero. It fails unless each is some ticks after the last.
    fn in_doubles(self, first: Float<'a>, scale: Float<'a>) -> Bool<'a> {
        let code = first.code();
        let single = Scaling::new(first, scale);
        let vector = single.splat();
        let are_apart = code.var(vector.scale.eq(vector.scale));
        let rest_are_apart = code.var(scale.eq(scale));

        // A NaN or a step backwards fails the comparison too, so one pass checks and converts.
        self.ticks.store(0, code.int(0));
        code.unrolled(
            code.int(1),
            self.samples,
            |row, aheads: [i32; 4]| {
                let [a, b, c, d] = aheads.map(|ahead| {
                    let now = self.times.at(row).load_vector(WORD * ahead);
                    let before = self.times.at(row).load_vector(WORD * (ahead - 1));
                    self.ticks.at(row).store(WORD * ahead, vector.tick(now));
                    vector.least_step.lt(now - before)
                });
                are_apart.set(are_apart.get() & ((a & b) & (c & d)));
            },
            |row| {
                let now = self.time(row);
                let is_apart = single.least_step.lt(now - self.time(row - 1));
                self.ticks.at(row).store(0, single.tick(now));
                rest_are_apart.set(rest_are_apart.get() & is_apart);
            },
        );
        rest_are_apart.get() & are_apart.get().all()
    }

    fn check_order(self) {
        let code = self.times.code();
        code.each(code.int(0), self.samples, |row| {
            let time = self.time(row);
            code.return_if(time.is_nan(), Status::Nan);
            code.return_if(time.lt(self.time((row - 1).max(0))), Status::TimeOrder);
        });
    }

    /// Subtracts the first time from each as decimals, and gives the exponent of a tick.
    fn in_decimals(self, largest: Float<'a>) -> Int<'a> {
        let code = largest.code();
        let reader = Reader::up_to(largest);

        // `kept` is not needed yet, so it holds the units since the first time.
        let elapsed = self.kept;
        let origin = reader.read(self.time(code.int(0))).units;
        code.each(code.int(0), self.samples, |row| {
            let units = reader.read(self.time(row)).units;
            elapsed.at(row).store(0, units - origin);
        });

        // Rounding can carry into one more digit.
        let span = elapsed.at(self.samples - 1).load(0);
        let digits = digits_of(span);
        let places = code.var(digits - i64::from(SPAN_DIGITS));
        let span_in_ticks = Rounding::new(places.get()).ticks(span);
        places.advance(span_in_ticks.ge(SPAN_CEILING).bits());

        // The tick is made a digit finer for as long as it joins times that truly differ.
        let finest = digits - i64::from(FINEST_SPAN_DIGITS);
        code.repeat(|| {
            let collisions = self.round(elapsed, Rounding::new(places.get()));
            let must_refine = collisions.gt(0) & places.get().gt(finest);
            places.set(places.get() - must_refine.bits());
            must_refine
        });
        reader.place + places.get()
    }

    /// Fills in the ticks, and counts the times that fall on the one before though they differ from it.
    fn round(self, elapsed: Int<'a>, rounding: Rounding<'a>) -> Int<'a> {
        let code = elapsed.code();
        let collisions = code.var(code.int(0));

        self.ticks.store(0, code.int(0));
        code.each(code.int(1), self.samples, |row| {
            let units = elapsed.at(row);
            let tick = self.ticks.at(row);
            tick.store(0, rounding.ticks(units.load(0)));

            code.when(tick.load(0).eq(tick.load(-WORD)), || {
                // Two times that were meant to be one must stay so on a finer tick.
                code.when(self.differs_by_noise(row), || {
                    units.store(0, units.load(-WORD));
                });
                collisions.advance(units.load(0).ne(units.load(-WORD)).bits());
            });
        });
        collisions.get()
    }

    fn differs_by_noise(self, row: Int<'a>) -> Bool<'a> {
        let size = self.time(row).abs();
        let step = self.time(row) - self.time(row - 1);

        // Larger numbers are whole, and so were counted and not computed.
        step.le(size * FLOAT_NOISE) & size.lt(row.code().float(1e15))
    }

    /// Of the samples at one instant, the last wins. Gives the number of instants.
    fn join_instants(self) -> Int<'a> {
        let code = self.times.code();

        // The ticks are packed in place, which is safe since writing never overtakes reading.
        let last = code.var(code.int(0));

        code.each(code.int(0), self.samples, |row| {
            let tick = self.ticks.at(row).load(0);
            last.advance(tick.ne(self.ticks.at(last.get()).load(0)).bits());
            self.ticks.at(last.get()).store(0, tick);
            self.kept.at(last.get()).store(0, row);
        });
        last.get() + 1
    }
}

/// The exponent of the tick that gives a span `SPAN_DIGITS` digits.
fn exponent_for(span: Float) -> Int {
    let exponent = decade(span) + i64::from(1 - SPAN_DIGITS);

    // Rounding can carry into one more digit.
    let ticks = nearest_int(span * ticks_per_unit(exponent));
    exponent + ticks.ge(SPAN_CEILING).bits()
}

fn digits_of(number: Int) -> Int {
    let code = number.code();
    let digits = code.var(code.int(1));
    let rest = code.var(number);

    code.while_(
        || rest.get().ge(10),
        || {
            rest.set(rest.get() / 10);
            digits.advance(1);
        },
    );
    digits.get()
}

/// The constants of the quick way, as single numbers or as vectors.
#[derive(Clone, Copy)]
struct Scaling<'a> {
    first: Float<'a>,
    scale: Float<'a>,
    /// Times that are further apart than this cannot round to one tick.
    least_step: Float<'a>,
    /// Ties round up, and this keeps rounding errors from undoing one.
    nudge: Float<'a>,
    two_to_52: Float<'a>,
}

impl<'a> Scaling<'a> {
    fn new(first: Float<'a>, scale: Float<'a>) -> Self {
        let code = first.code();
        Self {
            first,
            scale,
            least_step: code.float(2.0) / scale,
            nudge: code.float(0.005),
            two_to_52: code.float(TWO_TO_52),
        }
    }

    fn splat(self) -> Self {
        Self {
            first: self.first.splat(),
            scale: self.scale.splat(),
            least_step: self.least_step.splat(),
            nudge: self.nudge.splat(),
            two_to_52: self.two_to_52.splat(),
        }
    }

    /// A time's tick, in the bits of a float.
    fn tick(self, time: Float<'a>) -> Float<'a> {
        // The sum has the rounded tick as its mantissa. Few processors can convert a vector.
        let sum = (time - self.first) * self.scale + self.nudge + self.two_to_52;
        sum.bits_differing_from(self.two_to_52)
    }
}
