//! The outline of a script: what each statement defines.

use super::analysis::Analysis;
use super::hover::summary;
use crate::base::diagnostic::Span;
use crate::language::check::Definition;
use crate::language::syntax::NodeKind;
use crate::language::value::Type;

pub struct Symbol {
    pub name: String,
    pub detail: String,
    pub kind: SymbolKind,
    pub name_span: Span,
    pub span: Span,
    /// The parameters of a template, or what a model declares.
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SymbolKind {
    Signal,
    Formula,
    Template,
    Model,
    Value,
}

impl SymbolKind {
    pub(super) fn of(definition: &Definition) -> Self {
        match definition.ty {
            Some(Type::Signal | Type::Words) => Self::Signal,
            Some(Type::Formula) => Self::Formula,
            Some(Type::Template) => Self::Template,
            Some(Type::Model) => Self::Model,
            _ => Self::Value,
        }
    }
}

impl Analysis {
    pub fn symbols(&self) -> Vec<Symbol> {
        // Of two definitions in one place, the later is kept.
        let own = self
            .index
            .definitions
            .iter()
            .rev()
            .filter(|it| it.name.span.file == 0);
        let mut own: Vec<&Definition> = own.collect();
        own.sort_by_key(|it| it.name.span.start);
        own.dedup_by_key(|it| it.name.span.start);
        let mut own = own.into_iter().peekable();

        let mut symbols: Vec<Symbol> = Vec::new();
        for statement in self.tree.statements() {
            let span = statement.span();
            let mut defined = Vec::new();
            while let Some(definition) = own.next_if(|it| it.name.span.start < span.end) {
                defined.push(self.symbol(definition));
            }

            let has_parts = matches!(statement.kind(), NodeKind::Template | NodeKind::Model);
            let children = defined.split_off(if has_parts {
                defined.len().min(1)
            } else {
                defined.len()
            });
            if let [only] = &mut defined[..] {
                only.span = span;
                only.children = children;
            }
            symbols.extend(defined);
        }
        symbols
    }

    fn symbol(&self, definition: &Definition) -> Symbol {
        let name_span = self.name_span(definition);
        Symbol {
            name: definition.name.text.clone(),
            detail: summary(definition),
            kind: SymbolKind::of(definition),
            name_span,
            span: name_span,
            children: Vec::new(),
        }
    }
}
