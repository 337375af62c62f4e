//! Splits one line into cells, without the cost of setting up a reader for it.
//! The `csv` crate is its twin.

/// The separator that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    Done,
    /// A quoted cell goes on past the end of the line.
    Open,
    /// Some cell is no slice of the line, so the `csv` crate must read it.
    Intricate,
}

/// The cells are as written, without their quotes but with any outer spaces.
pub fn split<'t>(line: &'t str, separator: u8, cells: &mut Vec<&'t str>) -> Split {
    cells.clear();
    let bytes = line.as_bytes();
    let mut outcome = Split::Done;

    let mut start = 0;
    while start <= bytes.len() {
        let end;
        if bytes.get(start) == Some(&b'"') {
            let Some(closing) = closing_quote(bytes, start + 1) else {
                return Split::Open;
            };
            end = cell_end(bytes, closing, separator);

            let cell = &line[start + 1..closing];
            if end > closing + 1 || cell.contains('"') {
                outcome = Split::Intricate;
            }
            cells.push(cell);
        } else {
            end = cell_end(bytes, start, separator);
            cells.push(&line[start..end]);
        }
        start = end + 1;
    }

    if separator == SPACES {
        cells.retain(|cell| !cell.is_empty());
        if line.contains('\t') {
            *cells = without_tabs(cells);
        }
    }
    outcome
}

fn without_tabs<'t>(cells: &[&'t str]) -> Vec<&'t str> {
    let words = cells.iter().flat_map(|cell| cell.split('\t'));
    words.filter(|word| !word.is_empty()).collect()
}

#[inline]
fn cell_end(bytes: &[u8], mut at: usize, separator: u8) -> usize {
    // Cells are too short for `memchr` to pay.
    while at < bytes.len() && bytes[at] != separator {
        at += 1;
    }
    at
}

/// Two quotes together stand for one within the cell.
fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}
