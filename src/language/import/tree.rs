//! What a Breach or an RTAMT file says, and where.

use crate::base::diagnostic::Span;
use crate::language::syntax::ast::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Breach,
    Rtamt,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    /// `specification name`
    Title(Name),
    Signals(Vec<Name>),
    /// Breach's parameters, or one of RTAMT's constants.
    Parameters(Vec<(Name, Expr)>),
    Definition(Option<Name>, Expr),
}

pub struct Expr {
    pub kind: Box<Kind>,
    pub span: Span,
    pub depth: usize,
}

pub enum Kind {
    Number(f64),
    Truth(bool),
    Name(String),
    /// `x[t + 1]`
    Sample(Name, Expr),
    Call(Name, Vec<Expr>),
    Group(Expr),
    Negate(Expr),
    Not(Expr),
    Infix(Infix, Expr, Expr),
    Window(Window, Option<Interval>, Expr),
    Step(Step, Expr),
    Binary(Binary, Option<Interval>, Expr, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Xor,
    Iff,
    Implies,
    Or,
    And,
    /// As stlc spells it.
    Relation(&'static str),
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    Eventually,
    Always,
    Once,
    Historically,
}

/// The sample after or before. Where there is none, a strong step is false and the others true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Next,
    StrongNext,
    Previous,
    StrongPrevious,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Until,
    Unless,
    Since,
}

pub struct Interval {
    pub low: Bound,
    pub high: Bound,
}

pub struct Bound {
    pub value: Expr,
    pub unit: Option<Name>,
}

impl Expr {
    pub fn new(kind: Kind, span: Span) -> Self {
        let operands = kind.operands().into_iter();
        let deepest = operands.map(|operand| operand.depth).max();
        Self {
            kind: Box::new(kind),
            span,
            depth: deepest.unwrap_or(0) + 1,
        }
    }

    /// This and everything in it.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut visited = 0;
        while let Some(&part) = parts.get(visited) {
            parts.extend(part.kind.operands());
            visited += 1;
        }
        parts
    }

    /// The names in it that stand alone: those of parameters, of other definitions, and RTAMT's signals.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts()
            .into_iter()
            .filter_map(|part| match &*part.kind {
                Kind::Name(name) => Some(name.as_str()),
                _ => None,
            })
    }

    pub fn ungrouped(&self) -> &Self {
        match &*self.kind {
            Kind::Group(inner) => inner.ungrouped(),
            _ => self,
        }
    }

    /// Its outermost operator, unless brackets are around that.
    pub fn infix(&self) -> Option<Infix> {
        match *self.kind {
            Kind::Infix(operator, ..) => Some(operator),
            _ => None,
        }
    }
}

impl Kind {
    pub fn interval(&self) -> Option<&Interval> {
        match self {
            Self::Window(_, interval, _) | Self::Binary(_, interval, ..) => interval.as_ref(),
            _ => None,
        }
    }

    /// The bounds of an interval are among them.
    pub fn operands(&self) -> Vec<&Expr> {
        let mut operands = match self {
            Self::Number(_) | Self::Truth(_) | Self::Name(_) => Vec::new(),
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::Infix(_, left, right) | Self::Binary(_, _, left, right) => vec![left, right],

            Self::Sample(_, operand)
            | Self::Group(operand)
            | Self::Negate(operand)
            | Self::Not(operand)
            | Self::Window(_, _, operand)
            | Self::Step(_, operand) => vec![operand],
        };

        if let Some(interval) = self.interval() {
            operands.extend([&interval.low.value, &interval.high.value]);
        }
        operands
    }
}
