//! A PRISM file as it is written.

use crate::base::diagnostic::{Result, Span};
use crate::stochastic::model::files::expression::{Definition, Expression};
use crate::stochastic::model::files::mismatch::misplaced;
use crate::stochastic::model::files::tokens::Token;
use crate::stochastic::model::files::value::Type;

#[derive(Default)]
pub struct File<'a> {
    pub is_ctmc: bool,
    pub constants: Vec<Constant<'a>>,
    pub formulas: Vec<Definition<'a>>,
    pub labels: Vec<Definition<'a>>,
    pub globals: Vec<Variable<'a>>,
    pub modules: Vec<Module<'a>>,
    pub rewards: Vec<RewardBlock<'a>>,
}

pub struct Constant<'a> {
    pub name: Token<'a>,
    pub declared: Type,
    pub value: Option<Expression<'a>>,
}

pub struct Module<'a> {
    pub name: Token<'a>,
    pub contents: Contents<'a>,
}

pub enum Contents<'a> {
    Written(Body<'a>),
    Copied {
        original: Token<'a>,
        renames: Vec<Rename<'a>>,
    },
}

pub struct Rename<'a> {
    pub old: Token<'a>,
    pub new: Token<'a>,
}

#[derive(Default)]
pub struct Body<'a> {
    pub variables: Vec<Variable<'a>>,
    pub commands: Vec<Command<'a>>,
}

pub struct Variable<'a> {
    pub name: Token<'a>,
    pub domain: Domain<'a>,
    pub initial: Option<Expression<'a>>,
    pub span: Span,
}

pub enum Domain<'a> {
    Bool,
    Int,
    Range(Box<[Expression<'a>; 2]>),
}

impl Domain<'_> {
    pub fn declared(&self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int | Self::Range(_) => Type::Int,
        }
    }
}

pub struct Command<'a> {
    pub action: Option<Token<'a>>,
    pub guard: Expression<'a>,
    pub choices: Vec<Choice<'a>>,
    pub span: Span,
}

pub struct Choice<'a> {
    /// With none it is 1.
    pub rate: Option<Expression<'a>>,
    pub updates: Vec<Definition<'a>>,
}

pub struct RewardBlock<'a> {
    /// With its quotes.
    pub name: Option<Token<'a>>,
    pub items: Vec<RewardItem<'a>>,
    /// Its keyword.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Earned<'a> {
    InState,
    /// At each firing of a command with this action, or with none.
    OnAction(Option<Token<'a>>),
}

pub struct RewardItem<'a> {
    pub earned: Earned<'a>,
    pub guard: Expression<'a>,
    pub value: Expression<'a>,
}

/// The name of a label, without its quotes.
pub fn unquoted(token: Token) -> Result<Token> {
    match token.text.trim_matches('"') {
        "" => Err(misplaced(token, "a name in quotes")),
        text => Ok(Token { text, ..token }),
    }
}
