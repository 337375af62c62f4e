//! The header of monitors with a fixed period.

use super::{header, names};
use crate::base::decimal::shortest;
use crate::engine::periodic::{Monitor, Options};
use crate::engine::stream::Wanted;
use crate::logic::Quantifier;
use crate::ship::export::Export;

pub fn header(library: &str, exports: &[Export], options: Options) -> String {
    let mut declarations = vec![shared(library, options)];
    for export in exports {
        let monitor = export.periodic.iter();
        declarations.extend(monitor.map(|monitor| of_export(library, export, monitor)));
    }

    let preface = format!(include_str!("../periodic.h.in"), library = library);
    let usual = header::around(library, &declarations);
    let (_, rest) = usual.split_once("*/\n").expect("it opens with a comment");
    preface + rest
}

fn shared(library: &str, options: Options) -> String {
    let period = shortest(options.period);
    let real = options.precision.c_type();
    let robustness = match options.wanted {
        Wanted::Robustness => {
            format!("    {real} robustness; /* of the whole formula, on what is final so far */\n")
        }
        Wanted::Verdict => String::new(),
    };

    format!(
        "#include <stdint.h>\n\n\
         /* The time from one sample to the next. */\n\
         #define {library}_period ((double){period})\n\n\
         /* What is known after a call. */\n\
         typedef struct {library}_report {{\n    \
             int32_t holds;   /* the whole formula, so far */\n    \
             int32_t decided; /* 1 once `holds` can no longer change */\n    \
             int32_t alarm;   /* 1 if this call found the subject to fail, or under an outer F to hold */\n    \
             int32_t ago;     /* where: the earliest such sample, in steps before the latest */\n\
         {robustness}}} {library}_report;\n"
    )
}

fn of_export(library: &str, export: &Export, monitor: &Monitor) -> String {
    let symbol = &export.routine.symbol;
    let real = monitor.options.precision.c_type();
    let subject = match monitor.quantifier {
        Some(Quantifier::ForAll) => "what the outer G applies to",
        Some(Quantifier::Exists) => "what the outer F applies to",
        None => "the formula at every time",
    };
    let robustness = match monitor.options.wanted {
        Wanted::Robustness => format!(", {real} *robustness"),
        Wanted::Verdict => String::new(),
    };

    format!(
        "{}{}\n/* The subject is {subject}. */\n\
         #define {symbol}_delay {}\n\
         typedef union {symbol}_state {{\n    int32_t words[{}];\n    {real} alignment;\n}} {symbol}_state;\n\n\
         int {symbol}_init({symbol}_state *state, const {real} *parameters);\n\
         int {symbol}_step({symbol}_state *state, const {real} *signals, {library}_report *report);\n\
         int {symbol}_finish({symbol}_state *state, {library}_report *report);\n\
         int {symbol}_verdict(const {symbol}_state *state, int ago{robustness});\n",
        header::description(export),
        names::enumerations(export),
        monitor.delay_in_periods(),
        monitor.state_bytes / 4,
    )
}
