//! When the condition of an `if`, a `duration` or a `latch` holds.
//!
//! A comparison of lines turns between samples, and `>` and `>=` differ only at the instant of the
//! crossing. So each row has one truth at its instant, and one for the open stretch after it. With x
//! going from 0 to 4 and back:
//!
//! ```text
//! t                 0        1        3
//! x > 2             no  no   no  yes  no  no
//! x >= 2            no  no   yes yes  yes no
//! rise(x > 2)       no  no   yes no   no  no
//! ```

use std::borrow::Cow;
use std::ops::Range;

use super::gaps::{FOREVER, edges, joined};
use super::series::{Series, Shape, union, union_of_clocks};
use crate::logic::Relation;

/// Its first row is at time 0.
pub struct Condition {
    rows: Vec<Truth>,
    pub gaps: Vec<Range<i64>>,
}

#[derive(Clone, Copy)]
pub struct Truth {
    pub tick: i64,
    pub at: bool,
    pub after: bool,
    /// Whether a term in the condition is NaN here. What reads it must then be NaN too.
    pub is_nan: bool,
}

impl Truth {
    /// That of a comparison, from its margin at a tick and the sign of its margin after it.
    fn new(relation: Relation, tick: i64, at: f64, after: f64) -> Self {
        Self {
            tick,
            at: relation.holds(at, 0.0),
            after: relation.holds(after, 0.0),
            is_nan: at.is_nan(),
        }
    }

    /// Whether it becomes true at this instant or just after, given its truth just before.
    pub fn is_onset(self, before: bool) -> bool {
        if self.at { !before } else { self.after }
    }

    /// The truth at a tick, which is this row's or lies in the stretch after it.
    fn carried_to(self, tick: i64) -> Self {
        let at = if tick == self.tick {
            self.at
        } else {
            self.after
        };
        Self { tick, at, ..self }
    }
}

impl Condition {
    /// Where a margin stands in a relation to 0, in a trace whose last tick is `end`.
    pub fn comparison(relation: Relation, margin: Series, end: i64) -> Self {
        let margin = if margin.ticks[0] > 0 {
            margin.spanning(end)
        } else {
            margin
        };

        let mut rows = Vec::with_capacity(margin.ticks.len());
        for stretch in margin.stretches() {
            let after = if stretch.from == 0.0 {
                stretch.to
            } else {
                stretch.from
            };
            rows.push(Truth::new(relation, stretch.start, stretch.from, after));
            rows.extend(
                stretch
                    .crossing()
                    .map(|tick| Truth::new(relation, tick, 0.0, stretch.to)),
            );
        }

        let last = margin.ticks.len() - 1;
        rows.push(Truth::new(
            relation,
            margin.ticks[last],
            margin.values[last],
            margin.values[last],
        ));
        Self {
            rows,
            gaps: margin.gaps,
        }
    }

    pub fn not(mut self) -> Self {
        for row in &mut self.rows {
            row.at = !row.at;
            row.after = !row.after;
        }
        self
    }

    pub fn and(self, other: Self, end: i64) -> Self {
        let ticks = union(self.ticks(), other.ticks());
        let pairs = self.at(&ticks).zip(other.at(&ticks));
        let rows = pairs.map(|(one, other)| Truth {
            tick: one.tick,
            at: one.at && other.at,
            after: one.after && other.after,
            is_nan: one.is_nan || other.is_nan,
        });
        Self {
            rows: rows.collect(),
            gaps: joined([&self.gaps[..], &other.gaps[..]].concat(), end),
        }
    }

    pub fn or(self, other: Self, end: i64) -> Self {
        self.not().and(other.not(), end).not()
    }

    /// True at each instant where this becomes true, and is known to have been false.
    pub fn rise(mut self) -> Self {
        let mut before = true;
        for row in &mut self.rows {
            let ends_a_gap = self
                .gaps
                .binary_search_by_key(&row.tick, |gap| gap.end)
                .is_ok();
            let rises = row.is_onset(before) && row.tick > 0 && !ends_a_gap;

            before = row.after;
            row.at = rises;
            row.after = false;
        }
        self
    }

    /// The same with a row at each of some more ticks.
    pub fn with_rows(self, rows: &[i64]) -> Self {
        let ticks = union(self.ticks(), rows.into());
        Self {
            rows: self.at(&ticks).collect(),
            gaps: self.gaps,
        }
    }

    fn ticks<'a>(&self) -> Cow<'a, [i64]> {
        self.rows.iter().map(|row| row.tick).collect()
    }

    /// Its truth at some rising ticks, among which are all of its own.
    fn at(&self, ticks: &[i64]) -> impl Iterator<Item = Truth> {
        let mut row = 0;
        ticks.iter().map(move |tick| {
            row += usize::from(
                self.rows
                    .get(row + 1)
                    .is_some_and(|next| next.tick == *tick),
            );
            self.rows[row].carried_to(*tick)
        })
    }

    /// Its rows in some ticks, starting with one at the first of them.
    pub fn within(&self, ticks: &Range<i64>) -> impl Iterator<Item = Truth> {
        let later = self.rows.partition_point(|row| row.tick <= ticks.start);
        let first = self.rows[later - 1].carried_to(ticks.start);

        let rest = self.rows[later..].iter().copied();
        [first]
            .into_iter()
            .chain(rest.take_while(|row| row.tick < ticks.end))
    }

    /// A held series of 1, 0 and NaN. A truth that is only an instant's lasts for a tick.
    fn held<'a>(&self, end: i64) -> Series<'a> {
        let mut samples = Vec::with_capacity(self.rows.len());
        for (index, row) in self.rows.iter().enumerate() {
            let value = if row.is_nan {
                f64::NAN
            } else {
                f64::from(row.at)
            };
            samples.push((row.tick, value));

            let next = self.rows.get(index + 1).map_or(end + 1, |next| next.tick);
            if row.at != row.after && row.tick + 1 < next {
                samples.push((row.tick + 1, f64::from(row.after)));
            }
        }
        samples.into_iter().collect()
    }

    /// `if`. The branch that is not taken need not be known.
    pub fn choose<'a>(self, then: Series<'a>, otherwise: Series<'a>, end: i64) -> Series<'a> {
        let truth = self.held(end);
        let mut gaps = self.gaps;
        push_gaps_where(&truth, 1.0, &then.gaps, &mut gaps);
        push_gaps_where(&truth, 0.0, &otherwise.gaps, &mut gaps);
        let gaps = joined(gaps, end);

        let operands = [truth, then, otherwise];
        let ticks = union(union_of_clocks(&operands), edges(&gaps).into());
        let [truth, then, otherwise] = operands.map(|it| it.aligned_to(&ticks).on(&ticks));

        let values = chosen(&truth.values, &then.values, &otherwise.values);
        let approached = chosen(
            truth.approached(),
            then.approached(),
            otherwise.approached(),
        );
        Series {
            ticks,
            shape: Shape::linear(&values, approached),
            values: values.into(),
            gaps,
        }
    }
}

fn chosen(truths: &[f64], then: &[f64], otherwise: &[f64]) -> Vec<f64> {
    let chosen = truths.iter().enumerate().map(|(row, truth)| match *truth {
        1.0 => then[row],
        0.0 => otherwise[row],
        _ => f64::NAN,
    });
    chosen.collect()
}

/// The parts of a branch's gaps in which it is taken.
fn push_gaps_where(truth: &Series, taken: f64, own: &[Range<i64>], gaps: &mut Vec<Range<i64>>) {
    for gap in own {
        for row in truth.rows_before(gap.start + 1) - 1..truth.rows_before(gap.end) {
            if truth.values[row] == taken {
                let next = truth.ticks.get(row + 1).copied().unwrap_or(FOREVER);
                gaps.push(truth.ticks[row].max(gap.start)..next.min(gap.end));
            }
        }
    }
}
