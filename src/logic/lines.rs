//! Core terms that slope between their rows.
//!
//! A `Line` runs from one value at its row to another just before the next. So does any sum of lines,
//! or a held multiple of one, and it is known by its two ends:
//!
//! ```text
//! 2 * Line(x, x') - y        starts at 2 * x - y, and ends at 2 * x' - y
//! ```

use super::function::Function;
use super::lowered::{CoreFormulaKind, CoreTerm, CoreTermKind};
use super::operators::Relation;
use super::tree::{NodeKind, Tree};

/// Ticks times this are below 1, so that a product with them cannot overflow. It changes no digit.
pub const TICK_SCALE: f64 = 1.0 / (1_u64 << 62) as f64;

/// The value of a line after `elapsed` of its `length` in ticks. With an infinite end, it keeps its
/// first value.
pub fn interpolate(from: f64, to: f64, elapsed: i64, length: i64) -> f64 {
    let rise = to - from;
    if elapsed <= 0 || !rise.is_finite() {
        from
    } else if elapsed >= length {
        to
    } else {
        // Dividing last gives 0.3 for a tenth of 3.
        from + rise * (elapsed as f64 * TICK_SCALE) / (length as f64 * TICK_SCALE)
    }
}

impl<K: NodeKind<Term = CoreTermKind, Formula = CoreFormulaKind>> Tree<K> {
    /// Its value at each row.
    pub fn at_start(&self) -> Self {
        self.with_ends(|start, _| start)
    }

    /// The value that it approaches at the next row, even if that is not finite.
    pub(super) fn at_any_end(&self) -> Self {
        self.with_ends(|_, end| end)
    }

    fn with_ends(&self, pick: for<'t> fn(&'t CoreTerm, &'t CoreTerm) -> &'t CoreTerm) -> Self {
        self.replace_terms(|term| match term.kind() {
            CoreTermKind::Line(start, end) => Some(pick(start, end).clone()),
            _ => (!term.slopes()).then(|| term.clone()),
        })
    }
}

impl CoreTerm {
    pub fn line(start: &Self, end: &Self) -> Self {
        Self::new(CoreTermKind::Line(start.clone(), end.clone()), start.span())
    }

    /// The value that it approaches at the next row.
    pub fn at_end(&self) -> Self {
        let end = self.at_any_end();
        if stays_finite(self) {
            return end;
        }

        // No line leads to infinity or from it, so the first value is kept.
        let start = self.at_start();
        let rise = end.binary(Function::Subtract, &start).unary(Function::Abs);
        let infinity = Self::number(f64::INFINITY, self.span());
        Self::choice(&infinity.compare(Relation::Greater, &rise), &end, &start)
    }

    /// The distinct terms of which this is a nest of `min` and `max`. A held part counts as one.
    pub fn lines(&self) -> Vec<Self> {
        let mut lines = Vec::new();
        self.map_lines(&mut |line| {
            if !lines.contains(line) {
                lines.push(line.clone());
            }
            line.clone()
        });
        lines
    }

    /// The same nest of `min` and `max`, over other terms.
    pub fn map_lines(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        match self.kind() {
            CoreTermKind::Binary(function @ (Function::Min | Function::Max), left, right)
                if self.slopes() =>
            {
                let left = left.map_lines(change);
                left.binary(*function, &right.map_lines(change))
            }
            _ => change(self),
        }
    }

    /// Whether it is one line, or a nest of just this function.
    pub fn is_nest_of(&self, function: Function) -> bool {
        match self.kind() {
            CoreTermKind::Binary(own @ (Function::Min | Function::Max), left, right)
                if self.slopes() =>
            {
                *own == function && left.is_nest_of(function) && right.is_nest_of(function)
            }
            _ => true,
        }
    }
}

/// Whether its ends are both finite or else equal, as those of an input are.
fn stays_finite(term: &CoreTerm) -> bool {
    let own = match term.kind() {
        _ if !term.slopes() => return true,
        CoreTermKind::Line(start, _) => matches!(start.kind(), CoreTermKind::Input(_)),
        CoreTermKind::Binary(Function::Multiply | Function::Divide, left, right) => {
            let factor = left.literal().or(right.literal());
            factor.is_some_and(f64::is_normal)
        }
        _ => true,
    };
    own && term.terms().into_iter().all(stays_finite)
}
