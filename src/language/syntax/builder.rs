//! What the grammar's actions call, to build both trees in one pass.

use super::ast::{
    Amount, Argument, Burst, Entry, Expr, ExprKind, Name, Reaction, Statement, StatementKind,
};
use super::token::name_value;
use super::tree::{Mark, NodeKind};
use crate::base::diagnostic::Span;

pub struct Builder<'text> {
    file: usize,
    text: &'text str,
    pub marks: Vec<Mark>,
}

/// What ends an entry of a model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    LineEnd,
    Comma,
}

impl<'text> Builder<'text> {
    pub fn new(file: usize, text: &'text str) -> Self {
        Self {
            file,
            text,
            marks: Vec::new(),
        }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span {
            file: self.file,
            start,
            end,
        }
    }

    pub fn spelling(&self, start: usize, end: usize) -> &'text str {
        &self.text[start..end]
    }

    /// Makes some bytes a node of the lossless tree, and gives their span.
    pub fn mark(&mut self, kind: NodeKind, start: usize, end: usize) -> Span {
        self.marks.push(Mark {
            kind,
            bytes: start..end,
        });
        self.span(start, end)
    }

    pub fn name(&self, start: usize, end: usize) -> Name {
        Name {
            text: name_value(self.spelling(start, end)),
            span: self.span(start, end),
        }
    }

    pub fn statement(&mut self, kind: StatementKind, start: usize, end: usize) -> Statement {
        let span = self.mark(statement_node(&kind), start, end);
        Statement { kind, span }
    }

    pub fn expression(&mut self, kind: ExprKind, start: usize, end: usize) -> Expr {
        let span = self.mark(expression_node(&kind), start, end);
        Expr::new(kind, span)
    }

    /// Brackets change no meaning, but a message about what is in them marks them too.
    pub fn group(&mut self, inner: Expr, start: usize, end: usize) -> Expr {
        Expr {
            kind: inner.kind,
            span: self.mark(NodeKind::Group, start, end),
        }
    }

    /// `value |> callee(rest)` means `callee(value, rest)`.
    pub fn pipe(&mut self, value: Expr, callee: Name, rest: Vec<Argument>, end: usize) -> Expr {
        let span = self.mark(NodeKind::Pipe, value.span.start, end);

        let mut arguments = vec![Argument::Positional(value)];
        arguments.extend(rest);
        Expr::new(ExprKind::Call(callee, arguments), span)
    }
}

/// Tells each declaration whether it starts a line, which only the separator before it knows.
pub fn model_entries(ended: Vec<(Entry, Separator)>, last: Option<Entry>) -> Vec<Entry> {
    let last = last.map(|entry| (entry, Separator::LineEnd));
    // The opening brace counts as the end of a line.
    let mut previous = Separator::LineEnd;
    let mut entries = Vec::new();

    for (mut entry, separator) in ended.into_iter().chain(last) {
        if let Entry::Declared(declared) = &mut entry {
            declared.starts_line = previous == Separator::LineEnd;
        }
        entries.push(entry);
        previous = separator;
    }
    entries
}

/// One term on the right of a reaction's arrow.
pub enum Product {
    Fixed(Amount),
    Burst(Burst),
}

pub fn reaction(
    reactants: Vec<Amount>,
    products: Vec<Product>,
    scheme: Span,
    rate: Expr,
    back_rate: Option<Expr>,
) -> Entry {
    let mut reaction = Reaction {
        reactants,
        products: Vec::new(),
        bursts: Vec::new(),
        scheme,
        rate,
        back_rate,
    };
    for product in products {
        match product {
            Product::Fixed(amount) => reaction.products.push(amount),
            Product::Burst(burst) => reaction.bursts.push(burst),
        }
    }
    Entry::Reaction(reaction)
}

fn statement_node(kind: &StatementKind) -> NodeKind {
    match kind {
        StatementKind::Signals { .. } => NodeKind::Signals,
        StatementKind::Derived(..) => NodeKind::Derived,
        StatementKind::Let(..) => NodeKind::Let,
        StatementKind::Order(..) => NodeKind::Order,
        StatementKind::Requirement { .. } => NodeKind::Requirement,
        StatementKind::Template { .. } => NodeKind::Template,
        StatementKind::Experiment { .. } => NodeKind::Experiment,
        StatementKind::Model { .. } => NodeKind::Model,
        StatementKind::ModelFile { .. } => NodeKind::ModelFile,
        StatementKind::UseModule(..) => NodeKind::UseModule,
        StatementKind::UseFile(..) => NodeKind::UseFile,
        StatementKind::Export(..) => NodeKind::Export,
        StatementKind::Query(..) => NodeKind::Query,
        StatementKind::Broken(..) => NodeKind::Broken,
    }
}

fn expression_node(kind: &ExprKind) -> NodeKind {
    match kind {
        ExprKind::Number(..) => NodeKind::Number,
        ExprKind::Length(..) => NodeKind::Length,
        ExprKind::Text(..) => NodeKind::Text,
        ExprKind::Truth(..) => NodeKind::Truth,
        ExprKind::Name(..) => NodeKind::Name,
        ExprKind::List(..) => NodeKind::List,
        ExprKind::Call(..) => NodeKind::Call,
        ExprKind::As(..) => NodeKind::As,
        ExprKind::By(..) => NodeKind::By,
        ExprKind::Negate(..) => NodeKind::Negate,
        ExprKind::Arithmetic(..) => NodeKind::Arithmetic,
        ExprKind::Compare(..) => NodeKind::Compare,
        ExprKind::Not(..) => NodeKind::Not,
        ExprKind::Connect(..) => NodeKind::Connect,
        ExprKind::Temporal(..) => NodeKind::Temporal,
        ExprKind::Until(..) => NodeKind::Until,
        ExprKind::Since(..) => NodeKind::Since,
        ExprKind::Unless(..) => NodeKind::Unless,
        ExprKind::Release(..) => NodeKind::Release,
        ExprKind::Spatial(..) => NodeKind::Spatial,
    }
}
