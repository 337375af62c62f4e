//! The terms and atoms of a stream. Each reads what is new, and gives how far it is settled.

use super::ring::{BOTTOM, Region, TOP, key, read};
use super::state::{Deriv, Operator, ROW, State};
use crate::codegen::builder::{Float, Int};
use crate::codegen::standalone::Status;
use crate::codegen::standalone::average::Average;
use crate::codegen::standalone::calls::Doubles;
use crate::codegen::standalone::values::Values;
use crate::codegen::terms::Row;
use crate::logic::{Expr, Op, Relation};

impl State<'_> {
    /// Adds the piece of a term, or else of an atom, that starts with these inputs.
    pub fn compute<'a>(
        &self,
        state: Int<'a>,
        (operator, firsts): (&Operator, Doubles),
        (expr, is_term): (&Expr, bool),
        (start, inputs): (Int<'a>, &[Float<'a>]),
    ) {
        let code = state.code();
        if !expr.find(|e| *e.op() == Op::Initial).is_empty() {
            code.rarely(start.eq(0), || {
                (0..)
                    .zip(inputs)
                    .for_each(|(index, value)| state.store(firsts.field(index), *value))
            });
        }
        let (now, first) =
            (&|input: usize| inputs[input], &|input| state.load_float(firsts.field(input)));
        let values =
            Values { code, arguments: &self.arguments.values(state), now, first, last: now };
        if is_term {
            operator.ring.append(state, start, values.of(expr).bits());
        } else {
            let key = self.key(state, &mut values.terms(expr).one(code.int(0)), expr);
            operator.ring.extend(state, start, key);
        }
    }

    fn key<'a>(&self, state: Int<'a>, row: &mut Row<'_, 'a>, formula: &Expr) -> Int<'a> {
        let code = state.code();
        let mut operand = |index: usize| self.key(state, row, &formula[index]);
        match *formula.op() {
            Op::Not => operand(0) ^ -1,
            Op::And => operand(0).min(operand(1)),
            Op::Or => operand(0).max(operand(1)),
            Op::Compare(relation) => {
                let margin = row.term_or_nan(&formula[0]) - row.term_or_nan(&formula[1]);
                // Other operators may have taken this sample already, so the stream cannot go on.
                code.rarely(margin.is_nan(), || state.store(self.header.phase, code.int(0)));
                code.return_if(margin.is_nan(), Status::Undefined);
                match relation {
                    Relation::AtLeast => key(margin),
                    Relation::Greater => key(margin.negated()) ^ -1,
                    Relation::Equal => key(margin.abs().negated()),
                }
            }
            _ => row.condition(formula).choose(code.int(TOP), code.int(BOTTOM)),
        }
    }

    pub fn deriv<'a>(
        &self,
        state: Int<'a>,
        operator: &Operator,
        own: Deriv,
        ends: bool,
    ) -> Int<'a> {
        let (code, ring) = (state.code(), operator.ring);
        let settled = read(state, &operator.readers, |start, values| {
            let (earlier, value) = (state.load(own.samples), values[0].bits_as_float());
            code.when(earlier.gt(0), || {
                let elapsed = self.clock.tick_length(state).of((start >> 1) - state.load(own.tick));
                let quotient = ((value - state.load_float(own.value)) / elapsed).bits();
                code.rarely(earlier.eq(1), || ring.append(state, code.int(0), quotient));
                ring.append(state, start, quotient);
            });
            state.store(own.samples, earlier + 1);
            state.store(own.tick, start >> 1);
            state.store(own.value, value);
        });
        let started = state.load(own.samples).gt(1);
        if ends {
            code.when(started.negated(), || ring.append(state, code.int(0), code.int(0)));
        }
        started.choose(settled, code.int(0))
    }

    pub fn average<'a>(
        &self,
        state: Int<'a>,
        operator: &Operator,
        (own, width, rows): (Average, i32, Region),
    ) -> Int<'a> {
        read(state, &operator.readers, |start, values| {
            let window = (state.load_fixed(width), self.clock.tick_length(state));
            let sample = (start >> 1, values[0].bits_as_float());
            let mean = own.push(state, |row| rows.at(state, row * ROW), window, sample);
            operator.ring.append(state, start, mean.bits());
        })
    }
}

pub fn shift<'a>(state: Int<'a>, operator: &Operator, ticks: i32) -> Int<'a> {
    let (code, ring) = (state.code(), operator.ring);
    // The first value also stands for all earlier times.
    let moved = |position: Int<'a>| {
        position.eq(0).choose(position, (position - state.load_fixed(ticks) * 2).max(0))
    };
    moved(read(state, &operator.readers, |start, values| {
        let start = moved(start);
        ring.write_after(state, ring.top_before(state, start), (start, values[0]), |_| code.int(1));
    }))
}
