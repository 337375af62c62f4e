//! Writes an expression back as source text, with every name in it written out.

use super::{Direction, Expr, Function, Op, Openness, Quantifier, Relation};
use crate::decimal::shortest;

impl Expr {
    /// Text that reads back as this expression. `name` spells its signals and parameters.
    pub fn source(&self, name: &impl Fn(&Op) -> String) -> String {
        let plain = |index: usize| self[index].source(name);
        let tight = |index: usize| {
            if self[index].is_closed() { plain(index) } else { format!("({})", plain(index)) }
        };
        let call = |callee: &str| {
            let arguments: Vec<String> = (0..self.operands().len()).map(plain).collect();
            format!("{callee}({})", arguments.join(", "))
        };
        let infix = |operator: &str| format!("{} {operator} {}", tight(0), tight(1));
        let interval = |open: &Openness| {
            let (opening, closing) =
                (if open.low { '(' } else { '[' }, if open.high { ')' } else { ']' });
            format!("{opening}{}, {}{closing}", plain(0), plain(1))
        };
        match self.op() {
            Op::Number(bits) => shortest(f64::from_bits(*bits)),
            Op::Truth(holds) => holds.to_string(),
            Op::Parameter(..) | Op::Signal(_) | Op::Input(_) | Op::Unknown => name(self.op()),
            Op::Flag => plain(0),
            Op::Function(Function::Negate) => format!("-{}", tight(0)),
            Op::Function(function) if self.is_closed() => call(function.spelling()),
            Op::Function(function) => infix(function.spelling()),
            Op::Compare(Relation::Greater) => infix(">"),
            Op::Compare(Relation::AtLeast) => infix(">="),
            Op::Compare(Relation::Equal) => infix("=="),
            Op::Not => format!("not {}", tight(0)),
            Op::And => infix("and"),
            Op::Or => infix("or"),
            Op::Window(quantifier, direction, open) => {
                let operator = match (quantifier, direction) {
                    (Quantifier::Exists, Direction::Future) => "F",
                    (Quantifier::ForAll, Direction::Future) => "G",
                    (Quantifier::Exists, Direction::Past) => "once",
                    (Quantifier::ForAll, Direction::Past) => "historically",
                };
                format!("{operator}{} {}", interval(open), tight(2))
            }
            Op::Until(Direction::Future, open) => {
                format!("{} U{} {}", tight(2), interval(open), tight(3))
            }
            Op::Until(Direction::Past, open) => {
                format!("{} since{} {}", tight(2), interval(open), tight(3))
            }
            Op::If => call("if"),
            Op::Shift => call("shift"),
            Op::Deriv => call("deriv"),
            Op::MovingAverage => call("moving_average"),
            Op::Initial => call("initial"),
            Op::Final => call("final"),
            Op::Rise => call("rise"),
            Op::Whole => call("whole"),
            Op::Before => call("before"),
        }
    }

    /// Whether the text needs no parentheses as an operand.
    fn is_closed(&self) -> bool {
        match self.op() {
            Op::Number(bits) => f64::from_bits(*bits) >= 0.0,
            Op::Function(function) => function.spelling().starts_with(char::is_alphabetic),
            Op::Compare(_) | Op::Not | Op::And | Op::Or | Op::Window(..) | Op::Until(..) => false,
            _ => true,
        }
    }
}
