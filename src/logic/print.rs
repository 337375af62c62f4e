//! Writes an expression back as source text.

use super::{Direction, Expr, Function, Op, Openness, Quantifier, Relation};
use crate::base::decimal::shortest;

impl Openness {
    pub fn around(self, low: String, high: String) -> String {
        format!(
            "{}{low}, {high}{}",
            if self.low { '(' } else { '[' },
            if self.high { ')' } else { ']' }
        )
    }
}

/// How tightly each kind of expression binds, as in the grammar.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Implication,
    Disjunction,
    Conjunction,
    Until,
    Prefix,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

/// `name` spells an expression that is not to be written out.
struct Printer<Name>(Name);

impl<Name: Fn(&Expr) -> Option<String>> Printer<Name> {
    fn at(&self, level: Level, expr: &Expr) -> String {
        let (own, text) = self.print(expr);
        if own < level {
            format!("({text})")
        } else {
            text
        }
    }

    fn print(&self, expr: &Expr) -> (Level, String) {
        use Level::*;
        if let Some(name) = self.0(expr) {
            return word_test(expr, &name, "==").map_or((Atom, name), |test| (Comparison, test));
        }
        let infix = |own: Level, [left, right]: [Level; 2], operator: &str, [a, b]: [&Expr; 2]| {
            (
                own,
                format!("{} {operator} {}", self.at(left, a), self.at(right, b)),
            )
        };
        let binary = |own: Level, sides: [Level; 2]| {
            infix(own, sides, &expr.operator(), [&expr[0], &expr[1]])
        };
        match expr.op() {
            Op::Number(bits) => (
                if f64::from_bits(*bits) < 0.0 {
                    Sign
                } else {
                    Atom
                },
                shortest(f64::from_bits(*bits)),
            ),
            Op::Flag => self.print(&expr[0]),
            Op::Function(Function::Negate) => (Sign, format!("-{}", self.at(Power, &expr[0]))),
            Op::Function(Function::Add | Function::Subtract) => binary(Sum, [Sum, Product]),
            Op::Function(Function::Multiply | Function::Divide) => binary(Product, [Product, Sign]),
            Op::Function(Function::Power) => binary(Power, [Atom, Sign]),
            // The signal goes first, as people write it.
            Op::Compare(_) if !expr[0].has_signal() && expr[1].has_signal() => infix(
                Comparison,
                [Sum, Sum],
                &expr.operator().replace('>', "<"),
                [&expr[1], &expr[0]],
            ),
            Op::Compare(_) => binary(Comparison, [Sum, Sum]),
            Op::Not if *expr[0].op() == Op::Compare(Relation::Equal) => {
                infix(Comparison, [Sum, Sum], "!=", [&expr[0][0], &expr[0][1]])
            }
            Op::Not
                if *expr[0].op() == Op::Flag
                    && self.0(&expr[0]).is_none()
                    && let Some(name) = self.0(&expr[0][0])
                    && let Some(test) = word_test(&expr[0][0], &name, "!=") =>
            {
                (Comparison, test)
            }
            Op::Not => (Prefix, format!("not {}", self.at(Prefix, &expr[0]))),
            Op::And => binary(Conjunction, [Conjunction, Until]),
            Op::Or => binary(Disjunction, [Disjunction, Conjunction]),
            Op::Implies => binary(Implication, [Disjunction, Implication]),
            Op::Window(..) => (
                Prefix,
                format!("{} {}", self.temporal(expr), self.at(Prefix, &expr[2])),
            ),
            Op::Until(..) => infix(
                Until,
                [Prefix, Until],
                &self.temporal(expr),
                [&expr[2], &expr[3]],
            ),
            Op::Rise if *expr[0].op() == Op::Not => {
                (Atom, format!("fall({})", self.print(&expr[0][0]).1))
            }
            _ if expr.operands().is_empty() => (Atom, expr.operator()),
            _ => {
                let arguments: Vec<String> = expr
                    .operands()
                    .iter()
                    .map(|operand| self.print(operand).1)
                    .collect();
                (
                    Atom,
                    format!("{}({})", expr.operator(), arguments.join(", ")),
                )
            }
        }
    }

    /// A temporal operator with its interval, unless that is all time.
    fn temporal(&self, expr: &Expr) -> String {
        let (Op::Window(.., open) | Op::Until(_, open)) = *expr.op() else {
            return expr.operator();
        };
        let all_time =
            !open.low && expr[0].literal() == Some(0.0) && expr[1].literal() == Some(f64::INFINITY);
        expr.operator()
            + &if all_time {
                String::new()
            } else {
                open.around(self.print(&expr[0]).1, self.print(&expr[1]).1)
            }
    }
}

/// `gear == "D"`, if this is a signal that stands for a word.
fn word_test(expr: &Expr, name: &str, relation: &str) -> Option<String> {
    let Op::Signal(signal) = expr.op() else {
        return None;
    };
    Some(format!(
        "{name} {relation} \"{}\"",
        signal.word.as_ref()?.replace('"', "\"\"")
    ))
}

fn familiar(expr: &Expr) -> Option<String> {
    match expr.op() {
        Op::Signal(signal) => Some(expr.label().unwrap_or(&signal.name).into()),
        _ => expr.label().map(String::from),
    }
}

impl Expr {
    /// Text that reads back as this expression. `name` spells its signals and parameters.
    pub fn source(&self, name: &impl Fn(&Op) -> String) -> String {
        let is_named = |op: &Op| matches!(op, Op::Parameter(..) | Op::Signal(_) | Op::Input(_));
        Printer(|expr: &Expr| is_named(expr.op()).then(|| name(expr.op())))
            .print(self)
            .1
    }

    /// Text for a person, with the names that the script gave to it or to its parts.
    pub fn reading(&self) -> String {
        Printer(familiar).print(self).1
    }

    /// Like `reading`, but written out one level even if it has a name.
    pub fn definition(&self) -> String {
        Printer(familiar).print(&self.map(Expr::clone)).1
    }

    /// The outermost operator, with its interval if it has one.
    pub fn head(&self) -> String {
        Printer(familiar).temporal(self)
    }

    fn operator(&self) -> String {
        let word = match self.op() {
            Op::Truth(holds) => return holds.to_string(),
            Op::Function(function) => function.spelling(),
            Op::Compare(Relation::Greater) => ">",
            Op::Compare(Relation::AtLeast) => ">=",
            Op::Compare(Relation::Equal) => "==",
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Implies => "->",
            Op::Window(Quantifier::Exists, Direction::Future, _) => "F",
            Op::Window(Quantifier::ForAll, Direction::Future, _) => "G",
            Op::Window(Quantifier::Exists, Direction::Past, _) => "once",
            Op::Window(Quantifier::ForAll, Direction::Past, _) => "historically",
            Op::Until(Direction::Future, _) => "U",
            Op::Until(Direction::Past, _) => "since",
            Op::If => "if",
            Op::Shift => "shift",
            Op::Deriv => "deriv",
            Op::MovingAverage => "moving_average",
            Op::Initial => "initial",
            Op::Final => "final",
            Op::Rise => "rise",
            Op::Whole => "whole",
            Op::Clipped => "clipped",
            Op::Age => "age",
            Op::Gaps => "gaps",
            Op::Before => "before",
            Op::Cut => "cut",
            Op::Number(_)
            | Op::Parameter(..)
            | Op::Signal(_)
            | Op::Input(_)
            | Op::Unknown
            | Op::Flag => "?",
        };
        word.into()
    }
}
