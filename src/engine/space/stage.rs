//! The part of a formula above its spatial operators, as an engine can run it on their signals.
//!
//! An engine's inputs hold from each row to the next. A signal may instead have one value at an instant
//! and another just after it, as that of `F(0, 1] p` may. It then takes two inputs, and the stage tells
//! the instant of a row by a third, which flips at every row:
//!
//! ```text
//! signal   [0, 2]: 5   (2, 3]: 7          row    flip  at  after
//!                                         0      0     5   5
//!                                         2      1     5   7
//!                                         3      0     7   7
//! ```

use super::operation::Signal;
use crate::base::diagnostic::Span;
use crate::engine::monitor::value_in;
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, Relation, Samples, Term, TermKind,
};

/// What a signal may do, which says how many inputs it takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Each value holds from an instant on.
    Held,
    /// An instant may differ from the stretch after it.
    Pointed,
    /// That stretch may also slope.
    Sloping,
}

/// The inputs of a stage, as they are handed out.
#[derive(Default)]
pub struct Inputs {
    shapes: Vec<Shape>,
    terms: Vec<Term>,
    flip: Option<usize>,
}

/// The samples that some signals make.
pub struct Rows {
    ticks: Vec<i64>,
    columns: Vec<Vec<f64>>,
}

impl Inputs {
    /// The formula that stands for one more signal.
    pub fn add(&mut self, shape: Shape, span: Span) -> CoreFormula {
        self.shapes.push(shape);
        if shape == Shape::Held {
            return is_positive(&self.input(span));
        }

        let instant = self.is_at_row(span);
        let at = self.input(span);
        let mut after = self.input(span);
        if shape == Shape::Sloping {
            let approached = self.terms[self.terms.len() - 1].approached();
            after = CoreTerm::line(&after, &CoreTerm::input(self.terms.len(), span));
            self.terms.push(approached);
        }

        let between_rows = instant.not().and(&is_positive(&after));
        instant.and(&is_positive(&at)).or(&between_rows)
    }

    fn input(&mut self, span: Span) -> CoreTerm {
        let index = self.terms.len();
        self.terms
            .push(Term::new(TermKind::SignalParameter(index), span));
        CoreTerm::input(index, span)
    }

    fn is_at_row(&mut self, span: Span) -> CoreFormula {
        if self.flip.is_none() {
            self.flip = Some(self.terms.len());
            self.input(span);
        }

        let flip = CoreTerm::input(self.flip.unwrap_or_default(), span).flag();
        let [turns_on, turns_off] = [flip.clone(), flip.not()].map(|state| {
            let before = CoreFormula::new(CoreFormulaKind::Before(state.clone()), span);
            state.and(&before.not())
        });
        turns_on.or(&turns_off)
    }

    /// The core of a formula over these inputs, with the arguments of another.
    pub fn core(&self, whole: &Core, formula: CoreFormula) -> Core {
        whole.with_inputs(self.terms.clone()).with_formula(formula)
    }

    /// The rows of one signal for each that was added, on the clock of some samples.
    pub fn rows(&self, signals: &[&Signal], clock: &Samples) -> Rows {
        let steps = signals.iter().flat_map(|signal| signal.iter());
        let mut ticks: Vec<i64> = steps.map(|step| (step.start / 2).min(clock.end)).collect();
        ticks.push(clock.end);
        // This sort finds each signal's run, and merges them.
        ticks.sort();
        ticks.dedup();

        let mut columns = Vec::with_capacity(self.terms.len());
        for (signal, shape) in signals.iter().zip(&self.shapes) {
            if Some(columns.len()) == self.flip && *shape != Shape::Held {
                columns.push((0..ticks.len()).map(|row| (row % 2) as f64).collect());
            }

            columns.push(column(signal, &ticks, 0, 0));
            if *shape != Shape::Held {
                columns.push(column(signal, &ticks, 1, 0));
            }
            if *shape == Shape::Sloping {
                columns.push(column(signal, &ticks, 1, 1));
            }
        }
        Rows { ticks, columns }
    }
}

fn is_positive(term: &CoreTerm) -> CoreFormula {
    term.compare(Relation::Greater, &CoreTerm::number(0.0, term.span()))
}

/// For each row, the step that holds `offset` positions after it, read `ahead` rows later.
fn column(signal: &Signal, ticks: &[i64], offset: i64, ahead: usize) -> Vec<f64> {
    let mut index = 0;
    let values = (0..ticks.len()).map(|row| {
        let position = 2 * ticks[row] + offset;
        while signal
            .get(index + 1)
            .is_some_and(|next| next.start <= position)
        {
            index += 1;
        }

        let step = signal[index];
        if step.value == step.end_value {
            return step.value;
        }
        value_in(signal, index, 2 * ticks[(row + ahead).min(ticks.len() - 1)])
    });
    values.collect()
}

impl Rows {
    pub fn samples(&self, clock: &Samples) -> Samples<'_> {
        Samples {
            ticks: &self.ticks,
            origin: clock.origin,
            end: clock.end,
            next_tick: 0,
            tick: clock.tick,
            columns: self.columns.iter().map(Vec::as_slice).collect(),
        }
    }
}
