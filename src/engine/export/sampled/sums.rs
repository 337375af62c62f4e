//! A statistic over a sliding window, from two stacks.
//!
//! Subtracting what leaves the window would let a huge value spoil every later mean. So the rows that
//! lie wholly inside are split in two. Each of the *front* holds the sum from itself to the split, and
//! the *back* is one running sum. When the front runs out, the back is summed again from its end and
//! becomes the front. Each row is added twice at most.
//!
//! ```text
//!          oldest   front          back      newest
//! row      3        4       5      6   7     8
//! holds             4 + 5   5      6 + 7             window = (part of 3) + (4 + 5) + (6 + 7)
//! ```
//!
//! The sums are taken in the same order as those of `data::batch`, so the two agree to the last bit.

use super::follower::Site;
use super::sample::{Sample, Stretch};
use super::summary::{SUMMARY_WORDS, Summary};
use crate::engine::export::layout::Layout;
use crate::engine::plan::Shape;
use crate::ir::{Float, Int};
use crate::logic::Statistic;

/// The words that are kept for each row.
pub const KEPT_WORDS: i64 = 3 + SUMMARY_WORDS as i64;

/// What is kept for a row.
struct Kept {
    tick: i32,
    value: i32,
    /// Only for a line.
    before: i32,
    /// For a row of the front, the summary from there to the split.
    front: i32,
}

const KEPT: Kept = {
    let mut layout = Layout(0);
    Kept {
        tick: layout.take(1),
        value: layout.take(1),
        before: layout.take(1),
        front: layout.take(SUMMARY_WORDS),
    }
};

#[derive(Clone, Copy)]
pub struct Sums {
    statistic: Statistic,
    shape: Shape,
    rows: i32,
    /// The tick of the first row.
    origin: i32,
    /// The row that the window starts in.
    oldest: i32,
    /// The last row of the front.
    split: i32,
    back: i32,
}

impl Sums {
    pub fn new(layout: &mut Layout, statistic: Statistic, shape: Shape) -> Self {
        Self {
            statistic,
            shape,
            rows: layout.take(1),
            origin: layout.take(1),
            oldest: layout.take(1),
            split: layout.take(1),
            back: layout.take(SUMMARY_WORDS),
        }
    }

    pub fn start(self, base: Int) {
        let code = base.code();
        for field in [self.rows, self.oldest, self.split] {
            base.store(field, code.int(0));
        }
        Summary::nothing(self.statistic, code).store(base, self.back);
    }

    /// Takes a sample and gives the statistic there.
    pub fn push<'a>(self, site: Site<'_, 'a>, sample: Sample<'a>) -> Float<'a> {
        let base = site.base;
        let code = base.code();

        let newest = base.load(self.rows);
        let kept = (site.kept)(newest);
        kept.store(KEPT.tick, sample.tick);
        kept.store(KEPT.value, sample.value);
        if self.shape == Shape::Linear {
            kept.store(KEPT.before, sample.before);
        }
        base.store(self.rows, newest + 1);

        let result = code.var(sample.value);
        code.either(
            newest.gt(0),
            || {
                let from = (sample.tick - site.width()).max(base.load(self.origin));
                let oldest = self.slide(site, newest, from);

                let front = self.front_after(site, oldest, base.load(self.split));
                let back = Summary::load(self.statistic, base, self.back);
                let window = self.rest(site, oldest, Some(from)).and(front).and(back);
                let duration = site.tick_length.of(sample.tick - from);
                result.set(window.value(self.statistic, duration));
            },
            || {
                // At the first sample the window has no length, and any will do.
                let one = code.float(1.0);
                let level = Summary::of_level(self.statistic, sample.value, one);
                result.set(level.value(self.statistic, one));
                base.store(self.origin, sample.tick);
            },
        );
        result.get()
    }

    /// Takes in the step that has just ended, and drops the rows that end by `from`. Gives the oldest.
    fn slide<'a>(self, site: Site<'_, 'a>, newest: Int<'a>, from: Int<'a>) -> Int<'a> {
        let base = site.base;
        let code = base.code();
        let oldest = code.var(base.load(self.oldest));

        // The oldest row is summed apart, since only part of it is in the window.
        let ended = newest - 1;
        code.when(ended.gt(oldest.get()), || {
            let back = Summary::load(self.statistic, base, self.back);
            back.and(self.rest(site, ended, None))
                .store(base, self.back);
        });

        code.while_(
            || (site.kept)(oldest.get() + 1).load(KEPT.tick).le(from),
            || {
                let is_front_empty = base.load(self.split).le(oldest.get());
                code.when(is_front_empty, || self.flip(site, oldest.get(), newest));
                oldest.advance(1);
            },
        );

        base.store(self.oldest, oldest.get());
        oldest.get()
    }

    /// Makes the back the front.
    fn flip<'a>(self, site: Site<'_, 'a>, oldest: Int<'a>, newest: Int<'a>) {
        let code = oldest.code();
        let split = newest - 1;

        // From the end, so that each row adds itself to the summary of the next.
        code.each(code.int(1), newest - oldest, |steps| {
            let row = newest - steps;
            let later = self.front_after(site, row, split);
            let summary = self.rest(site, row, None).and(later);
            summary.store((site.kept)(row), KEPT.front);
        });

        site.base.store(self.split, split);
        Summary::nothing(self.statistic, code).store(site.base, self.back);
    }

    /// The step after a row, or what is left of it from some tick on.
    fn rest<'a>(self, site: Site<'_, 'a>, row: Int<'a>, from: Option<Int<'a>>) -> Summary<'a> {
        let kept = (site.kept)(row);
        let next = (site.kept)(row + 1);
        let start = kept.load(KEPT.tick);
        let end = next.load(KEPT.tick);
        let value = kept.load_float(KEPT.value);

        // In units of time, the sums round alike whatever the tick.
        let duration = site.tick_length.of(end - from.unwrap_or(start));
        if self.shape == Shape::Held {
            return Summary::of_level(self.statistic, value, duration);
        }

        let stretch = Stretch {
            start,
            end,
            from: value,
            to: next.load_float(KEPT.before),
        };
        let first = from.map_or(value, |tick| stretch.at(tick));
        Summary::of_line(self.statistic, first, stretch.to, duration)
    }

    /// The rows after one, up to the split.
    fn front_after<'a>(self, site: Site<'_, 'a>, row: Int<'a>, split: Int<'a>) -> Summary<'a> {
        let code = row.code();
        let nothing = Summary::nothing(self.statistic, code);
        let words = nothing.words().map(|word| code.var(word));

        // Beyond the split nothing has been written, so it must not even be read.
        code.when(row.lt(split), || {
            let stored = Summary::load(self.statistic, (site.kept)(row + 1), KEPT.front);
            for (word, value) in words.iter().zip(stored.words()) {
                word.set(value);
            }
        });
        Summary::from_words(self.statistic, words.map(|word| word.get()))
    }
}
