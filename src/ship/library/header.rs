//! The C header.

use super::names;
use crate::base::decimal::shortest;
use crate::engine::export::{ABI_VERSION, Status};
use crate::ir::c::comment;
use crate::logic::{Interpolation, Quantifier};
use crate::ship::export::Export;
use crate::ship::sizes::Sizes;

/// The arguments that the functions on whole traces share.
const TRACE: &str = "const double *times, const double *const *signals, size_t samples";
const WORKSPACE: &str = "void *workspace, size_t workspace_size";

pub fn write(library: &str, exports: &[Export]) -> String {
    let mut parts = Vec::new();
    if let Some(sizes) = exports.iter().find_map(|export| export.sizes) {
        let rate = shortest(sizes.rate);
        parts.push(format!(
            "/* The rate that each `_state_bytes` is for, with a tick of 0. */\n\
             #define {library}_rate ((double){rate})\n"
        ));
    }

    parts.extend(exports.iter().map(declarations));
    around(library, &parts)
}

/// The header that has some declarations.
pub fn around(library: &str, declarations: &[String]) -> String {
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

    format!(
        include_str!("../header.h.in"),
        library = library,
        version = ABI_VERSION,
        statuses = statuses,
        messages = messages,
        exports = declarations.join("\n")
    )
}

fn declarations(export: &Export) -> String {
    let routine = &export.routine;
    let symbol = &routine.symbol;

    let mut text = description(export);
    text += &names::enumerations(export);
    if let Some(sizes) = export.sizes {
        text += &constants(symbol, sizes);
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
pub fn description(export: &Export) -> String {
    let mut text = String::new();
    for formula in export.labelled_formulas() {
        text += &comment(&formula);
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

/// What the functions that give sizes would, for memory that is declared and not allocated.
fn constants(symbol: &str, sizes: Sizes) -> String {
    let mut text = format!(
        "\n#define {symbol}_workspace_bytes(samples) ({} + (size_t)(samples) / 2 * {})\n",
        sizes.workspace, sizes.workspace_per_pair
    );
    if let Some(bytes) = sizes.state {
        text += &format!("#define {symbol}_state_bytes {bytes}\n");
    }
    if let Some(bytes) = sizes.early {
        text += &format!("#define {symbol}_early_bytes {bytes}\n");
    }
    text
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
         int {symbol}_finish(void *state, stlc_update *update);\n\
         /* For early verdicts, give init a state of this size, and ask after every push and finish. */\n\
         size_t {symbol}_early_size(const double *parameters, double rate, double tick);\n\
         int {symbol}_early(void *state, stlc_early *early);\n"
    )
}
