//! `deriv`: the slope of a line, or the backward difference quotient of held samples.
//!
//! A quotient says nothing of a long wait that follows it. So in a step that is over
//! `STALE_SLOPE_STEPS` times the one before, it lasts as long as it was measured over, and then only as
//! much of it as the long step's own slope bears out. The first is repeated.
//!
//! ```text
//! tick     0   1        11
//! x        0   4        14
//! deriv    4   4   1     1      the row at tick 2 is added when the sample at 11 comes
//! ```

use super::follower::{Follower, Site};
use super::sample::{Previous, Sample, is_known, is_unknown, unknown};
use super::walk::Row;
use crate::engine::export::layout::Layout;
use crate::ir::{Bool, Float, Int, Sense};
use crate::logic::STALE_SLOPE_STEPS;

/// In place of the start of a gap, while there is none.
const NO_GAP: i64 = i64::MAX;

pub struct Quotient {
    /// The latest sample that is known.
    latest: Previous,
    /// The ticks of the step that led to it, or 0 for the first, and its slope.
    step: i32,
    slope: i32,
    /// The start of the gap that has followed it, if the operand may have gaps.
    gap: Option<i32>,
}

impl Quotient {
    pub fn new(layout: &mut Layout, has_gaps: bool) -> Self {
        Self {
            latest: Previous::new(layout),
            step: layout.take(1),
            slope: layout.take(1),
            gap: has_gaps.then(|| layout.take(1)),
        }
    }

    fn take_sample<'a>(&self, site: Site<'_, 'a>, sample: Sample<'a>) {
        let base = site.base;
        let latest = self.latest.get(base);

        // The first sample has no slope, so its row waits for the second.
        base.code().when(is_known(latest.value), || {
            let step = sample.tick - latest.tick;
            let slope = (sample.value - latest.value) / site.tick_length.of(step);
            self.close(site, sample.tick, slope);
            site.sink.push(Sample::new(sample.tick, slope));
            base.store(self.step, step);
            base.store(self.slope, slope);
        });
        self.latest.set(base, sample);
    }

    /// The tick until which the latest slope is certain.
    fn certain_until<'a>(&self, base: Int<'a>) -> Int<'a> {
        base.load(self.latest.tick) + base.load(self.step)
    }

    /// Whether a gap starts before any row that the next sample could add.
    fn is_gap_next<'a>(&self, base: Int<'a>, gap: Int<'a>) -> Bool<'a> {
        is_unknown(self.latest.get(base).value) | gap.le(self.certain_until(base))
    }

    /// Adds the rows that belong inside the step from the latest sample, which has `slope`.
    fn close<'a>(&self, site: Site<'_, 'a>, until: Int<'a>, slope: Float<'a>) {
        let base = site.base;
        let code = base.code();
        let Some(field) = self.gap else {
            return self.bear_out(site, until, slope);
        };

        let gap = base.load(field);
        code.when(self.is_gap_next(base, gap).negated(), || {
            self.bear_out(site, until, slope);
            code.when(gap.ne(NO_GAP), || {
                site.sink.push(Sample::new(gap, unknown(code)));
            });
        });
    }

    fn bear_out<'a>(&self, site: Site<'_, 'a>, until: Int<'a>, slope: Float<'a>) {
        let base = site.base;
        let code = base.code();

        let measured = base.load(self.step);
        let is_first = measured.eq(0);
        let is_stale = (until - base.load(self.latest.tick)).gt(measured * STALE_SLOPE_STEPS);

        code.rarely(is_first | is_stale, || {
            // A ramp keeps its slope, a jump loses it, and nothing is seen of a change before it comes.
            let last = base.load_float(self.slope);
            let least = last.best(code.float(0.0), Sense::Min);
            let greatest = last.best(code.float(0.0), Sense::Max);
            let borne_out = slope.best(least, Sense::Max).best(greatest, Sense::Min);

            let value = is_first.choose(slope, borne_out);
            site.sink.push(Sample::new(self.certain_until(base), value));
        });
    }
}

impl Follower for Quotient {
    fn start(&self, base: Int) {
        let code = base.code();
        self.latest.start(base);
        base.store(self.step, code.int(0));
        base.store(self.slope, code.float(0.0));
        if let Some(gap) = self.gap {
            base.store(gap, code.int(NO_GAP));
        }
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let base = site.base;
        let code = base.code();
        let sample = row.sample(0);
        let Some(gap) = self.gap else {
            return self.take_sample(site, sample);
        };

        code.when(is_known(sample.value), || {
            self.take_sample(site, sample);
            base.store(gap, code.int(NO_GAP));
        });
        code.when(is_unknown(sample.value) & base.load(gap).eq(NO_GAP), || {
            base.store(gap, row.tick);
            code.when(self.is_gap_next(base, row.tick), || site.sink.push(sample));
        });
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        // No sample ends the last step, so the term is flat there.
        self.close(site, end, end.code().float(0.0));
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        let base = site.base;
        let certain = self.certain_until(base) * 2;
        let certain = site.sink.is_empty().choose(base.code().int(0), certain);
        let Some(gap) = self.gap else {
            return operands.min(certain);
        };

        let is_in_gap = self.is_gap_next(base, base.load(gap));
        is_in_gap.choose(operands, operands.min(certain))
    }
}

/// That of a line. A jump has no slope, and the last instant has that of the line which leads to it.
pub struct Slope(pub Previous);

impl Follower for Slope {
    fn start(&self, base: Int) {
        self.0.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let sample = row.sample(0);
        let stretch = self.0.advance(site.base, sample);

        let slope = code.var(code.float(0.0));
        code.when(is_known(stretch.from), || {
            slope.set((stretch.to - stretch.from) / site.tick_length.of(stretch.ticks()));
            site.sink.replace(Sample::new(stretch.start, slope.get()));
        });

        // This row stands only if no other follows.
        site.sink.push(sample.giving(slope.get()));
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        let last = self.0.get(site.base);
        is_known(last.value).choose(last.tick * 2, operands)
    }
}
