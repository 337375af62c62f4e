//! `moving_average`, `moving_rms` and `moving_std`: the times at which they are taken. `sums` has their
//! values.
//!
//! Between regular samples a mean is held or joined, as they are. Across any other step it is also
//! taken `MEANS_PER_WIDTH` times in each width, until the step fills the whole window.
//!
//! ```text
//! x is 20 from time 0, 0 from 50, and next sampled at 90. Its mean over 10 has the rows
//!
//! time   0    50   50.1   50.2   ...   60   90
//! mean   20   20   19.8   19.6   ...    0    0
//! ```

use super::follower::{Follower, Site, share_of};
use super::sample::{Previous, Sample, Stretch, is_known};
use super::sums::Sums;
use super::walk::Row;
use crate::engine::export::layout::Layout;
use crate::engine::plan::Shape;
use crate::ir::{Bool, Int};
use crate::logic::{MEANS_PER_WIDTH, REGULAR_STEPS, Statistic};

pub struct Mean {
    previous: Previous,
    /// The last steps, the latest first. A step of 0 is one from before the first sample.
    steps: [i32; REGULAR_STEPS],
    /// 1 once a stream has taken the mean across the step that is under way.
    is_followed: i32,
    sums: Sums,
}

impl Follower for Mean {
    fn start(&self, base: Int) {
        self.previous.start(base);
        base.store(self.is_followed, base.code().int(0));
        self.start_afresh(base);
    }

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>) {
        let base = site.base;
        let code = base.code();
        let sample = row.sample(0);
        let stretch = self.previous.advance(base, sample);
        let was_known = is_known(stretch.from);

        // The further means lie before this sample, so they are taken first.
        let is_regular = match site.sink.shape() {
            Shape::Held => {
                let is_cut_short = is_known(sample.value).negated();
                let step = stretch.ticks() - is_cut_short.bits();
                self.is_regular(site, step, is_cut_short) | self.has_no_more_rows(base)
            }
            Shape::Linear => self.is_regular(site, stretch.ticks(), code.int(0).ne(0)),
        };
        code.rarely(was_known & is_regular.negated(), || {
            self.follow(site, stretch);
        });

        for later in (1..REGULAR_STEPS).rev() {
            base.store(self.steps[later], base.load(self.steps[later - 1]));
        }
        base.store(self.steps[0], stretch.ticks());
        base.store(self.is_followed, code.int(0));

        // The first value also stands for all earlier times, but a gap starts the window afresh.
        let tick = code.var(sample.tick);
        code.rarely(was_known.negated(), || {
            self.start_afresh(base);
            tick.set(site.sink.is_empty().choose(code.int(0), sample.tick));
        });
        self.take(
            site,
            Sample {
                tick: tick.get(),
                ..sample
            },
        );
    }

    fn finish<'a>(&self, site: Site<'_, 'a>, end: Int<'a>) {
        // A line has a row at the end, but a held term's last step may be cut short there.
        if site.sink.shape() == Shape::Linear {
            return;
        }

        let code = end.code();
        let last = self.previous.get(site.base);
        let is_regular = self.is_regular(site, end - last.tick, code.int(0).eq(0));
        let stays = is_regular | self.has_no_more_rows(site.base);
        code.when(is_known(last.value) & stays.negated(), || {
            let beyond = Sample::new(end + 1, last.value);
            self.follow(site, Stretch::between(last, beyond));
        });
    }

    fn settle<'a>(&self, site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        if site.sink.shape() == Shape::Linear {
            return operands;
        }

        let base = site.base;
        let code = base.code();
        let last = self.previous.get(base);
        let may_move = is_known(last.value) & self.has_no_more_rows(base).negated();

        // A step that outlasts the window is not regular, however it ends.
        let beyond = Sample::new(last.tick + site.width() + 2, last.value);
        let is_long = (beyond.tick * 2).lt(operands);
        code.rarely(may_move & is_long, || {
            self.follow(site, Stretch::between(last, beyond));
            base.store(self.is_followed, code.int(1));
        });
        (may_move & is_long.negated()).choose(operands.min(last.tick * 2 + 1), operands)
    }
}

impl Mean {
    pub fn new(layout: &mut Layout, statistic: Statistic, shape: Shape) -> Self {
        Self {
            previous: Previous::new(layout),
            steps: std::array::from_fn(|_| layout.take(1)),
            is_followed: layout.take(1),
            sums: Sums::new(layout, statistic, shape),
        }
    }

    fn start_afresh(&self, base: Int) {
        for step in self.steps {
            base.store(step, base.code().int(0));
        }
        self.sums.start(base);
    }

    /// Whether a held term's step is sure to need none. In the first, the mean is the first value.
    fn has_no_more_rows<'a>(&self, base: Int<'a>) -> Bool<'a> {
        base.load(self.steps[0]).eq(0) | base.load(self.is_followed).ne(0)
    }

    /// Whether a step is like those before it, and fits in the window.
    fn is_regular<'a>(
        &self,
        site: Site<'_, 'a>,
        step: Int<'a>,
        is_cut_short: Bool<'a>,
    ) -> Bool<'a> {
        let mut is_regular = step.le(site.width());
        for field in self.steps {
            let other = site.base.load(field);
            let is_like = are_alike(step, other) | (is_cut_short & step.lt(other));
            is_regular = is_regular & (other.eq(0) | is_like);
        }
        is_regular
    }

    /// Takes the mean at the further times inside a stretch.
    fn follow<'a>(&self, site: Site<'_, 'a>, stretch: Stretch<'a>) {
        let code = stretch.start.code();
        let width = site.width();

        let count = code.var(code.int(1));
        let next = code.var(stretch.start + share_of(width, count.get(), MEANS_PER_WIDTH));
        let last = code.var(stretch.start);
        code.while_(
            || count.get().le(MEANS_PER_WIDTH) & next.get().lt(stretch.end),
            || {
                // In a window of a few ticks, several of these times are one.
                let tick = next.get();
                code.when(tick.gt(last.get()), || {
                    let value = match site.sink.shape() {
                        Shape::Held => stretch.from,
                        Shape::Linear => stretch.at(tick),
                    };
                    self.take(site, Sample::new(tick, value));
                });

                last.set(tick);
                count.advance(1);
                next.set(stretch.start + share_of(width, count.get(), MEANS_PER_WIDTH));
            },
        );
    }

    fn take<'a>(&self, site: Site<'_, 'a>, sample: Sample<'a>) {
        let mean = self.sums.push(site, sample);
        site.sink.push(sample.giving(mean));
    }
}

/// As `logic::are_alike`.
fn are_alike<'a>(a: Int<'a>, b: Int<'a>) -> Bool<'a> {
    (a.max(b) * 2).lt(a.min(b) * 3)
}
