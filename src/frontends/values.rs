//! Reads the values that several commands' options take.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::data::traces::ColumnRef;
use crate::logic::TimeUnit;
use crate::ship::Style;

pub fn style(json: bool) -> Style {
    if json { Style::Json } else { Style::Text }
}

pub fn column(text: String) -> ColumnRef {
    match text.parse() {
        Ok(number) => ColumnRef::Number(number),
        Err(_) => ColumnRef::Name(text),
    }
}

pub fn time_unit() -> impl TypedValueParser<Value = TimeUnit> {
    PossibleValuesParser::new(TimeUnit::SYMBOLS)
        .map(|symbol| TimeUnit::from_symbol(&symbol).expect("it is one of the symbols"))
}

pub fn max_gap(text: &str) -> Result<f64, &'static str> {
    text.parse::<f64>()
        .ok()
        .filter(|gap| *gap > 0.0)
        .ok_or("it must be a number above 0, or `inf`")
}

/// A number, or one over another.
pub fn positive_ratio(text: &str) -> Result<f64, &'static str> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let [top, bottom] = [top, bottom].map(|part| part.trim().parse().unwrap_or(f64::NAN));
    Some(top / bottom)
        .filter(|ratio| ratio.is_normal() && *ratio > 0.0)
        .ok_or("it must be a number above 0, such as 0.01 or 1/30")
}
