//! The words that fill a row of units under a header.

use crate::data::cells::markers::is_placeholder;

/// In lower case. Each may follow one of the `PREFIXES`.
const SYMBOLS: &str = "s m g l v a w j n k c f t h d hz pa bar ohm mol wh ah nm rad sec";
const PREFIXES: [char; 9] = ['p', 'n', 'u', 'µ', 'μ', 'm', 'c', 'k', 'h'];
/// Each may be in the plural.
const WORDS: &str = "min hr minute hour day week year second millisecond microsecond nanosecond \
    volt amp ampere watt meter metre kelvin celsius newton deg degree degc degf radian rpm psi \
    mph kph kmh mps ft in lb db dbm ppm ppb pct percent count unit";
const TYPES: &str =
    "utc ts date datetime timestamp bool boolean int integer float double real number string text";

/// Whether a cell is a unit, the name of a type, or a rule drawn under the header.
pub fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let is_rule = !cell.is_empty() && cell.chars().all(|c| "-=_".contains(c));
    let is_time_format = cell.contains("hh:mm") || cell.contains("yyyy");

    is_rule
        || is_time_format
        || cell.starts_with(['(', '[', '°', '%'])
        || is_product_of_units(&cell)
}

/// As `m/s^2` and `N m` are.
fn is_product_of_units(cell: &str) -> bool {
    // `NA` would otherwise be nanoamperes.
    if !cell.contains(char::is_alphabetic) || is_placeholder(cell) {
        return false;
    }

    cell.split(['/', '*', '·', ' ', '^']).all(|factor| {
        let base = factor.trim_end_matches(|c: char| c.is_numeric() || c == '-');
        // The digit of `m/s2` is a power, but `v1` is the name of a signal.
        base.is_empty() || (is_simple_unit(base) && (base == factor || cell.contains('/')))
    })
}

fn is_simple_unit(word: &str) -> bool {
    let singular = word.strip_suffix('s').filter(|singular| singular.len() > 1);
    let unprefixed = word.strip_prefix(PREFIXES);

    is_among(SYMBOLS, word)
        || is_among(WORDS, word)
        || is_type(word)
        || singular.is_some_and(|singular| is_among(WORDS, singular) || is_type(singular))
        || unprefixed.is_some_and(|symbol| is_among(SYMBOLS, symbol))
}

pub fn is_type(word: &str) -> bool {
    is_among(TYPES, &word.to_lowercase())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|unit| unit == word)
}
