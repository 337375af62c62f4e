//! A series as straight lines from each of its rows to the next.
//!
//! A line may end at another value than the next one starts from, so a held series is one too, whose
//! lines are all flat. Every series is flat before its first row and after its last.
//!
//! ```text
//! t              0   2   3
//! values         0   4   9
//! approached       4   5          it rises to 4, then to 5, and jumps to 9
//! ```

use std::borrow::Cow;

use super::gaps::known_stretches;
use super::series::{Series, Shape};
use crate::logic::interpolate;

/// A row, with the value that the series approached there.
#[derive(Clone, Copy)]
pub struct Breakpoint {
    pub tick: i64,
    pub before: f64,
    pub value: f64,
}

/// The line from one row to the next.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub start: i64,
    pub end: i64,
    pub from: f64,
    pub to: f64,
}

/// No line leads to an infinity or from one, so there the first value holds.
pub fn line_end(from: f64, to: f64) -> f64 {
    if from.is_finite() && to.is_finite() {
        to
    } else {
        from
    }
}

impl Breakpoint {
    /// One with no jump.
    pub fn smooth(tick: i64, value: f64) -> Self {
        Self {
            tick,
            before: value,
            value,
        }
    }
}

impl Stretch {
    pub fn ticks(self) -> i64 {
        self.end - self.start
    }

    pub fn at(self, tick: i64) -> f64 {
        interpolate(self.from, self.to, tick - self.start, self.ticks())
    }

    /// The tick inside it that is nearest to where it changes sign.
    pub fn crossing(self) -> Option<i64> {
        let changes_sign = self.from.min(self.to) < 0.0 && self.from.max(self.to) > 0.0;
        if !changes_sign || self.ticks() < 2 {
            return None;
        }

        let share = self.from / (self.from - self.to);
        let elapsed = (self.ticks() as f64 * share).round_ties_even() as i64;
        Some(self.start + elapsed.clamp(1, self.ticks() - 1))
    }
}

impl FromIterator<Breakpoint> for Series<'_> {
    fn from_iter<I: IntoIterator<Item = Breakpoint>>(breakpoints: I) -> Self {
        let breakpoints = breakpoints.into_iter();
        let rows = breakpoints.size_hint().0;
        let mut ticks = Vec::with_capacity(rows);
        let mut values = Vec::with_capacity(rows);
        let mut approached = Vec::with_capacity(rows);

        for breakpoint in breakpoints {
            if !ticks.is_empty() {
                approached.push(breakpoint.before);
            }
            ticks.push(breakpoint.tick);
            values.push(breakpoint.value);
        }
        Self {
            shape: Shape::linear(&values, approached),
            ticks: ticks.into(),
            values: values.into(),
            gaps: Vec::new(),
        }
    }
}

impl<'a> Series<'a> {
    pub fn is_linear(&self) -> bool {
        !matches!(self.shape, Shape::Held)
    }

    /// For each row but the last, the value that it approaches at the next.
    pub fn approached(&self) -> &[f64] {
        self.shape.approached(&self.values)
    }

    /// The line that starts at a row, which is not the last.
    #[inline]
    pub fn stretch(&self, row: usize) -> Stretch {
        let from = self.values[row];
        let to = self.approached()[row];
        Stretch {
            start: self.ticks[row],
            end: self.ticks[row + 1],
            from,
            to: line_end(from, to),
        }
    }

    pub fn stretches(&self) -> impl Iterator<Item = Stretch> {
        (0..self.ticks.len() - 1).map(|row| self.stretch(row))
    }

    /// Its values at some rising ticks.
    pub fn at(&self, ticks: impl IntoIterator<Item = i64>) -> impl Iterator<Item = Breakpoint> {
        let mut cursor = None;
        ticks.into_iter().map(move |tick| {
            let earlier = cursor.get_or_insert_with(|| self.rows_before(tick));
            while self.ticks.get(*earlier).is_some_and(|own| *own < tick) {
                *earlier += 1;
            }
            self.breakpoint(tick, *earlier)
        })
    }

    pub fn value_at(&self, tick: i64) -> f64 {
        self.breakpoint(tick, self.rows_before(tick)).value
    }

    pub fn rows_before(&self, tick: i64) -> usize {
        self.ticks.partition_point(|own| *own < tick)
    }

    /// `earlier` is the number of its rows before the tick.
    #[inline]
    fn breakpoint(&self, tick: i64, earlier: usize) -> Breakpoint {
        let before = match earlier {
            0 => self.values[0],
            _ if earlier == self.ticks.len() => self.values[earlier - 1],
            _ => self.stretch(earlier - 1).at(tick),
        };
        let is_own = self.ticks.get(earlier) == Some(&tick);
        Breakpoint {
            tick,
            before,
            value: if is_own { self.values[earlier] } else { before },
        }
    }

    /// The same series with rows at other ticks, and no gaps. A row that is left out must lie before
    /// or after all of those.
    pub fn resampled<'b>(&self, ticks: impl IntoIterator<Item = i64>) -> Series<'b> {
        let breakpoints = self.at(ticks);
        if self.is_linear() {
            breakpoints.collect()
        } else {
            breakpoints.map(|it| (it.tick, it.value)).collect()
        }
    }

    /// The part from one tick to another, with a row at each, and no gaps.
    pub fn cropped<'b>(&self, first: i64, last: i64) -> Series<'b> {
        let from_first = &self.ticks[self.rows_before(first + 1)..];
        let inside = from_first.iter().copied().take_while(|tick| *tick < last);
        let last = (last > first).then_some(last);
        self.resampled([first].into_iter().chain(inside).chain(last))
    }

    /// The same with a row at each end of a trace whose last tick is `end`.
    pub fn spanning(self, end: i64) -> Self {
        if self.ticks[0] == 0 && self.ticks[self.ticks.len() - 1] == end {
            return self;
        }

        let spanning = self.cropped(0, end);
        Self {
            gaps: self.gaps,
            ..spanning
        }
    }

    /// Changes each part between its gaps by itself. A part has a row at each of its ends.
    pub fn by_parts(self, end: i64, mut change: impl FnMut(Self) -> Self) -> Self {
        let changed = self.try_by_parts(end, |part| Some(change(part)));
        changed.expect("no part is refused")
    }

    /// The same for a change that may refuse a part.
    pub fn try_by_parts(
        self,
        end: i64,
        mut change: impl FnMut(Self) -> Option<Self>,
    ) -> Option<Self> {
        if self.gaps.is_empty() {
            return change(self.spanning(end));
        }

        let mut parts = Vec::new();
        for known in known_stretches(&self.gaps, end) {
            let mut part = self.cropped(known.start, known.end.min(end));
            if known.end <= end {
                part.end_without_a_jump();
            }
            parts.push(change(part)?);
        }

        if parts.is_empty() {
            return Some(self);
        }
        Some(Self {
            gaps: self.gaps,
            ..Self::concatenated(&parts)
        })
    }

    /// The value that a gap starts with is not known, so it must not count.
    fn end_without_a_jump(&mut self) {
        let last = self.ticks.len() - 1;
        self.values.to_mut()[last] = self.approached()[last - 1];
    }

    /// Parts that have gaps between them. Each gap takes the value that ends it, as in `filled`.
    pub fn concatenated(parts: &[Series]) -> Self {
        let mut breakpoints: Vec<Breakpoint> = Vec::new();
        for part in parts {
            if let Some(gap) = breakpoints.last_mut() {
                gap.value = part.values[0];
            }
            breakpoints.extend(part.at(part.ticks.iter().copied()));
        }

        if parts.iter().any(Series::is_linear) {
            breakpoints.into_iter().collect()
        } else {
            breakpoints.iter().map(|it| (it.tick, it.value)).collect()
        }
    }

    /// A linear series with no jump and no gap.
    pub fn continuous(ticks: Cow<'a, [i64]>, values: Vec<f64>) -> Self {
        Self {
            ticks,
            values: values.into(),
            shape: Shape::Continuous,
            gaps: Vec::new(),
        }
    }
}
