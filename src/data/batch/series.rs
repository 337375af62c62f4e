//! The samples of one signal or term, on a clock of its own, and the times at which it is unknown.
//!
//! A value holds until the next sample, or is joined to it. `shift` moves the samples, and holds the first and last value
//! where it looks past an end of the trace:
//!
//! ```text
//! t               0  1  2  3
//! x               5  6  7  8
//! shift(x, 1)     6  7  8  8
//! shift(x, -1)    5  5  6  7
//! ```

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use super::gaps::{FOREVER, joined};
use crate::data::traces::range_and_gaps;
use crate::logic::Extent;

/// There is at least one sample. The first value also stands for all earlier times.
pub struct Series<'a> {
    pub ticks: Cow<'a, [i64]>,
    pub values: Cow<'a, [f64]>,
    pub shape: Shape,
    /// The ticks at which it is unknown: in order, apart, and none of them empty.
    pub gaps: Vec<Range<i64>>,
}

/// What a series does from each row to the next.
#[derive(Clone)]
pub enum Shape {
    Held,
    /// It goes straight to the next value.
    Continuous,
    /// It goes straight to these, one for each row but the last, and then jumps.
    Jumping(Vec<f64>),
}

/// Several series on one clock.
pub struct Aligned<'a> {
    pub ticks: Cow<'a, [i64]>,
    pub columns: Vec<AlignedColumn<'a>>,
}

pub struct AlignedColumn<'a> {
    pub values: Cow<'a, [f64]>,
    pub shape: Shape,
}

impl Shape {
    pub fn approached<'a>(&'a self, values: &'a [f64]) -> &'a [f64] {
        match self {
            Self::Held => &values[..values.len() - 1],
            Self::Continuous => &values[1..],
            Self::Jumping(approached) => approached,
        }
    }

    /// That of a series which approaches these values at its rows after the first.
    pub fn linear(values: &[f64], approached: Vec<f64>) -> Self {
        if values[1..] == approached {
            Self::Continuous
        } else {
            Self::Jumping(approached)
        }
    }
}

impl<'a> AlignedColumn<'a> {
    pub fn on(self, ticks: &'a [i64]) -> Series<'a> {
        Series {
            ticks: ticks.into(),
            values: self.values,
            shape: self.shape,
            gaps: Vec::new(),
        }
    }
}

impl FromIterator<(i64, f64)> for Series<'_> {
    fn from_iter<I: IntoIterator<Item = (i64, f64)>>(samples: I) -> Self {
        let (ticks, values): (Vec<i64>, Vec<f64>) = samples.into_iter().unzip();
        Self::held(ticks, values)
    }
}

impl<'a> Series<'a> {
    pub fn held(ticks: impl Into<Cow<'a, [i64]>>, values: impl Into<Cow<'a, [f64]>>) -> Self {
        Self {
            ticks: ticks.into(),
            values: values.into(),
            shape: Shape::Held,
            gaps: Vec::new(),
        }
    }

    pub fn constant(value: f64) -> Self {
        Self::held(vec![0], vec![value])
    }

    /// The series that is k in the kth of some gaps, and 0 between them.
    pub fn marking(gaps: &[Range<i64>]) -> Self {
        let mut samples = Vec::new();
        if gaps.first().is_none_or(|first| first.start > 0) {
            samples.push((0, 0.0));
        }

        for (number, gap) in (1..).zip(gaps) {
            samples.push((gap.start, f64::from(number)));
            if gap.end != FOREVER {
                samples.push((gap.end, 0.0));
            }
        }
        samples.into_iter().collect()
    }

    /// The same series, with no sample copied.
    pub fn borrowed(&self) -> Series<'_> {
        Series {
            ticks: Cow::Borrowed(&self.ticks),
            values: Cow::Borrowed(&self.values),
            shape: self.shape.clone(),
            gaps: self.gaps.clone(),
        }
    }

    fn samples(&self) -> impl Iterator<Item = (i64, f64)> {
        self.ticks.iter().copied().zip(self.values.iter().copied())
    }

    pub fn is_known_at(&self, tick: i64) -> bool {
        let next = self.gaps.partition_point(|gap| gap.end <= tick);
        self.gaps.get(next).is_none_or(|gap| tick < gap.start)
    }

    /// Drops the samples of a held series that lie in gaps.
    pub fn known_samples(self) -> Self {
        if self.gaps.is_empty() {
            return self;
        }

        let known: Self = self
            .samples()
            .filter(|(tick, _)| self.is_known_at(*tick))
            .collect();
        // A series that is never known keeps its samples, since it must have some.
        if known.ticks.is_empty() {
            return self;
        }
        Self {
            gaps: self.gaps,
            ..known
        }
    }

    /// Gives each gap the value that ends it, which is what `initial` finds in a window that starts
    /// there.
    pub fn filled(self, end: i64) -> Self {
        if self.gaps.is_empty() {
            return self;
        }
        if self.is_linear() {
            return self.by_parts(end, |part| part);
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

    /// The same on a clock that starts `lead` earlier, where it is unknown.
    pub fn led_by(self, lead: i64, end: i64) -> Self {
        if lead == 0 {
            return self;
        }

        let mut gaps = Vec::new();
        for gap in &self.gaps {
            // A gap that lasts for ever must still do so.
            gaps.push(gap.start + lead..gap.end.saturating_add(lead));
        }
        gaps.push(0..lead);

        Self {
            ticks: self.ticks.iter().map(|tick| tick + lead).collect(),
            gaps: joined(gaps, end + lead),
            ..self
        }
    }

    /// The series at t + `by`, clamped to a trace whose last tick is `end`.
    pub fn shifted<'b>(&self, by: i64, end: i64) -> Series<'b> {
        let moved = if self.is_linear() {
            self.shifted_lines(by, end)
        } else {
            self.shifted_samples(by, end)
        };

        let gaps = self.gaps.iter();
        let gaps = gaps.map(|gap| shifted_edge(gap.start, by)..shifted_edge(gap.end, by));
        Series {
            gaps: joined(gaps.collect(), end),
            ..moved
        }
    }

    fn shifted_lines<'b>(&self, by: i64, end: i64) -> Series<'b> {
        let mut moved = self.cropped(by, by + end);
        for tick in moved.ticks.to_mut() {
            *tick -= by;
        }
        moved
    }

    fn shifted_samples<'b>(&self, by: i64, end: i64) -> Series<'b> {
        // Of the samples that move to time 0 or before it, only the last is still seen.
        let passed = self.ticks.partition_point(|tick| *tick <= by.max(0));
        let first = passed.saturating_sub(1);
        // A signal that is there from the start holds its first value back to time 0.
        let start = match self.ticks[first] {
            0 => 0,
            tick => (tick - by).clamp(0, end),
        };

        let later = self.samples().skip(first + 1);
        let later = later.map(|(tick, value)| (tick - by, value));
        let samples = [(start, self.values[first])].into_iter().chain(later);
        samples.take_while(|(tick, _)| *tick <= end).collect()
    }

    /// The values of several series on the union of their clocks.
    pub fn align(series: Vec<Self>) -> Aligned<'a> {
        let ticks = union_of_clocks(&series);
        let columns = series.into_iter().map(|each| each.aligned_to(&ticks));
        Aligned {
            columns: columns.collect(),
            ticks,
        }
    }

    /// Its values on a clock that has all of its own ticks.
    pub fn aligned_to(self, ticks: &[i64]) -> AlignedColumn<'a> {
        // A clock that has all of its ticks and no more is its own.
        let Self { values, shape, .. } = match self.shape {
            _ if self.ticks.len() == ticks.len() => self,
            Shape::Held => {
                return AlignedColumn {
                    values: self.held_at(ticks).into(),
                    shape: Shape::Held,
                };
            }
            Shape::Continuous | Shape::Jumping(_) => self.resampled(ticks.iter().copied()),
        };
        AlignedColumn { values, shape }
    }

    fn held_at(&self, ticks: &[i64]) -> Vec<f64> {
        let mut row = 0;
        let held = ticks.iter().map(|tick| {
            row += usize::from(self.ticks.get(row + 1) == Some(tick));
            self.values[row]
        });
        held.collect()
    }

    /// The same with a row at each of some more ticks.
    pub fn with_rows(mut self, rows: &'a [i64]) -> Self {
        let ticks = union(self.ticks.clone(), rows.into());
        let gaps = std::mem::take(&mut self.gaps);
        let AlignedColumn { values, shape } = self.aligned_to(&ticks);
        Self {
            ticks,
            values,
            shape,
            gaps,
        }
    }
}

/// A gap that touches an end of the trace stays there, as the value at that end does.
fn shifted_edge(tick: i64, by: i64) -> i64 {
    match tick {
        0 | FOREVER => tick,
        _ => (tick - by).max(0),
    }
}

pub fn union_of_clocks<'a>(series: &[Series<'a>]) -> Cow<'a, [i64]> {
    let clocks = series.iter().map(|each| each.ticks.clone());
    clocks.reduce(union).unwrap_or(Cow::Borrowed(&[0]))
}

/// The ticks of two clocks. One that has all of the other's is kept as it is, borrowed or not.
pub fn union<'a>(one: Cow<'a, [i64]>, other: Cow<'a, [i64]>) -> Cow<'a, [i64]> {
    let is_other_better = match other.len().cmp(&one.len()) {
        Ordering::Equal => matches!(other, Cow::Borrowed(_)),
        order => order.is_gt(),
    };
    let [longer, shorter] = if is_other_better {
        [other, one]
    } else {
        [one, other]
    };

    // Most series borrow the clock of their trace, and then not a tick need be compared.
    if std::ptr::eq(&*longer, &*shorter) || longer.starts_with(&shorter) {
        return longer;
    }

    // The stable sort merges runs that are in order already.
    let mut all = [&*longer, &*shorter].concat();
    all.sort();
    all.dedup();
    if all.len() == longer.len() {
        longer
    } else {
        all.into()
    }
}

pub fn extent_of(values: &[f64]) -> Extent {
    let ((low, high), may_be_nan) = range_and_gaps(values);
    Extent {
        low,
        high,
        may_be_nan,
    }
}
