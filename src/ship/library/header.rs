//! The C header.

use super::names::{self, Member};
use crate::base::decimal::shortest;
use crate::engine::export::{ABI_VERSION, Status};
use crate::logic::{Interpolation, Quantifier};
use crate::ship::export::Export;

/// The arguments that the functions on whole traces share.
const TRACE: &str = "const double *times, const double *const *signals, size_t samples";
const WORKSPACE: &str = "void *workspace, size_t workspace_size";

const MAX_COMMENT_LENGTH: usize = 400;

pub fn write(library: &str, exports: &[Export]) -> String {
    let mut statuses = String::new();
    let mut messages = String::new();
    for (number, status) in Status::ALL.iter().enumerate() {
        let name = status.name();
        let meaning = status.meaning();
        // C++98 allows no comma after the last.
        let comma = if number + 1 < Status::ALL.len() {
            ","
        } else {
            ""
        };

        statuses += &format!("    {name} = {number}{comma} /* {meaning} */\n");
        messages += &format!("    case {name}: return \"{meaning}\";\n");
    }

    let exports: Vec<String> = exports.iter().map(declarations).collect();
    format!(
        include_str!("../header.h.in"),
        library = library,
        version = ABI_VERSION,
        statuses = statuses,
        messages = messages,
        exports = exports.join("\n")
    )
}

fn declarations(export: &Export) -> String {
    let routine = &export.routine;
    let symbol = &routine.symbol;

    let mut text = description(export);
    text += &positions(&names::signals(export), &routine.name("signals"));
    // A formula takes NULL for its parameters, so it needs no positions.
    if !export.parameters.is_empty() {
        text += &positions(&names::parameters(export), &routine.name("parameters"));
    }
    text += &format!("\nsize_t {symbol}_workspace_size(size_t samples);\n");

    if routine.classifies {
        return text + &classifier(symbol, export.texts.len());
    }

    text += &monitor(symbol);
    if routine.search.is_some() {
        text += &projection(export);
    }
    if routine.stream.is_some() {
        text += &stream(symbol, export.quantifier());
    }
    text
}

/// Comments that give each formula, and say what a sample may be.
fn description(export: &Export) -> String {
    let mut text = String::new();
    for (index, formula) in export.texts.iter().enumerate() {
        let label = match export.classes.get(index) {
            Some(class) => format!("{} {index} ({class})", export.name),
            None if export.routine.classifies => format!("{} {index}", export.name),
            None => export.name.clone(),
        };
        text += &comment(&format!("{label}: {formula}"));
        text += "\n";
    }

    if let Some(timescale) = export.timescale {
        text += &format!("/* Times count in {timescale}. */\n");
    }
    let linear = export
        .signals()
        .filter(|it| it.interpolation == Interpolation::Linear);
    for signal in linear {
        text += &comment(&format!(
            "The samples of {} are joined by lines.",
            signal.name
        ));
        text += "\n";
    }
    if let Some(max_gap) = export.routine.cells.max_gap() {
        let max_gap = shortest(max_gap);
        text += &format!("/* NaN is an empty cell, and max_gap is {max_gap}. */\n");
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

fn classifier(symbol: &str, clusters: usize) -> String {
    format!(
        "\nenum {{ {symbol}_clusters = {clusters} }};\n\
         /* `holds` and `robustness` each get a value for every cluster. */\n\
         int {symbol}_classify({TRACE},\n    {WORKSPACE}, int *holds, double *robustness);\n"
    )
}

fn monitor(symbol: &str) -> String {
    format!(
        "int {symbol}_monitor({TRACE},\n    const double *parameters, {WORKSPACE}, int *holds, double *robustness);\n\
         /* A verdict is pending if the trace shows neither it nor its opposite. */\n\
         int {symbol}_pending({TRACE},\n    const double *parameters, {WORKSPACE}, int *holds, int *pending);\n"
    )
}

fn projection(export: &Export) -> String {
    let symbol = &export.routine.symbol;
    let axes = export.spaces.iter().flat_map(|space| &space.axes);
    let grids: Vec<String> = axes
        .map(|axis| format!("{} in {}", axis.name, axis.grid))
        .collect();
    let grids = comment(&format!("Projects onto {}.", grids.join(", ")));

    format!(
        "\n{grids}\nint {symbol}_project({TRACE},\n    {WORKSPACE}, int *fit, double *parameters);\n\
         /* For each parameter of a projection, whether it is at an end of its range. */\n\
         int {symbol}_at_end(const double *parameters, int *at_end);\n"
    )
}

fn stream(symbol: &str, outer: Option<Quantifier>) -> String {
    let subject = match outer {
        Some(Quantifier::ForAll) => "what the outer G applies to",
        Some(Quantifier::Exists) => "what the outer F applies to",
        None => "the formula at every time",
    };

    format!(
        "\n/* The stream's verdicts are about {subject}. */\n\
         size_t {symbol}_state_size(const double *parameters, double rate, double tick);\n\
         int {symbol}_init(void *state, size_t state_size, const double *parameters, double rate, double tick);\n\
         int {symbol}_push(void *state, double time, const double *signals, stlc_update *update);\n\
         int {symbol}_finish(void *state, stlc_update *update);\n"
    )
}

/// Text that can neither end a comment, nor start one, nor upset a compiler inside one.
fn comment(text: &str) -> String {
    let mut characters = text.chars();
    let mut safe = String::new();

    for character in characters.by_ref().take(MAX_COMMENT_LENGTH) {
        // `??` starts a trigraph.
        let pair = (safe.chars().next_back(), character);
        if matches!(pair, (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')) {
            safe.push(' ');
        }

        // Control characters and marks of direction could break the line or draw a warning.
        if matches!(character, ' '..='~') || character.is_alphanumeric() {
            safe.push(character);
        } else {
            safe.extend(character.escape_unicode());
        }
    }

    let ellipsis = if characters.next().is_some() {
        " ..."
    } else {
        ""
    };
    format!("/* {safe}{ellipsis} */")
}
