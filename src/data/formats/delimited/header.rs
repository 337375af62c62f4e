//! Tells a file's header from the titles, settings and units around it.
//!
//! The data shows which columns hold values. The first row that agrees is surely data, and the
//! header is sought above it. Below the header only units are skipped, so that a bad first row is
//! reported like any other.
//!
//! ```text
//! Bench run 7       a title, which fills one cell
//! Rate,100          a setting, which has a word where the data has values
//! t,x               the header: the last row above the data that has a wanted name
//! s,V               units
//! 0,9               surely data
//! 1,1.5
//! ```

use super::first_rows::{Kind, Row, Wanted, mode};
use super::records::{SPACES, comment};
use crate::data::table::time_names::is_time_name;

pub struct Header {
    pub names: Vec<String>,
    /// Where the line of names ends, or 0 if there is none.
    pub end: usize,
    pub data_start: usize,
}

impl Header {
    /// `last` is the row of names, or the last row of units under it.
    pub fn named(row: &Row, last: &Row, separator: u8) -> Self {
        Self {
            names: names(row, separator),
            end: row.span.end,
            data_start: last.span.end,
        }
    }

    pub fn unnamed(width: usize, data_start: usize) -> Self {
        Self {
            names: vec![String::new(); width],
            end: 0,
            data_start,
        }
    }

    pub fn find(all: &[Row], wanted: &Wanted, separator: u8) -> Self {
        let rows: Vec<&Row> = all.iter().filter(|row| !row.is_comment).collect();
        let data = Data::find(&rows, wanted);
        let search = Search {
            used_width: data.used_width(&rows),
            rows,
            wanted,
            data,
        };

        match search.by_wanted_name().or_else(|| search.by_shape()) {
            Some(header) => {
                let last = search.last_row_of_units(header);
                Self::named(search.rows[header], search.rows[last], separator)
            }
            None => {
                let end_of_rows = all.last().map_or(0, |row| row.span.end);
                let start = search
                    .first_row_without_header()
                    .map_or(end_of_rows, |row| row.span.start);
                Self::in_comments(all, search.data.width(), start, separator)
            }
        }
    }

    /// NumPy and gnuplot write the header as a comment. The one nearest the data counts.
    fn in_comments(all: &[Row], width: usize, data_start: usize, separator: u8) -> Self {
        let comments = all
            .iter()
            .rev()
            .filter(|row| row.is_comment && row.span.start < data_start);
        for row in comments {
            if let Some(names) = commented_names(row, separator, width) {
                return Self {
                    names,
                    end: row.span.end,
                    data_start,
                };
            }
        }
        Self::unnamed(width, data_start)
    }
}

/// What the rows of data look like.
struct Data {
    /// The first row that is surely one of them.
    first_sure_row: usize,
    /// For each column, whether it holds values and not words.
    holds_values: Vec<bool>,
}

impl Data {
    fn find(rows: &[&Row], wanted: &Wanted) -> Self {
        // Settings above the header can look like data, so a wanted name moves the search past them.
        let named = rows
            .iter()
            .position(|row| wanted.is_in(row) && !row.has_values())
            .or_else(|| rows.iter().position(|row| wanted.is_in(row)));
        if let Some(data) = Self::by_values(rows, named.map_or(0, |header| header + 1)) {
            return data;
        }

        // With no values to go by, the header is the first row of the usual width.
        let width = mode(rows.iter().map(|row| row.filled()));
        let header = named.or_else(|| rows.iter().position(|row| row.filled() >= width));
        Self {
            first_sure_row: header.map_or(0, |header| header + 1),
            holds_values: vec![wanted.has_time; width],
        }
    }

    /// Finds the first row after `skipped` that has no word where the data has values.
    fn by_values(rows: &[&Row], skipped: usize) -> Option<Self> {
        let rows = &rows[skipped..];
        let runs = rows
            .split(|row| !row.has_values())
            .filter(|run| !run.is_empty());
        let richest =
            runs.max_by_key(|run| run.iter().map(|row| row.count(Kind::Value)).sum::<usize>())?;

        // The top of the run may be settings, or a header with numbers in it.
        let balances = values_less_words(&richest[richest.len() / 2..]);
        let min_filled = balances.len().min(2);
        let first = rows
            .iter()
            .position(|row| {
                row.has_values() && row.filled() >= min_filled && !has_stray_word(row, &balances)
            })
            .or_else(|| rows.iter().position(|row| row.has_values()))?;

        Some(Self {
            first_sure_row: skipped + first,
            holds_values: balances.iter().map(|balance| *balance >= 0).collect(),
        })
    }

    fn width(&self) -> usize {
        self.holds_values.len()
    }

    /// A separator at the end of each line makes no column that needs a name.
    fn used_width(&self, rows: &[&Row]) -> usize {
        let last_filled = rows[self.first_sure_row..]
            .iter()
            .filter_map(|row| row.cells.iter().rposition(|cell| cell.kind != Kind::Empty))
            .max();
        last_filled.map_or(self.width(), |last| self.width().min(last + 1))
    }
}

/// For each column of the usual width, how many more values than words some rows have in it.
fn values_less_words(rows: &[&Row]) -> Vec<isize> {
    let mut balances = vec![0; mode(rows.iter().map(|row| row.cells.len()))];
    for row in rows {
        for (balance, cell) in balances.iter_mut().zip(&row.cells) {
            match cell.kind {
                Kind::Value => *balance += 1,
                Kind::Word => *balance -= 1,
                Kind::Empty | Kind::Missing => {}
            }
        }
    }
    balances
}

fn has_stray_word(row: &Row, balances: &[isize]) -> bool {
    row.cells
        .iter()
        .zip(balances)
        .any(|(cell, balance)| *balance > 0 && cell.kind == Kind::Word)
}

/// The search for the row of names. Its results are indices into `rows`.
struct Search<'a> {
    /// Without the comments.
    rows: Vec<&'a Row<'a>>,
    wanted: &'a Wanted<'a>,
    data: Data,
    /// The columns that need a name.
    used_width: usize,
}

impl Search<'_> {
    fn above_data(&self) -> &[&Row<'_>] {
        &self.rows[..self.data.first_sure_row]
    }

    /// A wanted name that is alone in its row may be just a word of a title.
    fn has_wanted_name(&self, row: &Row) -> bool {
        self.wanted.is_in(row) && (row.filled() > 1 || row.may_be_names(self.data.width()))
    }

    fn has_wanted_name_among_words(&self, row: &Row) -> bool {
        self.has_wanted_name(row) && !row.has_values()
    }

    fn has_full_header_below(&self, index: usize) -> bool {
        self.above_data()[index + 1..]
            .iter()
            .any(|row| row.is_full_header(self.used_width))
    }

    fn by_wanted_name(&self) -> Option<usize> {
        let above = self.above_data();
        let Some(last) = above
            .iter()
            .rposition(|row| self.has_wanted_name_among_words(row))
        else {
            // `Time,12:00:00` is a setting if names follow it, and `t,1,2` is the header if none do.
            let first = above.iter().position(|row| self.has_wanted_name(row))?;
            return (!self.has_full_header_below(first)).then_some(first);
        };

        let is_setting = above[last].filled() < self.used_width && self.has_full_header_below(last);
        if is_setting {
            return None;
        }
        // `timestamp,float` under the names gives their types.
        let is_under_names = last > 0
            && self.has_wanted_name_among_words(above[last - 1])
            && above[last].describes_columns();
        Some(if is_under_names { last - 1 } else { last })
    }

    /// The header when no wanted name points at it.
    fn by_shape(&self) -> Option<usize> {
        let above = self.above_data();
        let width = self.used_width;
        let mut header = above
            .iter()
            .rposition(|row| row.may_be_names(width) && !row.has_values())
            .or_else(|| above.iter().rposition(|row| row.may_be_names(width)))?;

        // Words with a gap after them are data whose numbers have yet to start, if a full row is above.
        let cells = above[header].cells.len();
        let upwards = above[..=header].iter().rev();
        let partial = upwards
            .take_while(|row| row.cells.len() == cells && row.is_partial(width))
            .count();
        if let Some(full) = header
            .checked_sub(partial)
            .filter(|full| above[*full].may_be_names(width))
        {
            header = full;
        }

        // The row nearest the data may be its units.
        while header > 0 && self.names_are_above(above[header - 1], above[header]) {
            header -= 1;
        }
        Some(header)
    }

    /// Of two rows that could each be the names, whether the `upper` is.
    fn names_are_above(&self, upper: &Row, lower: &Row) -> bool {
        if !upper.may_be_names(self.used_width) {
            return false;
        }
        if self.used_width != 1 {
            return lower.is_mostly_units() && upper.filled() >= lower.filled();
        }

        // In a single column, a title has several words. One word is the name, over a bad cell.
        let are_adjacent = lower.span.start <= upper.span.end + 1;
        !upper.cells[0].text.contains(' ') || (lower.is_mostly_units() && are_adjacent)
    }

    /// The `header` itself, if it has no units under it.
    fn last_row_of_units(&self, header: usize) -> usize {
        let mut last = header;
        while last + 1 < self.rows.len() && self.is_units(last + 1, header) {
            last += 1;
        }
        last
    }

    fn is_units(&self, index: usize, header: usize) -> bool {
        let row = self.rows[index];
        // Over a column of words, `N` or `m` is one of them.
        let is_over_values =
            row.cells
                .iter()
                .zip(&self.data.holds_values)
                .any(|(cell, holds_values)| {
                    *holds_values
                        && (cell.kind == Kind::Word || (self.wanted.has_time && cell.text == "-"))
                });
        if !row.may_be_units() || !is_over_values {
            return false;
        }

        // In a row with gaps, a lone word such as `a` or `s` is more likely a name than a unit.
        let min_units = if row.is_partial(self.used_width) {
            row.filled() / 2 + 1
        } else {
            1
        };
        // Between known units and the data, any words describe the columns further.
        let follows_units = index > header + 1 && index < self.data.first_sure_row;
        row.units() >= min_units || follows_units
    }

    /// With no header, the rows just above the sure one are data too, if only some cells are words.
    fn first_row_without_header(&self) -> Option<&Row<'_>> {
        let upwards = self.above_data().iter().rev();
        let doubtful = upwards
            .take_while(|row| {
                row.cells.len() == self.data.width() && row.count(Kind::Word) < row.filled()
            })
            .count();
        self.rows.get(self.data.first_sure_row - doubtful).copied()
    }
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
            // They also make a cell of the mark in `# t x`.
            _ if separator == SPACES && name.is_empty() => {}
            _ => names.push(name.into()),
        }
    }
    names
}
