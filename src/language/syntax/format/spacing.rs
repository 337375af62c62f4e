//! What goes between two tokens on a line.

use std::collections::HashSet;
use std::ops::Range;

use crate::language::syntax::token::{Lexeme, Token};
use crate::language::syntax::tree::{NodeKind, Tree};

pub struct Spacing<'a> {
    text: &'a str,
    /// In order, and apart from one another.
    verbatim: &'a [Range<usize>],
    /// Where each interval starts.
    intervals: HashSet<usize>,
    /// Where each node starts that may have a sign in front.
    signed: HashSet<usize>,
}

impl<'a> Spacing<'a> {
    pub fn new(text: &'a str, tree: &Tree, verbatim: &'a [Range<usize>]) -> Self {
        let mut intervals = HashSet::new();
        let mut signed = HashSet::new();
        for node in tree.nodes() {
            match node.kind() {
                NodeKind::Interval => intervals.insert(node.span().start),
                NodeKind::Negate | NodeKind::Parameter => signed.insert(node.span().start),
                _ => false,
            };
        }

        Self {
            text,
            verbatim,
            intervals,
            signed,
        }
    }

    pub fn between(&self, left: Lexeme, right: Lexeme) -> &'a str {
        use Token::*;

        let next = self.verbatim.partition_point(|range| range.end < right.end);
        if self
            .verbatim
            .get(next)
            .is_some_and(|range| range.start <= left.start)
        {
            return &self.text[left.end..right.start];
        }

        let is_joined = match (left.token, right.token) {
            (OpenParen | OpenBracket | Dot, _) => true,
            (_, CloseParen | CloseBracket | Comma | Colon | Dot) => true,
            (Name, OpenParen) | (OpenBrace, CloseBrace) => true,
            (Plus | Minus, _) => self.signed.contains(&left.start),
            (Not, _) => left.spelling(self.text) != "not",
            _ => self.intervals.contains(&right.start),
        };
        if is_joined { "" } else { " " }
    }
}
