//! A script's names in C and Python, and the ones that cannot go there.

use std::collections::HashMap;

use super::python;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::{Signal, spelled};
use crate::ship::export::Export;

/// The ends of the C names that an export may have, besides those of its signals and parameters.
const OWN_NAMES: &[&str] = &[
    "workspace_bytes",
    "state_bytes",
    "early_bytes",
    "state",
    "step",
    "verdict",
    "delay",
    "workspace_size",
    "monitor",
    "pending",
    "project",
    "at_end",
    "classify",
    "state_size",
    "init",
    "push",
    "finish",
    "early_size",
    "early",
    "signals",
    "parameters",
    "clusters",
];

/// A signal or a parameter of an export.
struct Member {
    /// As a message gives it.
    name: String,
    /// The C constant for its position.
    symbol: String,
}

impl Member {
    fn new(export: &Export, kind: &str, name: String) -> Self {
        let symbol = export
            .routine
            .name(&format!("{kind}_{}", identifier(&name)));
        Self { name, symbol }
    }
}

/// The C that names the position of each signal and each parameter.
pub fn enumerations(export: &Export) -> String {
    let mut text = positions(&signals(export), &export.routine.name("signals"));
    // A formula takes NULL for its parameters, so it needs no positions.
    if !export.parameters.is_empty() {
        text += &positions(&parameters(export), &export.routine.name("parameters"));
    }
    text
}

/// The positions in an array, and then its length.
fn positions(members: &[Member], length: &str) -> String {
    let mut text = String::from("enum {\n");
    for member in members {
        text += &format!("    {},\n", member.symbol);
    }
    format!("{text}    {length}\n}};\n")
}

fn signals(export: &Export) -> Vec<Member> {
    let names = export.signals().map(signal_name);
    names
        .map(|name| Member::new(export, "signal", name))
        .collect()
}

fn parameters(export: &Export) -> Vec<Member> {
    let names = export.parameters.iter().map(|free| free.name.clone());
    names
        .map(|name| Member::new(export, "parameter", name))
        .collect()
}

/// The part of each signal's C name that is its own.
pub fn signal_identifiers(export: &Export) -> Vec<String> {
    let signals = signals(export).into_iter();
    signals.map(|member| identifier(&member.name)).collect()
}

pub fn parameter_identifiers(export: &Export) -> Vec<String> {
    let parameters = parameters(export).into_iter();
    parameters.map(|member| identifier(&member.name)).collect()
}

fn signal_name(signal: &Signal) -> String {
    let Some(word) = &signal.word else {
        return signal.name.clone();
    };

    // Words are data and cannot be renamed, so their signs and marks must count.
    let word = with_code_points(word, |c| !c.is_alphanumeric() && c != ' ');
    format!("{} is {word}", signal.name)
}

/// Text in which some characters go by their code point, as `θ` does by `u3b8`.
fn with_code_points(text: &str, is_replaced: impl Fn(char) -> bool) -> String {
    let mut replaced = String::new();
    for character in text.chars() {
        if is_replaced(character) {
            replaced += &format!("u{:x}", u32::from(character));
        } else {
            replaced.push(character);
        }
    }
    replaced
}

/// Text with one `_` for each run of other characters than letters and digits, since C++ reserves `__`.
fn identifier(text: &str) -> String {
    let text = with_code_points(text, |c| c.is_alphanumeric() && !c.is_ascii());
    let words: Vec<&str> = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("_")
}

fn is_c_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The name of a script's library, which must do as a C name and as a Python module.
pub fn library(stem: &str) -> String {
    let name = identifier(stem);
    if is_c_name(&name) && python::can_name_a_module(&name) {
        name
    } else {
        identifier(&format!("stlc_{name}"))
    }
}

/// Whether a library of this name would hide one that programs usually have, or be hidden by it.
pub fn is_standard(library: &str) -> bool {
    const NAMES: &str = "abc assert c code collections complex copy csv ctype errno float io json limits logging m math \
        operator platform queue random re select signal site stat statistics stddef stdio stdlib string struct sys time \
        token trace types wave";
    NAMES.split(' ').any(|name| name == library)
}

/// Refuses a name that C or Python would, and two things that would have the same name in C.
pub fn check(library: &str, exports: &[Export]) -> Result<()> {
    let mut owners: HashMap<String, String> = HashMap::new();
    for end in ["abi_version", "fingerprint"] {
        owners.insert(format!("{library}_{end}"), "the library".into());
    }

    for export in exports {
        check_name(export)?;

        for Claim { symbol, owner } in claims(export) {
            if let Some(other) = owners.get(&symbol) {
                let message = format!("{other} and {owner} would both have the C name `{symbol}`");
                return Err(Diagnostic::error(export.span, message).hint("rename one of them"));
            }
            owners.insert(symbol, owner);
        }
    }
    Ok(())
}

fn check_name(Export { name, span, .. }: &Export) -> Result<()> {
    let problem = if !is_c_name(name) {
        "is no name in C: it must be an ASCII letter, then letters, digits and `_`"
    } else if python::is_taken(name) {
        "means something else in the Python module"
    } else {
        return Ok(());
    };

    let hint = format!(
        "export it under another name: `let other = {}`",
        spelled(name)
    );
    Err(Diagnostic::error(*span, format!("`{name}` {problem}")).hint(hint))
}

/// A C name, and what has it, as a message says.
struct Claim {
    symbol: String,
    owner: String,
}

fn claims(export: &Export) -> Vec<Claim> {
    let name = &export.name;
    // It claims even the functions that it lacks, so that gaining one never makes a clash.
    let own = OWN_NAMES.iter().map(|end| Claim {
        symbol: export.routine.name(end),
        owner: format!("`{name}`"),
    });

    let members = signals(export).into_iter().chain(parameters(export));
    let of_members = members.map(|member| Claim {
        symbol: member.symbol,
        owner: format!("`{}` of `{name}`", member.name),
    });
    own.chain(of_members).collect()
}
