//! The samples of one signal or term, on a clock of its own, and the times at which it is unknown.

use std::borrow::Cow;
use std::ops::Range;

/// The end of a gap that lasts to the end of the trace.
pub const FOR_EVER: i64 = i64::MAX;

/// There is at least one sample. The first value also stands for all earlier times.
pub struct Series<'a> {
    pub ticks: Cow<'a, [i64]>,
    pub values: Cow<'a, [f64]>,
    /// The ticks at which it is unknown: in order, apart, and none of them empty.
    pub gaps: Vec<Range<i64>>,
}

/// Several series on one clock.
pub struct Aligned<'a> {
    pub ticks: Cow<'a, [i64]>,
    pub columns: Vec<Cow<'a, [f64]>>,
}

impl FromIterator<(i64, f64)> for Series<'_> {
    fn from_iter<I: IntoIterator<Item = (i64, f64)>>(samples: I) -> Self {
        let (ticks, values): (Vec<i64>, Vec<f64>) = samples.into_iter().unzip();
        Self {
            ticks: ticks.into(),
            values: values.into(),
            gaps: Vec::new(),
        }
    }
}

impl<'a> Series<'a> {
    fn samples(&self) -> impl Iterator<Item = (i64, f64)> {
        self.ticks.iter().copied().zip(self.values.iter().copied())
    }

    pub fn is_known_at(&self, tick: i64) -> bool {
        let next = self.gaps.partition_point(|gap| gap.end <= tick);
        self.gaps.get(next).is_none_or(|gap| tick < gap.start)
    }

    /// The stretches between its gaps, in a trace whose last tick is `end`.
    pub fn known_stretches(&self, end: i64) -> Vec<Range<i64>> {
        let starts = [0].into_iter().chain(self.gaps.iter().map(|gap| gap.end));
        let ends = self.gaps.iter().map(|gap| gap.start).chain([end + 1]);
        starts
            .zip(ends)
            .filter(|(start, end)| start < end)
            .map(|(start, end)| start..end)
            .collect()
    }

    /// Drops the samples that lie in gaps. A series that is never known keeps them, to have some.
    pub fn known_samples(self) -> Self {
        if self.gaps.is_empty() {
            return self;
        }

        let known: Self = self
            .samples()
            .filter(|(tick, _)| self.is_known_at(*tick))
            .collect();
        if known.ticks.is_empty() {
            self
        } else {
            Self {
                gaps: self.gaps,
                ..known
            }
        }
    }

    /// Gives each gap the value that ends it, which is what `initial` finds in a window that starts
    /// there.
    pub fn filled(self) -> Self {
        if self.gaps.is_empty() {
            return self;
        }

        let known = self.known_samples();
        let mut samples: Vec<(i64, f64)> = known.samples().collect();
        for gap in &known.gaps {
            let next = known.ticks.partition_point(|tick| *tick < gap.start);
            samples.extend(known.values.get(next).map(|value| (gap.start, *value)));
        }
        samples.sort_by_key(|(tick, _)| *tick);
        samples.dedup_by_key(|(tick, _)| *tick);
        Self {
            gaps: known.gaps,
            ..samples.into_iter().collect()
        }
    }

    /// The series of `Op::Gaps`.
    pub fn numbered_gaps(&self) -> Series<'a> {
        let starts_known = self.is_known_at(0).then_some((0, 0.0));
        let edges = (1..)
            .zip(&self.gaps)
            .flat_map(|(number, gap)| [(gap.start, f64::from(number)), (gap.end, 0.0)]);
        starts_known
            .into_iter()
            .chain(edges)
            .filter(|(tick, _)| *tick != FOR_EVER)
            .collect()
    }

    /// The same on a clock that starts `lead` earlier, where it is unknown.
    pub fn led_by(self, lead: i64, end: i64) -> Self {
        if lead == 0 {
            return self;
        }

        let ticks = self.ticks.iter().map(|tick| tick + lead).collect();
        let gaps = self
            .gaps
            .iter()
            .map(|gap| gap.start + lead..gap.end.saturating_add(lead));
        let gaps = joined(gaps.chain(std::iter::once(0..lead)).collect(), end + lead);
        Self {
            ticks,
            values: self.values,
            gaps,
        }
    }

    /// The series at t + `by`, clamped to a trace whose last tick is `end`.
    pub fn shifted(&self, by: i64, end: i64) -> Series<'a> {
        let passed = self.ticks.partition_point(|tick| *tick <= by.max(0));
        let first = passed.saturating_sub(1);
        let later = self
            .samples()
            .skip(first + 1)
            .map(|(tick, value)| (tick - by, value));
        let start = (self.ticks[first] - by).clamp(0, end);
        let start = if self.ticks[first] == 0 { 0 } else { start };
        let samples = [(start, self.values[first])].into_iter().chain(later);

        let moved = |tick: i64| {
            if tick == 0 || tick == FOR_EVER {
                tick
            } else {
                (tick - by).max(0)
            }
        };
        let gaps = self.gaps.iter().map(|gap| moved(gap.start)..moved(gap.end));
        Series {
            gaps: joined(gaps.collect(), end),
            ..samples.take_while(|(tick, _)| *tick <= end).collect()
        }
    }

    /// The values of several series on the union of their clocks.
    pub fn align(series: Vec<Self>) -> Aligned<'a> {
        let mut ticks = series
            .first()
            .map_or(Cow::Borrowed(&[0][..]), |first| first.ticks.clone());
        if series
            .iter()
            .any(|each| !std::ptr::eq(&*each.ticks, &*ticks) && each.ticks != ticks)
        {
            let mut union: Vec<i64> = series
                .iter()
                .flat_map(|each| &*each.ticks)
                .copied()
                .collect();
            union.sort();
            union.dedup();
            ticks = union.into();
        }

        let columns = series
            .into_iter()
            .map(|each| each.held_at(&ticks))
            .collect();
        Aligned { ticks, columns }
    }

    /// Its values on a clock that has all of its own ticks.
    fn held_at(self, ticks: &[i64]) -> Cow<'a, [f64]> {
        if self.ticks.len() == ticks.len() {
            return self.values;
        }

        let mut row = 0;
        let held = ticks.iter().map(|tick| {
            row += usize::from(self.ticks.get(row + 1) == Some(tick));
            self.values[row]
        });
        held.collect()
    }
}

/// Any gaps as a series keeps them, in a trace whose last tick is `end`.
pub fn joined(mut gaps: Vec<Range<i64>>, end: i64) -> Vec<Range<i64>> {
    gaps.retain(|gap| !gap.is_empty() && gap.start <= end);
    gaps.sort_by_key(|gap| gap.start);

    let mut joined: Vec<Range<i64>> = Vec::new();
    for gap in gaps {
        let gap_end = if gap.end > end { FOR_EVER } else { gap.end };
        match joined.last_mut() {
            Some(last) if gap.start <= last.end => last.end = last.end.max(gap_end),
            _ => joined.push(gap.start..gap_end),
        }
    }
    joined
}
