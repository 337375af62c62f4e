//! Names: parameters shadow the script's, which shadow imported files', which shadow the library's.

use std::collections::BTreeMap;

use super::operand::Operand;
use crate::base::diagnostic::Span;
use crate::language::syntax::ast::Name;
use crate::language::value::{Type, Value};

/// What a name stands for. `None` is a definition that had an error, so that its uses raise no more.
pub type Binding = Option<Operand>;

#[derive(Clone, Default)]
pub struct Names {
    pub values: BTreeMap<String, Binding>,
    /// Templates and models again. A call looks only here, so a signal named `step` hides no template.
    pub callables: BTreeMap<String, Binding>,
    /// Where a script defines each value, and each callable.
    value_places: BTreeMap<String, Span>,
    callable_places: BTreeMap<String, Span>,
}

/// A `requirement` statement.
#[derive(Clone)]
pub struct Declared {
    pub name: Name,
    /// It stands for a `Value::Requirement`.
    pub binding: Binding,
}

/// Between two inputs, every name of a session stands for a constant.
#[derive(Clone, Default)]
pub struct Scope {
    pub parameters: Names,
    pub own: Names,
    pub files: Names,
    /// Kept apart, so that a name added to the standard library never hides a user's.
    pub library: Names,
    /// In the order of their declarations. One stays here even if its name is given to something else.
    pub requirements: Vec<Declared>,
    /// An import failed, so any unknown name may have been in it.
    pub is_incomplete: bool,
}

impl Names {
    pub fn define(&mut self, name: &str, binding: Binding) {
        if is_callable(name, &binding) {
            self.callables.insert(name.into(), binding.clone());
        }
        self.values.insert(name.into(), binding);
    }

    pub fn define_written(&mut self, name: &Name, binding: Binding) {
        if is_callable(&name.text, &binding) {
            self.callable_places.insert(name.text.clone(), name.span);
        }
        self.value_places.insert(name.text.clone(), name.span);
        self.define(&name.text, binding);
    }

    pub fn include(&mut self, other: &Names) {
        self.values.extend(other.values.clone());
        self.callables.extend(other.callables.clone());
        self.value_places.extend(other.value_places.clone());
        self.callable_places.extend(other.callable_places.clone());
    }
}

fn is_callable(name: &str, binding: &Binding) -> bool {
    match binding {
        Some(operand) => name != "_" && matches!(operand.ty(), Type::Template | Type::Model),
        // It may have been meant as one.
        None => true,
    }
}

impl Scope {
    /// From the innermost to the outermost.
    pub fn layers(&self) -> [&Names; 4] {
        [&self.parameters, &self.own, &self.files, &self.library]
    }

    pub fn value(&self, name: &str) -> Option<&Binding> {
        let mut layers = self.layers().into_iter();
        layers.find_map(|names| names.values.get(name))
    }

    pub fn callable(&self, name: &str) -> Option<&Binding> {
        let mut layers = self.layers().into_iter();
        layers.find_map(|names| names.callables.get(name))
    }

    pub fn place_of_value(&self, name: &str) -> Option<Span> {
        let mut layers = self.layers().into_iter();
        layers.find_map(|names| names.value_places.get(name).copied())
    }

    pub fn place_of_callable(&self, name: &str) -> Option<Span> {
        let mut layers = self.layers().into_iter();
        layers.find_map(|names| names.callable_places.get(name).copied())
    }

    pub fn places(&self) -> impl Iterator<Item = Span> {
        let layers = self.layers().into_iter();
        layers.flat_map(|names| names.value_places.values().copied())
    }

    /// Adds a requirement, in the place of any that has its name.
    pub fn require(&mut self, declared: Declared) {
        let mut earlier = self.requirements.iter_mut();
        match earlier.find(|each| each.name.text == declared.name.text) {
            Some(namesake) => *namesake = declared,
            None => self.requirements.push(declared),
        }
    }

    /// Every name in reach that stands for a constant.
    pub fn constants(&self) -> BTreeMap<&str, &Value> {
        let mut constants = BTreeMap::new();
        // The outermost first, so that an inner name takes its place.
        for names in self.layers().into_iter().rev() {
            for (name, binding) in &names.values {
                if let Some(Operand::Constant(value)) = binding {
                    constants.insert(name.as_str(), value);
                }
            }
        }
        constants
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let layers = self.layers().into_iter();
        layers
            .flat_map(|names| names.values.values().chain(names.callables.values()))
            .chain(self.requirements.iter().map(|each| &each.binding))
            .flatten()
    }

    /// Makes every name stand for a constant, once the run has given each slot its value.
    pub fn resolve(&mut self, mut read: impl FnMut(&Operand) -> Value) {
        let layers = [&mut self.own, &mut self.files, &mut self.library].into_iter();
        let bindings = layers
            .flat_map(|names| {
                names
                    .values
                    .values_mut()
                    .chain(names.callables.values_mut())
            })
            .chain(self.requirements.iter_mut().map(|each| &mut each.binding));

        for operand in bindings.flatten() {
            if operand.as_constant().is_none() {
                *operand = Operand::Constant(read(operand));
            }
        }
    }
}
