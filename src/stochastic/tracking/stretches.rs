//! Sets of ticks, as the stretches that they are made of.

use std::ops::Range;

/// The stretches rise, and no two touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stretches(Vec<Range<i64>>);

impl Stretches {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds a stretch that starts no earlier than the last one.
    pub fn push(&mut self, stretch: Range<i64>) {
        match self.0.last_mut() {
            _ if stretch.is_empty() => {}
            Some(last) if stretch.start <= last.end => last.end = last.end.max(stretch.end),
            _ => self.0.push(stretch),
        }
    }

    /// The same for the part of a stretch that lies within another.
    pub fn push_within(&mut self, stretch: Range<i64>, within: &Range<i64>) {
        self.push(stretch.start.max(within.start)..stretch.end.min(within.end));
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<i64>> {
        self.0.iter().cloned()
    }

    /// The stretch that has a tick, or else the next one.
    pub fn at_or_after(&self, tick: i64) -> Option<&Range<i64>> {
        self.0.get(self.0.partition_point(|it| it.end <= tick))
    }

    pub fn around(&self, tick: i64) -> Option<&Range<i64>> {
        self.at_or_after(tick).filter(|it| it.start <= tick)
    }

    /// The first tick from this one on that is in the set.
    pub fn first_inside(&self, tick: i64) -> Option<i64> {
        Some(self.at_or_after(tick)?.start.max(tick))
    }

    pub fn first_outside(&self, tick: i64) -> i64 {
        self.around(tick).map_or(tick, |it| it.end)
    }

    /// Whether the set has every tick from some tick on.
    pub fn is_endless(&self) -> bool {
        self.0.last().is_some_and(|it| it.end == i64::MAX)
    }

    /// Ends the last stretch, which starts no later than this tick.
    pub fn end_at(&mut self, tick: i64) {
        if let Some(last) = self.0.pop() {
            self.push(last.start..tick);
        }
    }

    /// Drops the stretches that are over by some tick.
    pub fn forget_before(&mut self, tick: i64) {
        if self.0.first().is_some_and(|it| it.end <= tick) {
            self.0.retain(|it| it.end > tick);
        }
    }

    pub fn push_complement(&mut self, set: &Self, within: &Range<i64>) {
        let mut start = within.start;
        for stretch in &set.0 {
            self.push(start..stretch.start);
            start = stretch.end;
        }
        self.push(start..within.end);
    }

    pub fn push_intersection(&mut self, left: &Self, right: &Self) {
        let mut rest = &right.0[..];
        for stretch in &left.0 {
            rest = &rest[rest.partition_point(|it| it.end <= stretch.start)..];
            for other in rest.iter().take_while(|it| it.start < stretch.end) {
                self.push_within(other.clone(), stretch);
            }
        }
    }
}
