//! Names: parameters shadow the script's, which shadow imports, which shadow built-ins.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Checker, Value};
use crate::base::diagnostic::{Diagnostic, Span, nearest};
use crate::language::stdlib;
use crate::language::syntax::foreign_word;
use crate::logic::{Expr, Op, Template};
use crate::stochastic::model::Instance;

/// `None` is a name whose definition had an error, so that its uses raise no more.
#[derive(Clone, Default)]
pub struct Names {
    values: BTreeMap<String, Option<Value>>,
    templates: BTreeMap<String, Option<Rc<Template>>>,
    /// A name is in at most one of `templates` and `models`.
    models: BTreeMap<String, Rc<Instance>>,
}

impl Names {
    pub fn define(&mut self, name: &str, mut value: Option<Value>) {
        match &mut value {
            Some(_) if name == "_" => {}
            Some(Value::Template(template)) => {
                // A learned formula calls its template by the name that the script knows.
                *template = Rc::new(Template {
                    name: name.into(),
                    bound: Vec::new(),
                    ..Template::clone(template)
                });
                self.templates.insert(name.into(), Some(template.clone()));
                self.models.remove(name);
            }
            Some(Value::Object(_, object)) if let Ok(model) = object.clone().downcast() => {
                self.models.insert(name.into(), model);
                self.templates.remove(name);
            }
            Some(Value::Term(expr) | Value::Formula(expr)) if expr.has_signal() => {
                *expr = expr.labelled(name)
            }
            None => {
                self.templates.insert(name.into(), None);
                self.models.remove(name);
            }
            Some(_) => {}
        }
        self.values.insert(name.into(), value);
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn include(&mut self, other: &Names) {
        self.templates
            .retain(|name, _| !other.models.contains_key(name));
        self.models
            .retain(|name, _| !other.templates.contains_key(name));
        self.models.extend(other.models.clone());
        self.values.extend(other.values.clone());
        self.templates.extend(other.templates.clone());
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    pub parameters: Names,
    pub own: Names,
    pub files: Names,
    /// Kept apart, so that a name added to the standard library never hides a user's.
    pub library: Names,
    /// An import failed, so any unknown name may have been in it.
    pub incomplete: bool,
}

impl Scope {
    fn layers(&self) -> [&Names; 4] {
        [&self.parameters, &self.own, &self.files, &self.library]
    }

    /// Every name in reach, and whether the script itself defined it.
    pub fn names(&self) -> BTreeMap<&str, (&Value, bool)> {
        let layers = [
            (&self.library, false),
            (&self.files, false),
            (&self.own, true),
        ]
        .into_iter();
        layers
            .flat_map(|(names, own)| {
                names
                    .values
                    .iter()
                    .filter_map(move |(name, value)| Some((name.as_str(), (value.as_ref()?, own))))
            })
            .collect()
    }

    pub fn template(&self, name: &str) -> Option<Option<Rc<Template>>> {
        self.layers()
            .into_iter()
            .find_map(|names| names.templates.get(name))
            .cloned()
    }

    /// The model that a call of this name means, unless a template hides it.
    pub fn model(&self, name: &str) -> Option<Rc<Instance>> {
        let can_call =
            |names: &&Names| names.models.contains_key(name) || names.templates.contains_key(name);
        self.layers()
            .into_iter()
            .find(can_call)?
            .models
            .get(name)
            .cloned()
    }

    /// Lets a call of this name reach the built-in.
    #[cfg(feature = "python")]
    pub fn unshadow(&mut self, name: &str) {
        for names in [&mut self.own, &mut self.files, &mut self.library] {
            names.templates.remove(name);
            names.models.remove(name);
        }
    }

    pub fn value(&self, name: &str) -> Option<Option<Value>> {
        self.layers()
            .into_iter()
            .find_map(|names| names.values.get(name))
            .cloned()
    }
}

impl Checker<'_> {
    pub(super) fn name(&mut self, name: &str, span: Span) -> Option<Value> {
        match self.scope.value(name) {
            // A signal or a parameter is placed at its use, which is where errors point.
            Some(Some(Value::Term(term))) if term.operands().is_empty() => {
                Some(Value::Term(term.at(span)))
            }
            Some(Some(Value::Formula(flag))) if *flag.op() == Op::Flag => {
                Some(Value::Formula(flag[0].at(span).under(Op::Flag)))
            }
            Some(Some(Value::Formula(formula))) if formula.operands().is_empty() => {
                Some(Value::Formula(formula.at(span)))
            }
            Some(value) => value,
            None if name == "inf" => Some(Value::Term(Expr::number(f64::INFINITY, span))),
            None => self.unknown(name, span, false),
        }
    }

    pub(super) fn unknown(&mut self, name: &str, span: Span, called: bool) -> Option<Value> {
        if self.scope.incomplete {
            return None;
        }
        // Each search is over every name, and errors this late are not shown.
        const MOST_SEARCHES: usize = 100;
        let layers = self
            .scope
            .layers()
            .into_iter()
            .filter(|_| self.errors < MOST_SEARCHES);
        let mut known: Vec<&str> = match called {
            true => layers
                .flat_map(|names| names.templates.keys().chain(names.models.keys()))
                .map(String::as_str)
                .collect(),
            false => layers
                .flat_map(|names| names.values.keys())
                .map(String::as_str)
                .collect(),
        };
        known.extend(
            self.signatures()
                .filter(|_| called)
                .map(|signature| signature.name)
                .chain((!called).then_some("inf")),
        );
        let unknown = Diagnostic::error(span, format!("`{name}` is not defined"));
        let error = match (
            self.scope.value(name),
            stdlib::module_of(name),
            nearest(name, known),
        ) {
            (Some(value), ..) => Diagnostic::error(
                span,
                format!("`{name}` is {}, and cannot be called", value?.noun()),
            ),
            _ if let Some(builtin) = self.signatures().find(|signature| signature.name == name) => {
                unknown.hint(format!(
                    "declare a signal with `signal {name}: real`; the built-in is called as `{}`",
                    builtin.usage()
                ))
            }
            _ if name == "_" => unknown.hint("`_` is the last result, and there has been none"),
            _ if let Some(hint) = foreign_word(name) => unknown.hint(hint),
            (_, Some(module), _) if called => unknown.hint(format!(
                "it is in the standard library: add `use std.{module}`"
            )),
            (.., Some(similar)) => unknown.hint(format!("did you mean `{similar}`?")),
            (_, Some(module), _) => unknown.hint(format!(
                "add `use std.{module}` for the template, or `signal {name}: real` for a column"
            )),
            _ if called => unknown
                .hint("a template must be declared before it is called, and cannot call itself"),
            _ if self.reactants.is_some() => unknown.hint(
                "a rate can use the model's species and parameters, and numbers named with `let`",
            ),
            _ => unknown.hint(format!(
                "if it is a column of the data, declare it with `signal {name}: real`"
            )),
        };
        self.fail(error)
    }
}
