//! One whole trace, with all the inputs of a formula on one clock.

use std::borrow::Cow;
use std::ops::Range;

use super::linear::line_end;
use super::series::{Aligned, AlignedColumn, Series, Shape};
use super::terms::Terms;
use crate::base::diagnostic::Result;
use crate::logic::{Term, TermKind};

/// What the dataset has of a trace: its clock, and the cells of each input that is a plain signal.
pub struct Raw<'a> {
    pub ticks: &'a [i64],
    pub columns: Vec<Option<&'a [f64]>>,
}

/// `None` stands for what is not kept twice: what is in the dataset already, or what a continuous
/// input approaches, which is its own next value.
pub struct Resampled {
    /// What is added to each tick, so that a window that starts before its trace starts at 0 or later.
    pub lead: i64,
    pub ticks: Option<Vec<i64>>,
    pub columns: Vec<Option<Vec<f64>>>,
    /// The tick of the earliest sample. Its row has been moved to 0, where every trace starts.
    first_sample: i64,
    /// Only the inputs that are at times unknown are listed.
    gaps: Vec<Gaps>,
}

struct Gaps {
    input: usize,
    ticks: Vec<Range<i64>>,
}

impl Resampled {
    /// `lead` is how long before the trace its first window starts.
    pub fn new(terms: &Terms, raw: &Raw, inputs: &[Term], lead: i64) -> Result<Self> {
        let end = terms.end() + lead;
        let mut all = Vec::with_capacity(inputs.len());
        let mut gaps = Vec::new();
        for (input, term) in inputs.iter().enumerate() {
            // The time before the trace starts is a gap too, so it is added before gaps are numbered.
            let mut series = match term.kind() {
                TermKind::Approached(_) => continue,
                TermKind::Gaps(term) => {
                    Series::marking(&terms.series(term)?.led_by(lead, terms.end()).gaps)
                }
                _ => terms.series(term)?.led_by(lead, terms.end()).filled(end),
            };
            if series.is_linear() {
                series = series.spanning(end);
            }

            let ticks = std::mem::take(&mut series.gaps);
            if !ticks.is_empty() {
                gaps.push(Gaps { input, ticks });
            }
            all.push(series);
        }

        let Aligned { ticks, columns } = Series::align(all);
        let columns = with_approached(columns, inputs);
        Ok(Self::of_columns(ticks, columns, raw, lead, gaps))
    }

    /// Adds a column for each of some inputs, which numbers its gaps. Every input must be held.
    pub fn with_gaps_marked(mut self, raw: &Raw, inputs: &[usize]) -> Self {
        // The new columns have a row at 0 of their own, so the first row goes back where it was.
        let mut clock = self.ticks.take().map_or(raw.ticks.into(), Cow::Owned);
        if self.first_sample > 0 {
            clock.to_mut()[0] = self.first_sample;
        }

        let mut all = Vec::new();
        let columns = std::mem::take(&mut self.columns);
        for (own, cells) in columns.into_iter().zip(&raw.columns) {
            let values = own.map_or(cells.unwrap_or_default().into(), Cow::Owned);
            all.push(Series::held(&clock[..], values));
        }
        for input in inputs {
            all.push(Series::marking(self.gaps_of(*input)));
        }

        let Aligned { ticks, columns } = Series::align(all);
        let columns = columns.into_iter().map(|column| Some(column.values));
        Self::of_columns(ticks, columns.collect(), raw, self.lead, self.gaps)
    }

    fn of_columns(
        mut ticks: Cow<[i64]>,
        columns: Vec<Option<Cow<[f64]>>>,
        raw: &Raw,
        lead: i64,
        gaps: Vec<Gaps>,
    ) -> Self {
        // An engine needs a row at or before time 0, and the first values stand for all earlier
        // times.
        let first_sample = ticks[0];
        if first_sample > 0 {
            ticks.to_mut()[0] = 0;
        }

        let mut own_columns = Vec::with_capacity(columns.len());
        for (input, values) in columns.into_iter().enumerate() {
            let cells = raw.columns.get(input).copied().flatten();
            own_columns.push(values.and_then(|values| unless_raw(values, cells)));
        }
        Self {
            lead,
            ticks: unless_raw(ticks, Some(raw.ticks)),
            columns: own_columns,
            first_sample,
            gaps,
        }
    }

    /// The ticks at which an input is unknown.
    pub fn gaps_of(&self, input: usize) -> &[Range<i64>] {
        let gaps = self.gaps.iter().find(|gaps| gaps.input == input);
        gaps.map_or(&[], |gaps| &gaps.ticks)
    }
}

/// The input that another one is the approached values of.
pub fn owner(inputs: &[Term], input: usize) -> Option<usize> {
    match inputs[input].kind() {
        TermKind::Approached(term) => inputs.iter().position(|each| each == term),
        _ => None,
    }
}

/// The values of every input, given the columns of all but those that are approached.
fn with_approached<'a>(
    columns: Vec<AlignedColumn<'a>>,
    inputs: &[Term],
) -> Vec<Option<Cow<'a, [f64]>>> {
    let mut columns = columns.into_iter();
    let mut all: Vec<Option<AlignedColumn>> = Vec::with_capacity(inputs.len());
    for input in inputs {
        all.push(match input.kind() {
            TermKind::Approached(_) => None,
            _ => columns.next(),
        });
    }

    let approached =
        (0..inputs.len()).map(|input| approached(all[owner(inputs, input)?].as_ref()?));
    let approached: Vec<Option<Vec<f64>>> = approached.collect();
    let pairs = all.into_iter().zip(approached);
    pairs
        .map(|(own, approached)| own.map(|it| it.values).or(approached.map(Cow::Owned)))
        .collect()
}

/// `None` if those are its own next values.
fn approached(column: &AlignedColumn) -> Option<Vec<f64>> {
    let values = &*column.values;
    // With no early exit, the loop runs on vectors.
    let is_finite = values
        .iter()
        .fold(true, |all, value| all & value.is_finite());
    if is_finite && matches!(column.shape, Shape::Continuous) {
        return None;
    }

    let pairs = values.iter().zip(column.shape.approached(values));
    Some(pairs.map(|(from, to)| line_end(*from, *to)).collect())
}

fn unless_raw<T: Clone>(own: Cow<[T]>, raw: Option<&[T]>) -> Option<Vec<T>> {
    // What was never changed is still borrowed, so its address tells.
    let is_raw = raw.is_some_and(|raw| std::ptr::eq(&*own, raw));
    (!is_raw).then(|| own.into_owned())
}
