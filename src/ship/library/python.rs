//! The Python module: a fixed binding, then one object for each export.

use super::manifest::reason;
use crate::base::diagnostic::Sources;
use crate::engine::export::Status;
use crate::logic::Signal;
use crate::ship::export::Export;

const BINDING: &str = include_str!("../binding.py");
const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// Whether an export's name means something else in the module.
pub fn is_taken(name: &str) -> bool {
    // The binding keeps all its other names behind an underscore, which no export can start with.
    let is_class = ["(", ":"]
        .iter()
        .any(|mark| BINDING.contains(&format!("\nclass {name}{mark}")));
    is_class || is_keyword(name) || name == "annotations"
}

/// A module must not hide one that it imports.
pub fn can_name_a_module(name: &str) -> bool {
    !is_keyword(name) && !BINDING.contains(&format!("\nimport {name} as")) && name != "numpy"
}

pub fn write(library: &str, fingerprint: u32, exports: &[Export], sources: &Sources) -> String {
    let mut text = format!("{BINDING}\n\n_STATUSES += [\n");
    for status in Status::ALL {
        text += &format!(
            "    ({}, {}),\n",
            quoted(status.name()),
            quoted(status.meaning())
        );
    }
    text += "]\n";

    let names = exports.iter().map(|export| &export.name);
    text += &format!("_LIBRARY = _load({}, {fingerprint})\n", quoted(library));
    text += &format!("__all__ = {}\n", tuple(names));

    for export in exports {
        text += &object(export, sources);
    }
    text
}

/// The name is only annotated, for type checkers. The object puts itself where `__getattr__` looks.
fn object(export: &Export, sources: &Sources) -> String {
    let routine = &export.routine;
    let inputs: Vec<String> = export.signals().map(input).collect();
    let parameters = export.parameters.iter().map(|free| &free.name);
    let is_sparse = routine.cells.max_gap().map_or("False", |_| "True");
    let time_unit = export.timescale.map(|it| format!("{:?}", it.seconds()));
    let time_unit = time_unit.unwrap_or("None".into());

    let arguments = [
        "_LIBRARY".into(),
        quoted(&export.name),
        quoted(&routine.symbol),
        format!("inputs=[{}]", inputs.join(", ")),
        format!("parameters={}", tuple(parameters)),
        format!("formulas={}", tuple(&export.texts)),
        format!("classes={}", tuple(&export.classes)),
        format!("is_sparse={is_sparse}"),
        format!("time_unit={time_unit}"),
        format!("lacking={}", lacking(export, sources)),
    ];

    let class = if routine.classifies {
        "Classifier"
    } else {
        "Formula"
    };
    let arguments = arguments.join(",\n    ");
    format!(
        "\n{}: {class}\n{class}(\n    {arguments},\n)\n",
        export.name
    )
}

/// A dictionary from each function that an export lacks to the reason.
fn lacking(export: &Export, sources: &Sources) -> String {
    let mut entries = Vec::new();

    if let Some(cause) = &export.unprojected {
        let why = format!("it has no projection: {}", reason(cause, sources));
        entries.push(entry("project", &why));
    } else if export.parameters.is_empty() {
        entries.push(entry("project", "it has no parameters to project"));
    }
    if let Some(cause) = &export.unstreamed {
        entries.push(entry("init", &reason(cause, sources)));
    }

    format!("{{{}}}", entries.join(", "))
}

fn entry(key: &str, value: &str) -> String {
    format!("{}: {}", quoted(key), quoted(value))
}

fn input(signal: &Signal) -> String {
    let word = signal.word.as_deref().map_or("None".into(), quoted);
    format!("({}, {word})", quoted(&signal.name))
}

fn tuple<'t>(texts: impl IntoIterator<Item = &'t String>) -> String {
    // Each has a comma after it, since one alone needs that.
    let items: Vec<String> = texts.into_iter().map(|text| quoted(text) + ",").collect();
    format!("({})", items.join(" "))
}

/// A literal in ASCII.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.into(),
        _ => format!("\\U{:08x}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
