//! Puts the functions of a module into one file.

use std::collections::{BTreeSet, HashMap};

use super::dialect::Dialect;
use super::expression::field_symbol;
use super::prototype::Prototype;
use super::syntax::comment;
use super::{body, helpers};
use crate::base::context::Context;
use crate::ir::error::CompileError;
use crate::ir::function::{Function, FunctionId, Linkage};
use crate::ir::module::Module;

/// The code of a module that has been written for each of `Machine::C`. It goes after an `#include`
/// of the header, which declares each exported function.
pub fn source(
    context: &Context,
    modules: &[Module; 2],
    dialect: Dialect,
    header: &str,
) -> Result<String, CompileError> {
    let mut file = File {
        dialect,
        header,
        prototypes: Vec::new(),
        names: HashMap::new(),
        counts: HashMap::new(),
    };
    let [narrow, wide] = modules.each_ref().map(Module::functions);
    let is_called = called(wide);

    // Only the code is searched for the helpers that it needs, since a comment may say anything.
    let mut code = String::new();
    let mut text = String::new();
    for index in 0..wide.len() {
        context.checkpoint()?;
        for heading in modules[1].headings(FunctionId(index)) {
            text += &format!("\n{}", comment(heading));
        }
        if text.ends_with("*/") {
            text += "\n";
        }

        if !is_called[index] {
            file.prototypes.push(Prototype::local(&wide[index]));
        } else if let Some(definition) = file.define([&narrow[index], &wide[index]])? {
            text += &format!("\n{definition}");
            code += &definition;
        }
    }
    Ok(helpers::needed_by(&code, dialect) + &offsets(wide) + &text)
}

/// The constants for the fields of each record.
fn offsets(functions: &[Function]) -> String {
    let records = functions.iter().flat_map(|it| it.labels.records.values());

    let mut text = String::new();
    for record in records.collect::<BTreeSet<_>>() {
        let name = record.name.to_lowercase();
        text += &format!("\n/* The offsets in a {name}. */\nenum {{\n");
        for field in record.fields {
            text += &format!("    {} = {},\n", field_symbol(record, field), field.offset);
        }
        text += "};\n";
    }
    text
}

/// Whether each function is exported, or is called by one that is.
fn called(functions: &[Function]) -> Vec<bool> {
    let mut is_called = vec![false; functions.len()];
    for (index, function) in functions.iter().enumerate().rev() {
        is_called[index] |= function.linkage == Linkage::Exported;
        if is_called[index] {
            for callee in function.body.callees() {
                is_called[callee.0] = true;
            }
        }
    }
    is_called
}

struct File<'h> {
    dialect: Dialect,
    header: &'h str,
    /// One for each function so far.
    prototypes: Vec<Prototype>,
    /// The name of each local function, by its parameters and its body.
    names: HashMap<String, String>,
    /// How many names have each stem.
    counts: HashMap<String, usize>,
}

impl File<'_> {
    /// Gives `None` if the file has the same function already.
    fn define(&mut self, forms: [&Function; 2]) -> Result<Option<String>, CompileError> {
        let function = forms[1];
        let is_exported = function.linkage == Linkage::Exported;
        let mut prototype = if is_exported {
            Prototype::in_header(self.header, &function.name).ok_or_else(|| {
                CompileError::refused(format!("the header lacks `{}`", function.name))
            })?
        } else {
            Prototype::local(function)
        };

        let bodies =
            forms.map(|form| body::write(self.dialect, form, &prototype, &self.prototypes));
        let body = merged(bodies);

        let mut is_new = true;
        if !is_exported {
            let stem = &prototype.name;
            let key = prototype.text() + &body;
            is_new = !self.names.contains_key(&key);

            // The number also keeps it apart from the names of C and of the header.
            let name = self.names.entry(key).or_insert_with(|| {
                let count = self.counts.entry(stem.clone()).or_default();
                *count += 1;
                format!("{stem}_{count}")
            });
            prototype.name = name.clone();
        }

        let definition = is_new.then(|| format!("{} {{\n{body}}}\n", prototype.text()));
        self.prototypes.push(prototype);
        Ok(definition)
    }
}

/// One body for both widths of a pointer. They differ in a few constants at most.
fn merged([narrow, wide]: [Vec<String>; 2]) -> String {
    if narrow.len() != wide.len() {
        return by_width(&narrow, &wide);
    }

    let mut text = String::new();
    let mut start = 0;
    let are_same: Vec<bool> = narrow.iter().zip(&wide).map(|(a, b)| a == b).collect();
    for run in are_same.chunk_by(bool::eq) {
        let lines = start..start + run.len();
        start = lines.end;
        text += &by_width(&narrow[lines.clone()], &wide[lines]);
    }
    text
}

fn by_width(narrow: &[String], wide: &[String]) -> String {
    let [narrow, wide] = [narrow, wide].map(|lines| lines.join("\n"));
    if narrow == wide {
        wide + "\n"
    } else {
        format!("#if POINTER_BYTES == 8\n{wide}\n#else\n{narrow}\n#endif\n")
    }
}
