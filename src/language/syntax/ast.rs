//! The abstract tree, which the checker reads: what was written, and where.
//!
//! Brackets, comments and spellings are in the lossless tree of `tree.rs`. Spans join the two.

use crate::base::diagnostic::Span;
use crate::logic::{SpatialOperator, TimeUnit};

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    /// `signal x, y: real`, with the word `from` and a column if they follow.
    Signals {
        names: Vec<Name>,
        kind: Name,
        column: Option<(Name, Expr)>,
    },
    /// `signal err = x - x_ref`
    Derived(Name, Expr),
    Let(Name, Expr),
    Order(Name, Expr),
    Requirement {
        name: Name,
        /// The `##` lines above it, as one paragraph.
        text: String,
        formula: Expr,
    },
    Template {
        name: Name,
        parameters: Vec<Parameter>,
        body: Expr,
    },
    Experiment {
        name: Name,
        entries: Vec<(Name, Expr)>,
    },
    Model {
        name: Name,
        parameters: Vec<(Name, Option<Expr>)>,
        entries: Vec<Entry>,
    },
    /// `model queue from "tandem.sm"`, with the word `from`.
    ModelFile {
        name: Name,
        word: Name,
        path: Expr,
    },
    UseModule(Vec<Name>),
    UseFile(String),
    Export(Vec<Name>),
    Query(Expr),
    /// A declaration with a syntax error. Its names are kept so that their uses raise no more.
    Broken(Vec<Name>),
}

#[derive(Debug)]
pub struct Parameter {
    /// Whether `+` (true) or `-` (false) was written.
    pub sign: Option<bool>,
    pub name: Name,
    pub kind: Option<Name>,
    pub range: Range,
    pub default: Option<Expr>,
}

/// What stands between two commas or line ends in a model.
#[derive(Debug)]
pub enum Entry {
    Declared(Declared),
    Reaction(Reaction),
    Event(Event),
}

/// `const species A = 1`, `let n = A + B` or `action wait`. With no words before its name, it goes
/// on from the entry before.
#[derive(Debug)]
pub struct Declared {
    pub words: Vec<Name>,
    pub name: Name,
    pub value: Option<Expr>,
    pub starts_line: bool,
}

#[derive(Debug)]
pub struct Reaction {
    pub reactants: Vec<Amount>,
    pub products: Vec<Amount>,
    pub bursts: Vec<Burst>,
    /// Everything before the `@`.
    pub scheme: Span,
    pub rate: Expr,
    /// That from right to left, if the arrow goes both ways.
    pub back_rate: Option<Expr>,
}

/// A product whose number is a term: `geometric(b) P` or `(n) P`.
#[derive(Debug)]
pub struct Burst {
    pub size: Expr,
    pub species: Name,
}

/// `at 10 every 24: D += 50, N = 0`
#[derive(Debug)]
pub struct Event {
    pub clauses: Vec<Clause>,
    /// Everything before the colon.
    pub header: Span,
    pub assignments: Vec<Assignment>,
}

/// `every 24`
#[derive(Debug)]
pub struct Clause {
    pub word: Name,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: Name,
    pub operator: Sign,
    pub value: Expr,
}

/// `=`, `+=` or `-=`.
#[derive(Clone, Copy, Debug)]
pub enum Sign {
    Assign,
    Add,
    Subtract,
}

/// `2 A`, `A` or `0`.
#[derive(Debug)]
pub struct Amount {
    pub count: f64,
    pub species: Option<Name>,
    pub span: Span,
}

/// `in [low, high] by step`, either part of which may be missing.
#[derive(Clone, Debug)]
pub struct Range {
    pub ends: Option<(Expr, Expr)>,
    pub step: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f64),
    /// `200 ms`
    Length(f64, TimeUnit),
    Text(String),
    Truth(bool),
    Name(String),
    List(Vec<Expr>),
    /// A call; `v |> f(w)` is parsed as `f(v, w)`.
    Call(Name, Vec<Argument>),
    As(Expr, Name),
    By(Expr, Expr),
    Negate(Expr),
    Arithmetic(Arithmetic, Expr, Expr),
    /// `a < x <= b` is the first operand and two links.
    Compare(Expr, Vec<(Relation, Expr)>),
    Not(Expr),
    Connect(Connective, Expr, Expr),
    Temporal(Modality, Option<Interval>, Expr),
    Until(Option<Interval>, Expr, Expr),
    Since(Option<Interval>, Expr, Expr),
    Unless(Option<Interval>, Expr, Expr),
    Release(Option<Interval>, Expr, Expr),
    /// It has one side or two, as its operator needs.
    Spatial(SpatialOperator, Interval, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum Argument {
    Positional(Expr),
    Named(Name, Expr),
    Range(Name, Range),
}

#[derive(Clone, Debug)]
pub struct Interval {
    pub low: Expr,
    pub high: Expr,
    pub low_open: bool,
    pub high_open: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

#[derive(Clone, Copy, Debug)]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
}

#[derive(Clone, Copy, Debug)]
pub enum Modality {
    Eventually,
    Always,
    Once,
    Historically,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self {
            kind: Box::new(kind),
            span,
        }
    }
}
