//! A stream's times as ticks, and its ticks as times.
//!
//! Each time is counted in ticks from zero, modulo 2^64, and the first time's count is subtracted.

use super::digits::{LARGEST_TIME, NEAR_TICKS, READ_DIGITS, Reader, Rounding, ticks_per_unit};
use crate::engine::export::abi::Status;
use crate::engine::export::decimal::{Shortest, Wide, nearest_int};
use crate::engine::export::layout::{Layout, record};
use crate::ir::{Bool, Float, FunctionId, Int, Sense, Var};
use crate::logic::FARTHEST;

record!(StreamClock {
    /// A tick is `10^exponent`, which is the sum of the next two.
    exponent,
    length_high,
    length_low,
    ticks_per_unit,
    /// Below this many ticks from zero a time needs no check. It is 0 unless the first was that near.
    near_ticks,
    /// The first time, and its ticks from zero.
    first,
    origin,
    /// A tick's time is `epoch + ((tick + offset) / ticks_per_unit + correction)`.
    epoch,
    offset,
    correction,
    /// The `Reader` of far times in the decade below `ceiling`.
    ceiling,
    scale_high,
    scale_low,
    place,
    /// Far times from `short_from` until `short_to` mostly are whole numbers of a unit, which leaves them
    /// 15 digits. These are the units in 1, and the ticks in a unit.
    short_from,
    short_to,
    short_scale,
    short_ticks,
});

impl StreamClock {
    /// The state has been cleared.
    pub fn start<'a>(self, state: Int<'a>, exponent: Int<'a>) {
        state.store(self.exponent, exponent);
        Wide::power_of_ten(exponent).store(state, self.length_high, self.length_low);
        state.store(self.ticks_per_unit, ticks_per_unit(exponent));
    }

    pub fn tick_length(self, state: Int) -> Wide {
        Wide::load(state, self.length_high, self.length_low)
    }

    /// The tick of a time, or a return with an error. `any_tick` is a function that takes the state and
    /// the bits of a time, and gives what that method does.
    pub fn tick<'a>(self, state: Int<'a>, time: Float<'a>, any_tick: FunctionId) -> Int<'a> {
        let code = state.code();
        let scaled = time * state.load_float(self.ticks_per_unit);
        let tick = code.var(nearest_int(scaled) - state.load(self.origin));

        // A NaN is not near either.
        code.rarely_unless(scaled.abs().lt(state.load_float(self.near_ticks)), || {
            let is_short = self.read_short(state, time, &tick);
            code.rarely_unless(is_short, || {
                let found = code.call(any_tick, &[state, time.bits()]);
                code.return_if(found.lt(0), found * -1);
                tick.set(found);
            });
        });
        tick.get()
    }

    /// Sets the tick that a time has if it is short, and gives whether it is. No other decimal of 15
    /// digits reads back as the same double, so one that does is the shortest.
    fn read_short<'a>(self, state: Int<'a>, time: Float<'a>, tick: &Var<'a, i64>) -> Bool<'a> {
        let scale = state.load_float(self.short_scale);
        let units = nearest_int(time * scale);
        tick.set(units * state.load(self.short_ticks) - state.load(self.origin));

        let is_in_range =
            state.load_float(self.short_from).le(time) & time.lt(state.load_float(self.short_to));
        is_in_range & (units.to_float() / scale).eq(time)
    }

    /// Prepares for short times from this one to the end of the reader's decade, or of the ticks.
    fn expect_short<'a>(self, state: Int<'a>, time: Float<'a>) {
        let code = state.code();
        let longest = code.float(0.98 * FARTHEST as f64) / state.load_float(self.ticks_per_unit);
        let latest = state.load_float(self.first) + longest;
        state.store(self.short_from, time);
        state.store(
            self.short_to,
            state.load_float(self.ceiling).best(latest, Sense::Min),
        );

        // The reader counts in thousandths of this unit. The scale must be exact, and a unit whole ticks.
        let places = state.load(self.exponent) - state.load(self.place) - 3;
        let is_exact = state.load_float(self.scale_low).eq(code.float(0.0)) & places.le(0);
        let scale = is_exact.choose(state.load_float(self.scale_high), code.float(f64::NAN));
        state.store(self.short_scale, scale);
        state.store(
            self.short_ticks,
            Rounding::new(places.min(0)).ticks(code.int(1)),
        );
    }

    /// The tick of a time, or a return with minus a status. The first time, if `is_first`, is tick 0.
    pub fn any_tick<'a>(self, state: Int<'a>, time: Float<'a>, is_first: Bool<'a>) -> Int<'a> {
        let code = state.code();
        let scale = state.load_float(self.ticks_per_unit);
        code.return_if(time.is_nan(), Status::Nan.negated());
        code.return_if(
            code.float(LARGEST_TIME).lt(time.abs()),
            Status::TimeRange.negated(),
        );

        let ticks = self.ticks_from_zero(state, time);
        code.rarely(is_first, || {
            state.store(self.first, time);
            state.store(self.origin, ticks.units);

            // Near zero, one division gives a time back exactly. Far from it, ticks do not fit a double.
            let is_near = (time * scale).abs().lt(code.float(NEAR_TICKS));
            state.store(self.epoch, is_near.choose(code.float(0.0), time));
            state.store(self.offset, is_near.choose(ticks.units, code.int(0)));
            state.store(self.correction, ticks.excess);
            state.store(
                self.near_ticks,
                is_near.choose(code.float(NEAR_TICKS), code.float(0.0)),
            );
        });

        // The ticks may have wrapped around, so the range is checked in doubles.
        let elapsed = (time - state.load_float(self.first)) * scale;
        let farthest = code.float(0.99 * FARTHEST as f64);
        code.return_if(elapsed.lt(code.float(0.0)), Status::TimeOrder.negated());
        code.return_if(farthest.lt(elapsed), Status::TimeRange.negated());

        code.rarely(state.load_float(self.short_to).le(time), || {
            self.expect_short(state, time)
        });
        (ticks.units - state.load(self.origin)).max(0)
    }

    /// The time of a tick, on the caller's clock.
    pub fn time<'a>(self, state: Int<'a>, tick: Int<'a>) -> Float<'a> {
        let ticks = (tick + state.load(self.offset)).to_float();
        let elapsed = ticks / state.load_float(self.ticks_per_unit);
        state.load_float(self.epoch) + (elapsed + state.load_float(self.correction))
    }

    fn ticks_from_zero<'a>(self, state: Int<'a>, time: Float<'a>) -> Shortest<'a> {
        let code = state.code();
        let scaled = time * state.load_float(self.ticks_per_unit);
        let ticks = code.var(nearest_int(scaled));
        let excess = code.var(code.float(0.0));

        code.rarely(code.float(NEAR_TICKS).le(scaled.abs()), || {
            let reader = self.reader(state, time.abs());
            let decimal = reader.read(time);
            let rounding = Rounding::new(state.load(self.exponent) - reader.place);
            ticks.set(rounding.ticks(decimal.units));
            excess.set(decimal.excess);
        });

        Shortest {
            units: ticks.get(),
            excess: excess.get(),
        }
    }

    /// A reader is costly to make, so it is kept for as long as times stay in one decade.
    fn reader<'a>(self, state: Int<'a>, size: Float<'a>) -> Reader<'a> {
        let ceiling = state.load_float(self.ceiling);
        let has_left = ceiling.le(size) | (size * 10.0).lt(ceiling);

        state.code().rarely(has_left, || {
            let reader = Reader::up_to(size);
            let ceiling = Wide::power_of_ten(reader.place + READ_DIGITS).high;
            state.store(self.ceiling, ceiling);
            state.store(self.place, reader.place);
            reader.scale.store(state, self.scale_high, self.scale_low);
        });

        Reader {
            place: state.load(self.place),
            scale: Wide::load(state, self.scale_high, self.scale_low),
        }
    }
}
