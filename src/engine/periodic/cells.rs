//! Bounds as numbers of cells.
//!
//! A bound that falls between two samples makes a formula change there, so each period is divided
//! into equal *parts*, of two cells each. Only the order of the changes bears on a verdict. So the
//! parts need not hit the bounds: the fewest that keep that order will do.
//!
//! ```text
//! F[0, 0.31] p or F[0, 0.87] q      changes 0.13 and 0.69 after a sample, with a period of 1
//! F[0, 1/3] p or F[0, 2/3] q        has the same verdicts at the samples, and needs three parts
//! ```

use std::collections::BTreeSet;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, Interval};

/// A bound is rounded to this many ticks in a period. Decimals divide it, and so do thirds and sevenths.
const TICKS: i64 = 630_000_000;
const MAX_PARTS: i64 = 1000;

/// More cells than any bound spans. The sum of this and a bound fits 32 bits.
pub const FOREVER: i64 = 1 << 30;
const MAX_CELLS: i64 = FOREVER / 2;

/// The cells from a moment to an end of its window. An open end leaves out an instant, but of a
/// stretch only a part.
#[derive(Clone, Copy, PartialEq)]
pub struct Distance {
    pub from_instant: i64,
    pub from_stretch: i64,
}

impl Distance {
    /// To what is just before or just after a moment.
    pub const ADJACENT: Self = Self {
        from_instant: 1,
        from_stretch: 0,
    };

    pub fn closed(cells: i64) -> Self {
        Self {
            from_instant: cells,
            from_stretch: cells,
        }
    }

    pub fn least(self) -> i64 {
        self.from_instant.min(self.from_stretch)
    }

    pub fn greatest(self) -> i64 {
        self.from_instant.max(self.from_stretch)
    }
}

/// A window that has some moment in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Reach {
    pub near: Distance,
    /// `None` if it has no bound.
    pub far: Option<Distance>,
}

impl Reach {
    /// `None` if no moment lies between the ends.
    pub fn between(near: Distance, far: Option<Distance>) -> Option<Self> {
        let is_empty = far.is_some_and(|far| far.from_instant < near.from_instant);
        (!is_empty).then_some(Self { near, far })
    }
}

#[derive(Clone, Copy)]
pub struct Division {
    period: f64,
    parts: i64,
}

/// How long after a sample something may change: in truth, and once the bounds have been moved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Phase {
    ticks: i64,
    parts: i64,
}

impl Division {
    pub fn of(formula: &CoreFormula, period: f64) -> Result<Self> {
        let operators = formula.find_formulas(|it| !bounds(it).is_empty());
        let bounds: Vec<&CoreTerm> = operators.into_iter().flat_map(bounds).collect();
        if let Some(free) = bounds.iter().find(|bound| bound.literal().is_none()) {
            let hint = "give it a value, as in `let shipped = settles(tau: 2)`";
            return Err(refusal(free.span(), "a parameter sets this bound").hint(hint));
        }

        let mut divisions = (1..=MAX_PARTS).map(|parts| Self { period, parts });
        let Some(division) = divisions.find(|each| each.phases(formula).is_some()) else {
            let reason = "its bounds fall at too many places between two samples";
            return Err(refusal(formula.span(), reason).hint("round them to whole periods"));
        };

        let limit = MAX_CELLS / division.cells_per_period();
        for bound in bounds {
            let periods = value(bound) / period;
            if periods.is_nan() || (periods > limit as f64 && value(bound).is_finite()) {
                let reason = format!("this bound is not within {limit} periods");
                return Err(refusal(bound.span(), &reason));
            }
        }
        Ok(division)
    }

    pub fn cells_per_period(self) -> i64 {
        2 * self.parts
    }

    /// `None` if the window is empty.
    pub fn reach(self, interval: &Interval<CoreTerm>) -> Option<Reach> {
        let Interval { low, high, open } = interval;
        if self.ticks(high) < 0 || value(low) == f64::INFINITY {
            return None;
        }

        // A bound below zero acts as a closed zero.
        let mut near = Distance::closed(self.cells(low));
        near.from_instant += i64::from(open.low && self.ticks(low) >= 0);

        let mut far = Distance::closed(self.cells(high));
        far.from_instant -= i64::from(open.high);
        Reach::between(near, value(high).is_finite().then_some(far))
    }

    pub fn cells(self, bound: &CoreTerm) -> i64 {
        2 * self.length(bound).parts
    }

    fn ticks(self, bound: &CoreTerm) -> i64 {
        let periods = (value(bound) / self.period).clamp(-1.0, FOREVER as f64);

        // The rounding of the division can be more than a tick of a very long bound.
        if (periods - periods.round()).abs() <= periods.abs() * 1e-15 {
            return periods.round() as i64 * TICKS;
        }
        (periods * TICKS as f64).round() as i64
    }

    /// One that falls between two samples stays between them.
    fn length(self, bound: &CoreTerm) -> Phase {
        let ticks = self.ticks(bound).max(0);
        let nearest = (ticks % TICKS * self.parts + TICKS / 2) / TICKS;
        let rest = match ticks % TICKS {
            0 => 0,
            _ => nearest.min(self.parts - 1).max(1),
        };

        Phase {
            ticks,
            parts: ticks / TICKS * self.parts + rest,
        }
    }

    /// Where a formula or a part of it may change, or `None` if these parts would upset the order.
    fn phases(self, formula: &CoreFormula) -> Option<BTreeSet<Phase>> {
        let mut inner = BTreeSet::from([Phase { ticks: 0, parts: 0 }]);
        for operand in formula.formulas().into_iter().filter(|it| it.is_temporal()) {
            inner.extend(self.phases(operand)?);
        }

        let looks_ahead = formula.is_future() || matches!(formula.kind(), CoreFormulaKind::Cut(_));
        let sign = if looks_ahead { -1 } else { 1 };
        let mut all = inner.clone();
        for length in bounds(formula).into_iter().map(|bound| self.length(bound)) {
            all.extend(inner.iter().map(|phase| {
                let ticks = phase.ticks + sign * length.ticks;
                let periods = ticks.div_euclid(TICKS);
                Phase {
                    ticks: ticks - periods * TICKS,
                    parts: phase.parts + sign * length.parts - periods * self.parts,
                }
            }));
        }

        let next_sample = Phase {
            ticks: TICKS,
            parts: self.parts,
        };
        let keeps_order = (all.iter().chain([&next_sample]))
            .is_sorted_by(|a, b| a.ticks < b.ticks && a.parts < b.parts);
        keeps_order.then_some(all)
    }
}

fn bounds(formula: &CoreFormula) -> Vec<&CoreTerm> {
    match (formula.kind(), formula.interval()) {
        (CoreFormulaKind::Cut(bound), _) => vec![bound],
        (_, Some(interval)) => vec![&interval.low, &interval.high],
        _ => Vec::new(),
    }
}

fn value(bound: &CoreTerm) -> f64 {
    bound.literal().expect("other bounds have been refused")
}

pub fn refusal(span: Span, reason: &str) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("this cannot be built with `--period`: {reason}"),
    )
}
