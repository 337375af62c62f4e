//! A script's names in C and Python, and the ones that cannot go there.

use std::collections::HashMap;

use super::{Export, python};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::Signal;

/// The ends of the C names that an export may have, besides those of its signals and parameters.
const OWN_NAMES: [&str; 13] = [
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
    "signals",
    "parameters",
    "clusters",
];

/// Text with `_` for each run of other characters than letters and digits, since C++ reserves `__`.
/// A letter beyond ASCII goes by its code point, as in `u3b8`.
pub fn identifier(text: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii() || !c.is_alphanumeric() => c.to_string(),
        _ => format!("u{:x}", u32::from(c)),
    };
    let text: String = text.chars().map(spell).collect();
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// The name of a script's library, which must do as a C name and as a Python module.
pub fn library(stem: &str) -> String {
    match identifier(stem) {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic())
            && python::can_name_a_module(&name) =>
        {
            name
        }
        name => identifier(&format!("stlc_{name}")),
    }
}

/// Whether a library of this name would hide one that programs usually have, or be hidden by it.
pub fn is_standard(library: &str) -> bool {
    const NAMES: &str = "abc assert c code collections complex copy csv ctype errno float io json limits logging m math \
        operator platform queue random re select signal site stat statistics stddef stdio stdlib string struct sys time \
        token trace types wave";
    NAMES.split(' ').any(|name| name == library)
}

impl Export {
    /// The C names of its signals, then of its parameters.
    pub fn members(&self) -> [Vec<(String, String)>; 2] {
        let member = |kind: &str, name: String| {
            (
                format!("{}_{kind}_{}", self.routine.symbol, identifier(&name)),
                name,
            )
        };
        let name = |signal: &Signal| match &signal.word {
            Some(word) => {
                // Words are data and cannot be renamed, so their signs and marks must count.
                let spell = |c: char| {
                    if c.is_alphanumeric() || c == ' ' {
                        c.into()
                    } else {
                        format!("u{:x}", u32::from(c))
                    }
                };
                format!(
                    "{} is {}",
                    signal.name,
                    word.chars().map(spell).collect::<String>()
                )
            }
            None => signal.name.clone(),
        };
        [
            self.signals()
                .map(|signal| member("signal", name(signal)))
                .collect(),
            self.parameters
                .iter()
                .map(|(name, _)| member("parameter", name.clone()))
                .collect(),
        ]
    }
}

pub fn check(library: &str, exports: &[Export]) -> Result<()> {
    let mut taken: HashMap<String, String> = HashMap::from(
        ["abi_version", "fingerprint"]
            .map(|end| (format!("{library}_{end}"), "the library".into())),
    );
    for export in exports {
        let Export { name, span, .. } = export;
        let refusal = |problem: String| {
            Diagnostic::error(*span, problem).hint(format!(
                "export it under another name: `let other = {}`",
                crate::logic::spelled(name)
            ))
        };
        if !name.starts_with(|c: char| c.is_ascii_alphabetic())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Err(refusal(format!(
                "`{name}` is no name in C: it must be an ASCII letter, then letters, digits and `_`"
            )));
        }
        if python::is_taken(name) {
            return Err(refusal(format!(
                "`{name}` means something else in the Python module"
            )));
        }
        let own = OWN_NAMES.map(|end| {
            (
                format!("{}_{end}", export.routine.symbol),
                format!("`{name}`"),
            )
        });
        let members = export
            .members()
            .concat()
            .into_iter()
            .map(|(symbol, member)| (symbol, format!("`{member}` of `{name}`")));
        for (symbol, meaning) in own.into_iter().chain(members) {
            if let Some(other) = taken.insert(symbol.clone(), meaning.clone()) {
                let message =
                    format!("{other} and {meaning} would both have the C name `{symbol}`");
                return Err(Diagnostic::error(*span, message).hint("rename one of them"));
            }
        }
    }
    Ok(())
}
