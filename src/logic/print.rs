//! Writes terms and formulas back as source text, with no more brackets than the grammar needs.

use super::function::Function;
use super::operators::{Direction, Interval, Quantifier, Relation};
use super::tree::{NodeKind, Part, Tree};
use super::written::{Formula, FormulaKind, Signal, Term, TermKind, WrittenPart};
use crate::base::decimal::shortest;
use Level::*;

/// A leaf of a written term or formula, whose spelling the caller knows.
#[derive(Clone, Copy, Debug)]
pub enum Name<'a> {
    Parameter(usize),
    Signal(&'a Signal),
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

struct Text(Level, String);

/// It holds what spells a part that is not to be written out.
struct Printer<'a>(&'a dyn Fn(WrittenPart) -> Option<String>);

/// The names that the script gave.
const FAMILIAR: Printer = Printer(&familiar);

impl<K: NodeKind<Term = TermKind, Formula = FormulaKind>> Tree<K> {
    /// Text for a person, with the names that the script gave to it or to its parts.
    pub fn reading(&self) -> String {
        FAMILIAR.part(self.as_part()).1
    }

    /// Like `reading`, but written out one level even if it has a name.
    pub fn definition(&self) -> String {
        self.map(Clone::clone, Clone::clone).reading()
    }
}

impl Term {
    /// Text that reads back as this term. `name` spells its signals and parameters.
    pub fn source(&self, name: &impl Fn(Name) -> String) -> String {
        Printer(&|part| leaf(part).map(name)).term(self).1
    }
}

impl Formula {
    /// Text that reads back as this formula. `name` spells its signals and parameters.
    pub fn source(&self, name: &impl Fn(Name) -> String) -> String {
        Printer(&|part| leaf(part).map(name)).formula(self).1
    }

    /// The outermost operator, with its interval if it has one.
    pub fn head(&self) -> String {
        FAMILIAR.head(self)
    }
}

fn leaf(part: WrittenPart<'_>) -> Option<Name<'_>> {
    match part.term().and_then(Term::as_signal) {
        Some(signal) => Some(Name::Signal(signal)),
        None => part.parameter().map(Name::Parameter),
    }
}

fn familiar(part: WrittenPart) -> Option<String> {
    let name = match part {
        Part::Term(term) => term.label().or(term.as_signal().map(|it| &*it.name)),
        Part::Formula(formula) => formula.label(),
    };
    name.map(String::from)
}

impl Text {
    /// The text as an operand that must bind at least this tightly.
    fn at(self, level: Level) -> String {
        if self.0 < level {
            format!("({})", self.1)
        } else {
            self.1
        }
    }

    fn infix(level: Level, left: String, operator: &str, right: String) -> Self {
        Self(level, format!("{left} {operator} {right}"))
    }
}

impl Printer<'_> {
    fn part(&self, part: WrittenPart) -> Text {
        match part {
            Part::Term(term) => self.term(term),
            Part::Formula(formula) => self.formula(formula),
        }
    }

    fn term(&self, term: &Term) -> Text {
        if let Some(name) = self.0(Part::Term(term)) {
            return self.word_test(term, "==").unwrap_or(Text(Atom, name));
        }

        let name = match term.kind() {
            TermKind::Number(literal) => {
                let level = if literal.0 < 0.0 { Sign } else { Atom };
                return Text(level, shortest(literal.0));
            }
            TermKind::Length(length) => return Text(Power, length.to_string()),
            TermKind::Unary(Function::Negate, operand) => {
                return Text(Sign, format!("-{}", self.term(operand).at(Power)));
            }
            TermKind::Binary(function, left, right) if let Some(levels) = levels(*function) => {
                let [own, left_level, right_level] = levels;
                let left = self.term(left).at(left_level);
                let right = self.term(right).at(right_level);
                return Text::infix(own, left, function.spelling(), right);
            }

            TermKind::Unary(function, _) | TermKind::Binary(function, ..) => function.spelling(),
            TermKind::If(_) => "if",
            TermKind::Initial(_) => "initial",
            TermKind::Final(_) => "final",
            TermKind::Shift { .. } => "shift",
            TermKind::Deriv(_) => "deriv",
            TermKind::Moving { statistic, .. } => statistic.spelling(),
            TermKind::Age(_) => "age",
            TermKind::Gaps(_) => "gaps",
            TermKind::Approached(_) => "approached",
            TermKind::Time => "time",
            TermKind::Integral(_) => "integral",
            TermKind::Duration(_) => "duration",
            TermKind::Latch { .. } => "latch",

            TermKind::Parameter(_)
            | TermKind::SignalParameter(_)
            | TermKind::Signal(_)
            | TermKind::Unknown => "?",
        };
        self.call(name, term.operands())
    }

    fn formula(&self, formula: &Formula) -> Text {
        if let Some(name) = self.0(Part::Formula(formula)) {
            return Text(Atom, name);
        }

        let head = self.head(formula);
        match formula.kind() {
            _ if let Some(weak) = formula.as_weak() => {
                let left = self.formula(weak.left).at(Prefix);
                Text::infix(Until, left, &head, self.formula(weak.right).at(Until))
            }
            FormulaKind::Flag(term) => self.term(term),
            // The signal goes first, as people write it.
            FormulaKind::Compare(_, left, right) if !left.has_signal() && right.has_signal() => {
                self.comparison(right, &head.replace('>', "<"), left)
            }
            FormulaKind::Compare(_, left, right) => self.comparison(left, &head, right),

            FormulaKind::Not(operand) if let Some(text) = self.inequality(operand) => text,
            FormulaKind::Not(operand) => self.prefix(&head, operand),
            FormulaKind::Window(window) => self.prefix(&head, &window.operand),

            FormulaKind::And(..) => self.connective(formula, [Conjunction, Conjunction, Until]),
            FormulaKind::Or(..) => {
                self.connective(formula, [Disjunction, Disjunction, Conjunction])
            }
            FormulaKind::Implies(..) => {
                self.connective(formula, [Implication, Disjunction, Implication])
            }
            FormulaKind::Until(_) => self.connective(formula, [Until, Prefix, Until]),
            FormulaKind::Spatial(spatial) => match &spatial.sides[..] {
                [operand] => self.prefix(&head, operand),
                _ => self.connective(formula, [Until, Prefix, Until]),
            },

            FormulaKind::Rise(operand) if matches!(operand.kind(), FormulaKind::Not(_)) => {
                self.call("fall", operand.operands())
            }
            _ => self.call(&head, formula.operands()),
        }
    }

    fn head(&self, formula: &Formula) -> String {
        if let Some(weak) = formula.as_weak() {
            return self.with_interval(weak.operator.word(), Some(weak.interval));
        }

        let word = match formula.kind() {
            FormulaKind::Truth(true) => "true",
            FormulaKind::Truth(false) => "false",
            FormulaKind::Parameter(_) | FormulaKind::Flag(_) => "?",
            FormulaKind::Compare(Relation::Greater, ..) => ">",
            FormulaKind::Compare(Relation::AtLeast, ..) => ">=",
            FormulaKind::Compare(Relation::Equal, ..) => "==",

            FormulaKind::Not(_) => "not",
            FormulaKind::And(..) => "and",
            FormulaKind::Or(..) => "or",
            FormulaKind::Implies(..) => "->",

            FormulaKind::Window(window) => match (window.quantifier, window.direction) {
                (Quantifier::Exists, Direction::Future) => "F",
                (Quantifier::ForAll, Direction::Future) => "G",
                (Quantifier::Exists, Direction::Past) => "once",
                (Quantifier::ForAll, Direction::Past) => "historically",
            },
            FormulaKind::Until(until) if until.direction == Direction::Future => "U",
            FormulaKind::Until(_) => "since",
            // Only its interval makes the word an operator.
            FormulaKind::Spatial(spatial) => {
                return self.bounded(spatial.operator.word(), &spatial.distances);
            }
            FormulaKind::Rise(_) => "rise",
            FormulaKind::Whole(_) => "whole",
            FormulaKind::Clipped(_) => "clipped",
        };
        self.with_interval(word, formula.interval())
    }

    fn with_interval(&self, word: &str, interval: Option<&Interval<Term>>) -> String {
        match interval.filter(|interval| !is_all_time(interval)) {
            Some(interval) => self.bounded(word, interval),
            None => word.into(),
        }
    }

    fn bounded(&self, word: &str, Interval { low, high, open }: &Interval<Term>) -> String {
        format!("{word}{}", open.around(self.term(low).1, self.term(high).1))
    }

    fn call(&self, name: &str, operands: Vec<WrittenPart>) -> Text {
        if operands.is_empty() {
            return Text(Atom, name.into());
        }

        let arguments: Vec<String> = operands.into_iter().map(|it| self.part(it).1).collect();
        Text(Atom, format!("{name}({})", arguments.join(", ")))
    }

    fn prefix(&self, head: &str, operand: &Formula) -> Text {
        let operand = self.formula(operand).at(Prefix);
        Text(Prefix, format!("{head} {operand}"))
    }

    fn connective(&self, formula: &Formula, [own, left, right]: [Level; 3]) -> Text {
        let operands = formula.formulas();
        let left = self.formula(operands[0]).at(left);
        let right = self.formula(operands[1]).at(right);
        Text::infix(own, left, &self.head(formula), right)
    }

    fn comparison(&self, left: &Term, relation: &str, right: &Term) -> Text {
        let left = self.term(left).at(Sum);
        let right = self.term(right).at(Sum);
        Text::infix(Comparison, left, relation, right)
    }

    /// The negation of an equality, with `!=`.
    fn inequality(&self, equality: &Formula) -> Option<Text> {
        match equality.kind() {
            FormulaKind::Compare(Relation::Equal, left, right) => {
                Some(self.comparison(left, "!=", right))
            }
            FormulaKind::Flag(term) if self.0(Part::Formula(equality)).is_none() => {
                self.word_test(term, "!=")
            }
            _ => None,
        }
    }

    /// `gear == "D"`, if this is a signal that stands for a word.
    fn word_test(&self, term: &Term, relation: &str) -> Option<Text> {
        let word = term.as_signal()?.word.as_ref()?;
        let name = self.0(Part::Term(term))?;

        let quoted = format!("\"{}\"", word.replace('"', "\"\""));
        Some(Text::infix(Comparison, name, relation, quoted))
    }
}

/// How tightly an infix function binds, and how tightly its left and right operands must.
fn levels(function: Function) -> Option<[Level; 3]> {
    match function {
        Function::Add | Function::Subtract => Some([Sum, Sum, Product]),
        Function::Multiply | Function::Divide => Some([Product, Product, Sign]),
        Function::Power => Some([Power, Atom, Sign]),
        _ => None,
    }
}

fn is_all_time(interval: &Interval<Term>) -> bool {
    !interval.open.low
        && interval.low.literal() == Some(0.0)
        && interval.high.literal() == Some(f64::INFINITY)
}
