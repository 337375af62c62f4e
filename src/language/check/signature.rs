//! How a built-in is declared, and the checked arguments that it is handed.

use std::any::Any;
use std::rc::Rc;

use super::Type;
use crate::base::diagnostic::Span;
use crate::logic::{Expr, Search, Template};

/// One declaration serves the checker and the reference manual.
pub struct Signature {
    pub name: &'static str,
    /// Given by position or by name.
    pub required: &'static [(&'static str, Type)],
    /// Given by name only, so that more can be added in any order.
    pub optional: &'static [(&'static str, Type)],
    /// The optional arguments that have one value whenever they are left out, as a script writes it.
    pub defaults: &'static [(&'static str, &'static str)],
    pub returns: Type,
    pub doc: &'static str,
}

impl Signature {
    pub fn default(&self, name: &str) -> Option<&'static str> {
        self.defaults
            .iter()
            .find(|(each, _)| *each == name)
            .map(|(_, value)| *value)
    }

    pub fn usage(&self) -> String {
        let required = self.required.iter().map(|(name, _)| name.to_string());
        let optional = self
            .optional
            .iter()
            .map(|(name, _)| match self.default(name) {
                Some(value) => format!("{name}: {value}"),
                None => format!("{name}:"),
            });
        format!(
            "{}({})",
            self.name,
            required.chain(optional).collect::<Vec<_>>().join(", ")
        )
    }
}

/// An argument that has been checked against its type.
#[derive(Clone)]
pub enum Given {
    Number(f64),
    Text(String),
    Expr(Expr),
    Search(Search),
    Template(Rc<Template>),
    /// A signal's name and its column.
    Renamed(String, Box<Given>),
    List(Vec<(Given, Span)>),
    Object(Rc<dyn Any>),
}

pub struct Call {
    pub signature: &'static Signature,
    pub span: Span,
    pub arguments: Vec<(&'static str, Given, Span)>,
}

macro_rules! accessors {
    ($($name:ident: $variant:ident -> $result:ty),*) => {$(
        pub fn $name<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a $result> {
            self.all(name).filter_map(|(given, _)| if let Given::$variant(value) = given { Some(value) } else { None })
        }
    )*};
}

/// The checker has seen to every required argument, so asking for one cannot fail.
const CHECKED: &str = "the signature requires this argument, or has a default for it";

impl Call {
    /// The items of a list, or the one value, or nothing.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a Given, Span)> {
        self.arguments
            .iter()
            .filter(move |(each, ..)| *each == name)
            .flat_map(|(_, given, span)| match given {
                Given::List(items) => items.iter().map(|(item, span)| (item, *span)).collect(),
                _ => vec![(given, *span)],
            })
    }

    accessors!(exprs: Expr -> Expr, searches: Search -> Search, templates: Template -> Rc<Template>);
    accessors!(numbers: Number -> f64, texts: Text -> String);

    pub fn place(&self, name: &str) -> Span {
        self.arguments
            .iter()
            .find(|(each, ..)| *each == name)
            .map_or(self.span, |(.., span)| *span)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).next().copied()
    }

    /// A number that is required, or has a default.
    pub fn settled(&self, name: &str) -> f64 {
        self.number(name)
            .or_else(|| self.signature.default(name)?.parse().ok())
            .expect(CHECKED)
    }

    pub fn count(&self, name: &str) -> usize {
        self.settled(name) as usize
    }

    pub fn seed(&self) -> u64 {
        self.settled("seed") as u64
    }

    pub fn whole(&self, name: &str) -> Option<usize> {
        self.number(name).map(|number| number as usize)
    }

    pub fn choice<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.texts(name).next().map(String::as_str)
    }

    /// Text that is required, or has a default.
    pub fn text<'a>(&'a self, name: &'a str) -> &'a str {
        let default = || Some(self.signature.default(name)?.trim_matches('"'));
        self.choice(name).or_else(default).expect(CHECKED)
    }

    pub fn expr<'a>(&'a self, name: &'a str) -> &'a Expr {
        self.exprs(name).next().expect(CHECKED)
    }

    pub fn search<'a>(&'a self, name: &'a str) -> &'a Search {
        self.searches(name).next().expect(CHECKED)
    }

    /// An argument that may be one of several kinds of object, if it is this kind.
    pub fn maybe<T: 'static>(&self, name: &str) -> Option<Rc<T>> {
        self.all(name).find_map(|(given, _)| {
            if let Given::Object(object) = given {
                object.clone().downcast().ok()
            } else {
                None
            }
        })
    }

    pub fn object<T: 'static>(&self, name: &str) -> Rc<T> {
        self.maybe(name).expect(CHECKED)
    }
}
