//! `shift`, which moves rows, and keeps the first and the last value where it looks past an end.
//!
//! ```text
//! ticks      0   10   20   30
//! by 15      0    0    5   15      the later of the two at 0 counts, or a line's value at 15
//! by -15     0   25   35   45      a line also has a row at 15, where it stops being flat
//! ```

use super::follower::{Follower, Site};
use super::sample::{Previous, Sample, is_known};
use super::walk::Row;
use crate::engine::plan::Shape;
use crate::ir::Int;

pub struct HeldShift;

impl Follower for HeldShift {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let tick = shifted(row.tick, site.length);
        site.sink.replace(Sample::new(tick, row.operands[0].value));
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        site.sink.end_at(end);
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        shifted(operands, site.length * 2)
    }
}

pub struct LinearShift(pub Previous);

impl Follower for LinearShift {
    fn start(&self, base: Int) {
        self.0.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let sample = row.sample(0);
        let stretch = self.0.advance(site.base, sample);
        let tick = row.tick - site.length;

        // The row at 0 has the value at the shift's length, or the nearest to that so far.
        code.rarely(stretch.start.lt(site.length) | row.tick.eq(0), || {
            let is_inside = row.tick.gt(0) & tick.gt(0);
            let value = is_inside.choose(stretch.at(site.length), sample.value);
            site.sink.replace(Sample::new(code.int(0), value));
        });
        code.when(tick.gt(0), || site.sink.push(Sample { tick, ..sample }));
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        site.sink.end_at(end);
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        shifted(operands, site.length * 2)
    }
}

/// The value at the far end of a moving window, which does not reach back into a gap or beyond it.
pub struct Oldest(pub Previous);

impl Follower for Oldest {
    fn start(&self, base: Int) {
        self.0.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let sink = site.sink;
        let sample = row.sample(0);
        let was_known = is_known(self.0.advance(site.base, sample).from);

        code.rarely(was_known.negated(), || sink.push(sample));
        let is_moved = match sink.shape() {
            Shape::Held => was_known | (is_known(sample.value) & row.tick.gt(0)),
            Shape::Linear => was_known | is_known(sample.value),
        };
        code.when(is_moved, || {
            sink.push(Sample {
                tick: row.tick + site.width(),
                before: was_known.choose(sample.before, sample.value),
                ..sample
            });
        });

        code.rarely(was_known & is_known(sample.value).negated(), || {
            sink.end_at(row.tick);
            let before = sink.last().before;
            sink.replace(Sample { before, ..sample });
        });
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        site.sink.end_at(end);
    }
}

fn shifted<'a>(time: Int<'a>, by: Int<'a>) -> Int<'a> {
    time.eq(0).choose(time, (time - by).max(0))
}
