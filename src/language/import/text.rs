//! A piece of a script, with how tightly it binds, so that it gets only the brackets that it needs.

use crate::base::decimal::shortest;

/// As in stlc's grammar, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    Equivalence,
    Implication,
    Disjunction,
    Conjunction,
    Until,
    /// stlc needs no brackets in `G x > 0`, but a reader from another tool does.
    Comparison,
    Prefix,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Term,
    Formula,
}

#[derive(Clone)]
pub struct Text {
    pub source: String,
    pub sort: Sort,
    level: Level,
}

impl Text {
    pub fn new(sort: Sort, level: Level, source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            sort,
            level,
        }
    }

    pub fn name(sort: Sort, name: &str) -> Self {
        Self::new(sort, Level::Atom, name)
    }

    pub fn number(number: f64) -> Self {
        Self::name(Sort::Term, &shortest(number))
    }

    pub fn call(sort: Sort, callee: &str, arguments: &[&Self]) -> Self {
        let arguments: Vec<&str> = arguments.iter().map(|it| it.source.as_str()).collect();
        Self::name(sort, &format!("{callee}({})", arguments.join(", ")))
    }

    /// As an operand that must bind at least this tightly.
    fn at(&self, level: Level) -> String {
        if self.level < level {
            format!("({})", self.source)
        } else {
            self.source.clone()
        }
    }

    pub fn negated(&self) -> Self {
        Self::new(
            Sort::Term,
            Level::Sign,
            format!("-{}", self.at(Level::Power)),
        )
    }

    pub fn after(&self, prefix: &str) -> Self {
        let source = format!("{prefix} {}", self.at(Level::Prefix));
        Self::new(Sort::Formula, Level::Prefix, source)
    }

    /// `operator` is one of those at `level`.
    pub fn infix(&self, level: Level, operator: &str, right: &Self) -> Self {
        use Level::*;
        let (sort, left_level, right_level) = match level {
            Equivalence | Implication => (Sort::Formula, Disjunction, Disjunction),
            Disjunction | Conjunction => (Sort::Formula, level, level),
            Until | Prefix => (Sort::Formula, Prefix, Prefix),
            Comparison => (Sort::Formula, Sum, Sum),
            Sum => (Sort::Term, Sum, Product),
            Product => (Sort::Term, Product, Sign),
            Sign | Power | Atom => (Sort::Term, Atom, Sign),
        };

        let source = format!(
            "{} {operator} {}",
            self.at(left_level),
            right.at(right_level)
        );
        Self::new(sort, level, source)
    }
}
