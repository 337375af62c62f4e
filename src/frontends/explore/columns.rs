//! Reads a column as the signals that a script would declare for it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::headings::without_unit;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::traces::{Column, ColumnKind, ColumnRef, Dataset, Reading};
use crate::logic::{Interpolation, Signal, Term, spelled};

/// The names that the script defines, and those of the language that a signal would hide.
const TAKEN_NAMES: [&str; 4] = ["logs", "behaviours", "inf", "_"];
/// A column with more different words holds remarks, and not states.
const MAX_WORDS: usize = 6;

pub struct Chosen {
    /// What the file calls it.
    pub heading: String,
    pub signal: Arc<Signal>,
    /// In the dataset that it was chosen from, or else in the sample of that.
    pub column: Arc<Column>,
    reference: ColumnRef,
    reading: Reading,
}

/// All the traces, and what their columns are looked up in.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub whole: &'a Dataset,
    /// The same, unless that is on disk.
    pub sample: &'a Dataset,
}

/// The cells of one trace that hold a value.
#[derive(Default)]
pub struct Samples {
    pub ticks: Vec<i64>,
    pub values: Vec<f64>,
}

impl Chosen {
    pub fn term(&self) -> Term {
        Term::signal(self.signal.clone(), Span::default())
    }

    pub fn samples(&self, dataset: &Dataset, trace: usize) -> Samples {
        Samples::of(&self.column, dataset, trace)
    }

    /// Whether its samples pass a test in every trace. That is given a part of the data in memory, and
    /// the trace's number in it.
    pub fn all_traces(
        &self,
        whole: &Dataset,
        mut test: impl FnMut(Samples, &Dataset, usize) -> bool,
    ) -> Result<bool> {
        Ok(whole.all_parts(|part| {
            let column = part.column(&self.reference, self.reading.clone())?;
            Ok((0..part.len()).all(|trace| test(Samples::of(&column, part, trace), part, trace)))
        })?)
    }

    fn check_values(&self, whole: &Dataset) -> Result<()> {
        let heading = &self.heading;
        let mut last_seen = String::new();
        if self.column.has_gaps()
            && !self.all_traces(whole, |samples, part, trace| {
                part.name(trace).clone_into(&mut last_seen);
                !samples.values.is_empty()
            })?
        {
            let message = format!("`{heading}` has no value in trace `{last_seen}`");
            return Err(Diagnostic::unplaced(message));
        }

        let (low, high) = self.column.range();
        if !(high - low).is_finite() {
            let message = format!("`{heading}` has infinite values");
            return Err(Diagnostic::unplaced(message));
        }
        Ok(())
    }
}

impl Samples {
    fn of(column: &Column, dataset: &Dataset, trace: usize) -> Self {
        let ticks = column.ticks(trace, dataset.clock(trace)).iter().copied();
        let rows = ticks.zip(column.values(trace).iter().copied());
        let (ticks, values) = rows.filter(|(_, value)| !value.is_nan()).unzip();
        Self { ticks, values }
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
    data: Data,
    heading: String,
    reference: &ColumnRef,
    names: &mut Names,
) -> Result<Vec<Chosen>> {
    let dataset = data.sample;
    let columns = readings(dataset, reference)?;
    let interpolation = if dataset.is_continuous(reference)? {
        Interpolation::Linear
    } else {
        Interpolation::Unstated
    };

    let name = names.fresh(&heading);
    let mut signals = Vec::new();
    for (reading, column) in columns {
        let chosen = Chosen {
            heading: heading.clone(),
            signal: Arc::new(Signal {
                name: name.clone(),
                boolean: column.is_bool() && interpolation != Interpolation::Linear,
                column_name: heading.clone(),
                column_number: names.number_if_needed(&heading, reference),
                word: match &reading {
                    Reading::Word(word) => Some(word.clone()),
                    Reading::As(_) => None,
                },
                interpolation,
            }),
            column,
            reference: reference.clone(),
            reading,
        };
        chosen.check_values(data.whole)?;
        signals.push(chosen);
    }

    names.taken.insert(name);
    Ok(signals)
}

/// A column's numbers or truths, or else for each of its few words where it has that word.
fn readings(dataset: &Dataset, reference: &ColumnRef) -> Result<Vec<(Reading, Arc<Column>)>> {
    let [real, boolean] = [ColumnKind::Real, ColumnKind::Bool].map(Reading::As);
    let numbers = match dataset.column(reference, real.clone()) {
        Ok(column) => Ok((real, column)),
        Err(error) => match dataset.column(reference, boolean.clone()) {
            Ok(column) => Ok((boolean, column)),
            Err(_) => Err(error),
        },
    };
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
        (_, Ok(numbers)) => return Ok(vec![numbers]),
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
        readings.push((Reading::Word(word), column));
    }
    Ok(readings)
}

/// What the file calls its columns, and what the script has called them so far.
pub struct Names<'a> {
    /// The numbers of the columns that have each heading.
    numbers: HashMap<&'a str, Vec<usize>>,
    taken: HashSet<String>,
    /// For each stem, the last suffix that was tried.
    suffixes: HashMap<String, usize>,
}

impl<'a> Names<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        let mut numbers: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, heading) in (1..).zip(dataset.column_names()) {
            numbers.entry(heading).or_default().push(number);
        }
        Self {
            numbers,
            taken: TAKEN_NAMES.map(String::from).into(),
            suffixes: HashMap::new(),
        }
    }

    /// A script names a column by its number only where it has no name of its own that can be spelled.
    fn number_if_needed(&self, heading: &str, reference: &ColumnRef) -> Option<usize> {
        let namesakes = self.numbers.get(heading).map_or(&[][..], Vec::as_slice);
        let is_spelled = !heading.contains(char::is_control);
        match reference {
            ColumnRef::Number(number) => (namesakes.len() != 1 || !is_spelled).then_some(*number),
            ColumnRef::Name(_) if is_spelled => None,
            ColumnRef::Name(_) => namesakes.first().copied(),
        }
    }

    /// A plain word that no other name has: `Heater_1` for `Heater 1 (%)`.
    fn fresh(&mut self, heading: &str) -> String {
        let words = without_unit(heading).split(|it| !unicode_ident::is_xid_continue(it));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let mut stem = words.join("_");
        if !stem.starts_with(unicode_ident::is_xid_start) {
            stem.insert(0, 'x');
        }

        let suffix = self.suffixes.entry(stem.clone()).or_default();
        let mut name = match suffix {
            0 => stem.clone(),
            _ => format!("{stem}_{suffix}"),
        };
        while spelled(&name) != name || self.taken.contains(&name) {
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }
}
