//! What a file's names are called in the script.
//!
//! Breach keeps signals, parameters and formulas apart, and a script has one scope for all. A name
//! that is taken, or that stlc reserves, gets a `_`.

use std::collections::{HashMap, HashSet};

use super::helpers::Helper;
use super::text::Sort;
use crate::logic::spelled;

#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// In the order of their first mention.
    pub signals: Vec<Signal>,
    signal_indices: HashMap<String, usize>,
    pub parameters: HashMap<String, Parameter>,
    pub parts: HashMap<String, Part>,
}

pub struct Signal {
    pub column: String,
    pub name: String,
    pub reading: Reading,
}

/// What formulas ask of a signal.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reading {
    Nothing,
    /// Only whether it equals some number.
    Mode,
    Quantity,
}

pub struct Parameter {
    pub name: String,
    /// As the script has it.
    pub source: String,
    /// Known only if it is a plain number.
    pub value: Option<f64>,
}

/// A named term or formula.
pub struct Part {
    pub name: String,
    pub sort: Sort,
}

impl Names {
    /// A name like the one wanted, which nothing else will get.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.replace(['.', '$'], "_");
        if is_reserved(&name) || self.taken.contains(&name) {
            name.push('_');
        }

        let stem = name.clone();
        for number in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}{number}");
        }
        name
    }

    pub fn has_signal(&self, column: &str) -> bool {
        self.signal_indices.contains_key(column)
    }

    /// The index of the signal that reads a column, which is added if it is new.
    pub fn signal(&mut self, column: &str, reading: Reading) -> usize {
        if let Some(&index) = self.signal_indices.get(column) {
            let signal = &mut self.signals[index];
            if reading > signal.reading {
                signal.reading = reading;
            }
            return index;
        }

        let name = self.fresh(column);
        self.signal_indices
            .insert(column.into(), self.signals.len());
        self.signals.push(Signal {
            column: column.into(),
            name,
            reading,
        });
        self.signals.len() - 1
    }
}

/// stlc's own words, and the names that a translation may need.
fn is_reserved(name: &str) -> bool {
    spelled(name) != name
        || ["_", "inf", "time"].contains(&name)
        || Helper::ALL.iter().any(|helper| helper.name() == name)
}
