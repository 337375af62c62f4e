//! LTspice's export of a stepped simulation. Under the one header, each run starts with a line such
//! as `Step Information: R=1K  (Run: 1/2)`, or `(Step: 1/2)` in later versions.

use std::collections::HashSet;

use super::lines::{head_contains, lines};
use super::plain::{PlainText, Run};
use crate::logic::TimeUnit;

const MARK: &str = "Step Information:";

pub fn rewrite(plain: &mut PlainText) {
    if !head_contains(&plain.file.text, MARK) {
        return;
    }

    let mut text = String::with_capacity(plain.file.text.len());
    let mut runs = Vec::new();
    for line in lines(plain.file.text.to_str()) {
        match line.text.trim_start_matches([' ', '"']).strip_prefix(MARK) {
            Some(rest) => runs.push(Run {
                start: text.len(),
                name: parameters(rest),
            }),
            None => text.push_str(line.text),
        }
        // A mark leaves a blank line, so that the rows keep their numbers.
        text.push('\n');
    }

    // A Monte Carlo sweep can repeat its parameters, or have none.
    let mut seen = HashSet::new();
    let are_distinct = runs
        .iter()
        .all(|run| !run.name.is_empty() && seen.insert(&run.name));
    if !are_distinct {
        for (number, run) in (1..).zip(&mut runs) {
            run.name = format!("{number} {}", run.name).trim_end().into();
        }
    }

    // A sweep of frequencies or voltages has another first column.
    plain.time_unit = text.starts_with("time").then_some(TimeUnit::Second);
    plain.file.text = text.into();
    plain.runs = runs;
}

fn parameters(rest: &str) -> String {
    let end = rest
        .rfind("(Run:")
        .or(rest.rfind("(Step:"))
        .unwrap_or(rest.len());
    rest[..end].trim_matches([' ', '\t', '"', ',', ';']).into()
}
