//! What a name is, in a line of code and some prose.

use super::analysis::{Analysis, Place, Word, statement_at};
use crate::language::build::{bool_signal, depends_on_data};
use crate::language::builtins::SECTIONS;
use crate::language::check::{Definition, Reach, forms_of};
use crate::language::manual::documentation;
use crate::language::syntax::{Node, NodeKind, parse, quoted};
use crate::language::value::{Value, describe_parameter, type_name};
use crate::logic::{Polarity, spelled};

pub struct Hover {
    pub code: String,
    /// Plain text.
    pub prose: String,
}

impl Analysis {
    pub fn hover(&self, word: &Word) -> Option<Hover> {
        match word.target {
            Some(place) => Some(self.describe(self.definition(place)?)),
            None if matches!(word.parent, NodeKind::Call | NodeKind::Pipe) => {
                of_builtin(&word.text)
            }
            None => None,
        }
    }

    fn describe(&self, definition: &Definition) -> Hover {
        let place = Place::of(definition.name.span);
        let other_tree;
        let tree = if place.file == 0 {
            &self.tree
        } else {
            other_tree = parse(place.file, &self.sources.file(place.file).text).tree;
            &other_tree
        };

        let statement = statement_at(tree, place.offset).filter(|it| it.kind() != NodeKind::Broken);
        if let Some(parameter) = statement.and_then(|it| self.of_parameter(it, definition)) {
            return parameter;
        }

        // What is declared inside a statement has comments of its own.
        let inner = tree.nodes().find(|node| {
            let span = node.span();
            matches!(node.kind(), NodeKind::Species | NodeKind::Parameter)
                && (span.start..span.end).contains(&place.offset)
        });
        let prose = inner.filter(|_| statement.is_some()).or(statement);
        Hover {
            code: summary(definition),
            prose: prose.map(Node::documentation).unwrap_or_default(),
        }
    }

    /// `None` unless it is a parameter of a template that has been checked.
    fn of_parameter(&self, statement: Node, definition: &Definition) -> Option<Hover> {
        if statement.kind() != NodeKind::Template || definition.reach != Reach::Statement {
            return None;
        }
        let owner = self.definition(Place::of(statement.own_names().first()?.span))?;
        let template = owner.outline.as_ref()?.as_template()?;
        let index = template.position(&definition.name.text)?;

        let polarity = template.polarities()[index];
        let code = describe_parameter(template, index, polarity);
        let effect = match polarity {
            _ if code.ends_with(": signal") || code.ends_with(": formula") => "",
            Some(Polarity::Positive) => " A greater value makes it easier to satisfy.",
            Some(Polarity::Negative) => " A lesser value makes it easier to satisfy.",
            None => " It pulls both ways, so it must have a value before a search.",
        };
        let prose = format!("A parameter of {}.{effect}", spelled(&template.name));
        Some(Hover { code, prose })
    }
}

/// A name with its type, and with its value if that is short and needs no data.
pub(super) fn summary(definition: &Definition) -> String {
    const MAX_SHOWN: usize = 60;

    let name = spelled(&definition.name.text);
    let Some(ty) = definition.ty else {
        return name;
    };

    let outline = definition.outline.as_ref();
    let ty = type_name(ty, outline);
    let value = match outline {
        Some(Value::Template(_)) => return ty,
        Some(Value::Model(instance)) => return format!("{name}: {ty} {}", instance.summary()),
        _ if definition.reach == Reach::Statement => None,
        Some(Value::Term(term)) if term.size() <= MAX_SHOWN && !term.has_unknown() => {
            term.as_signal().is_none().then(|| term.definition())
        }
        Some(Value::Formula(formula))
            if formula.size() <= MAX_SHOWN && !depends_on_data(formula) =>
        {
            if bool_signal(formula).is_some() {
                return format!("{name}: bool signal");
            }
            Some(formula.definition())
        }
        Some(Value::Text(text)) => Some(quoted(text)),
        _ => None,
    };

    match value {
        Some(value) => format!("{name}: {ty} = {value}"),
        None => format!("{name}: {ty}"),
    }
}

fn of_builtin(name: &str) -> Option<Hover> {
    let forms = Vec::from_iter(forms_of(SECTIONS, name).map(|form| form.signature()));

    let usages: Vec<String> = forms.iter().map(|form| form.usage()).collect();
    let docs: Vec<String> = forms.iter().map(|form| documentation(form)).collect();
    (!forms.is_empty()).then(|| Hover {
        code: usages.join("\n"),
        prose: docs.join("\n\n"),
    })
}
