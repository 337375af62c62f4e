//! The rows at the top of a file, with each cell classed as a value or a word.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::records::{Records, SPACES, comment};
use super::unit_words::is_unit;
use crate::data::cells::markers::{is_placeholder, truth};
use crate::data::cells::number::is_numeral;
use crate::data::cells::quantity::Quantity;
use crate::data::table::names;
use crate::data::table::time_names::{is_plain_name, is_time_name};
use crate::data::time::parse::looks_like_date;
use crate::data::time::spellings::is_spelled_date;

/// What the caller expects of the header.
#[derive(Default)]
pub struct Wanted<'a> {
    /// A row that holds one of these is the header.
    pub names: Vec<&'a str>,
    pub has_time: bool,
    /// Whether the time has to be found by its name, which then marks the header too.
    pub seeks_time: bool,
}

impl Wanted<'_> {
    pub fn is_in(&self, row: &Row) -> bool {
        let has_name = row
            .cells
            .iter()
            .any(|cell| self.names.iter().any(|name| names::same(&cell.text, name)));
        has_name || (self.seeks_time && row.names_a_time())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Empty,
    /// A number, a time or a truth value.
    Value,
    /// `NaN` and the like.
    Missing,
    Word,
}

pub struct Cell<'a> {
    pub text: Cow<'a, str>,
    pub kind: Kind,
}

impl<'a> Cell<'a> {
    fn new(clean: Cow<'a, str>) -> Self {
        let text = &*clean;
        let kind = match text {
            "" => Kind::Empty,
            _ if is_numeral(text) || looks_like_date(text) || truth(text).is_some() => Kind::Value,
            _ if is_placeholder(text) => Kind::Missing,
            // This is by far the slowest test, so it comes last.
            _ if is_spelled_date(text) => Kind::Value,
            _ => Kind::Word,
        };
        Self { text: clean, kind }
    }

    fn may_be_unit(&self) -> bool {
        // `1` and `-` are also the unit of a plain number.
        let is_data = match self.kind {
            Kind::Value => self.text != "1",
            Kind::Missing => self.text != "-",
            Kind::Empty | Kind::Word => false,
        };
        !is_data && Quantity::of(&self.text).is_none()
    }
}

/// It has at least one cell that is not empty.
pub struct Row<'a> {
    pub span: Range<usize>,
    pub cells: Vec<Cell<'a>>,
    pub is_comment: bool,
}

impl<'a> Row<'a> {
    /// The rows that are not blank.
    pub fn read_all(text: &'a str, within: Range<usize>, separator: u8) -> Vec<Self> {
        let mut rows = Vec::new();
        Records::new(text.as_bytes(), within, separator).each_clean(|span, texts| {
            let cells: Vec<Cell> = texts.map(Cell::new).collect();
            if cells.iter().any(|cell| cell.kind != Kind::Empty) {
                rows.push(Self {
                    span,
                    is_comment: is_comment(&cells, separator),
                    cells,
                });
            }
        });
        rows
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.cells.iter().filter(|cell| cell.kind == kind).count()
    }

    pub fn filled(&self) -> usize {
        self.cells.len() - self.count(Kind::Empty)
    }

    pub fn units(&self) -> usize {
        self.cells.iter().filter(|cell| is_unit(&cell.text)).count()
    }

    pub fn has_values(&self) -> bool {
        !self.is_comment && self.count(Kind::Value) > 0
    }

    /// Whether it leaves one of `width` columns empty. The first may be that of pandas' row numbers.
    pub fn is_partial(&self, width: usize) -> bool {
        self.cells
            .iter()
            .take(width)
            .skip(1)
            .any(|cell| cell.kind == Kind::Empty)
    }

    /// Whether a row that seems to name a time gives only its unit or type.
    pub fn describes_columns(&self) -> bool {
        self.units() > 0 && !self.cells.iter().any(|cell| is_plain_name(&cell.text))
    }

    pub fn may_be_units(&self) -> bool {
        self.cells[0].kind != Kind::Value && self.cells.iter().all(Cell::may_be_unit)
    }

    pub fn is_mostly_units(&self) -> bool {
        self.may_be_units() && self.units() * 2 > self.filled()
    }

    /// Whether it has a word for each of `width` columns, and they are not units.
    pub fn is_full_header(&self, width: usize) -> bool {
        self.count(Kind::Word) >= width && !self.has_values() && self.units() == 0
    }

    /// Whether the row could name `width` columns.
    pub fn may_be_names(&self, width: usize) -> bool {
        // A title fills only its first cell.
        if width > 1 && self.filled() == 1 && self.cells[0].kind != Kind::Empty {
            return false;
        }

        let is_mostly_words = self.count(Kind::Word) * 2 > self.filled();
        // An oscilloscope heads its channels `x-axis,1,2`.
        let has_numbered_channels =
            self.cells[0].kind == Kind::Word && (self.counts_up() || self.names_a_time());
        is_mostly_words || has_numbered_channels
    }

    fn names_a_time(&self) -> bool {
        self.cells
            .iter()
            .any(|cell| cell.kind == Kind::Word && is_time_name(&cell.text))
    }

    /// Whether its values are two or more whole numbers, each one above the last.
    fn counts_up(&self) -> bool {
        let values = self.cells.iter().filter(|cell| cell.kind == Kind::Value);
        let numbers: Vec<Option<u32>> = values.map(|cell| cell.text.parse().ok()).collect();
        numbers.len() > 1
            && numbers
                .windows(2)
                .all(|pair| pair[0].is_some_and(|number| number.checked_add(1) == pair[1]))
    }
}

fn is_comment(cells: &[Cell], separator: u8) -> bool {
    let Some(rest) = comment(&cells[0].text) else {
        return false;
    };
    // `#7,0.5,1` may be a row of the run named `#7`.
    let is_data = separator != SPACES
        && !rest.is_empty()
        && !rest.starts_with(' ')
        && cells[1..].iter().any(|cell| cell.kind == Kind::Value);
    !is_data
}

/// The number that occurs most often, or the largest of those that tie.
pub fn mode(numbers: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    for number in numbers {
        *counts.entry(number).or_insert(0) += 1;
    }
    let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
    commonest.map_or(0, |(number, _)| number)
}
