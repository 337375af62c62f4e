//! The best row in a moving window, which is the heart of `moving_max` and `moving_min`.
//!
//! A line is greatest at one of its ends, so the maximum is at an edge of the window or at a row
//! inside it. The rows are written ahead of time, as they would be if no more came. The tail of the
//! output then doubles as a monotone queue, as in `operators::window`.
//!
//! ```text
//! over a width of 10
//!
//!     5 comes at 0     5 from 0, nothing from 10
//!     1 comes at 3     5 from 0, 1 from 10, nothing from 13
//!     4 comes at 4     5 from 0, 4 from 10, nothing from 14
//! ```

use super::follower::{Follower, Site};
use super::sample::{Sample, is_unknown};
use super::walk::Row;
use crate::ir::{Int, Sense};

pub struct BestRow(pub Sense);

impl Follower for BestRow {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let sink = site.sink;
        let sense = self.0;
        let Sample { before, value, .. } = row.sample(0);

        // It starts afresh after a gap. A NaN counts for nothing, since the window's edge shows it.
        let bottom = code.float(sense.bottom());
        let best = bottom.best(before, sense).best(value, sense);
        let best = is_unknown(value).choose(code.float(sense.top()), best);

        let start = code.var(row.tick);
        code.while_(
            || sink.last().tick.gt(row.tick) & sink.last().value.beats(best, sense).negated(),
            || {
                start.set(sink.last().tick);
                sink.retract(code.int(1));
            },
        );

        let is_hidden = sink.is_empty().negated() & sink.last().value.beats(best, sense);
        let start = is_hidden.choose(start.get(), row.tick);
        sink.replace(Sample::new(start, is_unknown(value).choose(bottom, best)));
        sink.push(Sample::new(row.tick + site.width(), bottom));
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        site.sink.end_at(end);
    }
}
