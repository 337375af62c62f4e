//! Finds a column by its name or number. An unnamed column has an empty name.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::data::error::{DataError, ENCODING_HINT, Result, quoted};
use crate::data::options::ColumnRef;

/// Names match whatever their case and outer spaces.
pub fn same(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// What is left of a name for `same` to compare.
pub fn folded(name: &str) -> impl Iterator<Item = char> {
    name.trim().chars().flat_map(char::to_lowercase)
}

/// The unit at the end of a name such as `speed (km/h)` or `speed[m/s]`. `V(out)` and `x[0]` have none.
pub fn unit_in(name: &str) -> Option<&str> {
    let name = name.trim_end();
    let (_, unit) = match name.strip_suffix(']') {
        Some(rest) => rest.rsplit_once('[')?,
        None => name.strip_suffix(')')?.rsplit_once(" (")?,
    };
    unit.contains(|c: char| !c.is_ascii_digit() && !" ,-".contains(c))
        .then_some(unit.trim())
}

/// How a message refers to the column at `index`.
pub fn describe(names: &[String], index: usize) -> String {
    match names[index].as_str() {
        "" => format!("column {}", index + 1),
        name => format!("column {}", quoted(name)),
    }
}

/// The index of a column among `names`.
pub fn find(file: &str, names: &[String], column: &ColumnRef) -> Result<usize> {
    match column {
        ColumnRef::Name(name) => {
            let found = (0..names.len()).filter(|&index| same(&names[index], name));
            choose(file, names, name, found.collect())
        }
        ColumnRef::Number(number) if (1..=names.len()).contains(number) => Ok(number - 1),
        ColumnRef::Number(number) => {
            let last = names.len();
            let problem =
                format!("there is no column {number}; they are numbered from 1 to {last}");
            Err(DataError::new(file, problem))
        }
    }
}

/// Finds columns as `find` does, but with no pass over the names of a wide table for each.
#[derive(Default)]
pub struct Finder(OnceLock<HashMap<String, Vec<usize>>>);

impl Finder {
    /// The `names` must be the same each time.
    pub fn find(&self, file: &str, names: &[String], column: &ColumnRef) -> Result<usize> {
        const MIN_WIDTH: usize = 64;
        let Some(wanted) = column.name().filter(|_| names.len() >= MIN_WIDTH) else {
            return find(file, names, column);
        };

        let by_name = self.0.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
            for (index, name) in names.iter().enumerate() {
                by_name
                    .entry(folded(name).collect())
                    .or_default()
                    .push(index);
            }
            by_name
        });
        let found = by_name.get(&folded(wanted).collect::<String>());
        choose(file, names, wanted, found.cloned().unwrap_or_default())
    }
}

/// `found` has the columns whose names are the `same` as the one that is wanted.
fn choose(file: &str, names: &[String], wanted: &str, mut found: Vec<usize>) -> Result<usize> {
    // Where `t` and `T` are both columns, the case is all that tells them apart.
    if found.iter().any(|&index| names[index] == wanted.trim()) {
        found.retain(|&index| names[index] == wanted.trim());
    }

    match found[..] {
        [index] => Ok(index),
        [] => {
            let problem = format!("there is no column {}; {}", quoted(wanted), list(names));
            Err(DataError::new(file, problem).with_hint(suggestion(names, wanted)))
        }
        [first, second, ..] => Err(named_twice(file, first + 1, second + 1, wanted).with_hint(
            format!("choose one by its number, as in `from {}`", first + 1),
        )),
    }
}

/// Takes the numbers of the two columns, from 1.
pub fn named_twice(file: &str, first: usize, second: usize, name: &str) -> DataError {
    let problem = format!(
        "columns {first} and {second} are both named {}",
        quoted(name)
    );
    DataError::new(file, problem)
}

fn suggestion(names: &[String], wanted: &str) -> String {
    const MIN_LIKENESS: f64 = 0.7;

    // The name may well be there, with its letters beyond ASCII lost in decoding.
    if !wanted.is_ascii()
        && names
            .iter()
            .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
    {
        return ENCODING_HINT.into();
    }

    let nearest = names
        .iter()
        .max_by(|a, b| likeness(a, wanted).total_cmp(&likeness(b, wanted)));
    match nearest.filter(|name| likeness(name, wanted) > MIN_LIKENESS) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None => "choose a column by its name or its number from 1; a signal does so with `from \"name\"` after its type".into(),
    }
}

fn likeness(name: &str, wanted: &str) -> f64 {
    strsim::jaro_winkler(&name.to_lowercase(), &wanted.to_lowercase())
}

/// A clause that lists the columns, for a message.
pub fn list(names: &[String]) -> String {
    const MAX_LISTED: usize = 40;

    // Unnamed columns at the end come from stray separators, and are left out.
    let Some(last) = names.iter().rposition(|name| !name.is_empty()) else {
        return format!(
            "the file has no header, and its columns are numbered 1 to {}",
            names.len()
        );
    };
    let names = &names[..=last];

    let shown: Vec<String> = names
        .iter()
        .take(MAX_LISTED)
        .map(|name| {
            if name.is_empty() {
                "(unnamed)".into()
            } else {
                quoted(name)
            }
        })
        .collect();
    match names.len() - shown.len() {
        0 => format!("the columns are {}", shown.join(", ")),
        more => format!("the columns are {} and {more} more", shown.join(", ")),
    }
}
