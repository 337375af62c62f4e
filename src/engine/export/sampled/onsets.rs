//! `duration` and `latch`, which remember when a condition last became true.
//!
//! ```text
//! t              0   1   2   3   4
//! p              no  yes yes no  yes
//! x              5   6   9   7   2
//! duration(p)    0   0   1   0   0        it nears 2 just before t = 3
//! latch(p, x)    ?   6   6   6   2
//! ```

use super::condition::Truth;
use super::follower::{Follower, Site};
use super::sample::{Previous, Sample, is_known, is_unknown, unknown};
use super::walk::Row;
use crate::engine::export::layout::{Layout, record};
use crate::ir::Int;

/// In place of the start of a run, while there is none.
const NO_RUN: i64 = -1;

record!(Duration {
    /// The tick at which the run that is under way started.
    since,
    /// The tick of the last row, and the length of a run that ended with that instant, or else 0.
    last_tick,
    ended,
});

impl Follower for Duration {
    fn start(&self, base: Int) {
        let code = base.code();
        base.store(self.since, code.int(NO_RUN));
        base.store(self.last_tick, code.int(0));
        base.store(self.ended, code.float(0.0));
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let base = site.base;
        let code = base.code();
        let zero = code.float(0.0);

        // A run that includes its last instant keeps its whole length for that tick.
        let ended = base.load_float(self.ended);
        let next_tick = base.load(self.last_tick) + 1;
        code.when(zero.lt(ended) & next_tick.lt(row.tick), || {
            site.sink.push(Sample {
                tick: next_tick,
                before: ended,
                value: zero,
            });
        });

        let condition = row.operands[0];
        let truth = Truth::read(condition);
        let since = base.load(self.since);
        let start = since.eq(NO_RUN).choose(row.tick, since);
        let before = site.tick_length.of(row.tick - start);
        let value = truth.at.choose(before, zero);
        site.sink.push(Sample {
            tick: row.tick,
            before,
            value: condition.value.is_nan().choose(condition.value, value),
        });

        let start = truth.at.choose(start, row.tick);
        base.store(self.since, truth.after.choose(start, code.int(NO_RUN)));
        base.store(self.last_tick, row.tick);
        base.store(self.ended, truth.after.choose(zero, value));
    }
}

/// Its operands are the condition and the term.
pub struct Latch(pub Previous);

impl Follower for Latch {
    fn start(&self, base: Int) {
        self.0.start(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let condition = row.operands[0].value;
        let before = self.0.get(site.base).value;
        self.0.set(site.base, row.sample(0));

        let is_onset = Truth::read(row.operands[0]).is_onset(Truth::of(before).after);
        let taken = is_onset.choose(row.operands[1].value, unknown(code));

        // A gap in the condition may hide an onset, so the value is unknown from there to the next.
        let starts_gap = is_unknown(condition) & is_known(before);
        let is_undefined = condition.is_nan() & is_known(condition);
        code.when(
            is_onset | starts_gap | is_undefined | row.tick.eq(0),
            || {
                let value = is_undefined.choose(condition, taken);
                site.sink.push(Sample::new(row.tick, value));
            },
        );
    }
}
