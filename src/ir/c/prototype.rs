//! How a function is declared in C.

use crate::ir::function::{Function, Operation, Statement, Type};

#[derive(Clone)]
pub struct Prototype {
    pub name: String,
    pub result: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub struct Parameter {
    /// With the space or the `*` that goes before the name.
    pub kind: String,
    pub name: String,
}

impl Prototype {
    /// The IR knows no types of pointers, so an exported function is declared as its header does it:
    /// from the start of a line, with a result of one word and a name for each parameter.
    pub fn in_header(header: &str, name: &str) -> Option<Self> {
        let (result, rest) = ["int", "size_t"].into_iter().find_map(|result| {
            let (_, rest) = header.split_once(&format!("\n{result} {name}("))?;
            Some((result, rest))
        })?;

        let declarations = rest.split_once(')')?.0.split(',').map(str::trim);
        let parameters = declarations.filter_map(|declaration| {
            let (kind, name) = declaration.split_at(declaration.rfind([' ', '*'])? + 1);
            Some(Parameter {
                kind: kind.into(),
                name: name.into(),
            })
        });
        Some(Self {
            name: name.into(),
            result: result.into(),
            parameters: parameters.collect(),
        })
    }

    /// That of a function which only its own file calls.
    pub fn local(function: &Function) -> Self {
        let kinds = function.parameters.iter().enumerate();
        let parameters = kinds.map(|(index, kind)| Parameter {
            kind: format!("{} ", c_type(*kind)),
            name: parameter_label(function, index).map_or(format!("p{index}"), String::from),
        });

        Self {
            name: snake_case(&function.name),
            result: "static word".into(),
            parameters: parameters.collect(),
        }
    }

    pub fn text(&self) -> String {
        let parameters = self.parameters.iter();
        let mut declarations: Vec<String> = parameters
            .map(|Parameter { kind, name }| format!("{kind}{name}"))
            .collect();
        if declarations.is_empty() {
            declarations.push("void".into());
        }
        format!("{} {}({})", self.result, self.name, declarations.join(", "))
    }
}

/// The type of a value.
pub fn c_type(kind: Type) -> &'static str {
    match kind {
        Type::Int | Type::CInt | Type::Address | Type::Size => "word",
        Type::Float | Type::Vector => "real",
        Type::Bool | Type::Mask => "bool",
    }
}

fn parameter_label(function: &Function, index: usize) -> Option<&'static str> {
    let mut statements = function.body.statements.iter();
    statements.find_map(|statement| match statement {
        Statement::Define(value, Operation::Parameter(place)) if *place == index => {
            function.labels.values.get(value).copied()
        }
        _ => None,
    })
}

/// `ReduceWhere(Max)` as `reduce_where_max`. Numbers are left out, since the file gives each its own.
fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    for character in name.chars() {
        if !character.is_ascii_lowercase() {
            spaced.push(' ');
        }
        if character.is_ascii_alphabetic() {
            spaced.push(character.to_ascii_lowercase());
        }
    }
    spaced.split_whitespace().collect::<Vec<_>>().join("_")
}
