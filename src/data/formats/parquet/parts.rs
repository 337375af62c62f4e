//! Several Parquet files as one table, with a column for each key in the names of their folders.

use std::mem::discriminant;
use std::ops::Range;

use super::file::ParquetFile;
use super::schema::PLAIN_INTEGER;
use crate::data::cells::typed::{Cell, Meaning};
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::PartitionKey;
use crate::data::table::typed::TypedCells;

pub struct Part {
    pub file: ParquetFile,
    pub keys: Vec<PartitionKey>,
}

pub struct Parts {
    name: String,
    parts: Vec<Part>,
    /// The columns that any part stores, and then the keys.
    names: Vec<String>,
    meanings: Vec<Meaning>,
    /// The rows of each, among those of all the parts.
    row_groups: Vec<Range<usize>>,
    places: Vec<GroupPlace>,
}

/// Where a row group is stored.
struct GroupPlace {
    part: usize,
    group: usize,
}

/// What one part has of a column.
enum Source<'a> {
    Stored(usize),
    /// The same in every row. A column that a part lacks is null.
    Constant(Option<&'a str>),
}

impl Part {
    fn source(&self, name: &str) -> Source<'_> {
        // Some writers store the keys in the files too, and there they have their own types.
        if let Some(column) = self.file.names().iter().position(|own| own == name) {
            return Source::Stored(column);
        }
        let key = self.keys.iter().find(|key| key.name == name);
        Source::Constant(key.and_then(|key| key.value.as_deref()))
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        Some(match self.source(name) {
            Source::Stored(column) => self.file.meaning(column),
            Source::Constant(value) if whole_number(value?).is_some() => PLAIN_INTEGER,
            Source::Constant(_) => Meaning::Text,
        })
    }

    fn first_number(&self, name: &str) -> Result<f64> {
        let mut first = f64::INFINITY;
        if let Source::Stored(column) = self.source(name) {
            self.file
                .each(column, 0..self.file.row_groups().len(), |cell| {
                    first = cell.number().unwrap_or(first);
                    Ok(Flow::Stop)
                })?;
        }
        Ok(first)
    }
}

/// Integers beside floats are floats, and beside text they are text.
fn shared_meaning(parts: &[Part], name: &str) -> Meaning {
    let mut meanings = parts.iter().filter_map(|part| part.meaning(name));
    let wider = meanings
        .clone()
        .find(|it| matches!(it, Meaning::Float | Meaning::Text));
    wider.or_else(|| meanings.next()).unwrap_or(Meaning::Text)
}

/// `007` is a name, which a number would not keep.
fn whole_number(text: &str) -> Option<i64> {
    text.parse()
        .ok()
        .filter(|number: &i64| number.to_string() == text)
}

impl Parts {
    pub fn new(name: &str, parts: Vec<Part>) -> Result<Self> {
        let stored = parts.iter().flat_map(|part| part.file.names());
        let keys = parts
            .iter()
            .flat_map(|part| &part.keys)
            .map(|key| &key.name);
        let mut names: Vec<String> = Vec::new();
        for name in stored.chain(keys) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }

        let mut row_groups = Vec::new();
        let mut places = Vec::new();
        let mut rows = 0;
        for (part, Part { file, .. }) in parts.iter().enumerate() {
            for (group, own) in file.row_groups().iter().enumerate() {
                row_groups.push(rows..rows + own.len());
                places.push(GroupPlace { part, group });
                rows += own.len();
            }
        }

        if rows == 0 {
            return Err(DataError::no_rows(name));
        }
        Ok(Self {
            name: name.into(),
            meanings: names
                .iter()
                .map(|name| shared_meaning(&parts, name))
                .collect(),
            parts,
            names,
            row_groups,
            places,
        })
    }

    /// Writers give parts random names, which would look like a clock that starts again.
    pub fn in_order_of(self, column: usize) -> Result<Self> {
        let mut parts = Vec::new();
        for part in self.parts {
            parts.push((part.first_number(&self.names[column])?, part));
        }
        parts.sort_by(|(a, _), (b, _)| a.total_cmp(b));

        let sorted = Self::new(
            &self.name,
            parts.into_iter().map(|(_, part)| part).collect(),
        )?;
        Ok(Self {
            names: self.names,
            meanings: self.meanings,
            ..sorted
        })
    }

    pub fn is_key(&self, column: usize) -> bool {
        let mut keys = self.parts.iter().flat_map(|part| &part.keys);
        keys.any(|key| key.name == self.names[column])
    }

    pub fn holds_lists(&self, column: usize) -> bool {
        self.parts.iter().any(|part| {
            matches!(part.source(&self.names[column]), Source::Stored(own) if part.file.holds_lists(own))
        })
    }

    /// Whether a part stores integers where others have floats. Any other difference is an error.
    fn is_widened(&self, part: &Part, own: usize, column: usize) -> Result<bool> {
        match (part.file.meaning(own), self.meaning(column)) {
            (own, shared) if discriminant(&own) == discriminant(&shared) => Ok(false),
            (Meaning::Integer { .. }, Meaning::Float) => Ok(true),
            (Meaning::Integer { .. } | Meaning::Float, Meaning::Text) => Ok(false),
            _ => {
                let name = quoted(&self.names[column]);
                let problem =
                    format!("column {name} has another type here than in the other parts");
                Err(DataError::new(part.file.file(), problem))
            }
        }
    }
}

impl TypedCells for Parts {
    const NOUN: &str = "a Parquet file";

    fn file(&self) -> &str {
        &self.name
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn row_groups(&self) -> &[Range<usize>] {
        &self.row_groups
    }

    fn meaning(&self, column: usize) -> Meaning {
        self.meanings[column]
    }

    fn is_index(&self, column: usize) -> bool {
        let first = &self.parts[0];
        matches!(first.source(&self.names[column]), Source::Stored(own) if first.file.is_index(own))
    }

    fn each(
        &self,
        column: usize,
        row_groups: Range<usize>,
        mut visit: impl FnMut(Cell) -> Result<Flow>,
    ) -> Result<()> {
        let name = &self.names[column];
        let mut flow = Flow::Continue;

        for GroupPlace { part, group } in &self.places[row_groups] {
            let part = &self.parts[*part];
            match part.source(name) {
                Source::Stored(own) => {
                    let is_widened = self.is_widened(part, own, column)?;
                    part.file.each(own, *group..group + 1, |cell| {
                        let widened = cell.number().filter(|_| is_widened).map(Cell::Double);
                        flow = visit(widened.unwrap_or(cell))?;
                        Ok(flow)
                    })?;
                }
                Source::Constant(value) => {
                    let cell = value.map_or(Cell::Null, constant);
                    for _ in part.file.row_groups()[*group].clone() {
                        flow = visit(cell).map_err(|error| error.at(part.file.file()))?;
                        if flow == Flow::Stop {
                            break;
                        }
                    }
                }
            }
            if flow == Flow::Stop {
                break;
            }
        }
        Ok(())
    }
}

fn constant(value: &str) -> Cell<'_> {
    match whole_number(value) {
        Some(number) => Cell::Exact(number.into(), 0),
        None => Cell::Bytes(value.as_bytes()),
    }
}
