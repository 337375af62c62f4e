//! Lowers the terms that read linear signals.
//!
//! Engines follow sums, held multiples, `abs`, `min` and `max` of lines exactly. Any other term is
//! computed at its operands' breakpoints and joined, so it is an input of its own:
//!
//! | Written | Becomes |
//! |---|---|
//! | `x` | `Line(x, x')`, where the input `x'` is what `x` approaches at the next row |
//! | `abs(x - y) * 2` | the same, of lines |
//! | `sqrt(x)` | `Line(s, s')`, of the input `s = sqrt(x)` |
//! | `sqrt(x + p)` | `Line(sqrt(x + p), sqrt(x' + p))`, since no input can depend on a parameter |

use super::function::Function;
use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind};
use super::translate::intern;
use super::written::{Formula, Term, TermKind};

/// A term that would unfold into more lines than this is cheaper as an input.
const MAX_LINES_UNLESS_INPUT: usize = 8;
/// One that cannot be an input, and would unfold into more than this, is joined from row to row.
const MAX_LINES: usize = 64;

/// The core term, on a list of inputs that grows as needed.
pub fn joined_term(term: &Term, inputs: &mut Vec<Term>) -> CoreTerm {
    let term = with_switches(term);
    straightened(&term.to_core_with(is_input, |input| read(input, inputs)))
}

pub fn joined_condition(condition: &Formula, inputs: &mut Vec<Term>) -> CoreFormula {
    let condition = condition_with_switches(condition);
    straightened_condition(&condition.to_core_with(is_input, |input| read(input, inputs)))
}

pub fn is_approached(input: &Term) -> bool {
    matches!(input.kind(), TermKind::Approached(_))
}

fn read(input: &Term, inputs: &mut Vec<Term>) -> CoreTerm {
    let start = CoreTerm::input(intern(inputs, input), input.span());
    if !input.is_linear() {
        return start;
    }

    let end = CoreTerm::input(intern(inputs, &input.approached()), input.span());
    CoreTerm::line(&start, &end)
}

/// Whether some arithmetic is computed ahead of the engines.
fn is_input(term: &Term) -> bool {
    if !term.is_linear() || term.has_parameter() {
        return false;
    }

    let lowered = term.to_core(|input| read(input, &mut Vec::new()));
    bends(&lowered) || count_lines(&lowered) > MAX_LINES_UNLESS_INPUT
}

/// Where an `if` cannot be an input, its condition may be one, which has a row wherever it turns.
fn with_switches(term: &Term) -> Term {
    match term.kind() {
        _ if !term.has_parameter() => term.clone(),
        TermKind::If(choice)
            if choice.condition.is_linear() && !choice.condition.has_parameter() =>
        {
            let [yes, no] = [1.0, 0.0].map(|value| Term::number(value, term.span()));
            let switch = Term::choice(&choice.condition, &yes, &no).flag();
            let [then, otherwise] = choice.guarded_branches().map(|it| with_switches(&it));
            Term::choice(&switch, &then, &otherwise).at(term.span())
        }
        _ => term.map(with_switches, condition_with_switches),
    }
}

fn condition_with_switches(condition: &Formula) -> Formula {
    condition.map(with_switches, condition_with_switches)
}

/// Joins, from row to row, each part that no engine can follow.
fn straightened(term: &CoreTerm) -> CoreTerm {
    if !term.has_line() {
        return term.clone();
    }

    let term = term.map(straightened, straightened_condition);
    if bends(&term) || count_lines(&term) > MAX_LINES {
        CoreTerm::line(&term.at_start(), &term.at_any_end())
    } else {
        term
    }
}

fn straightened_condition(condition: &CoreFormula) -> CoreFormula {
    let condition = condition.map(straightened, straightened_condition);
    match condition.kind() {
        // A flag has nothing to slope through.
        CoreFormulaKind::Flag(_) => condition.at_start(),
        _ => condition,
    }
}

/// Whether its outermost operator makes a curve of its operands' lines, or jumps between rows.
fn bends(term: &CoreTerm) -> bool {
    use CoreTermKind::{Binary, If, Unary};
    use Function::{Abs, Add, Divide, Max, Min, Multiply, Negate, Subtract};

    match term.kind() {
        Unary(Negate | Abs, _) | Binary(Add | Subtract | Min | Max, ..) => false,
        Binary(Multiply, left, right) => left.slopes() && right.slopes(),
        Binary(Divide, _, divisor) => divisor.slopes(),
        If(choice) => choice.condition.slopes(),
        Unary(..) | Binary(..) => term.slopes(),
        _ => false,
    }
}

/// The comparisons of lines that `unfolding` makes of a comparison with this term.
fn count_lines(term: &CoreTerm) -> usize {
    use CoreTermKind::{Binary, Line, Unary};

    if !term.slopes() || bends(term) {
        return 1;
    }
    let counts = term.terms().into_iter().map(count_lines);
    match term.kind() {
        Line(..) => 1,
        Unary(Function::Abs, _) => counts.fold(2, usize::saturating_mul),
        Binary(Function::Min | Function::Max, ..) => counts.fold(0, usize::saturating_add),
        _ => counts.fold(1, usize::saturating_mul),
    }
}
