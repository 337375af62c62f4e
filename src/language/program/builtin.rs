//! A built-in that works on data, as a program calls it. The `builtins!` macro makes these.

use crate::base::diagnostic::{Result, Span};
use crate::language::host::Runtime;
use crate::language::signature::Signature;
use crate::language::value::{Type, Value};
use crate::stochastic::model::Instance;

pub struct Builtin {
    pub signature: Signature,
    pub returns: Returns,
    pub run: fn(&mut Runtime, Arguments) -> Result<Value>,
}

/// The type of a built-in's result.
#[derive(Clone, Copy)]
pub enum Returns {
    Always(Type),
    /// That which the name of its file says.
    Saved,
    /// A model. This makes its outline from that of the first argument, and need get right only the
    /// parameters and the signals.
    Model(fn(&Instance) -> Instance),
}

/// Some built-ins, under their heading in the manual.
pub struct Section {
    pub title: &'static str,
    pub builtins: &'static [Builtin],
}

/// What one parameter gets: an operand in the program, and a value when the call is made.
#[derive(Clone)]
pub struct Argument<T> {
    /// It has been converted. `None` is an optional argument that has no default and was left out.
    pub value: Option<T>,
    /// Where it was written, unless it was left out.
    pub span: Option<Span>,
}

impl<T> Argument<T> {
    pub const ABSENT: Self = Self {
        value: None,
        span: None,
    };
}

/// A call as it is made.
pub struct Arguments {
    pub span: Span,
    /// One for each parameter of the signature, in order.
    pub values: Vec<Argument<Value>>,
}
