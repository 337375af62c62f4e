//! Terms over values that are already in hand, with NaN kept, and bounds in decimals.

use super::decimal::snapped;
use crate::engine::terms::Terms;
use crate::ir::{Code, Float, Int, Sense};
use crate::logic::{CorePart, CoreTerm, CoreTermKind, Function, Part, Term, TermKind};

/// The arguments, and each input now, at the trace's start and at its end.
#[derive(Clone, Copy)]
pub struct Values<'v, 'a> {
    pub code: &'a Code,
    pub arguments: &'v [Float<'a>],
    pub now: &'v dyn Fn(usize) -> Float<'a>,
    pub first: &'v dyn Fn(usize) -> Float<'a>,
    pub last: &'v dyn Fn(usize) -> Float<'a>,
}

impl<'a> Values<'_, 'a> {
    /// For terms over the arguments alone.
    pub fn without_inputs<'v>(code: &'a Code, arguments: &'v [Float<'a>]) -> Values<'v, 'a> {
        Values {
            code,
            arguments,
            now: &no_input,
            first: &no_input,
            last: &no_input,
        }
    }

    /// NaN if any part of the term that counts is NaN.
    pub fn of(self, term: &CoreTerm) -> Float<'a> {
        self.terms(term.as_part()).term_or_nan(term)
    }

    /// Terms that know every leaf of a term or a condition.
    pub fn terms(self, part: CorePart) -> Terms<'a> {
        let mut terms = Terms::unbound(self.code);
        self.bind(&mut terms, part);
        terms
    }

    fn bind(self, terms: &mut Terms<'a>, part: CorePart) {
        if let Part::Term(term) = part
            && let Some(value) = self.leaf(term)
        {
            // The operand of `initial` or `final` is read at another row, so it is not bound here.
            return terms.bind(term, value);
        }

        for operand in part.operands() {
            self.bind(terms, operand);
        }
    }

    fn leaf(self, term: &CoreTerm) -> Option<Float<'a>> {
        let Self { first, last, .. } = self;
        match term.kind() {
            CoreTermKind::Parameter(index) => Some(self.arguments[*index]),
            CoreTermKind::Input(index) => Some((self.now)(*index)),
            // At its row a line has its first value, and the last row has no other.
            CoreTermKind::Line(start, _) => Some(self.of(start)),
            CoreTermKind::Initial(operand) => Some(Self { now: first, ..self }.of(operand)),
            CoreTermKind::Final(operand) => Some(Self { now: last, ..self }.of(operand)),
            CoreTermKind::Number(_)
            | CoreTermKind::Unary(..)
            | CoreTermKind::Binary(..)
            | CoreTermKind::If(_) => None,
        }
    }
}

fn no_input<'a>(_: usize) -> Float<'a> {
    unreachable!("the term reads no signal")
}

/// Visits each row of some columns, which are the inputs.
pub fn each_row<'a>(
    columns: &[Int<'a>],
    rows: Int<'a>,
    arguments: &[Float<'a>],
    visit: impl FnOnce(Int<'a>, Values<'_, 'a>),
) {
    let code = rows.code();
    code.each(code.int(0), rows, |row| {
        let values = Values {
            code,
            arguments,
            now: &|input| columns[input].at(row).load_float(0),
            first: &|input| columns[input].load_float(0),
            last: &|input| columns[input].at(rows - 1).load_float(0),
        };
        visit(row, values);
    });
}

/// A term over parameters alone, computed in decimals as bounds are.
///
/// ```text
/// a + 0.2, at a = 0.1     0.30000000000000004 in doubles, which is snapped to 0.3
/// ```
pub fn duration<'a>(code: &'a Code, parameters: &[Float<'a>], term: &CoreTerm) -> Float<'a> {
    let mut terms = Values::without_inputs(code, parameters).terms(term.as_part());
    bind_decimals(code, &mut terms, term.as_part());
    terms.term_or_nan(term)
}

/// The same for the length of a `shift`, or the width of a moving function.
pub fn written_duration<'a>(code: &'a Code, parameters: &[Float<'a>], term: &Term) -> Float<'a> {
    duration(code, parameters, &timeless(term))
}

/// A term that reads no signal, and so does not change with time.
pub fn timeless(term: &Term) -> CoreTerm {
    term.to_core(|input| match input.kind() {
        TermKind::Shift { term, .. } => timeless(term),
        TermKind::Moving {
            statistic, term, ..
        } => timeless(&statistic.of_constant(term)),
        _ => CoreTerm::number(0.0, input.span()),
    })
}

/// Gives each operation, from the innermost out, the decimal that it should have come to.
fn bind_decimals<'a>(code: &'a Code, terms: &mut Terms<'a>, part: CorePart) {
    let operation = match part {
        Part::Term(term) => function_of(term).map(|function| (term, function)),
        Part::Formula(_) => None,
    };

    // What has no parameter is computed now, in true decimals.
    if let Some((term, _)) = operation
        && !term.has_parameter()
    {
        return terms.bind(term, code.float(term.decimal_value(&[])));
    }

    for operand in part.operands() {
        bind_decimals(code, terms, operand);
    }
    if let Some((term, function)) = operation {
        let decimal = in_decimals(terms, term, function);
        terms.bind(term, decimal);
    }
}

fn function_of(term: &CoreTerm) -> Option<Function> {
    match term.kind() {
        CoreTermKind::Unary(function, _) | CoreTermKind::Binary(function, ..) => Some(*function),
        _ => None,
    }
}

fn in_decimals<'a>(terms: &mut Terms<'a>, term: &CoreTerm, function: Function) -> Float<'a> {
    let result = terms.term_or_nan(term);
    match function {
        Function::Add | Function::Subtract => {
            // A difference can be small, and still carry the rounding errors of large operands.
            let mut magnitude = result.abs();
            for operand in term.terms() {
                magnitude = magnitude.best(terms.term_or_nan(operand).abs(), Sense::Max);
            }
            snapped(result, magnitude)
        }
        Function::Multiply | Function::Divide | Function::Power => snapped(result, result.abs()),
        _ => result,
    }
}
