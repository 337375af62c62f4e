//! Finds where the subject has newly failed, and keeps the formula's answer.

use super::bits::{POSSIBLY, SURELY, State};
use super::cells::FOREVER;
use super::state::{BITS, COUNT, HAS_FAILED, INT};
use crate::ir::{Bool, Field, Float, Int, Record, Sense, Var};
use crate::logic::Quantifier;

/// The offsets in the header's `_report`.
const HOLDS: i32 = 0;
const DECIDED: i32 = INT;
const ALARM: i32 = 2 * INT;
const AGO: i32 = 3 * INT;
const ROBUSTNESS: i32 = 4 * INT;
const REPORT: Record = Record {
    name: "report",
    fields: &[
        Field::new("holds", HOLDS),
        Field::new("decided", DECIDED),
        Field::new("alarm", ALARM),
        Field::new("ago", AGO),
        Field::new("robustness", ROBUSTNESS),
    ],
};

/// The ages of the cells that the answer is about.
struct Counted<'a> {
    /// `None` if there is no end to them.
    from: Option<Int<'a>>,
    to: Int<'a>,
}

impl<'a> Counted<'a> {
    fn new(state: State<'_, 'a>, count: Int<'a>) -> Self {
        let Some(reach) = state.monitor.counted else {
            return Self {
                from: Some(state.code.int(0)),
                to: state.code.int(0),
            };
        };
        Self {
            from: reach.far.map(|far| count - (far.from_instant + 1)),
            to: count - reach.near.from_instant,
        }
    }

    fn mask(&self, state: State<'_, 'a>, index: Int<'a>) -> Int<'a> {
        let mask = state.younger_than(self.to, index);
        self.from
            .map_or(mask, |from| mask ^ state.younger_than(from, index))
    }

    fn has(&self, age: Int<'a>) -> Bool<'a> {
        let is_late_enough = age.lt(self.to);
        self.from
            .map_or(is_late_enough, |from| is_late_enough & age.ge(from))
    }
}

/// Fills in the caller's report. `fresh` is as for `verdicts::advance`.
pub fn report<'a>(state: State<'_, 'a>, fresh: Int<'a>, report: Int<'a>) {
    let code = state.code;
    let monitor = state.monitor;
    let fields = &monitor.fields;
    let count = state.count();
    let counted = Counted::new(state, count);
    let report = report.pointing_to(&REPORT);

    let ago = code.var(code.int(-1)).named("ago");
    let unsure = code.var(code.int(0)).named("unsure");
    code.each(code.int(0), code.int(fields.alarms.words), |index| {
        let mask = counted.mask(state, index).named("counted");
        let fails = state.word(&monitor.subject, code.int(POSSIBLY), index) ^ -1;
        code.when((fails.named("fails") & mask).ne(0), || {
            state.set(HAS_FAILED, code.int(1));
        });
        let holds = state.word(&monitor.subject, code.int(SURELY), index);
        unsure.set(unsure.get() | (mask & (holds ^ -1)));

        // With no outer operator the answer is about time 0, and the alarms are about every time.
        let watched = match monitor.quantifier {
            Some(_) => mask,
            None => state.younger_than(count, index),
        };
        raise_alarms(state, fails & watched, index, &ago);
    });

    let has_failed = state.get(HAS_FAILED).ne(0).named("has_failed");
    let mut is_decided = has_failed | fresh.eq(0);
    if let Some(from) = counted.from {
        is_decided = is_decided | (from.ge(0) & unsure.get().eq(0));
    }

    report.store_c_int(HOLDS, as_written(state, has_failed.negated()).bits());
    report.store_c_int(DECIDED, is_decided.bits());
    report.store_c_int(ALARM, ago.get().ge(0).bits());
    report.store_c_int(AGO, ago.get().max(0));

    if let Some(least) = fields.least {
        state.each_final_age(monitor.delay, fresh, |age| {
            code.when(counted.has(age), || {
                let margin = state.margin(&monitor.subject, age);
                let so_far = state.address.load_float(least);
                state.address.store(least, so_far.best(margin, Sense::Min));
            });
        });
        let least = state.address.load_float(least);
        report.store(ROBUSTNESS, margin_as_written(state, least));
    }
}

/// Marks each period in which some cells of a word fail, and notes the oldest that was not marked.
fn raise_alarms<'a>(state: State<'_, 'a>, fails: Int<'a>, index: Int<'a>, ago: &Var<'a, i64>) {
    let code = state.code;
    let period = state.monitor.period;
    let alarms = state.monitor.fields.alarms;
    let marked = state.stored_word(alarms, code.int(SURELY), index);
    let new = (fails & (marked ^ -1)).named("unmarked");

    code.when(new.ne(0), || {
        code.each(code.int(0), code.int(BITS), |bit| {
            code.when(((new >> bit) & 1).ne(0), || {
                ago.set(in_periods(index * BITS + bit + (period - 1), period));

                // A period is a sample's instant and the cells up to the next.
                let end = (ago.get() * period + 1).named("end");
                let ages = [(end - period).max(0), end.min(alarms.words * BITS)];
                state.fill(state.rail(alarms, code.int(SURELY)), ages, code.int(1));
            });
        });
    });
}

/// The smallest processors cannot divide.
fn in_periods(cells: Int, period: i64) -> Int {
    match period.count_ones() {
        1 => cells >> i64::from(period.ilog2()),
        _ => cells / period,
    }
}

/// The verdict about an earlier sample: 1, 0, or -1 if there is none. `has_ended` makes every
/// robustness final.
pub fn verdict<'a>(state: State<'_, 'a>, ago: Int<'a>, has_ended: Bool<'a>) -> Int<'a> {
    let code = state.code;
    let monitor = state.monitor;
    code.return_if(ago.lt(0) | ago.gt(monitor.delay_in_periods()), -1);
    let age = (ago * monitor.period).named("age");
    code.return_if(age.ge(state.count()), -1);

    if monitor.fields.least.is_some() {
        let robustness = code.parameter(2);
        code.when(
            robustness.ne(0) & (has_ended | age.ge(monitor.delay)),
            || {
                let margin = state.margin(&monitor.subject, age);
                robustness.store(0, margin_as_written(state, margin));
            },
        );
    }

    let [surely, possibly] =
        [SURELY, POSSIBLY].map(|rail| state.holds(&monitor.subject, code.int(rail), age));
    let is_settled = surely.named("surely") | possibly.named("possibly").negated();
    is_settled.choose(as_written(state, surely).bits(), code.int(-1))
}

/// Counts the cells of one more sample.
pub fn count_period(state: State) {
    let count = state.count() + state.monitor.period;
    state.set(COUNT, count.min(FOREVER));
}

/// Undoes the negation of the subject under an outer `F`.
fn as_written<'a>(state: State, holds: Bool<'a>) -> Bool<'a> {
    match state.monitor.quantifier {
        Some(Quantifier::Exists) => holds.negated(),
        Some(Quantifier::ForAll) | None => holds,
    }
}

/// A sum with zero is never -0.
fn margin_as_written<'a>(state: State, margin: Float<'a>) -> Float<'a> {
    match state.monitor.quantifier {
        Some(Quantifier::Exists) => margin.negated() + 0.0,
        Some(Quantifier::ForAll) | None => margin + 0.0,
    }
}
