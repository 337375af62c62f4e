//! Where each name is defined and where it is used, for an editor.

use crate::base::diagnostic::Span;
use crate::language::syntax::ast::Name;
use crate::language::value::{Type, Value};

#[derive(Default)]
pub struct Index {
    /// In every file that was checked, in the order of checking.
    pub definitions: Vec<Definition>,
    pub mentions: Vec<Mention>,
    /// The definitions that the outermost file can reach by its end.
    pub in_reach: Vec<Span>,
}

pub struct Definition {
    /// Its span starts at the name, and may cover more.
    pub name: Name,
    pub reach: Reach,
    /// There is none after an error.
    pub ty: Option<Type>,
    pub outline: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    File,
    /// To the end of its template or model.
    Statement,
}

pub struct Mention {
    /// The name, with any brackets around it.
    pub span: Span,
    pub definition: Span,
}

impl Index {
    pub fn mention(&mut self, span: Span, definition: Option<Span>) {
        self.mentions
            .extend(definition.map(|definition| Mention { span, definition }));
    }
}
