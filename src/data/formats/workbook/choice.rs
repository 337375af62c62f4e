//! Settles which sheet is read. Where more than one could be meant, the script must say.

use calamine::Data;

use super::book::{Book, Sheet, Tab};
use crate::data::cells::number::is_numeral;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::ColumnRef;
use crate::data::table::names;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Traces,
    /// A table may be all words, so no sheet is taken for mere notes.
    Table,
}

pub fn choose(book: &mut Book, wanted: Option<&ColumnRef>, purpose: Purpose) -> Result<Sheet> {
    let tabs = book.tabs();
    let Some(wanted) = wanted else {
        return only_candidate(book, &tabs, purpose);
    };

    let tab = match wanted {
        ColumnRef::Name(name) => tabs.iter().find(|tab| names::same(&tab.name, name)),
        ColumnRef::Number(number) => tabs.get(number.wrapping_sub(1)),
    };
    let Some(tab) = tab else {
        let problem = format!(
            "there is no sheet {}; the sheets are {}",
            quoted(&wanted.to_string()),
            listed(tabs.iter().map(|tab| tab.name.as_str()))
        );
        return Err(DataError::new(&book.name, problem));
    };
    book.sheet(&tab.name)
}

fn only_candidate(book: &mut Book, tabs: &[Tab], purpose: Purpose) -> Result<Sheet> {
    let mut with_data = Candidates::default();
    let mut with_notes = Candidates::default();
    for tab in tabs.iter().filter(|tab| tab.is_visible) {
        let sheet = book.sheet(&tab.name)?;
        if sheet.cells.is_empty() {
            continue;
        }
        if purpose == Purpose::Traces && is_notes(&sheet) {
            with_notes.add(&tab.name, sheet);
        } else {
            with_data.add(&tab.name, sheet);
        }
    }

    let candidates = match with_data.first {
        Some(_) => with_data,
        None => with_notes,
    };
    match (candidates.first, &candidates.names[..]) {
        (Some(sheet), [_]) => Ok(sheet),
        (_, [first, ..]) => {
            let names = listed(candidates.names.iter().copied());
            let problem = format!("this workbook has several sheets that could be meant: {names}");
            Err(DataError::new(&book.name, problem).with_hint(choose_hint(first)))
        }
        _ => Err(match tabs.iter().find(|tab| !tab.is_visible) {
            Some(hidden) => DataError::new(&book.name, "every sheet is empty or hidden")
                .with_hint(choose_hint(&hidden.name)),
            None => DataError::no_rows(&book.name),
        }),
    }
}

#[derive(Default)]
struct Candidates<'a> {
    names: Vec<&'a str>,
    first: Option<Sheet>,
}

impl<'a> Candidates<'a> {
    fn add(&mut self, name: &'a str, sheet: Sheet) {
        self.names.push(name);
        self.first.get_or_insert(sheet);
    }
}

/// Whether a sheet has only a few numbers, with no two in one row, as a cover page has.
fn is_notes(sheet: &Sheet) -> bool {
    const MAX_NUMBERS: usize = 9;

    let numbers = sheet.cells.iter().filter(|cell| match cell.get_value() {
        Data::String(text) => is_numeral(text.trim()),
        _ => true,
    });
    let rows: Vec<u32> = numbers
        .map(|cell| cell.get_position().0)
        .take(MAX_NUMBERS + 1)
        .collect();
    rows.len() <= MAX_NUMBERS && rows.is_sorted_by(|earlier, later| earlier < later)
}

fn choose_hint(name: &str) -> String {
    format!("choose one, as in `sheet: {name:?}`")
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(quoted).collect::<Vec<_>>().join(", ")
}
