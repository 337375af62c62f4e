//! Hands what a script has exported to `build` and `watch`.

use super::Session;
use crate::base::diagnostic::Span;
use crate::language::check::{Object, Value};
use crate::logic::{Order, Search};
use crate::ship::{Exportable, Exported, Script};

impl Session {
    pub fn script(&self) -> Script<'_> {
        let exported = self.exports.iter().filter_map(|(name, value)| {
            let value = exportable(value, name.span)?;
            Some(Exported {
                name: name.text.clone(),
                span: name.span,
                value,
            })
        });
        Script {
            exported: exported.collect(),
            sources: &self.sources,
        }
    }
}

/// `None` is a value that the checker lets no script export.
fn exportable(value: &Value, span: Span) -> Option<Exportable> {
    Some(match value.clone() {
        Value::Formula(formula) => Exportable::Formula(formula),
        Value::Template(template) => Exportable::Search(Search {
            template,
            order: Order::default(),
            alias: None,
            span,
        }),
        Value::Search(search) => Exportable::Search(search),
        Value::Object(Object::Points, points) => Exportable::Projection(points.downcast().ok()?),
        Value::Object(_, clusters) => Exportable::Clusters(clusters.downcast().ok()?),
        _ => return None,
    })
}
