//! Reads a column as the signals that a script would declare for it.

use std::collections::HashSet;
use std::sync::Arc;

use super::headings::without_unit;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::traces::{Column, ColumnKind, ColumnRef, Dataset, Reading};
use crate::logic::{Interpolation, Signal, Term, spelled};

/// The names that the script defines, and those of the language that a signal would hide.
pub const TAKEN_NAMES: [&str; 4] = ["logs", "behaviours", "inf", "_"];
/// A column with more different words holds remarks, and not states.
const MAX_WORDS: usize = 6;

pub struct Chosen {
    /// What the file calls it.
    pub heading: String,
    pub signal: Arc<Signal>,
    pub column: Arc<Column>,
}

/// The cells of one trace that hold a value.
pub struct Samples {
    pub ticks: Vec<i64>,
    pub values: Vec<f64>,
}

impl Chosen {
    pub fn term(&self) -> Term {
        Term::signal(self.signal.clone(), Span::default())
    }

    pub fn samples(&self, dataset: &Dataset, trace: usize) -> Samples {
        let ticks = self
            .column
            .ticks(trace, dataset.clock(trace))
            .iter()
            .copied();
        let rows = ticks.zip(self.column.values(trace).iter().copied());
        let (ticks, values) = rows.filter(|(_, value)| !value.is_nan()).unzip();
        Samples { ticks, values }
    }
}

pub fn heading(dataset: &Dataset, column: &ColumnRef) -> String {
    match column {
        ColumnRef::Name(name) => name.clone(),
        ColumnRef::Number(number) => {
            let name = dataset.column_names().get(number.wrapping_sub(1));
            let name = name.filter(|name| !name.is_empty()).cloned();
            name.unwrap_or_else(|| format!("column {number}"))
        }
    }
}

/// The signals of one column. The error says why no formula could read it.
pub fn read(
    dataset: &Dataset,
    heading: String,
    reference: &ColumnRef,
    names: &mut HashSet<String>,
) -> Result<Vec<Chosen>> {
    let columns = readings(dataset, reference)?;
    for (_, column) in &columns {
        check_values(dataset, &heading, column)?;
    }

    let interpolation = if dataset.is_continuous(reference)? {
        Interpolation::Linear
    } else {
        Interpolation::Unstated
    };

    let name = fresh_name(&heading, names);
    let signals = columns.into_iter().map(|(word, column)| Chosen {
        heading: heading.clone(),
        signal: Arc::new(Signal {
            name: name.clone(),
            boolean: column.is_bool() && interpolation != Interpolation::Linear,
            column_name: heading.clone(),
            column_number: number_if_needed(dataset, &heading, reference),
            word,
            interpolation,
        }),
        column,
    });
    Ok(signals.collect())
}

/// A column's numbers or truths, or else for each of its few words where it has that word.
fn readings(
    dataset: &Dataset,
    reference: &ColumnRef,
) -> Result<Vec<(Option<String>, Arc<Column>)>> {
    let numbers = dataset.column(reference, ColumnKind::Real);
    let numbers =
        numbers.or_else(|error| dataset.column(reference, ColumnKind::Bool).or(Err(error)));
    // A log may have words for its numbers, and they say more.
    let has_words = dataset
        .outline(reference)
        .is_some_and(|it| it.kind.is_none());
    let words = (has_words || numbers.is_err()).then(|| dataset.words(reference, MAX_WORDS + 1));

    let mut words = match (words.flatten(), numbers) {
        (Some(words), _)
            if words.len() <= MAX_WORDS && !words.concat().contains(char::is_control) =>
        {
            words
        }
        (_, Ok(column)) => return Ok(vec![(None, column)]),
        (Some(_), Err(_)) => return Err(Diagnostic::unplaced("too many words to be states")),
        (None, Err(error)) => return Err(error.into()),
    };
    // Of two words, one says it all. The first is likelier to be the state of rest.
    if words.len() == 2 {
        words.remove(0);
    }

    let mut readings = Vec::new();
    for word in words {
        let column = dataset.column(reference, Reading::Word(word.clone()))?;
        readings.push((Some(word), column));
    }
    Ok(readings)
}

fn check_values(dataset: &Dataset, heading: &str, column: &Column) -> Result<()> {
    let mut traces = 0..dataset.len();
    if let Some(trace) = traces.find(|it| column.values(*it).iter().all(|value| value.is_nan())) {
        let message = format!(
            "`{heading}` has no value in trace `{}`",
            dataset.name(trace)
        );
        return Err(Diagnostic::unplaced(message));
    }

    let (low, high) = column.range();
    if !(high - low).is_finite() {
        return Err(Diagnostic::unplaced(format!(
            "`{heading}` has infinite values"
        )));
    }
    Ok(())
}

/// A script names a column by its number only where it has no name of its own that can be spelled.
fn number_if_needed(dataset: &Dataset, heading: &str, reference: &ColumnRef) -> Option<usize> {
    let headings = dataset.column_names();
    let namesakes = headings.iter().filter(|name| *name == heading).count();
    let is_spelled = !heading.contains(char::is_control);
    match reference {
        ColumnRef::Number(number) => (namesakes != 1 || !is_spelled).then_some(*number),
        ColumnRef::Name(_) if is_spelled => None,
        ColumnRef::Name(_) => Some(1 + headings.iter().position(|name| name == heading)?),
    }
}

/// A plain word that no other name has: `Heater_1` for `Heater 1 (%)`.
fn fresh_name(heading: &str, taken: &mut HashSet<String>) -> String {
    let words = without_unit(heading).split(|it| !unicode_ident::is_xid_continue(it));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("_");
    if !stem.starts_with(unicode_ident::is_xid_start) {
        stem.insert(0, 'x');
    }

    let mut name = stem.clone();
    let mut suffix = 1;
    while spelled(&name) != name || !taken.insert(name.clone()) {
        name = format!("{stem}_{suffix}");
        suffix += 1;
    }
    name
}
