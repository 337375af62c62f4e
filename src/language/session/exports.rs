//! Hands what a script has exported to `build` and `watch`.

use super::state::Session;
use crate::language::build::plain_search;
use crate::language::program::Export;
use crate::language::value::Value;
use crate::ship::{Exportable, Exported, Script};

impl Session {
    pub fn script(&self) -> Script<'_> {
        Script {
            exported: self.exports.iter().map(exported).collect(),
            requirements: self.requirements().cloned().collect(),
            sources: &self.sources,
        }
    }
}

fn exported(export: &Export<Value>) -> Exported {
    let span = export.name.span;
    let value = match export.value.clone() {
        Value::Formula(formula) => Exportable::Formula(formula),
        Value::Template(template) => Exportable::Search(plain_search(&template, span)),
        Value::Search(search) => Exportable::Search(search),
        Value::Points(points) => Exportable::Projection(points),
        Value::Clusters(clusters) => Exportable::Clusters(clusters),
        _ => unreachable!("the checker lets no other type be exported"),
    };

    Exported {
        name: export.name.text.clone(),
        span,
        value,
    }
}
