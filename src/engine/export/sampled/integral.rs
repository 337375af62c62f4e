//! `integral` and `lowpass`, which solve an equation along each stretch of their operand.
//!
//! The integral is a running sum of trapezoids, which carries what each addition rounds away
//! (Neumaier's form of Kahan summation). The filter is y' = (x - y) / w. Along a line from a to b that
//! lasts u time constants, with g = 1 - e^-u, it comes to
//!
//! ```text
//! y + (a - y) g + (b - a) (1 - g / u)
//! ```

use super::follower::{Follower, Site, share_of};
use super::sample::{Previous, Sample, Stretch, is_known};
use super::walk::Row;
use crate::engine::export::layout::Layout;
use crate::ir::{Float, Int, Math};
use crate::logic::{LOWPASS_PARTS, LOWPASS_TIMES};

pub struct Integral {
    previous: Previous,
    sum: i32,
    lost: i32,
}

impl Integral {
    pub fn new(layout: &mut Layout) -> Self {
        Self {
            previous: Previous::new(layout),
            sum: layout.take(1),
            lost: layout.take(1),
        }
    }

    fn add<'a>(&self, base: Int<'a>, area: Float<'a>) {
        let old = base.load_float(self.sum);
        let sum = old + area;
        let is_area_smaller = area.abs().le(old.abs());
        let lost = is_area_smaller.choose((old - sum) + area, (area - sum) + old);

        base.store(self.sum, sum);
        base.store(self.lost, base.load_float(self.lost) + lost);
    }
}

impl Follower for Integral {
    fn start(&self, base: Int) {
        self.previous.start(base);
        base.store(self.sum, base.code().float(0.0));
        base.store(self.lost, base.code().float(0.0));
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let base = site.base;
        let code = base.code();
        let sample = row.sample(0);

        // A gap adds nothing.
        let stretch = self.previous.advance(base, sample);
        code.when(is_known(stretch.from), || {
            let height = stretch.from * 0.5 + stretch.to * 0.5;
            self.add(base, height * site.tick_length.of(stretch.ticks()));
        });

        // Beside an infinity, what was lost is NaN.
        let sum = base.load_float(self.sum);
        let is_finite = sum.abs().lt(code.float(f64::INFINITY));
        let total = is_finite.choose(sum + base.load_float(self.lost), sum);
        site.sink.push(sample.giving(total));
    }
}

pub struct Lowpass(pub Previous);

impl Follower for Lowpass {
    fn start(&self, base: Int) {
        self.0.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let sample = row.sample(0);
        let stretch = self.0.advance(site.base, sample);

        // It starts at its operand's value, also after a gap.
        let output = code.var(sample.value);
        code.when(is_known(stretch.from), || {
            let first = site.sink.last().value;
            follow_inside(site, stretch, first);
            output.set(filtered(site, first, stretch, stretch.end, stretch.to));
        });
        site.sink.push(sample.giving(output.get()));
    }
}

/// Adds the rows inside a long stretch, at whose start the output was `first`.
fn follow_inside<'a>(site: Site<'_, 'a>, stretch: Stretch<'a>, first: Float<'a>) {
    let code = first.code();
    let k = code.var(code.int(*LOWPASS_TIMES.start()));
    let elapsed = code.var(share_of(site.width(), k.get() * k.get(), LOWPASS_PARTS));

    code.while_(
        || k.get().le(*LOWPASS_TIMES.end()) & elapsed.get().lt(stretch.ticks()),
        || {
            // With a width of very few ticks, several of these times fall together.
            let tick = stretch.start + elapsed.get();
            code.when(tick.gt(site.sink.last().tick), || {
                let value = filtered(site, first, stretch, tick, stretch.at(tick));
                site.sink.push(Sample::new(tick, value));
            });

            k.advance(1);
            elapsed.set(share_of(site.width(), k.get() * k.get(), LOWPASS_PARTS));
        },
    );
}

/// The output at a tick of a stretch, where the operand has come to `input`.
fn filtered<'a>(
    site: Site<'_, 'a>,
    first: Float<'a>,
    stretch: Stretch<'a>,
    tick: Int<'a>,
    input: Float<'a>,
) -> Float<'a> {
    let code = first.code();
    let time_constants = (tick - stretch.start).to_float() / site.width().to_float();
    let decayed = code
        .math(Math::Expm1, &[time_constants.negated()])
        .negated();

    let climb = input - stretch.from;
    first + (stretch.from - first) * decayed + climb * (code.float(1.0) - decayed / time_constants)
}
