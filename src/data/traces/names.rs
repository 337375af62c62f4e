//! Finds a column by its name or number.

use super::{ColumnRef, DataError, ENCODING_HINT, quoted};

/// Names match whatever their case and outer spaces.
pub fn same(a: &str, b: &str) -> bool {
    let folded = |name| str::chars(name).flat_map(char::to_lowercase);
    folded(a.trim()).eq(folded(b.trim()))
}

/// How a message refers to the column at `index`.
pub fn describe(names: &[String], index: usize) -> String {
    match names[index].as_str() {
        "" => format!("column {}", index + 1),
        name => format!("column {}", quoted(name)),
    }
}

/// The index of a column among `names`, in which an unnamed column is empty.
pub fn find(file: &str, names: &[String], column: &ColumnRef) -> Result<usize, DataError> {
    let wanted = match column {
        ColumnRef::Name(name) => name,
        ColumnRef::Number(number) if (1..=names.len()).contains(number) => return Ok(number - 1),
        ColumnRef::Number(number) => {
            let last = names.len();
            let problem =
                format!("there is no column {number}; they are numbered from 1 to {last}");
            return Err(DataError::new(file, problem));
        }
    };
    let mut found: Vec<_> = (0..names.len())
        .filter(|&i| same(&names[i], wanted))
        .collect();
    // Where `t` and `T` are both columns, the case is all that tells them apart.
    if found.iter().any(|&index| names[index] == wanted.trim()) {
        found.retain(|&index| names[index] == wanted.trim());
    }
    match found[..] {
        [index] => Ok(index),
        [] => Err(missing(file, names, wanted)),
        [first, second, ..] => {
            let (first, second) = (first + 1, second + 1);
            let problem = format!(
                "columns {first} and {second} are both named {}",
                quoted(wanted)
            );
            Err(DataError::new(file, problem)
                .with_hint(format!("choose one by its number, as in `from {first}`")))
        }
    }
}

fn missing(file: &str, names: &[String], wanted: &str) -> DataError {
    let error = DataError::new(
        file,
        format!("there is no column {}; {}", quoted(wanted), list(names)),
    );
    if !wanted.is_ascii()
        && names
            .iter()
            .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
    {
        return error.with_hint(ENCODING_HINT);
    }
    let wanted = wanted.to_lowercase();
    let likeness = |name: &String| strsim::jaro_winkler(&name.to_lowercase(), &wanted);
    let nearest = names
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) > 0.7) {
        Some(name) => error.with_hint(format!("did you mean {}?", quoted(name))),
        None => error.with_hint("choose a column by its name in quotes, or by its number from 1"),
    }
}

pub fn list(names: &[String]) -> String {
    const MOST: usize = 40;
    let Some(last) = names.iter().rposition(|name| !name.is_empty()) else {
        return format!(
            "the file has no header, and its columns are numbered 1 to {}",
            names.len()
        );
    };
    let show = |name: &String| {
        if name.is_empty() {
            "(unnamed)".into()
        } else {
            quoted(name)
        }
    };
    let shown: Vec<_> = names[..=last].iter().take(MOST).map(show).collect();
    let more = if last >= MOST {
        format!(" and {} more", last + 1 - MOST)
    } else {
        String::new()
    };
    format!("the columns are {}{more}", shown.join(", "))
}
