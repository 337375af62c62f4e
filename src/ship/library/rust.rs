//! The Rust module: the parts of a template that apply, with each `$name` filled in.

use std::cmp::Reverse;

use super::names;
use crate::engine::export::Status;
use crate::engine::periodic::Monitor;
use crate::engine::stream::Wanted;
use crate::ship::export::Export;

/// A line `//@ name` starts each part but the first.
const TEMPLATE: &str = include_str!("../binding.rs.in");

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct \
    trait true try type typeof unsafe unsized use virtual where while yield";
/// These cannot be raw identifiers, or name the module of what is shared.
const TAKEN: &str = "crate self Self super stlc";

#[derive(Default)]
struct Page {
    parts: Vec<&'static str>,
    values: Vec<(&'static str, String)>,
}

impl Page {
    fn add(&mut self, part: &'static str) {
        self.parts.push(part);
    }

    fn set(&mut self, name: &'static str, value: impl ToString) {
        self.values.push((name, value.to_string()));
    }

    /// It makes one pass, so a `$` in a user's text stays text.
    fn written(mut self) -> String {
        // A name may run into the next word, so the longest that fits is meant.
        self.values.sort_by_key(|(name, _)| Reverse(name.len()));
        let template: String = self.parts.iter().map(|name| part(name)).collect();

        let mut pieces = template.split('$');
        let mut text = String::from(pieces.next().unwrap_or(""));
        for piece in pieces {
            let found = self.values.iter().find(|(name, _)| piece.starts_with(name));
            let (name, value) = found.expect("each name of the template is set");
            text += value;
            text += &piece[name.len()..];
        }
        text
    }
}

fn part(name: &str) -> &'static str {
    let mut parts = TEMPLATE.split("//@ ");
    let found = match name {
        "start" => parts.next(),
        _ => parts.find_map(|part| part.strip_prefix(name)?.strip_prefix('\n')),
    };
    found.expect("the template has this part")
}

pub fn write(library: &str, fingerprint: u32, exports: &[Export]) -> String {
    let mut page = Page::default();
    page.add("start");
    page.set("library", library);
    page.set("fingerprint", fingerprint);
    set_statuses(&mut page);

    match exports.iter().find_map(|export| export.periodic.as_ref()) {
        Some(monitor) => add_report(&mut page, monitor),
        None => page.add("shared"),
    }
    if let Some(sizes) = exports.iter().find_map(|export| export.sizes) {
        page.add("rate");
        page.set("rate", format!("{:?}", sizes.rate));
    }
    page.add("end");

    let modules: String = exports.iter().map(module).collect();
    page.written() + &modules
}

fn set_statuses(page: &mut Page) {
    let mut variants = String::new();
    let mut messages = String::new();
    let mut statuses = String::new();

    for (number, status) in Status::ALL.iter().enumerate().skip(1) {
        let meaning = status.meaning();
        variants += &format!(
            "        /// `{}`: {meaning}.\n        {status:?},\n",
            status.name()
        );
        messages += &format!("                Self::{status:?} => {meaning:?},\n");
        statuses += &format!("            {number} => Err(Error::{status:?}),\n");
    }

    page.set("variants", variants);
    page.set("messages", messages);
    page.set("statuses", statuses);
}

fn add_report(page: &mut Page, monitor: &Monitor) {
    page.add("shared_periodic");
    page.set("period", format!("{:?}", monitor.options.period));

    let field = format!(
        "        /// That of the whole formula, on what is final so far.\n        pub robustness: {},\n",
        real(monitor)
    );
    let has_robustness = monitor.options.wanted == Wanted::Robustness;
    page.set(
        "report_robustness",
        if has_robustness { &field } else { "" },
    );
}

fn real(monitor: &Monitor) -> &'static str {
    match monitor.options.precision.c_type() {
        "float" => "f32",
        _ => "f64",
    }
}

fn module(export: &Export) -> String {
    let mut page = Page::default();
    page.add("export");
    page.set("module", identifier(&export.name));
    page.set("symbol", &export.routine.symbol);
    page.set("formulas", format!("{:?}", export.texts));

    let real = export.periodic.as_ref().map_or("f64", real);
    page.set("real", real);
    set_signals(&mut page, export);
    add_parameters(&mut page, export, real);

    match &export.periodic {
        Some(monitor) => add_periodic(&mut page, monitor),
        None => add_functions(&mut page, export),
    }
    page.add("end");
    page.written()
}

fn set_signals(page: &mut Page, export: &Export) {
    let names = names::signal_identifiers(export);
    let names: Vec<String> = names.iter().map(|name| identifier(name)).collect();

    let mut fields = fields(&names, "T");
    if names.is_empty() {
        fields = "        pub none: [T; 0],\n".into();
    }
    page.set("signal_fields", fields);

    let arrays: Vec<String> = names.iter().map(|name| format!("signals.{name}")).collect();
    match names.is_empty() {
        true => page.set("signal_array", "signals.none"),
        false => page.set("signal_array", format!("[{}]", arrays.join(", "))),
    }
}

fn add_parameters(page: &mut Page, export: &Export, real: &str) {
    let names = names::parameter_identifiers(export);
    let names: Vec<String> = names.iter().map(|name| identifier(name)).collect();
    if names.is_empty() {
        page.set("takes_parameters", "");
        page.set("only_parameters", "");
        page.set("passes_parameters", "core::ptr::null()");
        return;
    }

    page.add("parameters");
    page.set("parameter_fields", fields(&names, real));
    page.set("parameter_count", names.len());
    page.set("takes_parameters", "parameters: &Parameters, ");
    page.set("only_parameters", "parameters: &Parameters");
    page.set(
        "passes_parameters",
        "core::ptr::from_ref(parameters).cast()",
    );
}

fn add_functions(page: &mut Page, export: &Export) {
    let routine = &export.routine;
    page.add("traces");
    if let Some(sizes) = export.sizes {
        page.add("workspace_bytes");
        page.set("fixed_bytes", sizes.workspace);
        page.set("per_pair", sizes.workspace_per_pair);
    }

    if routine.classifies {
        page.add("classify");
        page.set("clusters", export.texts.len());
        return;
    }
    page.add("monitor");
    if routine.search.is_some() && !export.parameters.is_empty() {
        page.add("project");
    }

    if let Some(bytes) = export.state_bytes() {
        page.add("state_bytes");
        page.set("state_bytes", bytes);
    }
    if let Some(bytes) = export.sizes.and_then(|sizes| sizes.early) {
        page.add("early_bytes");
        page.set("early_bytes", bytes);
    }
    if routine.stream.is_some() {
        page.add("stream");
    }
}

fn add_periodic(page: &mut Page, monitor: &Monitor) {
    page.add("periodic");
    page.set("delay", monitor.delay_in_periods());
    page.set("words", monitor.state_bytes / 4);

    if monitor.options.wanted == Wanted::Robustness {
        page.add("periodic_robustness");
        page.set(
            "declares_robustness",
            format!(", robustness: &mut {}", real(monitor)),
        );
        page.set("drops_robustness", ", &mut 0.0");
    } else {
        page.set("declares_robustness", "");
        page.set("drops_robustness", "");
    }
    page.add("periodic_end");
}

fn fields(names: &[String], kind: &str) -> String {
    let lines = names.iter();
    lines
        .map(|name| format!("        pub {name}: {kind},\n"))
        .collect()
}

/// A name of letters, digits and `_`, as Rust can spell it.
fn identifier(name: &str) -> String {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        format!("r#{name}")
    } else if TAKEN.split(' ').any(|taken| taken == name) {
        format!("_{name}")
    } else if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        format!("_{name}_")
    } else {
        name.into()
    }
}
