//! The expressions of both languages, as they are written.

use super::tokens::{Kind, Token, Tokens};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::Expr;
use crate::stochastic::model::network::too_large;

#[derive(Debug)]
pub struct Term<'a> {
    /// A number, a name, an operator or a function. `?` is the conditional.
    pub head: Token<'a>,
    pub operands: Vec<Term<'a>>,
    pub span: Span,
    depth: u32,
}

/// From loosest to tightest. `!` stands before its operand.
const LEVELS: [&[&str]; 9] = [
    &["=>"],
    &["<=>"],
    &["|"],
    &["&"],
    &["!"],
    &["=", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/"],
];

fn level(operator: &str) -> Option<usize> {
    LEVELS
        .iter()
        .position(|operators| operators.contains(&operator))
}

/// Tools differ in how they group these, so a guess could change the model.
fn ambiguous(span: Span, written: &str, meanings: [&str; 2]) -> Diagnostic {
    Diagnostic::error(span, format!("`{written}` can be read in two ways"))
        .hint(format!("write `{}` or `{}`", meanings[0], meanings[1]))
}

impl<'a> Tokens<'a> {
    pub fn term(&mut self) -> Result<Term<'a>> {
        self.conditional(0)
    }

    fn node(&self, head: Token<'a>, operands: Vec<Term<'a>>, start: Span) -> Result<Term<'a>> {
        let depth = 1 + operands
            .iter()
            .map(|operand| operand.depth)
            .max()
            .unwrap_or(0);
        if depth > Expr::MOST_DEPTH {
            return Err(too_large(head.span));
        }
        Ok(Term {
            head,
            operands,
            span: self.since(start),
            depth,
        })
    }

    fn conditional(&mut self, depth: u32) -> Result<Term<'a>> {
        let start = self.peek(0).span;
        let condition = self.binary(0, depth)?;
        if !self.is_at("?") {
            return Ok(condition);
        }
        let (head, then) = (self.take(), self.conditional(depth + 1)?);
        self.expect(":")?;
        let otherwise = self.conditional(depth + 1)?;
        self.node(head, vec![condition, then, otherwise], start)
    }

    /// An expression whose operators are of the `loosest` level or tighter.
    fn binary(&mut self, loosest: usize, depth: u32) -> Result<Term<'a>> {
        let start = self.peek(0).span;
        let mut left = self.unary(depth)?;
        while let Some(level) =
            level(self.peek(0).text).filter(|it| *it >= loosest && !self.is_at("!"))
        {
            let (head, right) = (self.take(), self.binary(level + 1, depth + 1)?);
            left = self.node(head, vec![left, right], start)?;
            if head.text == "=>" && self.is_at("=>") {
                let meanings = ["a => (b => c)", "(a => b) => c"];
                return Err(ambiguous(self.peek(0).span, "a => b => c", meanings));
            }
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32) -> Result<Term<'a>> {
        let start = self.peek(0).span;
        let operand = self.operand(depth)?;
        if !self.is_at("^") {
            return Ok(operand);
        } else if operand.head.span == start && operand.head.text == "-" {
            return Err(ambiguous(operand.span, "-a^b", ["-(a^b)", "(-a)^b"]));
        }
        let (head, exponent) = (self.take(), self.operand(depth + 1)?);
        if self.is_at("^") {
            return Err(ambiguous(
                self.peek(0).span,
                "a^b^c",
                ["a^(b^c)", "(a^b)^c"],
            ));
        }
        self.node(head, vec![operand, exponent], start)
    }

    fn operand(&mut self, depth: u32) -> Result<Term<'a>> {
        let (mut head, start) = (self.peek(0), self.peek(0).span);
        if depth > Expr::MOST_DEPTH {
            return Err(too_large(start));
        }
        let mut operands = Vec::new();
        if self.accept("(") {
            let inner = self.conditional(depth + 1)?;
            return self.expect(")").map(|()| inner);
        } else if self.accept("-") {
            operands.push(self.operand(depth + 1)?);
        } else if self.accept("!") {
            operands.push(self.binary(level("!").unwrap_or(0), depth + 1)?);
        } else if !matches!(head.kind, Kind::Name | Kind::Number) {
            return Err(self.missing("a number or a name"));
        } else if self.take().kind == Kind::Name && self.accept("(") {
            // PRISM's older way to write `floor(x)` is `func(floor, x)`.
            if head.text == "func" {
                head = self.name()?;
                self.expect(",")?;
            }
            while operands.is_empty() || self.accept(",") {
                operands.push(self.conditional(depth + 1)?);
            }
            self.expect(")")?;
        }
        self.node(head, operands, start)
    }
}
