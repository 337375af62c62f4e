//! A first look at one file, with its rows in the order written, for guessing how to load it.
//! Of a table that is large beside memory, it has only stretches of rows.

use std::path::Path;

use super::dataset::Dataset;
use crate::base::context::Context;
use crate::data::cells::markers::is_missing;
use crate::data::cells::number::is_numeral;
use crate::data::error::Result;
use crate::data::files::FilePath;
use crate::data::options::{ColumnKind, ColumnRef, Layout, LoadOptions, LoadRequest};
use crate::data::samples::LoadedFile;
use crate::data::table::names;
use crate::data::table::time_column::{Content, Header, TimeColumns};
use crate::data::{formats, layout};

pub struct Survey {
    file: LoadedFile,
    pub shape: Shape,
}

/// What a row of the file is. Columns count from 0.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Instants,
    Readings {
        name: usize,
        value: usize,
    },
    /// The format itself says where traces start, and what their times are.
    Traces,
}

/// One column. Equal cells have equal values, and an empty one is NaN.
pub struct Cells {
    pub values: Vec<f64>,
    /// If so, the values only number the words, in their order of appearance.
    pub are_words: bool,
}

impl Survey {
    pub fn of(context: &Context, path: &str) -> Result<Self> {
        let error = match read_rows(context, path, None) {
            Ok(file) => {
                // A trace that is a whole file has no name yet.
                let has_traces = file.traces.iter().any(|trace| !trace.name.is_empty());
                let shape = if has_traces || file.columns.is_log() {
                    Shape::Traces
                } else {
                    Shape::Instants
                };
                return Ok(Self { file, shape });
            }
            Err(error) => error,
        };

        // Readings are refused until a layout is given.
        if let Ok(file) = read_rows(context, path, Some(Layout::Long))
            && let Some(columns) = layout::reading_columns(file.columns.names())
        {
            let shape = Shape::Readings {
                name: columns.name,
                value: columns.value,
            };
            return Ok(Self { file, shape });
        }
        Err(error)
    }

    /// One for each column, empty where it has no name.
    pub fn names(&self) -> &[String] {
        self.file.columns.names()
    }

    pub fn find(&self, column: &ColumnRef) -> Result<usize> {
        names::find(self.file.columns.file(), self.names(), column)
    }

    /// Whether any column holds numbers, as one of prose does not.
    pub fn has_numbers(&self) -> bool {
        let has_readings = matches!(self.shape, Shape::Readings { .. });
        has_readings || (0..self.names().len()).any(|column| self.numbers(column).is_some())
    }

    /// `None` if it is empty, or cannot be read.
    pub fn cells(&self, column: usize) -> Option<Cells> {
        if let Some(values) = self.numbers(column) {
            let are_words = false;
            return Some(Cells { values, are_words });
        }

        let reference = ColumnRef::Number(column + 1);
        let words = self.file.columns.words(&reference).ok()??;
        let values = words
            .indices()
            .map(|word| match words.texts[word].as_str() {
                "" => f64::NAN,
                _ => word as f64,
            });
        Some(Cells {
            values: values.collect(),
            are_words: true,
        })
    }

    fn numbers(&self, column: usize) -> Option<Vec<f64>> {
        let reference = ColumnRef::Number(column + 1);
        let kinds = [ColumnKind::Real, ColumnKind::Bool].into_iter();
        let mut blocks = kinds.flat_map(|kind| self.file.columns.block(&reference, &kind.into()));
        let block = blocks.next().filter(|block| block.has_values())?;
        Some(block.values.to_vec())
    }

    /// The columns that `load` would take for the time with no option, if that is clear.
    pub fn time_columns(&self) -> Option<TimeColumns> {
        let header = Header {
            file: self.file.columns.file(),
            names: self.names(),
            content: &|column| self.content(column),
        };
        let all = Vec::from_iter(0..self.names().len());
        header.find_time(&all).ok()
    }

    fn content(&self, column: usize) -> Content {
        if self.numbers(column).is_some() {
            return Content::Other;
        }
        if let Ok(Some(words)) = self.file.columns.words(&ColumnRef::Number(column + 1))
            && let Some(last) = words.last()
        {
            return Content::of(&words.texts[0], last);
        }
        Content::Other
    }
}

impl Dataset {
    /// The different words of a column, in their order of appearance, but no more than `max_words`.
    /// `None` if it has a number, and so may be one of numbers with a bad cell.
    pub fn words(&self, column: &ColumnRef, max_words: usize) -> Option<Vec<String>> {
        let mut found: Vec<String> = Vec::new();
        for file in self.files() {
            let words = file.words(column).ok()??;
            for word in words.texts.iter().filter(|word| !is_missing(word)) {
                if is_numeral(word) {
                    return None;
                }
                if found.len() < max_words && !word.is_empty() && !found.contains(word) {
                    found.push(word.clone());
                }
            }
        }
        Some(found)
    }
}

/// Counting the rows, in place of reading a time, leaves them in their order.
fn read_rows(context: &Context, path: &str, layout: Option<Layout>) -> Result<LoadedFile> {
    let options = LoadOptions {
        dt: Some(1.0),
        layout,
        ..LoadOptions::default()
    };
    let request = LoadRequest::new(context, path, &options)?;
    formats::load_sample(&FilePath::new(Path::new(""), path), &request)
}
