//! The terms that depend on when signals were sampled, on one trace.
//!
//! An empty cell is no sample, so these see each signal's real samples. The samples of a term are
//! those of all its signals, and it is unknown wherever one of them is.

use std::collections::HashMap;
use std::ops::Range;

use super::age::age;
use super::arithmetic::{binary, unary};
use super::average::Average;
use super::condition::Condition;
use super::extremes::{moving_max, moving_min};
use super::gaps::{FOREVER, joined};
use super::integral::integral;
use super::long::index::State;
use super::lowpass::lowpass;
use super::moments::{Area, Moments, Summary};
use super::onsets::{duration, latch};
use super::series::{Aligned, Series};
use super::signals::Trace;
use super::slope::deriv;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::{
    CorePart, CoreTermKind, Formula, FormulaKind, Function, Lowered, Part, Relation, Samples,
    Statistic, Term, TermKind,
};

/// It computes terms on a whole trace, or on a window that stands for one.
pub struct Terms<'a, 'traces> {
    trace: &'a Trace<'traces>,
    /// The times of its rows, from 0 to its last.
    rows: &'a [i64],
    /// For a window: the terms that it shares with its trace, counted from its own start.
    given: Option<&'a HashMap<&'a Term, Series<'a>>>,
}

impl<'a, 'traces> Terms<'a, 'traces> {
    pub fn of_trace(trace: &'a Trace<'traces>) -> Self {
        Self {
            trace,
            rows: &trace.clock.ticks,
            given: None,
        }
    }

    pub fn of_window(
        trace: &'a Trace<'traces>,
        rows: &'a [i64],
        given: &'a HashMap<&'a Term, Series<'a>>,
    ) -> Self {
        Self {
            trace,
            rows,
            given: Some(given),
        }
    }

    /// The last tick.
    pub fn end(&self) -> i64 {
        self.rows[self.rows.len() - 1]
    }

    pub fn series(&self, term: &Term) -> Result<Series<'a>> {
        self.trace.signals.context.checkpoint()?;
        if let Some(given) = self.given.and_then(|given| given.get(term)) {
            return Ok(given.borrowed());
        }
        if let Some(samples) = self.trace.samples(term)? {
            return Ok(samples);
        }

        let tick = self.trace.clock.tick;
        let end = self.end();
        // Each operator of a linear term has rows of its own, and any operand may be given to a window.
        let is_one_by_one = term.is_linear() || self.given.is_some();

        Ok(match term.kind() {
            TermKind::Shift { term, by } => self.series(term)?.shifted(self.ticks(by), end),
            TermKind::Deriv(term) => deriv(self.series(term)?, tick, end),
            TermKind::Moving {
                statistic,
                term: of,
                width,
            } => self.moving(term, *statistic, of, width)?,
            TermKind::Age(term) => {
                let samples = self.series(term)?.ticks;
                let is_late = self.trace.starts_late(term, &samples);
                let known_from = if is_late { samples[0] } else { 0 };
                age(&samples, known_from, self.trace.clock)
            }
            TermKind::Gaps(term) => Series::marking(&self.series(term)?.gaps),

            TermKind::Time => {
                let times = self.rows.iter().map(|row| tick.time(*row));
                Series::continuous(self.rows.into(), times.collect())
            }
            TermKind::Integral(of) => {
                let series = self.series(of)?.with_rows(self.rows);
                integral(series, self.state(term), tick, end)
            }
            TermKind::Duration(condition) => {
                let condition = self.condition(condition)?.with_rows(self.rows);
                duration(&condition, self.state(term), tick, end)
            }
            TermKind::Latch {
                condition,
                term: of,
            } => {
                let condition = self.condition(condition)?;
                latch(&condition, &self.series(of)?, self.state(term), end)
            }

            TermKind::Unary(function, operand) if is_one_by_one => {
                unary(*function, self.operand(operand)?, end)
            }
            TermKind::Binary(function, left, right) if is_one_by_one => {
                binary(*function, self.operand(left)?, self.operand(right)?, end)
            }
            TermKind::If(choice) if is_one_by_one => {
                let condition = self.condition(&choice.condition)?;
                let [then, otherwise] = choice.guarded_branches();
                condition.choose(self.operand(&then)?, self.operand(&otherwise)?, end)
            }

            TermKind::Initial(_) | TermKind::Final(_) if is_one_by_one => self.operand(term)?,

            TermKind::Number(_)
            | TermKind::Parameter(_)
            | TermKind::SignalParameter(_)
            | TermKind::Signal(_)
            | TermKind::Length(_)
            | TermKind::Unknown
            | TermKind::Unary(..)
            | TermKind::Binary(..)
            | TermKind::If(_)
            | TermKind::Initial(_)
            | TermKind::Final(_) => self.pointwise(&term.lower())?,
            TermKind::Approached(_) => unreachable!("it comes with the term that approaches it"),
        })
    }

    /// What a term goes on from, in an excerpt of a long trace. A window starts afresh.
    fn state(&self, term: &Term) -> Option<&'a State> {
        self.trace.state(term).filter(|_| self.given.is_none())
    }

    /// An operand of a linear term. `initial` and `final` are numbers, and bring no rows.
    fn operand(&self, term: &Term) -> Result<Series<'a>> {
        let (series, tick) = match term.kind() {
            TermKind::Initial(term) => (self.series(term)?.filled(self.end()), 0),
            TermKind::Final(term) => (self.series(term)?, self.end()),
            _ => return self.series(term),
        };

        let is_unknown = matches!(term.kind(), TermKind::Final(_)) && !series.is_known_at(tick);
        Ok(Series {
            gaps: Vec::from_iter(is_unknown.then_some(0..FOREVER)),
            ..Series::constant(series.value_at(tick))
        })
    }

    fn condition(&self, condition: &Formula) -> Result<Condition> {
        let end = self.end();
        Ok(match condition.kind() {
            FormulaKind::Truth(holds) => {
                Condition::comparison(Relation::Greater, Series::constant(f64::from(*holds)), end)
            }
            FormulaKind::Flag(term) => {
                Condition::comparison(Relation::Equal, self.operand(term)?, end).not()
            }
            FormulaKind::Compare(relation, left, right) => {
                let margin = binary(
                    Function::Subtract,
                    self.operand(left)?,
                    self.operand(right)?,
                    end,
                );
                Condition::comparison(*relation, margin, end)
            }

            FormulaKind::Not(operand) => self.condition(operand)?.not(),
            FormulaKind::And(left, right) => self.condition(left)?.and(self.condition(right)?, end),
            FormulaKind::Or(left, right) => self.condition(left)?.or(self.condition(right)?, end),
            FormulaKind::Implies(premise, conclusion) => {
                self.condition(&premise.not().or(conclusion))?
            }
            FormulaKind::Rise(operand) => self.condition(operand)?.rise(),
            FormulaKind::Whole(operand) | FormulaKind::Clipped(operand) => {
                self.condition(operand)?
            }

            FormulaKind::Parameter(_)
            | FormulaKind::Window(_)
            | FormulaKind::Until(_)
            | FormulaKind::Spatial(_) => {
                unreachable!("checking refuses these in a condition")
            }
        })
    }

    fn ticks(&self, duration: &Term) -> i64 {
        self.trace.clock.tick.count(duration.decimal_value(&[]))
    }

    /// A held term that is computed from the values that its inputs have at the same moment.
    fn pointwise(&self, lowered: &Lowered) -> Result<Series<'a>> {
        let inputs = lowered.inputs.iter().map(|input| self.series(input));
        let inputs: Vec<Series> = inputs.collect::<Result<_>>()?;

        // Aligning uses the series up, so their gaps are taken first.
        let mut gaps = Vec::new();
        self.collect_gaps(lowered.term.as_part(), &inputs, &mut gaps);

        let Aligned { ticks, columns } = Series::align(inputs);
        let samples = Samples {
            ticks: &ticks,
            columns: columns.iter().map(|column| &*column.values).collect(),
            ..Samples::default()
        };
        let values = lowered.term.values(&samples, &[], 0..ticks.len());
        Ok(Series {
            gaps: joined(gaps, self.end()),
            ..Series::held(ticks, values)
        })
    }

    fn collect_gaps(&self, part: CorePart, inputs: &[Series], gaps: &mut Vec<Range<i64>>) {
        let kind = match part {
            Part::Term(term) => Some(term.kind()),
            Part::Formula(_) => None,
        };

        match kind {
            Some(CoreTermKind::Input(input)) => gaps.extend_from_slice(&inputs[*input].gaps),
            // `initial` is the first value that is known, whenever that comes.
            Some(CoreTermKind::Initial(_)) => {}
            // `final` is one number, so it is known either always or never.
            Some(CoreTermKind::Final(term)) => {
                let mut inner = Vec::new();
                self.collect_gaps(term.as_part(), inputs, &mut inner);
                if inner.iter().any(|gap| gap.contains(&self.end())) {
                    gaps.push(0..self.end() + 1);
                }
            }
            _ => {
                for operand in part.operands() {
                    self.collect_gaps(operand, inputs, gaps);
                }
            }
        }
    }

    fn moving(
        &self,
        whole: &Term,
        statistic: Statistic,
        term: &Term,
        width: &Term,
    ) -> Result<Series<'a>> {
        let series = self.series(term)?;
        // A window of no width would have no time to divide by.
        let width = self.ticks(width).max(1);

        let result = match statistic {
            Statistic::Mean => self.average(series, width, Area::mean),
            Statistic::Rms => self.average(series, width, Moments::rms),
            Statistic::Std => self.average(series, width, Moments::std),
            Statistic::Min => Some(moving_min(series, width, self.end())),
            Statistic::Max => Some(moving_max(series, width, self.end())),
            Statistic::Lowpass if !term.has_signal() => Some(series),
            Statistic::Lowpass => lowpass(
                series.with_rows(self.rows),
                self.state(whole),
                width,
                self.end(),
                self.trace.max_rows(),
            ),
        };

        result.ok_or_else(|| {
            let message = format!(
                "following this mean between the uneven samples of trace `{}` needs too much memory",
                self.trace.name()
            );
            Diagnostic::error(whole.span(), message).hint("take a wider window")
        })
    }

    fn average<S: Summary>(
        &self,
        series: Series<'a>,
        width: i64,
        statistic: fn(S, f64) -> f64,
    ) -> Option<Series<'a>> {
        let average = Average {
            statistic,
            width,
            tick: self.trace.clock.tick,
            spacing: self.trace.signals.traces.spacing,
        };
        average.of(series, self.end(), self.trace.max_rows())
    }
}
