//! A script that defines a space's template, or a formula as a template with no parameters,
//! and needs nothing else.
//!
//! ```text
//! signal v: real from "speed"
//! template saved(+limit in [0, 40] by 0.5) = G (v < limit)
//! ```

use std::collections::HashMap;

use crate::engine::search::Space;
use crate::logic::{Formula, Interpolation, Name, Signal, Template, TermKind, spelled};

pub fn formula_script(formula: &Formula) -> String {
    script(&Space::on_grids(&Template::of_formula(formula), []))
}

pub fn script(space: &Space) -> String {
    let body = space.template.body();

    // A signal must not take the name of a parameter, or of a built-in term that is printed by name.
    let mut taken = Vec::from_iter(space.axes.iter().map(|axis| axis.name.clone()));
    taken.push("inf".into());
    if !body
        .find_terms(|term| *term.kind() == TermKind::Time)
        .is_empty()
    {
        taken.push("time".into());
    }

    let mut script = String::new();
    let mut names: HashMap<Signal, String> = HashMap::new();
    for signal in body.signals().into_iter().filter_map(|it| it.as_signal()) {
        let declared = as_declared(signal);
        if names.contains_key(&declared) {
            continue;
        }

        let mut name = signal.name.clone();
        while taken.contains(&name) {
            name.push('_');
        }
        script += &declaration(&name, signal);
        names.insert(declared, spelled(&name));
        taken.push(name);
    }

    let body = body.source(&|name| match name {
        Name::Parameter(index) => spelled(&space.axes[index].name),
        Name::Signal(signal) => names[&as_declared(signal)].clone(),
    });
    script + &format!("template saved({}) = {body}\n", parameters(space))
}

/// The words of one `text` signal share its declaration.
fn as_declared(signal: &Signal) -> Signal {
    Signal {
        word: signal.word.as_ref().map(|_| String::new()),
        ..signal.clone()
    }
}

fn declaration(name: &str, signal: &Signal) -> String {
    let kind = match signal.word {
        Some(_) => "text",
        None if signal.boolean => "bool",
        None => match signal.interpolation {
            Interpolation::Unstated => "real",
            Interpolation::Held => "held",
            Interpolation::Linear => "linear",
        },
    };
    let column = match signal.column_number {
        Some(number) => number.to_string(),
        None => format!("\"{}\"", signal.column_name.replace('"', "\"\"")),
    };
    format!("signal {}: {kind} from {column}\n", spelled(name))
}

/// Each with its polarity and its whole grid, so that opening takes nothing from data.
fn parameters(space: &Space) -> String {
    let mut parameters = Vec::new();
    for axis in &space.axes {
        let polarity = axis.polarity.symbol();
        let name = spelled(&axis.name);
        parameters.push(format!("{polarity}{name} in {}", axis.grid));
    }
    parameters.join(", ")
}
