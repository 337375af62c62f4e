//! The lossless tree: every byte of a file, in order, grouped as the grammar groups it.
//!
//! The lexemes of a file cover all of its text, spaces, comments and mistakes included. A node is a
//! run of them, and its children are the smaller nodes in that run with the lexemes between those.
//! So `let a = (1_0)  # ten` is
//!
//! ```text
//! File
//!   Let
//!     "let" " " "a" " " "=" " "
//!     Group
//!       "("
//!       Number "1_0"
//!       ")"
//!   "  " "# ten"
//! ```
//!
//! No node but the file starts or ends with trivia, so a node has the span of its twin in `ast`.
//! A statement with a syntax error is a `Broken` node, which keeps the parts that were complete.
//!
//! Nodes are stored flat, so that building or dropping a deep tree needs no recursion.

use std::iter::once;
use std::ops::Range;

use super::ast::Name;
use super::token::{Lexeme, Token, name_value};
use crate::base::diagnostic::Span;

/// Statements and expressions have the names of their `StatementKind` and `ExprKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    File,

    Signals,
    Derived,
    Let,
    Order,
    Requirement,
    Template,
    Experiment,
    Model,
    ModelFile,
    UseModule,
    UseFile,
    Export,
    Query,
    Broken,

    /// Of a template or a model.
    Parameter,
    /// `name: value` in an experiment.
    Field,
    /// A species, an action or a `let` of a model.
    Species,
    Reaction,
    Amount,
    Event,
    Assignment,
    NamedArgument,
    RangeArgument,
    Interval,

    Number,
    Length,
    Text,
    Truth,
    Name,
    List,
    Call,
    /// `value |> f(rest)`, which is a call in `ast`.
    Pipe,
    /// `(inner)`, which is only `inner` in `ast`.
    Group,
    As,
    By,
    Negate,
    Arithmetic,
    Compare,
    Not,
    Connect,
    Temporal,
    Until,
    Since,
    Unless,
    Release,
    Spatial,
}

/// The bytes that the parser has recognised as a node.
#[derive(Clone, Debug)]
pub struct Mark {
    pub kind: NodeKind,
    pub bytes: Range<usize>,
}

#[derive(Debug)]
struct NodeData {
    kind: NodeKind,
    lexemes: Range<usize>,
    /// Indices of the nodes right below this one, in order.
    children: Vec<usize>,
}

#[derive(Debug)]
pub struct Tree {
    file: usize,
    text: String,
    lexemes: Vec<Lexeme>,
    /// Children come before their parents, so the file is last.
    nodes: Vec<NodeData>,
}

#[derive(Clone, Copy, Debug)]
pub struct Node<'tree> {
    tree: &'tree Tree,
    data: &'tree NodeData,
}

#[cfg(test)]
#[derive(Clone, Copy, Debug)]
pub enum Child<'tree> {
    Node(Node<'tree>),
    Lexeme(Lexeme),
}

impl Tree {
    /// `marks` are in the order in which a bottom-up parser makes them: children, then their parent.
    pub(super) fn new(file: usize, text: &str, lexemes: Vec<Lexeme>, marks: &[Mark]) -> Self {
        let mut nodes: Vec<NodeData> = Vec::with_capacity(marks.len() + 1);
        let mut orphans: Vec<usize> = Vec::new();
        let mut end = 0;

        for mark in marks {
            // The parser never saw the trivia, so it knows offsets and not indices.
            let ahead = lexemes[end..].iter();
            end += ahead.take_while(|it| it.start < mark.bytes.end).count();
            // A node has no more lexemes than bytes.
            let earliest = end.saturating_sub(mark.bytes.len());
            let first =
                earliest + lexemes[earliest..end].partition_point(|it| it.start < mark.bytes.start);

            // Nothing marked so far ends after this node, so whatever starts within it is inside it.
            let earlier = orphans.partition_point(|orphan| nodes[*orphan].lexemes.start < first);
            let children = orphans.split_off(earlier);

            orphans.push(nodes.len());
            nodes.push(NodeData {
                kind: mark.kind,
                lexemes: first..end,
                children,
            });
        }

        nodes.push(NodeData {
            kind: NodeKind::File,
            lexemes: 0..lexemes.len(),
            children: orphans,
        });
        Self {
            file,
            text: text.to_owned(),
            lexemes,
            nodes,
        }
    }

    fn node(&self, index: usize) -> Node<'_> {
        Node {
            tree: self,
            data: &self.nodes[index],
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(self.nodes.len() - 1)
    }

    /// Each comes after those inside it.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.nodes.len()).map(|index| self.node(index))
    }

    /// A node for each statement of `ast`, in the same order.
    pub fn statements(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().nodes().into_iter()
    }

    /// The comment lines that the file starts with.
    pub fn opening_comments(&self) -> Vec<&str> {
        self.lexemes
            .split(|lexeme| lexeme.token == Token::Newline)
            .map_while(|line| Some(self.lone_comment(line)?[1..].trim()))
            .collect()
    }

    /// A comment with its `#`, if it is all that there is among some lexemes.
    fn lone_comment(&self, lexemes: &[Lexeme]) -> Option<&str> {
        let first = lexemes.iter().find(|lexeme| lexeme.token != Token::Space)?;
        (first.token == Token::Comment).then(|| first.spelling(&self.text))
    }

    fn comment(&self, lexeme: Lexeme) -> Option<&str> {
        let words = lexeme.spelling(&self.text).strip_prefix('#')?;
        Some(words.trim())
    }
}

impl<'tree> Node<'tree> {
    pub fn kind(self) -> NodeKind {
        self.data.kind
    }

    pub fn span(self) -> Span {
        // Only an empty file has no lexemes.
        let lexemes = &self.tree.lexemes[self.data.lexemes.clone()];
        Span {
            file: self.tree.file,
            start: lexemes.first().map_or(0, |first| first.start),
            end: lexemes.last().map_or(0, |last| last.end),
        }
    }

    pub fn text(self) -> &'tree str {
        let span = self.span();
        &self.tree.text[span.start..span.end]
    }

    /// The nodes right below this one and the lexemes between them, which together are all its text.
    #[cfg(test)]
    pub fn children(self) -> Vec<Child<'tree>> {
        let mut children = Vec::new();
        let mut next = self.data.lexemes.start;

        for index in &self.data.children {
            let node = self.tree.node(*index);
            let before = &self.tree.lexemes[next..node.data.lexemes.start];
            children.extend(before.iter().copied().map(Child::Lexeme));
            children.push(Child::Node(node));
            next = node.data.lexemes.end;
        }

        let after = &self.tree.lexemes[next..self.data.lexemes.end];
        children.extend(after.iter().copied().map(Child::Lexeme));
        children
    }

    /// The nodes right below this one.
    pub fn nodes(self) -> Vec<Self> {
        let indices = self.data.children.iter();
        indices.map(|index| self.tree.node(*index)).collect()
    }

    /// Those that are in no node below this one.
    fn own_lexemes(self) -> impl Iterator<Item = &'tree Lexeme> {
        let Tree { lexemes, nodes, .. } = self.tree;
        let own = &self.data.lexemes;
        let inner = self.data.children.iter().map(|it| &nodes[*it].lexemes);

        let starts = once(own.start).chain(inner.clone().map(|it| it.end));
        let ends = inner.map(|it| it.start).chain(once(own.end));
        let gaps = starts.zip(ends);
        gaps.flat_map(|(start, end)| &lexemes[start..end])
    }

    /// The names among its own lexemes.
    pub fn own_names(self) -> Vec<Name> {
        let lexemes = self.own_lexemes().filter(|it| it.token == Token::Name);
        let names = lexemes.map(|lexeme| Name {
            text: name_value(lexeme.spelling(&self.tree.text)),
            span: lexeme.span(self.tree.file),
        });
        names.collect()
    }

    /// The first of those: what a definition defines, or what a call calls.
    pub fn name(self) -> Option<String> {
        self.own_names().into_iter().next().map(|name| name.text)
    }

    /// What the comments by this node say of it: those above it, and then the one after it.
    pub fn documentation(self) -> String {
        let mut lines = self.leading_comments();
        lines.extend(self.trailing_comment());

        // The text of a requirement has a second `#`.
        let lines = lines
            .into_iter()
            .map(|line| line.trim_start_matches('#').trim_start());
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The comment lines right above this node, if it starts a line. A blank line ends them.
    pub fn leading_comments(self) -> Vec<&'tree str> {
        let comments = self.comments_above().into_iter();
        comments.map(|comment| comment[1..].trim()).collect()
    }

    /// What those of them that start with `##` say, as one paragraph.
    pub fn description(self) -> String {
        let comments = self.comments_above().into_iter();
        let lines: Vec<&str> = comments
            .filter(|comment| comment.starts_with("##"))
            .map(|comment| comment.trim_start_matches('#').trim())
            .filter(|line| !line.is_empty())
            .collect();
        lines.join(" ")
    }

    /// Each with its `#`.
    fn comments_above(self) -> Vec<&'tree str> {
        let before = &self.tree.lexemes[..self.data.lexemes.start];
        let mut lines = before.rsplit(|lexeme| lexeme.token == Token::Newline);

        // The comments above a line belong to its first node, and not to each one on it.
        let own_line = lines.next().unwrap_or_default();
        if own_line.iter().any(|lexeme| lexeme.token != Token::Space) {
            return Vec::new();
        }

        let mut comments: Vec<&str> = lines
            .map_while(|line| self.tree.lone_comment(line))
            .collect();
        comments.reverse();
        comments
    }

    /// The comment at the end of this node's last line, if no more than a comma is between them.
    pub fn trailing_comment(self) -> Option<&'tree str> {
        let next = self.tree.lexemes[self.data.lexemes.end..]
            .iter()
            .find(|lexeme| !matches!(lexeme.token, Token::Space | Token::Comma))?;
        self.tree.comment(*next)
    }
}
