//! Terms that read their inputs from the frame's columns.

use super::frame::{FrameRef, field};
use crate::engine::operators::linear::interpolate;
use crate::engine::terms::{Bindings, Leaves, Terms};
use crate::ir::{Float, Int, WORD};
use crate::logic::{CorePart, CoreTerm, CoreTermKind, Part};

/// The terms of one kernel, with the parts that are the same at every sample computed up front.
pub struct Columns<'a> {
    frame: FrameRef<'a>,
    fixed: Bindings<'a>,
}

/// The inputs at one row, or at a vector of rows.
pub struct Row<'c, 'a> {
    columns: &'c Columns<'a>,
    row: Int<'a>,
    /// For a vector, how many rows after `row` it starts.
    vector_ahead: Option<i32>,
    /// For a moment that may lie after the row, its tick.
    tick: Option<Int<'a>>,
}

impl<'a> Columns<'a> {
    pub fn new<'p>(frame: FrameRef<'a>, roots: impl IntoIterator<Item = CorePart<'p>>) -> Self {
        let mut columns = Self {
            frame,
            fixed: Bindings::new(),
        };
        for root in roots {
            columns.hoist(root);
        }
        columns
    }

    fn hoist(&mut self, part: CorePart) {
        match part {
            // A back end would move arithmetic out of a loop, but not a call of libm. Any row will do.
            Part::Term(term) if !varies(part) => {
                let value = self.at(self.frame.code.int(0)).term(term);
                self.fixed.insert(term.clone(), value);
            }
            _ => {
                for operand in part.operands() {
                    self.hoist(operand);
                }
            }
        }
    }

    pub fn at(&self, row: Int<'a>) -> Terms<'a, Row<'_, 'a>> {
        self.terms(row, None, None)
    }

    /// A tick in the stretch of a row, at which lines have moved on.
    pub fn at_tick(&self, row: Int<'a>, tick: Int<'a>) -> Terms<'a, Row<'_, 'a>> {
        self.terms(row, None, Some(tick))
    }

    /// The vector of rows that starts at `row + ahead`.
    pub fn vector_at(&self, row: Int<'a>, ahead: i32) -> Terms<'a, Row<'_, 'a>> {
        self.terms(row, Some(ahead), None)
    }

    fn terms(
        &self,
        row: Int<'a>,
        vector_ahead: Option<i32>,
        tick: Option<Int<'a>>,
    ) -> Terms<'a, Row<'_, 'a>> {
        let row = Row {
            columns: self,
            row,
            vector_ahead,
            tick,
        };
        Terms::new(self.frame.code, row)
    }

    /// The value of a term that is known to be the same at every row.
    fn unvarying(&self, term: &CoreTerm) -> Option<Float<'a>> {
        if let Some(value) = self.fixed.get(term) {
            return Some(*value);
        }

        let frame = self.frame;
        match term.kind() {
            CoreTermKind::Parameter(index) => Some(frame.argument(*index)),
            CoreTermKind::Initial(operand) if operand.slopes() => {
                let first_row = frame.code.int(0);
                Some(self.at_tick(first_row, frame.begin() >> 1).term(operand))
            }
            CoreTermKind::Initial(operand) => Some(self.at(frame.code.int(0)).term(operand)),
            CoreTermKind::Final(operand) => {
                // The last row of the trace may lie beyond the horizon.
                let last_row = frame.get(field!(Frame.rows)) - 1;
                let tick = operand.slopes().then(|| frame.get(field!(Frame.last_tick)));
                Some(self.terms(last_row, None, tick).term(operand))
            }
            _ => None,
        }
    }

    /// The value of a line at a tick in the stretch of a row.
    fn on_line(&self, [start, end]: [&CoreTerm; 2], row: Int<'a>, tick: Int<'a>) -> Float<'a> {
        let frame = self.frame;
        let code = frame.code;
        let from = self.at(row).term(start);
        let value = code.var(from);
        let elapsed = tick - frame.tick(row);

        code.when(elapsed.gt(0), || {
            let last_row = frame.get(field!(Frame.rows)) - 1;
            let next_row = (row + 1).min(last_row);
            let beyond = frame.get(field!(Frame.next_tick));
            let length = row.lt(last_row).choose(frame.tick(next_row), beyond) - frame.tick(row);

            // After the last row of its trace, a line is held.
            code.when(elapsed.lt(length), || {
                let to = self.at(row).term(end);
                let is_finite = (to - from).abs().lt(code.float(f64::INFINITY));
                value.set(is_finite.choose(interpolate(from, to, elapsed, length), from));
            });
        });
        value.get()
    }
}

impl<'a> Leaves<'a> for Row<'_, 'a> {
    fn value(&self, term: &CoreTerm) -> Option<Float<'a>> {
        if let CoreTermKind::Input(input) = term.kind() {
            let cell = self.columns.frame.column(*input).at(self.row);
            return Some(match self.vector_ahead {
                Some(ahead) => cell.load_vector(WORD * ahead),
                None => cell.load_float(0),
            });
        }

        if let (CoreTermKind::Line(start, end), Some(tick)) = (term.kind(), self.tick) {
            return Some(self.columns.on_line([start, end], self.row, tick));
        }

        let value = self.columns.unvarying(term)?;
        Some(if self.are_vectors() {
            value.splat()
        } else {
            value
        })
    }

    fn are_vectors(&self) -> bool {
        self.vector_ahead.is_some()
    }
}

fn varies(part: CorePart) -> bool {
    if let Part::Term(term) = part {
        match term.kind() {
            CoreTermKind::Input(_) => return true,
            CoreTermKind::Initial(_) | CoreTermKind::Final(_) => return false,
            _ => {}
        }
    }
    part.has_signal() && part.operands().into_iter().any(varies)
}
