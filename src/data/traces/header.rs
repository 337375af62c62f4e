//! Tells a file's header from the titles, settings and units around it.
//!
//! The data shows which columns hold values. The first row that agrees is surely data, and the
//! header is sought above it. Below the header only units are skipped, so that a bad first row is
//! reported like any other.

use std::collections::BTreeMap;
use std::ops::Range;

use super::calendar::is_spelled_date;
use super::names::same;
use super::number::{is_numeral, is_placeholder, truth};
use super::records::{Records, SPACES, clean, comment};
use super::time::looks_like_date;
use super::time_column::{is_plain_name, is_time_name};
use super::units::Quantity;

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
        row.holds_any(&self.names) || (self.seeks_time && row.names_a_time())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Empty,
    Value,
    /// `NaN` and the like.
    Missing,
    Word,
}

pub struct Cell {
    pub text: String,
    pub kind: Kind,
}

impl Cell {
    fn new(text: &str) -> Self {
        let text = clean(text);
        let kind = match text {
            "" => Kind::Empty,
            _ if is_numeral(text) || looks_like_date(text) || truth(text).is_some() => Kind::Value,
            _ if is_placeholder(text) => Kind::Missing,
            _ if is_spelled_date(text) => Kind::Value,
            _ => Kind::Word,
        };
        Self {
            text: text.into(),
            kind,
        }
    }
}

pub struct Row {
    pub span: Range<usize>,
    pub cells: Vec<Cell>,
    pub is_comment: bool,
}

impl Row {
    /// The rows that are not blank.
    pub fn read_all(text: &str, within: Range<usize>, separator: u8) -> Vec<Self> {
        let (mut records, mut rows) = (Records::new(text, within, separator), Vec::new());
        while let Some(record) = records.read() {
            let cells: Vec<_> = record.cells.iter().map(|cell| Cell::new(cell)).collect();
            let Some(first) = cells.first() else { continue };
            // `#7,0.5,1` may be a row of the run named `#7`.
            let is_data = |rest: &str| {
                !rest.is_empty() && !rest.starts_with(' ') && {
                    cells[1..].iter().any(|cell| cell.kind == Kind::Value) && separator != SPACES
                }
            };
            let is_comment = comment(&first.text).is_some_and(|rest| !is_data(rest));
            rows.push(Self {
                span: record.span,
                cells,
                is_comment,
            });
        }
        rows.retain(|row| row.filled() > 0);
        rows
    }

    fn count(&self, kind: Kind) -> usize {
        self.cells.iter().filter(|cell| cell.kind == kind).count()
    }

    pub fn filled(&self) -> usize {
        self.cells.len() - self.count(Kind::Empty)
    }

    pub fn has_values(&self) -> bool {
        !self.is_comment && self.count(Kind::Value) > 0
    }

    fn names_a_time(&self) -> bool {
        self.cells
            .iter()
            .any(|cell| cell.kind == Kind::Word && is_time_name(&cell.text))
    }

    /// Whether a row that seems to name a time gives only its unit or type.
    fn describes_columns(&self) -> bool {
        self.units() > 0 && !self.cells.iter().any(|cell| is_plain_name(&cell.text))
    }

    fn is_mostly_units(&self) -> bool {
        self.may_be_units() && self.units() * 2 > self.filled()
    }

    fn holds_any(&self, names: &[&str]) -> bool {
        self.cells
            .iter()
            .any(|cell| names.iter().any(|name| same(&cell.text, name)))
    }

    fn units(&self) -> usize {
        self.cells.iter().filter(|cell| is_unit(&cell.text)).count()
    }

    fn is_partial(&self, width: usize) -> bool {
        self.cells
            .iter()
            .take(width)
            .skip(1)
            .any(|cell| cell.kind == Kind::Empty)
    }

    /// Words only, or numbers only as the unit `1`.
    fn may_be_units(&self) -> bool {
        let is_data = |cell: &Cell| {
            (cell.kind == Kind::Value && cell.text != "1") || Quantity::of(&cell.text).is_some()
        };
        let starts_as_data = self.cells[0].kind == Kind::Value;
        // `-` is also the unit of a plain number.
        let lacks_value = |cell: &Cell| cell.kind == Kind::Missing && cell.text != "-";
        !starts_as_data
            && !self
                .cells
                .iter()
                .any(|cell| is_data(cell) || lacks_value(cell))
    }

    /// Whether it has a word for each of `width` columns, and they are not units.
    fn is_full_header(&self, width: usize) -> bool {
        self.count(Kind::Word) >= width && !self.has_values() && self.units() == 0
    }

    /// Whether the row could name `width` columns. A title fills only its first cell.
    fn may_be_names(&self, width: usize) -> bool {
        let is_title = width > 1 && self.filled() == 1 && self.cells[0].kind != Kind::Empty;
        let numbers = self.cells.iter().filter(|cell| cell.kind == Kind::Value);
        let numbers: Vec<_> = numbers.map(|cell| cell.text.parse::<u32>().ok()).collect();
        let counts_up = numbers.len() > 1
            && numbers
                .windows(2)
                .all(|n| n[0].is_some_and(|a| a.checked_add(1) == n[1]));
        let is_mostly_words = self.count(Kind::Word) * 2 > self.filled();
        let has_numbered_channels =
            self.cells[0].kind == Kind::Word && (counts_up || self.names_a_time());
        !is_title && (is_mostly_words || has_numbered_channels)
    }
}

pub struct Header {
    pub names: Vec<String>,
    /// Where the line of names ends, or 0 if there is none.
    pub end: usize,
    /// Where the data starts.
    pub data: usize,
}

impl Header {
    /// `last` is the row of names, or the last row of units under it.
    pub fn named(row: &Row, last: &Row, separator: u8) -> Self {
        Self {
            names: names(row, separator),
            end: row.span.end,
            data: last.span.end,
        }
    }

    pub fn unnamed(width: usize, data: usize) -> Self {
        Self {
            names: vec![String::new(); width],
            end: 0,
            data,
        }
    }
}

pub fn find(all: &[Row], wanted: &Wanted, separator: u8) -> Header {
    let rows: Vec<_> = all.iter().filter(|row| !row.is_comment).collect();
    let is_named = |row: &&Row| wanted.is_in(row);
    // Settings above the header can look like data, so a wanted name moves the search past them.
    let named = rows
        .iter()
        .position(|row| is_named(row) && !row.has_values());
    let named = named.or_else(|| rows.iter().position(is_named));
    let from = named.map_or(0, |header| header + 1);
    let (sure, holds_values) = match first_sure_row(&rows[from..]) {
        Some((index, holds_values)) => (from + index, holds_values),
        // With no values to go by, the header is the first row of the usual width.
        None => {
            let width = commonest(rows.iter().map(|row| row.filled()));
            let header = named.or(rows.iter().position(|row| row.filled() >= width));
            (
                header.map_or(0, |header| header + 1),
                vec![wanted.has_time; width],
            )
        }
    };
    let (above, width) = (&rows[..sure], holds_values.len());
    // A separator at the end of each line makes no column that needs a name.
    let last_filled = |row: &&Row| row.cells.iter().rposition(|cell| cell.kind != Kind::Empty);
    let used = rows[sure..]
        .iter()
        .filter_map(last_filled)
        .max()
        .map_or(width, |last| width.min(last + 1));
    let is_header = |row: &&Row| is_named(row) && (row.filled() > 1 || row.may_be_names(width));
    let header = named_header(above, is_header, used);

    if let Some(header) = header.or_else(|| guess_header(above, used)) {
        let mut last = header;
        while rows.get(last + 1).is_some_and(|row| {
            // In a row with gaps, a lone word such as `a` or `s` is more likely a name than a unit.
            let enough = if row.is_partial(used) {
                row.filled() / 2
            } else {
                0
            };
            // Over a column of words, `N` or `m` is one of them.
            let is_over_values = row.cells.iter().zip(&holds_values).any(|(cell, &is)| {
                is && (cell.kind == Kind::Word || (wanted.has_time && cell.text == "-"))
            });
            row.may_be_units()
                && is_over_values
                && (row.units() > enough || (last > header && last + 1 < sure))
        }) {
            last += 1;
        }
        return Header::named(rows[header], rows[last], separator);
    }
    let is_data = |row: &&&Row| row.cells.len() == width && row.count(Kind::Word) < row.filled();
    let first = rows.get(sure - above.iter().rev().take_while(is_data).count());
    let start = first.map_or(all.last().map_or(0, |row| row.span.end), |row| {
        row.span.start
    });
    // NumPy and gnuplot write the header as a comment.
    let comments = all
        .iter()
        .rev()
        .filter(|row| row.is_comment && row.span.start < start);
    let mut commented = comments.filter_map(|row| {
        let names = commented_names(row, separator, width)?;
        Some(Header {
            names,
            end: row.span.end,
            data: start,
        })
    });
    commented.next().unwrap_or(Header::unnamed(width, start))
}

/// The header among the rows `above` the data, if a wanted name points at it.
fn named_header(above: &[&Row], is_header: impl Fn(&&Row) -> bool, width: usize) -> Option<usize> {
    let is_words = |index: &usize| is_header(&above[*index]) && !above[*index].has_values();
    if let Some(last) = (0..above.len()).rfind(is_words) {
        // `timestamp,float` under the names gives their types.
        let names = last
            .checked_sub(1)
            .filter(|upper| is_words(upper) && above[last].describes_columns());
        let is_setting = above[last].filled() < width
            && above[last + 1..]
                .iter()
                .any(|row| row.is_full_header(width));
        return (!is_setting).then_some(names.unwrap_or(last));
    }

    // `Time,12:00:00` is a setting if names follow it, and `t,1,2` is the header if none do.
    let first = above.iter().position(is_header)?;
    (!above[first + 1..]
        .iter()
        .any(|row| row.is_full_header(width)))
    .then_some(first)
}

/// The names in a comment, if it has one for each column. They need not have the data's separator.
fn commented_names(row: &Row, separator: u8, width: usize) -> Option<Vec<String>> {
    let names = names(row, separator);
    if names.len() == width {
        return Some(names);
    }

    let line = names.join(" ");
    let by_commas: Vec<String> = line.split(',').map(|name| name.trim().into()).collect();
    let by_spaces: Vec<String> = line.split_whitespace().map(String::from).collect();
    // Any remark has some number of words, so one of these must be a time's name.
    [by_commas, by_spaces]
        .into_iter()
        .find(|names| names.len() == width && names.iter().any(|name| is_time_name(name)))
}

/// The first row with no word where the data has values, and which columns those are.
fn first_sure_row(rows: &[&Row]) -> Option<(usize, Vec<bool>)> {
    let values = |run: &&[&Row]| run.iter().map(|row| row.count(Kind::Value)).sum::<usize>();
    let runs = rows
        .split(|row| !row.has_values())
        .filter(|run| !run.is_empty());
    let run = runs.max_by_key(values)?;
    // The top of the run may be settings, or a header with numbers in it.
    let data = &run[run.len() / 2..];
    let width = commonest(data.iter().map(|row| row.cells.len()));
    let mut balance = vec![0isize; width];
    for row in data {
        for (balance, cell) in balance.iter_mut().zip(&row.cells) {
            *balance +=
                isize::from(cell.kind == Kind::Value) - isize::from(cell.kind == Kind::Word);
        }
    }
    let agrees = |row: &Row| {
        let is_stray = |(cell, &balance): (&Cell, &isize)| balance > 0 && cell.kind == Kind::Word;
        row.has_values() && !row.cells.iter().zip(&balance).any(is_stray)
    };
    let first = rows
        .iter()
        .position(|row| agrees(row) && row.filled() >= width.min(2));
    let first = first.or_else(|| rows.iter().position(|row| row.has_values()))?;
    Some((first, balance.iter().map(|balance| *balance >= 0).collect()))
}

/// The header among the rows `above` the data, when no wanted name points at it.
fn guess_header(above: &[&Row], width: usize) -> Option<usize> {
    let could_name = |row: &&Row| row.may_be_names(width);
    let of_words = above
        .iter()
        .rposition(|row| could_name(row) && !row.has_values());
    let mut header = of_words.or_else(|| above.iter().rposition(could_name))?;
    // Words with a gap after them are data whose numbers have yet to start, if a full row is above.
    let alike = |row: &&&Row| row.cells.len() == above[header].cells.len() && row.is_partial(width);
    let partial = above[..=header].iter().rev().take_while(alike).count();
    header = header
        .checked_sub(partial)
        .filter(|full| could_name(&above[*full]))
        .unwrap_or(header);
    while header > 0 && could_name(&above[header - 1]) {
        let (row, upper) = (above[header], above[header - 1]);
        let is_units = row.is_mostly_units();
        // In a single column, a title has several words. One word is the name, over a bad cell.
        let is_name = if width == 1 {
            !upper.cells[0].text.contains(' ') || (is_units && row.span.start <= upper.span.end + 1)
        } else {
            is_units && upper.filled() >= row.filled()
        };
        if !is_name {
            break;
        }
        header -= 1;
    }
    Some(header)
}

fn names(row: &Row, separator: u8) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (index, cell) in row.cells.iter().enumerate() {
        let unmarked = comment(&cell.text).filter(|_| index == 0 && row.is_comment);
        let name = unmarked.unwrap_or(&cell.text).trim();
        match names.last_mut() {
            // Spaces split `Time (s)` in two.
            Some(last) if separator == SPACES && name.starts_with(['(', '[']) => {
                *last = format!("{last} {name}");
            }
            _ if separator == SPACES && name.is_empty() => {}
            _ => names.push(name.into()),
        }
    }
    names
}

/// The number that occurs most often, or the largest of those that tie.
pub fn commonest(numbers: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    numbers.for_each(|number| *counts.entry(number).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .map_or(0, |(number, _)| number)
}

/// Whether a cell is a unit, the name of a type, or a rule drawn under the header.
fn is_unit(cell: &str) -> bool {
    const SYMBOLS: &str = "s m g l v a w j n k c f t h d hz pa bar ohm mol wh ah nm rad sec";
    const WORDS: &str = "min hr minute hour day week year second millisecond microsecond nanosecond \
        volt amp ampere watt meter metre kelvin celsius newton deg degree degc degf radian rpm psi \
        mph kph kmh mps ft in lb db dbm ppm ppb pct percent count unit utc ts date datetime timestamp \
        bool boolean int integer float double real number string text";
    let cell = cell.to_lowercase();
    let among = |list: &str, word: &str| list.split(' ').any(|unit| unit == word);
    let is_simple = |word: &str| {
        among(SYMBOLS, word)
            || among(
                WORDS,
                word.strip_suffix('s')
                    .filter(|w| w.len() > 1)
                    .unwrap_or(word),
            )
            || among(WORDS, word)
            || word
                .strip_prefix(['p', 'n', 'u', 'µ', 'μ', 'm', 'c', 'k', 'h'])
                .is_some_and(|w| among(SYMBOLS, w))
    };
    let is_rule = !cell.is_empty() && cell.chars().all(|c| "-=_".contains(c));
    let mut factors = cell.split(['/', '*', '·', ' ', '^']);
    is_rule
        || cell.starts_with(['(', '[', '°', '%'])
        || ["hh:mm", "yyyy"].iter().any(|format| cell.contains(format))
        || (cell.contains(char::is_alphabetic)
            && !is_placeholder(&cell)
            && factors.all(|factor| {
                let is_power = |c: char| c.is_numeric() || c == '-';
                let base = factor.trim_end_matches(is_power);
                base.is_empty() || (is_simple(base) && (base == factor || cell.contains('/')))
            }))
}
