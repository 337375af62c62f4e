//! Finds the mark between a file's cells, by splitting its first rows with each in turn.
//!
//! A separator that shows a wanted name wins. Among equals, it is the one that leaves most of the
//! text in cells that are values:
//!
//! ```text
//! 0;1,5    by `;`   0 | 1,5     4 characters in values
//!          by `,`   0;1 | 5     1
//! ```

use std::ops::Range;

use memchr::memchr;

use super::first_rows::{Kind, Row, Wanted, mode};
use super::records::{LINE_ENDS, SPACES};
use crate::data::cells::number::is_numeral;
use crate::data::cells::quantity::Quantity;
use crate::data::files::{last_line_start, line_ends};

/// In order of preference.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACES];

/// The first rows of a file, as one separator splits them.
pub struct Split<'a> {
    pub separator: u8,
    pub rows: Vec<Row<'a>>,
}

/// Ordered by its fields, from the first.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Rank {
    shows_header: bool,
    value_characters: usize,
}

impl<'a> Split<'a> {
    pub fn by(separator: u8, text: &'a str, sample: Range<usize>) -> Self {
        Self {
            separator,
            rows: Row::read_all(text, sample, separator),
        }
    }

    /// `decimal` is the file's decimal mark, if it was given.
    pub fn guess(
        text: &'a str,
        sample: Range<usize>,
        wanted: &Wanted,
        decimal: Option<char>,
    ) -> Self {
        let best = Self::best(text, sample.clone(), wanted);

        // A file with no time may be a single column, of cells such as `1,5` or `9 V`.
        let splits_within_cells = !wanted.has_time
            && match best.separator {
                b',' => decimal != Some('.') && best.is_one_column(text, is_numeral),
                SPACES => best.is_one_column(text, |cell| Quantity::of(cell).is_some()),
                _ => false,
            };
        if splits_within_cells {
            Self::by(b';', text, sample)
        } else {
            best
        }
    }

    /// Only the header and the first row of data, if no other row could change the separator or
    /// the header. `guess` is its twin, and takes as long as reading a small file.
    ///
    /// That is so if one mark is the only one in the data, the first row has names, and the second
    /// and the last have only values.
    pub fn of_tidy(text: &'a str, sample: Range<usize>, wanted: &Wanted) -> Option<Self> {
        let bytes = text[..sample.end].trim_end_matches(LINE_ENDS).as_bytes();
        let lines = bytes.get(sample.start..)?;
        let mut ends = line_ends(lines).map(|end| sample.start + end + 1);
        let data_start = ends.next()?;
        let second_end = ends.next()?;

        let mut marks = SEPARATORS.into_iter().filter(|mark| *mark != SPACES);
        let separator = marks.find(|mark| memchr(*mark, lines).is_some())?;
        // Spaces would split the data at its tabs too.
        let spaceless = if separator == b'\t' {
            lines
        } else {
            &bytes[data_start..]
        };
        if marks
            .chain([b'"'])
            .any(|mark| memchr(mark, lines).is_some())
            || memchr(SPACES, spaceless).is_some()
        {
            return None;
        }

        let split = Self::by(separator, text, sample.start..second_end);
        let [header, first] = split.rows.as_array()?;
        let last = Row::read_all(text, last_line_start(bytes)..bytes.len(), separator).pop()?;

        let words = header.count(Kind::Word);
        let seeks_nothing = wanted.names.is_empty() && !wanted.seeks_time;
        let has_names = words > 1
            && !header.is_comment
            && !header.has_values()
            && (wanted.is_in(header) || (seeks_nothing && words == header.cells.len()));
        (has_names && has_only_values(first) && has_only_values(&last)).then_some(split)
    }

    fn best(text: &'a str, sample: Range<usize>, wanted: &Wanted) -> Self {
        let bytes = text[sample.clone()].as_bytes();
        let mut best = None;
        let mut best_rank = Rank::default();
        let mut max_characters = 0;

        for separator in SEPARATORS.into_iter().filter(|mark| bytes.contains(mark)) {
            let split = Self::by(separator, text, sample.clone());
            let rank = split.rank(wanted, max_characters);
            max_characters = max_characters.max(rank.value_characters);
            if rank > best_rank {
                best = Some(split);
                best_rank = rank;
            }
        }

        // With neither a name nor a value to go by, the commonest mark will do.
        best.unwrap_or_else(|| {
            let marks = [b'\t', b';', b','].into_iter();
            let commonest = marks.max_by_key(|&mark| memchr::memchr_iter(mark, bytes).count());
            Self::by(commonest.unwrap_or(b','), text, sample)
        })
    }

    /// `to_beat` is the most characters that an earlier separator left in values.
    fn rank(&self, wanted: &Wanted, to_beat: usize) -> Rank {
        let is_spaces = self.separator == SPACES;
        let value_characters = if is_spaces && self.ends_without_values() {
            0
        } else {
            self.value_characters()
        };

        // A wanted name may be a word of a title, so the separator must split the data too.
        let splits_data = if is_spaces {
            // Spaces come last, and split many a cell, so they must do it better than any mark.
            value_characters > to_beat || (to_beat == 0 && !self.rows.iter().any(Row::has_values))
        } else {
            value_characters > 0 || self.rows.last().is_some_and(|row| row.cells.len() > 1)
        };
        let shows_header = splits_data
            && self
                .rows
                .iter()
                .any(|row| !row.is_comment && row.filled() > 1 && wanted.is_in(row));
        Rank {
            shows_header,
            value_characters,
        }
    }

    /// Whether the numbers that it has found are only those of a preamble.
    fn ends_without_values(&self) -> bool {
        let upwards = self.rows.iter().rev().filter(|row| !row.is_comment);
        // The very last row may be one of totals, or cut short.
        !upwards.take(2).any(Row::has_values)
    }

    fn value_characters(&self) -> usize {
        let data: Vec<&Row> = self.rows.iter().filter(|row| row.has_values()).collect();
        let split: Vec<&Row> = data
            .iter()
            .copied()
            .filter(|row| row.filled() > 1)
            .collect();
        // A separator that only splits a title is not the file's.
        if split.len() * 2 <= data.len() && data.last().is_none_or(|row| row.filled() < 2) {
            return 0;
        }

        // The wrong separator gives rows of many widths, so only the usual one counts.
        let width = mode(split.iter().map(|row| row.cells.len()));
        data.iter()
            .filter(|row| row.cells.len() == width)
            .flat_map(|row| &row.cells)
            .filter(|cell| cell.kind == Kind::Value || Quantity::of(&cell.text).is_some())
            .map(|cell| cell.text.len())
            .sum()
    }

    /// Whether each whole line of data is one cell, under one name.
    fn is_one_column(&self, text: &str, is_cell: fn(&str) -> bool) -> bool {
        let Some(first @ 1..) = self.rows.iter().position(Row::has_values) else {
            return false;
        };
        let header = &self.rows[first - 1];
        let mut data = self.rows[first..].iter().filter(|row| row.has_values());

        header.cells.len() == 1
            && !header.is_comment
            && data.all(|row| is_cell(text[row.span.clone()].trim()))
    }
}

fn has_only_values(row: &Row) -> bool {
    row.cells.len() > 1 && row.has_values() && row.count(Kind::Value) == row.cells.len()
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::super::header::Header;
    use super::*;

    const NAMES: [&str; 10] = ["t", "x", "run", "y", "s", "Time (s)", "a 1", "", "# t", "2"];
    const CELLS: [&str; 14] = [
        "1",
        "-2.5",
        "1e3",
        "true",
        "2024-01-01",
        "",
        "NaN",
        "-",
        "t",
        "V",
        "#c",
        "1,5",
        "9 V",
        "\"",
    ];

    fn random_text(random: &mut Random) -> String {
        let separator = *[",", ",", ";", "\t", "|"].choose(random).unwrap();
        let mut text = String::new();
        for line in 0..random.random_range(1..9) {
            let choices = match random.random_range(0..10) {
                _ if line == 0 => &NAMES[..],
                0 => &NAMES[..5],
                1 | 2 => &CELLS[..random.random_range(6..=CELLS.len())],
                _ => &CELLS[..5],
            };
            let width = [3, 3, 3, 3, 2, 4, 1, 0][random.random_range(0..8)];
            let cells = Vec::from_iter((0..width).map(|_| *choices.choose(random).unwrap()));
            text += &cells.join(separator);
            text += ["\n", "\r\n"].choose(random).unwrap();
        }
        text
    }

    fn outcome(split: &Split, wanted: &Wanted) -> String {
        let header = Header::find(&split.rows, wanted, split.separator);
        let ends = [header.end, header.data_start];
        format!("{} {:?} {ends:?}", split.separator, header.names)
    }

    #[test]
    fn a_tidy_file_needs_only_its_first_rows() {
        let mut random = Random::seed_from_u64(1);
        let mut compared = 0;
        for _ in 0..10_000 {
            let text = random_text(&mut random);
            let has_time = random.random();
            let wanted = Wanted {
                names: ["run", "1"][..random.random_range(0..3)].to_vec(),
                has_time,
                seeks_time: has_time && random.random(),
            };

            if let Some(tidy) = Split::of_tidy(&text, 0..text.len(), &wanted) {
                let general = Split::guess(&text, 0..text.len(), &wanted, None);
                assert_eq!(
                    outcome(&tidy, &wanted),
                    outcome(&general, &wanted),
                    "{text:?}"
                );
                compared += 1;
            }
        }
        assert!(compared > 200, "only {compared} were compared");
    }
}
