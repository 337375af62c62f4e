//! Pieces of C as text: expressions that know when they need brackets, literals and comments.

use std::fmt;

use super::dialect::Precision;

const MAX_COMMENT_LENGTH: usize = 400;

/// How tightly an expression holds together, from the loosest on.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Choice,
    Or,
    And,
    Bitwise,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

pub struct Expression {
    text: String,
    binding: Binding,
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Expression {
    pub fn atom(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            binding: Binding::Atom,
        }
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Vec<String> = arguments.into_iter().map(|each| each.text).collect();
        Self::atom(format!("{function}({})", arguments.join(", ")))
    }

    /// An integer for where a `word` is wanted.
    pub fn word(value: i64) -> Self {
        match value {
            0..=0xffff => Self::atom(value.to_string()),
            -0xffff..0 => Self::atom(value.to_string()).cast("word"),
            _ => Self::atom(format!("{value:#x}u")),
        }
    }

    /// An integer for where an `sword` is wanted.
    pub fn signed(value: i64) -> Self {
        match value {
            // Its size has no literal of a signed type.
            i64::MIN => Self::atom("INT64_MIN"),
            _ => Self::atom(value.to_string()),
        }
    }

    /// The shortest decimal that reads back as the float.
    pub fn real(value: f64, precision: Precision) -> Self {
        let single = value as f32;
        let (rounded, digits) = match precision {
            Precision::Single => (f64::from(single), format!("{:?}f", single.abs())),
            Precision::Double => (value, format!("{:?}", value.abs())),
        };

        let size = Self::atom(match rounded {
            _ if rounded.is_nan() => "NOT_A_NUMBER",
            _ if rounded.is_infinite() => "INF",
            _ => &digits,
        });
        if rounded.is_sign_negative() {
            size.prefixed("-")
        } else {
            size
        }
    }

    /// In brackets, unless it binds at least so tightly.
    pub fn within(self, binding: Binding) -> Self {
        if self.binding >= binding {
            self
        } else {
            Self::atom(format!("({self})"))
        }
    }

    pub fn prefixed(self, operator: &str) -> Self {
        Self {
            text: format!("{operator}{}", self.within(Binding::Atom)),
            binding: Binding::Prefix,
        }
    }

    pub fn cast(self, to: &str) -> Self {
        Self {
            text: format!("({to}){}", self.within(Binding::Prefix)),
            binding: Binding::Prefix,
        }
    }

    /// It has the brackets that C needs, and those that compilers ask for.
    pub fn infix(self, operator: &str, right: Self) -> Self {
        use Binding::*;
        let (binding, [on_left, on_right]) = match operator {
            "*" | "/" => (Product, [Product, Prefix]),
            "+" | "-" => (Sum, [Sum, Product]),
            "&" | "|" | "^" | "<<" | ">>" => (Bitwise, [Prefix, Prefix]),
            "&&" if self.binding == And => (And, [And, Comparison]),
            "&&" => (And, [Comparison, Comparison]),
            "||" if self.binding == Or => (Or, [Or, Comparison]),
            "||" => (Or, [Comparison, Comparison]),
            _ => (Comparison, [Sum, Sum]),
        };

        let left = self.within(on_left);
        let right = right.within(on_right);
        Self {
            text: format!("{left} {operator} {right}"),
            binding,
        }
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        let condition = self.within(Binding::Comparison);
        let [then, otherwise] = [then, otherwise].map(|arm| arm.within(Binding::Sum));
        Self {
            text: format!("{condition} ? {then} : {otherwise}"),
            binding: Binding::Choice,
        }
    }
}

/// Text that can neither end a comment, nor start one, nor upset a compiler inside one.
pub fn comment(text: &str) -> String {
    let mut characters = text.chars();
    let mut safe = String::new();

    for character in characters.by_ref().take(MAX_COMMENT_LENGTH) {
        // `??` starts a trigraph.
        let pair = (safe.chars().next_back(), character);
        if matches!(pair, (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')) {
            safe.push(' ');
        }

        // Control characters and marks of direction could break the line or draw a warning.
        if matches!(character, ' '..='~') || character.is_alphanumeric() {
            safe.push(character);
        } else {
            safe.extend(character.escape_unicode());
        }
    }

    let ellipsis = if characters.next().is_some() {
        " ..."
    } else {
        ""
    };
    format!("/* {safe}{ellipsis} */")
}
