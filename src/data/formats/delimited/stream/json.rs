//! A line of JSON as a row, whose members are its cells.
//!
//! ```text
//! {"t": 0.10, "at": {"x": [2, null]}}      t: 0.10      at.x[0]: 2      at.x[1]: empty
//! ```
//!
//! A number stays the text that was written, which `serde_json` would round to a float. So a time
//! keeps all its digits, and each cell is read by the same code as one of a table.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::data::error::{DataError, Result};
use crate::data::table::names;

const MAX_DEPTH: usize = 64;
/// Objects that each bring new names must not fill the memory.
const MAX_NAMES: usize = 1000;

/// The cells of columns whose member has members of its own.
const OBJECT: &str = "{...}";
const ARRAY: &str = "[...]";

/// Finds the column of each member, which is nearly always that of the same member in the last row.
pub struct Members {
    width: usize,
    /// The first column of each name as it is written, and as it is folded.
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
    path: String,
    last_row: Vec<Member>,
}

struct Member {
    name: String,
    column: Option<usize>,
}

enum Content<'t> {
    Cell(Cow<'t, str>),
    /// `OBJECT` or `ARRAY`.
    Nested(&'static str),
}

impl Members {
    pub fn new(names: &[String]) -> Self {
        let columns = names.iter().enumerate().rev();
        let exact = columns.clone().map(|(column, name)| (name.clone(), column));
        let folded = columns.map(|(column, name)| (names::folded(name).collect(), column));
        Self {
            width: names.len(),
            exact: exact.collect(),
            folded: folded.collect(),
            path: String::new(),
            last_row: Vec::new(),
        }
    }

    /// One cell for each name.
    pub fn cells<'t>(&mut self, line: &'t str) -> Result<Vec<Cow<'t, str>>> {
        let mut cells = vec![Cow::Borrowed(""); self.width];
        let mut position = 0;
        let mut path = std::mem::take(&mut self.path);

        each_value(line, &mut path, &mut |name, content| {
            let column = match self.last_row.get(position) {
                Some(member) if member.name == name => member.column,
                _ => self.remember(position, name),
            };
            match (column.map(|column| &mut cells[column]), content) {
                (Some(cell), Content::Cell(text)) => *cell = text,
                (Some(cell), Content::Nested(mark)) if cell.is_empty() => *cell = mark.into(),
                _ => {}
            }
            position += 1;
        })?;

        self.path = path;
        Ok(cells)
    }

    fn remember(&mut self, position: usize, name: &str) -> Option<usize> {
        let folded: String = names::folded(name).collect();
        let column = self.exact.get(name).or(self.folded.get(&folded)).copied();

        let member = Member {
            name: name.into(),
            column,
        };
        if position < self.last_row.len() {
            self.last_row[position] = member;
        } else if position < MAX_NAMES {
            self.last_row.push(member);
        }
        column
    }
}

/// Whether a cell stands for an object or an array.
pub fn is_nested(cell: &str) -> bool {
    cell == OBJECT || cell == ARRAY
}

/// Whether a line is an object.
pub fn is_object(line: &str) -> bool {
    each_member(line, &mut String::new(), &mut |_, _| {}).is_ok()
}

/// The objects among some lines as a table with commas and a header. A `wanted` name that none of them
/// has gets an empty column, since a later object may.
pub fn as_table(text: &str, wanted: &[&str]) -> String {
    let objects = text.lines().filter(|line| is_object(line));

    let mut header: Vec<String> = Vec::new();
    for line in objects.clone() {
        _ = each_member(line, &mut String::new(), &mut |name, _| {
            if header.len() < MAX_NAMES && !header.iter().any(|each| each == name) {
                header.push(name.into());
            }
        });
    }
    for name in wanted {
        if !header.iter().any(|each| names::same(each, name)) {
            header.push(name.to_string());
        }
    }

    let mut table = quoted_row(&header);
    let mut members = Members::new(&header);
    for cells in objects.filter_map(|line| members.cells(line).ok()) {
        table += &quoted_row(&cells);
    }
    table
}

fn quoted_row(cells: &[impl AsRef<str>]) -> String {
    let cells = cells.iter().map(|cell| {
        let cell = cell.as_ref().replace('"', "\"\"");
        format!("\"{}\"", cell.replace(char::is_control, " "))
    });
    cells.collect::<Vec<_>>().join(",") + "\n"
}

/// Visits the name and the text of each number, string, truth value and null. `path` is scratch space.
pub fn each_member<'t>(
    line: &'t str,
    path: &mut String,
    visit: &mut impl FnMut(&str, Cow<'t, str>),
) -> Result<()> {
    each_value(line, path, &mut |name, content| {
        if let Content::Cell(cell) = content {
            visit(name, cell);
        }
    })
}

/// The same, and each object or array within the line, before its own members.
fn each_value<'t>(
    line: &'t str,
    path: &mut String,
    visit: &mut impl FnMut(&str, Content<'t>),
) -> Result<()> {
    path.clear();
    let mut scanner = Scanner { line, at: 0 };

    let is_whole = scanner.peek() == Some(b'{')
        && scanner.value(path, 0, visit).is_some()
        && scanner.peek().is_none();
    if is_whole {
        return Ok(());
    }
    Err(DataError::unplaced(match scanner.peek() {
        Some(_) => format!("this is no JSON object, from byte {} on", scanner.at + 1),
        None => "this JSON object is cut short".into(),
    }))
}

struct Scanner<'t> {
    line: &'t str,
    at: usize,
}

impl<'t> Scanner<'t> {
    /// The next byte that is no space.
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.line.as_bytes();
        while bytes.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(bytes[self.at])
    }

    /// Passes over a mark, if it is next.
    fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.at += usize::from(is_next);
        is_next
    }

    fn value(
        &mut self,
        path: &mut String,
        depth: usize,
        visit: &mut impl FnMut(&str, Content<'t>),
    ) -> Option<()> {
        let (closing, mark) = match self.peek()? {
            b'{' if depth < MAX_DEPTH => (b'}', OBJECT),
            b'[' if depth < MAX_DEPTH => (b']', ARRAY),
            b'"' => return self.string().map(|text| visit(path, Content::Cell(text))),
            _ => {
                return self
                    .literal()
                    .map(|text| visit(path, Content::Cell(text.into())));
            }
        };
        if depth > 0 {
            visit(path, Content::Nested(mark));
        }

        self.at += 1;
        if self.eat(closing) {
            return Some(());
        }

        let length = path.len();
        for index in 0.. {
            if closing == b']' {
                *path += &format!("[{index}]");
            } else {
                *path += if length > 0 { "." } else { "" };
                *path += &self.string()?;
                self.eat(b':').then_some(())?;
            }

            self.value(path, depth + 1, visit)?;
            path.truncate(length);
            if !self.eat(b',') {
                break;
            }
        }
        self.eat(closing).then_some(())
    }

    fn string(&mut self) -> Option<Cow<'t, str>> {
        self.eat(b'"').then_some(())?;
        let start = self.at;

        let mut has_escapes = false;
        loop {
            match self.line.as_bytes().get(self.at)? {
                b'"' => break,
                b'\\' => {
                    has_escapes = true;
                    self.at += 2;
                }
                _ => self.at += 1,
            }
        }
        self.at += 1;

        if !has_escapes {
            return Some(self.line[start..self.at - 1].into());
        }
        let written = &self.line[start - 1..self.at];
        serde_json::from_str::<String>(written).ok().map(Cow::Owned)
    }

    /// Python also writes `NaN` and `Infinity`. Whoever reads the cell judges it.
    fn literal(&mut self) -> Option<&'t str> {
        let rest = &self.line[self.at..];
        let length = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
            .count();
        self.at += length;

        match &rest[..length] {
            "" => None,
            "null" => Some(""),
            text => Some(text),
        }
    }
}
