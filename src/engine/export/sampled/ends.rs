//! The steps that look after the ends of a term, and of its gaps.

use super::follower::{Follower, Site};
use super::sample::{Sample, is_known, is_unknown, or_zero};
use super::walk::Row;
use crate::engine::export::layout::{Layout, record};
use crate::ir::Int;

/// A term with a row at each end of the trace.
pub struct Spanning;

impl Follower for Spanning {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        start_at_zero(site, row.sample(0));
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        let last = site.sink.last();
        end.code().when(last.tick.lt(end), || {
            site.sink.push(Sample::new(end, last.value));
        });
    }
}

fn start_at_zero<'a>(site: Site<'_, 'a>, sample: Sample<'a>) {
    let code = sample.tick.code();
    let is_first = site.sink.is_empty();
    code.rarely(is_first & sample.tick.gt(0), || {
        site.sink.push(Sample::new(code.int(0), sample.value));
    });

    let before = is_first.choose(sample.value, sample.before);
    site.sink.push(Sample { before, ..sample });
}

/// A term that has its first known value from time 0, which is where `initial` looks.
pub struct Backfilled;

impl Follower for Backfilled {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let sample = row.sample(0);
        let has_started = site.sink.is_empty().negated() | is_known(sample.value);
        row.tick
            .code()
            .when(has_started, || start_at_zero(site, sample));
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        // A term must have a row, even if it is never known.
        let code = end.code();
        code.when(site.sink.is_empty(), || {
            site.sink.push(Sample::new(code.int(0), code.float(0.0)));
        });
        site.sink.end_at(end);
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        site.sink
            .is_empty()
            .choose(operands.code().int(0), operands)
    }
}

/// `initial`: one row, with the first value that is known.
pub struct Initial;

impl Follower for Initial {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let is_wanted = site.sink.is_empty() | is_unknown(site.sink.last().value);
        row.tick
            .code()
            .rarely(is_wanted, || set_only_row(site, row));
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, _: Int<'a>) {
        let last = site.sink.last();
        site.sink
            .replace(Sample::new(last.tick, or_zero(last.value)));
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        let code = operands.code();
        let is_wanted = site.sink.is_empty() | is_unknown(site.sink.last().value);
        is_wanted.choose(code.int(0), code.int(i64::MAX))
    }
}

/// `final`: one row, with the last value. No stream has it.
pub struct Final;

impl Follower for Final {
    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        set_only_row(site, row);
    }
}

/// It lies where the operand's first does, so that it adds no row to a term that reads both.
fn set_only_row<'a>(site: Site<'_, 'a>, row: &Row<'a>) {
    let sink = site.sink;
    let tick = sink.is_empty().choose(row.tick, sink.last().tick);
    sink.replace(Sample::new(tick, row.operands[0].value));
}

record!(
    /// `TermKind::Gaps`. Only the gap at the start needs a number of its own, so all later ones are 2.
    Gaps { number }
);

impl Follower for Gaps {
    fn start(&self, base: Int) {
        base.store(self.number, base.code().int(1));
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let code = row.tick.code();
        let last = site.base.load(self.number);
        let gap = last.eq(0).choose(code.int(2), last);
        let number = is_unknown(row.operands[0].value).choose(gap, code.int(0));
        site.base.store(self.number, number);

        let is_first = site.sink.is_empty();
        code.when(is_first | number.ne(last), || {
            let tick = is_first.choose(code.int(0), row.tick);
            site.sink.push(Sample::new(tick, number.to_float()));
        });
    }
}
